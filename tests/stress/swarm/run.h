#ifndef WEFT_STRESS_SWARM_RUN_H
#define WEFT_STRESS_SWARM_RUN_H

#include <stdint.h>

/* Runs the seed's swarm beside the model, and then in other ways that must give the same hashes. */
void swarm_stress(uint64_t seed);

#endif
