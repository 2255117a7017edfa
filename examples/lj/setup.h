/* The state that a run starts from. */
#ifndef WEFT_EXAMPLES_LJ_SETUP_H
#define WEFT_EXAMPLES_LJ_SETUP_H

#include "lj/lj.h"

lj_desc lj_with_defaults(const lj_desc *desc);
/* Gives the world its Box and its atoms. `desc` has its defaults filled in. */
bool lj_populate(weft_world *world, const lj_desc *desc);

#endif
