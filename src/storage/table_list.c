#include "storage/table_list.h"

#include "support/search.h"

#include <stdlib.h>

enum { FEW_NEWCOMERS = 64 }; /* are inserted one by one; for more, the list is sorted anew */

bool weft__table_list_reserve(struct heap *heap, struct table_list *list, size_t more_tables) {
    return array_reserve(heap, &list->occupied, list->members + more_tables);
}

bool weft__table_reserve_list(struct heap *heap, struct table *table) {
    return array_make_room(heap, &table->lists);
}

static void mark_occupied(struct table *table, size_t index) {
    struct membership *membership = &table->lists.items[index];
    membership->list->layout++;
    if (!membership->listed)
        array_push(&membership->list->occupied, ((struct listed_table){table, index, 0}));
    membership->listed = true;
}

void weft__table_list_add(struct table_list *list, struct table *table) {
    ASSERT(list->members < list->occupied.capacity);
    array_push(&table->lists, ((struct membership){list, false}));
    list->members++;
    if (!table->count) return;
    list->rows += table->count;
    list->version++;
    mark_occupied(table, table->lists.count - 1);
}

void weft__table_lists_leave(struct table *table) {
    ASSERT(table->count == 0);
    for (size_t i = 0; i < table->lists.count; i++) {
        weft__table_list_update(table->lists.items[i].list);
        table->lists.items[i].list->members--;
    }
}

void weft__table_lists_note_occupancy(struct table *table) {
    for (size_t i = 0; i < table->lists.count; i++) mark_occupied(table, i);
}

void weft__table_lists_note_move(const struct table *table) {
    for (size_t i = 0; table->count && i < table->lists.count; i++) {
        table->lists.items[i].list->version++;
        table->lists.items[i].list->layout++;
    }
}

static void drop_empty_tables(struct table_list *list) {
    size_t kept = 0, sorted = 0;
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct listed_table listed = list->occupied.items[i];
        listed.table->lists.items[listed.membership].listed = listed.table->count > 0;
        if (!listed.table->count) continue;
        list->occupied.items[kept++] = listed;
        sorted += i < list->sorted;
    }
    list->occupied.count = kept;
    list->sorted = sorted;
}

static bool table_precedes(const void *listed, const void *table) {
    return weft__table_compare(((const struct listed_table *)listed)->table, table) < 0;
}

/* Among the sorted tables. */
static size_t position_of(const struct table_list *list, const struct table *table) {
    return search_position(list->occupied.items, list->sorted, sizeof(struct listed_table),
                           table_precedes, table);
}

static int compare_listed(const void *a, const void *b) {
    return weft__table_compare(((const struct listed_table *)a)->table,
                               ((const struct listed_table *)b)->table);
}

static void sort_newcomers(struct table_list *list) {
    struct listed_table *items = list->occupied.items;
    if (list->occupied.count - list->sorted > FEW_NEWCOMERS) {
        qsort(items, list->occupied.count, sizeof *items, compare_listed);
        list->sorted = list->occupied.count;
    }
    while (list->sorted < list->occupied.count) {
        const struct listed_table newcomer = items[list->sorted];
        const size_t position = position_of(list, newcomer.table);
        weft__array_open_gap(items, &list->sorted, position, sizeof *items);
        items[position] = newcomer;
    }
}

void weft__table_list_update(struct table_list *list) {
    if (list->updated_version == list->version) return;
    if (list->updated_layout != list->layout) {
        drop_empty_tables(list);
        sort_newcomers(list);
    }
    for (size_t i = 0, first = 0; i < list->occupied.count; i++) {
        list->occupied.items[i].first = first;
        first += list->occupied.items[i].table->count;
    }
    list->updated_version = list->version;
    list->updated_layout = list->layout;
}

const struct listed_table *weft__table_list_find(const struct table_list *list,
                                                 const struct table *table) {
    ASSERT(list->updated_version == list->version);
    const struct listed_table *listed = &list->occupied.items[position_of(list, table)];
    ASSERT(listed < array_end(&list->occupied) && listed->table == table);
    return listed;
}

const struct listed_table *weft__table_list_at(const struct table_list *list, size_t index) {
    ASSERT(index < list->rows);
    return &list->occupied.items[search_runs(&list->occupied, first, index)];
}

static bool region_precedes(const void *listed, const void *region) {
    return ((const struct listed_table *)listed)->table->region < *(const uint32_t *)region;
}

struct table_list weft__table_list_of_region(const struct table_list *list, uint32_t region) {
    ASSERT(list->updated_version == list->version);
    struct table_list view = {0};
    const size_t begin = search_position(list->occupied.items, list->occupied.count,
                                         sizeof(struct listed_table), region_precedes, &region);
    for (size_t i = begin;
         i < list->occupied.count && list->occupied.items[i].table->region == region; i++) {
        view.occupied.items = list->occupied.items + begin;
        view.occupied.count++;
        view.rows += list->occupied.items[i].table->count;
    }
    return view;
}
