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
    if (!sync->destroys && !sync->links && !links->orphans.count) return WEFT_OK;
    weft__sync_unlink(sync);
    size_t cascaded = 0;
    status = weft__links_cascade(links, sync, journal, &cascaded);
    *added += cascaded;
    return status == WEFT_OK && cascaded ? weft__sync_plan(sync, journal) : status;
}

/* All that can fail. */
static weft_status prepare(const struct sync_point *point, struct journal *journal, size_t *added) {
    weft_status status = plan(point, journal, added);
    const bool is_heard = point->sync->owning || point->observers->all.count;
    point->sync->dying_child_count = 0;
    if (status == WEFT_OK && is_heard && hierarchy_has_units(point->links) &&
        !weft__hierarchy_order_deaths(point->links, point->sync))
        status = WEFT_NO_MEMORY;
    if (status == WEFT_OK) status = weft__sync_reserve(point->sync);
    if (status == WEFT_OK && !weft__observers_find_changes(point->observers))
        status = WEFT_NO_MEMORY;
    if (status == WEFT_OK) status = weft__mail_reserve(&point->sync->mail, journal);
    if (status != WEFT_OK) weft__sync_abandon(point->sync);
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
}

static weft_status apply(const struct sync_point *point, struct journal *journal) {
    size_t added = 0;
    if (prepare(point, journal, &added) != WEFT_OK) {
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

void weft__sync_point_discard(const struct sync_point *point) {
    if (point->observers->journal) weft__journal_discard(point->observers->journal);
    point->observers->journal = NULL;
    weft__contexts_clear(point->contexts);
}

weft_status weft__sync_point_run(struct sync_point *point, struct journal journal) {
    if (!sync_point_is_due(point)) return WEFT_OK;
    struct timeline *timeline = point->contexts->store->workers->timeline;
    const uint64_t begin = timeline ? weft__clock_now() : 0;
    atomic_store_32(&point->busy, 1);
    weft__workers_begin_stages(point->contexts->store->workers);
    const weft_status status = apply_rounds(point, &journal);
    weft__workers_end_stages(point->contexts->store->workers);
    atomic_store_32(&point->busy, 0);
    weft__journal_discard(&journal);
    weft__sync_point_discard(point);
    if (timeline) weft__timeline_mark_sync(timeline, begin);
    return status;
}
