/* Giving each region's list its members. */
#include "sim/pairs/regions/lists.h"
#include "sim/regions/cutting.h"

struct anchoring {
    struct pairs *pairs;
    const struct space *space;
    struct lattice lattice;
    double reach; /* of a member with no radius, to the furthest that it may pair with */
};

/* Walks the rows of some of the members' tables. */
struct member_walk {
    const struct listed_table *listed, *end;
    size_t row, rows_in_run;
    const char *position, *radius;
    struct place place;
    weft_unit unit;
    struct sphere anchor;
};

static struct member_walk walk_of(const struct table_list *tables) {
    return (struct member_walk){.listed = tables->occupied.items,
                                .end = array_end(&tables->occupied)};
}

static ALWAYS_INLINE bool next_member(const struct anchoring *anchoring, struct member_walk *walk) {
    const struct space *space = anchoring->space;
    const weft_module *radius = anchoring->pairs->radius;
    if (!walk->rows_in_run) {
        if (walk->listed < walk->end && walk->row == walk->listed->table->count) {
            walk->listed++;
            walk->row = 0;
        }
        if (walk->listed == walk->end) return false;
        walk->rows_in_run = table_run(walk->listed->table, walk->row, walk->listed->table->count);
        walk->position = table_value(walk->listed->table, space->given.position, walk->row);
        walk->radius = radius ? table_value(walk->listed->table, radius, walk->row) : NULL;
    }
    space_read(space, walk->position, walk->anchor.at);
    walk->anchor.radius = walk->radius ? read_number_at(walk->radius, 0, space->real_size) : 0;
    walk->place = (struct place){walk->listed->table->index, (uint32_t)walk->row};
    walk->unit = *table_units(walk->listed->table, walk->row++);
    walk->position += space->given.position->size;
    if (walk->radius) walk->radius += radius->size;
    walk->rows_in_run--;
    return true;
}

/* Brings it into the box. */
static ALWAYS_INLINE struct cell wrap_anchor(const struct anchoring *anchoring,
                                             struct sphere *anchor, double coordinates[AXES]) {
    const struct lattice *lattice = &anchoring->lattice;
    struct cell cell;
    for (size_t axis = 0; axis < AXES; axis++) {
        const double period = anchoring->space->period[axis];
        anchor->at[axis] = image_near(anchor->at[axis], lattice->low[axis] + period / 2, period);
        coordinates[axis] = lattice_coordinate(lattice, axis, anchor->at[axis]);
        cell.at[axis] = (uint32_t)clamp(coordinates[axis], 0, lattice->count[axis] - 1);
    }
    return cell;
}

/* Rounds. A float's bits are nearly its logarithm, and a sum of them is the same in any order, so
 * the typical reach is near a geometric mean. */
static weft_status summarise(const struct anchoring *anchoring,
                             struct membership_summary *members) {
    const struct pairs *pairs = anchoring->pairs;
    struct tally all = {.sums = {pairs->members->list.rows}};
    double largest[2] = {0};
    weft_status status = WEFT_OK;
    for (struct member_walk walk = walk_of(&pairs->members->list);
         status == WEFT_OK && next_member(anchoring, &walk);) {
        if (!is_finite_point(walk.anchor.at) || !is_radius(anchoring->space, walk.anchor.radius))
            status = weft__pairs_refuse_member(pairs, walk.unit);
        note_largest(largest, walk.anchor.radius);
        all.sums[1] += bits_of_real(pairs->range + 2 * walk.anchor.radius) >> 40;
    }
    all.maxima[0] = bits_of_real(largest[0]);
    status = weft__ranks_agree(pairs->store->ranks, status, "survey members", &all);
    *members =
        (struct membership_summary){all.sums[0], pairs->range, {real_of_bits(all.maxima[0])}};
    if (status != WEFT_OK || !pairs->radius || !members->count) return status;

    members->reach =
        fmax(real_of_bits(all.sums[1] / members->count << 40), members->largest[0] / 64);
    const bool has_largest = largest[0] == members->largest[0];
    struct tally next = {.sums = {has_largest}, .maxima = {bits_of_real(largest[has_largest])}};
    status = weft__ranks_agree(pairs->store->ranks, WEFT_OK, "survey radii", &next);
    members->largest[1] = next.sums[0] > 1 ? members->largest[0] : real_of_bits(next.maxima[0]);
    return status;
}

static void send_guest(const struct store *store, struct guest guest) {
    weft__parcel_put(store->ranks, rank_of_region(store->regions, guest.key / 2), &guest,
                     sizeof guest);
}

/* To the region of a cell, which may be numbered across a seam, if that has the pairs between it
 * and the member's own. */
static void offer_to_cell(const struct anchoring *anchoring, struct guest guest,
                          const double coordinates[AXES], struct cell own, const int32_t at[AXES]) {
    const struct lattice *lattice = &anchoring->lattice;
    struct cell cell;
    double gap2 = 0;
    int order = 0;
    for (size_t axis = 0; axis < AXES; axis++) {
        const int32_t count = (int32_t)lattice->count[axis],
                      step = at[axis] - (int32_t)own.at[axis],
                      seams = (at[axis] >= count) - (at[axis] < 0);
        const double gap = lattice->width[axis] * (step < 0   ? coordinates[axis] - (at[axis] + 1)
                                                   : step > 0 ? at[axis] - coordinates[axis]
                                                              : 0);
        gap2 += gap > 0 ? gap * gap : 0;
        order = step ? step : order;
        cell.at[axis] = (uint32_t)(at[axis] - seams * count);
        guest.anchor.at[axis] -= seams * anchoring->space->period[axis];
    }
    const double reach = (anchoring->reach + guest.anchor.radius) * (1 + 1e-6);
    const uint32_t region = region_of_cell(lattice->cutting, cell);
    if (order >= 0 || gap2 > reach * reach || region == guest.key / 2) return;
    guest.key = 2 * region + 1;
    send_guest(anchoring->pairs->store, guest);
}

static void send_guests(const struct anchoring *anchoring) {
    const struct lattice *lattice = &anchoring->lattice;
    for (struct member_walk walk = walk_of(&anchoring->pairs->members->list);
         next_member(anchoring, &walk);) {
        double coordinates[AXES];
        const struct cell own = wrap_anchor(anchoring, &walk.anchor, coordinates);
        const struct guest guest = {walk.unit, walk.anchor, walk.listed->table->region,
                                    2 * region_of_cell(lattice->cutting, own)};
        if (guest.key / 2 != guest.holder) send_guest(anchoring->pairs->store, guest);

        struct cell_range near[AXES];
        bool near_earlier = false;
        for (size_t axis = 0; axis < AXES; axis++) {
            near[axis] = lattice_range(lattice, axis, coordinates[axis],
                                       anchoring->reach + walk.anchor.radius);
            near_earlier |= near[axis].first < (int32_t)own.at[axis];
        }
        for (int32_t z = near[2].first; near_earlier && z <= (int32_t)own.at[2]; z++)
            for (int32_t y = near[1].first; y <= near[1].last; y++)
                for (int32_t x = near[0].first; x <= near[0].last; x++)
                    offer_to_cell(anchoring, guest, coordinates, own, (int32_t[]){x, y, z});
    }
}

/* Sorts them by list, and keeps the order of their holders. */
static bool take_guests(const struct store *store, struct regional_pairs *regional) {
    const struct ranks *ranks = store->ranks;
    regional->guests.count = 0;
    for (size_t i = 0; i < ranks->senders.count; i++) {
        const parcel *arrived = &ranks->arrived[ranks->senders.items[i]];
        const size_t count = regional->guests.count + arrived->count / sizeof(struct guest);
        if (!array_reserve(store->heap, &regional->guests, count)) return false;
        memcpy(regional->guests.items + regional->guests.count, arrived->items, arrived->count);
        regional->guests.count = count;
    }
    const uint32_t first_key = 2 * store->regions->first;
    if (!weft__bucket_sort_reserve(store->heap, &regional->by_key, regional->guests.count,
                                   2 * store->regions->end - first_key + 1))
        return false;
    for (size_t i = 0; i < regional->guests.count; i++)
        regional->by_key.keys.items[i] = regional->guests.items[i].key - first_key;
    weft__bucket_sort_run(store->workers, &regional->by_key);
    return true;
}

/* An item's key is its place, or for a guest its index as that of a BORROWED row. */
static void list_guests(struct pairs *pairs, size_t key) {
    const struct bucket_sort *sort = &pairs->regional->by_key;
    for (size_t i = sort->starts.items[key]; i < sort->starts.items[key + 1]; i++) {
        const double *at = pairs->regional->guests.items[sort->order.items[i]].anchor.at;
        array_push(
            &pairs->items,
            ((struct tree_item){{at[0], at[1], at[2]},
                                (struct slot){.place = {BORROWED, sort->order.items[i]}}.word}));
    }
}

static void fill_members(const struct anchoring *anchoring, struct pair_list *list,
                         uint32_t region) {
    const struct pairs *pairs = anchoring->pairs;
    for (size_t i = 0; i < pairs->items.count; i++) {
        const struct tree_item *item = &pairs->items.items[i];
        const struct place place = list->places.items[i] = (struct slot){.word = item->key}.place;
        struct guest member = {.anchor = {{item->at[0], item->at[1], item->at[2]}, 0},
                               .holder = region};
        if (place.table == BORROWED) {
            member = pairs->regional->guests.items[place.row];
        } else {
            const struct table *table = store_table_at(pairs->store, place);
            member.unit = *table_units(table, place.row);
            if (pairs->radius)
                member.anchor.radius = read_number_at(table_value(table, pairs->radius, place.row),
                                                      0, anchoring->space->real_size);
        }
        list->units.items[i] = member.unit;
        list->anchors.items[i] = list->now.items[i] = member.anchor;
        list->holders.items[i] = member.holder;
    }
}

static bool anchor_region(const struct anchoring *anchoring, uint32_t region) {
    struct pairs *pairs = anchoring->pairs;
    const struct store *store = pairs->store;
    const struct table_list tables = weft__table_list_of_region(&pairs->members->list, region);
    const size_t key = 2 * (size_t)(region - store->regions->first);
    const uint32_t *starts = pairs->regional->by_key.starts.items + key;
    struct pair_list *list = weft__regional_list(pairs, &pairs->regional->trial, region);
    pairs->items.count = 0;
    if (!list ||
        !array_reserve(store->heap, &pairs->items, tables.rows + starts[2] - starts[0] + 1))
        return false;

    for (struct member_walk walk = walk_of(&tables); next_member(anchoring, &walk);) {
        double coordinates[AXES];
        if (region_of_cell(anchoring->lattice.cutting,
                           wrap_anchor(anchoring, &walk.anchor, coordinates)) != region)
            continue;
        const double *at = walk.anchor.at;
        array_push(&pairs->items, ((struct tree_item){{at[0], at[1], at[2]},
                                                      (struct slot){.place = walk.place}.word}));
    }
    list_guests(pairs, key);
    const size_t anchored = pairs->items.count;
    if (anchored) list_guests(pairs, key + 1);

    list->anchored = list->borrowed = list->history.ends[0].count = list->history.ends[1].count = 0;
    list->built = false;
    if (!weft__pair_list_resize(store->heap, list, pairs->items.count) ||
        !array_renew(store->heap, &list->holders, pairs->items.count))
        return false;
    list->anchored = anchored;
    list->borrowed = pairs->items.count - anchored;
    weft__tree_sort(store->workers, pairs->items.items, anchored);
    weft__tree_sort(store->workers, pairs->items.items + anchored, list->borrowed);
    fill_members(anchoring, list, region);
    return true;
}

weft_status weft__regional_pairs_anchor(struct pairs *pairs, struct list_terms old, bool outrun) {
    const struct store *store = pairs->store;
    struct anchoring anchoring = {pairs, weft__space_of(pairs->world),
                                  .lattice = weft__lattice_of(pairs->world)};
    struct membership_summary members;
    if (summarise(&anchoring, &members) != WEFT_OK ||
        weft__list_terms_choose(pairs, old, outrun, members, &pairs->trial->terms) != WEFT_OK)
        return weft_last_status();

    anchoring.reach = pairs->range + pairs->trial->terms.skin + members.largest[0];
    send_guests(&anchoring);
    if (weft__ranks_exchange(store->ranks, "send members", NULL) != WEFT_OK)
        return weft_last_status();
    if (!take_guests(store, pairs->regional)) return WEFT_NO_MEMORY;
    for (uint32_t region = store->regions->first; region < store->regions->end; region++)
        if (!anchor_region(&anchoring, region)) return WEFT_NO_MEMORY;
    return WEFT_OK;
}
