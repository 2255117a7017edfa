/* Seeded choices, independent of the library's random numbers. */
#ifndef WEFT_HARNESS_DICE_H
#define WEFT_HARNESS_DICE_H

#include <stdbool.h>
#include <stdint.h>

/* Adds a number to a digest. The order matters. */
static inline uint64_t fold(uint64_t digest, uint64_t number) {
    uint64_t bits = digest * UINT64_C(0xd1342543de82ef95) + number + 1;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ (bits >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ (bits >> 32);
}

struct dice {
    uint64_t state;
};

static inline uint64_t roll(struct dice *dice) {
    return dice->state = fold(dice->state, 0);
}

static inline unsigned roll_below(struct dice *dice, uint64_t bound) {
    return (unsigned)(roll(dice) % bound);
}

static inline bool one_in(struct dice *dice, uint64_t chances) {
    return roll_below(dice, chances) == 0;
}

#define ROLL_AMONG(dice, array) ((array)[roll_below(dice, sizeof(array) / sizeof *(array))])

#endif
