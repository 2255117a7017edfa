/* Delivering messages to the mailboxes of their type. */
#ifndef WEFT_COMMANDS_POST_H
#define WEFT_COMMANDS_POST_H

#include "commands/journal.h"
#include "commands/mailbox.h"
#include "storage/store.h"

struct post {
    struct store *store;
    struct map mailboxes;             /* by the address of their type */
    ARRAY(struct segment *) segments; /* of the delivery that is reserved */
    size_t message_count;
};

bool post_add_mailbox(struct post *post, struct mailbox *mailbox);
void post_remove_mailbox(struct post *post, const struct mailbox *mailbox);
void post_free(struct post *post);

weft_status message_check(const weft_module *type);
weft_status post_one(struct post *post, weft_unit to, weft_value message);

/* Makes room for the journal's messages, so that delivering them cannot fail. */
weft_status post_reserve(struct post *post, const struct journal *journal);
void post_deliver(struct post *post);

#endif
