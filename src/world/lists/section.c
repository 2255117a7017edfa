/* The items of lists. The units' and the resources' own sections hold nothing of a list but its
 * place. For each column of lists, and each such resource, this has the unit of the first row, or
 * WEFT_NO_UNIT, then the module, the item's module, the lengths, and all the items. */
#include "world/sections.h"
#include "world/world.h"

enum { LENGTHS_AT_ONCE = 512, AHEAD = 8 };

struct staged_column {
    weft_unit first;
    const weft_module *module;
    ARRAY(struct list) lists;
};

struct staged_lists {
    ARRAY(struct staged_column) columns;
    struct arena arena;
    size_t bytes;
    bool trusted; /* every list is among the columns */
};

/* Of `column` lists side by side, from `bytes` on. */
static struct run next_items(const struct sequence *sequence, size_t *cursor) {
    const struct list *lists = (const struct list *)(void *)sequence->bytes;
    while (*cursor < sequence->column) {
        __builtin_prefetch(lists[min_size(*cursor + AHEAD, sequence->column - 1)].items);
        const struct list list = lists[(*cursor)++];
        if (list.count) return (struct run){list.items, list.count};
    }
    return (struct run){0};
}

static void gather_items(const struct sequence *sequence, char *to) {
    const struct list *list = (const struct list *)(void *)sequence->bytes;
    const size_t size = sequence->module->size;
    for (const struct list *end = list + sequence->column; list < end; list++) {
        memcpy(to, list->count ? list->items : sequence->bytes, list->count * size); /* not NULL */
        to += list->count * size;
    }
}

static struct sequence items_of(const weft_module *module, struct run lists, size_t total) {
    return (struct sequence){
        module->item,          total, next_items, .bytes = lists.bytes, .column = lists.count,
        .gather = gather_items};
}

/* The lengths of a few lists, and then their items. */
static void write_some(struct writer *writer, const weft_module *module, struct run lists) {
    uint64_t lengths[LENGTHS_AT_ONCE];
    size_t total = 0;
    for (size_t i = 0; i < lists.count; i++) {
        lengths[i] = ((const struct list *)(void *)lists.bytes)[i].count;
        total += lengths[i];
    }
    write_number(writer, lists.count);
    writer->sink.write(&writer->sink, lengths, lists.count * sizeof *lengths);
    write_values(writer, items_of(module, lists, total));
}

static void write_column(struct writer *writer, weft_unit first, struct sequence lists) {
    write_number(writer, first);
    write_module(writer, lists.module);
    write_module(writer, lists.module->item);
    write_number(writer, lists.count);
    EACH_RUN(run, &lists) {
        for (size_t done = 0; done < run.count; done += LENGTHS_AT_ONCE)
            write_some(writer, lists.module,
                       (struct run){run.bytes + done * sizeof(struct list),
                                    min_size(run.count - done, LENGTHS_AT_ONCE)});
    }
}

static void write_all(const weft_world *world, struct writer *writer) {
    if (!world->store.types.list_count) return;
    const struct table_list part = tables_to_write(writer, &world->store), *tables = &part;
    for (size_t i = 0; i < tables->occupied.count; i++) {
        const struct table *table = tables->occupied.items[i].table;
        for (const struct column *column = table->columns;
             table->has_lists && column < table_ids(table); column++)
            if (column->module->item)
                write_column(writer, *table_units(table, 0), weft__table_sequence(table, column));
    }
    const struct resource *resource;
    for (size_t position = 0;
         (resource = weft__resources_next(&world->store.resources, &position));)
        if (resource->type->item && writes_common_part(writer) && weft__resource_is_set(resource))
            write_column(writer, WEFT_NO_UNIT,
                         sequence_of(resource->type->module, resource->value, 1));
}

static void read_some(struct lists *lists, struct reader *reader, struct staged_lists *staged,
                      const struct saved_module *item, size_t most) {
    struct staged_column *column = array_end(&staged->columns) - 1;
    uint64_t lengths[LENGTHS_AT_ONCE];
    const size_t count = weft__read_number(reader);
    if (!weft__reader_expect(reader, count && count <= min_size(most, LENGTHS_AT_ONCE),
                             "a count of lists is out of range") ||
        !weft__read_bytes(reader, lengths, count * sizeof *lengths))
        return;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += min_size(lengths[i], SIZE_MAX / LENGTHS_AT_ONCE);
    if (!weft__reader_holds(reader, total, item->size)) return;
    struct list *first = column->lists.items + column->lists.count;
    for (size_t i = 0; i < count; i++) {
        char *items =
            lengths[i] ? list_room(&staged->arena, &lists->pages, item->module, lengths[i]) : NULL;
        if (UNLIKELY(lengths[i] && !items) && !weft__reader_need(reader, false)) return;
        first[i] = (struct list){items, lengths[i]};
    }
    column->lists.count += count;
    staged->bytes += total * item->module->size + count * sizeof(size_t);
    weft__read_values(reader, item,
                      items_of(column->module, (struct run){(char *)first, count}, total));
}

static void read_column(weft_world *world, struct reader *reader, struct staged_lists *staged) {
    struct staged_column *column = array_end(&staged->columns) - 1;
    column->first = weft__read_number(reader);
    column->module = weft__read_module(reader).module;
    if (column->module && !column->module->item)
        weft__reader_check(reader,
                           error_set(WEFT_INVALID, "module %s was saved as a list: change it back",
                                     column->module->name));
    const struct saved_module item = weft__read_module(reader);
    const size_t count = weft__read_count(reader, sizeof(uint64_t));
    if (!column->module ||
        !weft__reader_expect(reader, item.size && item.module == column->module->item,
                             "a list has another's items") ||
        !weft__reader_need(reader, array_reserve(&world->heap, &column->lists, count)))
        return;
    while (column->lists.count < count && reader_ok(reader))
        read_some(&world->store.lists, reader, staged, &item, count - column->lists.count);
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    struct staged_lists *staged = context;
    staged->trusted = reader_is_snapshot(reader);
    while (reader_has_more(reader) &&
           weft__reader_need(reader, array_make_room(&world->heap, &staged->columns))) {
        array_push(&staged->columns, (struct staged_column){0});
        read_column(world, reader, staged);
    }
}

/* What the other sections left in them are not this world's addresses. */
static void clear_lists(const struct store *store, bool in_tables) {
    const struct table_list *tables = store_occupied(store);
    for (size_t i = 0; in_tables && i < tables->occupied.count; i++) {
        const struct table *table = tables->occupied.items[i].table;
        for (const struct column *column = table->columns; column < table_ids(table); column++) {
            const struct sequence lists = weft__table_sequence(table, column);
            if (!column->module->item) continue;
            EACH_RUN(run, &lists) memset(run.bytes, 0, run.count * sizeof(struct list));
        }
    }
    const struct resource *resource;
    for (size_t position = 0; (resource = weft__resources_next(&store->resources, &position));)
        if (resource->type->item) memset(resource->value, 0, sizeof(struct list));
}

/* It is empty if the world has no such lists. */
static struct sequence target_of(const struct store *store, const struct staged_column *staged) {
    const struct table *table = store_table_of(store, staged->first);
    const struct column *column = table ? table_column(table, staged->module) : NULL;
    void *resource =
        staged->first ? NULL : weft__resources_value(&store->resources, staged->module);
    return column ? weft__table_sequence(table, column)
                  : sequence_of(staged->module, resource, resource != NULL);
}

static void commit(weft_world *world, void *context) {
    struct staged_lists *staged = context;
    struct lists *lists = &world->store.lists;
    if (!world->store.types.list_count) return;
    clear_lists(&world->store, !staged->trusted);
    for (const struct staged_column *column = staged->columns.items;
         column < array_end(&staged->columns); column++) {
        const struct sequence target = target_of(&world->store, column);
        const struct list *next = column->lists.items;
        if (target.count != column->lists.count) continue;
        EACH_RUN(run, &target) {
            memcpy(run.bytes, next, run.count * sizeof *next);
            next += run.count;
        }
    }
    weft__lists_close_pages(lists);
    SWAP(struct arena, lists->full, staged->arena);
    lists->bytes = staged->bytes;
    lists->check_at = 2 * staged->bytes;
}

static void release(weft_world *world, void *context) {
    struct staged_lists *staged = context;
    for (size_t i = 0; i < staged->columns.count; i++)
        array_free(&world->heap, &staged->columns.items[i].lists);
    array_free(&world->heap, &staged->columns);
    weft__arena_give_back(&staged->arena, &world->store.lists.pages);
}

const struct section weft__lists_section = {
    "lists", write_all, write_all,       NULL, sizeof(struct staged_lists), prepare,
    commit,  release,   .regional = true};
