/* The checkpoints of Weft 1.0's lj, whose atoms have other modules. */
#ifndef WEFT_EXAMPLES_LJ_UPGRADE_H
#define WEFT_EXAMPLES_LJ_UPGRADE_H

#include <weft/weft.h>

/* weft_load, for those checkpoints and for today's. */
weft_status lj_load(weft_world *world, const char *path);

#endif
