/* Taking the members' positions as a list's anchors, and choosing its skin. */
#include "sim/pairs/pairs.h"

#include <float.h>

enum {
    MEMBERS_A_JOB = 2048,
    MOST_JOBS = 256,
    NEAR_ROWS = 1024 /* neighbours in space whose rows are further apart than this are scattered */
};

/* How far members may move, in reaches, before they are sorted again. */
#define MOST_DRIFT 2.0

/* What one job learned of its members. */
struct survey {
    double radii, largest[2];
    double moved2; /* the most, for a refit */
    weft_unit bad; /* the first whose position or radius is impossible */
};

struct anchoring {
    const struct pairs *pairs;
    const struct space *space;
    struct pair_list *list;
    size_t grain;
    struct survey surveys[MOST_JOBS];
};

static double radius_at(const struct anchoring *anchoring, struct column_cache *radii,
                        struct place place) {
    const weft_module *module = anchoring->pairs->radius;
    return module
               ? read_number_at(cell_at(radii, place, module->size), 0, anchoring->space->real_size)
               : 0;
}

static void survey_members(void *context, size_t begin, size_t end) {
    struct anchoring *anchoring = context;
    const struct space space = *anchoring->space;
    const struct pairs *pairs = anchoring->pairs;
    struct survey survey = {0};
    struct column_cache positions, radii;
    weft__column_cache_init(&positions, pairs->store, space.given.position);
    weft__column_cache_init(&radii, pairs->store, pairs->radius);
    const struct listed_table *listed = weft__table_list_at(&pairs->members->list, begin);
    for (size_t i = begin; i < end; i++) {
        if (i - listed->first == listed->table->count) listed++;
        const struct slot slot = {.place = {listed->table->index, (uint32_t)(i - listed->first)}};
        const double radius = radius_at(anchoring, &radii, slot.place);
        struct tree_item *item = &pairs->items.items[i];
        space_read(&space, cell_at(&positions, slot.place, space.given.position->size), item->at);
        if (!is_finite_point(item->at) || !is_radius(&space, radius)) {
            survey.bad = *table_units(listed->table, slot.place.row);
            break;
        }
        for (size_t axis = 0; axis < AXES; axis++)
            item->at[axis] = image_near(
                item->at[axis], space.given.low[axis] + space.period[axis] / 2, space.period[axis]);
        item->key = slot.word;
        survey.radii += radius;
        note_largest(survey.largest, radius);
    }
    anchoring->surveys[begin / anchoring->grain] = survey;
}

weft_status weft__pairs_refuse_member(const struct pairs *pairs, weft_unit unit) {
    const struct space *space = weft__space_of(pairs->world);
    const weft_module *module = pairs->radius;
    const double radius =
        module ? read_number_at(store_value(pairs->store, unit, module), 0, space->real_size) : 0;
    if (!module || is_radius(space, radius)) return weft__space_not_finite(pairs->world, unit);
    return error_set(WEFT_INVALID,
                     "the %s of " UNIT " is %g: give it a finite radius that is not negative",
                     module->name, unit, radius);
}

/* Building costs about this many cycles for each member and each candidate, and a run this many for
 * each candidate. Only their ratios matter. They are constants so that no result follows the clock.
 */
#define BUILD_A_MEMBER 250.0
#define BUILD_A_CANDIDATE 6.0
#define RUN_A_CANDIDATE 4.0

/* A wider skin lasts for more runs, in proportion, but adds candidates to each of them. This goes
 * half of the way to the skin that would have cost least, had the members moved on as they did. */
static double choose_skin(const struct pairs *pairs, struct list_terms old, bool outrun,
                          size_t members, double reach) {
    if (pairs->skin > 0) return pairs->skin;
    if (!(old.wanted_skin > 0)) return 0.15 * reach;
    if (!outrun) return clamp(old.wanted_skin, 0.02 * reach, 0.5 * reach);
    const double candidates = (double)old.candidates + 1;
    const double build = BUILD_A_MEMBER * (double)members + BUILD_A_CANDIDATE * candidates;
    const double widening = RUN_A_CANDIDATE * candidates *
                            weft__space_of(pairs->world)->given.dimensions /
                            (reach + old.wanted_skin);
    const double best = sqrt(build * old.wanted_skin / ((double)max_size(old.runs, 1) * widening));
    return clamp(sqrt(best * old.wanted_skin), 0.02 * reach, 0.5 * reach);
}

/* AXES if there is none. */
static unsigned too_short_axis(const struct space *space, double longest) {
    unsigned axis = 0;
    while (axis < AXES && (space->period[axis] == 0 || longest <= space->period[axis] / 2)) axis++;
    return axis;
}

/* No candidate may reach over half of a period, or a pair could have two images among them. */
static void fit_terms(const struct space *space, struct list_terms *terms, double longest) {
    terms->skin = terms->wanted_skin;
    for (size_t axis = 0; axis < AXES; axis++) {
        terms->low[axis] = space->given.low[axis];
        terms->period[axis] = space->period[axis];
        if (space->period[axis] > 0)
            terms->skin = fmin(terms->skin, space->period[axis] / 2 - longest);
    }
}

weft_status weft__list_terms_choose(const struct pairs *pairs, struct list_terms old, bool outrun,
                                    struct membership_summary members, struct list_terms *terms) {
    const struct space *space = weft__space_of(pairs->world);
    const double longest = pairs->range + members.largest[0] + members.largest[1];
    const unsigned axis = too_short_axis(space, longest);
    if (axis < AXES)
        return error_set(WEFT_INVALID,
                         "a pair may reach %g, which is over half of axis %u's period, %g: shorten "
                         "the range or the radii, or widen the box",
                         longest, axis, space->period[axis]);
    *terms = (struct list_terms){.wanted_skin =
                                     choose_skin(pairs, old, outrun, members.count, members.reach)};
    fit_terms(space, terms, longest);
    return WEFT_OK;
}

static void take_terms(const struct pairs *pairs, struct pair_list *list, struct list_terms terms,
                       const struct survey *all) {
    list->terms = terms;
    list->anchored = list->anchors.count;
    list->version = pairs->members->list.version + 1;
    list->gone = list->late.count = 0;
    memcpy(list->largest_radius, all->largest, sizeof all->largest);
}

static void fill_anchors(void *context, size_t begin, size_t end) {
    const struct anchoring *anchoring = context;
    const struct store *store = anchoring->pairs->store;
    struct pair_list *list = anchoring->list;
    struct column_cache radii;
    weft__column_cache_init(&radii, store, anchoring->pairs->radius);
    for (size_t i = begin; i < end; i++) {
        const struct tree_item *item = &anchoring->pairs->items.items[i];
        const struct place place = (struct slot){.word = item->key}.place;
        const struct sphere anchor = {{item->at[0], item->at[1], item->at[2]},
                                      radius_at(anchoring, &radii, place)};
        list->anchors.items[i] = list->now.items[i] = anchor;
        list->places.items[i] = place;
        list->units.items[i] = *table_units(store_table_at(store, place), place.row);
    }
}

static bool is_scattered(const struct pair_list *list) {
    uint32_t last_rows[16] = {0}; /* by table */
    size_t jumps = 0;
    for (const struct place *place = list->places.items; place < array_end(&list->places);
         place++) {
        jumps += place->row - last_rows[place->table % 16] + NEAR_ROWS > 2 * NEAR_ROWS;
        last_rows[place->table % 16] = place->row;
    }
    return jumps > list->anchored / 4;
}

bool weft__pair_list_resize(struct heap *heap, struct pair_list *list, size_t members) {
    if (!array_reserve(heap, &list->units, members) ||
        !array_reserve(heap, &list->anchors, members) ||
        !array_reserve(heap, &list->places, members) || !array_reserve(heap, &list->now, members))
        return false;
    list->units.count = list->anchors.count = list->places.count = list->now.count = members;
    return true;
}

static struct anchoring begin_anchoring(const struct pairs *pairs, struct pair_list *list,
                                        size_t count) {
    return (struct anchoring){pairs, weft__space_of(pairs->world), list,
                              .grain = max_size(divide_up(count, MOST_JOBS), MEMBERS_A_JOB)};
}

static struct survey join_surveys(const struct anchoring *anchoring, size_t count) {
    struct survey all = {0};
    for (const struct survey *survey = anchoring->surveys;
         !all.bad && survey < anchoring->surveys + divide_up(count, anchoring->grain); survey++) {
        all.bad = survey->bad;
        all.radii += survey->radii;
        all.moved2 = fmax(all.moved2, survey->moved2);
        note_largest(all.largest, survey->largest[0]);
        note_largest(all.largest, survey->largest[1]);
    }
    return all;
}

static double mean_reach(const struct pairs *pairs, const struct survey *all, size_t count) {
    return pairs->range + 2 * all->radii / (double)max_size(count, 1);
}

/* An anchor may lie outside the box by less than a quarter of a period. No two are then so far
 * apart that a shift of one period would miss their nearest images. */
static void survey_moves(void *context, size_t begin, size_t end) {
    struct anchoring *anchoring = context;
    const struct space space = *anchoring->space;
    const struct pair_list *list = anchoring->list;
    struct survey survey = {0};
    for (size_t i = begin; i < end; i++) {
        const struct sphere *now = &list->now.items[i];
        double moved2 = 0;
        bool sound = is_radius(&space, now->radius);
        for (size_t axis = 0; axis < AXES; axis++) {
            const double period = space.period[axis],
                         moved = now->at[axis] - list->anchors.items[i].at[axis];
            moved2 += moved * moved;
            sound &= period == 0 || isless(fabs(now->at[axis] - space.given.low[axis] - period / 2),
                                           0.74 * period);
        }
        if (!sound || !isfinite(moved2)) {
            survey.bad = list->units.items[i];
            break;
        }
        if (moved2 > survey.moved2) survey.moved2 = moved2;
        survey.radii += now->radius;
        note_largest(survey.largest, now->radius);
    }
    anchoring->surveys[begin / anchoring->grain] = survey;
}

bool weft__pair_list_refit(struct pairs *pairs, const struct pair_list *from, struct pair_list *to,
                           bool *done) {
    const size_t count = from->anchored;
    *done = false;
    if (from->gone || from->late.count) return true;
    struct anchoring anchoring = begin_anchoring(pairs, owned(from), count);
    weft__workers_split(pairs->store->workers, "survey moves", count, anchoring.grain, survey_moves,
                        &anchoring);
    const struct survey all = join_surveys(&anchoring, count);
    const double reach = mean_reach(pairs, &all, count),
                 longest = pairs->range + all.largest[0] + all.largest[1];
    struct list_terms terms = {.wanted_skin = choose_skin(pairs, from->terms, true, count, reach),
                               .drift = from->terms.drift + sqrt(all.moved2),
                               .age = from->terms.age,
                               .scattered = from->terms.scattered};
    if (all.bad || terms.drift > MOST_DRIFT * reach ||
        too_short_axis(anchoring.space, longest) < AXES)
        return true;
    if (!weft__pair_list_resize(pairs->store->heap, to, count)) return false;
    if (to != from) {
        memcpy(to->units.items, from->units.items, count * sizeof *to->units.items);
        memcpy(to->places.items, from->places.items, count * sizeof *to->places.items);
        memcpy(to->now.items, from->now.items, count * sizeof *to->now.items);
    }
    memcpy(to->anchors.items, from->now.items, count * sizeof *to->now.items);
    fit_terms(anchoring.space, &terms, longest);
    take_terms(pairs, to, terms, &all);
    *done = true;
    return true;
}

weft_status weft__pair_list_anchor(struct pairs *pairs, struct pair_list *list,
                                   struct list_terms old, bool outrun) {
    struct store *store = pairs->store;
    const size_t count = pairs->members->list.rows;
    struct anchoring anchoring = begin_anchoring(pairs, list, count);
    if (!array_renew(store->heap, &pairs->items, count)) return WEFT_NO_MEMORY;
    weft__workers_split(store->workers, "survey members", count, anchoring.grain, survey_members,
                        &anchoring);
    const struct survey all = join_surveys(&anchoring, count);
    if (all.bad) return weft__pairs_refuse_member(pairs, all.bad);
    const struct membership_summary members = {
        count, mean_reach(pairs, &all, count), {all.largest[0], all.largest[1]}};
    struct list_terms terms;
    if (weft__list_terms_choose(pairs, old, outrun, members, &terms) != WEFT_OK)
        return WEFT_INVALID;
    if (!weft__pair_list_resize(store->heap, list, count)) return WEFT_NO_MEMORY;

    weft__tree_sort(store->workers, pairs->items.items, count);
    weft__workers_split(store->workers, "anchor members", count, MEMBERS_A_JOB, fill_anchors,
                        &anchoring);
    take_terms(pairs, list, terms, &all);
    list->terms.scattered = count > FEW_MEMBERS && (old.age >= SETTLED_AGE || is_scattered(list));
    return WEFT_OK;
}
