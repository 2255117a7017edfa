/* A naive model of a swarm: one array of motes, and double loops. From the library it takes only
 * the ids of new motes. */
#ifndef WEFT_STRESS_SWARM_MODEL_H
#define WEFT_STRESS_SWARM_MODEL_H

#include "swarm/real.h"

struct touch {
    weft_unit lower, higher;
    uint64_t value;
};

struct swarm_model {
    const struct swarm_plan *plan;
    struct mote *motes; /* in order of id, and all alive between calls */
    size_t count;
    struct touch *touches; /* in order of their ends */
    size_t touch_count;
    struct swarm_box box;
    double charges[MOST_NODES * MOST_NODES * MOST_NODES], histogram[BINS];
    uint64_t frame, census;
    double time, dt;
};

/* model.c */
/* NULL if there is none. */
struct mote *swarm_model_find(const struct swarm_model *model, weft_unit id);
/* Follows the call and the sync point after it. False: the call should have failed. */
bool swarm_model_call(struct swarm_model *model, const struct swarm_call *call,
                      struct birth *births, size_t birth_count);

/* model_systems.c */
/* All of a frame's systems but the last, which only makes commands. */
void swarm_model_run_systems(struct swarm_model *model, const struct swarm_call *step);
uint64_t swarm_model_census(const struct swarm_model *model);

#endif
