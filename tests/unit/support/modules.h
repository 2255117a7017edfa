/* The module types that the tests share. */
#ifndef WEFT_UNIT_MODULES_H
#define WEFT_UNIT_MODULES_H

#include <weft/weft.h>

#include <stdatomic.h>

typedef struct Position {
    float x, y;
} Position;
typedef Position Velocity;
typedef int64_t Count; /* as a reduction, it sums */
typedef int64_t Score;
typedef int64_t Health; /* 100 by default */
typedef float Total;    /* as a reduction, it sums */
typedef struct Link {
    weft_unit to;
} Link;

/* Padding follows `flag`. */
typedef struct Padded {
    uint8_t flag;
    uint64_t number;
} Padded;

/* These own a number on the heap. A Box has every hook, and a Handle only `destroy`. */
typedef struct Box {
    int64_t *number;
} Box;
typedef Box Handle;

WEFT_DECLARE(Position);
WEFT_DECLARE(Velocity);
WEFT_DECLARE(Count);
WEFT_DECLARE(Score);
WEFT_DECLARE(Health);
WEFT_DECLARE(Total);
WEFT_DECLARE(Link);
WEFT_DECLARE(Padded);
WEFT_DECLARE(Box);
WEFT_DECLARE(Handle);
WEFT_DECLARE(Red);
WEFT_DECLARE(Green);
WEFT_DECLARE(Blue);

extern atomic_long boxes_alive;
/* Copying or loading a Box fails once this many have succeeded. */
extern long box_copies_left;

Box box(int64_t number);
void free_box(void *value);
/* A Padded whose padding is filled with `filler`. */
void pad_with(Padded *value, int filler);

/* The same type for the same index, named "N0000" and so on. `size` 0 makes a tag. */
const weft_module *numbered_module(size_t index, size_t size);

#endif
