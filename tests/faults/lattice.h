/* A sample with a space, pairs, links and a mesh, and its scripts.
 *
 * Its elders stand in a lattice that moves as one, and outlive the young. So their pairs and links
 * never change, and any that a failure loses is missed. Like the other sample, it does no harm
 * whatever values it meets. */
#ifndef WEFT_FAULTS_LATTICE_H
#define WEFT_FAULTS_LATTICE_H

#include "faults/script.h"

#define LATTICE_POSITION "Site" /* a name in each of its checkpoints */

/* Every kind of call, on some dozens of units. */
extern const struct script lattice_script;
/* SCRIPT_EMPTY and SCRIPT_FULL hold for it too. Before this step it has used all that it can. */
enum { LATTICE_USED = 9 };

/* A frame that reorders the rows. It needs so many units. */
extern const struct script reordering_script;
enum { REORDERED_UNITS = 4200 };

#endif
