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
    RUN_DRIVEN,  /* by its driver: before the rest of its wave, with all the workers */
    RUN_EXCLUSIVE,
    RUN_MODES
};

struct system {
    struct callback callback;
    weft_system_desc desc;
    const struct driver *driver; /* NULL: none */
    struct driver_memory *driver_memory;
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
                                  struct families *families, const weft_world *world);
/* Reserving gives its resources memory, and holding creates them. One held `for_good` outlasts a
 * restore of a world that lacked it. */
weft_status weft__system_reserve_resources(struct system *system, struct resources *resources);
void weft__system_hold_resources(const struct system *system, bool for_good);
/* Its mailboxes and its watches, which only a system that is added has. */
weft_status weft__system_start_listening(struct system *system, struct mail *mail);
void weft__system_stop_listening(struct system *system, struct mail *mail);
/* Whether a world with regions can run it. */
weft_status weft__system_check_regions(const struct system *system);
/* Frees what it keeps between runs. */
void weft__system_trim(struct system *system, struct heap *heap);

/* Whether it is a grid's, which builds what its WEFT_NEAR term names. */
static inline bool system_builds_grid(const struct system *system) {
    return system->driver && !system->desc.run;
}

/* A driver may reach any unit through a pair, a link or a mesh, so such a system shares no wave. */
static inline bool system_runs_alone(const struct system *system) {
    return system->mode == RUN_DRIVEN && !system_builds_grid(system);
}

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
