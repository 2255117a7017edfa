#include "commands/mail.h"

#include <weft/messages.h>

enum { AHEAD = 16, WORTH_SHARING = 2048 };

bool weft__mail_add_mailbox(struct mail *mail, struct mailbox *mailbox) {
    if (!weft__map_reserve(mail->store->heap, &mail->mailboxes, 1)) return false;
    weft__map_insert(&mail->mailboxes, (uintptr_t)mailbox->type, (uintptr_t)mailbox);
    return true;
}

void weft__mail_remove_mailbox(struct mail *mail, const struct mailbox *mailbox) {
    weft__map_remove(&mail->mailboxes, (uintptr_t)mailbox->type, (uintptr_t)mailbox);
}

void weft__mail_free(struct mail *mail) {
    weft__map_free(mail->store->heap, &mail->mailboxes);
    array_free(mail->store->heap, &mail->segments);
}

static struct mailbox *next_open(const struct mail *mail, const weft_module *type, size_t *probes) {
    for (;;) {
        struct mailbox *mailbox =
            (struct mailbox *)map_next(&mail->mailboxes, (uintptr_t)type, probes);
        if (!mailbox || *mailbox->open) return mailbox;
    }
}

static bool can_receive(const struct store *store, weft_unit unit) {
    return unit == WEFT_EVERYONE || directory_find(&store->directory, unit);
}

weft_status weft__message_check(const weft_module *type) {
    if (!module_is_sound(type)) return weft__module_check(type);
    if (!type->destroy) return WEFT_OK;
    return error_set(
        WEFT_INVALID,
        "module %s has a destroy hook, but a message may own nothing: send a plain module",
        type->name);
}

weft_status weft__mail_post(struct mail *mail, weft_unit to, weft_value message) {
    weft_status status = weft__message_check(message.module);
    if (status == WEFT_OK) status = weft__types_check(&mail->store->types, message.module);
    if (status != WEFT_OK || !can_receive(mail->store, to)) return status;

    struct mailbox *mailbox;
    for (size_t probes = 0;
         status == WEFT_OK && (mailbox = next_open(mail, message.module, &probes));)
        status = weft__mailbox_reserve(mail->store->heap, mailbox, mailbox->recipients.count + 1);
    for (size_t probes = 0;
         status == WEFT_OK && (mailbox = next_open(mail, message.module, &probes));) {
        value_write(mailbox_message(mailbox, mailbox->recipients.count), message);
        array_push(&mailbox->recipients, to);
    }
    return status;
}

/* Gives the segment its place after the earlier ones of its type. */
static weft_status expect(struct mail *mail, struct segment *segment) {
    struct heap *heap = mail->store->heap;
    size_t probes = 0;
    struct mailbox *mailbox = next_open(mail, segment->message_type, &probes);
    if (!mailbox) return weft__types_check(&mail->store->types, segment->message_type);
    if (!array_make_room(heap, &mail->segments)) return WEFT_NO_MEMORY;
    array_push(&mail->segments, segment);
    mail->message_count += segment->count;

    for (; mailbox; mailbox = next_open(mail, segment->message_type, &probes)) {
        segment->base = mailbox->incoming;
        mailbox->incoming += segment->count;
        const weft_status status =
            weft__mailbox_reserve(heap, mailbox, mailbox->recipients.count + mailbox->incoming);
        if (status != WEFT_OK) return status;
    }
    return WEFT_OK;
}

static void stop_expecting(struct mail *mail, bool delivered) {
    for (size_t i = 0; i < mail->segments.count; i++) {
        struct mailbox *mailbox;
        for (size_t probes = 0;
             (mailbox = next_open(mail, mail->segments.items[i]->message_type, &probes));) {
            if (delivered) mailbox->recipients.count += mailbox->incoming;
            mailbox->incoming = 0;
        }
    }
    mail->segments.count = mail->message_count = 0;
}

weft_status weft__mail_reserve(struct mail *mail, const struct journal *journal) {
    weft_status status = WEFT_OK;
    for (struct segment *segment = journal->first; status == WEFT_OK && segment;
         segment = segment->next)
        if (segment->message_type) status = expect(mail, segment);
    if (status != WEFT_OK) stop_expecting(mail, false);
    return status;
}

static void deliver_to(const struct store *store, const struct mailbox *mailbox,
                       const struct segment *segment) {
    const size_t begin = mailbox->recipients.count + segment->base, end = begin + segment->count;
    weft_unit *recipients = mailbox->recipients.items;
    const struct command *message = segment->first;
    for (size_t i = begin; i < end; i++, message = message->next) {
        recipients[i] = message->unit;
        copy_bytes(mailbox_message(mailbox, i), message->values, mailbox->type->size);
    }
    for (size_t i = begin; i < end; i++) {
        directory_prefetch(&store->directory, recipients[min_size(i + AHEAD, end - 1)]);
        if (!can_receive(store, recipients[i])) recipients[i] = WEFT_NO_UNIT;
    }
}

static void deliver_segment(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct mail *mail = context;
    const struct segment *segment = mail->segments.items[job];
    const struct mailbox *mailbox;
    for (size_t probes = 0; (mailbox = next_open(mail, segment->message_type, &probes));)
        deliver_to(mail->store, mailbox, segment);
}

void weft__mail_deliver(struct mail *mail) {
    const struct loop loop = {
        .jobs = mail->segments.count, .run = deliver_segment, .context = mail};
    weft__workers_run(mail->store->workers, "deliver messages", &loop,
                      mail->message_count >= WORTH_SHARING);
    stop_expecting(mail, true);
}
