/* A checkpoint's units, in order of id. */
#ifndef WEFT_IO_COMMAND_UNITS_H
#define WEFT_IO_COMMAND_UNITS_H

#include "io/command/outline.h"

struct saved_unit {
    weft_unit id;
    uint32_t table, row;
};

typedef ARRAY(struct saved_unit) saved_units;

/* False: no memory. */
bool weft__saved_units_list(const struct outline *outline, saved_units *units);
/* These give NULL if there is none. */
const struct saved_unit *weft__saved_units_find(const saved_units *units, weft_unit id);
const struct saved_values *weft__saved_column(const struct outline *outline, size_t table,
                                              const char *module);

static inline const char *value_at(const struct saved_values *values, size_t index) {
    return values->bytes + index * values->type->module.size;
}

#endif
