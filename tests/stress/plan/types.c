#include "plan/types.h"

#include "harness/check.h"
#include "harness/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct owner {
    uint64_t number;
    uint64_t *box; /* holds ~number */
};

struct tally {
    uint64_t number;
    double sum; /* rounds differently in another grouping. Only the hash looks at it. */
};

#define PLACE_NUMBER_AT (AXES * sizeof(double))

static atomic_size_t boxes;
static uint64_t history;
static bool starving;
static _Thread_local bool made_the_types;

static void owner_make(struct owner *owner, uint64_t number) {
    *owner = (struct owner){.number = number};
    if (!number) return;
    owner->box = checked_calloc(1, sizeof *owner->box);
    *owner->box = ~number;
    count_up(&boxes, 1);
}

static uint64_t owner_read(const struct owner *owner) {
    CHECK(owner->number == (owner->box ? ~*owner->box : 0), "an owner has the wrong memory");
    return owner->number;
}

static void owner_release(struct owner *owner) {
    if (owner_read(owner)) count_down(&boxes, 1);
    free(owner->box);
}

static void note_hook(const void *owner) {
    CHECK(made_the_types || starving, "a hook runs on a worker");
    history = fold(history, owner_read(owner));
}

static void destroy_hook(void *value) {
    note_hook(value);
    owner_release(value);
}

static bool copy_hook(void *to, const void *from) {
    note_hook(from);
    owner_make(to, owner_read(from));
    return true;
}

static void save_hook(const void *value, weft_sink *sink) {
    const struct owner *owner = value;
    if (owner->box) sink->write(sink, owner->box, sizeof *owner->box);
}

static bool load_hook(void *value, const void *bytes, size_t size) {
    struct owner *owner = value;
    const uint64_t boxed = ~owner->number;
    CHECK(owner->number ? size == sizeof boxed && !memcmp(bytes, &boxed, size) : size == 0,
          "load does not get what save wrote");
    owner_make(owner, owner->number);
    return true;
}

size_t owners_alive(void) {
    return count_of(&boxes);
}

void owners_expect_no_memory(bool expected) {
    starving = expected;
}

uint64_t owners_take_history(void) {
    const uint64_t taken = history;
    history = 0;
    return taken;
}

/* A number is the map x -> high * x + low, and combining composes two. */
uint64_t tally_combine(uint64_t total, uint64_t part) {
    const uint32_t scale = (uint32_t)(part >> 32);
    return (uint64_t)(scale * (uint32_t)(total >> 32)) << 32 |
           (scale * (uint32_t)total + (uint32_t)part);
}

static void combine_hook(void *total, const void *part) {
    struct tally *to = total;
    const struct tally *from = part;
    *to = (struct tally){tally_combine(to->number, from->number), to->sum + from->sum};
}

void tally_add(void *tally, uint64_t number) {
    combine_hook(tally, &(struct tally){number, (double)(number >> (number % 64)) / 3});
}

int64_t place_coordinate(uint64_t number, unsigned axis) {
    const int64_t near = (int64_t)((number >> (8 * axis)) % 32) - 16;
    return (number >> 32) % 64 == axis + 1 ? near * 100000 : near;
}

uint64_t type_fit(const struct type *type, uint64_t number) {
    const size_t size = type->module.size - type->padding;
    if (type->form == FORM_TALLY)
        return number | UINT64_C(1) << 32; /* so that it forgets nothing */
    return size < sizeof number ? number & ((UINT64_C(1) << (8 * size)) - 1) : number;
}

static void spread(unsigned char *bytes, size_t size, uint64_t number) {
    size_t at = 0;
    for (; at + sizeof number <= size; at += sizeof number, number *= 3)
        memcpy(bytes + at, &number, sizeof number);
    memcpy(bytes + at, &number, size - at);
}

static void place_make(const struct type *type, unsigned char *bytes, uint64_t number) {
    double wide[AXES];
    float narrow[2 * AXES] = {0};
    for (unsigned axis = 0; axis < AXES; axis++) {
        wide[axis] = (double)place_coordinate(number, axis) * PLACE_STEP;
        narrow[axis] = (float)wide[axis];
    }
    memcpy(bytes, type->coordinate == WEFT_KIND_F64 ? (void *)wide : (void *)narrow, sizeof wide);
    memcpy(bytes + PLACE_NUMBER_AT, &number, sizeof number);
}

void value_make(const struct type *type, void *value, uint64_t number) {
    const size_t size = type->module.size - type->padding;
    number = type_fit(type, number);
    switch (type->form) {
    case FORM_TAG: break;
    case FORM_BYTES:
        spread(value, size, number);
        memset((char *)value + size, (int)((uintptr_t)value % 251), type->padding);
        break;
    case FORM_OWNER: owner_make(value, number); break;
    case FORM_PLACE: place_make(type, value, number); break;
    case FORM_TALLY: *(struct tally *)value = (struct tally){.number = number}; break;
    }
}

void value_release(const struct type *type, void *value) {
    if (type->form == FORM_OWNER) owner_release(value);
}

void value_replace(const struct type *type, void *value, uint64_t number) {
    value_release(type, value);
    value_make(type, value, number);
}

uint64_t value_read(const struct type *type, const void *value) {
    if (type->form == FORM_TAG) return 0;
    if (type->form == FORM_OWNER) return owner_read(value);
    if (type->form == FORM_TALLY) return ((const struct tally *)value)->number;

    const size_t size = type->module.size - type->padding;
    uint64_t number = 0;
    memcpy(&number, (const char *)value + (type->form == FORM_PLACE ? PLACE_NUMBER_AT : 0),
           size < sizeof number ? size : sizeof number);
    struct value whole;
    value_make(type, whole.bytes, number);
    CHECK(memcmp(value, whole.bytes, size) == 0, "a value of %s is torn: it begins %" PRIx64,
          type->name, number);
    return number;
}

static void shape(struct type *type, enum form form, size_t size, size_t align) {
    type->form = form;
    type->module.size = size;
    type->module.align = align;
}

static void give_field(struct type *type, weft_kind kind, size_t size) {
    type->fields[0] = (weft_field){"number", kind, 0, size};
    type->module.fields = type->fields;
}

static void shape_owner(struct type *type, size_t align) {
    shape(type, FORM_OWNER, align < sizeof(struct owner) ? sizeof(struct owner) : align, align);
    give_field(type, WEFT_KIND_U64, sizeof(uint64_t));
    type->module.destroy = destroy_hook;
    type->module.copy = copy_hook;
    type->module.save = save_hook;
    type->module.load = load_hook;
}

static void shape_at_random(struct type *type, struct dice *dice) {
    static const size_t odd_sizes[] = {1, 1, 2, 3, 5, 7, 9, 13, 33, 65, 127, LARGEST_VALUE - 1};
    static const size_t even_sizes[] = {4, 8, 12, 16, 24, 32}, aligns[] = {16, 32, 64, 256};
    const size_t align = ROLL_AMONG(dice, aligns);
    switch (roll_below(dice, 6)) {
    case 0: shape(type, FORM_TAG, 0, 0); break;
    case 1: shape(type, FORM_BYTES, ROLL_AMONG(dice, odd_sizes), 1); break;
    case 2: shape(type, FORM_BYTES, align, align); break;
    case 3: shape_owner(type, one_in(dice, 3) ? align : 8); break;
    default: shape(type, FORM_BYTES, ROLL_AMONG(dice, even_sizes), 4);
    }
    if (type->form == FORM_BYTES && one_in(dice, 2)) {
        type->padding = roll_below(dice, type->module.size / 2 + 1);
        give_field(type, WEFT_KIND_U8, type->module.size - type->padding);
    }
}

void types_make(struct type types[TYPES], struct dice *dice) {
    made_the_types = true;
    for (unsigned t = 0; t < PLACE; t++) shape_at_random(&types[t], dice);
    shape(&types[PLACE], FORM_PLACE, PLACE_NUMBER_AT + sizeof(uint64_t), 8);
    types[PLACE].coordinate = one_in(dice, 2) ? WEFT_KIND_F32 : WEFT_KIND_F64;
    shape(&types[BOARD], FORM_BYTES, sizeof(uint64_t), 8);
    shape(&types[TALLY], FORM_TALLY, sizeof(struct tally), 8);
    types[TALLY].module.combine = combine_hook;
    shape(&types[GRID], FORM_TAG, 0, 0);

    for (unsigned t = 0; t < TYPES; t++) {
        struct type *type = &types[t];
        snprintf(type->name, sizeof type->name, "%c%02u", 'A' + roll_below(dice, 26), t);
        type->module.name = type->name;
        if (type->form == FORM_TAG || type->form == FORM_OWNER) continue;
        if (type->form == FORM_BYTES && one_in(dice, 2)) continue;
        type->initial = type_fit(type, type->form == FORM_TALLY ? 0 : roll(dice));
        value_make(type, type->initial_value.bytes, type->initial);
        type->module.initial = type->initial_value.bytes;
    }
}
