/* Version 1 has the same parts as version 2's sections, with no tags or lengths. Its lists begin
 * with counts, the world's state lies within the time, and each grid follows its system. So this
 * walks the file, and tells each section which bytes are its own. */
#include "io/checkpoint/loader.h"

enum { NUMBER = sizeof(uint64_t) };

struct skipped_module {
    size_t size;
    bool has_extras;
};

static void skip_text(struct loader *loader) {
    weft__loader_skip(loader, weft__read_number(&loader->reader), 1);
}

static struct skipped_module skip_module(struct loader *loader) {
    struct skipped_module module;
    skip_text(loader);
    module.size = weft__read_number(&loader->reader);
    module.has_extras = weft__read_number(&loader->reader);
    for (size_t fields = weft__read_count(&loader->reader, NUMBER); fields; fields--) {
        skip_text(loader);
        weft__loader_skip(loader, 3, NUMBER);
    }
    weft__reader_expect(&loader->reader, module.size <= WEFT_MAX_MODULE_SIZE,
                        "a module is past the limits");
    return module;
}

static void skip_column(struct loader *loader, struct skipped_module module, size_t count) {
    weft__loader_skip(loader, count, module.size);
    weft__skip_values(&loader->reader, count, 0, module.has_extras);
}

static size_t skip_ids(struct loader *loader) {
    const size_t count = weft__read_count(&loader->reader, NUMBER);
    weft__loader_skip(loader, count, NUMBER);
    return count;
}

static void skip_table(struct loader *loader) {
    struct heap *heap = &loader->world->heap;
    ARRAY(struct skipped_module) modules = {0};
    skip_text(loader);
    const size_t count = weft__read_count(&loader->reader, 4 * (size_t)NUMBER);
    if (!weft__reader_need(&loader->reader, array_renew(heap, &modules, count))) return;
    for (size_t i = 0; i < modules.count; i++) modules.items[i] = skip_module(loader);
    const size_t rows = skip_ids(loader);
    for (size_t i = 0; i < modules.count; i++) skip_column(loader, modules.items[i], rows);
    array_free(heap, &modules);
}

static void skip_resource(struct loader *loader) {
    skip_column(loader, skip_module(loader), 1);
}

static void skip_mailbox(struct loader *loader) {
    skip_text(loader);
    const struct skipped_module module = skip_module(loader);
    skip_column(loader, module, skip_ids(loader));
}

static void skip_grid(struct loader *loader, size_t members) {
    const uint64_t dimensions = weft__read_number(&loader->reader);
    const uint64_t coordinate_size = weft__read_number(&loader->reader);
    const bool carries = weft__read_number(&loader->reader);
    weft__loader_skip(loader, members, NUMBER);
    weft__loader_skip(loader, members, dimensions * coordinate_size);
    if (carries) skip_column(loader, skip_module(loader), members);
}

static void find_list(struct loader *loader, const char *tag, void (*skip)(struct loader *loader)) {
    size_t count = weft__read_count(&loader->reader, NUMBER);
    const size_t begin = loader_offset(loader);
    for (; count && reader_ok(&loader->reader); count--) skip(loader);
    weft__loader_add_extent(loader, tag, begin);
}

static void find_time(struct loader *loader) {
    size_t begin = loader_offset(loader);
    weft__loader_skip(loader, 4, NUMBER);
    weft__loader_add_extent(loader, "time", begin);

    begin = loader_offset(loader);
    skip_text(loader);
    weft__loader_add_extent(loader, "world state", begin);

    begin = loader_offset(loader);
    weft__loader_skip(loader, weft__read_number(&loader->reader), 2 * (size_t)NUMBER);
    weft__loader_add_extent(loader, "time", begin);
}

static void find_names(struct loader *loader) {
    const size_t begin = loader_offset(loader);
    for (size_t count = weft__read_count(&loader->reader, NUMBER); count; count--) {
        weft__loader_skip(loader, 1, NUMBER);
        skip_text(loader);
    }
    weft__loader_add_extent(loader, "names", begin);
}

/* The name goes to both sections. To "grids", a system that builds no grid has 0 members. */
static void find_system(struct loader *loader) {
    size_t begin = loader_offset(loader);
    skip_text(loader);
    weft__loader_add_extent(loader, "grids", begin);
    weft__loader_skip(loader, 1, NUMBER);
    weft__loader_add_extent(loader, "systems", begin);

    begin = loader_offset(loader);
    const size_t members = weft__read_count(&loader->reader, NUMBER);
    if (members) skip_grid(loader, members);
    weft__loader_add_extent(loader, "grids", begin);
}

void weft__loader_find_version_1_extents(struct loader *loader) {
    find_time(loader);
    find_list(loader, "units", skip_table);
    find_names(loader);
    find_list(loader, "resources", skip_resource);
    for (size_t count = weft__read_count(&loader->reader, NUMBER); count; count--)
        find_system(loader);
    find_list(loader, "mail", skip_mailbox);
}
