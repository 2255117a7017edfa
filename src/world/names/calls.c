/* The immediate calls on names. */
#include "world/together.h"
#include "world/world.h"

#include <weft/unit.h>

weft_status weft_rename(weft_world *world, weft_unit unit, const char *name) {
    if (world_calls_together(world)) return weft__rename_together(world, unit, name);
    if (!weft__world_slot_to_change(world, unit, __func__)) return weft_last_status();
    const char *copy = NULL;
    if (weft__store_prepare_name(&world->store, unit, name, &copy) != WEFT_OK)
        return weft__world_report(world);
    weft__names_assign(&world->heap, &world->store.names, unit, copy);
    return WEFT_OK;
}

const char *weft_name(const weft_world *world, weft_unit unit) {
    if (world_calls_together(world) && names_of(&world->store.names, unit))
        return names_of(&world->store.names, unit);
    return weft__world_table_to_read(world, unit, __func__) ? names_of(&world->store.names, unit)
                                                            : NULL;
}

weft_unit weft_find(const weft_world *world, const char *name) {
    if (world_admit(world, __func__) != WEFT_OK) return WEFT_NO_UNIT;
    if (!name) {
        world_null(world, "the name");
        return WEFT_NO_UNIT;
    }
    const weft_unit unit = weft__names_find(&world->store.names, name);
    if (!unit)
        weft__error_format(
            WEFT_NOT_FOUND,
            "no unit is named " NAME ": names come from weft_unit_create and weft_rename", name);
    return unit;
}
