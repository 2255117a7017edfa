#include "world/mail/queues.h"

#include "routing/wire.h"

#include <stdlib.h>
#include <weft/messages.h>

struct queue_walk {
    weft_world *world;
    bool (*visit)(struct queue_walk *walk, struct queue queue);
    const struct id_map *leaving;
    char mark;
};

static bool visit_batches(struct queue_walk *walk, struct timed_batch *batch) {
    for (; batch; batch = batch->children[1])
        if (!visit_batches(walk, batch->children[0]) ||
            (batch->count && !walk->visit(walk, batch_queue(batch))))
            return false;
    return true;
}

static bool visit_queues(struct queue_walk walk) {
    const system_array *systems = &walk.world->systems.all;
    for (size_t i = 0; i < systems->count; i++)
        for (size_t use = 0; use < systems->items[i]->callback.uses.count; use++) {
            struct mailbox *mailbox = systems->items[i]->callback.mailboxes[use];
            if (mailbox && mailbox->recipients.count &&
                !walk.visit(&walk, mailbox_queue(mailbox, systems->items[i]->name_key)))
                return false;
        }
    return visit_batches(&walk, walk.world->sync.mail.later.root);
}

/* WEFT_EVERYONE has NO_REGION, and so comes last. */
struct addressed {
    weft_unit unit;
    uint32_t region, index;
};

static int compare_addressed(const void *left, const void *right) {
    const struct addressed *a = left, *b = right;
    if (a->region != b->region) return COMPARE(a->region, b->region);
    return a->unit != b->unit ? COMPARE(a->unit, b->unit) : COMPARE(a->index, b->index);
}

static bool arrange(struct queue_walk *walk, struct queue queue) {
    struct store *store = &walk->world->store;
    const size_t size = queue.type->size, bytes = *queue.count * (sizeof(struct addressed) + size);
    struct addressed *order = weft__heap_allocate_aligned(store->heap, bytes, CACHE_LINE);
    if (!order) return false;
    const char *messages = memcpy(order + *queue.count, queue.messages, *queue.count * size);
    size_t kept = 0;
    for (uint32_t i = 0; i < *queue.count; i++) {
        order[kept] =
            (struct addressed){queue.recipients[i], store_region_of(store, queue.recipients[i]), i};
        kept += order[kept].region != NO_REGION || order[kept].unit == WEFT_EVERYONE;
    }
    qsort(order, kept, sizeof *order, compare_addressed);
    for (size_t i = 0; i < kept; i++) {
        queue.recipients[i] = order[i].unit;
        copy_bytes(queue.messages + i * size, messages + order[i].index * size, size);
    }
    *queue.count = kept;
    weft__heap_release_aligned(store->heap, order, bytes, CACHE_LINE);
    return true;
}

bool weft__queues_arrange(weft_world *world) {
    return visit_queues((struct queue_walk){world, .visit = arrange});
}

struct region_search {
    const struct store *store;
    uint64_t region;
};

static bool is_before_region(const void *recipient, const void *wanted) {
    const struct region_search *search = wanted;
    return store_region_of(search->store, *(const weft_unit *)recipient) < search->region;
}

struct message_range weft__queue_part(const struct store *store, struct queue queue,
                                      const struct writer *writer) {
    if (writer->part.kind == WHOLE_RANK) return (struct message_range){0, *queue.count};
    struct region_search search = {store, writer->part.kind == COMMON_PART ? NO_REGION
                                                                           : writer->part.region};
    const size_t first = search_position(queue.recipients, *queue.count, sizeof(weft_unit),
                                         is_before_region, &search);
    search.region++;
    return (struct message_range){first,
                                  search_position(queue.recipients, *queue.count, sizeof(weft_unit),
                                                  is_before_region, &search) -
                                      first};
}

static bool put(struct queue_walk *walk, struct queue queue) {
    struct ranks *ranks = &walk->world->ranks;
    const uint64_t type = types_find(&walk->world->store.types, queue.type)->key;
    for (size_t i = 0; i < *queue.count; i++) {
        const uint32_t rank = id_map_get(walk->leaving, queue.recipients[i]);
        if (!rank) continue;
        const uint64_t head[] = {type, queue.recipients[i], queue.is_timed,
                                 queue.is_timed ? queue.frame : queue.system};
        weft__parcel_put(ranks, rank - 1, &walk->mark, 1);
        weft__parcel_put(ranks, rank - 1, head, sizeof head);
        weft__parcel_put(ranks, rank - 1, queue.messages + i * queue.type->size, queue.type->size);
    }
    return true;
}

void weft__queues_put(weft_world *world, const struct id_map *leaving, char mark) {
    visit_queues((struct queue_walk){world, put, leaving, mark});
}

static weft_status room_in_mailbox(weft_world *world, uint64_t system_key, struct queue *queue) {
    const struct system *system =
        (const struct system *)map_get(&world->systems.by_name, system_key);
    const struct use *use =
        system ? uses_find(&system->callback.uses, queue->type, ACCESS(RECEIVE)) : NULL;
    if (!use)
        return error_set(
            WEFT_INVALID,
            "one rank has a receiver of %s that another lacks: make the same calls on all",
            queue->type->name);
    struct mailbox *mailbox = system->callback.mailboxes[use - system->callback.uses.items];
    const weft_status status =
        weft__mailbox_reserve(&world->heap, mailbox, mailbox->recipients.count + 1);
    *queue = mailbox_queue(mailbox, system_key);
    return status;
}

static weft_status room_in_calendar(weft_world *world, uint64_t frame, struct queue *queue) {
    struct calendar *calendar = &world->sync.mail.later;
    struct timed_batch *batch = weft__calendar_batch(&world->heap, calendar, frame, queue->type);
    if (!batch) return WEFT_NO_MEMORY;
    const weft_status status =
        weft__calendar_reserve(&world->heap, calendar, batch, batch->count + 1);
    *queue = batch_queue(batch);
    return status;
}

size_t *weft__queues_take(weft_world *world, struct reading *reading) {
    const struct type *type = weft__wire_take_type(reading, &world->store.types);
    if (!type) return NULL;
    const weft_unit recipient = reading_number(reading);
    const bool is_timed = reading_number(reading);
    struct queue queue = {.type = type->module};
    if ((is_timed ? room_in_calendar : room_in_mailbox)(world, reading_number(reading), &queue) !=
        WEFT_OK)
        return NULL;
    copy_bytes(queue.messages + *queue.count * queue.type->size,
               reading_take(reading, queue.type->size), queue.type->size);
    queue.recipients[(*queue.count)++] = recipient;
    return queue.count;
}

static bool drop(struct queue_walk *walk, struct queue queue) {
    for (size_t i = 0; i < *queue.count; i++)
        if (id_map_get(walk->leaving, queue.recipients[i])) queue.recipients[i] = WEFT_NO_UNIT;
    return true;
}

void weft__queues_drop(weft_world *world, const struct id_map *leaving) {
    visit_queues((struct queue_walk){world, drop, .leaving = leaving});
}
