/* Loading a checkpoint: check the whole file, find its sections, and restore them. */
#include "io/checkpoint/format.h"
#include "io/checkpoint/loader.h"

#include <errno.h>

enum { HEADER = CHECKPOINT_MAGIC_SIZE + sizeof(uint64_t), CHECKSUM = sizeof(uint64_t) };

#define CUT_SHORT "it is damaged or cut short: use an earlier checkpoint"

static weft_status read_exactly(FILE *file, void *bytes, size_t size) {
    if (fread(bytes, 1, size, file) == size) return WEFT_OK;
    return ferror(file) ? error_set(WEFT_IO, "%s", strerror(errno))
                        : error_set(WEFT_CORRUPT, CUT_SHORT);
}

static weft_status check_header(FILE *file, char *header, uint64_t *version) {
    const size_t size = fread(header, 1, HEADER, file);
    if (ferror(file)) return error_set(WEFT_IO, "%s", strerror(errno));
    if (memcmp(header, CHECKPOINT_MAGIC, min_size(size, CHECKPOINT_MAGIC_SIZE)) != 0)
        return error_set(WEFT_CORRUPT,
                         "it is not a Weft checkpoint: give a file that weft_save wrote");
    if (size < HEADER) return error_set(WEFT_CORRUPT, CUT_SHORT);
    memcpy(version, header + CHECKPOINT_MAGIC_SIZE, sizeof *version);
    if (*version >= 1 && *version <= CHECKPOINT_VERSION) return WEFT_OK;
    return error_set(WEFT_CORRUPT,
                     "it has format version %" PRIu64
                     ", and this Weft reads versions 1 to %d: it is damaged, or needs a newer Weft",
                     *version, CHECKPOINT_VERSION);
}

/* It reads in small pieces, so that nothing is allocated until the checksum has matched. */
static weft_status check_file(FILE *file, size_t file_size, bool sums, uint64_t *version) {
    char buffer[16384];
    weft_status status = check_header(file, buffer, version);
    if (status != WEFT_OK) return status;
    if (file_size == SIZE_MAX)
        return error_set(WEFT_IO, "it is not a regular file: copy it to one");
    if (file_size < HEADER + CHECKSUM) return error_set(WEFT_CORRUPT, CUT_SHORT);
    if (!sums) return WEFT_OK;
    const size_t body = file_size - HEADER - CHECKSUM;

    struct hasher hasher;
    weft__hasher_init(&hasher);
    hasher.sink.write(&hasher.sink, buffer, HEADER);
    for (size_t done = 0; status == WEFT_OK && done < body; done += sizeof buffer) {
        const size_t size = min_size(body - done, sizeof buffer);
        status = read_exactly(file, buffer, size);
        if (status == WEFT_OK) hasher.sink.write(&hasher.sink, buffer, size);
    }
    uint64_t checksum = 0;
    if (status == WEFT_OK) status = read_exactly(file, &checksum, sizeof checksum);
    return status != WEFT_OK || checksum == weft__hasher_result(&hasher)
               ? status
               : error_set(WEFT_CORRUPT, "its checksum is wrong, so " CUT_SHORT);
}

static void seek(struct loader *loader, size_t offset) {
    if (fseek(loader->file, (long)offset, SEEK_SET) != 0 && reader_ok(&loader->reader))
        weft__reader_check(&loader->reader, error_set(WEFT_IO, "%s", strerror(errno)));
}

static void give_bytes(struct reader *reader, void *to, size_t size) {
    struct loader *loader = loader_of(reader);
    for (size_t done = 0; done < size && reader_ok(reader);) {
        while (!loader->left_in_extent) {
            const struct extent *extent = &loader->extents.items[loader->next_extent++];
            if (extent->section != loader->section) continue;
            loader->left_in_extent = extent->size;
            seek(loader, extent->offset);
        }
        const size_t piece = min_size(size - done, loader->left_in_extent);
        weft__reader_check(reader, read_exactly(loader->file, (char *)to + done, piece));
        loader->left_in_extent -= piece;
        done += piece;
    }
}

static void keep_notice(struct reader *reader, const char *message) {
    struct loader *loader = loader_of(reader);
    struct heap *heap = &loader->world->heap;
    const char *copy =
        array_make_room(heap, &loader->notices) ? weft__heap_copy_text(heap, message) : NULL;
    if (weft__reader_need(reader, copy)) array_push(&loader->notices, copy);
}

static void open_section(struct reader *reader, size_t index) {
    struct loader *loader = loader_of(reader);
    loader->section = index;
    loader->next_extent = loader->left_in_extent = reader->left = 0;
    for (size_t i = 0; i < loader->extents.count; i++)
        if (loader->extents.items[i].section == index)
            reader->left += loader->extents.items[i].size;
}

void weft__loader_skip(struct loader *loader, size_t count, size_t size) {
    char buffer[1024]; /* to read is quicker than to seek, for a few bytes */
    if (!weft__reader_holds(&loader->reader, count, size)) return;
    if (count * size <= sizeof buffer) {
        weft__read_bytes(&loader->reader, buffer, count * size);
        return;
    }
    loader->reader.left -= count * size;
    loader->left_in_extent = loader->reader.left;
    seek(loader, loader_offset(loader));
}

void weft__loader_add_extent(struct loader *loader, const char *tag, size_t begin) {
    struct reader *reader = &loader->reader;
    if (!reader_ok(reader)) return;
    size_t section = 0;
    while (section < weft__section_count && strcmp(weft__sections[section]->tag, tag) != 0)
        section++;
    if (section == weft__section_count)
        weft__reader_check(reader,
                           error_set(WEFT_CORRUPT,
                                     "it has a section " NAME ", which this Weft does not know: "
                                     "it is damaged, or needs a newer Weft",
                                     tag));
    else if (weft__reader_need(reader, array_make_room(&loader->world->heap, &loader->extents)))
        array_push(&loader->extents,
                   ((struct extent){section, begin, loader_offset(loader) - begin}));
}

static void find_tagged_extents(struct loader *loader) {
    for (struct text tag; *weft__read_text(&loader->reader, &tag);) {
        const size_t size = weft__read_number(&loader->reader);
        const size_t begin = loader_offset(loader);
        weft__loader_skip(loader, size, 1);
        weft__loader_add_extent(loader, tag.bytes, begin);
    }
}

/* The regions' own section is the first, and begins each part. So this counts the parts, and gives
 * the extent's region. */
static uint32_t region_of_extent(const struct extent *extent, size_t *parts) {
    *parts += extent->section == 0;
    return *parts > 1 ? (uint32_t)min_size(*parts - 2, WEFT_MAX_REGIONS) : NO_REGION;
}

/* Shares the regions among the ranks by their bytes, and leaves out the extents of the others'. */
static void choose_regions(struct loader *loader, struct regions *regions) {
    struct heap *heap = &loader->world->heap;
    uint64_t *bytes = weft__heap_allocate(heap, regions->count * sizeof *bytes);
    if (!weft__reader_need(&loader->reader, bytes) || !bytes) return;
    struct extent *extents = loader->extents.items;
    for (size_t i = 0, parts = 0; i < loader->extents.count; i++) {
        const uint32_t region = region_of_extent(&extents[i], &parts);
        if (region < regions->count) bytes[region] += extents[i].size;
    }
    weft__regions_plan_cuts(regions, bytes);
    weft__heap_release(heap, bytes, regions->count * sizeof *bytes);

    const uint32_t *own = &regions->next_cuts[regions->ranks->own];
    size_t kept = 0;
    for (size_t i = 0, parts = 0; i < loader->extents.count; i++) {
        const uint32_t region = region_of_extent(&extents[i], &parts);
        if (region >= regions->count || (region >= own[0] && region < own[1]))
            extents[kept++] = extents[i];
    }
    loader->extents.count = kept;
}

static weft_status read_file(struct loader *loader, size_t size) {
    struct reader *reader = &loader->reader;
    uint64_t version = 0;
    const struct store *store = &loader->world->store;
    const bool sums = !store->regions || store->ranks->own == 0; /* for all ranks */
    if (!weft__reader_check(
            reader,
            store_agree(store, check_file(loader->file, size, sums, &version), "check the file")))
        return reader->status;
    loader->body_end = size - CHECKSUM;
    loader->left_in_extent = reader->left = loader->body_end - HEADER;
    seek(loader, HEADER);
    if (version == 1)
        weft__loader_find_version_1_extents(loader);
    else
        find_tagged_extents(loader);
    if (!weft__reader_expect(reader, reader->left == 0, "bytes follow its last part"))
        return reader->status;
    if (store->regions) choose_regions(loader, store->regions);
    return weft__sections_restore(loader->world, reader, open_section);
}

static weft_status load(struct loader *loader, const char *path) {
    size_t size;
    loader->file = weft__file_open(path, &size);
    if (!loader->file) return error_set(WEFT_IO, "%s", strerror(errno));
    const weft_status status = read_file(loader, size);
    fclose(loader->file);
    for (size_t i = 0; status == WEFT_OK && i < loader->notices.count; i++)
        weft__log_notice(&loader->world->log, "checkpoint \"%.500s\": %s", path,
                         loader->notices.items[i]);
    return status;
}

static void free_loader(struct loader *loader) {
    struct heap *heap = &loader->world->heap;
    for (size_t i = 0; i < loader->notices.count; i++)
        weft__heap_release_text(heap, loader->notices.items[i]);
    array_free(heap, &loader->notices);
    array_free(heap, &loader->extents);
    array_free(heap, &loader->moves);
    array_free(heap, &loader->buffer);
    weft__map_free(heap, &loader->listed);
    weft__map_free(heap, &loader->noticed);
}

weft_status weft_load(weft_world *world, const char *path, const weft_load_desc *desc) {
    static const struct reader_source source = {.bytes = give_bytes,
                                                .module = weft__loader_read_module,
                                                .values = weft__loader_read_values,
                                                .find_module = weft__loader_find_module,
                                                .notice = keep_notice};
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    if (!path) return world_null(world, "the path");
    struct loader loader = {.reader.source = &source, .world = world};
    world_announce(world, __func__, name_key(path));
    weft__world_begin_callbacks(world);
    status = weft__loader_list_modules(&loader, desc);
    if (status == WEFT_OK) status = load(&loader, path);
    weft__world_end_callbacks(world);
    free_loader(&loader);
    if (world_is_collective(world)) status = weft__ranks_agree(&world->ranks, status, "load", NULL);
    if (status != WEFT_OK) weft__error_explain("cannot load \"%.500s\"", path);
    return world_conclude(world, world_result(world, status));
}
