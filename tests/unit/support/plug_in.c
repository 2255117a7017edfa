#include "plug_in.h"

#include "modules.h"

static void double_counts(weft_chunk *chunk) {
    Count *counts = weft_write(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) counts[i] *= 2;
}

const struct plug_in plug_in = {
    &(const weft_system_desc){
        .name = "double", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = double_counts},
    &(const weft_module){.name = "Position", .size = sizeof(Position), .align = _Alignof(Position)},
};
