/* The module types and resources of a world. Only the stepping thread changes them. */
#ifndef WEFT_STORAGE_TYPES_H
#define WEFT_STORAGE_TYPES_H

#include "storage/value.h"
#include "support/map.h"

struct type {
    const weft_module *module;
    uint8_t *mask;  /* 0xff for each byte that is hashed and saved. NULL: all are */
    bool announced; /* the `learned` hook has taken it, or is doing so */

    /* Kept from its first use until the world ends. With a save hook, a default value follows it,
     * to compare it with. */
    void *resource;
    bool held;     /* the resource exists for users */
    bool declared; /* by a system, so it must go on existing */

    const struct state *state; /* that it is the hidden tag of */
    void *grid;                /* that it names */
    void *searched; /* the grid of this name that was built last, which may have been removed */
    void *latest;   /* scratch, for the sync point's destroy hooks */
};

struct types {
    struct heap *heap;
    ARRAY(struct type *) by_name;
    struct map by_module;
    /* Hears of each new type. If it fails, it hears again at the type's next use. */
    weft_status (*learned)(void *context, const weft_module *module);
    void *context;
};

static inline struct type *types_find(const struct types *types, const weft_module *module) {
    return (struct type *)map_get(&types->by_module, (uintptr_t)module);
}

struct type *weft__types_find_name(const struct types *types, const char *name);
/* Checks a module that the world may not have met, as weft__types_learn would. */
weft_status weft__types_check(const struct types *types, const weft_module *module);
/* These give NULL on failure. weft__types_add takes a new module as it is. */
struct type *weft__types_learn(struct types *types, const weft_module *module);
struct type *weft__types_add(struct types *types, const weft_module *module);
/* Destroys the resources too. */
void weft__types_free(struct types *types);

/* NULL if it is not held. */
void *weft__resource_find(const struct types *types, const weft_module *module);
/* Makes the memory, but not yet the resource. */
weft_status weft__resource_reserve(struct types *types, struct type *type);
/* Creates it with its default value, unless it is held. It must be reserved. */
void weft__resource_hold(struct type *type);
/* Takes the value, and destroys the one before. It must be reserved. */
void weft__resource_replace(struct type *type, const void *data);
/* Destroys the value. A declared resource gets its default. */
void weft__resource_drop(struct type *type);

#endif
