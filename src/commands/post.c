#include "commands/post.h"

#include <weft/messages.h>

enum { AHEAD = 16, WORTH_SHARING = 2048 };

bool post_add_mailbox(struct post *post, struct mailbox *mailbox) {
    if (!map_reserve(post->store->heap, &post->mailboxes, 1)) return false;
    map_insert(&post->mailboxes, (uintptr_t)mailbox->type, (uintptr_t)mailbox);
    return true;
}

void post_remove_mailbox(struct post *post, const struct mailbox *mailbox) {
    map_remove(&post->mailboxes, (uintptr_t)mailbox->type, (uintptr_t)mailbox);
}

void post_free(struct post *post) {
    map_free(post->store->heap, &post->mailboxes);
    array_free(post->store->heap, &post->segments);
}

static struct mailbox *next_open(const struct post *post, const weft_module *type, size_t *probes) {
    for (;;) {
        struct mailbox *mailbox =
            (struct mailbox *)map_next(&post->mailboxes, (uintptr_t)type, probes);
        if (!mailbox || *mailbox->open) return mailbox;
    }
}

static bool can_receive(const struct store *store, weft_unit unit) {
    return unit == WEFT_EVERYONE || directory_find(&store->directory, unit);
}

weft_status message_check(const weft_module *type) {
    if (!module_is_sound(type)) return module_check(type);
    if (!type->destroy) return WEFT_OK;
    return error_set(
        WEFT_INVALID,
        "module %s has a destroy hook, but a message may own nothing: send a plain module",
        type->name);
}

weft_status post_one(struct post *post, weft_unit to, weft_value message) {
    weft_status status = message_check(message.module);
    if (status == WEFT_OK) status = types_check(&post->store->types, message.module);
    if (status != WEFT_OK || !can_receive(post->store, to)) return status;

    struct mailbox *mailbox;
    for (size_t probes = 0;
         status == WEFT_OK && (mailbox = next_open(post, message.module, &probes));)
        status = mailbox_reserve(post->store->heap, mailbox, mailbox->recipients.count + 1);
    for (size_t probes = 0;
         status == WEFT_OK && (mailbox = next_open(post, message.module, &probes));) {
        value_write(mailbox_message(mailbox, mailbox->recipients.count), message);
        array_push(&mailbox->recipients, to);
    }
    return status;
}

/* Gives the segment its place after the earlier ones of its type. */
static weft_status expect(struct post *post, struct segment *segment) {
    struct heap *heap = post->store->heap;
    size_t probes = 0;
    struct mailbox *mailbox = next_open(post, segment->message_type, &probes);
    if (!mailbox) return types_check(&post->store->types, segment->message_type);
    if (!array_make_room(heap, &post->segments)) return WEFT_NO_MEMORY;
    array_push(&post->segments, segment);
    post->message_count += segment->count;

    for (; mailbox; mailbox = next_open(post, segment->message_type, &probes)) {
        segment->base = mailbox->incoming;
        mailbox->incoming += segment->count;
        const weft_status status =
            mailbox_reserve(heap, mailbox, mailbox->recipients.count + mailbox->incoming);
        if (status != WEFT_OK) return status;
    }
    return WEFT_OK;
}

static void stop_expecting(struct post *post, bool delivered) {
    for (size_t i = 0; i < post->segments.count; i++) {
        struct mailbox *mailbox;
        for (size_t probes = 0;
             (mailbox = next_open(post, post->segments.items[i]->message_type, &probes));) {
            if (delivered) mailbox->recipients.count += mailbox->incoming;
            mailbox->incoming = 0;
        }
    }
    post->segments.count = post->message_count = 0;
}

weft_status post_reserve(struct post *post, const struct journal *journal) {
    weft_status status = WEFT_OK;
    for (struct segment *segment = journal->first; status == WEFT_OK && segment;
         segment = segment->next)
        if (segment->message_type) status = expect(post, segment);
    if (status != WEFT_OK) stop_expecting(post, false);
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

static void deliver_segment(void *context, size_t job, unsigned lane) {
    (void)lane;
    const struct post *post = context;
    const struct segment *segment = post->segments.items[job];
    const struct mailbox *mailbox;
    for (size_t probes = 0; (mailbox = next_open(post, segment->message_type, &probes));)
        deliver_to(post->store, mailbox, segment);
}

void post_deliver(struct post *post) {
    const struct loop loop = {
        .jobs = post->segments.count, .run = deliver_segment, .context = post};
    crew_run(post->store->crew, "deliver messages", &loop, post->message_count >= WORTH_SHARING);
    stop_expecting(post, true);
}
