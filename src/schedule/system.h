/* One system: its description, checked and copied, and what it needs for a run. */
#ifndef WEFT_SCHEDULE_SYSTEM_H
#define WEFT_SCHEDULE_SYSTEM_H

#include "chunk/chunk_context.h"
#include "commands/mail.h"
#include "family/family.h"

#include <weft/system.h>

/* How a system runs. A wave holds its passes in this order. */
enum run_mode {
    RUN_PARALLEL,
    RUN_IN_TURN, /* it writes a resource, so its chunks make one job */
    RUN_SERIAL,  /* on the stepping thread, while the workers run the rest of its wave */
    RUN_BUILD,   /* the library's own: before its wave, with all the workers */
    RUN_EXCLUSIVE,
    RUN_MODES
};

/* What the library runs in place of a callback, to build what the WEFT_NEAR term names. */
struct builder {
    weft_status (*build)(void *context);
    const char *(*last_error)(void); /* of the copy of the library that `build` is in */
};

struct system {
    struct callback callback;
    weft_system_desc desc;
    const struct builder *builder;
    enum run_mode mode;
    weft_family *family; /* NULL: it runs once, without units */
    size_t least_rows;   /* that an automatic chunk of a large table should have */
    uint64_t name_key;

    struct group *group;
    uint64_t number;             /* in order of addition */
    const weft_module *start_of; /* if it is a module's start system */
    bool enabled;
    const weft_family *starters; /* a start system's: the units that have its module */
    /* If a restore took the world back to before it met that module: their version then, plus 1.
     * The module is met again as soon as the version moves on. */
    uint64_t unmet_at;
    struct system *next_removed;

    /* Set for each run. */
    bool due;
    size_t chunk_count;
    struct label *label; /* while a trace is on */
};

/* Checks the description, and fills in all that follows from it. The strings are not copied. */
weft_status weft__system_describe(struct system *system, const weft_system_desc *desc,
                                  struct families *families);
/* Reserving gives its resources memory, and holding creates them. One held `for_good` outlasts a
 * restore of a world that lacked it. */
weft_status weft__system_reserve_resources(struct system *system, struct resources *resources);
void weft__system_hold_resources(const struct system *system, bool for_good);
weft_status weft__system_open_mailboxes(struct system *system, struct mail *mail);
void weft__system_close_mailboxes(struct system *system, struct mail *mail);
/* Frees what it keeps between runs. */
void weft__system_trim(struct system *system, struct heap *heap);

/* Their order of effect. */
int weft__system_compare(const struct system *a, const struct system *b);
/* Whether it is a start system that a world with this history would not have. Calls that name it
 * or its group then fail as they would in that world. */
bool weft__system_is_unmet(const struct system *system);
/* Systems with equal cuts have chunks of one size in every table. 0 stands for the usual one. */
size_t weft__system_cut(const struct system *system, unsigned threads);
/* log2 of the rows in a chunk. It depends on nothing but the table and the description. */
unsigned weft__system_chunk_shift(const struct system *system, const struct table *table);

#endif
