/* The unread messages, by system in order of effect, and then by term. */
#include "section/difference.h"
#include "world/mail/queues.h"
#include "world/sections.h"

/* Zeroed, it is before the first mailbox. */
struct mail_walk {
    size_t position, use;
    const struct system *system;
    struct mailbox *mailbox;
};

struct staged_mailbox {
    struct mailbox *target;
    struct mailbox contents;
};

typedef ARRAY(struct staged_mailbox) staged_mail;

static bool next_mailbox(const weft_world *world, struct mail_walk *walk) {
    for (; walk->position < world->systems.all.count; walk->position++, walk->use = 0) {
        walk->system = world->systems.all.items[walk->position];
        while (walk->use < walk->system->callback.uses.count) {
            walk->mailbox = walk->system->callback.mailboxes[walk->use++];
            if (walk->mailbox) return true;
        }
    }
    return false;
}

static bool next_with_messages(const weft_world *world, struct mail_walk *walk) {
    while (next_mailbox(world, walk))
        if (weft__mailbox_count(walk->mailbox)) return true;
    return false;
}

/* Passes over the messages that were dropped. */
static struct run next_kept(const struct sequence *sequence, size_t *cursor) {
    const struct mailbox *mailbox = sequence->source;
    const weft_unit *recipients = mailbox->recipients.items;
    while (*cursor < mailbox->recipients.count && !recipients[*cursor]) ++*cursor;
    const size_t first = *cursor;
    while (*cursor < mailbox->recipients.count && recipients[*cursor]) ++*cursor;
    return (struct run){sequence->bytes + first * sequence->module->size, *cursor - first};
}

static void write_head(const struct mail_walk *walk, size_t count, struct writer *writer) {
    write_text(writer, walk->system->desc.name);
    write_module(writer, walk->mailbox->type);
    write_number(writer, count);
}

static void write_part(const weft_world *world, const struct mail_walk *walk,
                       struct writer *writer) {
    struct mailbox *mailbox = walk->mailbox;
    const struct message_range part =
        weft__queue_part(&world->store, mailbox_queue(mailbox, 0), writer);
    if (!part.count) return;
    write_head(walk, part.count, writer);
    write_values(writer,
                 sequence_of(&weft__id_module, mailbox->recipients.items + part.first, part.count));
    write_values(writer,
                 sequence_of(mailbox->type, mailbox_message(mailbox, part.first), part.count));
}

static void write_one(const struct mail_walk *walk, struct writer *writer) {
    const struct mailbox *mailbox = walk->mailbox;
    const size_t count = weft__mailbox_count(mailbox);
    write_head(walk, count, writer);
    write_values(writer, (struct sequence){&weft__id_module, count, next_kept, mailbox,
                                           .bytes = (char *)mailbox->recipients.items});
    write_values(writer, (struct sequence){mailbox->type, count, next_kept, mailbox,
                                           .bytes = mailbox->messages.bytes});
}

static void write_all(const weft_world *world, struct writer *writer) {
    struct mail_walk walk = {0};
    while (writer->part.kind == WHOLE_RANK && next_with_messages(world, &walk))
        write_one(&walk, writer);
    while (next_mailbox(world, &walk)) write_part(world, &walk, writer);
}

static uint64_t hash_one(const weft_world *world, const struct mail_walk *walk) {
    struct hash_writer hashing;
    weft__hash_writer_init(&hashing, &world->store.types);
    write_one(walk, &hashing.writer);
    return weft__hasher_result(&hashing.hasher);
}

static bool differs(const weft_world *a, const weft_world *b, FILE *out) {
    for (struct mail_walk first = {0}, second = {0};;) {
        const bool in_first = next_with_messages(a, &first);
        const bool in_second = next_with_messages(b, &second);
        if (!in_first && !in_second) return false;
        const struct mail_walk *walk = in_first ? &first : &second;
        if (in_first != in_second || hash_one(a, &first) != hash_one(b, &second))
            return weft__say_text(out,
                                  "the messages of type %s that wait for system " NAME " differ\n",
                                  walk->mailbox->type->name, walk->system->desc.name);
    }
}

/* NULL, with the last error set, if there is none. */
static struct mailbox *find_mailbox(const weft_world *world, const char *name,
                                    const weft_module *type) {
    const struct system *system = weft__systems_find(&world->systems, name);
    const struct uses *uses = system ? &system->callback.uses : NULL;
    const struct use *use = uses ? uses_find(uses, type, ACCESS(RECEIVE)) : NULL;
    if (use) return system->callback.mailboxes[use - uses->items];
    weft__error_format(WEFT_NOT_FOUND,
                       "messages of type %s wait for system " NAME
                       ", which the world lacks or which does not receive them: add it first",
                       type->name, name);
    return NULL;
}

/* With regions, a mailbox's messages come in several parts. NULL: no memory. */
static struct mailbox *staged_contents(struct heap *heap, staged_mail *staged,
                                       struct mailbox *target) {
    for (size_t i = 0; i < staged->count; i++)
        if (staged->items[i].target == target) return &staged->items[i].contents;
    if (!array_make_room(heap, staged)) return NULL;
    array_push(staged, ((struct staged_mailbox){target, {.type = target->type}}));
    return &staged->items[staged->count - 1].contents;
}

static void read_one(weft_world *world, struct reader *reader, staged_mail *staged) {
    struct text system;
    weft__read_name(reader, &system);
    const struct saved_module saved = weft__read_plain_module(reader);
    const size_t count = weft__read_count(reader, sizeof(weft_unit) + saved.size);
    if (!weft__reader_expect(reader, count > 0, "a mailbox is empty")) return;

    struct mailbox *target = find_mailbox(world, system.bytes, saved.module);
    struct mailbox *contents = target ? staged_contents(&world->heap, staged, target) : NULL;
    const size_t first = contents ? contents->recipients.count : 0;
    if (!weft__reader_check(reader,
                            contents ? weft__mailbox_reserve(&world->heap, contents, first + count)
                                     : weft_last_status()) ||
        !contents)
        return;
    contents->recipients.count += count;
    weft__read_raw_values(reader,
                          sequence_of(&weft__id_module, contents->recipients.items + first, count));
    weft__read_values(reader, &saved,
                      sequence_of(saved.module, mailbox_message(contents, first), count));
}

static void prepare(weft_world *world, struct reader *reader, void *staged) {
    while (reader_has_more(reader)) read_one(world, reader, staged);
}

/* A mailbox that has the room keeps its memory, so that the frames after a rollback allocate
 * nothing. Otherwise it takes the staged memory, so that a load holds the messages only once. */
static void fill_mailbox(struct mailbox *mailbox, struct mailbox *contents) {
    const size_t count = contents->recipients.count, bytes = count * mailbox->type->size;
    if (count <= mailbox->recipients.capacity && mailbox->messages.bytes &&
        bytes <= mailbox->messages.size) {
        memcpy(mailbox->recipients.items, contents->recipients.items, count * sizeof(weft_unit));
        memcpy(mailbox->messages.bytes, contents->messages.bytes, bytes);
        mailbox->recipients.count = count;
        return;
    }
    const struct mailbox old = *mailbox;
    mailbox->recipients = contents->recipients;
    mailbox->messages = contents->messages;
    contents->recipients = old.recipients;
    contents->messages = old.messages;
}

static void commit(weft_world *world, void *context) {
    const staged_mail *staged = context;
    for (struct mail_walk walk = {0}; next_mailbox(world, &walk);)
        walk.mailbox->recipients.count = 0;
    for (struct staged_mailbox *one = staged->items; one < array_end(staged); one++)
        fill_mailbox(one->target, &one->contents);
}

static void release(weft_world *world, void *context) {
    staged_mail *staged = context;
    for (size_t i = 0; i < staged->count; i++)
        weft__mailbox_free(&world->heap, &staged->items[i].contents);
    array_free(&world->heap, staged);
}

const struct section weft__mail_section = {
    "mail",  write_all, write_all, differs,          sizeof(staged_mail),
    prepare, commit,    release,   .regional = true, .arrange = weft__queues_arrange};
