#include "schedule/observers.h"

#include "support/search.h"

/* Keeps an observer's random numbers apart from those of a system of its name. */
#define OBSERVER_SALT UINT64_C(0x6f62736572766572)

static bool is_earlier(const void *observer, const void *number) {
    return (*(weft_observer *const *)observer)->number < *(const uint64_t *)number;
}

/* Of the first whose number is at least this. */
#define position_in(array, number) \
    search_position((array)->items, (array)->count, sizeof(weft_observer *), is_earlier, number)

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
    const bool has_room = array_make_room(heap, &observers->all) &&
                          array_make_room(heap, &family->observers) &&
                          weft__map_reserve(heap, &observers->name_counts, 1);
    const char *name = has_room ? weft__heap_copy_text(heap, given) : NULL;
    weft_observer *observer = name ? weft__heap_allocate(heap, sizeof *observer) : NULL;
    if (!observer) {
        weft__heap_release_text(heap, name);
        return NULL;
    }
    observer->callback = (struct callback){
        .role = ROLE_OBSERVER, .spawns = true, .name = name, .context = desc->context};
    observer->desc = *desc;
    observer->family = family;
    observer->number = observers->added++;
    observer->name_key = weft__map_text_key(name) ^ OBSERVER_SALT;
    observer->namesakes = weft__map_count_up(&observers->name_counts, observer->name_key);
    array_push(&observers->all, observer);
    array_push(&family->observers, observer);
    return observer;
}

/* Its later namesakes, which lie from `index` on, each move up one. */
static void forget_name(struct observers *observers, const weft_observer *observer, size_t index) {
    const uint64_t key = observer->name_key, count = map_get(&observers->name_counts, key);
    weft__map_remove(&observers->name_counts, key, count);
    if (count > 1) weft__map_insert(&observers->name_counts, key, count - 1);
    for (uint64_t later = count - 1 - observer->namesakes; later; index++) {
        if (observers->all.items[index]->name_key != key) continue;
        observers->all.items[index]->namesakes--;
        later--;
    }
}

void weft__observers_remove(struct observers *observers, weft_observer *observer) {
    struct heap *heap = observers->contexts->store->heap;
    const size_t index = position_in(&observers->all, &observer->number);
    array_remove(&observers->all, index);
    forget_name(observers, observer, index);
    const size_t in_family = position_in(&observer->family->observers, &observer->number);
    array_remove(&observer->family->observers, in_family);
    weft__heap_release_text(heap, observer->callback.name);
    weft__heap_release(heap, observer, sizeof *observer);
}

void weft__observers_free(struct observers *observers) {
    while (observers->all.count)
        weft__observers_remove(observers, observers->all.items[observers->all.count - 1]);
    array_free(observers->contexts->store->heap, &observers->all);
    weft__map_free(observers->contexts->store->heap, &observers->name_counts);
    weft__observers_trim(observers);
}

/* With regions, what observers record is in order of transition, observer, region and recording.
 * The order among regions would otherwise depend on which of them share a rank. */
static struct journal *journal_in_region(const struct observers *observers, weft_observer *observer,
                                         enum transition transition, uint32_t region) {
    const size_t index = position_in(&observers->all, &observer->number);
    observer->callback.order = (uint32_t)(transition << 16 | min_size(index, UINT16_MAX));
    struct journal *latest = observers->contexts->items->journals;
    return latest && latest->position == ((uint64_t)observer->callback.order << 32 | region)
               ? latest
               : NULL;
}

void weft__observer_notify(struct observers *observers, weft_observer *observer,
                           enum transition transition, struct row_move move) {
    const struct table *inside = move_inside(move, transition);
    weft_family *family = observer->family;
    ASSERT(weft__family_matches(family, inside));
    ASSERT(!weft__family_matches(family, move_outside(move, transition)));
    if (!observer_callback(observer, transition)) return;
    weft__table_list_update(&family->list);
    const struct listed_table *listed = weft__table_list_find(&family->list, inside);
    observer->callback.stream =
        stream_key(*observers->seed, observers->now->frame, observer->name_key,
                   2 * observer->namesakes + transition);
    if (!observers->journal && !observers->contexts->items->journals)
        observers->first_recorder = observer;
    struct chunk_context context = {.callback = &observer->callback,
                                    .contexts = observers->contexts,
                                    .thread = observers->contexts->items,
                                    .journal = &observers->journal};
    struct journal *regional = NULL;
    if (inside->region != NO_REGION) {
        regional = journal_in_region(observers, observer, transition, inside->region);
        context.journal = &regional;
        context.ordinal = inside->region;
    }
    for (size_t row = move.row, end = row + move.count; row < end;
         row += table_run(inside, row, end)) {
        weft_chunk chunk =
            weft__chunk_open(&context, observers->now, listed, row, table_run(inside, row, end));
        observer_callback(observer, transition)(&chunk);
        thread_end_callback(context.thread);
    }
}

weft_family *weft__observers_next_family(const struct observers *observers, struct row_move move,
                                         enum transition transition, size_t *index) {
    const struct table *inside = move_inside(move, transition);
    while (inside && *index < inside->lists.count) {
        weft_family *family =
            family_of_list(observers->contexts->store, inside->lists.items[(*index)++].list);
        if (family && family->observers.count &&
            !weft__family_matches(family, move_outside(move, transition)))
            return family;
    }
    return NULL;
}

/* The earliest that the move concerns, of those from this number on. NULL if there is none. */
static weft_observer *next_concerned(const struct observers *observers, struct row_move move,
                                     enum transition transition, uint64_t number) {
    weft_observer *earliest = NULL;
    const weft_family *family;
    for (size_t index = 0;
         (family = weft__observers_next_family(observers, move, transition, &index));) {
        const size_t position = position_in(&family->observers, &number);
        if (position == family->observers.count) continue;
        weft_observer *observer = family->observers.items[position];
        if (!earliest || observer->number < earliest->number) earliest = observer;
    }
    return earliest;
}

/* next_concerned looks at all of the table's families for each observer that it finds. Whether that
 * would take longer than to ask every observer. */
static bool concerns_many(const struct observers *observers, struct row_move move,
                          enum transition transition) {
    const weft_family *family;
    size_t concerned = 0, lists = 0;
    while ((family = weft__observers_next_family(observers, move, transition, &lists)))
        concerned += family->observers.count;
    return concerned * lists > observers->all.count;
}

static void notify_by_asking(struct observers *observers, enum transition transition,
                             struct row_move move) {
    for (size_t i = 0; i < observers->all.count; i++) {
        weft_observer *observer = observers->all.items[i];
        if (weft__family_matches(observer->family, move_inside(move, transition)) &&
            !weft__family_matches(observer->family, move_outside(move, transition)))
            weft__observer_notify(observers, observer, transition, move);
    }
}

void weft__observers_notify(struct observers *observers, enum transition transition,
                            struct row_move move) {
    if (concerns_many(observers, move, transition)) {
        notify_by_asking(observers, transition, move);
        return;
    }
    for (weft_observer *observer = next_concerned(observers, move, transition, 0); observer;
         observer = next_concerned(observers, move, transition, observer->number + 1))
        weft__observer_notify(observers, observer, transition, move);
}

void weft__observer_notify_all(struct observers *observers, weft_observer *observer,
                               enum transition transition) {
    struct table_list *list = &observer->family->list;
    weft__table_list_update(list);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        weft__observer_notify(observers, observer, transition,
                              (struct row_move){transition == LEAVING ? table : NULL,
                                                transition == LEAVING ? NULL : table, 0,
                                                table->count});
    }
}

void weft__observers_notify_end(struct observers *observers) {
    for (size_t i = 0; i < observers->all.count; i++)
        weft__observer_notify_all(observers, observers->all.items[i], LEAVING);
}
