#include "commands/calendar.h"

#include "commands/mailbox.h"
#include "jobs/error.h"

#include <string.h>

/* Batches come and go in every frame, so their memory is kept, in blocks of a few sizes. */
static unsigned class_of(size_t size) {
    return log2_ceil(max_size(size, CACHE_LINE));
}

static size_t align_of(unsigned size_class) {
    return (size_t)1 << size_class >= WEFT_MAX_ALIGN ? WEFT_MAX_ALIGN : CACHE_LINE;
}

static void *take_block(struct heap *heap, struct calendar *calendar, size_t size) {
    const unsigned size_class = class_of(size);
    void **block = calendar->spare[size_class];
    if (!block)
        return weft__heap_allocate_aligned(heap, (size_t)1 << size_class, align_of(size_class));
    calendar->spare[size_class] = *block;
    return block;
}

static void keep_block(struct calendar *calendar, void *block, size_t size) {
    if (!block) return;
    *(void **)block = calendar->spare[class_of(size)];
    calendar->spare[class_of(size)] = block;
}

static size_t message_bytes(const weft_module *type, size_t count) {
    return max_size(count * type->size, type->align > CACHE_LINE ? WEFT_MAX_ALIGN : 0);
}

static void keep_arrays(struct calendar *calendar, const struct timed_batch *batch) {
    keep_block(calendar, batch->recipients, batch->capacity * sizeof(weft_unit));
    keep_block(calendar, batch->messages, message_bytes(batch->type, batch->capacity));
}

weft_status weft__calendar_reserve(struct heap *heap, struct calendar *calendar,
                                   struct timed_batch *batch, size_t count) {
    if (count <= batch->capacity) return WEFT_OK;
    if (count > MAX_MESSAGES)
        return error_set(WEFT_LIMIT, "%zu messages of type %s wait for one frame: the limit is %d",
                         count, batch->type->name, MAX_MESSAGES);
    struct timed_batch grown = *batch;
    grown.capacity = (size_t)1 << log2_ceil(count);
    grown.recipients = take_block(heap, calendar, grown.capacity * sizeof(weft_unit));
    grown.messages = grown.recipients
                         ? take_block(heap, calendar, message_bytes(batch->type, grown.capacity))
                         : NULL;
    if (!grown.messages) {
        keep_arrays(calendar, &grown);
        return WEFT_NO_MEMORY;
    }
    if (batch->count) {
        memcpy(grown.recipients, batch->recipients, batch->count * sizeof(weft_unit));
        memcpy(grown.messages, batch->messages, batch->count * batch->type->size);
    }
    keep_arrays(calendar, batch);
    *batch = grown;
    return WEFT_OK;
}

/* Which of its children leads to that frame and type. */
static bool side_of(const struct timed_batch *batch, uint64_t frame, const weft_module *type) {
    return frame != batch->frame ? frame > batch->frame : strcmp(type->name, batch->type->name) > 0;
}

static bool is_for(const struct timed_batch *batch, uint64_t frame, const weft_module *type) {
    return batch->frame == frame && batch->type == type;
}

/* Goes down as far as its priority allows, and splits what was there between its children. */
static void insert(struct calendar *calendar, struct timed_batch *batch) {
    struct timed_batch **link = &calendar->root;
    while (*link && (*link)->priority > batch->priority)
        link = &(*link)->children[side_of(*link, batch->frame, batch->type)];
    struct timed_batch **ends[2] = {&batch->children[0], &batch->children[1]};
    for (struct timed_batch *below = *link; below;) {
        const bool side = side_of(below, batch->frame, batch->type);
        *ends[!side] = below;
        ends[!side] = &below->children[side];
        below = below->children[side];
    }
    *ends[0] = *ends[1] = NULL;
    *link = batch;
}

static struct timed_batch **recent_of(struct calendar *calendar, uint64_t frame,
                                      const weft_module *type) {
    return &calendar->recent[(frame + ((uintptr_t)type * GOLDEN_RATIO >> 32)) % RECENT_BATCHES];
}

struct timed_batch *weft__calendar_batch(struct heap *heap, struct calendar *calendar,
                                         uint64_t frame, const weft_module *type) {
    struct timed_batch **recent = recent_of(calendar, frame, type);
    if (*recent && is_for(*recent, frame, type)) return *recent;
    struct timed_batch *batch = calendar->root;
    while (batch && !is_for(batch, frame, type))
        batch = batch->children[side_of(batch, frame, type)];
    if (!batch) {
        batch = take_block(heap, calendar, sizeof *batch);
        if (!batch) return NULL;
        *batch = (struct timed_batch){frame, type, .priority = mix64(++calendar->batches_made)};
        insert(calendar, batch);
    }
    *recent = batch;
    return batch;
}

struct timed_batch *weft__calendar_first(const struct calendar *calendar) {
    struct timed_batch *batch = calendar->root;
    while (batch && batch->children[0]) batch = batch->children[0];
    return batch;
}

void weft__calendar_drop_first(struct calendar *calendar) {
    struct timed_batch **link = &calendar->root;
    while ((*link)->children[0]) link = &(*link)->children[0];
    struct timed_batch *batch = *link;
    *link = batch->children[1];
    *recent_of(calendar, batch->frame, batch->type) = NULL;
    keep_arrays(calendar, batch);
    keep_block(calendar, batch, sizeof *batch);
}

void weft__calendar_trim(struct heap *heap, struct calendar *calendar) {
    for (unsigned size_class = 0; size_class < 64; size_class++)
        for (void **block; (block = calendar->spare[size_class]);) {
            calendar->spare[size_class] = *block;
            weft__heap_release_aligned(heap, block, (size_t)1 << size_class, align_of(size_class));
        }
}

void weft__calendar_free(struct heap *heap, struct calendar *calendar) {
    while (calendar->root) weft__calendar_drop_first(calendar);
    weft__calendar_trim(heap, calendar);
}
