/* The section of the messages that wait for later frames, by frame and then by type. */
#include "world/mail/queues.h"
#include "world/sections.h"
#include "world/world.h"

static void write_tree(const struct store *store, struct timed_batch *batch,
                       struct writer *writer) {
    for (; batch; batch = batch->children[1]) {
        write_tree(store, batch->children[0], writer);
        const struct message_range part = weft__queue_part(store, batch_queue(batch), writer);
        if (!part.count) continue;
        write_number(writer, batch->frame);
        write_module(writer, batch->type);
        write_number(writer, part.count);
        write_values(writer,
                     sequence_of(&weft__id_module, batch->recipients + part.first, part.count));
        write_values(
            writer,
            sequence_of(batch->type, batch->messages + part.first * batch->type->size, part.count));
    }
}

static void write_all(const weft_world *world, struct writer *writer) {
    write_tree(&world->store, world->sync.mail.later.root, writer);
}

static void read_batch(weft_world *world, struct reader *reader, struct calendar *staged) {
    const uint64_t frame = weft__read_number(reader);
    const struct saved_module saved = weft__read_plain_module(reader);
    const size_t count = weft__read_count(reader, sizeof(weft_unit) + saved.size);
    if (!weft__reader_expect(reader, count > 0, "a frame's messages are none")) return;
    const bool known = weft__types_learn(&world->store.types, saved.module);
    if (!weft__reader_check(reader, known ? WEFT_OK : weft_last_status())) return;
    struct timed_batch *batch = weft__calendar_batch(&world->heap, staged, frame, saved.module);
    if (!weft__reader_need(reader, batch) ||
        !weft__reader_expect(reader, !batch->count || world->store.regions,
                             "a frame's messages stand twice") ||
        !weft__reader_check(
            reader, weft__calendar_reserve(&world->heap, staged, batch, batch->count + count)))
        return;
    weft__read_raw_values(reader,
                          sequence_of(&weft__id_module, batch->recipients + batch->count, count));
    weft__read_values(
        reader, &saved,
        sequence_of(saved.module, batch->messages + batch->count * saved.module->size, count));
    batch->count += count;
}

static void prepare(weft_world *world, struct reader *reader, void *staged) {
    while (reader_has_more(reader)) read_batch(world, reader, staged);
}

static void commit(weft_world *world, void *staged) {
    SWAP(struct calendar, world->sync.mail.later, *(struct calendar *)staged);
}

static void release(weft_world *world, void *staged) {
    weft__calendar_free(&world->heap, staged);
}

const struct section weft__timed_mail_section = {
    "timed messages", write_all, write_all,       NULL, sizeof(struct calendar), prepare,
    commit,           release,   .regional = true};
