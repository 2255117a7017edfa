/* A round is one message for each shipment, and log2(ranks) relays that add up the tally. In the
 * relays each rank writes to the ones that are 1, 2, 4... places after it, round a ring, as in
 * Bruck's algorithms. A notice of each shipment rides along, taking the relays that add up to its
 * distance. On 8 ranks, the notice of a shipment from 1 to 6 goes:
 *
 *     relay 1: from 1 to 2      relay 2: stays      relay 4: from 2 to 6
 *
 * So after the last relay a rank knows who ships to it, and how much. Nothing polls or waits for an
 * acknowledgement, and every receive names its sender, so MPI's order keeps the rounds apart. */
#include "io/mpi/transport.h"

#include "jobs/memory.h"

#include <string.h>

/* The most bytes in a message. MPI counts in an int, and a whole one must fit in `drain`. */
enum { PIECE = 256 * 1024 };
/* MPI sends so few bytes without asking, so by the end of the relays they have come. */
enum { SMALL = 4096 };
enum { TAG_RELAY, TAG_SHIPMENT, TAG_DIRECT };

struct notice {
    uint32_t from, to;
    uint64_t size;
};

/* Both tallies are over the ranks that end with the sender. Before relay n, `whole` is over n of
 * them, and `rest` over ranks % n. */
struct relay {
    struct tally whole, rest;
    uint64_t count;
    struct notice notices[];
};

/* A rank holds at most one notice for each distance, so every array has an entry for each rank. */
struct mpi_transport {
    struct transport transport;
    MPI_Comm communicator;
    struct heap heap;

    const struct shipment *shipments;
    size_t shipment_count;
    struct relay *held, *outgoing, *incoming;
    char **rooms;          /* for the held notices, once those are all for this rank */
    MPI_Request *requests; /* twice as many: to send, and to receive */
    int request_count;
    char *drain;
};

static struct mpi_transport *mpi_of(struct transport *transport) {
    return CONTAINER_OF(transport, struct mpi_transport, transport);
}

static size_t relay_size(size_t notices) {
    return sizeof(struct relay) + notices * sizeof(struct notice);
}

static int piece_at(size_t offset, size_t size) {
    return (int)min_size(size - offset, PIECE);
}

static void begin_sending(struct mpi_transport *mpi, size_t offset) {
    for (size_t i = 0; i < mpi->shipment_count; i++) {
        const struct shipment *shipment = &mpi->shipments[i];
        if (offset < shipment->size)
            MPI_Isend(shipment->bytes + offset, piece_at(offset, shipment->size), MPI_BYTE,
                      (int)shipment->to, TAG_SHIPMENT, mpi->communicator,
                      &mpi->requests[mpi->request_count++]);
    }
}

static void begin_receiving(struct mpi_transport *mpi, size_t offset) {
    for (size_t i = 0; i < mpi->held->count; i++) {
        const struct notice *notice = &mpi->held->notices[i];
        if (offset < notice->size && notice->size > SMALL && mpi->rooms[i])
            MPI_Irecv(mpi->rooms[i] + offset, piece_at(offset, notice->size), MPI_BYTE,
                      (int)notice->from, TAG_SHIPMENT, mpi->communicator,
                      &mpi->requests[mpi->request_count++]);
    }
}

/* One at a time: the small shipments, and those that have no room. */
static void receive_the_rest(const struct mpi_transport *mpi, size_t offset) {
    for (size_t i = 0; i < mpi->held->count; i++) {
        const struct notice *notice = &mpi->held->notices[i];
        if (offset < notice->size && (notice->size <= SMALL || !mpi->rooms[i]))
            MPI_Recv(mpi->rooms[i] ? mpi->rooms[i] : mpi->drain, piece_at(offset, notice->size),
                     MPI_BYTE, (int)notice->from, TAG_SHIPMENT, mpi->communicator,
                     MPI_STATUS_IGNORE);
    }
}

static void begin_round(struct transport *transport, const struct shipment *shipments,
                        size_t count) {
    struct mpi_transport *mpi = mpi_of(transport);
    mpi->shipments = shipments;
    mpi->held->count = mpi->shipment_count = count;
    for (size_t i = 0; i < count; i++)
        mpi->held->notices[i] =
            (struct notice){transport->rank, shipments[i].to, shipments[i].size};
    begin_sending(mpi, 0);
}

static void relay(struct mpi_transport *mpi, uint32_t step) {
    const uint32_t own = mpi->transport.rank, ranks = mpi->transport.ranks;
    struct relay *held = mpi->held, *outgoing = mpi->outgoing, *incoming = mpi->incoming;
    const size_t count = held->count;
    *outgoing = (struct relay){held->whole, held->rest, .count = 0};
    held->count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct notice notice = held->notices[i];
        struct relay *place = (notice.to + ranks - own) % ranks & step ? outgoing : held;
        place->notices[place->count++] = notice;
    }

    MPI_Sendrecv(outgoing, (int)relay_size(outgoing->count), MPI_BYTE, (int)((own + step) % ranks),
                 TAG_RELAY, incoming, (int)relay_size(ranks), MPI_BYTE,
                 (int)((own + ranks - step) % ranks), TAG_RELAY, mpi->communicator,
                 MPI_STATUS_IGNORE);

    memcpy(held->notices + held->count, incoming->notices, incoming->count * sizeof(struct notice));
    held->count += incoming->count;
    if (ranks & step) held->rest = tallies_joined(held->whole, &incoming->rest);
    held->whole = tallies_joined(held->whole, &incoming->whole);
}

/* All first pieces, then all second ones, and so on, which needs no more requests than ranks. */
static void deliver(struct mpi_transport *mpi, size_t longest) {
    for (size_t offset = 0; offset < longest; offset += PIECE) {
        if (offset) begin_sending(mpi, offset);
        begin_receiving(mpi, offset);
        receive_the_rest(mpi, offset);
        while (mpi->request_count)
            MPI_Wait(&mpi->requests[--mpi->request_count], MPI_STATUS_IGNORE);
    }
}

static void end_round(struct transport *transport, room_function *room, void *context,
                      struct tally *tally) {
    struct mpi_transport *mpi = mpi_of(transport);
    struct relay *held = mpi->held;
    held->whole = *tally;
    held->rest = (struct tally){{0}, {0}};
    uint32_t step = 1;
    for (; step < transport->ranks; step *= 2) relay(mpi, step);
    *tally = step == transport->ranks ? held->whole : held->rest;

    size_t longest = 0;
    for (size_t i = 0; i < mpi->shipment_count; i++)
        longest = max_size(longest, mpi->shipments[i].size);
    for (size_t i = 0; i < held->count; i++) {
        mpi->rooms[i] = room(context, held->notices[i].from, held->notices[i].size);
        longest = max_size(longest, held->notices[i].size);
    }
    deliver(mpi, longest);
}

static void send_bytes(struct transport *transport, uint32_t to, const void *bytes, size_t size) {
    for (size_t offset = 0; offset < size; offset += PIECE)
        MPI_Send((const char *)bytes + offset, piece_at(offset, size), MPI_BYTE, (int)to,
                 TAG_DIRECT, mpi_of(transport)->communicator);
}

static void receive_bytes(struct transport *transport, uint32_t from, void *bytes, size_t size) {
    for (size_t offset = 0; offset < size; offset += PIECE)
        MPI_Recv((char *)bytes + offset, piece_at(offset, size), MPI_BYTE, (int)from, TAG_DIRECT,
                 mpi_of(transport)->communicator, MPI_STATUS_IGNORE);
}

static void free_memory(struct mpi_transport *mpi) {
    const size_t ranks = mpi->transport.ranks;
    struct heap heap = mpi->heap;
    weft__heap_release(&heap, mpi->held, relay_size(ranks));
    weft__heap_release(&heap, mpi->outgoing, relay_size(ranks));
    weft__heap_release(&heap, mpi->incoming, relay_size(ranks));
    weft__heap_release(&heap, mpi->rooms, ranks * sizeof(char *));
    weft__heap_release(&heap, mpi->requests, 2 * ranks * sizeof(MPI_Request));
    weft__heap_release(&heap, mpi->drain, PIECE);
    weft__heap_release(&heap, mpi, sizeof *mpi);
}

static void release(struct transport *transport) {
    int finalised;
    MPI_Finalized(&finalised);
    if (!finalised) MPI_Comm_free(&mpi_of(transport)->communicator);
    free_memory(mpi_of(transport));
}

struct transport *weft__mpi_transport_create(MPI_Comm communicator,
                                             const weft_allocator *allocator) {
    struct heap heap;
    if (weft__heap_init(&heap, allocator) != WEFT_OK) return NULL;
    struct mpi_transport *mpi = weft__heap_allocate(&heap, sizeof *mpi);
    if (!mpi) return NULL;
    int rank, count;
    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &count);
    const size_t ranks = (size_t)count;
    *mpi = (struct mpi_transport){.transport = {(uint32_t)rank, (uint32_t)ranks, begin_round,
                                                end_round, send_bytes, receive_bytes, release},
                                  .communicator = communicator,
                                  .held = weft__heap_allocate(&heap, relay_size(ranks)),
                                  .outgoing = weft__heap_allocate(&heap, relay_size(ranks)),
                                  .incoming = weft__heap_allocate(&heap, relay_size(ranks)),
                                  .rooms = weft__heap_allocate(&heap, ranks * sizeof(char *)),
                                  .requests =
                                      weft__heap_allocate(&heap, 2 * ranks * sizeof(MPI_Request)),
                                  .drain = weft__heap_allocate(&heap, PIECE)};
    mpi->heap = heap;
    if (mpi->held && mpi->outgoing && mpi->incoming && mpi->rooms && mpi->requests && mpi->drain)
        return &mpi->transport;
    free_memory(mpi);
    return NULL;
}
