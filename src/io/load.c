/* Loading a checkpoint: check the file, read it into a snapshot, and restore that. */
#include "io/checkpoint.h"
#include "io/load_parts.h"
#include "storage/encoding.h"

#include <errno.h>
#include <sys/stat.h>

enum { HEADER = CHECKPOINT_MAGIC_SIZE + sizeof(uint64_t), CHECKSUM = sizeof(uint64_t) };

#define CUT_SHORT "it is damaged or cut short: use an earlier checkpoint"

static weft_status read_exactly(FILE *file, void *bytes, size_t size) {
    if (fread(bytes, 1, size, file) == size) return WEFT_OK;
    return ferror(file) ? error_set(WEFT_IO, "%s", strerror(errno))
                        : error_set(WEFT_CORRUPT, CUT_SHORT);
}

static weft_status check_header(FILE *file, char *header) {
    const size_t size = fread(header, 1, HEADER, file);
    if (ferror(file)) return error_set(WEFT_IO, "%s", strerror(errno));
    if (memcmp(header, CHECKPOINT_MAGIC, min_size(size, CHECKPOINT_MAGIC_SIZE)) != 0)
        return error_set(WEFT_CORRUPT,
                         "it is not a Weft checkpoint: give a file that weft_save wrote");
    if (size < HEADER) return error_set(WEFT_CORRUPT, CUT_SHORT);
    uint64_t version;
    memcpy(&version, header + CHECKPOINT_MAGIC_SIZE, sizeof version);
    if (version == CHECKPOINT_VERSION) return WEFT_OK;
    return error_set(WEFT_CORRUPT,
                     "it has format version %" PRIu64
                     ", and this Weft reads version %d: it is damaged, or needs a newer Weft",
                     version, CHECKPOINT_VERSION);
}

/* In small pieces, so that only a whole file can make the loader allocate. Gives the size of the
 * body. */
static weft_status check_file(FILE *file, size_t *body) {
    char buffer[16384];
    struct stat info;
    weft_status status = check_header(file, buffer);
    if (status != WEFT_OK) return status;
    if (fstat(fileno(file), &info) != 0 || !S_ISREG(info.st_mode))
        return error_set(WEFT_IO, "it is not a regular file: copy it to one");
    if (info.st_size < HEADER + CHECKSUM) return error_set(WEFT_CORRUPT, CUT_SHORT);
    *body = (size_t)info.st_size - HEADER - CHECKSUM;

    struct hasher hasher;
    weft__hasher_init(&hasher);
    hasher.sink.write(&hasher.sink, buffer, HEADER);
    for (size_t done = 0; status == WEFT_OK && done < *body; done += sizeof buffer) {
        const size_t size = min_size(*body - done, sizeof buffer);
        status = read_exactly(file, buffer, size);
        if (status == WEFT_OK) hasher.sink.write(&hasher.sink, buffer, size);
    }
    uint64_t checksum = 0;
    if (status == WEFT_OK) status = read_exactly(file, &checksum, sizeof checksum);
    return status != WEFT_OK || checksum == weft__hasher_result(&hasher)
               ? status
               : error_set(WEFT_CORRUPT, "its checksum is wrong, so " CUT_SHORT);
}

static weft_status read_file(struct loader *loader, FILE *file) {
    size_t size = 0;
    weft_status status = check_file(file, &size);
    if (status != WEFT_OK) return status;
    char *body = weft__heap_allocate_aligned(&loader->snapshot->heap, size, CACHE_LINE);
    if (!body) return WEFT_NO_MEMORY;
    fseek(file, HEADER, SEEK_SET);
    loader->reader = (struct reader){body, body + size, read_exactly(file, body, size)};
    weft__load_parts(loader);
    weft__heap_release(&loader->snapshot->heap, body, size);
    return loader->reader.status;
}

static void tell_losses(const struct loader *loader, const char *path) {
    const weft_world *world = loader->world;
    const weft_snapshot *snapshot = loader->snapshot;
    for (size_t i = 0; i < loader->dropped.count; i++)
        weft__log_notice(
            &world->log, "checkpoint \"%.500s\": dropped field %s, which module %s no longer has",
            path, loader->dropped.items[i].name.bytes, loader->dropped.items[i].module->name);
    for (size_t i = 0; i < snapshot->systems.count; i++)
        if (!snapshot->systems.items[i].enabled &&
            !weft__systems_find(&world->systems, snapshot->systems.items[i].name))
            weft__log_notice(&world->log,
                             "checkpoint \"%.500s\": system " NAME
                             " was disabled, and the world does not have it",
                             path, snapshot->systems.items[i].name);
    for (size_t i = 0; i < snapshot->grids.count; i++)
        if (!weft__systems_find(&world->systems, snapshot->grids.items[i].name))
            weft__log_notice(
                &world->log,
                "checkpoint \"%.500s\": dropped the contents of grid %s, which the world "
                "does not have",
                path, snapshot->grids.items[i].name);
}

static weft_status load(weft_world *world, struct loader *loader, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file) return error_set(WEFT_IO, "%s", strerror(errno));
    weft_status status = read_file(loader, file);
    fclose(file);
    if (status == WEFT_OK) status = weft__snapshot_restore(world, loader->snapshot, true);
    if (status != WEFT_OK) return status;
    for (size_t i = 0; i < loader->snapshot->batches.count; i++)
        loader->snapshot->batches.items[i].owned = 0;
    tell_losses(loader, path);
    return WEFT_OK;
}

weft_status weft_load(weft_world *world, const char *path, const weft_load_desc *desc) {
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    if (!path) return world_null(world, "the path");
    struct loader loader = {.world = world, .snapshot = weft__snapshot_create(world)};
    if (!loader.snapshot) return weft__world_report(world);

    weft__world_begin_callbacks(world);
    status = weft__loader_list_modules(&loader, desc);
    if (status == WEFT_OK) status = load(world, &loader, path);
    weft__loader_free(&loader);
    weft_snapshot_destroy(loader.snapshot);
    weft__world_end_callbacks(world);
    if (status != WEFT_OK) weft__error_explain("cannot load \"%.500s\"", path);
    return world_result(world, status);
}
