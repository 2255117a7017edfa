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
WEFT_MODULE(Spot, .fields = WEFT_FIELDS(WEFT_FIELD(Spot, x), WEFT_FIELD(Spot, y)));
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

static Spot spot_at(uint32_t x, uint32_t y) {
    return (Spot){(float)x + 0.5F, (float)y + 0.5F};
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

static void locate(weft_chunk *chunk) {
    const Animal *animals = weft_read(chunk, Animal);
    Spot *spots = weft_write(chunk, Spot);
    for (size_t i = 0; i < chunk->count; i++) spots[i] = spot_at(animals[i].x, animals[i].y);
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
            weft_cmd_spawn(chunk, WEFT_VALUE(Animal, *animal),
                           WEFT_VALUE(Spot, spot_at(animal->x, animal->y)),
                           (weft_value){kind->tag, NULL});
        }
    }
}

static void lay_out(weft_chunk *chunk) {
    const Pasture pasture = *weft_read_resource(chunk, Pasture);
    Spot *spots = weft_write(chunk, Spot);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint32_t index = (uint32_t)(chunk->units[i] - pasture.first_patch);
        spots[i] = spot_at(index % pasture.width, index / pasture.width);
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
    locate(chunk);
}

/* clang-format off */
static const weft_system_desc systems[] = {
    {.name = "roam", .run = roam, .phase = 0,
     .node = WEFT_NODE(WEFT_WRITES(Animal), WEFT_READS_RESOURCE(Pasture))},
    {.name = "locate", .run = locate, .phase = 0,
     .node = WEFT_NODE(WEFT_READS(Animal), WEFT_WRITES(Spot))},
    {.name = "settle", .run = settle, .phase = 1,
     .node = WEFT_NODE(WEFT_WRITES(Patch), WEFT_RECEIVES(Visit))},
    {.name = "live", .run = live, .phase = 2, .spawns = true,
     .node = WEFT_NODE(WEFT_WRITES(Animal), WEFT_RECEIVES(Meal))},
};
static const weft_system_desc laying_out = {.name = "lay out", .run = lay_out,
    .node = WEFT_NODE(WEFT_WRITES(Spot), WEFT_READS_RESOURCE(Pasture))};
static const weft_system_desc scattering = {.name = "scatter", .run = scatter,
    .node = WEFT_NODE(WEFT_WRITES(Animal), WEFT_WRITES(Spot), WEFT_READS_RESOURCE(Pasture))};
/* clang-format on */

static bool add_animals(weft_world *world, size_t count, const species *kind) {
    return weft_spawn_many(world, count, WEFT_DEFAULT(Animal), WEFT_DEFAULT(Spot),
                           (weft_value){kind->tag, NULL}) != WEFT_NO_UNIT;
}

bool wolves_set_up(weft_world *world, const wolves_desc *desc) {
    const uint32_t stride = desc->stride ? desc->stride : 3;
    const double patches = (double)desc->animals / (sheep.density + wolves.density);
    const uint32_t height =
        (uint32_t)fmin(fmax(sqrt(patches / 2), 2 * stride + 1), UINT16_MAX / 2.0);
    const size_t pack = (size_t)ceil(patches * wolves.density);
    const weft_space space = {.position = WEFT_TYPE(Spot),
                              .kind = WEFT_KIND_F32,
                              .dimensions = 2,
                              .high = {2 * height, height},
                              .wraps = {true, true},
                              .regions = {desc->regions, desc->regions}};
    if (weft_space_set(world, &space) != WEFT_OK) return false;
    const Pasture pasture = {weft_spawn_many(world, (size_t)2 * height * height,
                                             WEFT_DEFAULT(Patch), WEFT_DEFAULT(Spot)),
                             2 * height, height, stride};
    return pasture.first_patch &&
           weft_resource_set(world, WEFT_VALUE(Pasture, pasture)) == WEFT_OK &&
           add_systems(world, systems, COUNT_OF(systems)) &&
           weft_run(world, &laying_out) == WEFT_OK &&
           add_animals(world, desc->animals - pack, &sheep) && add_animals(world, pack, &wolves) &&
           weft_run(world, &scattering) == WEFT_OK;
}

weft_world *wolves_create(const wolves_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || wolves_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}

typedef wolves_report Census;
WEFT_STATIC_MODULE(Census, .reduction = WEFT_SUM,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Census, sheep), WEFT_FIELD(Census, wolves),
                                         WEFT_FIELD(Census, grass)));

static void take_census(weft_chunk *chunk) {
    const Patch *patches = weft_read(chunk, Patch);
    Census *census = weft_partial(chunk, Census);
    if (weft_chunk_has(chunk, sheep.tag)) census->sheep += chunk->count;
    if (weft_chunk_has(chunk, wolves.tag)) census->wolves += chunk->count;
    for (size_t i = 0; patches && i < chunk->count; i++) census->grass += patches[i].regrowth == 0;
}

weft_status wolves_measure(weft_world *world, wolves_report *report) {
    /* clang-format off */
    static const weft_system_desc over_all = {.name = "take census", .run = take_census,
        .node = WEFT_NODE(WEFT_MAY_READ(Patch), WEFT_REDUCES(Census))};
    /* clang-format on */
    return weft_measure(world, &over_all, WEFT_TYPE(Census), report);
}
