/* The module types of a world. Only the stepping thread changes them. */
#ifndef WEFT_TYPES_TYPES_H
#define WEFT_TYPES_TYPES_H

#include "support/map.h"
#include "types/value.h"

/* A hidden column for one system's WEFT_WHEN_CHANGED: see storage/marks.h. */
struct watch_slot {
    const weft_module *column;
    bool taken; /* false: its system has gone, and the next may have it */
};

struct type {
    const weft_module *module;
    uint32_t index;   /* in the order in which the world met them, so no result may depend on it */
    uint8_t *mask;    /* 0xff for each byte that is hashed and saved. NULL: all are */
    bool announced;   /* the `learned` hook has taken it, or is doing so */
    bool by_program;  /* a node type, a state or weft_world_learn has named it */
    uint32_t noticed; /* a bit for each notice about it that has been given; any thread sets them */
    bool is_state;    /* it is the tag of a unit state: see state.h */
    bool is_region; /* it is the tag of a region, and is only in `by_module`: see storage/regions.h
                     */
    uint64_t key;   /* of its name, which is how another rank knows it */
    ARRAY(struct watch_slot) watches;
    const struct type *item; /* if it is a list */
};

struct types {
    struct heap *heap;
    const struct log *log;
    ARRAY(struct type *) by_name;
    struct map by_module, by_key;
    size_t list_count, state_count; /* of the types that are lists, and states' tags */
    /* Hears of each new type. If it fails, it hears again at the type's next use. */
    weft_status (*learned)(void *context, const weft_module *module);
    const char *(*last_error)(void); /* of the copy of the library that `learned` is in */
    void *context;
};

static inline struct type *types_find(const struct types *types, const weft_module *module) {
    return (struct type *)map_get(&types->by_module, (uintptr_t)module);
}

static inline const struct type *types_find_key(const struct types *types, uint64_t key) {
    return (const struct type *)map_get(&types->by_key, key);
}

/* Whether it is a tag of the library's own, which users do not see among a unit's modules. */
static inline bool type_is_marker(const struct type *type) {
    return type->is_state || type->is_region;
}

/* Whether two values agree in all that their fields, or else their bytes, hold. */
static inline bool values_agree(const struct type *type, const void *a, const void *b) {
    if (!type->mask) return memcmp(a, b, type->module->size) == 0;
    for (size_t i = 0; i < type->module->size; i++)
        if ((((const uint8_t *)a)[i] ^ ((const uint8_t *)b)[i]) & type->mask[i]) return false;
    return true;
}

struct type *weft__types_find_name(const struct types *types, const char *name);
/* Checks a module that the world may not have met, as weft__types_learn would. */
weft_status weft__types_check(const struct types *types, const weft_module *module);
/* These give NULL on failure. weft__types_add takes a new module as it is. */
struct type *weft__types_learn(struct types *types, const weft_module *module);
/* weft__types_learn, for a type that is `by_program`. */
struct type *weft__types_declare(struct types *types, const weft_module *module);
struct type *weft__types_add(struct types *types, const weft_module *module);
/* Takes back the latest to be added, which nothing has used. */
void weft__types_forget(struct types *types, const weft_module *module);
void weft__types_free(struct types *types);

#endif
