/* The modules, and all the arithmetic on them. It is compiled once, so every contestant runs the
 * same instructions and only what surrounds them differs. */
#ifndef WEFT_BENCH_SCENES_KERNELS_H
#define WEFT_BENCH_SCENES_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Position {
    float x, y, z;
} Position;

typedef struct Velocity {
    float x, y, z;
} Velocity;

typedef struct Force {
    float x, y, z;
} Force;

typedef struct Colour {
    float red, green, blue;
} Colour;

typedef struct Health {
    float points, most;
} Health;

/* Steps of the logistic map, or the frame of each cycle in which the unit is due. */
typedef struct Life {
    uint32_t value;
} Life;

enum module { POSITION, VELOCITY, FORCE, COLOUR, HEALTH, LIFE, MODULE_COUNT };
enum { CYCLE = 10 }; /* frames, so a tenth of the units is due in each */

#define BIT(index) (1U << (index))

extern const size_t module_sizes[MODULE_COUNT];

/* The light and heavy systems. Each writes one column and reads at most one other. */
typedef void kernel(void *written, const void *read, size_t count);
kernel kernel_force, kernel_drag, kernel_kick, kernel_damp, kernel_move, kernel_heal, kernel_colour,
    kernel_logistic;

/* The three modules of a unit that is spawned. */
struct body {
    Position position;
    Velocity velocity;
    Life life;
};

/* The `index`th new unit of a frame, which is due a cycle later. */
void body_emit(struct body *body, size_t index, uint64_t frame);
/* The same units in columns, for a call that spawns many. */
enum { EMITTED_AT_ONCE = 1024 };
struct bodies {
    size_t count;
    Position positions[EMITTED_AT_ONCE];
    Velocity velocities[EMITTED_AT_ONCE];
    Life lives[EMITTED_AT_ONCE];
};

/* As many as fit, from the `first`th up to the `end`th. */
void bodies_emit(struct bodies *bodies, size_t first, size_t end, uint64_t frame);
/* The unit that replaces one that is destroyed. */
void body_succeed(struct body *body, const Position *position, const Velocity *velocity,
                  uint64_t frame);
/* The module that a unit gains. */
void force_gain(Force *force, uint64_t frame);

/* Finds the rows that are due in a frame, a batch at a time and with no branch on each row. */
struct scan {
    const Life *lives;
    size_t count, scanned, found, taken;
    uint32_t due;
    uint32_t rows[256];
};

void scan_start(struct scan *scan, const Life *lives, size_t count, uint64_t frame);
bool scan_refill(struct scan *scan);

static inline bool scan_next(struct scan *scan, size_t *row) {
    if (scan->taken == scan->found && !scan_refill(scan)) return false;
    *row = scan->rows[scan->taken++];
    return true;
}

uint64_t scramble(uint64_t bits);
/* A sum of one hash a row, so the order of units does not count. Absent columns are NULL. */
uint64_t checksum_rows(const void *const columns[MODULE_COUNT], size_t count);

#endif
