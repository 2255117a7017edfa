/* The ends that links have in other regions. */
#ifndef WEFT_SIM_ENDS_LINK_HALO_H
#define WEFT_SIM_ENDS_LINK_HALO_H

#include "links/links.h"
#include "sim/driven.h"

/* Rounds that make the system's halo. Its `places` must have been found as on one process: those of
 * ends that are not in their link's region are then replaced by borrowed ones. */
weft_status weft__link_halo_make(const struct system *system, const struct link_type *type,
                                 struct locator *locator);

#endif
