/* What the grids hold, which is saved and not hashed. Only the records are kept: the cells follow
 * from them. The grids' shapes are in a section of their own, only to be compared. */
#include "section/section.h"
#include "sim/grid/grid.h"

struct staged_grid {
    struct grid *whole, *grid; /* the same, unless the world has regions */
    struct cover cover;
    struct shape shape; /* that it was built with */
    struct grid_contents contents;
};

enum { CARRIES = 1, HAS_PERIOD = 2 /* as it follows the space */ };

typedef ARRAY(struct staged_grid) staged_grids;

static struct grid *grid_of_type(const weft_world *world, const struct type *type) {
    const struct grid_name *name = type ? weft__grid_name_find(world, type->module) : NULL;
    return name ? name->added : NULL;
}

static struct grid *grid_named(const weft_world *world, const char *name) {
    return grid_of_type(world, weft__types_find_name(&world->store.types, name));
}

/* In order of name. `*position` starts at 0. NULL: the end. */
static struct grid *next_grid(const weft_world *world, size_t *position) {
    struct grid *grid = NULL;
    while (!grid && *position < world->store.types.by_name.count)
        grid = grid_of_type(world, world->store.types.by_name.items[(*position)++]);
    return grid;
}

/* One part of every record. */
static struct sequence parts(const struct grid *grid, const struct grid_contents *contents,
                             const weft_module *module, size_t offset) {
    return weft__sequence_strided(module, contents->records.bytes + offset, contents->count,
                                  grid->record.size);
}

/* Stands for a point. A snapshot keeps the address, so it cannot be a grid's own. */
static const weft_module *point_module(const struct shape *shape) {
    static const weft_module points[] = {{"point", 8, .align = 1},
                                         {"point", 12, .align = 1},
                                         {"point", 16, .align = 1},
                                         {"point", 24, .align = 1}};
    return &points[(shape->coordinate_size == sizeof(double) ? 2 : 0) + shape->dimensions - 2];
}

static void write_grid(const struct grid *grid, struct writer *writer) {
    const struct grid_contents *contents = &grid->contents;
    write_number(writer, contents->count);
    if (contents->count == 0) return;
    write_number(writer, grid->shape.dimensions);
    write_number(writer, grid->shape.coordinate_size);
    write_number(writer, (grid->carry ? CARRIES : 0U) | (grid->follows_space ? HAS_PERIOD : 0U));
    for (size_t axis = 0; grid->follows_space && axis < AXES; axis++)
        write_real(writer, grid->shape.period[axis]);
    write_values(writer, parts(grid, contents, &weft__id_module, 0));
    write_values(writer, parts(grid, contents, point_module(&grid->shape), sizeof(weft_unit)));
    if (!grid->carry) return;
    write_module(writer, grid->carry);
    write_values(writer, parts(grid, contents, grid->carry, grid->carry_offset));
}

static void write_parts(const struct grid *grid, struct writer *writer) {
    const struct region_range range = regions_to_write(writer, grid->store);
    for (uint32_t region = range.first; region < min_size(range.end, grid->parts.count); region++) {
        const struct grid *part = grid->parts.items[region];
        if (!part || !part->has_cover) continue;
        write_text(writer, grid->name->tag->name);
        write_number(writer, region);
        writer->sink.write(&writer->sink, &part->cover, sizeof part->cover);
        write_grid(part, writer);
    }
}

static void write_all(const weft_world *world, struct writer *writer) {
    const struct grid *grid;
    for (size_t position = 0; (grid = next_grid(world, &position));) {
        write_parts(grid, writer);
        if (!grid->name->built || world->store.regions) continue;
        write_text(writer, grid->name->tag->name);
        write_grid(grid, writer);
    }
}

static bool expect_same(struct reader *reader, const char *name, bool same) {
    return reader_ok(reader) &&
           (same ||
            weft__reader_check(reader, error_set(WEFT_INVALID,
                                                 "grid %s had other dimensions, another kind or "
                                                 "another carried module: add it as it was",
                                                 name)));
}

/* For a grid that the world does not have. */
static void drop_members(struct reader *reader, const struct shape *shape, size_t count,
                         bool carries) {
    weft__skip_values(reader, count, sizeof(weft_unit), false);
    weft__skip_values(reader, count, point_module(shape)->size, false);
    const struct saved_module saved =
        carries ? weft__read_plain_module(reader) : (struct saved_module){0};
    if (saved.module) weft__skip_values(reader, count, saved.size, saved.module->save != NULL);
}

static void read_members(struct reader *reader, struct staged_grid *staged, size_t count) {
    struct grid as_built = *staged->grid;
    const struct grid *grid = &as_built;
    struct grid_contents *contents = &staged->contents;
    as_built.shape = staged->shape;
    if (!weft__reader_check(reader, weft__shape_check(&grid->shape))) return;
    if (!weft__reader_need(reader, weft__grid_reserve(grid, contents, count))) return;
    weft__read_raw_values(reader, parts(grid, contents, &weft__id_module, 0));
    weft__read_raw_values(reader,
                          parts(grid, contents, point_module(&grid->shape), sizeof(weft_unit)));
    if (grid->carry) {
        const struct saved_module saved = weft__read_plain_module(reader);
        if (expect_same(reader, grid->name->tag->name, saved.module == grid->carry))
            weft__read_values(reader, &saved,
                              parts(grid, contents, grid->carry, grid->carry_offset));
    }
    for (size_t i = 0; i < count && reader_ok(reader); i++) {
        weft_unit unit;
        memcpy(&unit, grid_record(grid, contents, i).unit, sizeof unit);
        weft__reader_expect(reader, unit != WEFT_NO_UNIT, "a member of a grid has no id");
    }
    if (reader_ok(reader))
        weft__reader_check(reader, weft__grid_build(grid, contents, FROM_RECORDS));
}

/* A part that is made here and never filled is like none. */
static void read_part(struct reader *reader, struct staged_grid *staged) {
    const uint32_t region = weft__read_region(reader);
    weft__read_bytes(reader, &staged->cover, sizeof staged->cover);
    for (size_t axis = 0; axis < AXES; axis++) {
        const struct cover *cover = &staged->cover;
        weft__reader_expect(
            reader,
            cover->period[axis] == 0 ||
                (isfinite(cover->low[axis] + cover->high[axis]) && isnormal(cover->period[axis])),
            "a grid's part is out of range");
    }
    staged->grid =
        staged->whole && reader_ok(reader) ? weft__grid_part(staged->whole, region) : NULL;
    weft__reader_need(reader, staged->grid || !staged->whole);
}

static void read_grid(weft_world *world, struct reader *reader, struct staged_grid *staged) {
    struct text name;
    staged->whole = staged->grid = grid_named(world, weft__read_name(reader, &name));
    if (world->store.regions) read_part(reader, staged);
    const struct grid *grid = staged->grid;
    const size_t count = weft__read_count(reader, sizeof(weft_unit));
    if (grid) staged->shape = grid->shape;
    if (count == 0) return;
    const uint64_t dimensions = weft__read_number(reader);
    const uint64_t size = weft__read_number(reader);
    const uint64_t flags = weft__read_number(reader);
    const bool carries = flags & CARRIES;
    for (size_t axis = 0; (flags & HAS_PERIOD) && axis < AXES; axis++) {
        const double period = weft__read_real(reader);
        if (grid && grid->follows_space && axis < grid->shape.dimensions)
            staged->shape.period[axis] = period;
    }
    if (!weft__reader_expect(reader,
                             (dimensions == 2 || dimensions == 3) && count <= WEFT_MAX_UNITS &&
                                 (size == sizeof(float) || size == sizeof(double)),
                             "a grid has no known shape"))
        return;
    if (!grid) {
        drop_members(reader, &(struct shape){(unsigned)dimensions, size, .radius = 0}, count,
                     carries);
        weft__reader_notice(
            reader, "dropped the contents of grid %s, which the world does not have", name.bytes);
    } else if (expect_same(reader, name.bytes,
                           dimensions == grid->shape.dimensions &&
                               size == grid->shape.coordinate_size &&
                               carries == (grid->carry != NULL))) {
        read_members(reader, staged, count);
    }
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    staged_grids *staged = context;
    while (reader_has_more(reader) &&
           weft__reader_need(reader, array_make_room(&world->heap, staged))) {
        array_push(staged, (struct staged_grid){0});
        read_grid(world, reader, array_end(staged) - 1);
    }
}

static void take_staged(const staged_grids *staged) {
    for (struct staged_grid *one = staged->items; one < array_end(staged); one++) {
        if (!one->grid) continue;
        SWAP(struct grid_contents, one->grid->contents, one->contents);
        one->grid->shape = one->shape;
        one->grid->cover = one->cover;
        one->grid->has_cover = true;
        one->whole->name->built = one->whole;
        if (one->whole != one->grid)
            memcpy(one->whole->shape.period, one->cover.period, sizeof one->cover.period);
    }
}

static void adopt(weft_world *world, void *staged) {
    take_staged(staged);
    struct grid *grid;
    for (size_t position = 0; (grid = next_grid(world, &position));)
        weft__grid_free_parts(grid, false);
}

static void commit(weft_world *world, void *staged) {
    struct grid *grid;
    for (size_t position = 0; (grid = next_grid(world, &position));) {
        grid->contents.count = 0;
        grid->name->built = NULL;
        for (size_t region = 0; region < grid->parts.count; region++) {
            if (!grid->parts.items[region]) continue;
            grid->parts.items[region]->contents.count = 0;
            grid->parts.items[region]->has_cover = false;
        }
    }
    adopt(world, staged);
}

static void release(weft_world *world, void *context) {
    staged_grids *staged = context;
    for (size_t i = 0; i < staged->count; i++)
        weft__grid_contents_free(&world->heap, &staged->items[i].contents);
    array_free(&world->heap, staged);
}

const struct section weft__grids_section = {
    "grids", write_all,        NULL,          NULL, sizeof(staged_grids), prepare, commit,
    release, .regional = true, .adopt = adopt};

/* One that follows the space is restored with it. */
static double own_period(const struct grid *grid, size_t axis) {
    return grid && !grid->follows_space ? grid->shape.period[axis] : 0;
}

static void write_shapes(const weft_world *world, struct writer *writer) {
    const struct grid *grid;
    for (size_t position = 0; (grid = next_grid(world, &position));) {
        write_text(writer, grid->name->tag->name);
        write_real(writer, grid->shape.radius);
        for (size_t axis = 0; axis < AXES; axis++) write_real(writer, own_period(grid, axis));
    }
}

/* The first number of a grid's shape that is not as it was saved. */
struct shape_change {
    struct grid_name *name;
    const char *what;
    double saved, now;
};

typedef ARRAY(struct shape_change) shape_changes;

/* Its name is NULL if nothing has changed. */
static struct shape_change read_shape(const weft_world *world, struct reader *reader) {
    static const char *const numbers[] = {"radius", "period[0]", "period[1]", "period[2]"};
    struct text name;
    const struct grid *grid = grid_named(world, weft__read_name(reader, &name));
    struct shape_change change = {0};
    for (size_t i = 0; i <= AXES; i++) {
        const double saved = weft__read_real(reader);
        if (!grid || change.name) continue;
        const double now = i ? own_period(grid, i - 1) : grid->shape.radius;
        if (saved != now) change = (struct shape_change){grid->name, numbers[i], saved, now};
    }
    return change;
}

static void find_shape_changes(weft_world *world, struct reader *reader, void *staged) {
    shape_changes *changes = staged;
    while (reader_has_more(reader)) {
        const struct shape_change change = read_shape(world, reader);
        if (!change.name || change.name->change_noticed) continue;
        if (weft__reader_need(reader, array_make_room(&world->heap, changes)))
            array_push(changes, change);
    }
}

/* Once for a grid, since a snapshot may be restored in every frame. */
static void notice_shape_changes(weft_world *world, void *staged) {
    const shape_changes *changes = staged;
    for (const struct shape_change *change = changes->items; change < array_end(changes);
         change++) {
        change->name->change_noticed = true;
        weft__log_notice(&world->log,
                         "grid %s was saved with a %s of %.17g, and now has %.17g, so the run "
                         "will not continue as it would have: add the grid as it was",
                         change->name->tag->name, change->what, change->saved, change->now);
    }
}

static void release_shape_changes(weft_world *world, void *staged) {
    array_free(&world->heap, (shape_changes *)staged);
}

const struct section weft__grid_shapes_section = {.tag = "grid shapes",
                                                  .write = write_shapes,
                                                  .staged_size = sizeof(shape_changes),
                                                  .prepare = find_shape_changes,
                                                  .commit = notice_shape_changes,
                                                  .release = release_shape_changes};
