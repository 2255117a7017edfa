/* The side of a swarm that drives Weft. */
#ifndef WEFT_STRESS_SWARM_REAL_H
#define WEFT_STRESS_SWARM_REAL_H

#include "harness/ledger.h"
#include "swarm/plan.h"

#include <weft/weft.h>

/* The modules that are no parts of a mote. */
enum { TOUCH = PARTS, CLOSE, NEARBY, CHARGE, HISTOGRAM, CENSUS, SWARM_MODULES };

struct birth {
    weft_unit parent, child;
};

struct swarm {
    const struct swarm_plan *plan;
    bool has_bystander; /* a system that only reads pairs */
    weft_pool *pool;
    struct ledger ledger;
    weft_world *world;
    const weft_module *modules[SWARM_MODULES];

    /* Of the call that is being made. */
    const struct swarm_call *call;
    struct birth *births; /* a call's own spawns have their index for a parent */
    size_t most_births;
    atomic_size_t birth_count;
    uint64_t census; /* what it measured */
};

/* real.c */
/* Replaces the world with an empty one. Returns the old. */
weft_world *swarm_rebuild(struct swarm *swarm);
weft_status swarm_call(struct swarm *swarm, const struct swarm_call *call);
/* Makes a sync point, and nothing else. */
weft_status swarm_sync(const struct swarm *swarm);
void swarm_command(struct swarm *swarm, weft_chunk *chunk, const struct swarm_call *command);
struct mote swarm_read(const struct swarm *swarm, weft_unit unit);

/* systems.c */
void swarm_add_systems(struct swarm *swarm);
weft_status swarm_measure(struct swarm *swarm);

/* Numbers of the space's kind. */
static inline double get_real(const struct swarm *swarm, const void *reals, size_t index) {
    return swarm->plan->narrow ? ((const float *)reals)[index] : ((const double *)reals)[index];
}

static inline void set_real(const struct swarm *swarm, void *reals, size_t index, double value) {
    if (swarm->plan->narrow)
        ((float *)reals)[index] = (float)value;
    else
        ((double *)reals)[index] = value;
}

#endif
