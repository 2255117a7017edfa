/* The ranks of a world, and the rounds in which they talk. A world on one process is one rank,
 * whose rounds only hand it its own parcel.
 *
 * Every round also says whether any rank has failed. So a rank that fails need not go through the
 * rounds that the others are about to make. It makes just one, in weft__ranks_conclude, which meets
 * whichever they have come to:
 *
 *     rank 0    round "halo"    round "sums": fails with rank 1's message    conclude: nothing
 *     rank 1    round "halo"    no memory ... conclude: a round that says so
 *
 * After a round has failed, all later ones fail at once and in silence, until the public call has
 * concluded. So no rank waits for one that has left. Only a round can tell the others, so whatever
 * must change on all ranks or on none is reserved, then agreed, and then committed. */
#ifndef WEFT_RANKS_RANKS_H
#define WEFT_RANKS_RANKS_H

#include "jobs/error.h"
#include "ranks/transport.h"
#include "support/workers.h"
#include <string.h>

enum { MOST_RANKS = 1 << 16 };

/* The numbers of a tally that a round's caller may use. The others are the round's own. */
enum { OWN_MAXIMA = 3 };

typedef ARRAY(char) parcel;

struct ranks {
    struct transport *transport; /* NULL: there is one */
    uint32_t own, count;
    struct heap *heap;
    const struct workers *workers;

    parcel *outgoing, *arrived;       /* by rank */
    ARRAY(struct shipment) shipments; /* it and the next have room for all ranks */
    ARRAY(uint32_t) senders;          /* of the latest exchange, in rising order */
    bool short_of_memory;             /* for some parcel */

    const char *call;    /* the public one */
    uint64_t purpose;    /* a digest of it and its arguments, which must be the same on all ranks */
    uint32_t precedence; /* of this rank's next failure: the least is the one that all report */
    weft_status failure; /* on which all have agreed */
    uint32_t culprit;    /* the rank whose failure that is */
    bool parted;         /* they have made different calls, so the failure is for good */
    char message[ERROR_CAPACITY];

    uint64_t waited; /* nanoseconds, in rounds */
};

/* The part of a parcel that has not been read. It comes from the same library, so it is trusted. */
struct reading {
    const char *next, *end;
};

/* `transport` may be NULL. False: no memory, though rounds with no parcels still work. */
bool weft__ranks_init(struct ranks *ranks, struct transport *transport, struct heap *heap,
                      const struct workers *workers);
/* Only a world that has regions or a transport needs parcels. */
bool weft__ranks_reserve(struct ranks *ranks);
void weft__ranks_trim(struct ranks *ranks);
void weft__ranks_free(struct ranks *ranks);

/* Room at the end of a rank's parcel. NULL: no memory, which fails the next exchange. */
char *weft__parcel_extend(struct ranks *ranks, uint32_t to, size_t size);
void weft__parcel_put(struct ranks *ranks, uint32_t to, const void *bytes, size_t size);
/* Gives every other rank a copy of what is in this one's parcel to itself. */
void weft__parcel_to_all(struct ranks *ranks);

/* A round that delivers the parcels. The tally may be NULL. Work may be done between its halves. */
weft_status weft__ranks_exchange(struct ranks *ranks, const char *name, struct tally *tally);
void weft__ranks_begin_exchange(struct ranks *ranks);
weft_status weft__ranks_end_exchange(struct ranks *ranks, const char *name, struct tally *tally);
/* A round that leaves the arrived parcels as they are, and gives the first failure of any rank,
 * which is then the last error. A failed `status` must be this thread's last error. */
weft_status weft__ranks_agree(struct ranks *ranks, weft_status status, const char *name,
                              struct tally *tally);
/* The last round of a public call. */
weft_status weft__ranks_conclude(struct ranks *ranks, weft_status status, struct tally *tally);

/* Rounds that bring all ranks' bytes to rank 0's `sink`, in order of rank and a piece at a time. */
typedef weft_status produce_function(void *context, weft_sink *sink);
weft_status weft__ranks_funnel(struct ranks *ranks, produce_function *produce, void *context,
                               weft_sink *sink);

/* These are no rounds: they need an agreement before them, and no failure since. */

/* Gives all ranks the bytes of one. */
void weft__ranks_broadcast(struct ranks *ranks, uint32_t from, void *bytes, size_t size);
/* Merges all ranks' bytes in order of rank, and gives all the result. `spare` is as large. */
typedef void merge_function(void *context, void *earlier, const void *later);
void weft__ranks_fold(struct ranks *ranks, void *bytes, void *spare, size_t size,
                      merge_function *merge, void *context);
/* Replaces each number by its sum over the ranks. */
void weft__ranks_sum(struct ranks *ranks, uint64_t *numbers, size_t count);

static inline bool ranks_are_many(const struct ranks *ranks) {
    return ranks->count > 1;
}

/* Whether any rank says yes. */
static inline weft_status ranks_any(struct ranks *ranks, const char *name, bool *yes) {
    struct tally tally = {.sums = {*yes}};
    const weft_status status = weft__ranks_agree(ranks, WEFT_OK, name, &tally);
    *yes = tally.sums[0] != 0;
    return status;
}

static inline void parcel_put_number(struct ranks *ranks, uint32_t to, uint64_t number) {
    weft__parcel_put(ranks, to, &number, sizeof number);
}

/* What the `index`-th sender has sent. */
static inline struct reading ranks_reading(const struct ranks *ranks, size_t index) {
    const parcel *arrived = &ranks->arrived[ranks->senders.items[index]];
    return (struct reading){arrived->items, arrived->items + arrived->count};
}

static inline bool reading_has_more(const struct reading *reading) {
    return reading->next < reading->end;
}

/* The bytes need not be aligned. */
static inline const char *reading_take(struct reading *reading, size_t size) {
    ASSERT(size <= (size_t)(reading->end - reading->next));
    reading->next += size;
    return reading->next - size;
}

static inline uint64_t reading_number(struct reading *reading) {
    uint64_t number;
    memcpy(&number, reading_take(reading, sizeof number), sizeof number);
    return number;
}

/* Runs the statement that follows while `reading` has more, for each sender in turn. */
#define WHILE_ARRIVED(reading, ranks)                                     \
    for (size_t sender_ = 0; sender_ < (ranks)->senders.count; sender_++) \
        for (struct reading reading = ranks_reading(ranks, sender_); reading_has_more(&reading);)

#endif
