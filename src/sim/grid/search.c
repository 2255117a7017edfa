/* Searching a grid. */
#include "sim/grid/grid.h"

/* A radius that was a float on its way here may be this much over the grid's. */
#define RADIUS_TOLERANCE (1 + 1e-6)

/* weft_neighbours, to be written. */
struct found {
    weft_unit *units;
    uint32_t *index;
    void *offset[AXES], *distance2;
    char *carried;
};

struct search {
    const struct grid *grid;
    double point[AXES], radius;
    weft_unit except;
    struct found found;
    struct key_runs runs; /* of keys, and then of the members that have them */
};

enum { FLOAT_LANES = 4 }; /* in a vector of the kernel */

/* Four members' places in the grid. */
typedef uint32_t places __attribute__((vector_size(16)));

/* Appends those of the four members from `first` whose bits are set, without a branch. It writes
 * four places whatever the bits, and gives the new end. */
static ALWAYS_INLINE uint32_t *append_hits(uint32_t *end, uint32_t first, unsigned bits) {
    static const places set_bits[16] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const places hits = set_bits[bits] + first;
    memcpy(end, &hits, sizeof hits);
    return end + counts[bits];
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
#define SIGN_BITS __builtin_ia32_movmskps
#define NAMED(name) name##_float
#include "sim/grid/search_kernel.h"
#undef REAL
#undef SIGN_BITS
#undef NAMED

#define REAL double
#define SIGN_BITS __builtin_ia32_movmskpd
#define NAMED(name) name##_double
#include "sim/grid/search_kernel.h"

static weft_status begin_search(struct search *search, const weft_module *tag, const void *point) {
    const struct grid *grid = search->grid;
    if (!grid) return grid_unknown(tag);
    if (!(search->radius >= 0 && search->radius <= grid->shape.radius * RADIUS_TOLERANCE))
        return error_set(
            WEFT_INVALID,
            "it searches grid %s with a radius of %g: give one from 0 to the grid's, %g", tag->name,
            search->radius, grid->shape.radius);
    if (!point) return error_null("weft_near", "the point");
    if (shape_read_point(&grid->shape, point, search->point)) return WEFT_OK;
    return error_set(
        WEFT_INVALID,
        "it searches grid %s at a point that is NaN or infinite: find the system that wrote it",
        tag->name);
}

/* Gives how many members the runs hold. */
static size_t find_candidates(struct search *search) {
    const struct grid_contents *contents = &search->grid->contents;
    weft__cells_near(&contents->cells, search->point, search->radius, &search->runs);
    size_t count = 0;
    for (struct key_run *run = search->runs.items; run < search->runs.items + search->runs.count;
         run++) {
        *run = (struct key_run){contents->sort.starts.items[run->begin],
                                contents->sort.starts.items[run->end]};
        count += run->end - run->begin;
    }
    return count;
}

/* A chunk's searches use the same scratch memory for as long as it is large enough. */
static bool make_room(const struct chunk_context *context, struct search *search,
                      size_t candidates) {
    const struct grid *grid = search->grid;
    const size_t count = align_up(candidates + SEARCH_WIDTH, 16),
                 column = count * grid->shape.coordinate_size;
    const size_t carry_align = grid->carry ? max_size(grid->carry->align, CACHE_LINE) : CACHE_LINE;
    const size_t bytes = count * (sizeof(weft_unit) + sizeof(uint32_t) + grid_carry_size(grid)) +
                         (AXES + 1) * column + carry_align;
    struct thread_context *thread = context->thread;
    if (!thread || bytes > thread->search_bytes) {
        void *memory = weft__chunk_scratch(context, 2 * bytes, CACHE_LINE);
        if (!memory || !thread) return false;
        thread->search = memory;
        thread->search_bytes = 2 * bytes;
    }
    struct found *found = &search->found;
    found->units = thread->search;
    found->index = (uint32_t *)(found->units + count);
    found->distance2 = found->index + count;
    for (size_t axis = 0; axis < AXES; axis++)
        found->offset[axis] =
            axis < grid->shape.dimensions ? (char *)found->distance2 + (axis + 1) * column : NULL;
    found->carried =
        grid->carry
            ? (char *)align_up((uintptr_t)found->distance2 + (AXES + 1) * column, carry_align)
            : NULL;
    return true;
}

static COLD void notice_unbuilt(const struct chunk_context *context, struct grid_name *name) {
    if (atomic_load_32(&name->noticed) || !atomic_cas_32(&name->noticed, 0, 1)) return;
    weft__log_notice(
        context->contexts->log,
        NAME " searches grid %s, which has never been built and so finds nothing: add the "
             "grid before the systems that search it, or give it an earlier phase or priority",
        context->callback->name, name->tag->name);
}

weft_neighbours weft_near(weft_chunk *chunk, const weft_module *grid, const void *point,
                          double radius, weft_unit except) {
    const weft_neighbours none = {0};
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (!context) return none;
    if (!chunk_may(context, grid, ACCESS(NEAR))) {
        weft__chunk_refuse(context, "searches grid", grid, WEFT_ACCESS_NEAR);
        return none;
    }

    struct grid_name *name = weft__grid_name_find(context->contexts->world, grid);
    struct search search; /* too large to clear for each search */
    search.grid = !name ? NULL : name->built ? name->built : name->added;
    search.radius = radius;
    search.except = except;
    if (begin_search(&search, grid, point) != WEFT_OK) {
        weft__chunk_fail(context);
        return none;
    }
    if (UNLIKELY(!name->built)) notice_unbuilt(context, name);
    if (!search.grid->contents.count || !make_room(context, &search, find_candidates(&search)))
        return none;

    const size_t count = search.grid->shape.coordinate_size == sizeof(float) ? find_float(&search)
                                                                             : find_double(&search);
    const struct found *found = &search.found;
    return (weft_neighbours){count,
                             found->units,
                             found->index,
                             {found->offset[0], found->offset[1], found->offset[2]},
                             found->distance2,
                             found->carried};
}
