/* Values of a module type: checking the type, and writing, copying and destroying them. */
#ifndef WEFT_TYPES_VALUE_H
#define WEFT_TYPES_VALUE_H

#include "jobs/memory.h"
#include "support/log.h"

#include <weft/module.h>

#include <string.h>

/* Checks all of a user's module type, apart from its start system. */
weft_status weft__module_check(const weft_module *module);
/* Checks what must hold before a value's bytes are read. */
static inline bool module_is_sound(const weft_module *module) {
    return module && module->name && module->size <= WEFT_MAX_MODULE_SIZE &&
           module->align <= WEFT_MAX_ALIGN && !(module->align & (module->align - 1));
}
/* For a message about a module that may be unchecked. */
const char *weft__module_name(const weft_module *module);
weft_status weft__module_check_copyable(const weft_module *module);

static inline weft_status check_module_count(size_t count) {
    if (count <= WEFT_MAX_MODULES) return WEFT_OK;
    return error_set(WEFT_LIMIT, "%zu values are too many for one unit: the limit is %d", count,
                     WEFT_MAX_MODULES);
}

/* The built-in modules are known by name, since a plug-in may have its own copies of them. */
static inline bool module_is_disabled(const weft_module *module) {
    return module_is_sound(module) && strcmp(module->name, "weft_disabled") == 0;
}

static inline bool module_is_parent(const weft_module *module) {
    return module->ends == 1 && strcmp(module->name, "weft_parent") == 0;
}

/* Whether a value is more than its bytes. */
static inline bool module_owns(const weft_module *module) {
    return module->destroy || module->item;
}

/* For a message, after the module's name. */
static inline const char *how_module_owns(const weft_module *module) {
    return module->item ? "is a list" : "has a destroy hook";
}
static inline size_t module_align(const weft_module *module) {
    return max_size(module->align, 1);
}

/* A memmove that needs no call for the sizes that most modules have. */
static ALWAYS_INLINE void copy_bytes(void *to, const void *from, size_t size) {
    char head[16], tail[16];
#define COPY_ENDS(width)                                                                  \
    (memcpy(head, from, width), memcpy(tail, (const char *)from + size - (width), width), \
     memcpy(to, head, width), memcpy((char *)to + size - (width), tail, width))
    if (size - 8 <= 8)
        COPY_ENDS(8);
    else if (size - 4 < 4)
        COPY_ENDS(4);
    else if (size - 16 <= 16)
        COPY_ENDS(16);
    else if (size)
        memmove(to, from, size);
#undef COPY_ENDS
}

/* Writes the identity of WEFT_MIN or WEFT_MAX in each number of its fields. */
void weft__value_set_extremes(void *value, const weft_module *module);

static ALWAYS_INLINE void value_write(void *to, weft_value value) {
    const void *from = value.data ? value.data : value.module->initial;
    if (from) {
        copy_bytes(to, from, value.module->size);
        return;
    }
    memset(to, 0, value.module->size);
    if (UNLIKELY(value.module->reduction > WEFT_SUM)) weft__value_set_extremes(to, value.module);
}

static inline void value_reset(void *to, const weft_module *module) {
    value_write(to, (weft_value){module, NULL});
}

/* Deep copies, all or none. A `stride` of 0 copies one value `count` times. */
weft_status weft__values_copy(const weft_module *module, void *to, const void *from, size_t stride,
                              size_t count);
void weft__values_destroy(const weft_module *module, void *values, size_t count);

/* Room for values of one module, aligned for it. Zeroed, it has none. */
struct value_array {
    char *bytes;
    size_t size, align;
};

/* Keeps the first `kept` values. `bytes` is then not NULL, even for tags. */
bool weft__value_array_reserve(struct heap *heap, struct value_array *array,
                               const weft_module *module, size_t kept, size_t wanted);
void weft__value_array_free(struct heap *heap, struct value_array *array);

#endif
