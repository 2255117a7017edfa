/* Small things that every model does. */
#ifndef WEFT_EXAMPLES_COMMON_MODEL_H
#define WEFT_EXAMPLES_COMMON_MODEL_H

#include <weft/weft.h>

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline bool add_systems(weft_world *world, const weft_system_desc *systems, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (weft_system_add(world, &systems[i]) != WEFT_OK) return false;
    return true;
}

/* In an exclusive system: fails the frame if an immediate call did. Gives whether all is well. */
static inline bool require(weft_world *world, weft_status status) {
    if (status != WEFT_OK) weft_world_fail(world, weft_last_error());
    return status == WEFT_OK;
}

/* Copies out a reduction's result. Resetting the resource keeps it out of the world's hash, so a
 * run ends the same however often it is measured. */
static inline weft_status take_total(weft_world *world, const weft_module *module, void *total) {
    memcpy(total, weft_resource_raw(world, module), module->size);
    return weft_resource_set(world, (weft_value){module, NULL});
}

#endif
