/* All the waiting messages, as queues, for a world with regions. Messages lie on the rank of their
 * recipient and travel with it, and every rank has those for WEFT_EVERYONE. */
#ifndef WEFT_WORLD_MAIL_QUEUES_H
#define WEFT_WORLD_MAIL_QUEUES_H

#include "section/writer.h"
#include "support/id_map.h"
#include "world/world.h"

/* A mailbox's messages, or those of one type for one later frame. */
struct queue {
    const weft_module *type;
    weft_unit *recipients;
    char *messages;
    size_t *count;
    uint64_t system; /* the key of its name, for a mailbox */
    uint64_t frame;
    bool is_timed;
};

static inline struct queue mailbox_queue(struct mailbox *mailbox, uint64_t system) {
    return (struct queue){mailbox->type, mailbox->recipients.items, mailbox->messages.bytes,
                          &mailbox->recipients.count, .system = system};
}

static inline struct queue batch_queue(struct timed_batch *batch) {
    return (struct queue){batch->type,   batch->recipients,     batch->messages,
                          &batch->count, .frame = batch->frame, .is_timed = true};
}

/* Only each recipient's own messages have an order that counts. This sorts the queues by region and
 * recipient, which no number of ranks changes, and drops what is for the dead. False: no memory. */
bool weft__queues_arrange(weft_world *world);
/* Some of a queue's messages. */
struct message_range {
    size_t first, count;
};

/* Those that a writer is to write. Unless that is all, the queue must be arranged. */
struct message_range weft__queue_part(const struct store *store, struct queue queue,
                                      const struct writer *writer);

/* `leaving` has 1 + the rank that each unit goes to. Each message is put after a `mark` byte. */
void weft__queues_put(weft_world *world, const struct id_map *leaving, char mark);
/* Appends a message that was put. To undo that, take 1 from the count that it gives. NULL: failure.
 */
size_t *weft__queues_take(weft_world *world, struct reading *reading);
/* Once the units have gone. */
void weft__queues_drop(weft_world *world, const struct id_map *leaving);

#endif
