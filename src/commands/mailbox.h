/* The messages of one type that wait for one system. */
#ifndef WEFT_COMMANDS_MAILBOX_H
#define WEFT_COMMANDS_MAILBOX_H

#include "family/family.h"
#include "support/bucket_sort.h"

enum { MAX_MESSAGES = 1 << 30 };
struct mailbox {
    const weft_module *type;
    const bool *open; /* its system is enabled */
    /* Its system's units. NULL: the system selects none, and may read any unit's inbox. */
    const weft_family *readers;

    /* Oldest first. A message that was dropped keeps its place, addressed to WEFT_NO_UNIT. */
    ARRAY(weft_unit) recipients;
    struct value_array messages;
    size_t incoming; /* messages that there is room for, and that a sync point has yet to deliver */

    /* The index, good while the system runs. A recipient's slot in `addresses` is its sort key. */
    ARRAY(weft_unit) addresses;
    struct bucket_sort sort;
    struct value_array inboxes;
};

weft_status weft__mailbox_reserve(struct heap *heap, struct mailbox *mailbox, size_t count);
bool weft__mailbox_reserve_index(struct heap *heap, struct mailbox *mailbox);
void weft__mailbox_build_index(const struct workers *workers, struct mailbox *mailbox);
/* NULL if there is no message. */
const void *weft__mailbox_inbox(const struct mailbox *mailbox, weft_unit unit, size_t *count);
void weft__mailbox_free_index(struct heap *heap, struct mailbox *mailbox);
void weft__mailbox_free(struct heap *heap, struct mailbox *mailbox);
/* Those that were not dropped. */
size_t weft__mailbox_count(const struct mailbox *mailbox);

static inline void *mailbox_message(const struct mailbox *mailbox, size_t index) {
    return mailbox->messages.bytes + index * mailbox->type->size;
}

#endif
