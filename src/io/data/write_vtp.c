/* .vtp files. Each array is whole before the next begins, so each takes a walk over the source.
 *
 * A unit is a point with a vertex, or else a line with two points of its own. Those need no index
 * from ids to points, and let a line cross the edge of a periodic box. */
#include "io/data/number.h"
#include "io/data/position.h"
#include "io/data/writers.h"
#include "io/data/xml.h"

enum { POINT_BYTES = 3 * sizeof(double), ENDS = 2 };

struct vtp {
    struct unit_source *source;
    struct position position;
    size_t count;    /* of the units that have a place */
    size_t points;   /* that each of them has */
    bool all_placed; /* no walk need look for those that have none */
    struct export_batch batch;
    struct array_writer out;
};

static weft_unit end_of(const char *link, size_t end) {
    weft_unit unit;
    memcpy(&unit, link + end * sizeof unit, sizeof unit);
    return unit;
}

static const char *position_of_end(const struct vtp *vtp, const char *link, size_t end) {
    return vtp->source->find(vtp->source, end_of(link, end), vtp->position.module);
}

/* The module that gives a unit its place. */
static const weft_module *placing_module(const struct vtp *vtp) {
    return vtp->source->link ? vtp->source->link : vtp->position.module;
}

static bool is_placed(const struct vtp *vtp, const char *placing) {
    return placing && (!vtp->source->link ||
                       (position_of_end(vtp, placing, 0) && position_of_end(vtp, placing, 1)));
}

/* The next units that have a place, with their values of one module, or of none. */
static const struct unit_batch *next_placed(struct vtp *vtp, const weft_module *module) {
    struct unit_batch *rows = &vtp->batch.rows;
    const weft_module *modules[] = {module ? module : placing_module(vtp), placing_module(vtp)};
    for (;;) {
        vtp->source->next(vtp->source, modules, vtp->all_placed ? module != NULL : 2, rows);
        if (!rows->count || ferror(vtp->out.file)) return NULL;
        if (vtp->all_placed) return rows;
        size_t kept = 0;
        for (size_t i = 0; i < rows->count; i++) {
            if (!is_placed(vtp, rows->values[rows->capacity + i])) continue;
            rows->units[kept] = rows->units[i];
            rows->values[kept++] = rows->values[i];
        }
        rows->count = kept;
        if (kept) return rows;
    }
}

static const struct unit_batch *first_placed(struct vtp *vtp, const weft_module *module) {
    vtp->source->rewind(vtp->source);
    return next_placed(vtp, module);
}

static bool requires_module(const struct unit_source *source, const weft_module *module) {
    for (size_t i = 0; i < source->module_count; i++)
        if (source->modules[i] == module) return !source->optional[i];
    return false;
}

static weft_status count_placed(struct vtp *vtp) {
    const struct unit_source *source = vtp->source;
    vtp->all_placed = !source->link && requires_module(source, vtp->position.module);
    vtp->count = vtp->all_placed ? source->count : 0;
    if (vtp->all_placed) return WEFT_OK;
    for (const struct unit_batch *rows = first_placed(vtp, NULL); rows;
         rows = next_placed(vtp, NULL))
        vtp->count += rows->count;
    vtp->all_placed = vtp->count == source->count;
    if (source->status && *source->status != WEFT_OK) return *source->status;
    if (vtp->count || !source->count || source->link) return WEFT_OK;
    return error_set(WEFT_INVALID,
                     "none of the units has module %s, so none is a point: export them as .npy "
                     "or .csv",
                     vtp->position.module->name);
}

static void write_ids(struct vtp *vtp) {
    weft__array_begin(&vtp->out, (struct array_desc){"id", WEFT_KIND_I64, 1, vtp->count});
    for (const struct unit_batch *rows = first_placed(vtp, NULL); rows;
         rows = next_placed(vtp, NULL))
        weft__array_put(&vtp->out, rows->units, rows->count * sizeof(weft_unit));
    weft__array_end(&vtp->out);
}

static void write_ids_of_ends(struct vtp *vtp) {
    const weft_module *link = vtp->source->link;
    weft__array_begin(&vtp->out, (struct array_desc){"id", WEFT_KIND_I64, 1, ENDS * vtp->count});
    for (const struct unit_batch *rows = first_placed(vtp, link); rows;
         rows = next_placed(vtp, link)) {
        const size_t size = ENDS * sizeof(weft_unit);
        for (size_t i = 0; i < rows->count; i++)
            memcpy(vtp->batch.bytes + i * size, rows->values[i], size);
        weft__array_put(&vtp->out, vtp->batch.bytes, rows->count * size);
    }
    weft__array_end(&vtp->out);
}

/* OVITO takes nothing narrower than 32 bits. */
static weft_kind written_kind(weft_kind kind) {
    return weft_kind_size(kind) < sizeof(int32_t) ? WEFT_KIND_I32 : kind;
}

/* In place, and so from the last to the first. */
static void widen(char *numbers, size_t count, weft_kind kind) {
    const size_t size = weft_kind_size(kind);
    for (size_t i = count; i-- > 0;)
        weft__number_store(weft__number_load(numbers + i * size, kind), WEFT_KIND_I32,
                           numbers + i * sizeof(int32_t));
}

static void write_column(struct vtp *vtp, const struct export_column *column) {
    const weft_module *module = vtp->source->modules[column->module];
    const weft_kind kind = written_kind(column->kind);
    weft__array_begin(&vtp->out,
                      (struct array_desc){column->name, kind, column->items, vtp->count});
    for (const struct unit_batch *rows = first_placed(vtp, module); rows;
         rows = next_placed(vtp, module)) {
        const size_t numbers = rows->count * column->items;
        weft__column_gather(column, rows->values, rows->count, vtp->batch.bytes, column->size);
        if (kind != column->kind) widen(vtp->batch.bytes, numbers, column->kind);
        weft__array_put(&vtp->out, vtp->batch.bytes, numbers * weft_kind_size(kind));
    }
    weft__array_end(&vtp->out);
}

/* Of an export of all units, a module that only the unplaced ones have is left out. */
static bool is_shown(struct vtp *vtp, const struct export_column *column) {
    const weft_module *module = vtp->source->modules[column->module];
    if (column->kind == WEFT_KIND_TEXT) return false;
    if (vtp->all_placed || !vtp->source->optional[column->module]) return true;
    for (const struct unit_batch *rows = first_placed(vtp, module); rows;
         rows = next_placed(vtp, module))
        for (size_t i = 0; i < rows->count; i++)
            if (rows->values[i]) return true;
    return false;
}

static void write_data(struct vtp *vtp) {
    FILE *file = vtp->out.file;
    fputs("<PointData>\n", file);
    if (vtp->source->link) {
        write_ids_of_ends(vtp);
        fputs("</PointData>\n<CellData>\n", file);
    }
    write_ids(vtp);
    for (struct export_column column = {0}; weft__next_column(vtp->source, &column);)
        if (is_shown(vtp, &column)) write_column(vtp, &column);
    fputs(vtp->source->link ? "</CellData>\n" : "</PointData>\n", file);
}

static void load_points(const struct vtp *vtp, const char *placing, double *points) {
    if (!vtp->source->link) {
        weft__position_load(&vtp->position, placing, points);
        return;
    }
    for (size_t end = 0; end < ENDS; end++)
        weft__position_load(&vtp->position, position_of_end(vtp, placing, end), points + 3 * end);
    weft__position_unwrap(&vtp->position, points, points + 3);
}

static void narrow(char *reals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float real = (float)real_load(reals + i * sizeof(double), WEFT_KIND_F64);
        memcpy(reals + i * sizeof real, &real, sizeof real);
    }
}

static void write_points(struct vtp *vtp) {
    const weft_module *module = placing_module(vtp);
    const weft_kind kind = vtp->position.kind == WEFT_KIND_F32 ? WEFT_KIND_F32 : WEFT_KIND_F64;
    double *points = (void *)vtp->batch.bytes;
    fputs("<Points>\n", vtp->out.file);
    weft__array_begin(&vtp->out, (struct array_desc){"Points", kind, 3, vtp->points * vtp->count});
    for (const struct unit_batch *rows = first_placed(vtp, module); rows;
         rows = next_placed(vtp, module)) {
        const size_t numbers = 3 * vtp->points * rows->count;
        for (size_t i = 0; i < rows->count; i++) {
            __builtin_prefetch(rows->values[min_size(i + 16, rows->count - 1)]);
            load_points(vtp, rows->values[i], points + 3 * vtp->points * i);
        }
        if (kind == WEFT_KIND_F32) narrow(vtp->batch.bytes, numbers);
        weft__array_put(&vtp->out, points, numbers * weft_kind_size(kind));
    }
    weft__array_end(&vtp->out);
    fputs("</Points>\n", vtp->out.file);
}

/* `count` numbers, from `first` on, `step` apart. */
static void write_series(struct vtp *vtp, const char *name, size_t first, size_t step,
                         size_t count) {
    enum { AT_ONCE = 3072 };
    const bool is_wide = vtp->points * vtp->count > INT32_MAX;
    const size_t size = is_wide ? sizeof(int64_t) : sizeof(int32_t);
    char bytes[(AT_ONCE + 1) * sizeof(int64_t)];
    weft__array_begin(&vtp->out,
                      (struct array_desc){name, is_wide ? WEFT_KIND_I64 : WEFT_KIND_I32, 1, count});
    for (size_t done = 0; done < count; done += AT_ONCE) {
        const size_t piece = min_size(count - done, AT_ONCE);
        for (size_t i = 0; i < piece; i++) {
            const uint64_t number = first + (done + i) * step;
            memcpy(bytes + i * size, &number, sizeof number); /* the next overwrites any excess */
        }
        weft__array_put(&vtp->out, bytes, piece * size);
    }
    weft__array_end(&vtp->out);
}

static void write_piece(struct vtp *vtp) {
    FILE *file = vtp->out.file;
    const size_t lines = vtp->source->link ? vtp->count : 0;
    const char *cells = vtp->source->link ? "Lines" : "Verts";
    weft__vtk_begin(file, "PolyData");
    fprintf(file,
            "<PolyData>\n<Piece NumberOfPoints=\"%zu\" NumberOfVerts=\"%zu\" NumberOfLines=\"%zu\" "
            "NumberOfStrips=\"0\" NumberOfPolys=\"0\">\n",
            vtp->points * vtp->count, vtp->count - lines, lines);
    write_data(vtp);
    write_points(vtp);
    fprintf(file, "<%s>\n", cells);
    write_series(vtp, "connectivity", 0, 1, vtp->points * vtp->count);
    write_series(vtp, "offsets", vtp->points, vtp->points, vtp->count);
    fprintf(file, "</%s>\n</Piece>\n</PolyData>\n</VTKFile>\n", cells);
}

static weft_status prepare(struct vtp *vtp) {
    const weft_status status = weft__position_find(vtp->source, &vtp->position);
    if (status != WEFT_OK) return status;
    vtp->points = vtp->source->link ? ENDS : 1;
    size_t widest = vtp->points * POINT_BYTES;
    for (struct export_column column = {0}; weft__next_column(vtp->source, &column);)
        widest = max_size(widest, column.items * weft_kind_size(written_kind(column.kind)));
    if (!weft__export_batch_reserve(&vtp->batch, vtp->source, 2, widest)) return WEFT_NO_MEMORY;
    return count_placed(vtp);
}

weft_status weft__write_vtp(FILE *file, void *context) {
    struct unit_source *source = context;
    struct vtp *vtp = weft__heap_allocate(source->heap, sizeof *vtp);
    if (!vtp) return WEFT_NO_MEMORY;
    vtp->source = source;
    weft__array_writer_init(&vtp->out, file);
    const weft_status status = prepare(vtp);
    if (status == WEFT_OK) write_piece(vtp);
    array_free(source->heap, &vtp->batch.memory);
    weft__heap_release(source->heap, vtp, sizeof *vtp);
    return status;
}
