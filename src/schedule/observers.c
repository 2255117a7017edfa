#include "schedule/observers.h"

#include "jobs/os/clock.h"

weft_observer *weft__observers_add(struct observers *observers, weft_family *family,
                                   const weft_observer_desc *desc) {
    struct heap *heap = observers->contexts->store->heap;
    if (!desc) {
        (void)error_null("weft_observer_add", "the description");
        return NULL;
    }
    const char *given = desc->name ? desc->name : "";
    if (*given && weft__check_name(given, "an observer") != WEFT_OK) return NULL;
    if (!desc->entered && !desc->left) {
        weft__error_format(WEFT_INVALID,
                           "observer " NAME " has neither entered nor left: give it one or both",
                           given);
        return NULL;
    }
    const char *name =
        array_make_room(heap, &observers->all) ? weft__heap_copy_text(heap, given) : NULL;
    weft_observer *observer = name ? weft__heap_allocate(heap, sizeof *observer) : NULL;
    if (!observer) {
        weft__heap_release_text(heap, name);
        return NULL;
    }
    observer->callback = (struct callback){
        .role = ROLE_OBSERVER, .spawns = true, .name = name, .context = desc->context};
    observer->desc = *desc;
    observer->family = family;
    array_push(&observers->all, observer);
    return observer;
}

void weft__observers_remove(struct observers *observers, weft_observer *observer) {
    struct heap *heap = observers->contexts->store->heap;
    size_t index = observers->all.count - 1;
    while (observers->all.items[index] != observer) index--;
    array_remove(&observers->all, index);
    weft__heap_release_text(heap, observer->callback.name);
    weft__heap_release(heap, observer, sizeof *observer);
}

void weft__observers_free(struct observers *observers) {
    while (observers->all.count)
        weft__observers_remove(observers, observers->all.items[observers->all.count - 1]);
    array_free(observers->contexts->store->heap, &observers->all);
}

typedef void callback_function(weft_chunk *chunk);

static callback_function *callback_for(const weft_observer *observer, enum transition transition) {
    return transition == LEAVING ? observer->desc.left : observer->desc.entered;
}

static void notify(struct observers *observers, weft_observer *observer, enum transition transition,
                   struct row_move move) {
    const struct table *inside = transition == LEAVING ? move.from : move.to;
    const struct table *outside = transition == LEAVING ? move.to : move.from;
    weft_family *family = observer->family;
    if (!callback_for(observer, transition) || !weft__family_matches(family, inside) ||
        weft__family_matches(family, outside))
        return;

    weft__table_list_update(&family->list);
    const struct listed_table *listed = weft__table_list_find(&family->list, inside);
    observer->callback.stream = stream_key(*observers->seed, observers->now->frame,
                                           weft__map_text_key(observer->callback.name), transition);
    if (!observers->journal) observers->first_recorder = observer;
    struct chunk_context context = {.callback = &observer->callback,
                                    .contexts = observers->contexts,
                                    .thread = observers->contexts->items,
                                    .journal = &observers->journal};
    for (size_t row = move.row, end = row + move.count; row < end;
         row += table_run(inside, row, end)) {
        weft_chunk chunk =
            weft__chunk_open(&context, observers->now, listed, row, table_run(inside, row, end));
        callback_for(observer, transition)(&chunk);
        thread_end_callback(context.thread);
    }
}

void weft__observers_notify(struct observers *observers, enum transition transition,
                            struct row_move move) {
    for (size_t i = 0; i < observers->all.count; i++)
        notify(observers, observers->all.items[i], transition, move);
}

void weft__observer_notify_all(struct observers *observers, weft_observer *observer,
                               enum transition transition) {
    struct table_list *list = &observer->family->list;
    weft__table_list_update(list);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        notify(observers, observer, transition,
               (struct row_move){transition == LEAVING ? table : NULL,
                                 transition == LEAVING ? NULL : table, 0, table->count});
    }
}

void weft__observers_notify_end(struct observers *observers) {
    for (size_t i = 0; i < observers->all.count; i++)
        weft__observer_notify_all(observers, observers->all.items[i], LEAVING);
}

static bool may_concern(const struct sync *sync, const weft_observer *observer,
                        enum transition transition) {
    for (size_t i = 0; callback_for(observer, transition) && i < sync->tables.count; i++)
        if (weft__family_matches(observer->family, sync->tables.items[i])) return true;
    return false;
}

/* In order of first command. Units that are neighbours in that and in their table share a chunk. */
static void notify_changes(struct observers *observers, weft_observer *observer,
                           enum transition transition) {
    const struct sync *sync = observers->sync;
    struct row_move run = {0};
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (const struct entry *entry = part->entries;
             entry < part->entries + part->segment->count; entry++) {
            if (entry->to == FOLLOWS) continue;
            const struct change change = sync_change(sync, part, entry);
            if (change.from == change.to || !(transition == LEAVING ? change.from : change.to))
                continue;
            const size_t row = transition == LEAVING ? entry->from.row : entry->slot->place.row;
            if (change.from != run.from || change.to != run.to || row != run.row + run.count) {
                notify(observers, observer, transition, run);
                run = (struct row_move){change.from, change.to, row, 0};
            }
            run.count++;
        }
    notify(observers, observer, transition, run);
}

static weft_status apply(struct observers *observers, struct journal *journal) {
    struct sync *sync = observers->sync;
    if (weft__sync_prepare(sync, journal) != WEFT_OK) {
        weft__error_explain("the commands were discarded");
        return weft__log_failure(observers->contexts->log);
    }
    bool linked = true;
    for (size_t i = 0; i < observers->all.count; i++) {
        if (!may_concern(sync, observers->all.items[i], LEAVING)) continue;
        if (linked) weft__sync_unlink(sync);
        linked = false;
        notify_changes(observers, observers->all.items[i], LEAVING);
    }
    weft__sync_commit(sync);
    *journal = (struct journal){0};
    for (size_t i = 0; i < observers->all.count; i++)
        if (may_concern(sync, observers->all.items[i], ENTERING))
            notify_changes(observers, observers->all.items[i], ENTERING);
    return weft__contexts_first_failure(observers->contexts);
}

static weft_status apply_rounds(struct observers *observers, struct journal *journal) {
    weft_status status = weft__contexts_first_failure(observers->contexts);
    if (status == WEFT_OK && journal->first) status = apply(observers, journal);
    for (size_t round = 0; status == WEFT_OK && observers->journal; round++) {
        weft__journal_join(journal, observers->journal);
        observers->journal = NULL;
        if (round < WEFT_MAX_ROUNDS) {
            status = apply(observers, journal);
        } else {
            weft__error_format(WEFT_LIMIT,
                               "observer " NAME
                               " still records commands after %d rounds, which is the limit: "
                               "break the cycle that keeps triggering it",
                               observers->first_recorder->callback.name, WEFT_MAX_ROUNDS);
            status = weft__log_failure(observers->contexts->log);
        }
    }
    return status;
}

void weft__observers_discard(struct observers *observers) {
    if (observers->journal) weft__journal_discard(observers->journal);
    observers->journal = NULL;
    weft__contexts_clear(observers->contexts);
}

weft_status weft__observers_settle(struct observers *observers, struct journal journal) {
    if (!observers->contexts->used) return WEFT_OK;
    struct timeline *timeline = observers->contexts->store->workers->timeline;
    const uint64_t begin = timeline ? weft__clock_now() : 0;
    const weft_status status = apply_rounds(observers, &journal);
    weft__journal_discard(&journal);
    weft__observers_discard(observers);
    if (timeline) weft__timeline_mark_sync(timeline, begin);
    return status;
}
