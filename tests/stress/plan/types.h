/* Module types made from a seed. Every value stands for one number, which is all that the model
 * keeps. The other bytes follow from the number, so reading a value also checks all of it. */
#ifndef WEFT_STRESS_PLAN_TYPES_H
#define WEFT_STRESS_PLAN_TYPES_H

#include "harness/dice.h"

#include <weft/module.h>

/* Types below PLACE take random forms. Units may have those and PLACE. */
enum { PLACE = 10, UNIT_TYPES, BOARD = UNIT_TYPES, TALLY, GRID, TYPES };
enum { LARGEST_VALUE = 1000, AXES = 3 };

enum form {
    FORM_TAG,
    FORM_BYTES, /* of any size and alignment */
    FORM_OWNER, /* holds memory from malloc, unless its number is 0 */
    FORM_PLACE, /* begins with coordinates */
    FORM_TALLY  /* can be reduced */
};

struct value {
    _Alignas(8) unsigned char bytes[LARGEST_VALUE];
};

struct type {
    weft_module module;
    enum form form;
    size_t padding;       /* bytes at the end, outside the fields, which differ from run to run */
    weft_kind coordinate; /* for FORM_PLACE */
    uint64_t initial;
    char name[8];
    weft_field fields[2];
    struct value initial_value;
};

void types_make(struct type types[TYPES], struct dice *dice);

/* The part of `number` that the type can hold. */
uint64_t type_fit(const struct type *type, uint64_t number);
void value_make(const struct type *type, void *value, uint64_t number);
void value_replace(const struct type *type, void *value, uint64_t number);
void value_release(const struct type *type, void *value);
uint64_t value_read(const struct type *type, const void *value);

/* In steps of a quarter, so that every distance is exact. */
int64_t place_coordinate(uint64_t number, unsigned axis);
#define PLACE_STEP 0.25

/* Associative but not commutative: any grouping gives one result, and any other order does not. */
uint64_t tally_combine(uint64_t total, uint64_t part);
void tally_add(void *tally, uint64_t number);

/* What the owners' hooks have seen. They take no context, so this is the process's. */
size_t owners_alive(void);
/* With no memory to record a command, the worker that has its value must destroy it. */
void owners_expect_no_memory(bool expected);
/* A digest of the hooks' calls, in order, since it was last asked for. */
uint64_t owners_take_history(void);

#endif
