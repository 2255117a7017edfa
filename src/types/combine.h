/* Combining two values of a module: by its hook, or number by number over its fields. */
#ifndef WEFT_TYPES_COMBINE_H
#define WEFT_TYPES_COMBINE_H

#include "types/value.h"

/* Whether it can be combined number by number. */
weft_status weft__module_check_summable(const weft_module *module);
/* With neither `combine` nor `reduction`, it sums. */
void weft__value_combine(const weft_module *module, void *total, const void *part);
/* Gives each the value that combining leaves others unchanged by. */
void weft__values_set_identity(const weft_module *module, void *values, size_t count);
/* For floats or doubles. With no fields to go by, the alignment tells the one from the other. */
bool weft__module_may_begin_with(const weft_module *module, weft_kind kind, size_t size);
/* The same for the whole value. */
bool weft__module_is_all(const weft_module *module, weft_kind kind);
/* Whether fields of this kind cover the value's first `size` bytes. Kind 0 stands for any. */
bool weft__module_begins_with(const weft_module *module, weft_kind kind, size_t size);

#endif
