/* Configurations laid out like those of NIST's Lennard-Jones reference calculations. */
#ifndef WEFT_EXAMPLES_LJ_CONFIG_H
#define WEFT_EXAMPLES_LJ_CONFIG_H

#include "lj/lj.h"

#define MOST_ATOMS 32000000

/* The box's three edges, the count of atoms, and then `index x y z` for each. Fills in `desc`'s
 * count and box, and gives the positions for the caller to free. On failure it tells the user why,
 * and gives NULL. */
double *config_read(const char *path, lj_desc *desc);

#endif
