/* The transport is as strict as its interface allows: a shipment's bytes are read as late as they
 * may be, shipments arrive in a changing order, and `send` always waits for `receive`. */
#include "harness/ranks.h"

#include "harness/check.h"
#include "ranks/transport.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum activity { RUNNING, IN_ROUND, SENDING, RECEIVING, IN_TEST, FINISHED };

struct copy {
    char *bytes;
    size_t size;
};

/* What a rank brings to a meeting of all. It has two, used in turn, so that it may prepare the
 * next while slower ranks still read the last. */
struct offer {
    struct tally tally;
    struct copy shipments[MOST_TEST_RANKS];
    uint64_t number;
    char message[1024];
};

struct member {
    struct rank rank;
    struct cluster *cluster;
    pthread_t thread;
    pthread_cond_t woken;
    enum activity activity;
    uint32_t partner; /* while it sends or receives */
    const void *source;
    void *target;
    size_t size;
    uint64_t meetings;
    struct offer offers[2];
    uint32_t open_links;
};

struct cluster {
    pthread_mutex_t mutex; /* guards each member's activity and what follows it, up to `size` */
    void (*run)(struct rank *rank);
    bool has_transport;
    uint32_t count;
    struct member *members;
};

/* One world's transport. */
struct link {
    struct transport transport;
    struct member *member;
    bool in_round;
    const struct shipment *shipments;
    size_t count;
};

static uint32_t count_doing(const struct cluster *cluster, enum activity activity) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < cluster->count; i++) count += cluster->members[i].activity == activity;
    return count;
}

static void check_progress(const struct cluster *cluster) {
    static const char *const words[] = {"runs",           "waits in a round",  "waits to send to",
                                        "waits for rank", "waits in the test", "has finished"};
    if (count_doing(cluster, RUNNING) || count_doing(cluster, FINISHED) == cluster->count) return;
    for (uint32_t i = 0; i < cluster->count; i++) {
        const struct member *member = &cluster->members[i];
        fprintf(stderr, "rank %" PRIu32 ", after %" PRIu64 " rounds, %s", i, member->rank.rounds,
                words[member->activity]);
        if (member->activity == SENDING || member->activity == RECEIVING)
            fprintf(stderr, " %" PRIu32 " (%zu bytes)", member->partner, member->size);
        fputc('\n', stderr);
    }
    if (getenv("WEFT_ABORT_ON_HANG")) abort(); /* for a debugger */
    CHECK(false, "the ranks hang");
}

static void sleep_until_woken(struct member *member) {
    check_progress(member->cluster);
    while (member->activity != RUNNING) pthread_cond_wait(&member->woken, &member->cluster->mutex);
}

static void wake(struct member *member) {
    member->activity = RUNNING;
    pthread_cond_signal(&member->woken);
}

static struct offer *next_offer(struct member *member) {
    return &member->offers[(member->meetings + 1) % 2];
}

static struct offer *offer_of(const struct member *member, uint32_t rank) {
    return &member->cluster->members[rank].offers[member->meetings % 2];
}

static void meet(struct member *member, enum activity activity) {
    struct cluster *cluster = member->cluster;
    pthread_mutex_lock(&cluster->mutex);
    member->activity = activity;
    if (count_doing(cluster, activity) == cluster->count)
        for (uint32_t i = 0; i < cluster->count; i++) wake(&cluster->members[i]);
    sleep_until_woken(member);
    pthread_mutex_unlock(&cluster->mutex);
    member->meetings++;
}

static void begin_round(struct transport *transport, const struct shipment *shipments,
                        size_t count) {
    struct link *link = (struct link *)transport;
    CHECK(!link->in_round, "a round begins within another");
    link->in_round = true;
    link->shipments = shipments;
    link->count = count;
}

static void ship(struct member *member, const struct shipment *shipment) {
    CHECK(shipment->to < member->rank.count && shipment->to != member->rank.index && shipment->size,
          "a shipment of %zu bytes to rank %" PRIu32, shipment->size, shipment->to);
    struct copy *copy = &next_offer(member)->shipments[shipment->to];
    CHECK(!copy->bytes, "two shipments to rank %" PRIu32, shipment->to);
    *copy = (struct copy){checked_realloc(NULL, shipment->size), shipment->size};
    memcpy(copy->bytes, shipment->bytes, shipment->size);
    member->rank.bytes_sent += shipment->size;
}

static void add_tally(struct tally *total, const struct tally *part) {
    for (size_t i = 0; i < TALLIED; i++) {
        total->sums[i] += part->sums[i];
        if (part->maxima[i] > total->maxima[i]) total->maxima[i] = part->maxima[i];
    }
}

static void end_round(struct transport *transport, room_function *room, void *context,
                      struct tally *tally) {
    struct link *link = (struct link *)transport;
    struct member *member = link->member;
    CHECK(link->in_round, "a round ends that did not begin");
    link->in_round = false;
    for (size_t i = 0; i < link->count; i++) ship(member, &link->shipments[i]);
    next_offer(member)->tally = *tally;
    meet(member, IN_ROUND);

    *tally = (struct tally){{0}, {0}};
    member->rank.rounds++;
    for (uint32_t i = 0; i < transport->ranks; i++) {
        const uint32_t from = (uint32_t)((member->rank.rounds + i) % transport->ranks);
        add_tally(tally, &offer_of(member, from)->tally);
        struct copy *copy = &offer_of(member, from)->shipments[transport->rank];
        if (!copy->bytes) continue;
        char *memory = room(context, from, copy->size);
        if (memory) memcpy(memory, copy->bytes, copy->size);
        free(copy->bytes);
        copy->bytes = NULL;
    }
}

static void hand_over(struct transport *transport, enum activity activity, uint32_t other,
                      size_t size) {
    const struct link *link = (struct link *)transport;
    struct member *member = link->member;
    struct cluster *cluster = member->cluster;
    CHECK(!link->in_round, "rank %" PRIu32 " sends or receives within a round", transport->rank);
    CHECK(other < cluster->count && other != transport->rank, "there is no other rank %" PRIu32,
          other);
    struct member *partner = &cluster->members[other];
    const struct member *sender = activity == SENDING ? member : partner;
    const struct member *receiver = activity == SENDING ? partner : member;

    pthread_mutex_lock(&cluster->mutex);
    member->activity = activity;
    member->partner = other;
    member->size = size;
    if (sender->activity == SENDING && receiver->activity == RECEIVING &&
        partner->partner == transport->rank) {
        CHECK(sender->size == receiver->size, "%zu bytes are sent, and %zu expected", sender->size,
              receiver->size);
        if (size) memcpy(receiver->target, sender->source, size);
        wake(member);
        wake(partner);
    }
    sleep_until_woken(member);
    pthread_mutex_unlock(&cluster->mutex);
}

static void send_to(struct transport *transport, uint32_t to, const void *bytes, size_t size) {
    struct member *member = ((struct link *)transport)->member;
    member->source = bytes;
    member->rank.bytes_sent += size;
    hand_over(transport, SENDING, to, size);
}

static void receive_from(struct transport *transport, uint32_t from, void *bytes, size_t size) {
    ((struct link *)transport)->member->target = bytes;
    hand_over(transport, RECEIVING, from, size);
}

static void release(struct transport *transport) {
    struct link *link = (struct link *)transport;
    CHECK(!link->in_round, "a transport is released within a round");
    link->member->open_links--;
    free(link);
}

weft_world *rank_world(struct rank *rank, const weft_world_desc *desc) {
    struct member *member = (struct member *)rank;
    if (!member->cluster->has_transport) return weft_world_create(desc);
    struct link *link = checked_calloc(1, sizeof *link);
    link->transport = (struct transport){rank->index, rank->count,  begin_round, end_round,
                                         send_to,     receive_from, release};
    link->member = member;
    member->open_links++;
    return weft__world_create_on(&link->transport, desc);
}

static const struct member *share(struct rank *rank, uint64_t number, const char *message) {
    struct member *member = (struct member *)rank;
    struct offer *offer = next_offer(member);
    offer->number = number;
    snprintf(offer->message, sizeof offer->message, "%s", message);
    meet(member, IN_TEST);
    return member;
}

uint64_t rank_sum(struct rank *rank, uint64_t number) {
    const struct member *member = share(rank, number, "");
    uint64_t sum = 0;
    for (uint32_t i = 0; i < rank->count; i++) sum += offer_of(member, i)->number;
    return sum;
}

void rank_check_same(struct rank *rank, uint64_t number, const char *what) {
    const uint64_t first = offer_of(share(rank, number, ""), 0)->number;
    CHECK(number == first, "%s is %#" PRIx64 " on rank 0, and %#" PRIx64 " on rank %" PRIu32, what,
          first, number, rank->index);
}

weft_status rank_same_status(struct rank *rank, weft_status status) {
    const struct member *member =
        share(rank, (uint64_t)status, status == WEFT_OK ? "" : weft_last_error());
    const struct offer *first = offer_of(member, 0), *own = offer_of(member, rank->index);
    CHECK(first->number == own->number && strcmp(first->message, own->message) == 0,
          "rank 0 has status %" PRIu64 " \"%s\", and rank %" PRIu32 " has %d \"%s\"", first->number,
          first->message, rank->index, (int)status, own->message);
    return status;
}

static void *run_member(void *argument) {
    struct member *member = argument;
    struct cluster *cluster = member->cluster;
    cluster->run(&member->rank);
    CHECK(member->open_links == 0, "rank %" PRIu32 " has not released a transport",
          member->rank.index);
    pthread_mutex_lock(&cluster->mutex);
    member->activity = FINISHED;
    check_progress(cluster);
    pthread_mutex_unlock(&cluster->mutex);
    return NULL;
}

void on_ranks(uint32_t count, void (*run)(struct rank *rank), void *context) {
    CHECK(count <= MOST_TEST_RANKS, "%" PRIu32 " ranks are too many", count);
    struct cluster cluster = {.mutex = PTHREAD_MUTEX_INITIALIZER,
                              .run = run,
                              .has_transport = count != NO_TRANSPORT,
                              .count = count == NO_TRANSPORT ? 1 : count};
    struct member *members = checked_calloc(cluster.count, sizeof *members);
    cluster.members = members;
    for (uint32_t i = 0; i < cluster.count; i++) {
        members[i].rank = (struct rank){.index = i, .count = cluster.count, .context = context};
        members[i].cluster = &cluster;
        pthread_cond_init(&members[i].woken, NULL);
    }
    for (uint32_t i = 1; i < cluster.count; i++)
        CHECK(pthread_create(&members[i].thread, NULL, run_member, &members[i]) == 0,
              "no thread for rank %" PRIu32, i);
    run_member(&members[0]);
    for (uint32_t i = 1; i < cluster.count; i++) pthread_join(members[i].thread, NULL);
    for (uint32_t i = 0; i < cluster.count; i++) pthread_cond_destroy(&members[i].woken);
    pthread_mutex_destroy(&cluster.mutex);
    free(members);
}
