/* Each bird keeps its distance from the birds that it sees, matches their flight, and heads for
 * their middle. It sees them as the grid copied them, so it can move while others still look. */
#include "common/model.h"
#include "flock/flock.h"

#include <math.h>

WEFT_MODULE(Bird, .fields = WEFT_FIELDS(WEFT_FIELD(Bird, x), WEFT_FIELD(Bird, y)));
WEFT_MODULE(Flight, .fields = WEFT_FIELDS(WEFT_FIELD(Flight, x), WEFT_FIELD(Flight, y)));
WEFT_MODULE(Sky, .fields = WEFT_FIELDS(WEFT_FIELD(Sky, birds), WEFT_FIELD(Sky, width),
                                       WEFT_FIELD(Sky, height)));
WEFT_STATIC_TAG(Flock);

#define SIGHT 1.0F
#define SPEED 2.0F
#define BIRDS_AN_AREA 4.0 /* flocks are denser, and leave gaps */
#define SEPARATION 1.0F
#define ALIGNMENT 2.0F
#define COHESION 10.0F
#define ELBOW_ROOM 0.02F /* a squared distance, below which the push stops growing */

static float wrap(float value, float period) {
    return value < 0 ? value + period : value >= period ? value - period : value;
}

static Flight steering(const weft_neighbours *near, Flight own) {
    const float *dx = near->offset[0], *dy = near->offset[1], *distance2 = near->distance2;
    const Flight *flights = near->carried;
    Flight away = {0}, along = {0}, towards = {0};
    if (near->count == 0) return away;
    for (size_t j = 0; j < near->count; j++) {
        float push = (SIGHT * SIGHT - distance2[j]) / (distance2[j] + ELBOW_ROOM);
        away = (Flight){away.x - dx[j] * push, away.y - dy[j] * push};
        along = (Flight){along.x + flights[j].x, along.y + flights[j].y};
        towards = (Flight){towards.x + dx[j], towards.y + dy[j]};
    }
    const float each = 1 / (float)near->count;
    return (Flight){
        SEPARATION * away.x + ALIGNMENT * (along.x * each - own.x) + COHESION * towards.x * each,
        SEPARATION * away.y + ALIGNMENT * (along.y * each - own.y) + COHESION * towards.y * each};
}

static void fly(weft_chunk *chunk) {
    const Sky sky = *weft_read_resource(chunk, Sky);
    const float dt = (float)chunk->dt;
    Bird *birds = weft_write(chunk, Bird);
    Flight *flights = weft_write(chunk, Flight);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Flock), &birds[i], SIGHT, chunk->units[i]);
        Flight turn = steering(&near, flights[i]);
        Flight wanted = {flights[i].x + turn.x * dt, flights[i].y + turn.y * dt};
        float speed = sqrtf(wanted.x * wanted.x + wanted.y * wanted.y);
        if (speed > 0)
            flights[i] = (Flight){wanted.x * (SPEED / speed), wanted.y * (SPEED / speed)};
        birds[i].x = wrap(birds[i].x + flights[i].x * dt, sky.width);
        birds[i].y = wrap(birds[i].y + flights[i].y * dt, sky.height);
    }
}

/* Birds that are near in the sky search the same cells, so it pays to keep them near in memory. */
static void look(weft_world *world, void *context) {
    (void)context;
    if (weft_world_stats(world).frames % 16 == 0)
        require(world, weft_grid_sort(world, WEFT_TYPE(Flock)));
    require(world, weft_run_group(world, "look", 0));
}

typedef flock_report Survey;

static void add_surveys(void *total, const void *part) {
    ((Survey *)total)->neighbours += ((const Survey *)part)->neighbours;
    ((Survey *)total)->alignment += ((const Survey *)part)->alignment;
}
WEFT_STATIC_MODULE(Survey, .combine = add_surveys);

static void survey(weft_chunk *chunk) {
    const Bird *birds = weft_read(chunk, Bird);
    const Flight *flights = weft_read(chunk, Flight);
    Survey *sum = weft_partial(chunk, Survey);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Flock), &birds[i], SIGHT, chunk->units[i]);
        const Flight *others = near.carried;
        sum->neighbours += (double)near.count;
        for (size_t j = 0; j < near.count; j++)
            sum->alignment += flights[i].x * others[j].x + flights[i].y * others[j].y;
    }
}

static void scatter(weft_chunk *chunk) {
    const Sky sky = *weft_read_resource(chunk, Sky);
    Bird *birds = weft_write(chunk, Bird);
    Flight *flights = weft_write(chunk, Flight);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        birds[i].x = sky.width * (float)weft_rng_uniform(&rng);
        birds[i].y = sky.height * (float)weft_rng_uniform(&rng);
        double angle = 2 * M_PI * weft_rng_uniform(&rng);
        flights[i] = (Flight){SPEED * (float)weft_cos(angle), SPEED * (float)weft_sin(angle)};
    }
}

bool flock_set_up(weft_world *world, const flock_desc *desc) {
    const size_t birds = desc->birds;
    const float height = fmaxf((float)sqrt((double)birds / BIRDS_AN_AREA / 2), 2 * SIGHT);
    const Sky sky = {birds, 2 * height, height};
    const weft_space space = {.position = WEFT_TYPE(Bird),
                              .kind = WEFT_KIND_F32,
                              .dimensions = 2,
                              .high = {sky.width, sky.height},
                              .wraps = {true, true},
                              .regions = {desc->regions, desc->regions}};
    /* clang-format off */
    const weft_grid_desc grid = {
        .grid = WEFT_TYPE(Flock), .carry = WEFT_TYPE(Flight), .radius = SIGHT, .group = "look"};
    static const weft_system_desc systems[] = {
        {.name = "fly", .run = fly,
         .node = WEFT_NODE(WEFT_WRITES(Bird), WEFT_WRITES(Flight), WEFT_NEAR(Flock),
                           WEFT_READS_RESOURCE(Sky))},
        {.name = "look", .exclusive = look},
        {.name = "survey", .run = survey, .group = "measure",
         .node = WEFT_NODE(WEFT_READS(Bird), WEFT_READS(Flight), WEFT_NEAR(Flock),
                           WEFT_REDUCES(Survey))},
    };
    static const weft_system_desc start = {
        .name = "scatter", .run = scatter,
        .node = WEFT_NODE(WEFT_WRITES(Bird), WEFT_WRITES(Flight), WEFT_READS_RESOURCE(Sky))};
    /* clang-format on */
    return weft_world_set_dt(world, desc->world.dt != 0 ? desc->world.dt : 0.05) == WEFT_OK &&
           weft_space_set(world, &space) == WEFT_OK &&
           weft_resource_set(world, WEFT_VALUE(Sky, sky)) == WEFT_OK &&
           weft_grid_add(world, &grid) == WEFT_OK &&
           add_systems(world, systems, COUNT_OF(systems)) &&
           weft_spawn_many(world, birds, WEFT_DEFAULT(Bird), WEFT_DEFAULT(Flight)) &&
           weft_run(world, &start) == WEFT_OK && weft_run_group(world, "look", 0) == WEFT_OK;
}

weft_world *flock_create(const flock_desc *desc) {
    weft_world *world = weft_world_create(&desc->world);
    if (!world || flock_set_up(world, desc)) return world;
    weft_world_destroy(world);
    return NULL;
}

weft_status flock_measure(weft_world *world, flock_report *report) {
    weft_status status = weft_run_group(world, "measure", 0);
    if (status == WEFT_OK) status = take_total(world, WEFT_TYPE(Survey), report);
    if (status != WEFT_OK) return status;
    if (report->neighbours > 0) report->alignment /= report->neighbours * SPEED * SPEED;
    report->neighbours /= (double)weft_world_stats(world).units;
    return WEFT_OK;
}
