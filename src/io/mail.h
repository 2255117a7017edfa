/* The unread messages of a world, in an order that does not depend on its history. */
#ifndef WEFT_IO_MAIL_H
#define WEFT_IO_MAIL_H

#include "world/world.h"

/* Zeroed, it is before the first mailbox. */
struct mail_walk {
    size_t position, use;
    const struct system *system;
    const struct mailbox *mailbox;
};

/* Goes to the next mailbox that holds a message, by system in order of effect, and then by term. */
bool weft__mail_next(const weft_world *world, struct mail_walk *walk);
/* The count, the recipients and then the values of those that were not dropped. */
void weft__mail_encode(const weft_world *world, const struct mailbox *mailbox, weft_sink *sink);
/* The same, after the names of its system and type. */
void weft__mail_hash_one(const weft_world *world, const struct mail_walk *walk, weft_sink *sink);

#endif
