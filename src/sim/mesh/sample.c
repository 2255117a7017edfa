/* Finding rows on a mesh, and reading it there. */
#include "sim/mesh/deposits.h"

enum { BATCH = 256 /* rows that are located at once */ };

static void read_axis(const struct space *space, struct position_run rows, size_t axis,
                      double *restrict to) {
    const size_t size = space->given.position->size;
    if (space->real_size == sizeof(float))
        for (size_t i = 0; i < rows.count; i++)
            to[i] = read_number_at(rows.positions + i * size, axis, sizeof(float));
    else if (size == 2 * sizeof(double)) /* a constant stride lets it be done in vectors */
        for (size_t i = 0; i < rows.count; i++)
            to[i] = read_number_at(rows.positions, 2 * i + axis, sizeof(double));
    else
        for (size_t i = 0; i < rows.count; i++)
            to[i] = read_number_at(rows.positions + i * size, axis, sizeof(double));
}

/* Moves each coordinate that is too far to be located to a near one that touches the same nodes. */
static COLD void bring_near(const struct chunk_context *context, const struct mesh_axis *axis,
                            struct position_run rows, double *coordinates) {
    const double length = axis->nodes / axis->scale, margin = MESH_MARGIN / axis->scale;
    for (size_t i = 0; i < rows.count; i++) {
        if (!isfinite(coordinates[i])) {
            weft__space_not_finite(context->contexts->world, rows.units[i]);
            weft__chunk_fail(context);
            coordinates[i] = axis->low;
        }
        if (fabs(coordinates[i] - axis->low) * axis->scale < 0x1p30) continue;
        coordinates[i] = axis->wraps
                             ? axis->low + remainder(coordinates[i] - axis->low, length)
                             : clamp(coordinates[i], axis->low - margin, axis->low + length);
    }
}

void weft__mesh_locate(const struct mesh *mesh, const struct chunk_context *context,
                       struct position_run rows, const struct located *located, size_t first) {
    const struct space *space = weft__space_of(context->contexts->world);
    const struct kernels *kernels = context->contexts->kernels;
    for (size_t i = 0; i < (mesh->dimensions == 3 ? 3 : 2); i++) {
        const double nodes = (double)mesh->nodes[i];
        const struct mesh_axis axis = {space->given.low[i],
                                       nodes / (space->given.high[i] - space->given.low[i]),
                                       (2 - (double)mesh->width) / 2, nodes, space->given.wraps[i]};
        double *coordinates = located->past[i] + first;
        read_axis(space, rows, i, coordinates);
        if (kernels->locate(&axis, coordinates, rows.count, located->nodes[i] + first)) continue;
        read_axis(space, rows, i, coordinates);
        bring_near(context, &axis, rows, coordinates);
        kernels->locate(&axis, coordinates, rows.count, located->nodes[i] + first);
    }
}

static ALWAYS_INLINE void interpolate(struct stencil stencil, const struct mesh *given,
                                      const struct located *rows, size_t count,
                                      void *restrict out) {
    const struct mesh mesh = *given;
    const struct located located = *rows;
    const bool scattered = is_scattered(&mesh, &located, 0, count);
    for (size_t row = 0; row < count; row++) {
        if (scattered) fetch_ahead(stencil, &mesh, &located, row, count);
        double weights[AXES][MOST_WIDTH];
        row_weights(stencil, &located, row, weights);
        for (size_t c = 0; c < stencil.components; c++) {
            double sum = -0.0;
            EACH_NODE(stencil) {
                const size_t node = node_index(stencil, &mesh, &located, row, x, y, z);
                sum += node_weight(stencil, weights, x, y, z) *
                       real_at(mesh.values, node * stencil.components + c, stencil.real_size);
            }
            put_real(out, row * stencil.components + c, stencil.real_size, sum);
        }
    }
}

const void *weft_sample_raw(weft_chunk *chunk, const weft_module *module) {
    size_t use;
    const struct chunk_context *context =
        weft__chunk_with_use(chunk, "samples mesh", module, WEFT_ACCESS_SAMPLE, &use);
    if (!context) return NULL;
    const struct run_memory *memory =
        system_memory(CONTAINER_OF(context->callback, struct system, callback));
    const struct mesh *mesh = memory->meshes[use];
    const weft_module *position = weft__space_of(context->contexts->world)->given.position;
    const char *positions = weft_read_raw(chunk, position);
    const size_t thread = (size_t)(context->thread - context->contexts->items);
    char *samples =
        memory->samples.bytes + thread * memory->samples_a_thread + memory->sample_offsets[use];

    int32_t nodes[AXES][BATCH + MOST_LANES];
    double past[AXES][BATCH + MOST_LANES];
    const struct located located = {{nodes[0], nodes[1], nodes[2]}, {past[0], past[1], past[2]}};
    for (size_t first = 0; first < chunk->count; first += BATCH) {
        const size_t count = min_size(chunk->count - first, BATCH);
        weft__mesh_locate(
            mesh, context,
            (struct position_run){positions + first * position->size, chunk->units + first, count},
            &located, 0);
        WITH_STENCIL(mesh, interpolate, mesh, &located, count, samples + first * module->size);
    }
    return samples;
}

static size_t longest_chunk(const struct pass *pass) {
    size_t rows = 0;
    for (const struct span *span = pass->spans.items; span < array_end(&pass->spans); span++)
        rows = max_size(rows, min_size(span->rows, (size_t)1 << span->slice_shift));
    return rows;
}

static bool reserve_samples(struct run_memory *memory, const struct uses *uses,
                            const struct pass *pass, const struct thread_contexts *contexts) {
    weft_module bytes = {.size = 1, .align = CACHE_LINE};
    const size_t rows = longest_chunk(pass);
    size_t size = 0;
    for (size_t i = 0; i < uses->count; i++) {
        if (!(uses->items[i].accesses & ACCESS(SAMPLE))) continue;
        bytes.align = max_size(bytes.align, uses->items[i].module->align);
        memory->sample_offsets[i] = align_up(size, bytes.align);
        size = memory->sample_offsets[i] + rows * uses->items[i].module->size;
    }
    memory->samples_a_thread = align_up(size, bytes.align);
    return weft__value_array_reserve(contexts->store->heap, &memory->samples, &bytes, 0,
                                     contexts->count * memory->samples_a_thread);
}

weft_status weft__meshes_prepare(struct system *system, const struct pass *pass,
                                 struct thread_contexts *contexts) {
    const struct uses *uses = &system->callback.uses;
    struct run_memory *memory = weft__run_memory_of(system, contexts->store->heap);
    if (!memory) return WEFT_NO_MEMORY;
    if (!(uses->accesses & USES_MESH)) return WEFT_OK;
    for (size_t i = 0; i < uses->count; i++) {
        if (!(uses->items[i].accesses & USES_MESH)) continue;
        memory->meshes[i] = weft__mesh_find(contexts->world, uses->items[i].module);
        if (!memory->meshes[i]) return weft__mesh_unknown(uses->items[i].module->name);
    }
    if (weft__mesh_check_box(weft__space_of(contexts->world)) != WEFT_OK) return WEFT_INVALID;
    if ((uses->accesses & ACCESS(SAMPLE)) && !reserve_samples(memory, uses, pass, contexts))
        return WEFT_NO_MEMORY;
    return weft__deposits_reserve(system, contexts->store->heap) ? WEFT_OK : WEFT_NO_MEMORY;
}
