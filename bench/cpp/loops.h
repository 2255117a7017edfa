/* The loops that the C++ layer is measured against. */
#ifndef WEFT_BENCH_CPP_LOOPS_H
#define WEFT_BENCH_CPP_LOOPS_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Position {
    double x, y;
} Position;

typedef struct Velocity {
    double x, y;
} Velocity;

WEFT_DECLARE(Position);
WEFT_DECLARE(Velocity);

void move_in_c(weft_chunk *chunk);
/* Its context is the drag, a double. */
void drag_in_c(weft_chunk *chunk);

#ifdef __cplusplus
}
#endif

#endif
