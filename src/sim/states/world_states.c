/* The world's own states: the public calls, and the section that holds the current one. */
#include "section/difference.h"
#include "section/section.h"
#include "world/world.h"

#include <weft/states.h>

/* A system's name, kept once however many states list it. */
struct listed_system {
    const char *name;
    bool in_a_state; /* false if the state that brought it could not be added */
};

/* A named set of systems. */
struct world_state {
    const char *name;
    struct map systems; /* by the address of each listed_system that it has */
};

struct states {
    struct map by_name, systems_by_name;
    const struct world_state *current;
};

static void world_state_destroy(struct heap *heap, struct world_state *state) {
    if (!state) return;
    weft__map_free(heap, &state->systems);
    weft__heap_release_text(heap, state->name);
    weft__heap_release(heap, state, sizeof *state);
}

static void listed_system_destroy(struct heap *heap, struct listed_system *listed) {
    if (listed) weft__heap_release_text(heap, listed->name);
    weft__heap_release(heap, listed, sizeof *listed);
}

static void release_states(weft_world *world, void *state) {
    struct states *states = state;
    struct heap *heap = &world->heap;
    for (size_t i = 0; i < states->by_name.capacity; i++)
        world_state_destroy(heap, (struct world_state *)states->by_name.entries[i].value);
    for (size_t i = 0; i < states->systems_by_name.capacity; i++)
        listed_system_destroy(heap,
                              (struct listed_system *)states->systems_by_name.entries[i].value);
    weft__map_free(heap, &states->by_name);
    weft__map_free(heap, &states->systems_by_name);
}

static const struct attachment_kind kind = {"world states", sizeof(struct states),
                                            .release = release_states};

/* NULL until a state is defined. */
static struct states *states_of(const weft_world *world) {
    return world_attachment(world, &kind);
}

static const struct world_state *world_state_find(const weft_world *world, const char *name) {
    const struct states *states = states_of(world);
    if (!states || !name) return NULL;
    return weft__map_find_named(&states->by_name, name, offsetof(struct world_state, name));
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
        const struct system *system = weft__systems_find(&world->systems, systems[i]);
        if (!system || weft__system_is_unmet(system)) return weft__system_unknown(systems[i]);
    }
    return WEFT_OK;
}

/* NULL: no memory. */
static struct listed_system *get_listed(struct heap *heap, struct map *by_name, const char *name) {
    struct listed_system *listed =
        weft__map_find_named(by_name, name, offsetof(struct listed_system, name));
    if (listed || !weft__map_reserve(heap, by_name, 1)) return listed;
    listed = weft__heap_allocate(heap, sizeof *listed);
    if (listed) listed->name = weft__heap_copy_text(heap, name);
    if (!listed || !listed->name) {
        listed_system_destroy(heap, listed);
        return NULL;
    }
    weft__map_insert(by_name, weft__map_text_key(name), (uintptr_t)listed);
    return listed;
}

static bool list_systems(struct heap *heap, struct states *states, struct world_state *state,
                         const char *const *systems, size_t count) {
    if (!weft__map_reserve(heap, &state->systems, count)) return false;
    for (size_t i = 0; i < count; i++) {
        const struct listed_system *listed = get_listed(heap, &states->systems_by_name, systems[i]);
        if (!listed) return false;
        weft__map_count_up(&state->systems, (uintptr_t)listed);
    }
    return true;
}

/* With room for it among the states. NULL: a failure. */
static struct world_state *world_state_create(weft_world *world, const char *name,
                                              const char *const *systems, size_t count) {
    if (check_world_state(world, name, systems, count) != WEFT_OK) return NULL;
    struct heap *heap = &world->heap;
    struct states *states = weft__world_attach(world, &kind);
    if (!states || !weft__map_reserve(heap, &states->by_name, 1)) return NULL;
    struct world_state *state = weft__heap_allocate(heap, sizeof *state);
    if (state) state->name = weft__heap_copy_text(heap, name);
    if (state && state->name && list_systems(heap, states, state, systems, count)) return state;
    world_state_destroy(heap, state);
    return NULL;
}

static void world_state_enter(struct states *states, const struct world_state *state) {
    for (size_t i = 0; i < state->systems.capacity; i++) {
        const struct map_entry entry = state->systems.entries[i];
        if (entry.value) ((struct listed_system *)entry.key)->in_a_state = true;
    }
    weft__map_insert(&states->by_name, weft__map_text_key(state->name), (uintptr_t)state);
}

weft_status weft_world_state_add(weft_world *world, const char *name, const char *const *systems,
                                 size_t count) {
    weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    struct world_state *state = world_state_create(world, name, systems, count);
    status = world_agree(world, state ? WEFT_OK : weft_last_status(), __func__, name_key(name));
    if (state && status == WEFT_OK)
        world_state_enter(states_of(world), state);
    else
        world_state_destroy(&world->heap, state);
    return status;
}

/* Of the systems that any state lists, only those of `state` stay enabled. One that has been
 * removed since is passed over. */
static void enable_systems(weft_world *world, const struct world_state *state) {
    const struct states *states = states_of(world);
    for (size_t i = 0; states && i < states->systems_by_name.capacity; i++) {
        const struct listed_system *listed =
            (const struct listed_system *)states->systems_by_name.entries[i].value;
        if (!listed || !listed->in_a_state) continue;
        struct system *system = weft__systems_find(&world->systems, listed->name);
        if (system)
            weft__system_set_enabled(system, state && map_get(&state->systems, (uintptr_t)listed));
    }
}

weft_status weft_world_state_set(weft_world *world, const char *name) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    const struct world_state *state = world_state_find(world, name);
    if (name && !state) return world_result(world, world_state_unknown(name));
    enable_systems(world, state);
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
    "world state", write_all,       write_all, differs, sizeof(struct world_state *),
    prepare,       .commit = commit};
