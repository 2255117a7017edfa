/* A sample with a hierarchy, a prefab, lists, timed messages and a watcher, and its script. Like
 * the other samples, it does no harm whatever values it meets. */
#ifndef WEFT_FAULTS_FLEET_H
#define WEFT_FAULTS_FLEET_H

#include "faults/script.h"

#define FLEET_LIST "Cargo" /* a name in each of its checkpoints that has units */

/* SCRIPT_EMPTY and SCRIPT_FULL hold for it too. */
extern const struct script fleet_script;

#endif
