#include "commands/mailbox.h"

#include "jobs/ck/atomics.h"

enum { MESSAGES_A_JOB = 2048, AHEAD = 16 };

weft_status weft__mailbox_reserve(struct heap *heap, struct mailbox *mailbox, size_t count) {
    if (count > MAX_MESSAGES)
        return error_set(WEFT_LIMIT, "%zu messages of type %s wait for one system: the limit is %d",
                         count, mailbox->type->name, MAX_MESSAGES);
    const bool reserved = array_reserve(heap, &mailbox->recipients, count) &&
                          weft__value_array_reserve(heap, &mailbox->messages, mailbox->type,
                                                    mailbox->recipients.count, count);
    return reserved ? WEFT_OK : WEFT_NO_MEMORY;
}

size_t weft__mailbox_count(const struct mailbox *mailbox) {
    size_t count = 0;
    for (size_t i = 0; i < mailbox->recipients.count; i++)
        count += mailbox->recipients.items[i] != WEFT_NO_UNIT;
    return count;
}

bool weft__mailbox_reserve_index(struct heap *heap, struct mailbox *mailbox) {
    const size_t count = mailbox->recipients.count, slots = (size_t)2 << log2_ceil(count);
    /* Room for as many as the mailbox can hold, so that a count that wavers allocates nothing. */
    const size_t most_slots = (size_t)2
                              << log2_ceil(min_size(mailbox->recipients.capacity, 2 * count));
    mailbox->addresses.count = mailbox->sort.starts.count = 0;
    return count == 0 ||
           (array_reserve(heap, &mailbox->addresses, most_slots) &&
            array_reserve(heap, &mailbox->sort.starts, most_slots + 2) &&
            array_renew(heap, &mailbox->addresses, slots) &&
            weft__bucket_sort_reserve(heap, &mailbox->sort, count, slots + 1) &&
            weft__value_array_reserve(heap, &mailbox->inboxes, mailbox->type, 0, count));
}

/* Consecutive ids start at consecutive slots. The stride is odd, so it reaches every slot. */
static size_t address_slot(const struct mailbox *mailbox, weft_unit unit, size_t probes) {
    return (unit + probes * (((unit * GOLDEN_RATIO) >> 32) | 1)) & (mailbox->addresses.count - 1);
}

static void clear_addresses(void *context, size_t begin, size_t end) {
    const struct mailbox *mailbox = context;
    memset(mailbox->addresses.items + begin, 0, (end - begin) * sizeof(weft_unit));
}

/* Which slot a unit gets depends on timing, but the order within its inbox does not. */
static size_t claim_address(const struct mailbox *mailbox, weft_unit unit) {
    if (unit == WEFT_NO_UNIT) return mailbox->addresses.count;
    for (size_t probes = 0;; probes++) {
        const size_t slot = address_slot(mailbox, unit, probes);
        weft_unit *address = &mailbox->addresses.items[slot];
        weft_unit holder = atomic_load_64(address);
        if ((!holder && atomic_try_64(address, WEFT_NO_UNIT, unit, &holder)) || holder == unit)
            return slot;
    }
}

static void key_messages(void *context, size_t begin, size_t end) {
    const struct mailbox *mailbox = context;
    const weft_unit *recipients = mailbox->recipients.items;
    for (size_t i = begin; i < end; i++) {
        __builtin_prefetch(
            &mailbox->addresses
                 .items[address_slot(mailbox, recipients[min_size(i + AHEAD, end - 1)], 0)],
            1);
        mailbox->sort.keys.items[i] = (uint32_t)claim_address(mailbox, recipients[i]);
    }
}

static void fill_inboxes(void *context, size_t begin, size_t end) {
    const struct mailbox *mailbox = context;
    const size_t size = mailbox->type->size;
    for (size_t i = begin; i < end; i++)
        copy_bytes(mailbox->inboxes.bytes + i * size,
                   mailbox_message(mailbox, mailbox->sort.order.items[i]), size);
}

void weft__mailbox_build_index(const struct workers *workers, struct mailbox *mailbox) {
    const size_t count = mailbox->recipients.count;
    if (count == 0) return;
    weft__workers_split(workers, "clear addresses", mailbox->addresses.count,
                        (size_t)16 * MESSAGES_A_JOB, clear_addresses, mailbox);
    weft__workers_split(workers, "address messages", count, MESSAGES_A_JOB, key_messages, mailbox);
    weft__bucket_sort_run(workers, &mailbox->sort);
    weft__workers_split(workers, "fill inboxes", count, MESSAGES_A_JOB, fill_inboxes, mailbox);
}

const void *weft__mailbox_inbox(const struct mailbox *mailbox, weft_unit unit, size_t *count) {
    for (size_t probes = 0; mailbox->recipients.count; probes++) {
        const size_t slot = address_slot(mailbox, unit, probes);
        if (mailbox->addresses.items[slot] == WEFT_NO_UNIT) break;
        if (mailbox->addresses.items[slot] != unit) continue;
        const uint32_t *start = &mailbox->sort.starts.items[slot];
        *count = start[1] - start[0];
        return mailbox->inboxes.bytes + start[0] * mailbox->type->size;
    }
    *count = 0;
    return NULL;
}

void weft__mailbox_free_index(struct heap *heap, struct mailbox *mailbox) {
    array_free(heap, &mailbox->addresses);
    weft__bucket_sort_free(heap, &mailbox->sort);
    weft__value_array_free(heap, &mailbox->inboxes);
}

void weft__mailbox_free(struct heap *heap, struct mailbox *mailbox) {
    weft__mailbox_free_index(heap, mailbox);
    array_free(heap, &mailbox->recipients);
    weft__value_array_free(heap, &mailbox->messages);
}
