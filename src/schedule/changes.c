/* Telling observers of a sync point's changes, in time that follows what they hear.
 *
 * The units that go from one table to one other make a route, in order of first command. A route
 * concerns the families that have one of its tables and not the other. An observer hears the routes
 * that concern its family, merged back into the order of the commands. */
#include "schedule/observers.h"
#include "support/search.h"

#include <stdlib.h>

#define END_OF_ROUTE UINT32_MAX

struct changed_unit {
    const struct entry *head;
    uint32_t next;    /* on its route */
    uint32_t rank[2]; /* by transition: among the units that leave a table, or enter one */
};

struct route {
    struct row_move tables;
    uint32_t first, last;
};

struct concern {
    const weft_family *family;
    enum transition transition;
    uint32_t route;
};

/* They make a heap, with the earliest unit on top. */
struct route_cursor {
    uint32_t unit, route;
};

void weft__observers_trim(struct observers *observers) {
    struct heap *heap = observers->contexts->store->heap;
    array_free(heap, &observers->changes.units);
    array_free(heap, &observers->changes.routes);
    weft__map_free(heap, &observers->changes.routes_by_tables);
    array_free(heap, &observers->changes.concerns);
    array_free(heap, &observers->changes.cursors);
}

static bool any_table_is_observed(const struct observers *observers) {
    const struct sync *sync = observers->sync;
    for (size_t i = 0; observers->all.count && i < sync->tables.count; i++) {
        const struct row_move end = {.from = sync->tables.items[i]};
        if (weft__observers_next_family(observers, end, LEAVING, &(size_t){0})) return true;
    }
    return false;
}

static uint64_t route_key(struct row_move tables) {
    const uint64_t from = tables.from ? tables.from->index : NO_TABLE;
    return mix64(from << 32 | (tables.to ? tables.to->index : NO_TABLE));
}

/* Puts the latest changed unit at the end of its route. */
static bool extend_route(struct heap *heap, struct change_index *index, struct row_move tables) {
    const uint32_t unit = (uint32_t)index->units.count - 1;
    const uint64_t key = route_key(tables);
    const size_t found = map_get(&index->routes_by_tables, key);
    if (found) {
        struct route *route = &index->routes.items[found - 1];
        index->units.items[route->last].next = unit;
        route->last = unit;
        return true;
    }
    if (!array_make_room(heap, &index->routes) ||
        !weft__map_reserve(heap, &index->routes_by_tables, 1))
        return false;
    array_push(&index->routes, ((struct route){tables, unit, unit}));
    weft__map_insert(&index->routes_by_tables, key, index->routes.count);
    return true;
}

/* `*unit` has the ranks so far. */
static bool add_change(struct heap *heap, struct change_index *index, struct changed_unit *unit,
                       struct change change) {
    unit->head = change.entry;
    array_push(&index->units, *unit);
    unit->rank[LEAVING] += change.from != NULL;
    unit->rank[ENTERING] += change.to != NULL;
    return extend_route(heap, index, (struct row_move){.from = change.from, .to = change.to});
}

static bool find_routes(const struct sync *sync, struct change_index *index) {
    struct heap *heap = sync->store->heap;
    if (!array_reserve(heap, &index->units, sync->entries.count)) return false;
    struct changed_unit unit = {.next = END_OF_ROUTE};
    for (size_t i = 0; i < sync->dying_child_count; i++)
        if (!add_change(heap, index, &unit, sync->dying_children[i])) return false;
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (const struct entry *head = part->entries; head < part->entries + part->segment->count;
             head++) {
            if (head->to == FOLLOWS) continue;
            const struct change change = sync_change(sync, part, head);
            if (change.from != change.to && !is_death_of_child(change) &&
                !add_change(heap, index, &unit, change))
                return false;
        }
    return true;
}

static bool find_concerns(struct observers *observers, uint32_t route, enum transition transition) {
    struct change_index *index = &observers->changes;
    const struct row_move tables = index->routes.items[route].tables;
    const weft_family *family;
    for (size_t list = 0;
         (family = weft__observers_next_family(observers, tables, transition, &list));) {
        if (!array_make_room(observers->sync->store->heap, &index->concerns)) return false;
        array_push(&index->concerns, ((struct concern){family, transition, route}));
    }
    return true;
}

static int compare_concerns(const void *left, const void *right) {
    const struct concern *a = left, *b = right;
    if (a->transition != b->transition) return COMPARE(a->transition, b->transition);
    if (a->family != b->family) return COMPARE((uintptr_t)a->family, (uintptr_t)b->family);
    return COMPARE(a->route, b->route);
}

bool weft__observers_find_changes(struct observers *observers) {
    struct change_index *index = &observers->changes;
    for (size_t i = 0; i < index->routes.count; i++)
        weft__map_remove(&index->routes_by_tables, route_key(index->routes.items[i].tables), i + 1);
    index->units.count = index->routes.count = index->concerns.count = 0;
    if (!any_table_is_observed(observers)) return true;

    if (!find_routes(observers->sync, index)) return false;
    for (uint32_t route = 0; route < index->routes.count; route++)
        if (!find_concerns(observers, route, LEAVING) || !find_concerns(observers, route, ENTERING))
            return false;
    if (index->concerns.count)
        qsort(index->concerns.items, index->concerns.count, sizeof(struct concern),
              compare_concerns);
    return array_renew(observers->sync->store->heap, &index->cursors, index->routes.count);
}

bool weft__observers_await_leavers(const struct observers *observers) {
    const struct change_index *index = &observers->changes;
    for (const struct concern *concern = index->concerns.items;
         concern < array_end(&index->concerns) && concern->transition == LEAVING; concern++)
        for (size_t i = 0; i < concern->family->observers.count; i++)
            if (concern->family->observers.items[i]->desc.left) return true;
    return false;
}

static bool concern_precedes(const void *concern, const void *wanted) {
    return compare_concerns(concern, wanted) < 0;
}

/* Routes are numbered in order of their first units, so the cursors start as a heap. */
static void start_cursors(struct change_index *index, const weft_family *family,
                          enum transition transition) {
    const struct concern wanted = {family, transition, 0};
    index->cursors.count = 0;
    for (size_t i = search_position(index->concerns.items, index->concerns.count, sizeof wanted,
                                    concern_precedes, &wanted);
         i < index->concerns.count; i++) {
        const struct concern *concern = &index->concerns.items[i];
        if (concern->family != family || concern->transition != transition) break;
        const uint32_t first = index->routes.items[concern->route].first;
        array_push(&index->cursors, ((struct route_cursor){first, concern->route}));
    }
}

/* Moves the top cursor on to `unit`, and lets it sink. One that has ended sinks below the rest. */
static void advance_cursor(struct change_index *index, uint32_t unit) {
    struct route_cursor *cursors = index->cursors.items;
    cursors[0].unit = unit;
    for (size_t at = 0, child = 1; child < index->cursors.count; at = child, child = 2 * at + 1) {
        if (child + 1 < index->cursors.count && cursors[child + 1].unit < cursors[child].unit)
            child++;
        if (cursors[at].unit <= cursors[child].unit) return;
        SWAP(struct route_cursor, cursors[at], cursors[child]);
    }
}

static size_t row_of(const struct changed_unit *unit, enum transition transition) {
    return transition == LEAVING ? unit->head->from.row : unit->head->slot->place.row;
}

/* Units share a chunk if they are neighbours both among the changes and in their table. With
 * regions only the table counts, since what lies between them among the changes depends on the
 * ranks. */
static void notify_one(struct observers *observers, weft_observer *observer,
                       enum transition transition) {
    struct change_index *index = &observers->changes;
    const struct changed_unit *units = index->units.items;
    start_cursors(index, observer->family, transition);
    while (index->cursors.count && index->cursors.items[0].unit != END_OF_ROUTE) {
        const struct changed_unit *first = &units[index->cursors.items[0].unit];
        struct row_move move = index->routes.items[index->cursors.items[0].route].tables;
        move.row = row_of(first, transition);
        move.count = 1;
        uint32_t next = first->next;
        for (; next != END_OF_ROUTE; next = units[next].next, move.count++)
            if ((units[next].rank[transition] != first->rank[transition] + move.count &&
                 !observers->sync->store->regions) ||
                row_of(&units[next], transition) != move.row + move.count)
                break;
        weft__observer_notify(observers, observer, transition, move);
        advance_cursor(index, next);
    }
}

void weft__observers_notify_changes(struct observers *observers, enum transition transition) {
    for (size_t i = 0; observers->changes.concerns.count && i < observers->all.count; i++)
        if (observer_callback(observers->all.items[i], transition))
            notify_one(observers, observers->all.items[i], transition);
}
