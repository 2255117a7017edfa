/* What each scene holds and does, in terms that no library owns. */
#ifndef WEFT_BENCH_SCENES_SCENES_H
#define WEFT_BENCH_SCENES_SCENES_H

#include "scenes/kernels.h"
#include "scenes/simulations.h"

enum contestant { WEFT, FLAT, FUSED, TBB, FLECS, FLECS_SPARSE, ENTT, MEMCPY, CONTESTANT_COUNT };

enum scene_kind {
    SCENE_SYSTEMS,
    SCENE_TOGGLE,
    SCENE_CHURN,
    SCENE_EMITTER,
    SCENE_CREATE,
    SCENE_LOOK_UP,
    SCENE_DESTROY,
    SCENE_LOOP,
    SCENE_SNAPSHOT,
    SCENE_RESTORE,
    SCENE_ROLLBACK,
    SCENE_HIERARCHY,
    SCENE_FELLING,
    SCENE_SCENERY,
    SCENE_MANY_SYSTEMS,
    SCENE_SIMULATION,
    SCENE_FLOCK,
    SCENE_WOLVES
};

enum { SCENE_MAX_TAGS = 10, SCENE_MIN_UNITS = 16, LOOP_GRAIN = 512, SCENERY_FRAMES = 200 };

/* One system. `reads` is MODULE_COUNT if it reads no other module. */
struct stage {
    const char *name;
    kernel *run;
    enum module writes, reads;
};

struct scene {
    const char *name, *summary;
    size_t units;
    enum scene_kind kind;
    unsigned peers;             /* a BIT for each contestant beside Weft */
    unsigned modules;           /* a BIT for each that all units have */
    unsigned tags;              /* unit i has those that are set in i, so 2^tags tables */
    const struct stage *stages; /* the systems go round these */
    size_t stage_count, systems;
    uint32_t (*life)(size_t index, size_t units);
    bool uneven;   /* some rows cost far more than others */
    bool serial;   /* every contestant has one thread */
    bool batched;  /* by calls for many units at once, in contestants that have them */
    bool slow;     /* unless it is asked for more, it runs on two threads alone */
    size_t period; /* in frames, of work that is not done in every one. 0: none */
    struct simulation simulation;
};

extern const struct scene scenes[];
extern const size_t scene_count;

/* NULL if there is none. */
const struct scene *scene_find(const char *name);
bool scene_is_example(const struct scene *scene);
/* Whether it steps a world of the modules in kernels.h. */
bool scene_steps_kernels(const struct scene *scene);
/* Frames until a frame costs what it will go on costing. */
size_t scene_warm_up(const struct scene *scene);
/* In an average unit. */
double scene_module_bytes(const struct scene *scene);

static inline bool scene_has_trees(const struct scene *scene) {
    return scene->kind == SCENE_HIERARCHY || scene->kind == SCENE_FELLING;
}
static inline const struct stage *scene_stage(const struct scene *scene, size_t system) {
    return &scene->stages[system % scene->stage_count];
}

/* A unit as a scene begins. */
struct unit {
    unsigned modules;
    union {
        float floats[3];
        Life life;
    } values[MODULE_COUNT];
};

void scene_unit(const struct scene *scene, size_t index, size_t units, struct unit *unit);
/* Puts ids in the order in which they are looked up. */
void scene_shuffle(uint64_t *ids, size_t count);

#endif
