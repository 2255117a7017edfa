/* Rounds, and agreeing on failure. */
#include "jobs/os/clock.h"
#include "ranks/ranks.h"
#include "support/map.h"
#include "support/timeline.h"

#include <stdio.h>
#include <stdlib.h>

/* A round's own maxima. A signature is there twice, once inverted, which gives its least too. */
enum { FIRST_FAILURE = OWN_MAXIMA, SIGNATURE, INVERTED_SIGNATURE };

static void note_waiting(struct ranks *ranks, const char *name, uint64_t begin) {
    struct timeline *timeline = ranks->workers->timeline;
    const uint64_t end =
        timeline ? weft__timeline_mark_round(timeline, name, begin) : weft__clock_now();
    ranks->waited += end - begin;
}

static weft_status agreed_failure(const struct ranks *ranks) {
    return error_set(ranks->failure, "%s", ranks->message);
}

static void keep_last_error(struct ranks *ranks, weft_status status) {
    ranks->failure = status;
    memcpy(ranks->message, weft_last_error(), strlen(weft_last_error()) + 1);
}

static void forget_outgoing(struct ranks *ranks) {
    for (size_t i = 0; i < ranks->shipments.count; i++)
        ranks->outgoing[ranks->shipments.items[i].to].count = 0;
    if (ranks->outgoing) ranks->outgoing[ranks->own].count = 0;
    ranks->shipments.count = 0;
    ranks->short_of_memory = false;
}

static char *make_room(void *context, uint32_t from, size_t size) {
    struct ranks *ranks = context;
    if (!array_renew(ranks->heap, &ranks->arrived[from], size)) {
        ranks->short_of_memory = true;
        return NULL;
    }
    array_push(&ranks->senders, from);
    return ranks->arrived[from].items;
}

static char *give_no_room(void *context, uint32_t from, size_t size) {
    (void)context, (void)from, (void)size;
    return NULL;
}

static void learn_failure(struct ranks *ranks, uint32_t from, weft_status status) {
    ranks->culprit = from;
    if (from == ranks->own) keep_last_error(ranks, status);
    weft__ranks_broadcast(ranks, from, &ranks->failure, sizeof ranks->failure);
    weft__ranks_broadcast(ranks, from, ranks->message, sizeof ranks->message);
}

/* One more round finds the first rank on each side of the disagreement, for the message. */
static void part(struct ranks *ranks, bool side) {
    struct tally first = {{0}, {0}};
    first.maxima[side] = ~ranks->own;
    ranks->transport->begin_round(ranks->transport, NULL, 0);
    ranks->transport->end_round(ranks->transport, give_no_room, ranks, &first);
    const uint32_t witnesses[] = {0, ~(uint32_t)min_size(first.maxima[0], first.maxima[1])};
    char calls[2][64] = {"", ""};
    for (size_t i = 0; i < 2; i++) {
        snprintf(calls[i], sizeof calls[i], "%s", ranks->call ? ranks->call : "some call");
        weft__ranks_broadcast(ranks, witnesses[i], calls[i], sizeof calls[i]);
    }
    ranks->parted = true;
    keep_last_error(ranks,
                    error_set(WEFT_INVALID,
                              "the ranks have made different calls, or have different "
                              "systems: rank 0 is in %s, and rank %u in %s. Every rank must "
                              "make the same immediate calls, in the same order and with the "
                              "same arguments. This world can now only be destroyed",
                              calls[0], witnesses[1], calls[1]));
}

static weft_status end_round(struct ranks *ranks, weft_status status, const char *name,
                             room_function *room, struct tally *wanted) {
    struct tally unwanted = {{0}, {0}}, *tally = wanted ? wanted : &unwanted;
    const uint64_t begin = weft__clock_now(), signature = weft__map_text_key(name) + ranks->purpose;
    tally->maxima[FIRST_FAILURE] =
        status == WEFT_OK ? 0 : ~((uint64_t)ranks->precedence << 32 | ranks->own);
    tally->maxima[SIGNATURE] = signature;
    tally->maxima[INVERTED_SIGNATURE] = ~signature;
    ranks->transport->end_round(ranks->transport, room, ranks, tally);
    note_waiting(ranks, name, begin);

    if (tally->maxima[FIRST_FAILURE])
        learn_failure(ranks, (uint32_t)~tally->maxima[FIRST_FAILURE], status);
    else if (tally->maxima[SIGNATURE] != ~tally->maxima[INVERTED_SIGNATURE])
        part(ranks, signature == tally->maxima[SIGNATURE]);
    return ranks->failure == WEFT_OK ? WEFT_OK : agreed_failure(ranks);
}

weft_status weft__ranks_agree(struct ranks *ranks, weft_status status, const char *name,
                              struct tally *tally) {
    if (ranks->failure != WEFT_OK) return status == ranks->failure ? status : agreed_failure(ranks);
    if (!ranks_are_many(ranks)) {
        if (status != WEFT_OK) keep_last_error(ranks, status);
        return status;
    }
    ranks->transport->begin_round(ranks->transport, NULL, 0);
    return end_round(ranks, status, name, give_no_room, tally);
}

/* On their way out of the call, the ranks may have added to the message, or failed again. */
static weft_status retell_failure(struct ranks *ranks, weft_status status) {
    if (ranks->culprit == ranks->own) keep_last_error(ranks, status);
    weft__ranks_broadcast(ranks, ranks->culprit, ranks->message, sizeof ranks->message);
    return agreed_failure(ranks);
}

weft_status weft__ranks_conclude(struct ranks *ranks, weft_status status, struct tally *tally) {
    status = weft__ranks_agree(ranks, status, "conclude", tally);
    if (status != WEFT_OK && ranks_are_many(ranks) && !ranks->parted)
        status = retell_failure(ranks, status);
    forget_outgoing(ranks);
    ranks->call = NULL;
    ranks->purpose = ranks->precedence = 0;
    if (!ranks->parted) ranks->failure = WEFT_OK;
    return status;
}

static bool can_exchange(const struct ranks *ranks) {
    return ranks->failure == WEFT_OK && !ranks->short_of_memory;
}

static weft_status parcel_without_memory(void) {
    return error_set(WEFT_NO_MEMORY, "out of memory for what one region sends to another");
}

void weft__ranks_begin_exchange(struct ranks *ranks) {
    ranks->senders.count = 0;
    if (!can_exchange(ranks) || !ranks_are_many(ranks)) return;
    for (struct shipment *shipment = ranks->shipments.items;
         shipment < array_end(&ranks->shipments); shipment++) {
        shipment->bytes = ranks->outgoing[shipment->to].items;
        shipment->size = ranks->outgoing[shipment->to].count;
    }
    const uint64_t begin = weft__clock_now();
    ranks->transport->begin_round(ranks->transport, ranks->shipments.items, ranks->shipments.count);
    note_waiting(ranks, "send", begin);
}

static int compare_ranks(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

weft_status weft__ranks_end_exchange(struct ranks *ranks, const char *name, struct tally *tally) {
    weft_status status = WEFT_OK;
    if (!can_exchange(ranks))
        status = weft__ranks_agree(
            ranks, ranks->failure == WEFT_OK ? parcel_without_memory() : WEFT_OK, name, NULL);
    else if (ranks_are_many(ranks))
        status = end_round(ranks, WEFT_OK, name, make_room, tally);

    /* The others hear of this in their next round. */
    if (status == WEFT_OK && ranks->short_of_memory) status = parcel_without_memory();
    if (status == WEFT_OK && ranks->outgoing[ranks->own].count) {
        SWAP(parcel, ranks->outgoing[ranks->own], ranks->arrived[ranks->own]);
        array_push(&ranks->senders, ranks->own);
    }
    if (ranks->senders.count > 1)
        qsort(ranks->senders.items, ranks->senders.count, sizeof(uint32_t), compare_ranks);
    forget_outgoing(ranks);
    return status;
}

weft_status weft__ranks_exchange(struct ranks *ranks, const char *name, struct tally *tally) {
    weft__ranks_begin_exchange(ranks);
    return weft__ranks_end_exchange(ranks, name, tally);
}

/* Down a binomial tree, whose root is `from`. */
void weft__ranks_broadcast(struct ranks *ranks, uint32_t from, void *bytes, size_t size) {
    if (!ranks_are_many(ranks)) return;
    struct transport *transport = ranks->transport;
    const uint32_t count = ranks->count, place = (ranks->own + count - from) % count;
    const uint64_t begin = weft__clock_now();
    uint32_t step = place ? place & -place : 1U << log2_ceil(count);
    if (place) transport->receive(transport, (place - step + from) % count, bytes, size);
    while (step /= 2)
        if (place + step < count)
            transport->send(transport, (place + step + from) % count, bytes, size);
    note_waiting(ranks, "broadcast", begin);
}

/* Up the same tree, in which each rank has a run of the ranks below it. */
void weft__ranks_fold(struct ranks *ranks, void *bytes, void *spare, size_t size,
                      merge_function *merge, void *context) {
    if (!ranks_are_many(ranks)) return;
    struct transport *transport = ranks->transport;
    const uint64_t begin = weft__clock_now();
    uint32_t step = 1;
    for (; !(ranks->own & step) && step < ranks->count; step *= 2) {
        if (ranks->own + step >= ranks->count) continue;
        transport->receive(transport, ranks->own + step, spare, size);
        merge(context, bytes, spare);
    }
    if (ranks->own) transport->send(transport, ranks->own - step, bytes, size);
    note_waiting(ranks, "fold", begin);
    weft__ranks_broadcast(ranks, 0, bytes, size);
}

static void add_numbers(void *count, void *earlier, const void *later) {
    for (size_t i = 0; i < *(const size_t *)count; i++)
        ((uint64_t *)earlier)[i] += ((const uint64_t *)later)[i];
}

void weft__ranks_sum(struct ranks *ranks, uint64_t *numbers, size_t count) {
    enum { AT_ONCE = 512 };
    uint64_t spare[AT_ONCE];
    for (size_t first = 0; first < count; first += AT_ONCE) {
        size_t piece = min_size(count - first, AT_ONCE);
        weft__ranks_fold(ranks, numbers + first, spare, piece * sizeof *numbers, add_numbers,
                         &piece);
    }
}
