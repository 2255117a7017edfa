#include "schedule/sync_point.h"

#include "jobs/os/clock.h"
#include "links/hierarchy.h"

/* Observers, links and commands that are aimed at new units all deal with one unit at a time. */
static bool split_rows(const struct sync_point *point, struct journal *journal) {
    struct thread_contexts *contexts = point->contexts;
    if (!point->observers->all.count && !point->links->types.count &&
        !weft__journal_names_rows(journal))
        return true;
    return weft__journal_split_rows(&(struct recorder){
        journal, &contexts->items->records, &contexts->pages, &contexts->store->lists, 0});
}

/* Plans the journal, with all that follows from it for links. `*added` counts those commands. */
static weft_status plan(const struct sync_point *point, struct journal *journal, size_t *added) {
    struct sync *sync = point->sync;
    struct links *links = point->links;
    if (!weft__links_notice(links) || !split_rows(point, journal)) return WEFT_NO_MEMORY;
    weft_status status = weft__hierarchy_replay(links, journal, added);
    if (status == WEFT_OK) status = weft__sync_plan(sync, journal);
    if (status != WEFT_OK || !links->types.count) return status;
    if (!sync->destroys && !sync->links && !links->orphans.count && !store_is_shared(sync->store))
        return WEFT_OK;
    weft__sync_unlink(sync);
    size_t cascaded = 0;
    status = weft__links_cascade(links, sync, journal, &cascaded);
    *added += cascaded;
    return status == WEFT_OK && cascaded ? weft__sync_plan(sync, journal) : status;
}

/* All that can fail. */
static weft_status reserve(const struct sync_point *point, const struct journal *journal) {
    struct sync *sync = point->sync;
    const bool is_heard = sync->owning || point->observers->all.count;
    sync->dying_child_count = 0;
    if (is_heard && hierarchy_has_units(point->links) &&
        !weft__hierarchy_order_deaths(point->links, sync))
        return WEFT_NO_MEMORY;
    weft_status status =
        store_is_shared(sync->store) ? weft__routing_reserve_names(point->routing) : WEFT_OK;
    if (status == WEFT_OK) status = weft__sync_reserve(sync);
    if (status == WEFT_OK && !weft__observers_find_changes(point->observers))
        status = WEFT_NO_MEMORY;
    if (status == WEFT_OK) status = weft__mail_reserve(&sync->mail, journal);
    if (status != WEFT_OK || store_agree(sync->store, WEFT_OK, "commit") == WEFT_OK) return status;
    weft__mail_abandon(&sync->mail, journal);
    return weft_last_status();
}

/* All that can fail. */
static weft_status prepare(const struct sync_point *point, struct journal *journal, size_t *added) {
    weft_status status = store_is_shared(point->sync->store)
                             ? weft__routing_deliver(point->routing, journal)
                             : WEFT_OK;
    if (status != WEFT_OK) return status;
    status = plan(point, journal, added);
    if (status == WEFT_OK) status = reserve(point, journal);
    if (status == WEFT_OK) return WEFT_OK;
    weft__sync_abandon(point->sync);
    weft__routing_drop_names(point->routing);
    return status;
}

static void commit(const struct sync_point *point, size_t added) {
    weft__sync_commit(point->sync);
    if (point->sync->store->watched) weft__sync_mark_changes(point->sync);
    point->sync->applied -= added; /* the statistics count users' commands */
    weft__mail_deliver(&point->sync->mail);
    point->links->orphans.count = 0;
    point->links->dirty = false;
    if (point->sync->links) weft__links_touch_commands(point->links, point->sync);
    if (!point->sync->store->regions) return;
    point->sync->store->regions->moved |= point->sync->entries.count > 0;
    weft__routing_apply_names(point->routing);
    weft__routing_recount(point->routing);
}

static weft_status apply(const struct sync_point *point, struct journal *journal) {
    size_t added = 0;
    if (prepare(point, journal, &added) != WEFT_OK) {
        store_agree(point->sync->store, weft_last_status(), "fail");
        weft__error_explain("the commands were discarded");
        return weft__log_failure(point->contexts->log);
    }
    if (weft__observers_await_leavers(point->observers)) {
        weft__sync_unlink(point->sync); /* they may look units up */
        weft__observers_notify_changes(point->observers, LEAVING);
    }
    commit(point, added);
    *journal = (struct journal){0};
    weft__observers_notify_changes(point->observers, ENTERING);
    return weft__contexts_first_failure(point->contexts);
}

static weft_status refuse_round(const struct sync_point *point) {
    weft__error_format(WEFT_LIMIT,
                       "observer " NAME
                       " still records commands after %d rounds, which is the limit: "
                       "break the cycle that keeps triggering it",
                       point->observers->first_recorder->callback.name, WEFT_MAX_ROUNDS);
    return weft__log_failure(point->contexts->log);
}

static weft_status apply_rounds(const struct sync_point *point, struct journal *journal) {
    struct observers *observers = point->observers;
    weft_status status = weft__contexts_first_failure(point->contexts);
    if (status == WEFT_OK && (journal->first || links_are_dirty(point->links)))
        status = apply(point, journal);
    for (size_t round = 0; status == WEFT_OK && observers->journal; round++) {
        weft__journal_join(journal, observers->journal);
        observers->journal = NULL;
        status = round < WEFT_MAX_ROUNDS ? apply(point, journal) : refuse_round(point);
    }
    return status;
}

static bool has_renames(const struct journal *journal) {
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        if (segment->renames) return true;
    return false;
}

/* A failure of another rank's is logged here too. */
static weft_status agree_on_work(const struct sync_point *point, struct tally *work) {
    const weft_status own = weft__contexts_first_failure(point->contexts);
    const weft_status status =
        weft__ranks_agree(point->sync->store->ranks, own, "sync point", work);
    return status == WEFT_OK || own != WEFT_OK ? status : weft__log_failure(point->contexts->log);
}

/* The same with regions, where a rank that has nothing to apply must still take part. */
static weft_status apply_rounds_together(const struct sync_point *point, struct journal *journal) {
    enum { WORK, RENAMES, OBSERVERS_WORK, CLONES };
    struct store *store = point->sync->store;
    for (size_t round = 0;; round++) {
        const bool clones = weft__routing_count_births(store, journal);
        struct tally all = {
            .sums = {journal->first || (round == 0 && links_are_dirty(point->links)),
                     has_renames(journal), point->contexts->items->journals != NULL, clones}};
        if (agree_on_work(point, &all) != WEFT_OK) return weft_last_status();
        if (!all.sums[WORK] && !all.sums[OBSERVERS_WORK]) return WEFT_OK;
        if (round > WEFT_MAX_ROUNDS && journal->first) return refuse_round(point);

        point->routing->any_clones = all.sums[CLONES];
        point->routing->names_matter = all.sums[RENAMES] || store->names.texts.count;
        const weft_status status = all.sums[WORK] ? apply(point, journal) : WEFT_OK;
        if (!point->observers->all.count || store->ranks->failure != WEFT_OK) return status;
        *journal = weft__contexts_join_journals(point->contexts);
    }
}

void weft__sync_point_discard(const struct sync_point *point) {
    if (point->observers->journal) weft__journal_discard(point->observers->journal);
    point->observers->journal = NULL;
    if (point->contexts->store->regions)
        weft__journal_discard((struct journal[]){weft__contexts_join_journals(point->contexts)});
    weft__contexts_clear(point->contexts);
}

weft_status weft__sync_point_run(struct sync_point *point, struct journal journal) {
    if (!sync_point_is_due(point)) return WEFT_OK;
    struct timeline *timeline = point->contexts->store->workers->timeline;
    const uint64_t begin = timeline ? weft__clock_now() : 0;
    atomic_store_32(&point->busy, 1);
    weft__workers_begin_stages(point->contexts->store->workers);
    const weft_status status = point->sync->store->regions ? apply_rounds_together(point, &journal)
                                                           : apply_rounds(point, &journal);
    weft__workers_end_stages(point->contexts->store->workers);
    atomic_store_32(&point->busy, 0);
    weft__journal_discard(&journal);
    weft__sync_point_discard(point);
    if (timeline) weft__timeline_mark_sync(timeline, begin);
    return status;
}
