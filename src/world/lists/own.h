/* Lists, for the optional libraries. */
#ifndef WEFT_WORLD_LISTS_OWN_H
#define WEFT_WORLD_LISTS_OWN_H

#include <weft/module.h>

WEFT_BEGIN_

/* On the stepping thread: gives a list the world's copy of its items, which must be in a row or a
 * resource before the next structural change or run. False: no memory. */
bool weft__world_own_list(weft_world *world, const weft_module *module, void *list);

WEFT_END_
#endif
