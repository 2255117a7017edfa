/* Keeping what the batches deposit, and adding it to the mesh band by band. */
#include "sim/mesh/deposits.h"

struct applying {
    const struct mesh *mesh;
    const struct deposit_log *logs;
    size_t batches, stride;
};

static size_t meshes_before(const struct uses *uses, size_t use) {
    size_t count = 0;
    for (size_t i = 0; i < use; i++) count += (uses->items[i].accesses & ACCESS(DEPOSIT)) != 0;
    return count;
}

static size_t logs_a_batch(const struct system *system) {
    return meshes_before(&system->callback.uses, system->callback.uses.count);
}

bool weft__deposits_reserve(struct system *system, struct heap *heap) {
    const struct uses *uses = &system->callback.uses;
    for (size_t i = 0; system->callback.regions.count && i < uses->count; i++) {
        if (!(uses->items[i].accesses & ACCESS(DEPOSIT))) continue;
        struct mesh *mesh = system_memory(system)->meshes[i];
        if (!mesh->partial) mesh->partial = weft__heap_allocate(heap, mesh_bytes(mesh));
        if (!mesh->touched) mesh->touched = weft__heap_allocate(heap, block_count(mesh));
        if (!mesh->partial || !mesh->touched) return false;
    }
    return array_renew(heap, &system_memory(system)->logs,
                       system->chunk_count * logs_a_batch(system));
}

struct deposits weft__deposits_of_chunks(const struct system *system, size_t batch) {
    struct deposits deposits = {.system = system};
    if (!(system->callback.uses.accesses & ACCESS(DEPOSIT))) return deposits;
    deposits.logs = system_memory(system)->logs.items + batch * logs_a_batch(system);
    memset(deposits.logs, 0, logs_a_batch(system) * sizeof *deposits.logs);
    return deposits;
}

struct deposit_log *weft__deposits_log(const struct deposits *deposits, size_t use) {
    return &deposits->logs[meshes_before(&deposits->system->callback.uses, use)];
}

void *weft__deposits_take(const struct deposits *deposits, const struct chunk_context *context,
                          size_t size) {
    contexts_note_use(context->contexts, context->thread);
    void *memory = arena_take(deposits->arena ? deposits->arena : &context->thread->records,
                              &context->contexts->pages, size, sizeof(double));
    if (!memory) weft__chunk_fail(context);
    return memory;
}

static void add_amounts(const struct mesh *mesh, const size_t *nodes, const char *amounts,
                        size_t count) {
    const size_t components = mesh->components, real_size = mesh->real_size;
    void *values = mesh->values;
    for (size_t i = 0, shift = block_shift(mesh); mesh->touched && i < count; i++)
        mesh->touched[nodes[i] >> shift] = true;
    if (components == 1 && real_size == sizeof(double)) {
        for (size_t i = 0; i < count; i++)
            add_real(values, nodes[i], sizeof(double), read_number_at(amounts, i, sizeof(double)));
        return;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < components; c++)
            add_real(values, nodes[i] * components + c, real_size,
                     read_number_at(amounts, i * components + c, real_size));
}

static void sort_into(struct amount_list *list, const struct mesh *mesh, const size_t *nodes,
                      const char *amounts, size_t count) {
    const unsigned shift = band_shift(mesh);
    const size_t size = mesh->module->size;
    size_t *sorted_nodes = list->nodes;
    char *sorted_amounts = list->amounts;
    uint32_t next[BANDS] = {0};
    /* Other threads have read this memory. In order, it is quicker to take back than at random. */
    memset(sorted_nodes, 0, count * (sizeof *nodes + size));
    for (size_t i = 0; i < count; i++) next[nodes[i] >> shift]++;
    list->starts[0] = 0;
    for (size_t band = 0; band < BANDS; band++) {
        list->starts[band + 1] = list->starts[band] + next[band];
        next[band] = list->starts[band];
    }
    for (size_t i = 0; i < count; i++) {
        const size_t place = next[nodes[i] >> shift]++;
        sorted_nodes[place] = nodes[i];
        copy_bytes(sorted_amounts + place * size, amounts + i * size, size);
    }
}

void weft__deposits_add(const struct deposits *deposits, const struct chunk_context *context,
                        size_t use, const size_t *nodes, const char *amounts, size_t count) {
    const struct mesh *mesh = system_memory(deposits->system)->meshes[use];
    ASSERT(count <= UINT32_MAX);
    if (deposits->at_once) {
        add_amounts(mesh, nodes, amounts, count);
        return;
    }
    struct amount_list *list = weft__deposits_take(
        deposits, context, sizeof *list + count * (sizeof *nodes + mesh->module->size));
    if (!list) return;
    list->next = NULL;
    list->nodes = (size_t *)(void *)(list + 1);
    list->amounts = (char *)(list->nodes + count);
    sort_into(list, mesh, nodes, amounts, count);
    struct deposit_log *log = weft__deposits_log(deposits, use);
    if (log->last)
        log->last->next = list;
    else
        log->first = list;
    log->last = list;
}

/* The numbers lie side by side in both. */
static void add_numbers(void *restrict totals, const void *restrict amounts, size_t count,
                        size_t real_size) {
    for (size_t i = 0; real_size == sizeof(float) && i < count; i++)
        ((float *)totals)[i] += ((const float *)amounts)[i];
    for (size_t i = 0; real_size == sizeof(double) && i < count; i++)
        ((double *)totals)[i] += ((const double *)amounts)[i];
}

/* Its part that falls on the nodes from `begin` up to `end`. */
static void add_window(const struct mesh *mesh, const struct window *window, size_t begin,
                       size_t end) {
    const size_t size = mesh->module->size, length = window->nodes[0];
    const size_t *columns = mesh->folded[0] + window->first[0];
    const unsigned shift = block_shift(mesh);
    for (size_t row = 0; row < window->nodes[1] * window->nodes[2]; row++) {
        const size_t first = (mesh->folded[1] + window->first[1])[row % window->nodes[1]] +
                             (mesh->folded[2] + window->first[2])[row / window->nodes[1]];
        if (first >= end || first + mesh->nodes[0] <= begin) continue;
        for (size_t x = 0, count; x < length; x += count) {
            const bool inside = columns[x] == x + (size_t)window->first[0];
            count = inside ? min_size(length - x, mesh->nodes[0] - columns[x]) : 1;
            const size_t node = first + columns[x], from = max_size(node, begin),
                         to = min_size(node + count, end);
            if (from >= to) continue;
            add_numbers(mesh->values + from * size,
                        window->values + (row * length + x + from - node) * size,
                        (to - from) * mesh->components, mesh->real_size);
            if (mesh->touched)
                memset(mesh->touched + (from >> shift), true,
                       ((to - 1) >> shift) - (from >> shift) + 1);
        }
    }
}

void weft__window_apply(const struct mesh *mesh, const struct window *window) {
    add_window(mesh, window, 0, mesh->node_count);
}

/* A job's part of a list is too short for the hardware to foresee. */
static void fetch_bands(const struct amount_list *list, size_t size, size_t begin, size_t end) {
    const size_t first = list->starts[begin], count = list->starts[end] - first;
    for (size_t i = 0; i < count; i += CACHE_LINE / sizeof *list->nodes)
        FETCH(list->nodes + first + i);
    for (size_t i = 0; i < count * size; i += CACHE_LINE) FETCH(list->amounts + first * size + i);
}

static void apply_bands(void *context, size_t begin, size_t end) {
    const struct applying *applying = context;
    const struct mesh *mesh = applying->mesh;
    for (size_t batch = 0; batch < applying->batches; batch++) {
        const struct deposit_log *log = &applying->logs[batch * applying->stride];
        for (const struct amount_list *list = log->first; list; list = list->next) {
            if (list->next) fetch_bands(list->next, mesh->module->size, begin, end);
            add_amounts(mesh, list->nodes + list->starts[begin],
                        list->amounts + list->starts[begin] * mesh->module->size,
                        list->starts[end] - list->starts[begin]);
        }
        if (log->window.values)
            add_window(mesh, &log->window, begin << band_shift(mesh), end << band_shift(mesh));
    }
}

void weft__deposits_apply(const struct system *system, const struct workers *workers, size_t first,
                          size_t end) {
    const struct uses *uses = &system->callback.uses;
    const struct run_memory *memory = system_memory(system);
    for (size_t i = 0; first < end && i < uses->count; i++) {
        if (!(uses->items[i].accesses & ACCESS(DEPOSIT))) continue;
        struct mesh target = *memory->meshes[i];
        if (target.partial) target.values = target.partial;
        struct applying applying = {
            &target, memory->logs.items + first * logs_a_batch(system) + meshes_before(uses, i),
            end - first, logs_a_batch(system)};
        weft__workers_split(workers, "add to mesh", BANDS,
                            divide_up(BANDS, 8 * (size_t)workers->threads), apply_bands, &applying);
    }
}

void weft_deposit_at(weft_chunk *chunk, const weft_module *mesh, const size_t *nodes,
                     const void *amounts, size_t count) {
    size_t use;
    const struct chunk_context *context =
        weft__chunk_with_use(chunk, "deposits on mesh", mesh, WEFT_ACCESS_DEPOSIT, &use);
    if (!context || count == 0) return;
    const struct deposits *deposits = ((const struct driven *)context->driven)->deposits;
    const size_t node_count = system_memory(deposits->system)->meshes[use]->node_count;
    weft_status status = nodes && amounts ? WEFT_OK
                                          : error_null(__func__, nodes ? "the array of amounts"
                                                                       : "the array of nodes");
    for (size_t i = 0; status == WEFT_OK && i < count; i++)
        if (nodes[i] >= node_count)
            status = error_set(
                WEFT_INVALID,
                "it deposits at node %zu of mesh %s, which has %zu: give an index below that",
                nodes[i], mesh->name, node_count);
    if (status != WEFT_OK) {
        weft__chunk_fail(context);
        return;
    }
    const size_t at_once = 1 << 16;
    for (size_t first = 0; first < count; first += at_once)
        weft__deposits_add(deposits, context, use, nodes + first,
                           (const char *)amounts + first * mesh->size,
                           min_size(count - first, at_once));
}
