/* What the shared-library plug-in offers its host, under the symbol "plug_in". */
#ifndef WEFT_UNIT_PLUG_IN_H
#define WEFT_UNIT_PLUG_IN_H

#include <weft/weft.h>

struct plug_in {
    const weft_system_desc *double_counts; /* over the host's Count */
    const weft_module *own_position;       /* another type with the name of the host's Position */
};

#endif
