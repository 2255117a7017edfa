#include "types/combine.h"

#include <math.h>

/* Each kind of number: its type, the type in which it is summed, and its least and greatest. */
#define EACH_NUMBER(CASE)                              \
    CASE(BOOL, bool, unsigned, false, true)            \
    CASE(I8, int8_t, unsigned, INT8_MIN, INT8_MAX)     \
    CASE(I16, int16_t, unsigned, INT16_MIN, INT16_MAX) \
    CASE(I32, int32_t, uint32_t, INT32_MIN, INT32_MAX) \
    CASE(I64, int64_t, uint64_t, INT64_MIN, INT64_MAX) \
    CASE(U8, uint8_t, unsigned, 0, UINT8_MAX)          \
    CASE(U16, uint16_t, unsigned, 0, UINT16_MAX)       \
    CASE(U32, uint32_t, uint32_t, 0, UINT32_MAX)       \
    CASE(U64, uint64_t, uint64_t, 0, UINT64_MAX)       \
    CASE(F32, float, float, -INFINITY, INFINITY)       \
    CASE(F64, double, double, -INFINITY, INFINITY)

/* The comparisons are written so that a NaN wins, and raises no exception. */
#define DEFINE_COMBINE(KIND, T, SUM, least, greatest)                                   \
    static void combine_##KIND(weft_reduction reduction, char *total, const char *part, \
                               size_t size) {                                           \
        for (size_t offset = 0; offset < size; offset += sizeof(T)) {                   \
            T a, b;                                                                     \
            memcpy(&a, total + offset, sizeof a);                                       \
            memcpy(&b, part + offset, sizeof b);                                        \
            if (reduction != WEFT_MIN && reduction != WEFT_MAX)                         \
                a = (T)((SUM)a + (SUM)b);                                               \
            else if (isunordered((double)a, (double)b) ? isnan((double)b)               \
                     : reduction == WEFT_MIN           ? b < a                          \
                                                       : b > a)                                   \
                a = b;                                                                  \
            memcpy(total + offset, &a, sizeof a);                                       \
        }                                                                               \
    }

EACH_NUMBER(DEFINE_COMBINE)

static void combine_field(const weft_field *field, weft_reduction reduction, char *total,
                          const char *part) {
#define COMBINE(KIND, ...) \
    case WEFT_KIND_##KIND: combine_##KIND(reduction, total, part, field->size); break;
    switch (field->kind) {
        EACH_NUMBER(COMBINE)
    default: break; /* units and texts are no numbers */
    }
}

/* Whether an earlier field has some of the same bytes, as in a union. */
static bool overlaps_earlier(const weft_module *module, const weft_field *field) {
    for (const weft_field *other = module->fields; other < field; other++)
        if (other->offset < field->offset + field->size &&
            field->offset < other->offset + other->size)
            return true;
    return false;
}

weft_status weft__module_check_summable(const weft_module *module) {
    if (!module->fields || !module->fields->name)
        return error_set(
            WEFT_INVALID,
            "it has no fields, so its numbers cannot be combined: give it WEFT_FIELDS");
    for (const weft_field *field = module->fields; field->name; field++)
        if (overlaps_earlier(module, field))
            return error_set(WEFT_INVALID,
                             "field %s overlaps another, and would be combined twice: list one",
                             field->name);
    return WEFT_OK;
}

void weft__value_combine(const weft_module *module, void *total, const void *part) {
    if (module->combine) {
        module->combine(total, part);
        return;
    }
    for (const weft_field *field = module->fields; field->name; field++)
        combine_field(field, module->reduction, (char *)total + field->offset,
                      (const char *)part + field->offset);
}

static void write_extreme(weft_kind kind, bool greatest, void *to) {
#define WRITE(KIND, T, SUM, low, high) \
    case WEFT_KIND_##KIND: memcpy(to, &(T){greatest ? (T)(high) : (T)(low)}, sizeof(T)); break;
    switch (kind) {
        EACH_NUMBER(WRITE)
    default: break;
    }
}

void weft__value_set_extremes(void *value, const weft_module *module) {
    for (const weft_field *field = module->fields; field && field->name; field++) {
        const size_t size = weft_kind_size(field->kind);
        for (size_t offset = 0; size && offset + size <= field->size; offset += size)
            write_extreme(field->kind, module->reduction == WEFT_MIN,
                          (char *)value + field->offset + offset);
    }
}

void weft__values_set_identity(const weft_module *module, void *values, size_t count) {
    const bool zeros = module->combine ? !module->initial : module->reduction <= WEFT_SUM;
    if (zeros || !module->combine)
        memset(values, 0, (zeros ? count : min_size(count, 1)) * module->size);
    if (zeros || count == 0) return;
    if (module->combine)
        value_reset(values, module);
    else
        weft__value_set_extremes(values, module);
    for (size_t i = 1; i < count; i++)
        copy_bytes((char *)values + i * module->size, values, module->size);
}

bool weft__module_begins_with(const weft_module *module, weft_kind kind, size_t size) {
    size_t covered = 0;
    for (const weft_field *field = module->fields; field && field->name && covered < size;) {
        const bool extends = (!kind || field->kind == kind) && field->offset <= covered &&
                             field->offset + field->size > covered;
        if (extends) covered = field->offset + field->size;
        field = extends ? module->fields : field + 1;
    }
    return covered >= size;
}

bool weft__module_may_begin_with(const weft_module *module, weft_kind kind, size_t size) {
    const size_t other_kinds_align = kind == WEFT_KIND_F32 ? _Alignof(double) : _Alignof(float);
    return module->fields ? weft__module_begins_with(module, kind, size)
                          : module->size >= size && module->align != other_kinds_align;
}

bool weft__module_is_all(const weft_module *module, weft_kind kind) {
    return module->size && module->size % weft_kind_size(kind) == 0 &&
           weft__module_may_begin_with(module, kind, module->size);
}
