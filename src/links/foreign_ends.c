#include "links/foreign_ends.h"

static struct store *store_of(const struct links *links) {
    return links->families->store;
}

static bool ask_if_foreign(struct links *links, struct link_type *type, weft_unit end,
                           weft_unit unit) {
    (void)type, (void)unit;
    return !end || links_know(links, end) || weft__locator_ask(links->locator, end);
}

static bool ask_for_value(struct links *links, const weft_module *module, const void *value) {
    for (size_t i = 0; value && i < module->ends; i++)
        if (!ask_if_foreign(links, NULL, link_end(value, i), WEFT_NO_UNIT)) return false;
    return true;
}

static bool ask_for_commands(struct links *links, const struct sync *sync) {
    for (size_t i = 0; sync->links && i < sync->entries.count; i++) {
        const struct command *command = sync->entries.items[i].command;
        for (const weft_value *value = command->values;
             !command->skipped && value < command->values + command->count; value++)
            if (value->module && !ask_for_value(links, value->module,
                                                value->data ? value->data : value->module->initial))
                return false;
    }
    return true;
}

/* Those of all links, or only of the ones that were noticed with an end that is not here. */
static bool ask_for_links(struct links *links, bool all) {
    for (size_t t = 0; t < links->types.count; t++) {
        struct link_type *type = links->types.items[t];
        if (all && !weft__links_each_end(links, type, ask_if_foreign)) return false;
        for (size_t i = 0; !all && i < links->orphans.count; i++)
            if (!ask_for_value(
                    links, type->module,
                    store_value(store_of(links), links->orphans.items[i], type->noticed)))
                return false;
    }
    return true;
}

static bool add_watcher(struct links *links, weft_unit unit, uint32_t rank) {
    uint64_t found;
    for (size_t probes = 0; (found = map_next(&links->watchers, unit, &probes));)
        if (found == rank + 1) return true;
    if (!weft__map_reserve(store_of(links)->heap, &links->watchers, 1)) return false;
    weft__map_insert(&links->watchers, unit, rank + 1);
    return true;
}

static weft_status hear_of_deaths(struct links *links, const char *name, struct tally *tally) {
    struct ranks *ranks = store_of(links)->ranks;
    if (weft__ranks_exchange(ranks, name, tally) != WEFT_OK) return weft_last_status();
    WHILE_ARRIVED(reading, ranks) {
        const weft_unit unit = reading_number(&reading);
        if (id_map_get(&links->fates, unit) == DIES) continue;
        if (!array_make_room(ranks->heap, &links->heard)) return WEFT_NO_MEMORY;
        array_push(&links->heard, links->dying.count);
        if (!weft__links_set_fate(links, unit, DIES)) return WEFT_NO_MEMORY;
    }
    return WEFT_OK;
}

static weft_status meet_holders(struct links *links) {
    const struct store *store = store_of(links);
    struct ranks *ranks = store->ranks;
    const struct query *located = &links->locator->query;
    for (size_t i = 0; i < located->questions.count; i++)
        parcel_put_number(ranks, rank_of_region(store->regions, located_region(links->locator, i)),
                          located->questions.items[i].unit);
    if (weft__ranks_exchange(ranks, "watch ends", NULL) != WEFT_OK) return weft_last_status();

    for (size_t i = 0; i < ranks->senders.count; i++)
        for (struct reading reading = ranks_reading(ranks, i); reading_has_more(&reading);) {
            const weft_unit unit = reading_number(&reading);
            if (!links_know(links, unit))
                parcel_put_number(ranks, ranks->senders.items[i], unit);
            else if (!add_watcher(links, unit, ranks->senders.items[i]))
                return WEFT_NO_MEMORY;
        }
    return hear_of_deaths(links, "tell of dead ends", NULL);
}

weft_status weft__foreign_watch(struct links *links, const struct sync *sync) {
    enum { DYING, NEW_ENDS, FORGOTTEN, SLACK = 4096 };
    const struct store *store = store_of(links);
    const bool outgrown = links->watchers.count > 8 * store_unit_count(store) + SLACK;
    struct tally all = {.sums = {links->dying.count, sync->links || links->orphans.count,
                                 !links->watched || outgrown}};
    if (weft__ranks_agree(store->ranks, WEFT_OK, "follow ends", &all) != WEFT_OK)
        return weft_last_status();
    links->told = links->heard.count = 0;
    if (!all.sums[NEW_ENDS] && !(all.sums[DYING] && all.sums[FORGOTTEN])) return WEFT_OK;

    const bool afresh = all.sums[FORGOTTEN];
    if (afresh) weft__map_clear(&links->watchers);
    links->watched = false;
    locator_begin(links->locator);
    if (!ask_for_links(links, afresh) || !ask_for_commands(links, sync)) return WEFT_NO_MEMORY;
    if (weft__locate(links->locator) != WEFT_OK || meet_holders(links) != WEFT_OK)
        return weft_last_status();
    links->watched = true;
    return WEFT_OK;
}

weft_status weft__foreign_tell_deaths(struct links *links, bool *any) {
    struct tally told = {{0}, {0}};
    for (; links->told < links->dying.count; links->told++) {
        const weft_unit unit = links->dying.items[links->told];
        uint64_t watcher;
        for (size_t probes = 0; (watcher = map_next(&links->watchers, unit, &probes));
             told.sums[0]++)
            parcel_put_number(store_of(links)->ranks, (uint32_t)watcher - 1, unit);
    }
    const weft_status status = hear_of_deaths(links, "tell of deaths", &told);
    *any = told.sums[0] != 0;
    return status;
}

void weft__foreign_forget_dead(struct links *links) {
    while (links->heard.count)
        links->dying.items[links->heard.items[--links->heard.count]] =
            links->dying.items[--links->dying.count];
}

static bool ask_unless_here(struct links *links, struct link_type *type, weft_unit end,
                            weft_unit unit) {
    (void)type, (void)unit;
    return directory_find(&store_of(links)->directory, end) ||
           weft__locator_ask(links->locator, end);
}

static bool send_to_holder(struct links *links, struct link_type *type, weft_unit end,
                           weft_unit unit) {
    (void)type;
    const struct store *store = store_of(links);
    const uint32_t rank =
        directory_find(&store->directory, end)
            ? store->ranks->own
            : rank_of_region(store->regions, located_region(links->locator, links->answers++));
    parcel_put_number(store->ranks, rank, end);
    parcel_put_number(store->ranks, rank, unit);
    return true;
}

weft_status weft__foreign_list_by_end(struct links *links, struct link_type *type) {
    struct ranks *ranks = store_of(links)->ranks;
    locator_begin(links->locator);
    if (!weft__links_each_end(links, type, ask_unless_here)) return WEFT_NO_MEMORY;
    if (weft__locate(links->locator) != WEFT_OK) return weft_last_status();
    links->answers = 0;
    weft__links_each_end(links, type, send_to_holder);
    if (weft__ranks_exchange(ranks, "list links by end", NULL) != WEFT_OK)
        return weft_last_status();

    struct mailbox *by_end = &type->by_end;
    WHILE_ARRIVED(reading, ranks) {
        if (weft__mailbox_reserve(ranks->heap, by_end, by_end->recipients.count + 1) != WEFT_OK)
            return weft_last_status();
        const weft_unit end = reading_number(&reading), unit = reading_number(&reading);
        memcpy(mailbox_message(by_end, by_end->recipients.count), &unit, sizeof unit);
        array_push(&by_end->recipients, end);
    }
    return WEFT_OK;
}
