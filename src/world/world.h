/* The World: it owns the layers below, and guards the public calls that reach them. */
#ifndef WEFT_WORLD_WORLD_H
#define WEFT_WORLD_WORLD_H

#include "ranks/ranks.h"
#include "schedule/runner.h"
#include "world/extension.h"

#include <weft/world.h>

/* State that a higher layer keeps in a world, once the world uses that feature. */
struct attachment_kind {
    /* It is known by this and not by its address, as a plug-in may have a copy of the library. */
    char name[16];
    size_t size;
    /* Frees what the state holds, after the systems and the resources have gone. */
    void (*release)(weft_world *world, void *state);
    /* For weft_world_trim. It may fail only for lack of memory. Optional. */
    weft_status (*trim)(weft_world *world, void *state);
    /* Before each frame's first system. It may fail only for memory. Optional. */
    weft_status (*begin_frame)(weft_world *world, void *state);
};

struct attachment {
    const struct attachment_kind *kind;
    void *state;
};

struct weft_world {
    struct store store;
    struct families families;
    struct sync sync;
    struct thread_contexts contexts;
    struct links links;
    struct observers observers;
    struct sync_point sync_point;
    struct routing routing;
    bool holder_alone; /* a call that all ranks make is being carried out by its unit's holder */
    struct systems systems;
    struct runner runner;

    struct heap heap;
    struct log log;
    struct workers workers;
    struct ranks ranks;
    bool owns_pool;
    const char *name;
    ARRAY(struct attachment) attachments;

    struct callback walk_callback; /* behind the chunks of weft_family_next */
    struct chunk_context walk_context;
    uint32_t walks;        /* begun, ever, which numbers them */
    uint32_t drawing_walk; /* the number of the latest walk to draw random numbers */

    double banked; /* by weft_advance, in frames */
    uint64_t frames_dropped;
    bool playing;
    uint32_t stop_requested; /* any thread or signal handler sets it */
};

/* These log the refusal of a call that is not allowed now, or whose world is NULL. */
weft_status weft__world_refuse(const weft_world *world, const char *call) __attribute__((cold));
weft_status weft__world_admit_between_frames(const weft_world *world, const char *call);

static inline bool world_admits(const weft_world *world) {
    return !UNLIKELY(!world || *world->runner.in_callback);
}

/* For an immediate call. */
static inline weft_status world_admit(const weft_world *world, const char *call) {
    if (world_admits(world)) return WEFT_OK;
    const weft_status status = weft__world_refuse(world, call);
    if (status == WEFT_OK) __builtin_unreachable();
    return status;
}

/* Logs it if it is a failure. */
static inline weft_status world_result(const weft_world *world, weft_status status) {
    return UNLIKELY(status != WEFT_OK) ? weft__world_report(world) : WEFT_OK;
}

/* Whether its calls are made by all ranks together, and end with world_conclude. */
static inline bool world_is_collective(const weft_world *world) {
    return UNLIKELY(world->store.regions || ranks_are_many(&world->ranks));
}

/* Begins such a call. `arguments` is a digest of what must be the same on all ranks. */
static inline void world_announce(const weft_world *world, const char *call, uint64_t arguments) {
    if (!ranks_are_many(&world->ranks)) return;
    world->store.ranks->call = call;
    world->store.ranks->purpose = weft__map_text_key(call) + mix64(arguments);
}

/* Gives the first failure of any rank. This one's must have been logged, and another's is. */
static inline weft_status world_conclude(const weft_world *world, weft_status status) {
    return world_is_collective(world) ? weft__runner_conclude(&world->runner, status, NULL)
                                      : status;
}

/* Both, for a call that needs no other round. Its failure has not been logged. */
static inline weft_status world_agree(const weft_world *world, weft_status status, const char *call,
                                      uint64_t arguments) {
    world_announce(world, call, arguments);
    return world_conclude(world, world_result(world, status));
}

/* For a digest. Either may be NULL. */
static inline uint64_t name_key(const char *name) {
    return name ? weft__map_text_key(name) : 0;
}

static inline uint64_t module_name_key(const weft_module *module) {
    return name_key(module ? module->name : NULL);
}

/* Logs a NULL argument. */
#define world_null(world, what) world_result(world, error_null(__func__, what))

static inline weft_world *world_of_family(const weft_family *family) {
    return family ? CONTAINER_OF(family->families, weft_world, families) : NULL;
}

/* The state of this kind, which starts as zeros. NULL: no memory. */
void *weft__world_attach(weft_world *world, const struct attachment_kind *kind);

/* NULL until it is attached. Any thread may ask. */
static inline void *world_attachment(const weft_world *world, const struct attachment_kind *kind) {
    for (size_t i = 0; i < world->attachments.count; i++)
        if (memcmp(world->attachments.items[i].kind->name, kind->name, sizeof kind->name) == 0)
            return world->attachments.items[i].state;
    return NULL;
}

/* On all ranks or on none. NULL: a failure, which has been logged. */
struct system *weft__world_add_system(weft_world *world, const weft_system_desc *desc,
                                      const struct driver *driver);
/* Begins a step or a run, which all ranks must come to with the same systems and time. */
void weft__world_announce_run(const weft_world *world, const char *call, const char *name);
/* The key of the random numbers for a chunk of weft_family_next. */
uint64_t weft__world_walk_stream(weft_world *world, const weft_chunk *chunk);

/* NULL, which has been logged, unless the call is allowed and the unit alive. */
struct slot *weft__world_slot_to_change(weft_world *world, weft_unit unit, const char *call);

/* NULL, with the last error set, unless the call is allowed and the unit alive. */
const struct table *weft__world_table_to_read(const weft_world *world, weft_unit unit,
                                              const char *call);
/* Before all units are destroyed: those that have a parent, if anyone would hear of the order. With
 * no memory for that they go with the rest. */
void weft__world_destroy_children(weft_world *world);
/* Sets and gives WEFT_NOT_FOUND, or WEFT_INVALID for NULL. */
weft_status weft__module_absent(weft_unit unit, const weft_module *module);
/* Sets and gives WEFT_NOT_FOUND. */
weft_status weft__unit_unknown(weft_unit unit) __attribute__((cold));

#endif
