/* Taking a snapshot, and freeing it. */
#include "io/snapshot/snapshot.h"
#include "support/copies.h"

enum { LEAST_SHARED_COPY = 4096 /* bytes */ };

struct snapshot_writer {
    struct writer writer;
    weft_snapshot *snapshot;
    struct copies copies; /* the large ones, which are made last, in parallel */
};

static void keep_bytes(weft_sink *sink, const void *bytes, size_t size) {
    struct snapshot_writer *taking = CONTAINER_OF(sink, struct snapshot_writer, writer.sink);
    weft_snapshot *snapshot = taking->snapshot;
    if (taking->writer.status != WEFT_OK) return;
    if (!array_reserve(&snapshot->heap, &snapshot->bytes, snapshot->bytes.count + size)) {
        taking->writer.status = WEFT_NO_MEMORY;
        return;
    }
    memcpy(snapshot->bytes.items + snapshot->bytes.count, bytes, size);
    snapshot->bytes.count += size;
}

static void keep_module(struct writer *writer, const weft_module *module) {
    write_number(writer, (uintptr_t)module);
}

static bool fill_batch(struct snapshot_writer *taking, struct batch *batch,
                       const struct sequence *values) {
    const weft_module *module = batch->module;
    EACH_RUN(run, values) {
        const struct copy copy = {batch->bytes + batch->owned * module->size, run.bytes,
                                  run.count * module->size};
        if (module->copy) {
            if (weft__values_copy(module, copy.to, copy.from, module->size, run.count) != WEFT_OK)
                return false;
        } else if (copy.size < LEAST_SHARED_COPY) {
            copy_bytes(copy.to, copy.from, copy.size);
        } else if (!weft__copies_add(&taking->snapshot->heap, &taking->copies, copy)) {
            return false;
        }
        batch->owned += run.count;
    }
    return true;
}

static weft_status add_batch(struct snapshot_writer *taking, const struct sequence *values) {
    weft_snapshot *snapshot = taking->snapshot;
    const weft_module *module = values->module;
    if (weft__module_check_copyable(module) != WEFT_OK) return WEFT_INVALID;
    if (!array_make_room(&snapshot->heap, &snapshot->batches)) return WEFT_NO_MEMORY;
    char *bytes = weft__heap_allocate_aligned(&snapshot->heap, values->count * module->size,
                                              module_align(module));
    if (!bytes) return WEFT_NO_MEMORY;
    array_push(&snapshot->batches, ((struct batch){module, values->count, 0, bytes}));
    return fill_batch(taking, array_end(&snapshot->batches) - 1, values) ? WEFT_OK : WEFT_NO_MEMORY;
}

static void keep_values(struct writer *writer, const struct sequence *values) {
    if (writer->status == WEFT_OK)
        writer->status = add_batch(CONTAINER_OF(writer, struct snapshot_writer, writer), values);
}

static bool take(weft_snapshot *snapshot, const weft_world *world) {
    struct snapshot_writer taking = {
        {{keep_bytes}, &world->store.types, keep_module, keep_values, .is_snapshot = true},
        .snapshot = snapshot};
    if (!array_renew(&snapshot->heap, &snapshot->section_ends, weft__section_count)) return false;
    for (size_t i = 0; i < weft__section_count; i++) {
        weft__sections[i]->write(world, &taking.writer);
        snapshot->section_ends.items[i] = snapshot->bytes.count;
    }
    if (taking.writer.status == WEFT_OK) weft__copies_run(&world->workers, &taking.copies);
    array_free(&snapshot->heap, &taking.copies.pieces);
    return taking.writer.status == WEFT_OK;
}

weft_snapshot *weft_snapshot_take(const weft_world *world) {
    if (weft__world_admit_between_frames(world, __func__) != WEFT_OK) return NULL;
    struct heap heap = {.allocator = world->heap.allocator};
    weft_snapshot *snapshot = weft__heap_allocate(&heap, sizeof *snapshot);
    if (snapshot) snapshot->heap = heap;
    weft__world_begin_callbacks(world);
    if (snapshot && !take(snapshot, world)) {
        weft_snapshot_destroy(snapshot);
        snapshot = NULL;
    }
    weft__world_end_callbacks(world);
    if (!snapshot) weft__world_report(world);
    return snapshot;
}

size_t weft_snapshot_bytes(const weft_snapshot *snapshot) {
    if (!snapshot) world_null(NULL, "the snapshot");
    return snapshot ? weft__heap_bytes(&snapshot->heap) : 0;
}

void weft_snapshot_destroy(weft_snapshot *snapshot) {
    if (!snapshot) return;
    struct heap *heap = &snapshot->heap;
    for (const struct batch *batch = snapshot->batches.items; batch < array_end(&snapshot->batches);
         batch++) {
        weft__values_destroy(batch->module, batch->bytes, batch->owned);
        weft__heap_release_aligned(heap, batch->bytes, batch->count * batch->module->size,
                                   module_align(batch->module));
    }
    array_free(heap, &snapshot->batches);
    array_free(heap, &snapshot->section_ends);
    array_free(heap, &snapshot->bytes);
    weft__heap_release(heap, snapshot, sizeof *snapshot);
}
