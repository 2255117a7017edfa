/* The values that the world itself holds, at most one of each module type. */
#ifndef WEFT_TYPES_RESOURCES_H
#define WEFT_TYPES_RESOURCES_H

#include "types/types.h"

/* It is kept from its first use until the world ends, so the value's address never changes. */
struct resource {
    const struct type *type;
    void *
        value; /* with a save hook or a reduction, a default value follows it, to compare it with */
    bool held; /* it exists for users */
    bool declared; /* by a system, so it must go on existing */

    /* While it holds a reduction's total that nothing can have read: the contexts' `epoch`. */
    uint64_t unread_in;
    bool loss_noticed;
};

struct resources {
    const struct types *types;
    struct map by_module;
};

/* NULL if it has never been reserved. */
static inline struct resource *resources_find(const struct resources *resources,
                                              const weft_module *module) {
    return (struct resource *)map_get(&resources->by_module, (uintptr_t)module);
}

/* NULL if it is not held. */
void *weft__resources_value(const struct resources *resources, const weft_module *module);
/* Walks those that are held, in order of name. `*position` starts at 0. NULL: the end. */
struct resource *weft__resources_next(const struct resources *resources, size_t *position);
/* Finds it, or makes its memory without holding it. NULL: no memory. */
struct resource *weft__resources_reserve(struct resources *resources, const struct type *type);
/* Destroys the values too. */
void weft__resources_free(struct resources *resources);

/* Gives it the default value, unless it is held. */
void weft__resource_hold(struct resource *resource);
/* Takes the value, and destroys the one before. */
void weft__resource_replace(struct resource *resource, const void *data);
/* Destroys the value. A declared resource gets its default. */
void weft__resource_drop(struct resource *resource);
/* Whether it differs from its default in something that is hashed. */
bool weft__resource_is_set(const struct resource *resource);

#endif
