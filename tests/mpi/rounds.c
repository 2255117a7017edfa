/* The transport, on however many ranks it is started. With the argument "huge", on two, it ships
 * more bytes than an int can count. */
#include "harness/check.h"
#include "io/mpi/transport.h"

#include <weft/random.h>

#include <stdlib.h>
#include <string.h>

enum { MOST = 64, ROUNDS = 60, LONG = 700000 };

/* What one rank does for another in a round, which every rank can work out. */
struct plan {
    size_t size;
    bool refused;
    uint8_t first_byte;
};

static struct plan plan_of(uint64_t round, uint32_t from, uint32_t to) {
    weft_rng rng = weft_rng_seeded(round, (uint64_t)from * MOST + to);
    const bool ships = from != to && weft_rng_below(&rng, 3) < round % 4;
    const uint64_t most = weft_rng_below(&rng, 8) ? 100 : LONG;
    const size_t size = 1 + weft_rng_below(&rng, most);
    const bool refused = weft_rng_below(&rng, 4) == 0;
    return (struct plan){ships ? size : 0, refused, (uint8_t)weft_rng_next(&rng)};
}

static char byte_at(struct plan plan, size_t i) {
    return (char)(plan.first_byte + i % 251);
}

static char *filled(struct plan plan) {
    char *bytes = malloc(plan.size);
    CHECK(bytes, "out of memory");
    for (size_t i = 0; i < plan.size; i++) bytes[i] = byte_at(plan, i);
    return bytes;
}

static void check_and_free(struct plan plan, char *bytes) {
    for (size_t i = 0; i < plan.size; i++) CHECK(bytes[i] == byte_at(plan, i), "byte %zu", i);
    free(bytes);
}

struct arrivals {
    struct plan expected[MOST];
    char *bytes[MOST];
    unsigned offers[MOST];
};

static char *give_room(void *context, uint32_t from, size_t size) {
    struct arrivals *arrivals = context;
    CHECK(size == arrivals->expected[from].size, "%zu bytes from rank %u", size, from);
    arrivals->offers[from]++;
    arrivals->bytes[from] = arrivals->expected[from].refused ? NULL : malloc(size);
    return arrivals->bytes[from];
}

static uint64_t number_of(uint64_t round, uint32_t rank, size_t index) {
    weft_rng rng = weft_rng_seeded(~round, (uint64_t)rank * TALLIED + index);
    return weft_rng_next(&rng);
}

static void check_tally(const struct tally *tally, uint64_t round, uint32_t ranks) {
    for (size_t i = 0; i < TALLIED; i++) {
        uint64_t sum = 0, most = 0;
        for (uint32_t rank = 0; rank < ranks; rank++) {
            const uint64_t number = number_of(round, rank, i);
            sum += number;
            most = number > most ? number : most;
        }
        CHECK(tally->sums[i] == sum && tally->maxima[i] == most, "number %zu of the tally", i);
    }
}

static void make_round(struct transport *transport, uint64_t round,
                       struct plan (*plan)(uint64_t, uint32_t, uint32_t)) {
    struct shipment shipments[MOST];
    char *sent[MOST];
    struct arrivals arrivals = {0};
    struct tally tally;
    size_t count = 0;
    for (uint32_t other = 0; other < transport->ranks; other++) {
        const struct plan out = plan(round, transport->rank, other);
        arrivals.expected[other] = plan(round, other, transport->rank);
        if (!out.size) continue;
        sent[count] = filled(out);
        shipments[count] = (struct shipment){other, sent[count], out.size};
        count++;
    }
    for (size_t i = 0; i < TALLIED; i++)
        tally.sums[i] = tally.maxima[i] = number_of(round, transport->rank, i);

    transport->begin_round(transport, shipments, count);
    transport->end_round(transport, give_room, &arrivals, &tally);

    check_tally(&tally, round, transport->ranks);
    while (count) free(sent[--count]);
    for (uint32_t from = 0; from < transport->ranks; from++) {
        CHECK(arrivals.offers[from] == (arrivals.expected[from].size > 0), "from rank %u", from);
        if (arrivals.bytes[from]) check_and_free(arrivals.expected[from], arrivals.bytes[from]);
    }
}

/* From the first rank to the last, by way of all. */
static void pass_on(struct transport *transport, size_t size) {
    const struct plan plan = {.size = size};
    char *bytes = transport->rank ? calloc(size, 1) : filled(plan);
    CHECK(bytes, "out of memory");
    if (transport->rank) transport->receive(transport, transport->rank - 1, bytes, size);
    if (transport->rank + 1 < transport->ranks)
        transport->send(transport, transport->rank + 1, bytes, size);
    check_and_free(plan, bytes);
}

static struct plan huge_plan(uint64_t round, uint32_t from, uint32_t to) {
    return (struct plan){.size = from < to ? ((size_t)1 << 31) + 5 : 0, .refused = round == 1};
}

int main(int argc, char **argv) {
    MPI_Comm communicator;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
    struct transport *transport = weft__mpi_transport_create(communicator, &(weft_allocator){0});
    CHECK(transport && transport->ranks <= MOST, "start at most %d ranks", MOST);
    const bool huge = argc > 1 && strcmp(argv[1], "huge") == 0;
    for (uint64_t round = 0; round < (huge ? 2 : ROUNDS); round++) {
        make_round(transport, round, huge ? huge_plan : plan_of);
        if (round % 16 == 0) pass_on(transport, huge ? huge_plan(0, 0, 1).size : LONG);
    }
    transport->release(transport);
    MPI_Finalize();
}
