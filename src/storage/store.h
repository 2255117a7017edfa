/* All the units of a world: their tables, directory and names, with its types and resources. */
#ifndef WEFT_STORAGE_STORE_H
#define WEFT_STORAGE_STORE_H

#include "storage/directory.h"
#include "storage/names.h"
#include "storage/regions.h"
#include "storage/table_list.h"
#include "types/lists.h"
#include "types/resources.h"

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

/* A hidden column, which each table has if it has the module `beside`. */
struct hidden_column {
    weft_module module;
    const weft_module *beside;
};

typedef ARRAY(struct id_run) id_runs;

struct store {
    struct directory directory;
    ARRAY(struct table *) tables;
    struct table_list *everything; /* a pointer, since reading a const store may sort it */
    weft_unit next_unit;
    struct last_spawn last_spawn;
    struct names names;
    struct types types;
    struct resources resources;
    struct lists lists;
    bool watched; /* some type has had a watch */

    struct heap *heap;
    const struct workers *workers;
    struct map tables_by_key;
    struct ranks *ranks;
    struct regions *regions; /* NULL: the world has none */
    ARRAY(struct hidden_column *) hidden;
    struct column_set new_columns; /* of the table that is being made */
    struct block outgrown;         /* see weft__table_grow. It was a block of `outgrown_by`. */
    const struct table *outgrown_by;

    /* Puts a new table in the lists that want it. False: no memory. */
    bool (*table_made)(void *context, struct table *table);
    void *context;
};

bool weft__store_init(struct store *store, struct heap *heap, const struct workers *workers);
/* Destroys the resources. */
void weft__store_free(struct store *store);

/* Any thread may find a table. NULL: it has not been made. */
struct table *weft__store_find_table(const struct store *store, const weft_value *values,
                                     size_t count);
/* The table that differs from `table` in just these modules, none of which stands twice. */
struct table *weft__store_find_toggled(const struct store *store, const struct table *table,
                                       const weft_module *const *modules, size_t count);
/* The same, but these make it, and check the modules. NULL: failure. */
struct table *weft__store_table(struct store *store, const weft_value *values, size_t count);
struct table *weft__store_toggled(struct store *store, const struct table *table,
                                  const weft_module *const *modules, size_t count);

/* A table's twin: an empty one with the same modules, and all the hidden columns that now go with
 * them. It is in no list, and is the caller's to destroy. NULL: no memory. */
struct table *weft__store_make_twin(struct store *store, const struct table *table);
/* Gives the twin's rows to the table, and the table's to the twin. */
void weft__store_swap_rows(struct store *store, struct table *table, struct table *twin);
/* Gives a hidden column to every table, now and later, that has the module `beside`. The module
 * that it returns names the column, and lasts as long as the store. NULL: no memory. */
const weft_module *weft__store_add_hidden(struct store *store, const weft_module *beside,
                                          size_t size);

/* Makes room in the directory for `count` of the ids from `first` up to `end`. Slots may move. */
weft_status weft__store_reserve_ids(struct store *store, weft_unit first, weft_unit end,
                                    size_t count);
/* Whether so many more may live in this process. */
weft_status weft__store_check_room(const struct store *store, size_t units);
/* The table of the same modules in a region. NULL: failure. */
struct table *weft__store_in_region(struct store *store, const struct table *table,
                                    uint32_t region);
/* Appends a column of ids, for weft__directory_build. `index` is that of their table. */
bool weft__id_runs_add(struct heap *heap, id_runs *runs, const struct sequence *ids,
                       uint32_t index);
weft_status weft__store_grow_table(struct store *store, struct table *table, size_t rows);
/* Checks that `unit` may take the name, makes room, and copies it. A NULL name has no copy. */
weft_status weft__store_prepare_name(struct store *store, weft_unit unit, const char *name,
                                     const char **copy);
/* Fills the row with the table's last one. It destroys no value, and changes one slot. */
void weft__store_remove_row(struct store *store, struct table *table, size_t row);
/* store_value for each unit, with the values on their way into the cache. False: some are NULL. */
bool weft__store_values(const struct store *store, const weft_unit *units, size_t count,
                        const weft_module *module, const void **values);
/* Destroys all units and their values. */
void weft__store_clear(struct store *store);
weft_status weft__store_trim(struct store *store);

static inline size_t store_unit_count(const struct store *store) {
    return store->everything->rows;
}

/* Whether the next id needs no reserving. */
static inline bool store_has_next_id(const struct store *store) {
    return store->next_unit < store->directory.paged_until && store->next_unit < LAST_UNIT &&
           store_unit_count(store) < WEFT_MAX_UNITS;
}

/* Makes room for `rows` in all. Pointers into the table stay readable until the next growth. */
static inline weft_status store_reserve_rows(struct store *store, struct table *table,
                                             size_t rows) {
    return rows <= table->capacity ? WEFT_OK : weft__store_grow_table(store, table, rows);
}

/* Whether other ranks hold some of the units. */
static inline bool store_is_shared(const struct store *store) {
    return UNLIKELY(store->regions) && ranks_are_many(store->ranks);
}

/* A round, in a world that has regions. */
static inline weft_status store_agree(const struct store *store, weft_status status,
                                      const char *name) {
    return store->regions ? weft__ranks_agree(store->ranks, status, name, NULL) : status;
}

/* The counter that a region's ids come from, or with NO_REGION those of immediate calls. */
static inline weft_unit *store_counter(struct store *store, uint32_t region) {
    return region == NO_REGION ? &store->next_unit : &store->regions->all[region].next_unit;
}

/* False only if this rank knows that no unit has been given the id. */
static inline bool store_may_have_given(const struct store *store, weft_unit unit) {
    if (!store->regions || !(unit >> COUNT_BITS)) return unit < store->next_unit;
    const uint32_t region = weft__birth_region(store->regions, unit);
    return !holds_region(store->regions, region) || unit < store->regions->all[region].next_unit;
}

/* On the stepping thread, for a module that may be written with no command. */
static inline void store_note_write(const struct store *store, const weft_module *module) {
    if (UNLIKELY(store->regions) && module == store->regions->position)
        store->regions->moved = true;
}

static inline struct table *store_table_at(const struct store *store, struct place place) {
    ASSERT(place.table < store->tables.count);
    return store->tables.items[place.table];
}

/* NULL if the unit is not alive. */
static inline struct table *store_table_of(const struct store *store, weft_unit unit) {
    const struct slot *slot = directory_find(&store->directory, unit);
    return slot ? store_table_at(store, slot->place) : NULL;
}

/* NO_REGION if the unit is not here, or the world has none. */
static inline uint32_t store_region_of(const struct store *store, weft_unit unit) {
    const struct table *table = store_table_of(store, unit);
    return table ? table->region : NO_REGION;
}

/* NULL if the unit is not alive, or lacks the module. */
static inline void *store_value(const struct store *store, weft_unit unit,
                                const weft_module *module) {
    const struct slot *slot = directory_find(&store->directory, unit);
    return slot ? table_value(store_table_at(store, slot->place), module, slot->place.row) : NULL;
}

/* The same for the usual unit. NULL settles nothing. Look-ups wait for memory, and the fewer
 * instructions each has, the more of them the CPU overlaps. */
static ALWAYS_INLINE void *store_value_quickly(const struct store *store, weft_unit unit,
                                               const weft_module *module) {
    const struct slot *slot = directory_find_quickly(&store->directory, unit);
    return slot ? table_value(store_table_at(store, slot->place), module, slot->place.row) : NULL;
}

/* The tables that have rows, in order. */
static inline const struct table_list *store_occupied(const struct store *store) {
    weft__table_list_update(store->everything);
    return store->everything;
}

#endif
