/* Modules, systems and an allocator that a C file defines, for the C++ tests to share. */
#ifndef WEFT_TESTS_CPP_FROM_C_H
#define WEFT_TESTS_CPP_FROM_C_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each of C's ways to name a struct. */
typedef struct Position {
    float x, y;
} Position;
typedef struct {
    float x, y;
} Velocity;
typedef struct fuel_s {
    int32_t litres;
} Fuel;

WEFT_DECLARE(Position);
WEFT_DECLARE(Velocity);
WEFT_DECLARE(Fuel);
WEFT_DECLARE(Parked);
WEFT_DECLARE_LIST(Route, Position);

/* Moves Position by Velocity. */
void move_in_c(weft_chunk *chunk);
/* The hash of a world with the modules Crate and Stops, as C describes and fills them. */
uint64_t hash_of_crate_in_c(void);

/* The harness's ledger, whose header C++20 cannot include. */
weft_allocator failing_allocator(void);
/* It refuses every request after that many, since a world survives one by giving back spares. */
void fail_requests(size_t spared);
/* Whether it has refused any. It refuses no more. */
bool stop_failing(void);
void check_all_released(void);

#ifdef __cplusplus
}
#endif

#endif
