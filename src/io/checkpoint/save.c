/* Writing a checkpoint, straight from the world. Each section is written twice: first only to count
 * its bytes, since its length comes before it and the file may be a pipe. */
#include "io/checkpoint/format.h"
#include "io/sections.h"
#include "types/notices.h"
#include "world/world.h"

#include <weft/snapshot.h>

struct counting_writer {
    struct writer writer;
    uint64_t size;
};

struct file_writer {
    struct writer writer;
    const weft_world *world;
    ARRAY(uint64_t) sizes; /* of each section */
    weft_sink *out;        /* the file, or the way to the rank that has it */
    weft_sink to_file;
    FILE *file;       /* it remembers an error until weft__file_replace asks */
    uint64_t written; /* of the section in hand */
    struct hasher checksum;
};

static void describe_module(struct writer *writer, const weft_module *module) {
    size_t field_count = 0;
    while (module->fields && module->fields[field_count].name) field_count++;
    write_text(writer, module->name);
    write_number(writer, module->size);
    write_number(writer, module->item ? SAVED_LIST : module->save != NULL);
    write_number(writer, field_count);
    for (size_t i = 0; i < field_count; i++) {
        write_text(writer, module->fields[i].name);
        write_number(writer, module->fields[i].kind);
        write_number(writer, module->fields[i].offset);
        write_number(writer, module->fields[i].size);
    }
}

static void count_bytes(weft_sink *sink, const void *bytes, size_t size) {
    (void)bytes;
    CONTAINER_OF(sink, struct counting_writer, writer.sink)->size += size;
}

static void count_values(struct writer *writer, const struct sequence *values) {
    if (writer->status == WEFT_OK) writer->status = module_check_savable(values->module);
    if (writer->status == WEFT_OK) weft__notice_unsaved(writer->types, values);
    count_bytes(&writer->sink, NULL, weft__sequence_encoded_size(values));
}

/* Of the part that it is about to write. */
static weft_status measure_sections(struct file_writer *saving) {
    const weft_world *world = saving->world;
    if (!array_renew(weft__world_heap(world), &saving->sizes, weft__section_count))
        return WEFT_NO_MEMORY;
    struct counting_writer counting = {.writer = {{count_bytes},
                                                  &world->store.types,
                                                  describe_module,
                                                  count_values,
                                                  .part = saving->writer.part}};
    for (size_t i = 0; i < weft__section_count; i++) {
        counting.size = 0;
        if (section_has_part(weft__sections[i], saving->writer.part))
            weft__sections[i]->write(world, &counting.writer);
        saving->sizes.items[i] = counting.size;
    }
    return counting.writer.status;
}

static void put_in_file(weft_sink *sink, const void *bytes, size_t size) {
    struct file_writer *saving = CONTAINER_OF(sink, struct file_writer, to_file);
    if (ferror(saving->file)) return;
    saving->checksum.sink.write(&saving->checksum.sink, bytes, size);
    fwrite(bytes, 1, size, saving->file);
}

static void put_bytes(weft_sink *sink, const void *bytes, size_t size) {
    struct file_writer *saving = CONTAINER_OF(sink, struct file_writer, writer.sink);
    if (size) saving->out->write(saving->out, bytes, size);
    saving->written += size;
}

static weft_status write_section(struct file_writer *saving, size_t index) {
    const struct section *section = weft__sections[index];
    write_text(&saving->writer, section->tag);
    write_number(&saving->writer, saving->sizes.items[index]);
    saving->written = 0;
    section->write(saving->world, &saving->writer);
    if (saving->written == saving->sizes.items[index]) return WEFT_OK;
    return error_set(WEFT_INVALID,
                     "a save hook of the %s gave two lengths for one value: make it write the "
                     "same bytes each time",
                     section->tag);
}

static weft_status write_sections(struct file_writer *saving) {
    for (size_t i = 0; i < weft__section_count; i++)
        if (saving->sizes.items[i] && write_section(saving, i) != WEFT_OK) return WEFT_INVALID;
    return WEFT_OK;
}

static weft_status write_regions(void *context, weft_sink *out) {
    struct file_writer *saving = context;
    const struct regions *regions = saving->world->store.regions;
    saving->out = out;
    for (uint32_t region = regions->first; region < regions->end; region++) {
        saving->writer.part = (struct world_part){REGION_PART, region};
        if (measure_sections(saving) != WEFT_OK || write_sections(saving) != WEFT_OK)
            return weft_last_status();
    }
    return WEFT_OK;
}

static weft_status write_checkpoint(FILE *file, void *context) {
    struct file_writer *saving = context;
    struct writer *writer = &saving->writer;
    const struct store *store = &saving->world->store;
    saving->file = file;
    saving->out = &saving->to_file;
    weft__hasher_init(&saving->checksum);
    put_bytes(&writer->sink, CHECKPOINT_MAGIC, CHECKPOINT_MAGIC_SIZE);
    write_number(writer, CHECKPOINT_VERSION);
    weft_status status = write_sections(saving);
    if (status == WEFT_OK && store->regions)
        status = weft__ranks_funnel(store->ranks, write_regions, saving, &saving->to_file);
    if (status != WEFT_OK) return status;
    write_text(writer, NULL);
    write_number(writer, weft__hasher_result(&saving->checksum));
    return WEFT_OK;
}

/* Rank 0 writes the file, and the others send it their regions in turn. */
static weft_status save(struct file_writer *saving, const char *path) {
    const struct store *store = &saving->world->store;
    if (!weft__sections_arrange(saving->world)) return WEFT_NO_MEMORY;
    if (store_agree(store, measure_sections(saving), "save") != WEFT_OK) return weft_last_status();
    if (store->ranks->own == 0) return weft__file_replace(path, write_checkpoint, saving);
    return store->regions ? weft__ranks_funnel(store->ranks, write_regions, saving, NULL) : WEFT_OK;
}

weft_status weft_save(const weft_world *world, const char *path) {
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    struct file_writer saving = {{{put_bytes},
                                  &world->store.types,
                                  describe_module,
                                  weft__writer_encode_values,
                                  .part.kind = world->store.regions ? COMMON_PART : WHOLE_RANK},
                                 .world = world,
                                 .to_file = {put_in_file}};
    world_announce(world, __func__, name_key(path));
    weft__world_begin_callbacks(world);
    status = save(&saving, path);
    weft__world_end_callbacks(world);
    array_free(weft__world_heap(world), &saving.sizes);
    return world_conclude(world, world_result(world, status));
}
