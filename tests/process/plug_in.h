/* What a plug-in with its own copy of the static library offers, under the symbol "plug_in". */
#ifndef WEFT_PROCESS_PLUG_IN_H
#define WEFT_PROCESS_PLUG_IN_H

#include <weft/weft.h>

struct plug_in {
    bool (*furnish)(weft_world *world); /* with units, a grid, states and a system */
    weft_status (*step)(weft_world *world);
    weft_unit (*spawn)(weft_world *world, size_t copies, const weft_value *values, size_t count);
};

#endif
