/* Following a list's members as they move, come and go. */
#include "sim/pairs/pairs.h"
#include "storage/reorder.h"

enum {
    MEMBERS_A_JOB = 2048,
    LATE_COST = 8 /* a late member costs a run about what this many cost a build */
};

/* Rounding must never let a pair slip between the skin and the test of it. */
#define SKIN_MARGIN (1 - 1e-4)

struct following {
    const struct pairs *pairs;
    struct pair_list *list;
    uint64_t gone; /* any job adds to it */
};

struct measuring {
    const struct pairs *pairs;
    const struct space *space;
    struct pair_list *list;
    double scale[AXES], shift[AXES]; /* from the anchors' box to today's */
    double shrinking;                /* the least of those scales, and at most 1 */
    double period[AXES], inverse[AXES];
    double spare;    /* how far a member of no radius may move */
    uint32_t outrun; /* any job sets it */
};

/* Where a place is in the family's NodeList, with no search for a table that it has met lately. */
struct row_finder {
    const struct pairs *pairs;
    struct {
        const struct table *table;
        size_t first; /* SIZE_MAX: its units are not members */
    } tables[16];
};

static size_t index_of(struct row_finder *finder, struct place place) {
    const struct table *table = store_table_at(finder->pairs->store, place);
    const weft_family *family = finder->pairs->members;
    __extension__ __auto_type known = &finder->tables[place.table % 16];
    if (UNLIKELY(known->table != table)) {
        known->table = table;
        known->first = weft__family_matches(family, table)
                           ? weft__table_list_find(&family->list, table)->first
                           : SIZE_MAX;
    }
    return known->first == SIZE_MAX ? SIZE_MAX : known->first + place.row;
}

static void find_members(void *context, size_t begin, size_t end) {
    struct following *following = context;
    const struct pair_list *list = following->list;
    const struct directory directory = following->pairs->store->directory;
    struct row_finder finder = {.pairs = following->pairs};
    size_t gone = 0;
    for (size_t i = begin; i < end; i++) {
        const struct slot *slot = directory_find(&directory, list->units.items[i]);
        const size_t index = slot ? index_of(&finder, slot->place) : SIZE_MAX;
        list->places.items[i] = index == SIZE_MAX ? NOWHERE : slot->place;
        if (index == SIZE_MAX)
            gone++;
        else
            following->pairs->found.items[index] = true;
    }
    atomic_add_64(&following->gone, gone);
}

static bool find_late(const struct pairs *pairs, struct pair_list *list) {
    const struct table_list *family = &pairs->members->list;
    const uint8_t *found = pairs->found.items;
    list->late.count = 0;
    for (const uint8_t *next = found;
         (next = memchr(next, false, family->rows - (size_t)(next - found))); next++) {
        if (!array_make_room(pairs->store->heap, &list->late)) return false;
        const struct listed_table *listed = weft__table_list_at(family, (size_t)(next - found));
        array_push(&list->late,
                   ((struct place){listed->table->index,
                                   (uint32_t)((size_t)(next - found) - listed->first)}));
    }
    return true;
}

bool weft__pair_list_follow(struct pairs *pairs, struct pair_list *list) {
    struct table_list *family = &pairs->members->list;
    weft__table_list_update(family);
    if (list->version == family->version + 1) return true;
    if (!weft__pair_list_resize(pairs->store->heap, list, list->anchored) ||
        !array_renew(pairs->store->heap, &pairs->found, family->rows + 1))
        return false;
    memset(pairs->found.items, false, family->rows);
    struct following following = {pairs, list, 0};
    weft__workers_split(pairs->store->workers, "find members", list->anchored, MEMBERS_A_JOB,
                        find_members, &following);
    if (!find_late(pairs, list)) return false;
    list->gone = following.gone;
    list->version = family->version + 1;
    return true;
}

/* Two members that are no candidates had anchors further apart than their radii, the range and the
 * skin. They are still out of range if each keeps within its own half of that, shrunk with the box.
 */
static ALWAYS_INLINE bool measure_batch(const struct measuring *measuring, size_t first,
                                        const struct cells *positions, const struct cells *radii,
                                        struct point_form form) {
    const size_t count = positions->count, position_size = measuring->space->given.position->size,
                 radius_size = radii ? measuring->pairs->radius->size : 0;
    char *position_run = positions->run, *radius_run = radii ? radii->run : NULL;
    const struct measuring box = *measuring;
    const struct sphere *anchors = box.list->anchors.items + first;
    struct sphere *now = box.list->now.items + first;
    size_t holding = 0;
    for (size_t i = 0; i < count; i++) {
        const char *position = cell_of(positions, position_run, i, position_size);
        if (UNLIKELY(!position)) {
            now[i] = anchors[i];
            now[i].radius = -1;
            holding++;
            continue;
        }
        double at[AXES] = {0}, moved2 = -0.0;
        for (size_t axis = 0; axis < form.dimensions; axis++) {
            double expected = anchors[i].at[axis];
            at[axis] = read_number_at(position, axis, form.real_size);
            if (form.wraps) {
                expected = expected * box.scale[axis] + box.shift[axis];
                at[axis] =
                    image_near_quickly(at[axis], expected, box.period[axis], box.inverse[axis]);
            }
            moved2 += (at[axis] - expected) * (at[axis] - expected);
        }
        const double radius =
            radii ? read_number_at(cell_of(radii, radius_run, i, radius_size), 0, form.real_size)
                  : 0;
        const double allowed =
            radii ? box.spare + (box.shrinking * anchors[i].radius - radius) : box.spare;
        holding += isgreaterequal(radius, 0) && isgreaterequal(allowed, 0) &&
                   islessequal(moved2, allowed * allowed);
        for (size_t axis = 0; axis < AXES; axis++) now[i].at[axis] = at[axis];
        now[i].radius = radius;
    }
    return holding == count;
}

static ALWAYS_INLINE void measure_range(struct point_form form, struct measuring *measuring,
                                        size_t begin, size_t end) {
    const struct pairs *pairs = measuring->pairs;
    const struct places places = {measuring->list->places.items, NULL, end};
    struct column_cache positions, radii;
    weft__column_cache_init(&positions, pairs->store, measuring->space->given.position);
    weft__column_cache_init(&radii, pairs->store, pairs->radius);
    bool holds = true;
    struct cells cells[2]; /* every member has both modules, so these agree in their count */
    for (size_t first = begin; first < end; first += cells[0].count) {
        weft__cells_find(&positions, places, first, &cells[0]);
        if (pairs->radius) weft__cells_find(&radii, places, first, &cells[1]);
        holds &= pairs->radius ? measure_batch(measuring, first, &cells[0], &cells[1], form)
                               : measure_batch(measuring, first, &cells[0], NULL, form);
    }
    if (!holds) atomic_store_32(&measuring->outrun, 1);
}

static void measure_members(void *context, size_t begin, size_t end) {
    struct measuring *measuring = context;
    WITH_POINT_FORM(measuring->space, measure_range, measuring, begin, end);
}

static void compare_boxes(struct measuring *measuring) {
    const struct list_terms *terms = &measuring->list->terms;
    const struct space *space = measuring->space;
    measuring->shrinking = 1;
    for (size_t axis = 0; axis < AXES; axis++) {
        const bool wraps = space->period[axis] > 0;
        const double scale = wraps ? space->period[axis] / terms->period[axis] : 1;
        measuring->scale[axis] = scale;
        measuring->shift[axis] = wraps ? space->given.low[axis] - terms->low[axis] * scale : 0;
        measuring->shrinking = fmin(measuring->shrinking, scale);
        measuring->period[axis] = space->period[axis];
        measuring->inverse[axis] = inverse_period(space->period[axis]);
    }
    const double range = measuring->pairs->range;
    measuring->spare = measuring->shrinking * (range + terms->skin * SKIN_MARGIN) / 2 - range / 2;
}

/* Its point in the anchors' box. False if it is not finite. */
static bool read_late(const struct measuring *measuring, struct place place,
                      struct tree_item *item) {
    const struct space *space = measuring->space;
    const struct list_terms *terms = &measuring->list->terms;
    const struct table *table = store_table_at(measuring->pairs->store, place);
    space_read(space, table_value(table, space->given.position, place.row), item->at);
    item->key = (struct slot){.place = place}.word;
    if (!is_finite_point(item->at)) return false;
    for (size_t axis = 0; axis < AXES; axis++)
        item->at[axis] =
            image_near((item->at[axis] - measuring->shift[axis]) / measuring->scale[axis],
                       terms->low[axis] + terms->period[axis] / 2, terms->period[axis]);
    return true;
}

/* Whether pairs that reach so far, and the skin, fit in half of each period of the anchors' box. */
static bool fits(const struct list_terms *terms, double reach) {
    for (size_t axis = 0; axis < AXES; axis++)
        if (terms->period[axis] > 0 &&
            !islessequal(reach + terms->skin, terms->period[axis] / 2 * (1 + 1e-12)))
            return false;
    return true;
}

/* False if only a rebuild can place them, or say what is wrong with them. */
static bool anchor_late(const struct measuring *measuring) {
    const struct pairs *pairs = measuring->pairs;
    struct pair_list *list = measuring->list;
    for (size_t i = 0; i < list->late.count; i++)
        if (!read_late(measuring, list->late.items[i], &pairs->items.items[i])) return false;
    weft__tree_sort(pairs->store->workers, pairs->items.items, list->late.count);
    for (size_t i = 0; i < list->late.count; i++) {
        const struct tree_item *item = &pairs->items.items[i];
        const struct place place = (struct slot){.word = item->key}.place;
        const struct table *table = store_table_at(pairs->store, place);
        const double radius = pairs->radius
                                  ? read_number_at(table_value(table, pairs->radius, place.row), 0,
                                                   measuring->space->real_size)
                                  : 0;
        if (!isless(radius, 0x1p60) ||
            !fits(&list->terms, pairs->range + radius + fmax(radius, list->largest_radius[0])))
            return false;
        list->anchors.items[list->anchored + i] =
            (struct sphere){{item->at[0], item->at[1], item->at[2]}, radius};
        list->places.items[list->anchored + i] = place;
        list->units.items[list->anchored + i] = *table_units(table, place.row);
    }
    return true;
}

uint64_t weft__pair_list_upkeep(const struct pair_list *list) {
    return LATE_COST * list->late.count + list->gone / 8;
}

/* For a list that was restored, whose range may have been another. */
static bool still_fits(const struct pairs *pairs, const struct space *space,
                       const struct pair_list *list) {
    for (size_t axis = 0; axis < AXES; axis++)
        if ((list->terms.period[axis] > 0) != (space->period[axis] > 0)) return false;
    return fits(&list->terms, pairs->range + list->largest_radius[0] + list->largest_radius[1]);
}

bool weft__pair_list_measure(struct pairs *pairs, struct pair_list *list,
                             enum list_verdict *verdict) {
    struct store *store = pairs->store;
    struct measuring measuring = {
        .pairs = pairs, .space = weft__space_of(pairs->world), .list = list};
    *verdict = LIST_OUTDATED;
    if (list->anchored == 0 || !still_fits(pairs, measuring.space, list)) return true;
    if (!weft__pair_list_follow(pairs, list)) return false;
    if (list->terms.debt + weft__pair_list_upkeep(list) > list->anchored) return true;
    if (!weft__pair_list_resize(store->heap, list, list->anchored + list->late.count) ||
        !array_renew(store->heap, &pairs->items, list->late.count))
        return false;
    compare_boxes(&measuring);
    if (!anchor_late(&measuring)) return true;
    weft__workers_split(store->workers, "measure members", list->anchors.count, MEMBERS_A_JOB,
                        measure_members, &measuring);
    *verdict = measuring.outrun ? LIST_OUTRUN : LIST_HOLDS;
    return true;
}

struct measuring_lists {
    struct measuring common;
    struct pair_list *const *lists;
    size_t pieces; /* of each */
};

static void measure_piece(void *context, size_t job, unsigned thread) {
    (void)thread;
    struct measuring_lists *all = context;
    struct measuring one = {all->common.pairs, all->common.space,
                            .list = all->lists[job / all->pieces]};
    const size_t count = one.list->anchors.count, piece = job % all->pieces;
    compare_boxes(&one);
    measure_members(&one, share_begin(count, all->pieces, piece),
                    share_begin(count, all->pieces, piece + 1));
    if (one.outrun) atomic_store_32(&all->common.outrun, 1);
}

bool weft__pair_lists_outrun(const struct pairs *pairs, struct pair_list *const *lists,
                             size_t count) {
    const struct workers *workers = pairs->store->workers;
    struct measuring_lists all = {{pairs, .space = weft__space_of(pairs->world)},
                                  lists,
                                  divide_up(4 * (size_t)workers->threads, max_size(count, 1))};
    weft__workers_run(
        workers, "measure members",
        &(struct loop){.jobs = count * all.pieces, .run = measure_piece, .context = &all},
        pairs->members->list.rows > MEMBERS_A_JOB);
    return all.common.outrun;
}

weft_status weft__pair_list_reorder_rows(struct pairs *pairs, struct pair_list *list) {
    struct store *store = pairs->store;
    ARRAY(uint32_t) order = {0};
    if (!weft__pair_list_follow(pairs, list) ||
        !array_reserve(store->heap, &order, list->anchored + list->late.count))
        return WEFT_NO_MEMORY;
    struct row_finder finder = {.pairs = pairs};
    for (size_t i = 0; i < list->anchored; i++)
        if (!is_nowhere(list->places.items[i]))
            array_push(&order, (uint32_t)index_of(&finder, list->places.items[i]));
    for (size_t i = 0; i < list->late.count; i++)
        array_push(&order, (uint32_t)index_of(&finder, list->late.items[i]));
    ASSERT(order.count == pairs->members->list.rows);
    const weft_status status = weft__table_list_reorder(store, &pairs->members->list, order.items);
    array_free(store->heap, &order);
    if (status == WEFT_OK) list->terms.scattered = false;
    return status;
}
