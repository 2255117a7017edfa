/* How the ranks of one world reach each other. weft::mpi supplies one over MPI, and the tests one
 * between threads. Only the stepping thread calls it, and no call can fail. */
#ifndef WEFT_RANKS_TRANSPORT_H
#define WEFT_RANKS_TRANSPORT_H

#include <weft/world.h>

enum { TALLIED = 6 };

/* Numbers that every rank gives, and that every rank then has for all. Sums wrap round. */
struct tally {
    uint64_t sums[TALLIED], maxima[TALLIED];
};

static inline struct tally tallies_joined(struct tally a, const struct tally *b) {
    for (size_t i = 0; i < TALLIED; i++) {
        a.sums[i] += b->sums[i];
        if (b->maxima[i] > a.maxima[i]) a.maxima[i] = b->maxima[i];
    }
    return a;
}

/* Bytes for one other rank. There is at least one. */
struct shipment {
    uint32_t to;
    const char *bytes;
    size_t size;
};

/* Gives the memory for a shipment that is arriving. NULL: there is none, so it is thrown away. */
typedef char *room_function(void *context, uint32_t from, size_t size);

struct transport {
    uint32_t rank, ranks;

    /* A round, which all ranks make together. `begin_round` sets this rank's shipments off, at most
     * one for each other rank, and does not wait. `end_round` returns once those have gone, all
     * that are for this rank have come, and the tally is that of all. No rank knows who will ship
     * to it, and a round's cost should follow the shipments and the logarithm of the ranks. */
    void (*begin_round)(struct transport *transport, const struct shipment *shipments,
                        size_t count);
    void (*end_round)(struct transport *transport, room_function *room, void *context,
                      struct tally *tally);

    /* Between rounds, from one rank to another that knows the size. Both may wait for the other. */
    void (*send)(struct transport *transport, uint32_t to, const void *bytes, size_t size);
    void (*receive)(struct transport *transport, uint32_t from, void *bytes, size_t size);

    void (*release)(struct transport *transport);
};

WEFT_BEGIN_ /* exported, since weft::mpi may be a shared object of its own */

/* weft_world_create, called by every rank. If it fails on one it fails on all. It takes the
 * transport either way. */
weft_world *weft__world_create_on(struct transport *transport, const weft_world_desc *desc);

WEFT_END_

#endif
