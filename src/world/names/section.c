/* The names of units. */
#include "world/sections.h"

/* In NodeList order. */
static void write_all(const weft_world *world, struct writer *writer) {
    const struct names *names = &world->store.names;
    const struct table_list *list = store_occupied(&world->store);
    size_t left = names->texts.count;
    write_number(writer, left);
    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        for (size_t row = 0; left && row < table->count; row++) {
            const char *name = names_of(names, *table_units(table, row));
            if (!name) continue;
            write_number(writer, *table_units(table, row));
            write_text(writer, name);
            left--;
        }
    }
}

static void read_one(struct heap *heap, struct reader *reader, struct names *names) {
    struct text name;
    const weft_unit unit = weft__read_number(reader);
    weft__read_name(reader, &name);
    if (!weft__reader_expect(reader, directory_find(reader->units, unit),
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
    for (; count && reader_ok(reader); count--) read_one(&world->heap, reader, names);
}

static void commit(weft_world *world, void *names) {
    SWAP(struct names, world->store.names, *(struct names *)names);
}

static void release(weft_world *world, void *names) {
    weft__names_free(&world->heap, names);
}

const struct section weft__names_section = {
    "names", write_all, write_all, NULL, sizeof(struct names), prepare, commit, release};
