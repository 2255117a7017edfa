/* The public calls on the states of units. */

#include "chunk/record.h"
#include "links/hierarchy.h"
#include "world/together.h"

#include <weft/states.h>

typedef ARRAY(struct state *) unit_states;

static void release_states(weft_world *world, void *state) {
    unit_states *states = state;
    for (size_t i = 0; i < states->count; i++) weft__state_destroy(&world->heap, states->items[i]);
    array_free(&world->heap, states);
}

static const struct attachment_kind kind = {"unit states", sizeof(unit_states),
                                            .release = release_states};

/* For a state that another rank has failed to add. */
static void forget_last_state(weft_world *world) {
    unit_states *states = world_attachment(world, &kind);
    struct state *state = states->items[--states->count];
    weft__types_forget(&world->store.types, &state->tag);
    world->store.types.state_count--;
    weft__world_begin_callbacks(world);
    weft__state_destroy(&world->heap, state);
    weft__world_end_callbacks(world);
}

static weft_status add_unit_state(weft_world *world, const char *name, const weft_value *values,
                                  size_t count) {
    if (weft__check_name(name, "a state") != WEFT_OK || check_module_count(count) != WEFT_OK)
        return weft_last_status();
    if (count && !values) return error_null("weft_state_add", "the array of values");
    if (weft__state_find(&world->store.types, name))
        return error_set(WEFT_DUPLICATE,
                         "there is already a state " NAME ": give this one another name", name);
    unit_states *states = weft__world_attach(world, &kind);
    if (!states || !array_make_room(&world->heap, states)) return WEFT_NO_MEMORY;
    weft__world_begin_callbacks(world);
    struct state *state = weft__state_create(&world->store.types, name, values, count);
    weft__world_end_callbacks(world);
    if (!state) return weft_last_status();
    array_push(states, state);
    return WEFT_OK;
}

weft_status weft_state_add_values(weft_world *world, const char *name, const weft_value *values,
                                  size_t count) {
    const weft_status status = world_admit(world, "weft_state_add");
    if (status != WEFT_OK) return status;
    const weft_status own = add_unit_state(world, name, values, count);
    const weft_status agreed = world_agree(world, own, "weft_state_add", name_key(name));
    if (own == WEFT_OK && agreed != WEFT_OK) forget_last_state(world);
    return agreed;
}

/* A parent that both states give is left alone, and so makes no cycle. */
static weft_status check_parent(weft_world *world, weft_unit unit, const struct state *state) {
    for (size_t i = 0; state && i < state->values.count; i++) {
        const weft_value value = state->values.items[i].value;
        if (module_is_parent(value.module) &&
            !weft__states_agree(store_table_of(&world->store, unit)->state, state, value.module))
            return weft__hierarchy_check(&world->links, unit, link_end(value.data, 0));
    }
    return WEFT_OK;
}

/* It is a sync point of one command, which the statistics leave out. */
weft_status weft_state_set(weft_world *world, weft_unit unit, const char *name) {
    if (world_calls_together(world)) return weft__state_set_together(world, unit, name);
    weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!store_table_of(&world->store, unit)) return world_result(world, weft__unit_unknown(unit));
    const struct state *state = name ? weft__state_find(&world->store.types, name) : NULL;
    if (name && !state) return world_result(world, weft__state_unknown(name));
    if (check_parent(world, unit, state) != WEFT_OK) return weft__world_report(world);

    struct own_commands own;
    weft__own_commands_begin(&own, &world->contexts, __func__);
    weft__chunk_record_state(&own.context, unit, state);
    return world_settle_own(world, &own, 1);
}

const char *weft_state(const weft_world *world, weft_unit unit) {
    if (world_calls_together(world) && store_is_shared(&world->store))
        return state_name(weft__ask_holder(world, __func__, unit, NULL).state);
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
