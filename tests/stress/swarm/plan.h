/* A swarm: a random world of motes with pairs, links and meshes. This is what the library's side
 * and the model share: the plan, the calls, and the rules that the systems follow.
 *
 * Lengths are whole numbers, so every offset and distance is exact in either kind. The box's edges
 * are odd, so no nearest image or nearest node is a tie. Sums are of integers, in any order. */
#ifndef WEFT_STRESS_SWARM_PLAN_H
#define WEFT_STRESS_SWARM_PLAN_H

#include "harness/dice.h"

#include <weft/base.h>

enum { SWARM_AXES = 3, TARGETS = 8, BINS = 7, NEAREST = 3, MOST_RADIUS = 24, MOST_NODES = 9 };

struct swarm_box {
    int64_t low[SWARM_AXES], edge[SWARM_AXES];
};

struct swarm_plan {
    uint64_t seed;
    size_t capacity;
    unsigned turns;

    bool narrow; /* floats */
    unsigned dimensions;
    bool wraps[SWARM_AXES];
    struct swarm_box box; /* at the start, and the smallest */

    int64_t touch_range, close_range; /* of the pairs with values, and of those without */
    bool radii;                       /* the former have them */
    double skin;
    size_t nodes[SWARM_AXES], grain;
    unsigned width;

    bool reads_sums; /* systems read the module that they add to, and not another */
    unsigned calm;   /* a mote moves in one frame of this many */
    unsigned rarity; /* one row in this many makes a command */
};

struct swarm_plan swarm_plan_make(uint64_t seed);

/* A mote's modules. */
enum part { SPOT, RADIUS, PUSH, FELT, SUM, SEEN, TIE, HINGE, SHY, PARTS };

struct mote {
    weft_unit id;
    bool alive, has[PARTS];
    int64_t at[SWARM_AXES], radius, push[SWARM_AXES];
    double felt;
    uint64_t sum, seen;
    weft_unit tie[2];   /* a link that is lost */
    weft_unit hinge[3]; /* a link that cascades */
};

enum swarm_verb {
    /* Commands, and the immediate calls that match them. */
    SWARM_SPAWN,
    SWARM_DESTROY,
    SWARM_SET,
    SWARM_REMOVE,
    /* Immediate calls only. */
    SWARM_POKE,
    SWARM_CLONE,
    SWARM_DESTROY_ALL,
    SWARM_RESIZE,
    SWARM_SET_DT,
    SWARM_SORT,
    SWARM_MEASURE,
    SWARM_STEP
};

struct swarm_call {
    enum swarm_verb verb;
    weft_unit unit;
    enum part part;
    size_t count;
    uint64_t number;            /* its values follow from this... */
    weft_unit targets[TARGETS]; /* ...and its links' ends, which may be dead or none */
};

/* All but the units. */
struct swarm_call swarm_choose_call(const struct swarm_plan *plan, struct dice *dice,
                                    size_t population);
/* A row's command in the frame that `step` makes. False: it has none. */
bool swarm_choose_command(const struct swarm_plan *plan, const struct swarm_call *step,
                          weft_unit unit, struct swarm_call *command);
/* The values that a call gives, to the `index`th of its motes. */
struct mote swarm_values(const struct swarm_plan *plan, const struct swarm_call *call,
                         size_t index);
struct swarm_box swarm_box_of(const struct swarm_plan *plan, const struct swarm_call *call);

static inline double swarm_dt_of(const struct swarm_call *call) {
    return (double)(1 + call->number % 4) / 8;
}

/* The systems' rules. `number` is that of the call that makes the frame. */

static inline int64_t rule_drift(const struct swarm_plan *plan, uint64_t number, weft_unit unit,
                                 unsigned axis) {
    if (fold(number, unit) % plan->calm) return 0;
    return (int64_t)(fold(unit, axis) % 3) - 1;
}

static inline uint64_t rule_digest(uint64_t digest, const int64_t offset[SWARM_AXES]) {
    for (unsigned axis = 0; axis < SWARM_AXES; axis++)
        digest = fold(digest, (uint64_t)offset[axis]);
    return digest;
}

enum { UNTOUCHED = 5 }; /* the default value of a pair */

static inline uint64_t rule_touch(uint64_t value, const int64_t offset[SWARM_AXES]) {
    const uint64_t next = rule_digest(value, offset);
    return next % 8 ? next : UNTOUCHED;
}

static inline int64_t rule_push(int64_t distance2) {
    return distance2 % 5 - 2;
}

static inline bool rule_kills(const struct swarm_plan *plan, uint64_t number, weft_unit lower,
                              weft_unit higher) {
    return fold(fold(number, lower), higher) % (UINT64_C(16) * plan->rarity) == 0;
}

static inline bool rule_reaims(const struct swarm_plan *plan, uint64_t number, weft_unit unit) {
    return fold(~number, unit) % plan->rarity == 0;
}

/* The model searches by brute force, so in a large swarm few motes do. */
static inline bool rule_searches(const struct swarm_plan *plan, weft_unit unit) {
    return unit % (1 + plan->capacity / 100) == 0;
}

static inline double rule_charge(weft_unit unit) {
    return (double)(unit % 4);
}

#endif
