/* Searching a grid within a radius, and what that shares with weft_nearest. */
#include "sim/grid/grid.h"

/* A radius that was a float on its way here may be this much over the grid's. */
#define RADIUS_TOLERANCE (1 + 1e-6)

static COLD void notice_unbuilt(const struct chunk_context *context, struct grid_name *name) {
    if (atomic_load_32(&name->noticed) || !atomic_cas_32(&name->noticed, 0, 1)) return;
    weft__log_notice(
        context->contexts->log,
        NAME " searches grid %s, which has never been built and so finds nothing: add the "
             "grid before the systems that search it, or give it an earlier phase or priority",
        context->callback->name, name->tag->name);
}

static weft_status check_search(struct search *search, const char *call, const weft_module *tag,
                                const void *point) {
    const struct grid *grid = search->grid;
    if (!grid) return grid_unknown(tag);
    if (!(search->radius >= 0 && search->radius <= grid->shape.radius * RADIUS_TOLERANCE))
        return error_set(
            WEFT_INVALID,
            "it searches grid %s with a radius of %g: give one from 0 to the grid's, %g", tag->name,
            search->radius, grid->shape.radius);
    if (!point) return error_null(call, "the point");
    if (shape_read_point(&grid->shape, point, search->point)) return WEFT_OK;
    return error_set(
        WEFT_INVALID,
        "it searches grid %s at a point that is NaN or infinite: find the system that wrote it",
        tag->name);
}

bool weft__search_begin(struct search *search, weft_chunk *chunk, const char *call,
                        const weft_module *tag, const void *point) {
    const struct chunk_context *context = search->context = chunk_context(chunk, call);
    if (!context) return false;
    if (!chunk_may(context, tag, ACCESS(NEAR))) {
        weft__chunk_refuse(context, "searches grid", tag, WEFT_ACCESS_NEAR);
        return false;
    }
    struct grid_name *name = weft__grid_name_find(context->contexts->world, tag);
    search->grid = !name ? NULL : name->built ? name->built : name->added;
    if (check_search(search, call, tag, point) != WEFT_OK) {
        weft__chunk_fail(context);
        return false;
    }
    if (UNLIKELY(context->contexts->store->regions))
        search->grid = weft__grid_part_to_search(search->grid, context, search->point);
    if (!search->grid) {
        weft__chunk_fail(context);
        return false;
    }
    if (UNLIKELY(!name->built)) notice_unbuilt(context, name);
    return search->grid->contents.count > 0;
}

/* A chunk's searches use the same scratch memory for as long as it is large enough. */
void *weft__search_make_room(struct search *search, size_t members, size_t extra) {
    const struct grid *grid = search->grid;
    const size_t count = align_up(members + MOST_LANES, 16),
                 column = count * grid->shape.coordinate_size;
    const size_t carry_align = grid->carry ? max_size(grid->carry->align, CACHE_LINE) : CACHE_LINE;
    extra = align_up(extra, CACHE_LINE);
    const size_t bytes = extra +
                         count * (sizeof(weft_unit) + sizeof(uint32_t) + grid_carry_size(grid)) +
                         (AXES + 1) * column + carry_align;
    struct thread_context *thread = search->context->thread;
    if (!thread || bytes > thread->search_bytes) {
        void *memory = weft__chunk_scratch(search->context, 2 * bytes, CACHE_LINE);
        if (!memory || !thread) return NULL;
        thread->search = memory;
        thread->search_bytes = 2 * bytes;
    }
    struct found *found = &search->found;
    found->units = (weft_unit *)(void *)((char *)thread->search + extra);
    found->index = (uint32_t *)(found->units + count);
    found->distance2 = found->index + count;
    for (size_t axis = 0; axis < AXES; axis++)
        found->offset[axis] =
            axis < grid->shape.dimensions ? (char *)found->distance2 + (axis + 1) * column : NULL;
    found->carried =
        grid->carry
            ? (char *)align_up((uintptr_t)found->distance2 + (AXES + 1) * column, carry_align)
            : NULL;
    return thread->search;
}

/* Across a long period's seam, floats round an offset by more than the cells allow for, so that
 * only one of two members might find the other. In doubles both get one answer, within the cells'
 * reach. */
static bool is_truly_near(const struct search *search, size_t member) {
    const struct grid *grid = search->grid;
    double square = 0;
    for (size_t axis = 0; axis < grid->shape.dimensions; axis++) {
        const double there = read_coordinate(grid->contents.coordinates[axis].items, member, true);
        const double apart = fabs(there - search->point[axis]);
        const double around = grid->shape.period[axis] - apart;
        square += around >= 0 && around < apart ? around * around : apart * apart;
    }
    return square <= search->radius * search->radius * (1 + 1e-5);
}

#define REAL float
#define NAMED(name) name##_float
#include "sim/grid/search_kernel.h"
#undef REAL
#undef NAMED

#define REAL double
#define NAMED(name) name##_double
#include "sim/grid/search_kernel.h"

weft_neighbours weft__search_finish(const struct search *search, size_t count) {
    const struct found *found = &search->found;
    count = search->grid->shape.coordinate_size == sizeof(float) ? describe_float(search, count)
                                                                 : describe_double(search, count);
    return (weft_neighbours){count,
                             found->units,
                             found->index,
                             {found->offset[0], found->offset[1], found->offset[2]},
                             found->distance2,
                             found->carried};
}

/* Turns runs of keys into runs of the members that have them, and gives how many those hold. */
static size_t find_candidates(const struct grid_contents *contents, struct key_runs *runs) {
    size_t count = 0;
    for (struct key_run *run = runs->items; run < runs->items + runs->count; run++) {
        *run = (struct key_run){contents->sort.starts.items[run->begin],
                                contents->sort.starts.items[run->end]};
        count += run->end - run->begin;
    }
    return count;
}

weft_neighbours weft_near(weft_chunk *chunk, const weft_module *grid, const void *point,
                          double radius, weft_unit except) {
    struct search search; /* these two are too large to clear for each search */
    struct key_runs runs;
    search.radius = radius;
    search.except = except;
    if (!weft__search_begin(&search, chunk, __func__, grid, point)) return (weft_neighbours){0};
    const struct grid_contents *contents = &search.grid->contents;
    const struct shape *shape = &search.grid->shape;
    weft__cells_near(&contents->cells, search.point, radius, &runs);
    if (!weft__search_make_room(&search, find_candidates(contents, &runs), 0))
        return (weft_neighbours){0};

    struct grid_probe probe = {.radius = radius, .wraps = runs.crosses_seam};
    for (size_t axis = 0; axis < shape->dimensions; axis++) {
        probe.coordinates[axis] = contents->coordinates[axis].items;
        probe.point[axis] = search.point[axis];
        probe.period[axis] = shape->period[axis];
    }
    search.crosses_seam = runs.crosses_seam;
    const struct kernels *kernels = search.context->contexts->kernels;
    return weft__search_finish(&search,
                               kernels->near_probe[shape->coordinate_size == sizeof(double)](
                                   &probe, runs.items, runs.count, search.found.index));
}
