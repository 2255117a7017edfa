/* The names of units. */
#include "support/id_map.h"
#include "world/sections.h"

/* With regions, every rank has all names and only some of their units. So they are in order of id.
 */
static bool arrange(weft_world *world) {
    struct names *names = &world->store.names;
    names->in_order.count = 0;
    if (!names->texts.count) return true;
    if (!array_reserve(&world->heap, &names->in_order, 2 * names->texts.count)) return false;
    for (size_t i = 0; i < names->texts.capacity; i++)
        if (names->texts.entries[i].value)
            array_push(&names->in_order, names->texts.entries[i].key);
    weft__ids_sort(names->in_order.items, array_end(&names->in_order), names->in_order.count);
    return true;
}

static void write_one(const struct names *names, weft_unit unit, struct writer *writer) {
    write_number(writer, unit);
    write_text(writer, names_of(names, unit));
}

static void write_for_regions(const struct names *names, struct writer *writer) {
    for (size_t i = 0; writer->part.kind == COMMON_PART && i < names->in_order.count; i++)
        write_one(names, names->in_order.items[i], writer);
    for (size_t i = 0; writer->part.kind == WHOLE_RANK && i < names->texts.capacity; i++)
        if (names->texts.entries[i].value) write_one(names, names->texts.entries[i].key, writer);
}

/* In NodeList order. */
static void write_all(const weft_world *world, struct writer *writer) {
    const struct names *names = &world->store.names;
    const struct table_list *list = store_occupied(&world->store);
    size_t left = names->texts.count;
    write_number(writer, left);
    if (world->store.regions) {
        write_for_regions(names, writer);
        return;
    }
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        for (size_t row = 0; left && row < table->count; row++) {
            if (!names_of(names, *table_units(table, row))) continue;
            write_one(names, *table_units(table, row), writer);
            left--;
        }
    }
}

static void read_one(const struct store *store, struct reader *reader, struct names *names) {
    struct heap *heap = store->heap;
    struct text name;
    const weft_unit unit = weft__read_number(reader);
    weft__read_name(reader, &name);
    if (!weft__reader_expect(
            reader, directory_find(reader->units, unit) || (unit && store_is_shared(store)),
            "a name belongs to no unit") ||
        !weft__reader_expect(reader, !weft__names_find(names, name.bytes),
                             "two units have one name"))
        return;
    const char *copy = weft__heap_copy_text(heap, name.bytes);
    if (weft__reader_need(reader, copy)) weft__names_assign(heap, names, unit, copy);
}

static void prepare(weft_world *world, struct reader *reader, void *names) {
    size_t count = weft__read_count(reader, 2 * sizeof(uint64_t));
    weft__reader_need(reader, weft__names_reserve(&world->heap, names, count));
    for (; count && reader_ok(reader); count--) read_one(&world->store, reader, names);
}

static void commit(weft_world *world, void *names) {
    SWAP(struct names, world->store.names, *(struct names *)names);
}

static void release(weft_world *world, void *names) {
    weft__names_free(&world->heap, names);
}

const struct section weft__names_section = {
    "names", write_all, write_all,         NULL, sizeof(struct names), prepare,
    commit,  release,   .arrange = arrange};
