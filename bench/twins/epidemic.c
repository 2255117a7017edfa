/* The epidemic in flat C: a byte a person, contacts in one array, and a ring of lists of events by
 * frame. With OpenMP each thread has a ring of its own, and claims a case by an atomic exchange. */
#include "support.h"
#include "twins/twin.h"

#include <weft/random.h>

#include <omp.h>
#include <stdlib.h>

enum {
    CONTACTS = 8,
    NEAR = 12,
    FAR_ONE_IN = 50,
    SHORTEST = 12,
    LONGEST = 36,
    FIRST_CASE_IN = 10000,
    HOUSEHOLD = 4,
    RING = 64
};
enum { SUSCEPTIBLE, INFECTIOUS, RECOVERED };
#define AT_HOME 0.4
#define SPREAD 0.9

struct events {
    uint32_t *people;
    size_t count, room;
};

struct ring {
    struct events exposures[RING], recoveries[RING];
};

struct epidemic {
    uint64_t side, frame;
    unsigned threads;
    uint8_t *stages;
    uint32_t (*contacts)[CONTACTS];
    struct ring *rings;
    int64_t cases, recovered;
};

static void add_event(struct events *events, uint32_t person) {
    events->people = reserve(events->people, &events->room, events->count, sizeof *events->people);
    events->people[events->count++] = person;
}

static uint64_t choose_contact(uint64_t side, uint64_t person, weft_rng *rng) {
    if (weft_rng_below(rng, FAR_ONE_IN) == 0) return weft_rng_below(rng, side * side);
    const uint64_t x = person % side + NEAR * side - NEAR + weft_rng_below(rng, 2 * NEAR + 1);
    const uint64_t y = person / side + NEAR * side - NEAR + weft_rng_below(rng, 2 * NEAR + 1);
    return y % side * side + x % side;
}

static void *create(size_t size, const struct variant *variant, unsigned threads) {
    (void)variant;
    struct epidemic *town = allocate(1, sizeof *town);
    *town = (struct epidemic){
        .side = 4, .threads = threads, .rings = allocate(threads, sizeof *town->rings)};
    while (town->side * town->side < size) town->side += 4;
    const uint64_t people = town->side * town->side;
    town->stages = allocate(people, 1);
    town->contacts = allocate(people, sizeof *town->contacts);
    for (uint32_t person = 0; person < people; person++) {
        weft_rng rng = weft_rng_seeded(0, 2 * (uint64_t)person);
        for (size_t k = 0; k < CONTACTS; k++)
            town->contacts[person][k] = (uint32_t)choose_contact(town->side, person, &rng);
        if (person == 0 || weft_rng_below(&rng, FIRST_CASE_IN) == 0)
            add_event(&town->rings->exposures[0], person);
    }
    return town;
}

static void expose(struct ring *ring, uint64_t frame, uint32_t other, double chance,
                   uint64_t illness, weft_rng *rng) {
    const double draw = weft_rng_uniform(rng);
    if (draw < chance)
        add_event(
            &ring->exposures[(frame + 1 + (uint64_t)(draw / chance * (double)illness)) % RING],
            other);
}

static void fall_ill(const struct epidemic *town, struct ring *ring, uint32_t self) {
    __builtin_prefetch(town->contacts[self]);
    weft_rng rng = weft_rng_seeded(0, 2 * (uint64_t)self + 1);
    const uint64_t illness = SHORTEST + weft_rng_below(&rng, LONGEST - SHORTEST + 1);
    add_event(&ring->recoveries[(town->frame + illness) % RING], self);
    for (uint32_t other = self - self % HOUSEHOLD, end = other + HOUSEHOLD; other < end; other++)
        if (other != self) expose(ring, town->frame, other, AT_HOME, illness, &rng);
    for (size_t k = 0; k < CONTACTS; k++)
        expose(ring, town->frame, town->contacts[self][k], SPREAD / CONTACTS, illness, &rng);
}

static bool claim(const struct epidemic *town, uint32_t person) {
    uint8_t *stage = &town->stages[person];
    if (__atomic_load_n(stage, __ATOMIC_RELAXED) != SUSCEPTIBLE) return false;
    if (town->threads > 1)
        return __atomic_exchange_n(stage, INFECTIOUS, __ATOMIC_RELAXED) == SUSCEPTIBLE;
    *stage = INFECTIOUS;
    return true;
}

static void step(void *state) {
    struct epidemic *town = state;
    const size_t now = town->frame % RING;
    int64_t cases = 0;
#pragma omp parallel num_threads(town->threads) reduction(+ : cases) if (town->threads > 1)
    for (const struct ring *ring = town->rings; ring < town->rings + town->threads; ring++) {
#pragma omp for nowait
        for (size_t i = 0; i < ring->exposures[now].count; i++) {
            if (!claim(town, ring->exposures[now].people[i])) continue;
            fall_ill(town, &town->rings[omp_get_thread_num()], ring->exposures[now].people[i]);
            cases++;
        }
    }
    for (struct ring *ring = town->rings; ring < town->rings + town->threads; ring++) {
        for (size_t i = 0; i < ring->recoveries[now].count; i++)
            town->stages[ring->recoveries[now].people[i]] = RECOVERED;
        town->recovered += (int64_t)ring->recoveries[now].count;
        ring->exposures[now].count = ring->recoveries[now].count = 0;
    }
    town->cases += cases;
    town->frame++;
}

static void measure(void *state, double readings[MOST_READINGS]) {
    const struct epidemic *town = state;
    readings[0] = (double)(town->side * town->side);
    readings[1] = (double)(town->cases - town->recovered);
    readings[2] = (double)town->recovered;
}

static void destroy(void *state) {
    struct epidemic *town = state;
    for (size_t i = 0; i < (size_t)town->threads * RING; i++) {
        free(town->rings[i / RING].exposures[i % RING].people);
        free(town->rings[i / RING].recoveries[i % RING].people);
    }
    free(town->rings);
    free(town->contacts);
    free(town->stages);
    free(town);
}

const struct twin twin_epidemic = {create, step, measure, destroy};
