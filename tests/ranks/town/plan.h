/* A town: a random world with regions, and something of everything that can cross their borders.
 * This is what the library's side and the model share: the plan, the calls, and the systems' rules.
 *
 * Lengths are whole numbers and the box's edges are odd, so offsets are exact and no nearest image
 * is a tie. The model checks sums of integers. Sums of reals, whose bits follow their order, go to
 * each unit's NOISE, which only the hash sees. */
#ifndef WEFT_TOWN_PLAN_H
#define WEFT_TOWN_PLAN_H

#include "harness/check.h"
#include "harness/dice.h"

#include <weft/weft.h>

enum { AXES = 3, TARGETS = 8, LEVELS = 4, NAMES = 12, STATES = 2, MOST_NODES = 6 };
enum { MOST_COPIES = 3, LONGEST_TRAIL = 5 };

enum feature { PAIRS = 1, LINKS = 2, TREES = 4, GRID = 8, MESH = 16, OBSERVER = 32, ALL = 63 };

struct box {
    int64_t low[AXES], edge[AXES];
};

struct plan {
    uint64_t seed;
    size_t capacity, grain;
    unsigned turns, features, dimensions, regions[AXES];
    bool narrow; /* floats */
    /* The model cannot follow it, so its runs are only compared. Parents make cycles, many rows
     * clone, links are given dead ends, and frames fail. */
    bool wild;
    bool wraps[AXES];
    struct box box; /* at the start, and the smallest */
    int64_t touch_range, close_range, sight;
    double skin;
    size_t nodes[AXES];
    unsigned calm;      /* a unit moves in one frame of this many... */
    unsigned jumpiness; /* ...and one move in this many is a jump. 0: none is */
    unsigned rarity;    /* one row in this many makes a command */
};

struct plan plan_make(uint64_t seed);

/* A unit's modules, each of which is up to three numbers. All have those before SPOT. */
enum part {
    SELF, /* its id when it was last stamped, by which a copy is known, and its level */
    MIND,
    SUM,
    LINEAGE,
    NOISE,
    SPOT,
    RADIUS,
    GAUGE, /* is watched for changes */
    TRAIL, /* a list: its length, and a digest of its items */
    NOTE,  /* owns memory */
    TIE,   /* a link that is lost */
    HINGE, /* a link that cascades */
    PARENT,
    SHY,
    DISABLED,
    MOOD, /* comes with a state */
    PARTS
};

struct person {
    weft_unit id;
    bool has[PARTS];
    uint64_t values[PARTS][AXES]; /* zeros where it lacks the part */
    unsigned name, state;         /* 0: none */
};

/* A parent's level is below its child's, so there are no cycles. */
struct target {
    weft_unit id;
    uint64_t level;
};

enum verb {
    /* Commands, and the immediate calls that match them. */
    SPAWN,
    DESTROY,
    ADD,
    SET,
    REMOVE,
    RENAME,
    SET_STATE,
    SEND,
    SEND_LATER,
    SEND_ALARM,
    /* Immediate calls that an exclusive system makes too. */
    RESIZE,
    CREATE,
    /* Between frames only. */
    CLONE,
    POPULATE,
    POKE,
    DESTROY_ALL,
    SORT,
    SHUFFLE,
    RUN_GROUP,
    MEASURE,
    SAVE,
    STEP
};

struct call {
    enum verb verb;
    struct target unit;
    enum part part;
    size_t count;
    uint64_t number;                /* its values follow from this... */
    struct target targets[TARGETS]; /* ...and its links' ends, which may be none */
};

/* All but the units. */
struct call choose_call(const struct plan *plan, struct dice *dice, size_t population);

/* The systems that give commands in a frame. */
enum actor { EARLY, HERALD, MAYOR, LATE };
/* What a row does in the frame or group that `step` runs. False: nothing. */
bool choose_command(const struct plan *plan, const struct call *step, enum actor actor,
                    struct target row, struct call *command);

/* The values that a call gives, to the `index`th of its units. */
struct person values_of(const struct plan *plan, const struct call *call, size_t index);
struct box box_of(const struct plan *plan, const struct call *call);
void rule_place(const struct plan *plan, uint64_t number, uint64_t *at);
void rule_drift(const struct plan *plan, const struct call *step, weft_unit unit, uint64_t *at);
/* One of the call's targets that may be the parent of a unit of that level, or none. */
weft_unit rule_parent(const struct plan *plan, const struct call *call, uint64_t number,
                      uint64_t level);

static inline unsigned ends_of(enum part part) {
    return part == TIE ? 2 : part == HINGE ? 3 : part == PARENT;
}

static inline unsigned name_of(const struct call *call) {
    return (unsigned)(call->number % (NAMES + 1));
}

static inline unsigned state_of(const struct call *call) {
    return (unsigned)(call->number % (STATES + 1));
}

static inline weft_unit recipient_of(const struct call *call) {
    return call->number % 8 ? call->unit.id : WEFT_EVERYONE;
}

static inline uint64_t due_frame_of(const struct call *call, uint64_t frame) {
    return frame + 1 + call->number / 8 % 3;
}

static inline uint64_t rule_digest(uint64_t digest, const int64_t offset[AXES]) {
    for (unsigned axis = 0; axis < AXES; axis++) digest = fold(digest, (uint64_t)offset[axis]);
    return digest;
}

enum { UNTOUCHED = 5 }; /* the default value of a pair */

static inline uint64_t rule_touch(uint64_t value, const int64_t offset[AXES]) {
    const uint64_t next = rule_digest(value, offset);
    return next % 8 ? next : UNTOUCHED;
}

static inline bool rule_kills(const struct plan *plan, const struct call *step, weft_unit lower,
                              weft_unit higher) {
    return fold(fold(step->number, lower), higher) % (UINT64_C(32) * plan->rarity) == 0;
}

static inline bool rule_reaims(const struct plan *plan, const struct call *step, weft_unit unit) {
    return fold(~step->number, unit) % plan->rarity == 0;
}

/* In some frames, the row of one target clones another. */
static inline bool rule_clones(const struct call *step, weft_unit unit) {
    return step->count > 0 && step->number % 2 && unit == step->targets[0].id;
}

#endif
