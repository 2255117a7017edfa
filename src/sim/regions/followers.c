/* Finding where each follower's leader ends up, which may be a follower too.
 *
 * Each asks its leader, and hears either a region or the leader's own leader, which it asks next.
 * So a chain of any length takes a logarithmic number of turns. Followers that are still left lie
 * on a cycle, or lead to one. They all go to the region of the cycle's lowest id, where a cycle of
 * parents is then noticed and broken. */
#include "sim/regions/cutting.h"

static bool is_following(const struct cutting *cutting, const struct follower *follower) {
    return cutting->targets.items[follower->index] >= FIRST_FOLLOWER;
}

static weft_status ask_leaders(weft_world *world, struct cutting *cutting) {
    const struct store *store = &world->store;
    struct locator *locator = &world->routing.locator;
    const struct follower *first = cutting->followers.items, *end = array_end(&cutting->followers);
    locator_begin(locator);
    for (const struct follower *follower = first; store_is_shared(store) && follower < end;
         follower++)
        if (is_following(cutting, follower) &&
            !directory_find(&store->directory, follower->leader) &&
            !weft__locator_ask(locator, follower->leader))
            return WEFT_NO_MEMORY;
    if (store_is_shared(store) && weft__locate(locator) != WEFT_OK) return weft_last_status();

    query_clear(&cutting->query);
    size_t answers = 0;
    for (const struct follower *follower = first; follower < end; follower++) {
        if (!is_following(cutting, follower)) continue;
        const bool is_here =
            !store_is_shared(store) || directory_find(&store->directory, follower->leader);
        const uint32_t rank =
            is_here ? world->ranks.own
                    : rank_of_region(store->regions, located_region(locator, answers++));
        if (!weft__query_add(&world->heap, &cutting->query, rank,
                             (struct question){.unit = follower->leader}))
            return WEFT_NO_MEMORY;
    }
    return weft__query_send(&cutting->query, &world->ranks, "ask leaders", NULL);
}

/* No unit and a region, or else the next leader and the lowest id on the way there. */
static void answer(const weft_world *world, const struct cutting *cutting, struct question *asked,
                   struct listed_table *known) {
    const struct slot *slot = directory_find(&world->store.directory, asked->unit);
    if (slot && (!known->table || known->table->index != slot->place.table))
        *known = *weft__table_list_find(world->store.everything,
                                        store_table_at(&world->store, slot->place));
    const uint32_t target = slot ? cutting->targets.items[known->first + slot->place.row]
                                 : weft__birth_region(&cutting->regions, asked->unit);
    const struct follower *follower =
        target >= FIRST_FOLLOWER ? &cutting->followers.items[target - FIRST_FOLLOWER] : NULL;
    *asked = follower ? (struct question){follower->leader, follower->lowest}
                      : (struct question){WEFT_NO_UNIT, target};
}

/* Gives how many are left on this rank. */
static size_t hear_answers(struct cutting *cutting, bool is_last) {
    const struct question *heard = cutting->query.questions.items;
    size_t left = 0;
    for (struct follower *follower = cutting->followers.items;
         follower < array_end(&cutting->followers); follower++) {
        if (!is_following(cutting, follower)) continue;
        if (!heard->unit || is_last)
            cutting->targets.items[follower->index] =
                heard->unit ? weft__birth_region(&cutting->regions, heard->detail)
                            : (uint32_t)heard->detail;
        follower->leader = heard->unit;
        follower->lowest = min_size(follower->lowest, heard->detail);
        left += is_following(cutting, follower);
        heard++;
    }
    return left;
}

weft_status weft__find_leaders(weft_world *world) {
    struct cutting *cutting = cutting_of(world);
    size_t left = cutting->followers.count;
    for (size_t stride = 1;; stride *= 2) {
        struct tally all = {.sums = {left}};
        weft_status status = weft__ranks_agree(&world->ranks, WEFT_OK, "count followers", &all);
        if (status != WEFT_OK || !all.sums[0]) return status;
        if (ask_leaders(world, cutting) != WEFT_OK) return weft_last_status();

        struct listed_table known = {0};
        for (size_t i = 0; i < cutting->query.asked.count; i++)
            answer(world, cutting, &cutting->query.asked.items[i], &known);
        status = weft__query_answer(&cutting->query, &world->ranks, "answer as leaders", NULL);
        if (status != WEFT_OK) return status;
        /* Each has by now passed `stride` others. If that is more than are left, it is going round.
         */
        left = hear_answers(cutting, stride > 2 * all.sums[0]);
    }
}
