/* Applying a journal at a sync point, in parallel.
 *
 *   link    chain each unit's commands in order, through its slot in the directory
 *   fold    reduce each chain to the table that the unit ends in
 *   reserve all the memory, and give out rows by prefix sums. Nothing fails after this.
 *   move    append each mover to its new table, in order of first command, leaving a hole
 *   refill  give the k-th hole the k-th surviving row of the table's tail
 *
 * No result depends on how the commands are cut into parts. Names and hooks are serial. */
#ifndef WEFT_COMMANDS_SYNC_H
#define WEFT_COMMANDS_SYNC_H

#include "commands/mail.h"

enum {
    NO_ENTRY = INT32_MAX,   /* ends a chain */
    NO_TABLE = INT32_MAX,   /* the place of a unit that is not born yet */
    LINKED = INT32_MAX - 1, /* a slot's table while its row is the latest entry to name the unit */
    ENDS_DEAD = UINT16_MAX - 1, /* a head's `to`, if its unit ends in no table */
    FOLLOWS = UINT16_MAX,       /* the `to` of an entry that is no head */
};

/* One command. The first of a unit's chain is its head, and holds what happens to the unit. */
struct entry {
    struct command *command;
    struct slot *slot; /* NULL: the unit is not in the directory */
    struct place from; /* a head's: where the unit is */
    uint32_t next;
    uint16_t to;       /* a head's: the delta of its last table, or ENDS_DEAD. Else FOLLOWS. */
    bool first_linked; /* it was the first to reach the slot */
    uint8_t contested; /* written by the entry that reached the slot next */
};

/* What one part does to one table. */
struct table_delta {
    uint32_t table, departures, arrivals;
    uint32_t next_row; /* for its next arrival, once rows are given out */
};

/* What all the parts do to one table. */
struct traffic {
    size_t arrivals, departures;
};

/* The entries of one segment. */
struct part {
    alignas(CACHE_LINE) const struct segment *segment;
    struct entry *entries;
    struct table_delta *deltas;
    uint32_t delta_count, applied;
    bool waiting;   /* some entry is for a unit that may be spawned here, and is linked later */
    bool contested; /* some entry's unit has other commands too */
    bool folded;    /* false: the stepping thread must fold it again */
    bool owning;    /* some unit has a value with a destroy hook */
    bool destroys_named;
};

/* The holes of one block, and how many the blocks before it have. */
struct refill {
    const struct table *table;
    uint32_t block, holes_before;
};

/* A unit's net change of table. `from` is NULL for a birth, and `to` for a death. */
struct change {
    const struct table *from, *to;
    const struct entry *entry;
};
struct sync {
    struct store *store;
    struct mail mail;
    uint64_t applied, skipped; /* commands, since the world was made */

    ARRAY(struct part) parts;
    ARRAY(struct entry) entries;
    ARRAY(struct table_delta) deltas;
    ARRAY(struct table *) tables;  /* that rows enter or leave */
    ARRAY(struct traffic) traffic; /* by a table's index; zeros between sync points */
    ARRAY(void *) held_values; /* by a type's index: the value that the unit in hand holds so far */
    ARRAY(struct refill) refills;
    /* If observers or hooks would hear of the order: the deaths of units that have a parent, each
     * before its parent's. They then come before all other changes. */
    const struct change *dying_children;
    size_t dying_child_count;
    ARRAY(const char *) new_names; /* a copy for each rename that gives one, in order */
    size_t spawns;
    size_t command_count;                  /* with one for each unit of a segment of rows */
    weft_unit least_spawned;               /* above every id if there is none */
    bool renames, owning, destroys, links; /* of any segment */
    bool linked;                           /* the directory's slots hold entries */
};

void weft__sync_init(struct sync *sync, struct store *store);
/* Frees what it keeps between sync points. */
void weft__sync_trim(struct sync *sync);
void weft__sync_free(struct sync *sync);

/* Links and folds, and then reserves. After a failure of either, call weft__sync_abandon. The
 * directory cannot be read until weft__sync_unlink or weft__sync_commit. */
weft_status weft__sync_plan(struct sync *sync, const struct journal *journal);
weft_status weft__sync_reserve(struct sync *sync);
void weft__sync_unlink(struct sync *sync);
/* Leaves the store as it was, and the journal with its values. */
void weft__sync_abandon(struct sync *sync);
/* Moves and refills. The tables take the journal's values. */
void weft__sync_commit(struct sync *sync);

/* The steps, each in a file of its own. */
void weft__sync_run_parts(struct sync *sync, const char *name, job_function *run);
void weft__sync_link(struct sync *sync);
weft_status weft__sync_fold(struct sync *sync);
weft_status weft__sync_copy_names(struct sync *sync);
void weft__sync_drop_names(struct sync *sync);
void weft__sync_apply_names(struct sync *sync);
weft_status weft__sync_copy_states(struct sync *sync);
void weft__sync_destroy_values(struct sync *sync);
void weft__sync_move(struct sync *sync);
void weft__sync_refill(struct sync *sync);
/* After weft__sync_commit, in a world that has watches. */
void weft__sync_mark_changes(struct sync *sync);

/* Of a table whose arrivals have been appended: its count once the holes are closed. */
static inline size_t rows_kept(const struct sync *sync, const struct table *table) {
    return table->count - sync->traffic.items[table->index].departures;
}

static inline bool is_death_of_child(struct change change) {
    return !change.to && change.from && change.from->has_parent;
}
static inline struct entry *sync_next(const struct sync *sync, const struct entry *entry) {
    return entry->next == NO_ENTRY ? NULL : &sync->entries.items[entry->next];
}

static inline struct table *sync_source(const struct sync *sync, const struct entry *head) {
    return head->from.table == NO_TABLE ? NULL : store_table_at(sync->store, head->from);
}

static inline struct change sync_change(const struct sync *sync, const struct part *part,
                                        const struct entry *head) {
    const struct table *to =
        head->to == ENDS_DEAD ? NULL : sync->store->tables.items[part->deltas[head->to].table];
    return (struct change){sync_source(sync, head), to, head};
}

#endif
