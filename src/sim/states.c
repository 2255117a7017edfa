#include "sim/states.h"

#include "chunk/record.h"
#include "world/notify.h"

#include <weft/states.h>

struct states {
    struct attachment attachment;
    ARRAY(struct state *) of_units;
    ARRAY(struct world_state *) of_world;
    const struct world_state *current;
};

static void world_state_destroy(struct heap *heap, struct world_state *state) {
    for (size_t i = 0; i < state->systems.count; i++)
        weft__heap_release_text(heap, state->systems.items[i]);
    array_free(heap, &state->systems);
    weft__heap_release_text(heap, state->name);
    weft__heap_release(heap, state, sizeof *state);
}

static void destroy_states(weft_world *world, struct attachment *attachment) {
    struct states *states = CONTAINER_OF(attachment, struct states, attachment);
    for (size_t i = 0; i < states->of_units.count; i++)
        weft__state_destroy(&world->heap, states->of_units.items[i]);
    for (size_t i = 0; i < states->of_world.count; i++)
        world_state_destroy(&world->heap, states->of_world.items[i]);
    array_free(&world->heap, &states->of_units);
    array_free(&world->heap, &states->of_world);
    weft__heap_release(&world->heap, states, sizeof *states);
}

/* NULL until a state is defined. */
static struct states *states_of(const weft_world *world) {
    struct attachment *attachment = weft__world_attachment(world, destroy_states);
    return attachment ? CONTAINER_OF(attachment, struct states, attachment) : NULL;
}

static struct states *get_states(weft_world *world) {
    struct states *states = states_of(world);
    if (states || !(states = weft__heap_allocate(&world->heap, sizeof *states))) return states;
    states->attachment.destroy = destroy_states;
    weft__world_attach(world, &states->attachment);
    return states;
}

static weft_status add_unit_state(weft_world *world, const char *name, const weft_value *values,
                                  size_t count) {
    if (weft__check_name(name, "a state") != WEFT_OK || check_module_count(count) != WEFT_OK)
        return weft_last_status();
    if (count && !values) return error_null("weft_state_add", "the array of values");
    if (weft__state_find(&world->store.types, name))
        return error_set(WEFT_DUPLICATE,
                         "there is already a state " NAME ": give this one another name", name);
    struct states *states = get_states(world);
    if (!states || !array_make_room(&world->heap, &states->of_units)) return WEFT_NO_MEMORY;
    weft__world_begin_callbacks(world);
    struct state *state = weft__state_create(&world->store.types, name, values, count);
    weft__world_end_callbacks(world);
    if (!state) return weft_last_status();
    array_push(&states->of_units, state);
    return WEFT_OK;
}

weft_status weft_state_add_values(weft_world *world, const char *name, const weft_value *values,
                                  size_t count) {
    const weft_status status = world_admit(world, "weft_state_add");
    return status == WEFT_OK ? world_result(world, add_unit_state(world, name, values, count))
                             : status;
}

/* It is a sync point of one command, which the statistics leave out. */
weft_status weft_state_set(weft_world *world, weft_unit unit, const char *name) {
    weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!store_table_of(&world->store, unit)) return world_result(world, weft__unit_unknown(unit));
    const struct state *state = name ? weft__state_find(&world->store.types, name) : NULL;
    if (name && !state) return world_result(world, weft__state_unknown(name));

    struct journal *journal = NULL;
    const uint64_t applied = world->sync.applied;
    weft__chunk_record_state(
        &(struct chunk_context){.callback = &(struct callback){.role = ROLE_CALL, .name = __func__},
                                .contexts = &world->contexts,
                                .thread = world->contexts.items,
                                .journal = &journal},
        unit, state);
    status = world_settle(world, journal);
    if (world->sync.applied > applied) world->sync.applied--;
    return status;
}

const char *weft_state(const weft_world *world, weft_unit unit) {
    const struct table *table = weft__world_table_to_read(world, unit, __func__);
    return table ? state_name(table->state) : NULL;
}

static const struct state *state_to_read(const weft_world *world, const char *name,
                                         const char *call) {
    return world_admit(world, call) == WEFT_OK && name ? weft__state_find(&world->store.types, name)
                                                       : NULL;
}

bool weft_state_exists(const weft_world *world, const char *name) {
    return state_to_read(world, name, __func__) != NULL;
}

size_t weft_state_values(const weft_world *world, const char *name, weft_value *out,
                         size_t capacity) {
    const struct state *state = state_to_read(world, name, __func__);
    if (!state) return 0;
    for (size_t i = 0; out && i < min_size(capacity, state->values.count); i++)
        out[i] = state->values.items[i].value;
    return state->values.count;
}

const struct world_state *weft__world_state_find(const weft_world *world, const char *name) {
    const struct states *states = states_of(world);
    for (size_t i = 0; states && name && i < states->of_world.count; i++)
        if (strcmp(states->of_world.items[i]->name, name) == 0) return states->of_world.items[i];
    return NULL;
}

weft_status weft__world_state_unknown(const char *name) {
    return error_set(WEFT_NOT_FOUND,
                     "there is no world state " NAME ": define it with weft_world_state_add", name);
}

const char *weft__world_state_name(const weft_world *world) {
    const struct states *states = states_of(world);
    return states && states->current ? states->current->name : NULL;
}

void weft__world_state_assume(weft_world *world, const struct world_state *state) {
    if (states_of(world)) states_of(world)->current = state;
}

static weft_status check_world_state(const weft_world *world, const char *name,
                                     const char *const *systems, size_t count) {
    const weft_status status = weft__check_name(name, "a world state");
    if (status != WEFT_OK) return status;
    if (weft__world_state_find(world, name))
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
    struct states *states = get_states(world);
    struct world_state *state = states && array_make_room(heap, &states->of_world)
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
    array_push(&states->of_world, state);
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
    const struct world_state *state = weft__world_state_find(world, name);
    if (name && !state) return world_result(world, weft__world_state_unknown(name));
    const struct states *states = states_of(world);
    for (size_t i = 0; states && i < states->of_world.count; i++)
        if (states->of_world.items[i] != state)
            enable_systems(world, states->of_world.items[i], false);
    enable_systems(world, state, true);
    weft__world_state_assume(world, state);
    return WEFT_OK;
}

const char *weft_world_state(const weft_world *world) {
    return world_admit(world, __func__) == WEFT_OK ? weft__world_state_name(world) : NULL;
}

bool weft_world_state_exists(const weft_world *world, const char *name) {
    return world_admit(world, __func__) == WEFT_OK && weft__world_state_find(world, name);
}
