/* Delivering messages to the mailboxes of their type. */
#ifndef WEFT_COMMANDS_MAIL_H
#define WEFT_COMMANDS_MAIL_H

#include "commands/calendar.h"
#include "commands/journal.h"
#include "commands/mailbox.h"
#include "storage/store.h"

struct mail {
    struct store *store;
    struct map mailboxes;             /* by the address of their type */
    ARRAY(struct segment *) segments; /* of the delivery that is reserved */
    size_t message_count;
    struct calendar later;
    uint64_t unmatched; /* see weft_stats. Any thread adds to it. */
};

bool weft__mail_add_mailbox(struct mail *mail, struct mailbox *mailbox);
void weft__mail_remove_mailbox(struct mail *mail, const struct mailbox *mailbox);
void weft__mail_free(struct mail *mail);

weft_status weft__message_check(const weft_module *type);
weft_status weft__mail_post(struct mail *mail, weft_unit to, weft_value message);
/* For a frame that has not begun. */
weft_status weft__mail_post_at(struct mail *mail, uint64_t frame, weft_unit to, weft_value message);
/* Delivers what has waited for this frame. What finds no memory goes on waiting. */
weft_status weft__mail_begin_frame(struct mail *mail, uint64_t frame);

/* Makes room for the journal's messages, so that delivering them cannot fail. Those for later
 * frames are taken at once, so it must be a sync point's last step that can fail. */
weft_status weft__mail_reserve(struct mail *mail, const struct journal *journal);
/* Undoes that, since another rank has failed. */
void weft__mail_abandon(struct mail *mail, const struct journal *journal);
void weft__mail_deliver(struct mail *mail);

#endif
