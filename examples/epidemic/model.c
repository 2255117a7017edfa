/* Nothing here looks at everyone in a frame. Someone who falls ill draws how long it will last and
 * whom they will expose, and sends those events to the frames in which they happen. */
#include "epidemic.h"

enum {
    CONTACTS = 8,
    NEAR = 12,       /* the furthest that most contacts live, along each axis */
    FAR_ONE_IN = 50, /* the others live anywhere */
    SHORTEST = 12,
    LONGEST = 36, /* frames of illness */
    FIRST_CASE_IN = 10000
};
#define AT_HOME 0.4 /* the chance of exposing each housemate */

typedef struct Cases {
    int64_t infectious, recovered;
} Cases;

WEFT_MODULE(Person, .fields = WEFT_FIELDS(WEFT_FIELD(Person, stage)));
WEFT_MODULE(Home, .fields = WEFT_FIELDS(WEFT_FIELD(Home, x), WEFT_FIELD(Home, y)));
WEFT_MODULE(Town, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Town, first_person, WEFT_KIND_UNIT),
                                        WEFT_FIELD(Town, side), WEFT_FIELD(Town, household),
                                        WEFT_FIELD(Town, spread)));
WEFT_LIST(Contacts, weft_unit);
WEFT_STATIC_MODULE(Cases,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Cases, infectious),
                                         WEFT_FIELD(Cases, recovered)),
                   .reduction = WEFT_SUM);
WEFT_STATIC_TAG(Exposure);
WEFT_STATIC_TAG(Recovery);

/* A person's luck follows from the seed alone, and not from the frame in which they fall ill. */
static weft_rng luck_of(const weft_chunk *chunk, uint64_t person, uint64_t purpose) {
    return weft_rng_seeded(weft_world_seed(chunk->context), 2 * person + purpose);
}

static uint64_t choose_contact(const Town *town, uint64_t person, weft_rng *rng) {
    const uint64_t side = town->side;
    if (town->household == 1 || weft_rng_below(rng, FAR_ONE_IN) == 0)
        return weft_rng_below(rng, side * side);
    const uint64_t x = person % side + NEAR * side - NEAR + weft_rng_below(rng, 2 * NEAR + 1);
    const uint64_t y = person / side + NEAR * side - NEAR + weft_rng_below(rng, 2 * NEAR + 1);
    return y % side * side + x % side;
}

static void meet(weft_chunk *chunk) {
    const Town *town = weft_read_resource(chunk, Town);
    Contacts *contacts = weft_write(chunk, Contacts);
    for (size_t i = 0;
         i < chunk->count && weft_list_resize(chunk, WEFT_TYPE(Contacts), &contacts[i], CONTACTS);
         i++) {
        const uint64_t person = chunk->units[i] - town->first_person;
        const uint64_t street = person / town->side;
        weft_write(chunk, Home)[i] = (Home){(float)(person % town->side), (float)street};
        weft_rng rng = luck_of(chunk, person, 0);
        for (size_t k = 0; k < CONTACTS; k++)
            contacts[i].items[k] = town->first_person + choose_contact(town, person, &rng);
        if (person == 0 || weft_rng_below(&rng, FIRST_CASE_IN) == 0)
            weft_send(chunk, chunk->units[i], WEFT_DEFAULT(Exposure));
    }
}

/* One draw says both whether and when. */
static void expose(weft_chunk *chunk, weft_unit other, double chance, uint64_t illness,
                   weft_rng *rng) {
    const double draw = weft_rng_uniform(rng);
    if (draw < chance)
        weft_send_at(chunk, chunk->frame + 1 + (uint64_t)(draw / chance * (double)illness), other,
                     WEFT_DEFAULT(Exposure));
}

static void fall_ill(weft_chunk *chunk) {
    Person *people = weft_write(chunk, Person);
    for (size_t i = 0; i < chunk->count; i++) {
        if (people[i].stage != SUSCEPTIBLE) continue;
        people[i].stage = INFECTIOUS;
        weft_partial(chunk, Cases)->infectious++;
        const Town *town = weft_read_resource(chunk, Town);
        const Contacts contacts = weft_read(chunk, Contacts)[i];
        const weft_unit self = chunk->units[i],
                        home = self - (self - town->first_person) % town->household;
        weft_rng rng = luck_of(chunk, self - town->first_person, 1);
        const uint64_t illness = SHORTEST + weft_rng_below(&rng, LONGEST - SHORTEST + 1);
        weft_send_at(chunk, chunk->frame + illness, self, WEFT_DEFAULT(Recovery));
        for (weft_unit other = home; other < home + town->household; other++)
            if (other != self) expose(chunk, other, AT_HOME, illness, &rng);
        for (size_t k = 0; k < contacts.count; k++)
            expose(chunk, contacts.items[k], town->spread / CONTACTS, illness, &rng);
    }
}

static void recover(weft_chunk *chunk) {
    Person *people = weft_write(chunk, Person);
    for (size_t i = 0; i < chunk->count; i++) people[i].stage = RECOVERED;
    *weft_partial(chunk, Cases) = (Cases){-(int64_t)chunk->count, (int64_t)chunk->count};
}

bool epidemic_set_up(weft_world *world, const epidemic_desc *desc) {
    Town town = {.side = 4,
                 .household = desc->mixed ? 1 : 4,
                 .spread = desc->spread > 0 ? desc->spread : 0.9};
    while (town.side * town.side < desc->people) town.side += 4;
    const weft_space space = {.position = WEFT_TYPE(Home),
                              .kind = WEFT_KIND_F32,
                              .dimensions = 2,
                              .high = {(double)town.side, (double)town.side},
                              .regions = {desc->regions, desc->regions}};
    if (weft_space_set(world, &space) != WEFT_OK) return false;
    town.first_person = weft_spawn_many(world, town.side * town.side, WEFT_DEFAULT(Person),
                                        WEFT_DEFAULT(Home), WEFT_DEFAULT(Contacts));
    const weft_system_desc falling_ill = {
        .name = "fall ill",
        .node = WEFT_NODE(WEFT_WHEN_RECEIVES(Exposure), WEFT_WRITES(Person), WEFT_READS(Contacts),
                          WEFT_READS_RESOURCE(Town), WEFT_ADDS_TO_RESOURCE(Cases)),
        .run = fall_ill,
        .context = world};
    const weft_system_desc recovering = {.name = "recover",
                                         .node = WEFT_NODE(WEFT_WHEN_RECEIVES(Recovery),
                                                           WEFT_WRITES(Person),
                                                           WEFT_ADDS_TO_RESOURCE(Cases)),
                                         .run = recover};
    const weft_system_desc meeting = {
        .name = "meet",
        .node = WEFT_NODE(WEFT_WRITES(Home), WEFT_WRITES(Contacts), WEFT_READS_RESOURCE(Town)),
        .run = meet,
        .context = world};
    return town.first_person && weft_resource_set(world, WEFT_VALUE(Town, town)) == WEFT_OK &&
           weft_system_add(world, &falling_ill) == WEFT_OK &&
           weft_system_add(world, &recovering) == WEFT_OK && weft_run(world, &meeting) == WEFT_OK;
}

weft_world *epidemic_create(const epidemic_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || epidemic_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}

weft_status epidemic_measure(weft_world *world, epidemic_report *report) {
    const Cases *cases = weft_resource(world, Cases);
    if (!cases) return weft_last_status();
    *report = (epidemic_report){(double)weft_world_stats(world).units, (double)cases->infectious,
                                (double)cases->recovered};
    return WEFT_OK;
}
