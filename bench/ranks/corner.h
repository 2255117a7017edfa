/* A lopsided load: swinging pendulums, nine tenths of which lie in one sixteenth of a square. */
#ifndef WEFT_BENCH_RANKS_CORNER_H
#define WEFT_BENCH_RANKS_CORNER_H

#include <weft/weft.h>

bool corner_set_up(weft_world *world, size_t units, unsigned regions);

#endif
