/* Keeping track of which ends the links have. */
#include "links/links.h"
#include "links/foreign_ends.h"
#include "links/hierarchy.h"

static struct store *store_of(const struct links *links) {
    return links->families->store;
}

struct link_type *weft__links_find(const struct links *links, const weft_module *module) {
    for (size_t i = 0; i < links->types.count; i++)
        if (links->types.items[i]->module == module) return links->types.items[i];
    return NULL;
}

bool weft__links_learn(struct links *links, const weft_module *module) {
    if (!module->ends || weft__links_find(links, module)) return true;
    struct store *store = store_of(links);
    struct link_type learned = {.module = module, .by_end.type = &weft__id_module};
    learned.family = weft__families_with(links->families, module);
    if (!learned.family || !array_make_room(store->heap, &links->types)) return false;
    struct link_type *type = weft__heap_allocate(store->heap, sizeof *type);
    learned.noticed =
        type ? weft__store_add_hidden(store, module, module->ends * sizeof(weft_unit)) : NULL;
    if (!learned.noticed) {
        weft__heap_release(store->heap, type, sizeof *type);
        return false;
    }
    *type = learned;
    array_push(&links->types, type);
    if (module_is_parent(module)) links->hierarchy = type;
    return true;
}

static void touch_everything(struct links *links) {
    for (size_t i = 0; i < links->types.count; i++) links->types.items[i]->written = true;
    links->touched.count = 0;
    links->dirty = links->types.count > 0;
}

void weft__links_reset(struct links *links) {
    touch_everything(links);
    links->orphans.count = links->adoptions.count = 0;
    links->highest_parent = WEFT_NO_UNIT;
    links->indexed = links->watched = false;
}

void weft__links_trim(struct links *links) {
    struct heap *heap = store_of(links)->heap;
    if (links->touched.count) touch_everything(links);
    links->indexed = false;
    array_free(heap, &links->touched);
    weft__id_map_free(heap, &links->first_dependants);
    array_free(heap, &links->dependants);
    weft__id_map_free(heap, &links->fates);
    array_free(heap, &links->dying);
    array_free(heap, &links->losing);
    if (!links->adoptions.count) array_free(heap, &links->adoptions);
    array_free(heap, &links->descents);
    weft__map_free(heap, &links->named);
    weft__map_free(heap, &links->copies);
    array_free(heap, &links->tree);
    weft__map_free(heap, &links->dying_children);
    array_free(heap, &links->waiting);
    array_free(heap, &links->deaths);

    weft__map_free(heap, &links->watchers);
    array_free(heap, &links->heard);
    links->watched = false;
    for (size_t i = 0; i < links->types.count; i++) {
        weft__mailbox_free(heap, &links->types.items[i]->by_end);
        links->types.items[i]->by_end_version = 0;
    }
}

void weft__links_free(struct links *links) {
    struct heap *heap = store_of(links)->heap;
    weft__links_trim(links);
    for (size_t i = 0; i < links->types.count; i++)
        weft__heap_release(heap, links->types.items[i], sizeof(struct link_type));
    array_free(heap, &links->types);
    array_free(heap, &links->orphans);
    array_free(heap, &links->adoptions);
}

void weft__links_touch_type(struct links *links, const weft_module *module) {
    weft__links_find(links, module)->written = links->dirty = true;
}

/* Once there are more ranges than units, or no memory, it is as good to look at every link. */
void weft__links_touch(struct links *links, weft_unit first, size_t count) {
    struct store *store = store_of(links);
    const size_t ranges = links->touched.count;
    links->dirty = true;
    if (ranges &&
        links->touched.items[ranges - 1].first + links->touched.items[ranges - 1].count == first)
        links->touched.items[ranges - 1].count += count;
    else if (links->touched.count <= store_unit_count(store) &&
             array_make_room(store->heap, &links->touched))
        array_push(&links->touched, ((struct unit_range){first, count}));
    else
        touch_everything(links);
}

void weft__links_touch_commands(struct links *links, const struct sync *sync) {
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (size_t i = 0; part->segment->links && i < part->segment->count; i++)
            if (part->entries[i].command->count)
                weft__links_touch(links, part->entries[i].command->unit, 1);
}

bool weft__links_add_dependant(struct links *links, weft_unit end, weft_unit unit) {
    struct heap *heap = store_of(links)->heap;
    if (end == WEFT_NO_UNIT) return true;
    if (links->dependants.count == UINT32_MAX) {
        weft__error_format(WEFT_NO_MEMORY, "the index of links is full: the limit is 2^31 ends");
        return false;
    }
    uint32_t *first = array_make_room(heap, &links->dependants)
                          ? weft__id_map_at(heap, &links->first_dependants, end)
                          : NULL;
    if (!first) return false;
    array_push(&links->dependants, ((struct dependant){unit, *first}));
    *first = (uint32_t)links->dependants.count;
    return true;
}

/* The hidden column is written last, so that after a failure the link is looked at again. */
static bool notice_link(struct links *links, struct link_type *type, weft_unit unit,
                        const void *value, void *noticed) {
    struct store *store = store_of(links);
    bool orphaned = false;
    for (size_t i = 0; i < type->module->ends; i++) {
        const weft_unit end = link_end(value, i);
        if (end == link_end(noticed, i) || end == WEFT_NO_UNIT) continue;
        orphaned |= !directory_find(&store->directory, end);
        if (links->indexed && type != links->hierarchy &&
            !weft__links_add_dependant(links, end, unit))
            return false;
    }
    if (orphaned && !array_make_room(store->heap, &links->orphans)) return false;
    if (orphaned) array_push(&links->orphans, unit);
    if (type == links->hierarchy) {
        if (!array_make_room(store->heap, &links->adoptions)) return false;
        array_push(&links->adoptions, (struct adoption){.unit = unit});
        return true;
    }
    memcpy(noticed, value, type->noticed->size);
    type->version++;
    return true;
}

static bool notice_rows(struct links *links, struct link_type *type, const struct table *table,
                        size_t begin, size_t end) {
    const struct column *values = table_column(table, type->module);
    const struct column *hidden = table_column(table, type->noticed);
    for (size_t row = begin; values && row < end; row++) {
        const void *value = table_cell(table, values, row);
        void *noticed = table_cell(table, hidden, row);
        if (memcmp(value, noticed, hidden->size) != 0 &&
            !notice_link(links, type, *table_units(table, row), value, noticed))
            return false;
    }
    return true;
}

static bool notice_unit(struct links *links, weft_unit unit) {
    const struct slot *slot = directory_find(&store_of(links)->directory, unit);
    const struct table *table = slot ? store_table_at(store_of(links), slot->place) : NULL;
    for (size_t i = 0; table && table->has_links && i < table->column_count; i++) {
        const weft_module *module = table->columns[i].module;
        if (module->ends && !notice_rows(links, weft__links_find(links, module), table,
                                         slot->place.row, slot->place.row + 1))
            return false;
    }
    return true;
}

static bool notice_type(struct links *links, struct link_type *type) {
    struct table_list *list = &type->family->list;
    weft__table_list_update(list);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        if (!notice_rows(links, type, table, 0, table->count)) return false;
    }
    type->written = false;
    return true;
}

/* Entries are only ever added to it. */
static void drop_stale_index(struct links *links) {
    size_t ends = 0;
    for (size_t i = 0; i < links->types.count; i++)
        ends += links->types.items[i]->family->list.rows * links->types.items[i]->module->ends;
    if (links->dependants.count > 2 * ends + 64) links->indexed = false;
}

bool weft__links_notice(struct links *links) {
    if (links->contexts->links_written) touch_everything(links);
    links->contexts->links_written = false;
    if (!links->dirty) return true;
    drop_stale_index(links);
    for (size_t i = 0; i < links->types.count; i++)
        if (links->types.items[i]->written && !notice_type(links, links->types.items[i]))
            return false;
    for (const struct unit_range *range = links->touched.items; range < array_end(&links->touched);
         range++)
        for (size_t i = 0; i < range->count; i++)
            if (!notice_unit(links, range->first + i)) return false;
    if (links->adoptions.count) weft__hierarchy_adopt(links);
    links->touched.count = 0;
    links->dirty = links->orphans.count > 0;
    return true;
}

bool weft__links_each_end(struct links *links, struct link_type *type, end_action *act) {
    struct table_list *list = &type->family->list;
    weft__table_list_update(list);
    for (size_t t = 0; t < list->occupied.count; t++) {
        const struct table *table = list->occupied.items[t].table;
        const struct column *hidden = table_column(table, type->noticed);
        for (size_t row = 0; row < table->count; row++) {
            const weft_unit *ends = table_cell(table, hidden, row);
            for (size_t i = 0; i < type->module->ends; i++) {
                size_t first = 0;
                while (ends[first] != ends[i]) first++;
                if (first == i && ends[i] && !act(links, type, ends[i], *table_units(table, row)))
                    return false;
            }
        }
    }
    return true;
}

static bool index_end(struct links *links, struct link_type *type, weft_unit end, weft_unit unit) {
    (void)type;
    return weft__links_add_dependant(links, end, unit);
}

bool weft__links_build_index(struct links *links) {
    if (links->indexed) return true;
    weft__id_map_clear(store_of(links)->heap, &links->first_dependants, links->dependants.count);
    links->dependants.count = 0;
    for (size_t i = 0; i < links->types.count; i++)
        if (!weft__links_each_end(links, links->types.items[i], index_end)) return false;
    links->indexed = true;
    return true;
}

bool weft__links_index(struct links *links) {
    drop_stale_index(links);
    return weft__links_notice(links) && weft__links_build_index(links);
}

static bool has_end(const struct links *links, weft_unit unit, weft_unit end) {
    for (size_t i = 0; i < links->types.count; i++) {
        const struct link_type *type = links->types.items[i];
        const weft_unit *ends = store_value(store_of(links), unit, type->noticed);
        for (size_t k = 0; ends && k < type->module->ends; k++)
            if (ends[k] == end) return true;
    }
    return false;
}

bool weft__links_have_dependant(const struct links *links, weft_unit end) {
    for (size_t next = id_map_get(&links->first_dependants, end); next;
         next = links->dependants.items[next - 1].next)
        if (has_end(links, links->dependants.items[next - 1].unit, end)) return true;
    return false;
}

static bool address_to_end(struct links *links, struct link_type *type, weft_unit end,
                           weft_unit unit) {
    (void)links;
    memcpy(mailbox_message(&type->by_end, type->by_end.recipients.count), &unit, sizeof unit);
    array_push(&type->by_end.recipients, end);
    return true;
}

static weft_status list_by_end(struct links *links, struct link_type *type) {
    const weft_status status = weft__mailbox_reserve(store_of(links)->heap, &type->by_end,
                                                     type->family->list.rows * type->module->ends);
    if (status == WEFT_OK) weft__links_each_end(links, type, address_to_end);
    return status;
}

weft_status weft__links_sort_by_end(struct links *links, struct link_type *type) {
    const struct store *store = store_of(links);
    const bool shared = store_is_shared(store); /* then it also matters where the ends are */
    const uint64_t version =
        type->version + (shared ? store->everything : &type->family->list)->version + 1;
    bool outdated = type->by_end_version != version;
    if (shared && ranks_any(store->ranks, "sort links", &outdated) != WEFT_OK)
        return weft_last_status();
    if (!outdated) return WEFT_OK;

    type->by_end_version = type->by_end.recipients.count = 0;
    const weft_status status =
        shared ? weft__foreign_list_by_end(links, type) : list_by_end(links, type);
    if (status != WEFT_OK) return status;
    if (!weft__mailbox_reserve_index(store->heap, &type->by_end)) return WEFT_NO_MEMORY;
    weft__mailbox_build_index(store->workers, &type->by_end);
    type->by_end_version = version;
    return WEFT_OK;
}
