/* Taking a snapshot, and freeing it. Each section is written twice: first only to measure it, so
 * that an old snapshot is not touched until it has room for the new one. */
#include "io/snapshot/snapshot.h"
#include "support/copies.h"

enum { LEAST_SHARED_COPY = 4096, JOB_BYTES = 128 << 10 };

struct measuring_writer {
    struct writer writer;
    size_t bytes, batches;
    weft_module values; /* all of them as one */
    bool hooked;        /* a copy hook could fail halfway */
};

struct snapshot_writer {
    struct writer writer;
    weft_snapshot *snapshot;
    size_t used;    /* of the snapshot's values */
    size_t waiting; /* bytes of those */
};

static void keep_module(struct writer *writer, const weft_module *module) {
    write_number(writer, (uintptr_t)module);
}

static void measure_bytes(weft_sink *sink, const void *bytes, size_t size) {
    (void)bytes;
    CONTAINER_OF(sink, struct measuring_writer, writer.sink)->bytes += size;
}

/* Gives the batch's offset. */
static size_t place_batch(size_t *used, const struct sequence *values) {
    const size_t offset = align_up(*used, max_size(values->module->align, sizeof(uint64_t)));
    *used = offset + values->count * values->module->size;
    return offset;
}

static void measure_values(struct writer *writer, const struct sequence *values) {
    struct measuring_writer *measuring = CONTAINER_OF(writer, struct measuring_writer, writer);
    if (writer->status == WEFT_OK) writer->status = weft__module_check_copyable(values->module);
    place_batch(&measuring->values.size, values);
    measuring->values.align = max_size(measuring->values.align, values->module->align);
    measuring->hooked |= values->module->copy != NULL;
    measuring->batches++;
}

static struct measuring_writer measure(const weft_world *world) {
    struct measuring_writer measuring = {.writer = {{measure_bytes},
                                                    &world->store.types,
                                                    keep_module,
                                                    measure_values,
                                                    .is_snapshot = true}};
    for (size_t i = 0; i < weft__section_count; i++)
        weft__sections[i]->write(world, &measuring.writer);
    return measuring;
}

static void keep_bytes(weft_sink *sink, const void *bytes, size_t size) {
    weft_snapshot *snapshot = CONTAINER_OF(sink, struct snapshot_writer, writer.sink)->snapshot;
    ASSERT(snapshot->bytes.count + size <= snapshot->bytes.capacity);
    memcpy(snapshot->bytes.items + snapshot->bytes.count, bytes, size);
    snapshot->bytes.count += size;
}

static bool fill_batch(weft_snapshot *snapshot, struct batch *batch,
                       const struct sequence *values) {
    const weft_module *module = batch->module;
    EACH_RUN(run, values) {
        const struct copy copy = {batch->bytes + batch->owned * module->size, run.bytes,
                                  run.count * module->size};
        if (module->copy) {
            if (weft__values_copy(module, copy.to, copy.from, module->size, run.count) != WEFT_OK)
                return false;
        } else if (copy.size < LEAST_SHARED_COPY ||
                   !weft__copies_add(&snapshot->heap, &snapshot->copies, copy)) {
            copy_bytes(copy.to, copy.from, copy.size);
        }
        batch->owned += run.count;
    }
    return true;
}

static void keep_values(struct writer *writer, const struct sequence *values) {
    struct snapshot_writer *taking = CONTAINER_OF(writer, struct snapshot_writer, writer);
    weft_snapshot *snapshot = taking->snapshot;
    if (writer->status != WEFT_OK) return;
    char *bytes = snapshot->values.bytes + place_batch(&taking->used, values);
    array_push(&snapshot->batches, ((struct batch){values->module, values->count, .bytes = bytes}));
    struct batch *batch = &snapshot->batches.items[snapshot->batches.count - 1];
    /* A sequence with no source outlasts its section's call, so its many short runs can wait. */
    if (!values->source && !values->module->copy &&
        values->count * values->module->size <= JOB_BYTES) {
        batch->waiting = *values;
        taking->waiting += values->count * values->module->size;
    } else if (!fill_batch(snapshot, batch, values)) {
        writer->status = WEFT_NO_MEMORY;
    }
}

static void fill_waiting(void *context, size_t begin, size_t end) {
    const struct batch *batches = context;
    for (const struct batch *batch = batches + begin; batch < batches + end; batch++)
        if (batch->waiting.count) weft__sequence_gather(&batch->waiting, batch->bytes);
}

static void destroy_batches(weft_snapshot *snapshot) {
    for (const struct batch *batch = snapshot->batches.items; batch < array_end(&snapshot->batches);
         batch++)
        weft__values_destroy(batch->module, batch->bytes, batch->owned);
    snapshot->batches.count = 0;
}

static void release_contents(weft_snapshot *snapshot) {
    struct heap *heap = &snapshot->heap;
    destroy_batches(snapshot);
    weft__value_array_free(heap, &snapshot->values);
    array_free(heap, &snapshot->copies.pieces);
    array_free(heap, &snapshot->batches);
    array_free(heap, &snapshot->section_ends);
    array_free(heap, &snapshot->bytes);
}

/* It has the room, so only a copy hook can fail. */
static bool fill(weft_snapshot *snapshot, const weft_world *world) {
    struct snapshot_writer taking = {
        {{keep_bytes}, &world->store.types, keep_module, keep_values, .is_snapshot = true},
        .snapshot = snapshot};
    destroy_batches(snapshot);
    snapshot->bytes.count = snapshot->copies.pieces.count = snapshot->copies.bytes = 0;
    for (size_t i = 0; i < weft__section_count; i++) {
        weft__sections[i]->write(world, &taking.writer);
        snapshot->section_ends.items[i] = snapshot->bytes.count;
    }
    if (taking.writer.status != WEFT_OK) return false;
    weft__copies_run(&world->workers, &snapshot->copies);
    const size_t batches = snapshot->batches.count;
    if (taking.waiting)
        weft__workers_split(&world->workers, "copy runs", batches,
                            divide_up(batches, divide_up(taking.waiting, JOB_BYTES)), fill_waiting,
                            snapshot->batches.items);
    return true;
}

static bool has_room(const weft_snapshot *snapshot, const struct measuring_writer *needs) {
    return snapshot->values.bytes && needs->values.size <= snapshot->values.size &&
           needs->values.align <= snapshot->values.align &&
           needs->bytes <= snapshot->bytes.capacity && needs->batches <= snapshot->batches.capacity;
}

/* One that is taken again gets some slack, as its world may be growing. */
static bool reserve_values(weft_snapshot *snapshot, const weft_module *all, bool again) {
    size_t size = all->size + (again ? all->size / 8 : 0);
    const size_t align = max_size(all->align, CACHE_LINE);
    char *bytes = weft__heap_allocate_with_slack(&snapshot->heap, &size, all->size, align);
    snapshot->values = (struct value_array){bytes, size, align};
    return bytes != NULL;
}

static bool take(weft_snapshot *snapshot, const weft_world *world) {
    const struct measuring_writer needs = measure(world);
    if (needs.writer.status != WEFT_OK) return false;
    if (!needs.hooked && has_room(snapshot, &needs))
        return store_agree(&world->store, WEFT_OK, "take a snapshot") == WEFT_OK &&
               fill(snapshot, world);
    weft_snapshot fresh = {.heap = snapshot->heap};
    const bool taken = array_renew(&fresh.heap, &fresh.section_ends, weft__section_count) &&
                       array_reserve(&fresh.heap, &fresh.bytes, needs.bytes) &&
                       array_reserve(&fresh.heap, &fresh.batches, needs.batches) &&
                       reserve_values(&fresh, &needs.values, snapshot->values.bytes != NULL) &&
                       fill(&fresh, world) &&
                       store_agree(&world->store, WEFT_OK, "take a snapshot") == WEFT_OK;
    if (taken) SWAP(weft_snapshot, *snapshot, fresh);
    fresh.heap = taken ? snapshot->heap : fresh.heap; /* the one that has counted both */
    release_contents(&fresh);
    snapshot->heap = fresh.heap;
    return taken;
}

weft_status weft_snapshot_retake(weft_snapshot *snapshot, const weft_world *world) {
    const weft_status status = weft__world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    if (!snapshot) return world_null(world, "the snapshot");
    weft__world_begin_callbacks(world);
    const bool taken = take(snapshot, world);
    weft__world_end_callbacks(world);
    return world_conclude(world, taken ? WEFT_OK : weft__world_report(world));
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
    if (world_conclude(world, snapshot ? WEFT_OK : weft__world_report(world)) == WEFT_OK)
        return snapshot;
    weft_snapshot_destroy(snapshot);
    return NULL;
}

size_t weft_snapshot_bytes(const weft_snapshot *snapshot) {
    if (!snapshot) world_null(NULL, "the snapshot");
    return snapshot ? weft__heap_bytes(&snapshot->heap) : 0;
}

void weft_snapshot_destroy(weft_snapshot *snapshot) {
    if (!snapshot) return;
    release_contents(snapshot);
    weft__heap_release(&snapshot->heap, snapshot, sizeof *snapshot);
}
