/* What a library must supply to run a scene. */
#ifndef WEFT_BENCH_CONTESTANTS_CONTESTANT_H
#define WEFT_BENCH_CONTESTANTS_CONTESTANT_H

#include "scenes/scenes.h"

struct weft_allocator;
struct weft_world;

struct setup {
    const struct scene *scene;
    size_t units;
    unsigned threads;
    const struct weft_allocator *allocator; /* for Weft. NULL: its default */
};

/* One contestant's way of running one scene. Each function takes what `create` returned. */
struct entry {
    void *(*create)(const struct setup *setup);
    void (*prepare)(void *state); /* optional: before each frame, off the clock */
    void (*frame)(void *state);
    uint64_t (*checksum)(void *state); /* a twin has none: its sums are in another order */
    void (*measure)(void *state, double readings[MOST_READINGS]); /* in a whole simulation */
    void (*destroy)(void *state);
    struct weft_world *(*world)(void *state); /* if it has one of Weft's */
    bool one_thread;                          /* it has no use for more */
};

typedef struct entry enter(const struct scene *scene);
enter enter_weft, enter_flat, enter_fused, enter_tbb, enter_flecs, enter_flecs_sparse, enter_entt,
    enter_memcpy, enter_example, enter_twin, enter_weft_trees, enter_flecs_trees, enter_scenery,
    enter_many_systems;
struct entry enter_rollback(bool by_memcpy);

extern const char version_of_tbb[], version_of_flecs[], version_of_entt[];

struct adapter {
    const char *name;
    enter *entry_for;    /* NULL: not installed */
    const char *version; /* NULL: it is another form of the one before, or needs no mention */
};

extern const struct adapter adapters[CONTESTANT_COUNT];

enum { LOOKED_UP_AT_ONCE = 256 };
/* What a look-up adds to its frame's sum. */
static inline uint64_t look_up_term(const Position *position, size_t turn) {
    return (uint64_t)(int32_t)(position->x * 65536) ^ turn;
}

#endif
