/* All the units of a world: their types, tables, directory and names. */
#ifndef WEFT_STORAGE_STORE_H
#define WEFT_STORAGE_STORE_H

#include "storage/directory.h"
#include "storage/names.h"
#include "storage/table_list.h"

#include <inttypes.h>

/* For a unit in a message. */
#define UNIT "unit %" PRIu64
/* Ids end here, which leaves room for those that one phase may skip. */
#define LAST_UNIT (UINT64_C(1) << 62)

enum { QUICK_VALUES = 16 };

/* The latest immediate spawn of a few values, as a guess at the next. */
struct last_spawn {
    struct table *table;                        /* NULL: none */
    const struct column *columns[QUICK_VALUES]; /* in the order of its values */
};

struct store {
    struct directory directory;
    ARRAY(struct table *) tables;
    struct table_list everything;
    weft_unit next_unit;
    struct last_spawn last_spawn;
    struct names names;
    struct types types;

    struct heap *heap;
    const struct workers *workers;
    struct map tables_by_key;
    ARRAY(struct type *) set; /* scratch, for the types of a new table */
    struct block outgrown;    /* see weft__table_grow. It was a block of `outgrown_by`. */
    const struct table *outgrown_by;

    /* Puts a new table in the lists that want it. False: no memory. */
    bool (*table_made)(void *context, struct table *table);
    void *context;
};

bool weft__store_init(struct store *store, struct heap *heap, const struct workers *workers);
/* Destroys the resources. The units must be gone. */
void weft__store_free(struct store *store);

/* Any thread may find a table. NULL: it has not been made. */
struct table *weft__store_find_table(const struct store *store, const weft_value *values,
                                     size_t count);
/* The table with `module` if `table` lacks it, and without it if `table` has it. */
struct table *weft__store_find_toggled(const struct store *store, const struct table *table,
                                       const weft_module *module);
/* The same, but these make it, and check the modules. NULL: failure. */
struct table *weft__store_table(struct store *store, const weft_value *values, size_t count);
struct table *weft__store_toggled(struct store *store, const struct table *table,
                                  const weft_module *module);

weft_status weft__store_grow_directory(struct store *store, size_t more);
weft_status weft__store_grow_table(struct store *store, struct table *table, size_t rows);
/* Checks that `unit` may take the name, makes room, and copies it. A NULL name has no copy. */
weft_status weft__store_prepare_name(struct store *store, weft_unit unit, const char *name,
                                     const char **copy);
/* Fills the row with the table's last one. It destroys no value, and changes one slot. */
void weft__store_remove_row(struct store *store, struct table *table, size_t row);
/* Destroys all units and their values. */
void weft__store_clear(struct store *store);
/* Writes the directory afresh from the tables. It must have room, and every id must be
 * below `next_unit`. */
void weft__store_reindex(struct store *store);
weft_status weft__store_trim(struct store *store);

static inline size_t store_unit_count(const struct store *store) {
    return store->everything.rows;
}

static inline bool store_has_room(const struct store *store, size_t more_units) {
    const size_t room =
        min_size(directory_capacity(&store->directory), WEFT_MAX_UNITS) - store_unit_count(store);
    return more_units <= room && store->next_unit < LAST_UNIT;
}

/* Makes room in the directory for more units, which may move slots. */
static inline weft_status store_reserve_units(struct store *store, size_t more) {
    return store_has_room(store, more) ? WEFT_OK : weft__store_grow_directory(store, more);
}

/* Makes room for `rows` in all. Pointers into the table stay readable until the next growth. */
static inline weft_status store_reserve_rows(struct store *store, struct table *table,
                                             size_t rows) {
    return rows <= table->capacity ? WEFT_OK : weft__store_grow_table(store, table, rows);
}

static inline struct table *store_table_at(const struct store *store, struct place place) {
    return store->tables.items[place.table];
}

/* NULL if the unit is not alive. */
static inline struct table *store_table_of(const struct store *store, weft_unit unit) {
    const struct slot *slot = directory_find(&store->directory, unit);
    return slot ? store_table_at(store, slot->place) : NULL;
}

/* NULL if the unit is not alive, or lacks the module. */
static inline void *store_value(const struct store *store, weft_unit unit,
                                const weft_module *module) {
    const struct slot *slot = directory_preferred(&store->directory, unit);
    if (UNLIKELY(slot->unit != unit || unit == WEFT_NO_UNIT))
        slot = directory_find(&store->directory, unit);
    return slot ? table_value(store_table_at(store, slot->place), module, slot->place.row) : NULL;
}

/* The tables that have rows, in order. It changes only what the store has cached. */
static inline const struct table_list *store_occupied(const struct store *store) {
    weft__table_list_update((struct table_list *)&store->everything);
    return &store->everything;
}

#endif
