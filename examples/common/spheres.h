/* Spheres of diameter 1 in a periodic box, seen from above one corner. */
#ifndef WEFT_EXAMPLES_COMMON_SPHERES_H
#define WEFT_EXAMPLES_COMMON_SPHERES_H

#include "common/stage.h"

/* Aims the camera at a box with these edges. */
void spheres_aim(stage *on, const double edge[3]);
/* `at` may lie in any image of the box. */
void spheres_add(stage *on, const double edge[3], const double at[3], weft_colour colour);

#endif
