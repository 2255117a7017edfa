/* Putting the deaths of children before those of their parents, for observers and destroy hooks. */
#include "links/hierarchy.h"

static bool list_children(struct links *links, const struct sync *sync) {
    struct heap *heap = sync->store->heap;
    for (const struct part *part = sync->parts.items; part < array_end(&sync->parts); part++)
        for (const struct entry *head = part->entries; head < part->entries + part->segment->count;
             head++) {
            if (head->to != ENDS_DEAD || !is_death_of_child(sync_change(sync, part, head)))
                continue;
            if (!array_make_room(heap, &links->waiting) ||
                !weft__map_reserve(heap, &links->dying_children, 1))
                return false;
            array_push(&links->waiting,
                       (struct dying_child){.change = sync_change(sync, part, head)});
            weft__map_insert(&links->dying_children, head->command->unit, links->waiting.count);
        }
    return true;
}

bool weft__hierarchy_order_deaths(struct links *links, struct sync *sync) {
    weft__map_clear_for(sync->store->heap, &links->dying_children, sync->entries.count);
    links->waiting.count = links->deaths.count = 0;
    if (!list_children(links, sync) ||
        !array_reserve(sync->store->heap, &links->deaths, links->waiting.count))
        return false;
    struct dying_child *all = links->waiting.items;
    for (size_t i = 0; i < links->waiting.count; i++) {
        const struct change change = all[i].change;
        const void *parent =
            table_value(change.from, links->hierarchy->noticed, change.entry->from.row);
        all[i].parent = map_get(&links->dying_children, link_end(parent, 0));
        if (all[i].parent && all[all[i].parent - 1].change.from->region != change.from->region)
            all[i].parent = 0;
        if (all[i].parent) all[all[i].parent - 1].children++;
    }
    /* Each takes its own turn, or else follows its last child. */
    for (size_t i = 0; i < links->waiting.count; i++)
        for (size_t next = i + 1; next && next <= i + 1 && !all[next - 1].children;) {
            array_push(&links->deaths, all[next - 1].change);
            next = all[next - 1].parent;
            if (next) all[next - 1].children--;
        }
    sync->dying_children = links->deaths.items;
    sync->dying_child_count = links->deaths.count;
    return true;
}
