/* Changing one unit, wherever it is. */
#include "links/hierarchy.h"
#include "types/encoding.h"
#include "world/together.h"

#include <weft/commands.h>
#include <weft/messages.h>
#include <weft/unit.h>

uint64_t weft__world_digest(const weft_world *world, const weft_value *values, size_t count) {
    if (!ranks_are_many(&world->ranks)) return 0;
    uint64_t digest = 0;
    for (const weft_value *value = values; value && value < values + count; value++) {
        const struct type *type = types_find(&world->store.types, value->module);
        /* Bytes outside fields may be padding or pointers, and a hook would take too long. */
        const bool comparable =
            type && value->data && value->module->fields && !value->module->save;
        digest = mix64(digest + module_name_key(value->module)) +
                 (comparable ? weft__value_hash(type, value->data) : 0);
    }
    return digest;
}

weft_status weft__world_settle_together(weft_world *world, const struct journal *journal) {
    if (world->holder_alone || (!journal && !world->observers.all.count)) return WEFT_OK;
    bool due = journal || world->contexts.used;
    if (!journal && ranks_any(&world->ranks, "settle observers", &due) != WEFT_OK) {
        weft__sync_point_discard(&world->sync_point);
        return weft__world_report(world);
    }
    if (!due) return WEFT_OK;
    weft__world_begin_callbacks(world);
    const weft_status status =
        weft__sync_point_run(&world->sync_point, journal ? *journal : (struct journal){0});
    weft__world_end_callbacks(world);
    return status;
}

weft_status weft__world_conclude_change(weft_world *world, weft_status status) {
    status = world_conclude(world, status);
    if (!world->ranks.parted) weft__routing_recount(&world->routing);
    return status;
}

static bool holds(const weft_world *world, weft_unit unit) {
    return directory_find(&world->store.directory, unit) != NULL;
}

/* A round, after this rank's own checks. A failure has been logged. */
static weft_status agree_on_unit(weft_world *world, weft_status status, weft_unit unit) {
    struct tally found = {.sums = {holds(world, unit)}};
    status = weft__ranks_agree(&world->ranks, status, "find the unit", &found);
    return world_result(world,
                        status == WEFT_OK && !found.sums[0] ? weft__unit_unknown(unit) : status);
}

/* Goes up from `parent` as far as this rank holds the units. */
static weft_unit climb(const weft_world *world, weft_unit parent, weft_unit child) {
    for (size_t steps = store_unit_count(&world->store); parent != child && holds(world, parent);
         steps--) {
        const void *next = store_value(&world->store, parent, world->links.hierarchy->module);
        parent = next && steps ? link_end(next, 0) : WEFT_NO_UNIT;
    }
    return parent;
}

/* Rounds. Until units are placed, a tree may lie in many regions. */
static weft_status check_parent(weft_world *world, weft_unit child, weft_value value) {
    if (!value.data || !module_is_parent(value.module)) return WEFT_OK;
    const weft_unit parent = link_end(value.data, 0);
    if (!weft__links_notice(&world->links)) return weft__world_report(world);
    struct tally all = {.maxima = {world->links.highest_parent}};
    weft_status status = weft__ranks_agree(&world->ranks, WEFT_OK, "find parents", &all);

    weft_unit ancestor = child <= all.maxima[0] || child == parent ? parent : WEFT_NO_UNIT;
    for (size_t left = weft_world_stats(world).units;
         status == WEFT_OK && left && ancestor && ancestor != child; left--) {
        all = (struct tally){
            .maxima = {holds(world, ancestor) ? climb(world, ancestor, child) : WEFT_NO_UNIT}};
        status = weft__ranks_agree(&world->ranks, WEFT_OK, "climb", &all);
        ancestor = all.maxima[0];
    }
    return world_result(world, status == WEFT_OK && ancestor == child
                                   ? weft__hierarchy_refuse(child, parent)
                                   : status);
}

/* Sets whether the change was made, even if an observer then fails. */
static weft_status change_on_holder(weft_world *world, weft_unit unit, weft_value value,
                                    change_function *change, bool *changed) {
    world->holder_alone = true;
    const weft_status own = holds(world, unit) ? change(world, unit, value) : WEFT_OK;
    world->holder_alone = false;
    const weft_status status = weft__ranks_agree(&world->ranks, own, "change the unit", NULL);
    *changed = status == WEFT_OK;
    return status == WEFT_OK || own != WEFT_OK ? status : weft__world_report(world);
}

weft_status weft__change_together(weft_world *world, const char *call, weft_unit unit,
                                  weft_value value, change_function *change) {
    const weft_status learned =
        weft__types_learn(&world->store.types, value.module) ? WEFT_OK : weft_last_status();
    world_announce(world, call, mix64(unit) + weft__world_digest(world, &value, 1));
    weft_status status = agree_on_unit(world, learned, unit);
    bool changed = false;
    if (status == WEFT_OK) status = check_parent(world, unit, value);
    if (status == WEFT_OK) status = change_on_holder(world, unit, value, change, &changed);

    const bool took_value = changed && value.data && value.module->destroy;
    if (took_value && !holds(world, unit))
        weft__world_destroy_value(world, value.module, owned(value.data));
    if (changed) status = world_settle(world, NULL);
    status = weft__world_conclude_change(world, status);
    return took_value ? WEFT_OK : status;
}

static weft_status destroy_here(weft_world *world, weft_unit unit, weft_value none) {
    (void)none;
    return weft_destroy(world, unit);
}

/* With links it is a sync point, as other ranks' may go with it. */
weft_status weft__destroy_together(weft_world *world, weft_unit unit) {
    world_announce(world, "weft_destroy", unit);
    weft_status status = agree_on_unit(world, WEFT_OK, unit);
    if (status == WEFT_OK && world->links.types.count) {
        struct own_commands own;
        weft__own_commands_begin(&own, &world->contexts, "weft_destroy");
        const bool is_holder = holds(world, unit);
        if (is_holder) weft_cmd_destroy(&own.chunk, unit);
        status = world_settle_own(world, &own, is_holder);
    } else if (status == WEFT_OK) {
        bool changed = false;
        status = change_on_holder(world, unit, (weft_value){0}, destroy_here, &changed);
        if (changed) weft__names_assign(&world->heap, &world->store.names, unit, NULL);
        if (changed) status = world_settle(world, NULL);
    }
    return weft__world_conclude_change(world, status);
}

weft_status weft__rename_together(weft_world *world, weft_unit unit, const char *name) {
    world_announce(world, "weft_rename", mix64(unit) + name_key(name));
    const char *copy = NULL;
    weft_status status = agree_on_unit(world, WEFT_OK, unit);
    if (status == WEFT_OK)
        status = world_result(world, weft__store_prepare_name(&world->store, unit, name, &copy));
    status = world_conclude(world, status);
    if (status == WEFT_OK)
        weft__names_assign(&world->heap, &world->store.names, unit, copy);
    else
        weft__heap_release_text(&world->heap, copy);
    return status;
}

weft_status weft__state_set_together(weft_world *world, weft_unit unit, const char *name) {
    const struct unit_facts facts = weft__ask_holder(world, "weft_state_set", unit, NULL);
    const struct state *state = name ? weft__state_find(&world->store.types, name) : NULL;
    world_announce(world, "weft_state_set", mix64(unit) + name_key(name));
    weft_status status = agree_on_unit(world, WEFT_OK, unit);
    if (status == WEFT_OK && name && !state)
        status = world_result(world, weft__state_unknown(name));
    for (size_t i = 0; status == WEFT_OK && state && i < state->values.count; i++)
        if (!weft__states_agree(facts.state, state, state->values.items[i].value.module))
            status = check_parent(world, unit, state->values.items[i].value);
    if (status != WEFT_OK) return world_conclude(world, status);

    struct own_commands own;
    weft__own_commands_begin(&own, &world->contexts, "weft_state_set");
    const bool is_holder = holds(world, unit);
    if (is_holder) weft__chunk_record_state(&own.context, unit, state);
    return weft__world_conclude_change(world, world_settle_own(world, &own, is_holder));
}

/* Rank 0 sends it, as a system would. */
weft_status weft__post_together(weft_world *world, const uint64_t *frame, weft_unit to,
                                weft_value message) {
    const bool sound = weft__message_check(message.module) == WEFT_OK &&
                       weft__types_learn(&world->store.types, message.module);
    world_announce(world, "weft_post",
                   mix64(mix64(to) + (frame ? *frame : 0)) +
                       weft__world_digest(world, &message, 1));
    if (!sound) return world_conclude(world, weft__world_report(world));

    struct own_commands own;
    weft__own_commands_begin(&own, &world->contexts, "weft_post");
    own.chunk.frame = world->runner.now.frame;
    if (world->ranks.own == 0 && frame) weft_send_at(&own.chunk, *frame, to, message);
    if (world->ranks.own == 0 && !frame) weft_send(&own.chunk, to, message);
    return world_conclude(world, world_settle_own(world, &own, 0));
}

weft_unit weft__clone_together(weft_world *world, weft_unit original, size_t copies) {
    struct store *store = &world->store;
    world_announce(world, "weft_clone", mix64(original) + copies);
    weft_status status =
        copies ? weft__store_check_room(store, copies)
               : error_set(WEFT_INVALID, "0 copies are asked for: ask for at least 1");
    status = agree_on_unit(world, status, original);
    if (status == WEFT_OK && world->links.hierarchy)
        status = weft__runner_settle(&world->runner, (struct placing){.by_leader = true});
    if (status != WEFT_OK) {
        world_conclude(world, status);
        return WEFT_NO_UNIT;
    }

    const weft_unit first = store->next_unit;
    const uint32_t region = store_region_of(store, original);
    const weft_unit first_descendant = *store_counter(store, region);
    const uint64_t applied = weft_world_stats(world).commands_applied;
    struct own_commands own;
    weft__own_commands_begin(&own, &world->contexts, "weft_clone");
    own.callback.spawns = true;
    for (own.context.given_unit = first;
         region != NO_REGION && own.context.given_unit < first + copies; own.context.given_unit++)
        if (!weft_cmd_clone(&own.chunk, original)) break;
    store->next_unit += copies;
    if (weft__world_conclude_change(
            world, world_settle_own(world, &own, region == NO_REGION ? 0 : copies)) == WEFT_OK)
        return first;

    /* Only an observer's commands could have destroyed a copy that was born. */
    if (weft_world_stats(world).commands_applied != applied ||
        weft__ask_holder(world, "weft_clone", first, NULL).alive)
        return WEFT_NO_UNIT;
    *store_counter(store, region) = first_descendant;
    store->next_unit = first;
    weft__locator_reset(&world->routing.locator);
    return WEFT_NO_UNIT;
}
