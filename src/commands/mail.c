#include "commands/mail.h"

#include <weft/messages.h>

enum { WORTH_SHARING = 2048, AHEAD = 16 };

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
    weft__calendar_free(mail->store->heap, &mail->later);
}

static struct mailbox *next_open(const struct mail *mail, const weft_module *type, size_t *probes) {
    for (;;) {
        struct mailbox *mailbox =
            (struct mailbox *)map_next(&mail->mailboxes, (uintptr_t)type, probes);
        if (!mailbox || *mailbox->open) return mailbox;
    }
}

/* Whether a receiver of the type selects the table's units. NULL stands for WEFT_EVERYONE. */
static bool is_matched(const struct mail *mail, const weft_module *type,
                       const struct table *table) {
    const struct mailbox *mailbox;
    for (size_t probes = 0; (mailbox = next_open(mail, type, &probes));)
        if (!table || !mailbox->readers || weft__family_matches(mailbox->readers, table))
            return true;
    return false;
}

/* Checks recipients one after another. Neighbours tend to share a table. */
struct address_check {
    const struct mail *mail;
    const weft_module *type;
    bool known, matched; /* of `table` */
    const struct table *table;
    uint64_t unmatched;
};

static bool can_receive(struct address_check *check, weft_unit unit) {
    const struct table *table = store_table_of(check->mail->store, unit);
    if (!table && unit != WEFT_EVERYONE) return false;
    if (!check->known || table != check->table)
        check->matched = is_matched(check->mail, check->type, table);
    check->known = true;
    check->table = table;
    check->unmatched += !check->matched && (table || check->mail->store->ranks->own == 0);
    return true;
}

weft_status weft__message_check(const weft_module *type) {
    if (!module_is_sound(type)) return weft__module_check(type);
    if (!module_owns(type)) return WEFT_OK;
    return error_set(WEFT_INVALID,
                     "module %s %s, but a message may own nothing: send a plain module", type->name,
                     how_module_owns(type));
}

weft_status weft__mail_post(struct mail *mail, weft_unit to, weft_value message) {
    weft_status status = weft__message_check(message.module);
    if (status == WEFT_OK) status = weft__types_check(&mail->store->types, message.module);
    struct address_check check = {.mail = mail, .type = message.module};
    if (status != WEFT_OK || !can_receive(&check, to)) return status;

    struct mailbox *mailbox;
    for (size_t probes = 0;
         status == WEFT_OK && (mailbox = next_open(mail, message.module, &probes));)
        status = weft__mailbox_reserve(mail->store->heap, mailbox, mailbox->recipients.count + 1);
    for (size_t probes = 0;
         status == WEFT_OK && (mailbox = next_open(mail, message.module, &probes));) {
        value_write(mailbox_message(mailbox, mailbox->recipients.count), message);
        array_push(&mailbox->recipients, to);
    }
    if (status == WEFT_OK) mail->unmatched += check.unmatched;
    return status;
}

static weft_status hold(struct mail *mail, uint64_t frame, weft_unit to, weft_value message) {
    struct heap *heap = mail->store->heap;
    if (to == WEFT_NO_UNIT) return WEFT_OK;
    if (!weft__types_learn(&mail->store->types, message.module)) return weft_last_status();
    struct timed_batch *batch = weft__calendar_batch(heap, &mail->later, frame, message.module);
    if (!batch) return WEFT_NO_MEMORY;
    if (batch->count == batch->capacity &&
        weft__calendar_reserve(heap, &mail->later, batch, batch->count + 1) != WEFT_OK)
        return weft_last_status();
    value_write(batch->messages + batch->count * message.module->size, message);
    batch->recipients[batch->count++] = to;
    return WEFT_OK;
}

weft_status weft__mail_post_at(struct mail *mail, uint64_t frame, weft_unit to,
                               weft_value message) {
    const weft_status status = weft__message_check(message.module);
    return status == WEFT_OK ? hold(mail, frame, to, message) : status;
}

static bool is_for_later(const struct segment *segment) {
    return segment->first && segment->first->kind == COMMAND_SEND_AT;
}

static const struct appointment *appointment_of(const struct command *message) {
    return (const struct appointment *)(const void *)message->values;
}

/* Those that came before `failed`. Their batches exist, so nothing is allocated. */
static void take_back(struct mail *mail, const struct journal *journal,
                      const struct command *failed) {
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        for (const struct command *message = segment->first; is_for_later(segment) && message;
             message = message->next) {
            if (message == failed) return;
            const struct appointment *when = appointment_of(message);
            if (message->unit)
                weft__calendar_batch(mail->store->heap, &mail->later, when->frame, when->type)
                    ->count--;
        }
}

static weft_status hold_all(struct mail *mail, const struct journal *journal) {
    for (const struct segment *segment = journal->first; segment; segment = segment->next)
        for (struct command *message = segment->first; is_for_later(segment) && message;
             message = message->next) {
            /* It would wait on a rank where its unit may not be born. */
            if (mail->store->regions && message->unit != WEFT_EVERYONE &&
                !store_may_have_given(mail->store, message->unit))
                message->unit = WEFT_NO_UNIT;
            const struct appointment *when = appointment_of(message);
            const weft_status status =
                hold(mail, when->frame, message->unit, (weft_value){when->type, when + 1});
            if (status == WEFT_OK) continue;
            take_back(mail, journal, message);
            return status;
        }
    return WEFT_OK;
}

static weft_status deliver_batch(struct mail *mail, struct timed_batch *batch) {
    struct mailbox *mailbox;
    if (!batch->count) return WEFT_OK;
    for (size_t probes = 0; (mailbox = next_open(mail, batch->type, &probes));)
        if (weft__mailbox_reserve(mail->store->heap, mailbox,
                                  mailbox->recipients.count + batch->count) != WEFT_OK)
            return weft_last_status();
    struct address_check check = {.mail = mail, .type = batch->type};
    for (size_t i = 0; i < batch->count; i++) {
        directory_prefetch(&mail->store->directory,
                           batch->recipients[min_size(i + AHEAD, batch->count - 1)]);
        if (!can_receive(&check, batch->recipients[i])) batch->recipients[i] = WEFT_NO_UNIT;
    }
    mail->unmatched += check.unmatched;
    for (size_t probes = 0; (mailbox = next_open(mail, batch->type, &probes));) {
        const size_t waiting = mailbox->recipients.count;
        memcpy(mailbox->recipients.items + waiting, batch->recipients,
               batch->count * sizeof(weft_unit));
        memcpy(mailbox_message(mailbox, waiting), batch->messages,
               batch->count * batch->type->size);
        mailbox->recipients.count += batch->count;
    }
    return WEFT_OK;
}

weft_status weft__mail_begin_frame(struct mail *mail, uint64_t frame) {
    for (struct timed_batch *batch;
         (batch = weft__calendar_first(&mail->later)) && batch->frame <= frame;) {
        const weft_status status = deliver_batch(mail, batch);
        if (status != WEFT_OK) return status;
        weft__calendar_drop_first(&mail->later);
    }
    return WEFT_OK;
}

/* Gives the segment its place after the earlier ones of its type. */
static weft_status expect(struct mail *mail, struct segment *segment) {
    struct heap *heap = mail->store->heap;
    size_t probes = 0;
    struct mailbox *mailbox = next_open(mail, segment->message_type, &probes);
    if (!mailbox && weft__types_check(&mail->store->types, segment->message_type) != WEFT_OK)
        return weft_last_status();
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
        if (segment->message_type && !is_for_later(segment)) status = expect(mail, segment);
    if (status == WEFT_OK) status = hold_all(mail, journal);
    if (status != WEFT_OK) stop_expecting(mail, false);
    return status;
}

void weft__mail_abandon(struct mail *mail, const struct journal *journal) {
    take_back(mail, journal, NULL);
    stop_expecting(mail, false);
}

static void deliver_to(const struct mailbox *mailbox, const struct segment *segment,
                       const weft_unit *recipients) {
    const size_t begin = mailbox->recipients.count + segment->base;
    memcpy(mailbox->recipients.items + begin, recipients, segment->count * sizeof *recipients);
    size_t index = begin;
    for (const struct command *message = segment->first; message; message = message->next)
        copy_bytes(mailbox_message(mailbox, index++), message->values, mailbox->type->size);
}

static void deliver_segment(void *context, size_t job, unsigned thread) {
    (void)thread;
    struct mail *mail = context;
    const struct segment *segment = mail->segments.items[job];
    weft_unit recipients[SEGMENT_COMMANDS];
    size_t count = 0;
    for (const struct command *message = segment->first; message; message = message->next) {
        directory_prefetch(&mail->store->directory, message->unit);
        recipients[count++] = message->unit;
    }
    struct address_check check = {.mail = mail, .type = segment->message_type};
    for (size_t i = 0; i < count; i++)
        if (!can_receive(&check, recipients[i])) recipients[i] = WEFT_NO_UNIT;
    if (check.unmatched) atomic_add_64(&mail->unmatched, check.unmatched);

    const struct mailbox *mailbox;
    for (size_t probes = 0; (mailbox = next_open(mail, segment->message_type, &probes));)
        deliver_to(mailbox, segment, recipients);
}

void weft__mail_deliver(struct mail *mail) {
    const struct loop loop = {
        .jobs = mail->segments.count, .run = deliver_segment, .context = mail};
    weft__workers_run(mail->store->workers, "deliver messages", &loop,
                      mail->message_count >= WORTH_SHARING);
    stop_expecting(mail, true);
}
