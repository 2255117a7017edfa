#include "io/mail.h"

#include "storage/encoding.h"

bool weft__mail_next(const weft_world *world, struct mail_walk *walk) {
    for (; walk->position < world->systems.all.count; walk->position++, walk->use = 0) {
        walk->system = world->systems.all.items[walk->position];
        while (walk->use < walk->system->callback.uses.count) {
            walk->mailbox = walk->system->callback.mailboxes[walk->use++];
            if (walk->mailbox && weft__mailbox_count(walk->mailbox)) return true;
        }
    }
    return false;
}

void weft__mail_encode(const weft_world *world, const struct mailbox *mailbox, weft_sink *sink) {
    const struct type *type = types_find(&world->store.types, mailbox->type);
    const weft_unit *recipients = mailbox->recipients.items;
    const size_t count = mailbox->recipients.count;
    weft__sink_number(sink, weft__mailbox_count(mailbox));
    for (size_t i = 0; i < count; i++)
        if (recipients[i]) weft__sink_number(sink, recipients[i]);
    for (size_t i = 0; i < count; i++)
        if (recipients[i]) weft__values_encode_fields(type, mailbox_message(mailbox, i), 1, sink);
    for (size_t i = 0; i < count; i++)
        if (recipients[i]) weft__values_encode_extras(type, mailbox_message(mailbox, i), 1, sink);
}

void weft__mail_hash_one(const weft_world *world, const struct mail_walk *walk, weft_sink *sink) {
    weft__sink_text(sink, walk->system->desc.name);
    weft__sink_text(sink, walk->mailbox->type->name);
    weft__mail_encode(world, walk->mailbox, sink);
}
