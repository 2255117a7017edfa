/* Commands and messages as they are recorded: a journal holds those of some consecutive chunks of
 * one system, so the journals in order of position give the order of (system, chunk, recording). */
#ifndef WEFT_COMMANDS_JOURNAL_H
#define WEFT_COMMANDS_JOURNAL_H

#include "support/arena.h"
#include "types/lists.h"
#include "types/value.h"

#include <stdalign.h>

enum command_kind {
    COMMAND_SPAWN,
    COMMAND_DESTROY,
    COMMAND_ADD,
    COMMAND_SET,
    COMMAND_REMOVE,
    COMMAND_RENAME,
    COMMAND_STATE,
    COMMAND_SEND,
    COMMAND_SEND_AT,
    COMMAND_CLONE /* it becomes spawns before the sync point is planned */
};

/* After its `count` values comes its argument: the module to remove, the name, the state, or the id
 * to clone. A message has no values, and its bytes come instead, after an appointment if it has
 * one. */
struct command {
    struct command *next;
    weft_unit unit;
    uint32_t count;
    uint8_t kind;
    bool skipped;
    bool borrowed; /* the values are still a state's own */
    weft_value values[];
};

struct appointment {
    uint64_t frame;
    const weft_module *type;
};

enum {
    SEGMENT_COMMANDS = 1024,
    COMMAND_LOOKAHEAD = 1024 /* bytes to prefetch ahead, since commands lie mostly in order */
};

/* A run of commands, of messages of one type, or of messages for later frames. A sync point makes a
 * job of it.
 *
 * A segment of rows has one spawn, which stands for `spawns` of them: each of its values is the
 * first of an array, of plain bytes. Only folding and moving know of the others, so a sync point
 * that does more with new units first calls weft__journal_split_rows. */
struct segment {
    struct segment *next, *next_open;
    const weft_module *message_type; /* NULL: commands */
    struct command *first, **end;
    uint32_t count, spawns;
    weft_unit least_spawned;
    weft_unit last_named;  /* the highest id that a command other than a spawn is aimed at */
    const weft_unit *rows; /* their ids, if it is a segment of rows */
    bool renames, destroys;
    bool links;     /* some value is a link */
    bool reparents; /* some unit is given a parent after its birth */
    bool clones;
    bool owning;     /* a hook must run for some value */
    bool everywhere; /* like its journal's */
    uint32_t order;  /* of its callback */
    size_t base;     /* how many commands, or messages of its type, the sync point has before it */
};

/* Zeroed, it is empty. */
struct journal {
    struct segment *first, *last;
    struct segment *open; /* the latest of each type */
    uint64_t position;    /* its system's order:32 | its first chunk:32 */
    struct journal *next; /* among its thread's */
    uint64_t sequence;    /* among its thread's, which decides between equal positions */
    bool everywhere;      /* its system has no units, and so has recorded the same on every rank */
};

struct recorder {
    struct journal *journal;
    struct arena *arena;
    struct page_pool *pages;
    struct lists *lists;
    size_t thread;
};

/* The segment that has room for one more of this type. NULL: no memory. */
struct segment *weft__journal_find_segment(const struct recorder *recorder,
                                           const weft_module *message_type);
/* A new segment at the end, which no later command will join. NULL: no memory. */
struct segment *weft__journal_add_closed(const struct recorder *recorder);
/* Whether it has segments of rows, and other commands that may concern their units. */
bool weft__journal_names_rows(const struct journal *journal);
/* Gives each unit in a segment of rows a command of its own. False: no memory. */
bool weft__journal_split_rows(const struct recorder *recorder);
/* The latest to be recorded that is no message. There must be one. */
const struct command *weft__journal_last_command(struct journal *journal);
/* Moves all of `later` to the end of `journal`. */
void weft__journal_join(struct journal *journal, struct journal *later);
/* Destroys the values that the commands hold, and leaves it empty. */
void weft__journal_discard(struct journal *journal);
void weft__command_destroy_values(const struct command *command);

/* One value of an array, which may be NULL for the default. */
static ALWAYS_INLINE weft_value value_in_row(weft_value column, size_t row) {
    if (row && column.data) column.data = (const char *)column.data + row * column.module->size;
    return column;
}

static inline const void *command_argument(const struct command *command) {
    return command->values[command->count].data;
}

static inline struct segment *journal_segment(const struct recorder *recorder,
                                              const weft_module *message_type) {
    struct segment *open = recorder->journal->open;
    if (open && open->message_type == message_type && open->count < SEGMENT_COMMANDS) return open;
    return weft__journal_find_segment(recorder, message_type);
}

static inline void *recorder_take(const struct recorder *recorder, size_t size, size_t align) {
    return arena_take(recorder->arena, recorder->pages, size, align);
}

/* A command with `extra` bytes after its header, not yet in any segment. */
static inline struct command *command_create(const struct recorder *recorder,
                                             enum command_kind kind, weft_unit unit, size_t extra) {
    struct command *command =
        recorder_take(recorder, sizeof *command + extra, alignof(struct command));
    if (!command) return NULL;
    __builtin_prefetch((char *)command + COMMAND_LOOKAHEAD, 1);
    *command = (struct command){.unit = unit, .kind = (uint8_t)kind};
    return command;
}

/* Gives the command a copy of one more value. A default is copied only for hooks to run on. */
static ALWAYS_INLINE bool command_add_value(const struct recorder *recorder,
                                            struct segment *segment, struct command *command,
                                            weft_value value) {
    const weft_module *module = value.module;
    const bool hooked = module->destroy || module->copy;
    void *copy = NULL;
    if (value.data || hooked) {
        copy = recorder_take(recorder, module->size, hooked ? max_size(module->align, 8) : 8);
        if (!copy) return false;
        value_write(copy, value);
        if (UNLIKELY(module->item) &&
            !weft__list_detach(recorder->lists, recorder->thread, module, copy))
            return false;
    }
    segment->owning |= hooked;
    if (UNLIKELY(module->ends)) {
        segment->links = true;
        segment->reparents |= command->kind != COMMAND_SPAWN && module_is_parent(module);
    }
    command->values[command->count++] = (weft_value){module, copy};
    return true;
}

static inline void segment_append(struct segment *segment, struct command *command) {
    ASSERT(segment->count < SEGMENT_COMMANDS);
    *segment->end = command;
    segment->end = &command->next;
    segment->count++;
}

#endif
