/* Immediate calls that read and change one unit. */
#include "links/hierarchy.h"
#include "storage/list_space.h"
#include "storage/marks.h"
#include "storage/row.h"
#include "types/notices.h"
#include "world/together.h"

#include <weft/unit.h>

struct slot *weft__world_slot_to_change(weft_world *world, weft_unit unit, const char *call) {
    if (world_admit(world, call) != WEFT_OK) return NULL;
    struct slot *slot = directory_find(&world->store.directory, unit);
    if (!slot) world_result(world, weft__unit_unknown(unit));
    return slot;
}

weft_status weft__module_absent(weft_unit unit, const weft_module *module) {
    if (!module) return weft__module_check(module);
    return error_set(WEFT_NOT_FOUND, UNIT " has no module %.255s: check with weft_has", unit,
                     weft__module_name(module));
}

/* Adds the value's module, or removes it if the unit has it. */
static weft_status toggle(weft_world *world, struct slot *slot, weft_value value) {
    struct store *store = &world->store;
    struct table *from = store_table_at(store, slot->place),
                 *to = weft__store_toggled(store, from, &value.module, 1);
    if (!to || store_reserve_rows(store, to, to->count + 1) != WEFT_OK)
        return weft__world_report(world);
    struct list list = {0};
    if (value.module->item && value.data) {
        if (!weft__list_assign(&store->lists, &list, value)) return weft__world_report(world);
        value.data = &list;
    }
    const size_t old_row = slot->place.row, row = to->count;

    world_notify(world, LEAVING, (struct row_move){from, to, old_row, 1});
    weft__table_set_count(to, row + 1);
    row_copy(to, row, from, old_row);
    const bool added = table_column(to, value.module) != NULL;
    if (added)
        row_write(to, table_row(to, row), &value, 1);
    else
        weft__world_destroy_value(world, value.module, table_value(from, value.module, old_row));
    slot->place = (struct place){to->index, (uint32_t)row};
    world_touch(world, to, *table_units(to, row), 1);
    weft__store_remove_row(store, from, old_row);
    world_notify(world, ENTERING, (struct row_move){from, to, row, 1});

    const weft_status status = world_settle(world, NULL);
    store_collect_lists(store);
    return added && value.module->destroy ? WEFT_OK : status;
}

static void *value_at(const weft_world *world, const struct slot *slot, const weft_module *module) {
    return table_value(store_table_at(&world->store, slot->place), module, slot->place.row);
}

/* A failure has been logged. */
static inline weft_status check_parent(weft_world *world, weft_unit unit, weft_value value) {
    if (!UNLIKELY(value.data && module_is_sound(value.module) && module_is_parent(value.module)))
        return WEFT_OK;
    return world_result(world, weft__hierarchy_check(&world->links, unit, link_end(value.data, 0)));
}

weft_status weft_add(weft_world *world, weft_unit unit, weft_value value) {
    if (world_calls_together(world))
        return weft__change_together(world, __func__, unit, value, weft_add);
    struct slot *slot = weft__world_slot_to_change(world, unit, __func__);
    if (!slot) return weft_last_status();
    if (!value_at(world, slot, value.module))
        return check_parent(world, unit, value) == WEFT_OK ? toggle(world, slot, value)
                                                           : weft_last_status();
    return world_result(world, error_set(WEFT_DUPLICATE,
                                         UNIT " already has module %s: use weft_set to replace it",
                                         unit, value.module->name));
}

weft_status weft_set(weft_world *world, weft_unit unit, weft_value value) {
    if (world_calls_together(world))
        return weft__change_together(world, __func__, unit, value, weft_set);
    struct slot *slot = weft__world_slot_to_change(world, unit, __func__);
    if (!slot) return weft_last_status();
    if (check_parent(world, unit, value) != WEFT_OK) return weft_last_status();
    void *old = value_at(world, slot, value.module);
    if (!old) return toggle(world, slot, value);
    if (value.module->item && !weft__list_assign(&world->store.lists, old, value))
        return weft__world_report(world);
    if (world->store.watched) weft__marks_write_unit(&world->store, unit, value.module);
    if (value.module->ends) weft__links_touch(&world->links, unit, 1);
    store_note_write(&world->store, value.module);
    if (old == value.data || value.module->item) return WEFT_OK;
    weft__world_destroy_value(world, value.module, old);
    value_write(old, value);
    return WEFT_OK;
}

static weft_status remove_module_of(weft_world *world, weft_unit unit, weft_value value) {
    return weft_remove(world, unit, value.module);
}

weft_status weft_remove(weft_world *world, weft_unit unit, const weft_module *module) {
    if (world_calls_together(world))
        return weft__change_together(world, __func__, unit, (weft_value){module, NULL},
                                     remove_module_of);
    struct slot *slot = weft__world_slot_to_change(world, unit, __func__);
    if (!slot) return weft_last_status();
    if (value_at(world, slot, module)) return toggle(world, slot, (weft_value){module, NULL});
    weft__notice_twin(&world->store.types, module, BY_REMOVE);
    return world_result(world, weft__module_absent(unit, module));
}

bool weft_alive(const weft_world *world, weft_unit unit) {
    if (world_admit(world, __func__) != WEFT_OK) return false;
    if (store_is_shared(&world->store)) return weft__ask_holder(world, __func__, unit, NULL).alive;
    return directory_find(&world->store.directory, unit) != NULL;
}

bool weft_has(const weft_world *world, weft_unit unit, const weft_module *module) {
    if (world_admit(world, __func__) != WEFT_OK) return false;
    if (!module) world_result(world, weft__module_check(module));
    const bool has = store_is_shared(&world->store)
                         ? weft__ask_holder(world, __func__, unit, module).has_module
                         : store_value(&world->store, unit, module) != NULL;
    if (!has) weft__notice_twin(&world->store.types, module, BY_HAS);
    return has;
}

/* Sets the last error. A miss is no mistake, so only a NULL module is logged. */
static COLD void *explain_miss(const weft_world *world, weft_unit unit, const weft_module *module) {
    weft__notice_twin(&world->store.types, module, BY_GET);
    if (!module)
        world_result(world, weft__module_check(module));
    else if (directory_find(&world->store.directory, unit))
        weft__module_absent(unit, module);
    else if (store_is_shared(&world->store))
        weft__error_format(WEFT_NOT_FOUND, UNIT " is not on this rank: use weft_fetch, or a system",
                           unit);
    else
        weft__unit_unknown(unit);
    return NULL;
}

static __attribute__((noinline)) void *look_up_fully(const weft_world *world, weft_unit unit,
                                                     const weft_module *module, const char *call) {
    if (world_admit(world, call) != WEFT_OK) return NULL;
    void *value = store_value(&world->store, unit, module);
    return value ? value : explain_miss(world, unit, module);
}

static ALWAYS_INLINE void *look_up(const weft_world *world, weft_unit unit,
                                   const weft_module *module, const char *call) {
    void *value = world_admits(world) ? store_value_quickly(&world->store, unit, module) : NULL;
    return UNLIKELY(!value) ? look_up_fully(world, unit, module, call) : value;
}

void *weft_get_raw(weft_world *world, weft_unit unit, const weft_module *module) {
    void *value = look_up(world, unit, module, "weft_get");
    if (value && UNLIKELY(module->ends)) weft__links_touch(&world->links, unit, 1);
    if (value) store_note_write(&world->store, module);
    if (value && UNLIKELY(world->store.watched))
        weft__marks_write_unit(&world->store, unit, module);
    return value;
}

const void *weft_peek_raw(const weft_world *world, weft_unit unit, const weft_module *module) {
    return look_up(world, unit, module, "weft_peek");
}

const struct table *weft__world_table_to_read(const weft_world *world, weft_unit unit,
                                              const char *call) {
    if (world_admit(world, call) != WEFT_OK) return NULL;
    const struct table *table = store_table_of(&world->store, unit);
    if (!table) weft__unit_unknown(unit);
    return table;
}

const void *weft__world_value_in_state(const weft_world *world, weft_unit unit, const char *state,
                                       const weft_module *module) {
    const struct table *table = store_table_of(&world->store, unit);
    const struct state *from = table ? table->state : NULL,
                       *to = state ? weft__state_find(&world->store.types, state) : NULL;
    const struct state_value *given = weft__state_value_of(to, module);
    const bool left_alone =
        given ? weft__states_agree(from, to, module) : !weft__state_value_of(from, module);
    const void *held = left_alone ? store_value(&world->store, unit, module) : NULL;
    return held || !given ? held : given->value.data;
}

const weft_module *weft__world_state_tag(const weft_world *world, const char *state) {
    const struct state *found = weft__state_find(&world->store.types, state);
    ASSERT(found);
    return &found->tag;
}

size_t weft_modules(const weft_world *world, weft_unit unit, const weft_module **out,
                    size_t capacity) {
    if (world_calls_together(world)) return weft__ask_modules(world, unit, out, capacity);
    const struct table *table = weft__world_table_to_read(world, unit, __func__);
    size_t count = 0;
    for (size_t i = 0; table && i < table->column_count; i++) {
        if (table->columns[i].type->is_state) continue;
        if (out && count < capacity) out[count] = table->columns[i].module;
        count++;
    }
    return count;
}
