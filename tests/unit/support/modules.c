#include "modules.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

atomic_long boxes_alive;
long box_copies_left = LONG_MAX;

Box box(int64_t number) {
    const Box made = {malloc(sizeof number)};
    if (!made.number) abort();
    *made.number = number;
    boxes_alive++;
    return made;
}

void free_box(void *value) {
    const Box *freed = value;
    if (freed->number) boxes_alive--;
    free(freed->number);
}

static bool copy_box(void *to, const void *from) {
    const Box *original = from;
    if (box_copies_left-- <= 0) return false;
    *(Box *)to = original->number ? box(*original->number) : *original;
    return true;
}

static void save_box(const void *value, weft_sink *sink) {
    const Box *saved = value;
    if (saved->number) sink->write(sink, saved->number, sizeof *saved->number);
}

static bool load_box(void *value, const void *bytes, size_t size) {
    int64_t number;
    if (size != sizeof number) return size == 0;
    memcpy(&number, bytes, size);
    return copy_box(value, &(Box){&number});
}

static void add_counts(void *total, const void *part) {
    *(Count *)total += *(const Count *)part;
}

static void add_totals(void *total, const void *part) {
    *(Total *)total += *(const Total *)part;
}

WEFT_MODULE(Position, .fields = WEFT_FIELDS(WEFT_FIELD(Position, x), WEFT_FIELD(Position, y)));
WEFT_MODULE(Velocity);
WEFT_MODULE(Count, .combine = add_counts);
WEFT_MODULE(Score);
WEFT_MODULE(Health, .initial = &(const Health){100});
WEFT_MODULE(Total, .combine = add_totals);
WEFT_MODULE(Link, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Link, to, WEFT_KIND_UNIT)));
WEFT_MODULE(Padded, .fields = WEFT_FIELDS(WEFT_FIELD(Padded, flag), WEFT_FIELD(Padded, number)));
WEFT_MODULE(Box, .destroy = free_box, .copy = copy_box, .save = save_box, .load = load_box);
WEFT_MODULE(Handle, .destroy = free_box);
WEFT_TAG(Red);
WEFT_TAG(Green);
WEFT_TAG(Blue);

void pad_with(Padded *value, int filler) {
    memset(value, filler, sizeof *value);
    value->flag = 1;
    value->number = 2;
}

const weft_module *numbered_module(size_t index, size_t size) {
    static weft_module modules[WEFT_MAX_MODULES + 1];
    static char names[WEFT_MAX_MODULES + 1][24];
    if (!modules[index].name) {
        snprintf(names[index], sizeof names[index], "N%04zu", index);
        modules[index] = (weft_module){.name = names[index], .size = size, .align = size};
    }
    return &modules[index];
}
