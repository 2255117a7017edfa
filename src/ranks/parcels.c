/* The memory of parcels. */
#include "ranks/ranks.h"

bool weft__ranks_init(struct ranks *ranks, struct transport *transport, struct heap *heap,
                      const struct workers *workers) {
    *ranks = (struct ranks){.transport = transport,
                            .own = transport ? transport->rank : 0,
                            .count = transport ? transport->ranks : 1,
                            .heap = heap,
                            .workers = workers};
    return !transport || weft__ranks_reserve(ranks);
}

bool weft__ranks_reserve(struct ranks *ranks) {
    if (ranks->outgoing) return true;
    if (!array_reserve(ranks->heap, &ranks->shipments, ranks->count) ||
        !array_reserve(ranks->heap, &ranks->senders, ranks->count))
        return false;
    ranks->outgoing = weft__heap_allocate(ranks->heap, 2 * sizeof(parcel) * ranks->count);
    ranks->arrived = ranks->outgoing ? ranks->outgoing + ranks->count : NULL;
    return ranks->outgoing != NULL;
}

void weft__ranks_trim(struct ranks *ranks) {
    for (size_t i = 0; ranks->outgoing && i < ranks->count; i++) {
        array_free(ranks->heap, &ranks->outgoing[i]);
        array_free(ranks->heap, &ranks->arrived[i]);
    }
    ranks->shipments.count = ranks->senders.count = 0;
}

void weft__ranks_free(struct ranks *ranks) {
    weft__ranks_trim(ranks);
    weft__heap_release(ranks->heap, ranks->outgoing, 2 * sizeof(parcel) * ranks->count);
    array_free(ranks->heap, &ranks->shipments);
    array_free(ranks->heap, &ranks->senders);
}

char *weft__parcel_extend(struct ranks *ranks, uint32_t to, size_t size) {
    ASSERT(size > 0 && to < ranks->count);
    parcel *bytes = &ranks->outgoing[to];
    ranks->short_of_memory =
        ranks->short_of_memory || !array_reserve(ranks->heap, bytes, bytes->count + size);
    if (ranks->short_of_memory) return NULL;
    if (!bytes->count && to != ranks->own)
        array_push(&ranks->shipments, (struct shipment){.to = to});
    bytes->count += size;
    return bytes->items + bytes->count - size;
}

void weft__parcel_put(struct ranks *ranks, uint32_t to, const void *bytes, size_t size) {
    char *room = size ? weft__parcel_extend(ranks, to, size) : NULL;
    if (room) memcpy(room, bytes, size);
}

void weft__parcel_to_all(struct ranks *ranks) {
    const parcel *own = &ranks->outgoing[ranks->own];
    for (uint32_t rank = 0; own->count && rank < ranks->count; rank++)
        if (rank != ranks->own) weft__parcel_put(ranks, rank, own->items, own->count);
}
