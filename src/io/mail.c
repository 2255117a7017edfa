#include "io/mail.h"

#include "storage/encoding.h"

bool mail_next(const weft_world *world, struct mail_walk *walk) {
    for (; walk->position < world->roster.systems.count; walk->position++, walk->use = 0) {
        walk->system = world->roster.systems.items[walk->position];
        while (walk->use < walk->system->actor.uses.count) {
            walk->mailbox = walk->system->actor.mailboxes[walk->use++];
            if (walk->mailbox && mailbox_count(walk->mailbox)) return true;
        }
    }
    return false;
}

void mail_encode(const weft_world *world, const struct mailbox *mailbox, weft_sink *sink) {
    const struct type *type = types_find(&world->store.types, mailbox->type);
    const weft_unit *recipients = mailbox->recipients.items;
    const size_t count = mailbox->recipients.count;
    sink_number(sink, mailbox_count(mailbox));
    for (size_t i = 0; i < count; i++)
        if (recipients[i]) sink_number(sink, recipients[i]);
    for (size_t i = 0; i < count; i++)
        if (recipients[i]) values_encode_fields(type, mailbox_message(mailbox, i), 1, sink);
    for (size_t i = 0; i < count; i++)
        if (recipients[i]) values_encode_extras(type, mailbox_message(mailbox, i), 1, sink);
}

void mail_hash_one(const weft_world *world, const struct mail_walk *walk, weft_sink *sink) {
    sink_text(sink, walk->system->desc.name);
    sink_text(sink, walk->mailbox->type->name);
    mail_encode(world, walk->mailbox, sink);
}
