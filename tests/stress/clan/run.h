/* The part of a seed that tests events, changes, the hierarchy and lists. */
#ifndef WEFT_STRESS_CLAN_RUN_H
#define WEFT_STRESS_CLAN_RUN_H

#include <stdint.h>

void clan_stress(uint64_t seed);

#endif
