#include "io/data/position.h"

#include "io/data/number.h"

#include <math.h>

static size_t items_of(const weft_field *field) {
    return field->size / weft_kind_size(field->kind);
}

static const weft_field *find_numbers(const weft_module *module, const char *name) {
    for (const weft_field *field = module->fields; field && field->name; field++)
        if (field->kind != WEFT_KIND_TEXT && strcmp(field->name, name) == 0) return field;
    return NULL;
}

static struct position vector_position(const weft_module *module, weft_kind kind, size_t offset,
                                       size_t dimensions) {
    const size_t size = weft_kind_size(kind);
    return (struct position){module, kind, dimensions,
                             .offsets = {offset, offset + size, offset + 2 * size}};
}

static bool find_in_fields(const weft_module *module, struct position *position) {
    const weft_field *vector = find_numbers(module, "position");
    if (vector && (items_of(vector) == 2 || items_of(vector) == 3)) {
        *position = vector_position(module, vector->kind, vector->offset, items_of(vector));
        return true;
    }
    *position = (struct position){.module = module};
    for (size_t axis = 0; axis < 3; axis++) {
        const weft_field *field = find_numbers(module, (const char[]){"xyz"[axis], '\0'});
        if (!field || items_of(field) != 1 || (axis && field->kind != position->kind)) break;
        position->kind = field->kind;
        position->offsets[position->dimensions++] = field->offset;
    }
    return position->dimensions >= 2;
}

weft_status weft__position_find(const struct unit_source *source, struct position *position) {
    const weft_space *space = &source->space;
    if (space->position) {
        *position = vector_position(space->position, space->kind, 0, space->dimensions);
        for (size_t axis = 0; axis < position->dimensions; axis++)
            if (space->wraps[axis]) position->periods[axis] = space->high[axis] - space->low[axis];
        return WEFT_OK;
    }
    for (size_t i = 0; i < source->module_count; i++)
        if (find_in_fields(source->modules[i], position)) return WEFT_OK;
    return error_set(WEFT_INVALID,
                     "a .vtp file needs positions, and there is no space: call weft_space_set, or "
                     "export a module that has a field `position`, or fields `x` and `y`");
}

void weft__position_load(const struct position *position, const char *value, double point[3]) {
    point[2] = 0;
    for (size_t axis = 0; axis < position->dimensions; axis++) {
        const char *from = value + position->offsets[axis];
        point[axis] = kind_is_real(position->kind) ? real_load(from, position->kind)
                                                   : weft__number_load(from, position->kind).real;
    }
}

void weft__position_unwrap(const struct position *position, const double other[3],
                           double point[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        const double period = position->periods[axis];
        if (period > 0) point[axis] -= period * round((point[axis] - other[axis]) / period);
    }
}
