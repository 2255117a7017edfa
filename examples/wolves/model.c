/* A frame has three phases, with messages delivered between them:
 *
 *     roam    each animal takes a step, and tells the patch that it lands on
 *     settle  each patch shares out its grass and its sheep, and tells those that it feeds
 *     live    each animal digests, and then breeds or starves
 *
 * Only the patch decides who eats what stands on it, so nothing is eaten twice, with no locks. */
#include "common/model.h"
#include "wolves/wolves.h"

#include <math.h>

WEFT_MODULE(Animal, .fields = WEFT_FIELDS(WEFT_FIELD(Animal, x), WEFT_FIELD(Animal, y),
                                          WEFT_FIELD(Animal, energy)));
WEFT_TAG(Sheep);
WEFT_TAG(Wolf);
WEFT_MODULE(Patch, .fields = WEFT_FIELDS(WEFT_FIELD(Patch, regrowth)));
WEFT_MODULE(Pasture, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Pasture, first_patch, WEFT_KIND_UNIT),
                                           WEFT_FIELD(Pasture, width), WEFT_FIELD(Pasture, height),
                                           WEFT_FIELD(Pasture, stride)));
WEFT_MODULE(Meal, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Meal, prey, WEFT_KIND_UNIT)));

/* A message from an animal to its patch. */
typedef struct Visit {
    weft_unit animal;
    bool wolf;
} Visit;
WEFT_STATIC_MODULE(Visit, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Visit, animal, WEFT_KIND_UNIT),
                                                WEFT_FIELD(Visit, wolf)));

/* Living costs one energy a frame. With these values the swings do not die down. */
typedef struct species {
    const weft_module *tag;
    double pace;      /* its stride, over a sheep's */
    int32_t meal;     /* the energy in one */
    int32_t breeding; /* the energy at which it splits in two */
    double density;   /* animals a patch, at the start */
} species;

static const species sheep = {WEFT_TYPE(Sheep), .pace = 1, .meal = 13, .breeding = 36,
                              .density = 0.5};
static const species wolves = {WEFT_TYPE(Wolf), .pace = 1.7, .meal = 6, .breeding = 33,
                               .density = 0.1};
enum { REGROWTH = 4 };

static const species *species_of(const weft_chunk *chunk) {
    return weft_chunk_has(chunk, WEFT_TYPE(Wolf)) ? &wolves : &sheep;
}

/* `chance` is 32 random bits, and `stride` is below `period`. */
static uint16_t step(uint32_t from, uint64_t chance, uint32_t stride, uint32_t period) {
    return (uint16_t)((from + period - stride + (uint32_t)(chance * (2 * stride + 1) >> 32)) %
                      period);
}

static void roam(weft_chunk *chunk) {
    const Pasture pasture = *weft_read_resource(chunk, Pasture);
    const species *kind = species_of(chunk);
    const uint32_t stride = (uint32_t)lround(pasture.stride * kind->pace);
    Animal *animals = weft_write(chunk, Animal);
    for (size_t i = 0; i < chunk->count; i++) {
        Animal *animal = &animals[i];
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        uint64_t chance = weft_rng_next(&rng);
        animal->x = step(animal->x, chance & UINT32_MAX, stride, pasture.width);
        animal->y = step(animal->y, chance >> 32, stride, pasture.height);
        weft_unit patch = pasture.first_patch + (weft_unit)animal->y * pasture.width + animal->x;
        weft_send(chunk, patch, WEFT_VALUE(Visit, {chunk->units[i], kind == &wolves}));
    }
}

/* Each wolf takes one sheep. Gives the first sheep that is left, or `count`. */
static size_t hunt(weft_chunk *chunk, const Visit *visits, size_t count) {
    size_t prey = 0;
    for (size_t hunter = 0;; hunter++, prey++) {
        while (prey < count && visits[prey].wolf) prey++;
        while (hunter < count && !visits[hunter].wolf) hunter++;
        if (prey == count || hunter == count) return prey;
        weft_send(chunk, visits[hunter].animal, WEFT_VALUE(Meal, {visits[prey].animal}));
        weft_cmd_destroy(chunk, visits[prey].animal);
    }
}

static void settle(weft_chunk *chunk) {
    Patch *patches = weft_write(chunk, Patch);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        const Visit *visits = weft_inbox(chunk, chunk->units[i], Visit, &count);
        size_t grazer = hunt(chunk, visits, count);
        if (patches[i].regrowth > 0) {
            patches[i].regrowth--;
        } else if (grazer < count) {
            weft_send(chunk, visits[grazer].animal, WEFT_VALUE(Meal, {WEFT_NO_UNIT}));
            patches[i].regrowth = REGROWTH;
        }
    }
}

static void live(weft_chunk *chunk) {
    const species *kind = species_of(chunk);
    Animal *animals = weft_write(chunk, Animal);
    for (size_t i = 0; i < chunk->count; i++) {
        Animal *animal = &animals[i];
        size_t meals = weft_inbox_count(chunk, chunk->units[i], Meal);
        animal->energy += (int32_t)meals * kind->meal - 1;
        if (animal->energy <= 0) {
            weft_cmd_destroy(chunk, chunk->units[i]);
        } else if (animal->energy >= kind->breeding) {
            animal->energy /= 2;
            weft_cmd_spawn(chunk, WEFT_VALUE(Animal, *animal), (weft_value){kind->tag, NULL});
        }
    }
}

static void scatter(weft_chunk *chunk) {
    const Pasture pasture = *weft_read_resource(chunk, Pasture);
    const uint64_t breeding = (uint64_t)species_of(chunk)->breeding;
    Animal *animals = weft_write(chunk, Animal);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        animals[i].x = (uint16_t)weft_rng_below(&rng, pasture.width);
        animals[i].y = (uint16_t)weft_rng_below(&rng, pasture.height);
        animals[i].energy = 1 + (int32_t)weft_rng_below(&rng, breeding);
    }
}

static bool populate(weft_world *world, size_t animals, uint32_t stride) {
    const double patches = (double)animals / (sheep.density + wolves.density);
    const uint32_t height =
        (uint32_t)fmin(fmax(sqrt(patches / 2), 2 * stride + 1), UINT16_MAX / 2.0);
    const size_t pack = (size_t)ceil(patches * wolves.density);
    const Pasture pasture = {
        weft_spawn_many(world, (size_t)2 * height * height, WEFT_DEFAULT(Patch)), 2 * height,
        height, stride};
    /* clang-format off */
    static const weft_system_desc systems[] = {
        {.name = "roam", .run = roam, .phase = 0,
         .node = WEFT_NODE(WEFT_WRITES(Animal), WEFT_READS_RESOURCE(Pasture))},
        {.name = "settle", .run = settle, .phase = 1,
         .node = WEFT_NODE(WEFT_WRITES(Patch), WEFT_RECEIVES(Visit))},
        {.name = "live", .run = live, .phase = 2, .spawns = true,
         .node = WEFT_NODE(WEFT_WRITES(Animal), WEFT_RECEIVES(Meal))},
    };
    static const weft_system_desc start = {
        .name = "scatter", .run = scatter,
        .node = WEFT_NODE(WEFT_WRITES(Animal), WEFT_READS_RESOURCE(Pasture))};
    /* clang-format on */
    return pasture.first_patch &&
           weft_resource_set(world, WEFT_VALUE(Pasture, pasture)) == WEFT_OK &&
           add_systems(world, systems, COUNT_OF(systems)) &&
           weft_spawn_many(world, animals - pack, WEFT_DEFAULT(Animal), WEFT_DEFAULT(Sheep)) &&
           weft_spawn_many(world, pack, WEFT_DEFAULT(Animal), WEFT_DEFAULT(Wolf)) &&
           weft_run(world, &start) == WEFT_OK;
}

weft_world *wolves_create(const wolves_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || populate(world, desc->animals, desc->stride ? desc->stride : 3)) return world;
    weft_world_destroy(world);
    return NULL;
}

weft_status wolves_measure(weft_world *world, wolves_report *report) {
    weft_family *flock = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Sheep)));
    weft_family *pack = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Wolf)));
    weft_family *land = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Patch)));
    if (!flock || !pack || !land) return weft_last_status();
    *report = (wolves_report){.sheep = weft_family_count(flock), .wolves = weft_family_count(pack)};
    for (weft_chunk chunk = {0}; weft_family_next(land, &chunk);) {
        const Patch *patches = weft_read(&chunk, Patch);
        for (size_t i = 0; i < chunk.count; i++) report->grass += patches[i].regrowth == 0;
    }
    return WEFT_OK;
}
