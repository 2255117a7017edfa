/* Questions about one unit, wherever it is. */
#include "routing/wire.h"
#include "world/together.h"

#include <weft/unit.h>

struct unit_facts weft__ask_holder(const weft_world *world, const char *call, weft_unit unit,
                                   const weft_module *module) {
    enum { ALIVE, HAS_MODULE, STATE };
    const struct store *store = &world->store;
    const struct table *table = store_table_of(store, unit);
    struct tally told = {
        .sums = {table != NULL, table && table_column(table, module),
                 table && table->state ? types_find(&store->types, &table->state->tag)->key : 0}};
    world_announce(world, call, mix64(unit) + module_name_key(module));
    if (weft__runner_conclude(&world->runner, WEFT_OK, &told) != WEFT_OK)
        return (struct unit_facts){0};
    return (struct unit_facts){told.sums[ALIVE], told.sums[HAS_MODULE],
                               state_of_type(types_find_key(&store->types, told.sums[STATE]))};
}

/* Rounds that give all ranks what the holder has put in its parcel to itself. */
static weft_status tell_all(struct ranks *ranks, const char *call) {
    weft__parcel_to_all(ranks);
    return weft__ranks_exchange(ranks, call, NULL);
}

size_t weft__ask_modules(const weft_world *world, weft_unit unit, const weft_module **out,
                         size_t capacity) {
    struct ranks *ranks = world->store.ranks;
    if (!weft__ask_holder(world, "weft_modules", unit, NULL).alive) {
        if (!ranks->parted) weft__unit_unknown(unit);
        return 0;
    }
    const struct table *table = store_table_of(&world->store, unit);
    for (size_t i = 0; table && i < table->column_count; i++)
        if (!type_is_marker(table->columns[i].type))
            parcel_put_number(ranks, ranks->own, table->columns[i].type->key);
    if (world_conclude(world, world_result(world, tell_all(ranks, "weft_modules"))) != WEFT_OK)
        return 0;

    size_t count = 0;
    WHILE_ARRIVED(reading, ranks) {
        const struct type *type = weft__wire_take_type(&reading, &world->store.types);
        if (type && out && count < capacity) out[count] = type->module;
        count += type != NULL;
    }
    return count;
}

/* Every rank, the holder too, makes its copy from the parcel. It is staged, since `out` must stay
 * as it is if another rank fails. */
static weft_status fetch_from_holder(weft_world *world, weft_unit unit, const struct type *type,
                                     void *out) {
    struct ranks *ranks = &world->ranks;
    const weft_module *module = type->module;
    const void *held = store_value(&world->store, unit, module);
    struct value_array copy = {0};
    weft__world_begin_callbacks(world);
    if (held) weft__wire_put(ranks, ranks->own, type, held);
    weft_status status = weft__value_array_reserve(&world->heap, &copy, module, 0, 1)
                             ? tell_all(ranks, "weft_fetch")
                             : WEFT_NO_MEMORY;
    if (status == WEFT_OK)
        status = weft__wire_take((struct reading[]){ranks_reading(ranks, 0)}, type, copy.bytes);
    const bool taken = status == WEFT_OK;
    if (taken && module->item &&
        !weft__list_detach(&world->store.lists, 0, module, (struct list *)(void *)copy.bytes))
        status = WEFT_NO_MEMORY;

    status = world_conclude(world, world_result(world, status));
    if (status == WEFT_OK)
        memcpy(out, copy.bytes, module->size);
    else if (taken)
        weft__values_destroy(module, copy.bytes, 1);
    weft__world_end_callbacks(world);
    weft__value_array_free(&world->heap, &copy);
    return status;
}

static weft_status fetch_here(weft_world *world, weft_unit unit, const weft_module *module,
                              void *out) {
    weft__world_begin_callbacks(world);
    const weft_status status =
        weft__values_copy(module, out, store_value(&world->store, unit, module), 0, 1);
    weft__world_end_callbacks(world);
    return world_result(world, status);
}

/* A miss is no mistake, and is not logged. */
weft_status weft_fetch(weft_world *world, weft_unit unit, const weft_module *module, void *out) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!module || (!out && module->size))
        return world_null(world, module ? "the place to copy to" : "the module type");
    if (weft__module_check_copyable(module) != WEFT_OK) return weft__world_report(world);

    const struct unit_facts facts = weft__ask_holder(world, __func__, unit, module);
    if (world->ranks.parted) return weft_last_status();
    if (!facts.alive) return weft__unit_unknown(unit);
    if (!facts.has_module) return weft__module_absent(unit, module);
    if (!module->size) return WEFT_OK;
    return store_is_shared(&world->store)
               ? fetch_from_holder(world, unit, types_find(&world->store.types, module), out)
               : fetch_here(world, unit, module, out);
}
