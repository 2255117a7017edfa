/* Reading a snapshot back into a world. */
#include "io/snapshot/snapshot.h"

struct snapshot_reader {
    struct reader reader;
    const weft_snapshot *snapshot;
    size_t next_byte, next_batch;
};

static struct snapshot_reader *from_reader(struct reader *reader) {
    return CONTAINER_OF(reader, struct snapshot_reader, reader);
}

static void give_bytes(struct reader *reader, void *to, size_t size) {
    struct snapshot_reader *reading = from_reader(reader);
    ASSERT(size <= reader->left);
    memcpy(to, reading->snapshot->bytes.items + reading->next_byte, size);
    reading->next_byte += size;
}

static struct saved_module give_module(struct reader *reader) {
    const weft_module *module = (const weft_module *)weft__read_number(reader);
    return (struct saved_module){.module = module, .size = module->size};
}

static char *lend_values(struct reader *reader) {
    struct snapshot_reader *reading = from_reader(reader);
    ASSERT(reading->next_batch < reading->snapshot->batches.count);
    return reading->snapshot->batches.items[reading->next_batch++].bytes;
}

static void give_values(struct reader *reader, const struct saved_module *saved,
                        const struct sequence *to) {
    const weft_module *module = saved->module;
    const char *values = lend_values(reader);
    size_t given = 0;
    EACH_RUN(run, to) {
        const char *from = values + given * module->size;
        if (!module->copy) {
            copy_bytes(run.bytes, from, run.count * module->size);
        } else if (!weft__reader_check(reader, weft__values_copy(module, run.bytes, from,
                                                                 module->size, run.count))) {
            weft__sequence_destroy(to, given);
            return;
        }
        given += run.count;
    }
}

static void open_section(struct reader *reader, size_t index) {
    const struct snapshot_reader *reading = from_reader(reader);
    reader->left = reading->snapshot->section_ends.items[index] - reading->next_byte;
}

weft_status weft_snapshot_restore(weft_world *world, const weft_snapshot *snapshot) {
    static const struct reader_source source = {give_bytes, give_module, give_values,
                                                .lend = lend_values};
    weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    if (!snapshot) return world_null(world, "the snapshot");
    struct snapshot_reader reading = {.reader.source = &source, .snapshot = snapshot};
    world_announce(world, __func__, 0);
    weft__world_begin_callbacks(world);
    status = weft__sections_restore(world, &reading.reader, open_section);
    weft__world_end_callbacks(world);
    return world_conclude(world, world_result(world, status));
}
