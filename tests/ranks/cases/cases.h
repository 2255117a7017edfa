/* Small worlds with regions, each of which shows one thing. */
#ifndef WEFT_RANKS_CASES_H
#define WEFT_RANKS_CASES_H

#include "files.h"
#include "harness/check.h"
#include "harness/dice.h"
#include "harness/ledger.h"
#include "harness/ranks.h"

#include <weft/weft.h>

#include <inttypes.h>
#include <string.h>

struct test_case {
    const char *name;                   /* NULL after the last */
    void (*on_rank)(struct rank *rank); /* on each of several counts of ranks... */
    void (*whole)(void);                /* ...or it starts its own */
};

/* clang-format off */
#define ON_RANKS(function) {#function, function, NULL}
#define WHOLE(function) {#function, NULL, function}
/* clang-format on */

extern const struct test_case known_failures[], refusals[], places[], programs[], outputs[];

/* Checks that a number is the same on all ranks, and on each count of them. */
void same_everywhere(struct rank *rank, uint64_t number);
/* Checks that the call fails so, with these words in a message that is the same everywhere. */
void check_failure(struct rank *rank, weft_status status, weft_status expected, const char *words);

typedef struct Position {
    double at[2];
} Position;
typedef struct Value {
    uint64_t number;
} Value, Total;
typedef struct Bond {
    weft_unit ends[2];
} Bond;
typedef struct Owner {
    uint64_t *number;
} Owner;
WEFT_DECLARE(Position);
WEFT_DECLARE(Value);
WEFT_DECLARE(Total); /* a sum */
WEFT_DECLARE(Bond);
WEFT_DECLARE(Owner); /* it can be saved */
WEFT_DECLARE(Near);  /* a tag */
WEFT_DECLARE_LIST(Values, Value);

/* Called by Owner's save hook, unless it is NULL. */
extern void (*on_saving_owner)(uint64_t number);
weft_value new_owner(Owner *owner, uint64_t number);

enum { EDGE = 40 };

/* A square of that edge which wraps, with `cuts` regions on each axis. */
weft_space square(double edge, unsigned cuts);
/* A log. */
void keep_quiet(weft_status status, const char *message, void *context);
/* It has one thread, logs nothing, and has met the modules above. `ledger` may be NULL. */
weft_world *world_in(struct rank *rank, weft_space space, struct ledger *ledger);

static inline weft_world *four_regions(struct rank *rank) {
    return world_in(rank, square(EDGE, 2), NULL);
}

/* With a Position, a Value and a Total. */
weft_unit put(weft_world *world, double x, double y, uint64_t value);
/* The same, for many that are spread over the square by their ids. */
weft_unit put_many(weft_world *world, size_t count);
Position place_of(weft_unit unit);
uint64_t fetch_number(weft_world *world, weft_unit unit, const weft_module *module);
/* Checks that exactly one rank has the unit's module, and gives that rank. */
uint32_t holder_of(struct rank *rank, weft_world *world, weft_unit unit, const weft_module *module);

#define SYSTEM(function, argument, ...)       \
    (&(weft_system_desc){.name = #function,   \
                         .run = function,     \
                         .context = argument, \
                         .spawns = true,      \
                         .node = WEFT_NODE(__VA_ARGS__)})
#define NO_TERMS \
    { NULL, WEFT_ACCESS_END }

#endif
