/* Comparing a world with the model, after a turn. */
#ifndef WEFT_STRESS_COMPARE_H
#define WEFT_STRESS_COMPARE_H

#include "model/model.h"
#include "real/real.h"

/* What the library reported before the turn. */
struct before {
    weft_stats stats;
    uint64_t version; /* of the family of all units */
};

void compare_worlds(const struct real *real, struct model *model, const struct action *action,
                    const struct before *before);

#endif
