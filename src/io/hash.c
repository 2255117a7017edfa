/* The state hash. It holds nothing of the world's history, such as empty tables or known types. */
#include "io/mail.h"
#include "io/table_encoding.h"
#include "sim/states.h"

#include <weft/inspect.h>

static void hash_units(const struct store *store, weft_sink *sink) {
    const struct table_list *list = store_occupied(store);
    weft__sink_number(sink, list->occupied.count);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        weft__sink_number(sink, table->column_count);
        for (size_t column = 0; column < table->column_count; column++)
            weft__sink_text(sink, table->columns[column].module->name);
        weft__table_encode_rows(table, sink);
    }
    weft__store_encode_names(store, sink);
}

static void hash_resources(const struct types *types, weft_sink *sink) {
    for (size_t i = 0; i < types->by_name.count; i++) {
        const struct type *type = types->by_name.items[i];
        if (!weft__resource_is_set(type)) continue;
        weft__sink_text(sink, type->module->name);
        weft__values_encode(type, type->resource, 1, sink);
    }
    weft__sink_text(sink, NULL);
}

uint64_t weft_world_hash(const weft_world *world) {
    if (world_admit(world, __func__) != WEFT_OK) return 0;
    struct hasher hasher;
    weft__hasher_init(&hasher);
    weft_sink *sink = &hasher.sink;
    weft__sink_number(sink, world->runner.now.frame);
    weft__sink_number(sink, world->store.next_unit);
    weft__sink_text(sink, weft__world_state_name(world));
    weft__world_begin_callbacks(world);
    hash_units(&world->store, sink);
    hash_resources(&world->store.types, sink);
    for (struct mail_walk walk = {0}; weft__mail_next(world, &walk);)
        weft__mail_hash_one(world, &walk, sink);
    weft__world_end_callbacks(world);
    return weft__hasher_result(&hasher);
}
