/* A set of tables, whose rows in order make a NodeList. Empty tables cost it nothing. */
#ifndef WEFT_STORAGE_TABLE_LIST_H
#define WEFT_STORAGE_TABLE_LIST_H

#include "storage/table.h"

struct listed_table {
    struct table *table;
    size_t membership; /* the index of this list among the table's */
    size_t first;      /* the index of its row 0 in the NodeList */
};

/* Zeroed, it is empty. The tables keep `rows` and the two counters up to date. */
struct table_list {
    size_t rows;
    uint64_t version; /* rises when rows come, go or move */
    uint64_t layout;  /* rises when a table fills, empties or moves its first block */

    /* Once it is updated: the tables that have rows, in order of their modules' names. */
    ARRAY(struct listed_table) occupied;
    size_t sorted;  /* the first so many of those are in order */
    size_t members; /* tables, with the empty ones. `occupied` has room for all. */
    uint64_t updated_version, updated_layout;
};

bool weft__table_list_reserve(struct heap *heap, struct table_list *list, size_t more_tables);
bool weft__table_reserve_list(struct heap *heap, struct table *table);
void weft__table_list_add(struct table_list *list, struct table *table);
/* Takes an empty table out of all its lists. */
void weft__table_lists_leave(struct table *table);
void weft__table_list_update(struct table_list *list);

/* These need an updated list. */
const struct listed_table *weft__table_list_find(const struct table_list *list,
                                                 const struct table *table);
const struct listed_table *weft__table_list_at(const struct table_list *list, size_t index);
/* A view of one region's tables. Their `first` members still count from the whole list's start. */
struct table_list weft__table_list_of_region(const struct table_list *list, uint32_t region);

/* It has filled or emptied. */
void weft__table_lists_note_occupancy(struct table *table);
/* Its rows have changed places or addresses. */
void weft__table_lists_note_move(const struct table *table);

static inline void table_lists_note_count(struct table *table, size_t count) {
    for (size_t i = 0; i < table->lists.count; i++) {
        struct table_list *list = table->lists.items[i].list;
        list->rows += count - table->count;
        list->version++;
    }
    if (UNLIKELY(!table->count || !count)) weft__table_lists_note_occupancy(table);
    if (UNLIKELY(count / GROUP_ROWS < table->quiet.count)) table->quiet.count = count / GROUP_ROWS;
}

#endif
