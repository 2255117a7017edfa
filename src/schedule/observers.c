#include "schedule/observers.h"

#include "jobs/clock.h"

weft_observer *observers_add(struct observers *observers, weft_family *family,
                             const weft_observer_desc *desc) {
    struct heap *heap = observers->workshop->store->heap;
    if (!desc) {
        (void)error_null("weft_observer_add", "the description");
        return NULL;
    }
    const char *given = desc->name ? desc->name : "";
    if (*given && check_name(given, "an observer") != WEFT_OK) return NULL;
    if (!desc->entered && !desc->left) {
        error_format(WEFT_INVALID,
                     "observer " NAME " has neither entered nor left: give it one or both", given);
        return NULL;
    }
    const char *name = array_make_room(heap, &observers->all) ? heap_copy_text(heap, given) : NULL;
    weft_observer *observer = name ? heap_allocate(heap, sizeof *observer) : NULL;
    if (!observer) {
        heap_release_text(heap, name);
        return NULL;
    }
    observer->actor = (struct actor){
        .role = ROLE_OBSERVER, .spawns = true, .name = name, .context = desc->context};
    observer->desc = *desc;
    observer->family = family;
    array_push(&observers->all, observer);
    return observer;
}

void observers_remove(struct observers *observers, weft_observer *observer) {
    struct heap *heap = observers->workshop->store->heap;
    size_t index = observers->all.count - 1;
    while (observers->all.items[index] != observer) index--;
    array_remove(&observers->all, index);
    heap_release_text(heap, observer->actor.name);
    heap_release(heap, observer, sizeof *observer);
}

void observers_free(struct observers *observers) {
    while (observers->all.count)
        observers_remove(observers, observers->all.items[observers->all.count - 1]);
    array_free(observers->workshop->store->heap, &observers->all);
}

typedef void callback_function(weft_chunk *chunk);

static callback_function *callback_for(const weft_observer *observer, enum news news) {
    return news == NEWS_LEFT ? observer->desc.left : observer->desc.entered;
}

static void tell(struct observers *observers, weft_observer *observer, enum news news,
                 struct passage passage) {
    const struct table *inside = news == NEWS_LEFT ? passage.from : passage.to;
    const struct table *outside = news == NEWS_LEFT ? passage.to : passage.from;
    weft_family *family = observer->family;
    if (!callback_for(observer, news) || !family_matches(family, inside) ||
        family_matches(family, outside))
        return;

    table_list_tidy(&family->list);
    const struct listed_table *listed = table_list_find(&family->list, inside);
    observer->actor.stream = stream_key(*observers->seed, observers->tick->frame,
                                        map_text_key(observer->actor.name), news);
    if (!observers->journal) observers->opener = observer;
    struct visit visit = {.actor = &observer->actor,
                          .workshop = observers->workshop,
                          .lane = observers->workshop->lanes,
                          .journal = &observers->journal};
    for (size_t row = passage.row, end = row + passage.count; row < end;
         row += table_run(inside, row, end)) {
        weft_chunk chunk =
            chunk_open(&visit, observers->tick, listed, row, table_run(inside, row, end));
        callback_for(observer, news)(&chunk);
        lane_end_callback(visit.lane);
    }
}

void observers_tell(struct observers *observers, enum news news, struct passage passage) {
    for (size_t i = 0; i < observers->all.count; i++)
        tell(observers, observers->all.items[i], news, passage);
}

void observer_tell_all(struct observers *observers, weft_observer *observer, enum news news) {
    struct table_list *list = &observer->family->list;
    table_list_tidy(list);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        tell(observers, observer, news,
             (struct passage){news == NEWS_LEFT ? table : NULL, news == NEWS_LEFT ? NULL : table, 0,
                              table->count});
    }
}

void observers_tell_of_end(struct observers *observers) {
    for (size_t i = 0; i < observers->all.count; i++)
        observer_tell_all(observers, observers->all.items[i], NEWS_LEFT);
}

static bool may_concern(const struct sync *sync, const weft_observer *observer, enum news news) {
    for (size_t i = 0; callback_for(observer, news) && i < sync->tables.count; i++)
        if (family_matches(observer->family, sync->tables.items[i])) return true;
    return false;
}

/* In order of first command. Units that are neighbours in that and in their table share a chunk. */
static void tell_changes(struct observers *observers, weft_observer *observer, enum news news) {
    const struct sync *sync = observers->sync;
    struct passage run = {0};
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (const struct entry *entry = part->entries;
             entry < part->entries + part->segment->count; entry++) {
            if (entry->to == FOLLOWS) continue;
            const struct change change = sync_change(sync, part, entry);
            if (change.from == change.to || !(news == NEWS_LEFT ? change.from : change.to))
                continue;
            const size_t row = news == NEWS_LEFT ? entry->from.row : entry->slot->place.row;
            if (change.from != run.from || change.to != run.to || row != run.row + run.count) {
                tell(observers, observer, news, run);
                run = (struct passage){change.from, change.to, row, 0};
            }
            run.count++;
        }
    tell(observers, observer, news, run);
}

static weft_status apply(struct observers *observers, struct journal *journal) {
    struct sync *sync = observers->sync;
    if (sync_prepare(sync, journal) != WEFT_OK) {
        error_explain("the commands were discarded");
        return log_failure(observers->workshop->log);
    }
    bool linked = true;
    for (size_t i = 0; i < observers->all.count; i++) {
        if (!may_concern(sync, observers->all.items[i], NEWS_LEFT)) continue;
        if (linked) sync_unlink(sync);
        linked = false;
        tell_changes(observers, observers->all.items[i], NEWS_LEFT);
    }
    sync_commit(sync);
    *journal = (struct journal){0};
    for (size_t i = 0; i < observers->all.count; i++)
        if (may_concern(sync, observers->all.items[i], NEWS_ENTERED))
            tell_changes(observers, observers->all.items[i], NEWS_ENTERED);
    return workshop_verdict(observers->workshop);
}

static weft_status apply_rounds(struct observers *observers, struct journal *journal) {
    weft_status status = workshop_verdict(observers->workshop);
    if (status == WEFT_OK && journal->first) status = apply(observers, journal);
    for (size_t round = 0; status == WEFT_OK && observers->journal; round++) {
        journal_join(journal, observers->journal);
        observers->journal = NULL;
        if (round < WEFT_MAX_ROUNDS) {
            status = apply(observers, journal);
        } else {
            error_format(WEFT_LIMIT,
                         "observer " NAME
                         " still records commands after %d rounds, which is the limit: "
                         "break the cycle that keeps triggering it",
                         observers->opener->actor.name, WEFT_MAX_ROUNDS);
            status = log_failure(observers->workshop->log);
        }
    }
    return status;
}

void observers_discard(struct observers *observers) {
    if (observers->journal) journal_discard(observers->journal);
    observers->journal = NULL;
    workshop_clear(observers->workshop);
}

weft_status observers_settle(struct observers *observers, struct journal journal) {
    if (!observers->workshop->used) return WEFT_OK;
    struct timeline *timeline = observers->workshop->store->crew->timeline;
    const uint64_t begin = timeline ? clock_now() : 0;
    const weft_status status = apply_rounds(observers, &journal);
    journal_discard(&journal);
    observers_discard(observers);
    if (timeline) timeline_mark_sync(timeline, begin);
    return status;
}
