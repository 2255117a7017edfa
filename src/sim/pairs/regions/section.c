/* Each region's list of each set of pairs. Their common terms are in the pairs' own section. */
#include "sim/pairs/regions/lists.h"

struct staged_list {
    struct pairs *pairs; /* NULL: the world does not have them */
    uint32_t region;
    struct pair_list list;
};

typedef ARRAY(struct staged_list) staged_lists;

static const weft_module region_module = {
    .name = "region", .size = sizeof(uint32_t), .align = alignof(uint32_t)};

static size_t set_count(const weft_world *world) {
    return world->store.regions && weft__pair_sets_of(world) ? weft__pair_sets_of(world)->count : 0;
}

static void write_list(const struct pairs *pairs, uint32_t region, struct writer *writer) {
    const struct pair_list *list = pairs->regional->kept.of_region[region];
    const struct history_view view = weft__history_view(pairs, list);
    write_text(writer, pairs_module(pairs)->name);
    write_number(writer, region);
    weft__anchors_write(list, 0, list->anchored, writer);
    weft__anchors_write(list, list->anchored, list->borrowed, writer);
    write_values(writer,
                 sequence_of(&region_module, list->holders.items, list->anchored + list->borrowed));
    write_number(writer, view.count > 0);
    if (view.count) weft__history_write(&view, writer);
}

static void hash_list(const struct pairs *pairs, uint32_t region, struct writer *writer) {
    const struct history_view view =
        weft__history_view(pairs, pairs->regional->kept.of_region[region]);
    if (view.count) weft__history_write(&view, writer);
}

static void each_list(const weft_world *world, struct writer *writer,
                      void (*write)(const struct pairs *pairs, uint32_t region,
                                    struct writer *writer)) {
    const struct region_range range = regions_to_write(writer, &world->store);
    for (size_t i = 0; i < set_count(world); i++)
        for (uint32_t region = range.first; region < range.end; region++) {
            const struct pairs *pairs = weft__pair_sets_of(world)->items[i];
            const struct pair_list *list = pairs->regional->kept.of_region[region];
            if (list && list->anchored) write(pairs, region, writer);
        }
}

static void write_all(const weft_world *world, struct writer *writer) {
    each_list(world, writer, write_list);
}

static void hash(const weft_world *world, struct writer *writer) {
    each_list(world, writer, hash_list);
}

static void read_list(weft_world *world, struct reader *reader, struct staged_list *staged) {
    struct pair_list *list = &staged->list;
    struct text name;
    const struct type *type =
        weft__types_find_name(&world->store.types, weft__read_name(reader, &name));
    staged->pairs = type ? weft__pairs_find(world, type->module) : NULL;
    staged->region = weft__read_region(reader);
    weft__anchored_read(&world->heap, reader, list);
    list->borrowed = weft__anchors_read(&world->heap, reader, list);
    if (!reader_ok(reader) ||
        !weft__reader_need(reader, array_renew(&world->heap, &list->holders, list->units.count)))
        return;
    weft__read_raw_values(reader,
                          sequence_of(&region_module, list->holders.items, list->holders.count));
    for (size_t i = 0; i < list->holders.count && reader_ok(reader); i++)
        weft__reader_expect(reader, list->holders.items[i] < world->store.regions->count,
                            "a member of pairs is in no region");
    if (weft__read_number(reader))
        weft__history_read(reader, name.bytes, staged->pairs, &list->history);
    if (staged->pairs && reader_ok(reader))
        weft__reader_need(reader, weft__regional_list(staged->pairs, &staged->pairs->regional->kept,
                                                      staged->region));
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    staged_lists *staged = context;
    while (reader_has_more(reader) &&
           weft__reader_need(reader, array_make_room(&world->heap, staged))) {
        array_push(staged, (struct staged_list){0});
        read_list(world, reader, array_end(staged) - 1);
    }
}

static void adopt(weft_world *world, void *context) {
    staged_lists *staged = context;
    for (struct staged_list *one = staged->items; one < array_end(staged); one++) {
        if (!one->pairs) continue;
        struct pair_list *kept = one->pairs->regional->kept.of_region[one->region];

        SWAP(struct pair_list, *kept, one->list);
    }
    for (size_t i = 0; i < set_count(world); i++) {
        struct pairs *pairs = weft__pair_sets_of(world)->items[i];
        weft__regional_lists_drop(pairs, &pairs->regional->kept, false);
        weft__regional_lists_drop(pairs, &pairs->regional->trial, false);
    }
}

static void commit(weft_world *world, void *staged) {
    for (size_t i = 0; i < set_count(world); i++)
        for (uint32_t region = 0; region < world->store.regions->count; region++) {
            struct pair_list *list =
                weft__pair_sets_of(world)->items[i]->regional->kept.of_region[region];
            if (list) weft__pair_list_free(&world->heap, list);
        }
    adopt(world, staged);
}

static void release(weft_world *world, void *context) {
    staged_lists *staged = context;
    for (size_t i = 0; i < staged->count; i++)
        weft__pair_list_free(&world->heap, &staged->items[i].list);
    array_free(&world->heap, staged);
}

const struct section weft__regional_pairs_section = {
    "regions' pairs", write_all,        hash,          NULL, sizeof(staged_lists), prepare, commit,
    release,          .regional = true, .adopt = adopt};
