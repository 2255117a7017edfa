/* Bringing more bytes to one rank than it could hold. */
#include "ranks/ranks.h"

enum { PIECE_BYTES = 128 << 10 };

struct funnel {
    weft_sink sink;
    struct ranks *ranks;
    size_t waiting; /* bytes in the parcel */
    weft_status status;
};

static void send_piece(struct funnel *funnel, bool is_last) {
    funnel->status =
        weft__ranks_exchange(funnel->ranks, "funnel", &(struct tally){.sums = {is_last}});
    funnel->waiting = 0;
}

static void pour(weft_sink *sink, const void *bytes, size_t size) {
    struct funnel *funnel = CONTAINER_OF(sink, struct funnel, sink);
    for (size_t done = 0, piece; done < size && funnel->status == WEFT_OK; done += piece) {
        piece = min_size(size - done, PIECE_BYTES - funnel->waiting);
        weft__parcel_put(funnel->ranks, 0, (const char *)bytes + done, piece);
        funnel->waiting += piece;
        if (funnel->waiting == PIECE_BYTES) send_piece(funnel, false);
    }
}

static weft_status take_turn(struct ranks *ranks, produce_function *produce, void *context) {
    struct funnel funnel = {{pour}, .ranks = ranks};
    const weft_status status = produce(context, &funnel.sink);
    if (status == WEFT_OK && funnel.status == WEFT_OK) send_piece(&funnel, true);
    return funnel.status == WEFT_OK ? status : funnel.status;
}

static weft_status await_turn(struct ranks *ranks, uint32_t from, weft_sink *sink) {
    for (;;) {
        struct tally last = {{0}, {0}};
        const weft_status status = weft__ranks_exchange(ranks, "funnel", &last);
        if (status == WEFT_OK && ranks->senders.count)
            sink->write(sink, ranks->arrived[from].items, ranks->arrived[from].count);
        if (status != WEFT_OK || last.sums[0]) return status;
    }
}

weft_status weft__ranks_funnel(struct ranks *ranks, produce_function *produce, void *context,
                               weft_sink *sink) {
    weft_status status = ranks->own == 0 ? produce(context, sink) : WEFT_OK;
    for (uint32_t rank = 1; status == WEFT_OK && rank < ranks->count; rank++)
        status =
            rank == ranks->own ? take_turn(ranks, produce, context) : await_turn(ranks, rank, sink);
    return status;
}
