#include "ranks/query.h"

#include "support/search.h"

bool weft__query_add(struct heap *heap, struct query *query, uint32_t rank,
                     struct question question) {
    if (!array_make_room(heap, &query->questions) || !array_make_room(heap, &query->rows))
        return false;
    array_push(&query->questions, question);
    array_push(&query->rows, rank);
    return true;
}

static bool peer_precedes(const void *peer, const void *rank) {
    return ((const struct peer *)peer)->rank < *(const uint32_t *)rank;
}

/* Finds or makes it. NULL: no memory. */
static struct peer *answerer(struct heap *heap, struct query *query, uint32_t rank) {
    const size_t position = search_position(query->answerers.items, query->answerers.count,
                                            sizeof(struct peer), peer_precedes, &rank);
    if (position == query->answerers.count || query->answerers.items[position].rank != rank) {
        if (!array_make_room(heap, &query->answerers)) return NULL;
        array_insert(&query->answerers, position, (struct peer){.rank = rank});
    }
    return &query->answerers.items[position];
}

/* Fills the parcels too. False: no memory. */
static bool give_rows(struct query *query, struct ranks *ranks) {
    query->answerers.count = 0;
    struct peer *peer = NULL;
    for (size_t i = 0; i < query->rows.count; i++) {
        if (!peer || peer->rank != query->rows.items[i])
            peer = answerer(ranks->heap, query, query->rows.items[i]);
        if (!peer) return false;
        peer->count++;
    }
    for (size_t i = 0, first = 0; i < query->answerers.count; i++) {
        query->answerers.items[i].first = first;
        first += query->answerers.items[i].count;
        query->answerers.items[i].count = 0;
    }
    for (size_t i = 0; peer && i < query->rows.count; i++) {
        if (peer->rank != query->rows.items[i])
            peer = answerer(ranks->heap, query, query->rows.items[i]);
        query->rows.items[i] = (uint32_t)(peer->first + peer->count++);
        weft__parcel_put(ranks, peer->rank, &query->questions.items[i], sizeof(struct question));
    }
    return true;
}

weft_status weft__query_send(struct query *query, struct ranks *ranks, const char *name,
                             struct tally *tally) {
    query->asked.count = query->askers.count = 0;
    if (!give_rows(query, ranks)) return WEFT_NO_MEMORY;
    const weft_status status = weft__ranks_exchange(ranks, name, tally);
    if (status != WEFT_OK) return status;

    for (size_t i = 0; i < ranks->senders.count; i++) {
        const parcel *arrived = &ranks->arrived[ranks->senders.items[i]];
        const struct peer asker = {ranks->senders.items[i], query->asked.count,
                                   arrived->count / sizeof(struct question)};
        if (!array_make_room(ranks->heap, &query->askers) ||
            !array_reserve(ranks->heap, &query->asked, asker.first + asker.count))
            return WEFT_NO_MEMORY;
        memcpy(query->asked.items + asker.first, arrived->items, arrived->count);
        query->asked.count += asker.count;
        array_push(&query->askers, asker);
    }
    return WEFT_OK;
}

weft_status weft__query_answer(struct query *query, struct ranks *ranks, const char *name,
                               struct tally *tally) {
    for (const struct peer *asker = query->askers.items; asker < array_end(&query->askers); asker++)
        weft__parcel_put(ranks, asker->rank, query->asked.items + asker->first,
                         asker->count * sizeof(struct question));
    const weft_status status = weft__ranks_exchange(ranks, name, tally);

    for (size_t i = 0; status == WEFT_OK && i < query->questions.count; i++) {
        const size_t row = query->rows.items[i];
        const struct peer *peer =
            &query->answerers.items[search_runs(&query->answerers, first, row)];
        memcpy(&query->questions.items[i],
               ranks->arrived[peer->rank].items + (row - peer->first) * sizeof(struct question),
               sizeof(struct question));
    }
    return status;
}

void weft__query_free(struct heap *heap, struct query *query) {
    array_free(heap, &query->questions);
    array_free(heap, &query->rows);
    array_free(heap, &query->answerers);
    array_free(heap, &query->asked);
    array_free(heap, &query->askers);
}
