/* The world's own states: the public calls, and the section that holds the current one. */
#include "section/difference.h"
#include "section/section.h"
#include "world/world.h"

#include <weft/states.h>

/* A named set of systems. */
struct world_state {
    const char *name;
    ARRAY(const char *) systems;
};

struct states {
    ARRAY(struct world_state *) all;
    const struct world_state *current;
};

static void world_state_destroy(struct heap *heap, struct world_state *state) {
    for (size_t i = 0; i < state->systems.count; i++)
        weft__heap_release_text(heap, state->systems.items[i]);
    array_free(heap, &state->systems);
    weft__heap_release_text(heap, state->name);
    weft__heap_release(heap, state, sizeof *state);
}

static void release_states(weft_world *world, void *state) {
    struct states *states = state;
    for (size_t i = 0; i < states->all.count; i++)
        world_state_destroy(&world->heap, states->all.items[i]);
    array_free(&world->heap, &states->all);
}

static const struct attachment_kind kind = {"world states", sizeof(struct states),
                                            .release = release_states};

/* NULL until a state is defined. */
static struct states *states_of(const weft_world *world) {
    return world_attachment(world, &kind);
}

static const struct world_state *world_state_find(const weft_world *world, const char *name) {
    const struct states *states = states_of(world);
    for (size_t i = 0; states && name && i < states->all.count; i++)
        if (strcmp(states->all.items[i]->name, name) == 0) return states->all.items[i];
    return NULL;
}

static weft_status world_state_unknown(const char *name) {
    return error_set(WEFT_NOT_FOUND,
                     "there is no world state " NAME ": define it with weft_world_state_add", name);
}

static const char *world_state_name(const weft_world *world) {
    const struct states *states = states_of(world);
    return states && states->current ? states->current->name : NULL;
}

static void world_state_assume(weft_world *world, const struct world_state *state) {
    if (states_of(world)) states_of(world)->current = state;
}

static weft_status check_world_state(const weft_world *world, const char *name,
                                     const char *const *systems, size_t count) {
    const weft_status status = weft__check_name(name, "a world state");
    if (status != WEFT_OK) return status;
    if (world_state_find(world, name))
        return error_set(WEFT_DUPLICATE,
                         "there is already a world state " NAME ": give this one another name",
                         name);
    if (count > WEFT_MAX_SYSTEMS)
        return error_set(WEFT_LIMIT, "world state " NAME " lists %zu systems: the limit is %d",
                         name, count, WEFT_MAX_SYSTEMS);
    for (size_t i = 0; i < count; i++) {
        if (!systems || !systems[i])
            return error_null("weft_world_state_add", "the name of a system");
        if (!weft__systems_find(&world->systems, systems[i]))
            return weft__system_unknown(systems[i]);
    }
    return WEFT_OK;
}

static weft_status add_world_state(weft_world *world, const char *name, const char *const *systems,
                                   size_t count) {
    struct heap *heap = &world->heap;
    struct states *states = weft__world_attach(world, &kind);
    struct world_state *state = states && array_make_room(heap, &states->all)
                                    ? weft__heap_allocate(heap, sizeof *state)
                                    : NULL;
    if (!state) return WEFT_NO_MEMORY;
    bool copied = (state->name = weft__heap_copy_text(heap, name)) &&
                  array_reserve(heap, &state->systems, count);
    for (size_t i = 0; copied && i < count; i++)
        copied = array_push(&state->systems, weft__heap_copy_text(heap, systems[i])) != NULL;
    if (!copied) {
        world_state_destroy(heap, state);
        return WEFT_NO_MEMORY;
    }
    array_push(&states->all, state);
    return WEFT_OK;
}

weft_status weft_world_state_add(weft_world *world, const char *name, const char *const *systems,
                                 size_t count) {
    weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    status = check_world_state(world, name, systems, count);
    return world_result(world,
                        status == WEFT_OK ? add_world_state(world, name, systems, count) : status);
}

/* Those that have been removed since are passed over. */
static void enable_systems(weft_world *world, const struct world_state *state, bool enabled) {
    for (size_t i = 0; state && i < state->systems.count; i++) {
        struct system *system = weft__systems_find(&world->systems, state->systems.items[i]);
        if (system) weft__system_set_enabled(system, enabled);
    }
}

weft_status weft_world_state_set(weft_world *world, const char *name) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const struct world_state *state = world_state_find(world, name);
    if (name && !state) return world_result(world, world_state_unknown(name));
    const struct states *states = states_of(world);
    for (size_t i = 0; states && i < states->all.count; i++)
        if (states->all.items[i] != state) enable_systems(world, states->all.items[i], false);
    enable_systems(world, state, true);
    world_state_assume(world, state);
    return WEFT_OK;
}

const char *weft_world_state(const weft_world *world) {
    return world_admit(world, __func__) == WEFT_OK ? world_state_name(world) : NULL;
}

bool weft_world_state_exists(const weft_world *world, const char *name) {
    return world_admit(world, __func__) == WEFT_OK && world_state_find(world, name);
}

static void write_all(const weft_world *world, struct writer *writer) {
    write_text(writer, world_state_name(world));
}

static bool differs(const weft_world *a, const weft_world *b, FILE *out) {
    const char *first = world_state_name(a), *second = world_state_name(b);
    return weft__texts_differ(first, second) &&
           weft__say_text(out, "the world's state: " NAME " against " NAME "\n", first ? first : "",
                          second ? second : "");
}

static void prepare(weft_world *world, struct reader *reader, void *staged) {
    const struct world_state **state = staged;
    struct text name;
    if (!*weft__read_text(reader, &name)) return;
    *state = world_state_find(world, name.bytes);
    if (!*state) weft__reader_check(reader, world_state_unknown(name.bytes));
}

/* Which systems are enabled is in a section of its own. */
static void commit(weft_world *world, void *staged) {
    world_state_assume(world, *(const struct world_state **)staged);
}

const struct section weft__world_state_section = {
    "world state", write_all, write_all, differs, sizeof(struct world_state *),
    prepare,       commit,    NULL};
