/* Making the regions' lists ready, and running a system on them. */
#include "sim/pairs/regions/lists.h"

size_t weft__regional_pairs_count_chunks(const struct pairs *pairs, struct callback *callback) {
    const struct regions *regions = pairs->store->regions;
    weft__table_list_update(&pairs->members->list);
    for (uint32_t region = regions->first; region < regions->end; region++) {
        const size_t rows = weft__table_list_of_region(&pairs->members->list, region).rows;
        callback->regions.items[region - regions->first + 1].first =
            (size_t)1 << tile_depth(rows, regions->count - 1);
    }
    return sum_region_chunks(callback);
}

static struct pair_list *const *own_lists(const struct pairs *pairs,
                                          const struct regional_lists *lists) {
    return lists->of_region + pairs->store->regions->first;
}

static size_t own_count(const struct pairs *pairs) {
    return pairs->store->regions->end - pairs->store->regions->first;
}

/* A round. */
static weft_status subscribe(const struct pairs *pairs, struct regional_lists *lists) {
    const struct store *store = pairs->store;
    query_clear(&lists->halo.query);
    for (uint32_t region = store->regions->first; region < store->regions->end; region++) {
        struct pair_list *list = weft__regional_list(pairs, lists, region);
        if (!list || !weft__pair_list_resize(store->heap, list, list->anchored + list->borrowed))
            return WEFT_NO_MEMORY;
        for (size_t i = 0; i < list->units.count; i++)
            if (is_in_halo(list, region, i) &&
                !halo_add(store, &lists->halo, list->units.items[i], list->holders.items[i]))
                return WEFT_NO_MEMORY;
    }
    if (weft__halo_subscribe(store, &lists->halo, pairs->members) != WEFT_OK)
        return weft_last_status();
    for (uint32_t region = store->regions->first, next = 0; region < store->regions->end;
         region++) {
        const struct pair_list *list = lists->of_region[region];
        for (size_t i = 0; i < list->units.count; i++)
            if (is_in_halo(list, region, i))
                list->places.items[i] = halo_place(&lists->halo, next++);
    }
    return WEFT_OK;
}

/* After this rank's rows have moved. */
static void find_places(const struct pairs *pairs, struct regional_lists *lists) {
    const struct store *store = pairs->store;
    const struct table *member_table = NULL;
    lists->missing = 0;
    for (uint32_t region = store->regions->first; region < store->regions->end; region++) {
        const struct pair_list *list = lists->of_region[region];
        for (size_t i = 0; i < list->anchored; i++) {
            if (is_in_halo(list, region, i)) continue;
            const struct slot *slot = directory_find(&store->directory, list->units.items[i]);
            const struct table *table = slot ? store_table_at(store, slot->place) : NULL;
            const bool found =
                table && table->region == region &&
                (table == member_table || weft__family_matches(pairs->members, table));
            if (found) member_table = table;
            list->places.items[i] = found ? slot->place : NOWHERE;
            lists->missing += !found;
        }
    }
    weft__halo_find_lent(store, &lists->halo, pairs->members);
    lists->version = pairs->members->list.version + 1;
}

static weft_status borrow(const struct list_run *run, const struct regional_lists *lists,
                          struct tally *tally) {
    const struct pairs *pairs = run->pairs;
    const weft_module *const geometry[2] = {pairs->store->regions->position, pairs->radius};
    return weft__halo_borrow(pairs->store, &lists->halo, &run->system->callback.uses, geometry,
                             tally);
}

/* Each list counts its own candidates in its copy of the terms. */
static weft_status build(const struct pairs *pairs, const struct regional_lists *lists,
                         struct list_terms terms, struct history *pool) {
    for (size_t i = 0; i < own_count(pairs); i++) {
        struct pair_list *list = own_lists(pairs, lists)[i];
        if (list->built) continue;
        list->terms = terms;
        list->pool = pool;
        const weft_status status = weft__pair_list_build(pairs, list);
        list->pool = NULL;
        if (status != WEFT_OK) return status;
    }
    return WEFT_OK;
}

/* Rounds. If the lists hold, they are ready to run. */
static weft_status check_kept(const struct list_run *run, struct pairs *pairs,
                              enum list_verdict *verdict) {
    enum { MISSING, SURPLUS };
    struct regional_lists *kept = &pairs->regional->kept;
    *verdict = LIST_OUTDATED;
    if (pairs->kept->terms.wanted_skin == 0) return WEFT_OK;
    if (!kept->subscribed) kept->version = 0;
    if (!kept->subscribed && subscribe(pairs, kept) != WEFT_OK) return weft_last_status();
    if (kept->version != pairs->members->list.version + 1) find_places(pairs, kept);

    struct tally all = {.sums = {kept->missing + kept->halo.missing, pairs->members->list.rows}};
    for (size_t i = 0; i < own_count(pairs); i++)
        all.sums[SURPLUS] -= own_lists(pairs, kept)[i]->anchored;
    if (borrow(run, kept, &all) != WEFT_OK) return weft_last_status();
    bool outrun = false;
    const bool same_members = !all.sums[MISSING] && !all.sums[SURPLUS];
    if (same_members && build(pairs, kept, pairs->kept->terms, NULL) != WEFT_OK)
        return weft_last_status();
    if (same_members)
        outrun = weft__pair_lists_outrun(pairs, own_lists(pairs, kept), own_count(pairs));
    if (ranks_any(pairs->store->ranks, "check the skin", &outrun) != WEFT_OK)
        return weft_last_status();
    kept->subscribed = true;
    if (same_members) *verdict = outrun ? LIST_OUTRUN : LIST_HOLDS;
    return WEFT_OK;
}

/* Rounds. */
static weft_status make_trial(const struct list_run *run, struct pairs *pairs,
                              struct list_terms old, bool outrun) {
    struct regional_lists *trial = &pairs->regional->trial;
    trial->subscribed = false;
    if (weft__regional_pairs_anchor(pairs, old, outrun) != WEFT_OK ||
        subscribe(pairs, trial) != WEFT_OK || weft__regional_pairs_pool(pairs) != WEFT_OK ||
        build(pairs, trial, pairs->trial->terms, &pairs->regional->pool) != WEFT_OK ||
        borrow(run, trial, NULL) != WEFT_OK)
        return weft_last_status();

    struct tally all = {{0}, {0}};
    for (size_t i = 0; i < own_count(pairs); i++)
        all.sums[0] += own_lists(pairs, trial)[i]->terms.candidates;
    if (weft__ranks_agree(pairs->store->ranks, WEFT_OK, "count candidates", &all) != WEFT_OK)
        return weft_last_status();
    pairs->trial->terms.candidates = all.sums[0];
    trial->subscribed = true;
    trial->version = pairs->members->list.version + 1;
    trial->missing = 0;
    return WEFT_OK;
}

static void keep_trial(struct pairs *pairs) {
    SWAP(struct regional_lists, pairs->regional->kept, pairs->regional->trial);
    SWAP(struct list_terms, pairs->kept->terms, pairs->trial->terms);
}

/* Sets whether the lists to run are the trial ones. */
static weft_status make_ready(const struct list_run *run, struct pairs *pairs, enum list_role role,
                              bool *on_trial) {
    const bool ignored = role == WRITER && pairs->kept->terms.provisional;
    enum list_verdict verdict = LIST_OUTDATED;
    weft__table_list_update(&pairs->members->list);
    if (role != WRITER && !weft__map_reserve(pairs->store->heap, &pairs->writers, 1))
        return WEFT_NO_MEMORY;
    weft_status status = ignored ? WEFT_OK : check_kept(run, pairs, &verdict);
    if (status != WEFT_OK || verdict == LIST_HOLDS) return status;

    status = make_trial(run, pairs, ignored ? (struct list_terms){0} : pairs->kept->terms,
                        verdict == LIST_OUTRUN);
    if (status != WEFT_OK) return status;
    pairs->trial->terms.provisional = role == PROVISIONAL_KEEPER;
    *on_trial = role == VISITOR;
    if (!*on_trial) keep_trial(pairs);
    return WEFT_OK;
}

weft_status weft__regional_pairs_run(struct list_run run, struct pairs *pairs, enum list_role role,
                                     bool *writes) {
    const struct workers *workers = pairs->store->workers;
    bool on_trial = false;
    weft__workers_begin_stages(workers);
    const weft_status status = make_ready(&run, pairs, role, &on_trial);
    weft__workers_end_stages(workers);
    if (status != WEFT_OK) return status;

    pairs->kept->terms.runs += role == WRITER; /* now, when all ranks have agreed */
    const struct regional_lists *lists =
        on_trial ? &pairs->regional->trial : &pairs->regional->kept;
    run.lists = own_lists(pairs, lists);
    run.count = own_count(pairs);
    if (!weft__pairs_run_tiles(&run, writes)) return WEFT_NO_MEMORY;
    struct tally all = {.sums = {*writes}};
    weft_status returned = weft__halo_return(pairs->store, &lists->halo, &all);
    if (role != WRITER)
        returned = weft__ranks_agree(pairs->store->ranks, returned, "keep the lists", NULL);
    if (returned != WEFT_OK) return returned;

    *writes = all.sums[0];
    if (*writes && role != WRITER) weft__pairs_forget_parted(&run);
    if (*writes && on_trial) keep_trial(pairs);
    if (*writes) pairs->kept->terms.provisional = false;
    pairs->kept->terms.runs += role == PROVISIONAL_KEEPER || (role == VISITOR && *writes);
    return WEFT_OK;
}
