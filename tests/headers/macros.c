/* The typed macros, in the subset that C11 and C++20 share. macros.cpp compiles it again. */
#include "checks.h"

#include <string.h>

typedef enum Mood { CALM, CROSS } Mood;

typedef struct Sample {
    bool flag;
    char letter, text[8];
    int8_t i8;
    int16_t i16[2];
    int32_t i32;
    long long i64;
    uint8_t u8[3];
    uint16_t u16;
    Mood mood;
    uint64_t u64;
    float f32[3];
    double f64;
    weft_unit ends[2];
} Sample;
WEFT_STATIC_MODULE(Sample,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Sample, flag), WEFT_FIELD(Sample, letter),
                                         WEFT_FIELD(Sample, text), WEFT_FIELD(Sample, i8),
                                         WEFT_FIELD(Sample, i16), WEFT_FIELD(Sample, i32),
                                         WEFT_FIELD(Sample, i64), WEFT_FIELD(Sample, u8),
                                         WEFT_FIELD(Sample, u16), WEFT_FIELD(Sample, mood),
                                         WEFT_FIELD(Sample, u64), WEFT_FIELD(Sample, f32),
                                         WEFT_FIELD(Sample, f64),
                                         WEFT_FIELD_AS(Sample, ends, WEFT_KIND_UNIT)));

typedef struct Speed {
    float x, y;
} Speed;
static const Speed walking = {1, 0};
WEFT_STATIC_MODULE(Speed, .initial = &walking,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Speed, x), WEFT_FIELD(Speed, y)));

typedef uint32_t Age;
WEFT_STATIC_MODULE(Age);
WEFT_STATIC_TAG(Asleep);

static const weft_node movers = WEFT_NODE(WEFT_WRITES(Place), WEFT_READS(Speed), WEFT_WITH(Marked));

static void check_fields(void) {
    static const weft_kind kinds[] = {WEFT_KIND_BOOL, WEFT_KIND_I8,  WEFT_KIND_TEXT, WEFT_KIND_I8,
                                      WEFT_KIND_I16,  WEFT_KIND_I32, WEFT_KIND_I64,  WEFT_KIND_U8,
                                      WEFT_KIND_U16,  WEFT_KIND_U32, WEFT_KIND_U64,  WEFT_KIND_F32,
                                      WEFT_KIND_F64,  WEFT_KIND_UNIT};
    const size_t count = sizeof kinds / sizeof *kinds;
    const weft_field *fields = WEFT_TYPE(Sample)->fields;
    for (size_t i = 0; i < count; i++) CHECK(fields[i].kind == kinds[i]);
    CHECK(!fields[count].name);
    const weft_field element = WEFT_FIELD(Sample, f32[1]);
    CHECK(element.kind == WEFT_KIND_F32 && element.size == 4);
    CHECK(strcmp(fields[11].name, "f32") == 0);
    CHECK(fields[11].offset == offsetof(Sample, f32) && fields[11].size == 12);
    CHECK(strcmp(WEFT_TYPE(Speed)->fields[1].name, "y") == 0);
}

static void check_types(void) {
    CHECK(strcmp(WEFT_TYPE(Sample)->name, "Sample") == 0);
    CHECK(WEFT_TYPE(Sample)->size == sizeof(Sample) && WEFT_TYPE(Sample)->align == 8);
    CHECK(WEFT_TYPE(Speed)->initial == &walking && !WEFT_TYPE(Age)->initial);
    CHECK(strcmp(WEFT_TYPE(Asleep)->name, "Asleep") == 0 && WEFT_TYPE(Asleep)->size == 0);
}

static void move(weft_chunk *chunk) {
    Place *place = weft_write(chunk, Place);
    const Speed *speed = weft_read(chunk, Speed);
    for (size_t i = 0; i < chunk->count; i++) {
        place[i].x += speed[i].x;
        weft_cmd_spawn(chunk, WEFT_VALUE(Place, place[i]), WEFT_DEFAULT(Asleep));
    }
}

static void check_values(weft_world *world) {
    Age evaluated = 0;
    const Speed running = {4, 5};
    const weft_unit unit =
        weft_spawn(world, WEFT_VALUE(Place, {.x = 1, .y = 2}), WEFT_VALUE(Speed, running),
                   WEFT_VALUE(Age, ++evaluated), WEFT_DEFAULT(Marked));
    CHECK(evaluated == 1 && *weft_peek(world, unit, Age) == 1);
    CHECK(weft_peek(world, unit, Place)->y == 2 && weft_get(world, unit, Speed)->y == 5);
    CHECK(weft_peek(world, weft_spawn_many(world, 3, WEFT_DEFAULT(Speed)) + 2, Speed)->x == 1);
    CHECK(weft_set(world, unit, WEFT_VALUE(Speed, {7, 8})) == WEFT_OK);
    CHECK(weft_state_add(world, "old", WEFT_VALUE(Age, 90), WEFT_DEFAULT(Asleep)) == WEFT_OK);

    const weft_system_desc moving = {.name = "move", .node = movers, .run = move, .spawns = true};
    CHECK(weft_run(world, &moving) == WEFT_OK);
    CHECK(weft_peek(world, unit, Place)->x == 8 && weft_world_stats(world).units == 5);
}

typedef struct Bond {
    weft_unit ends[2];
} Bond;
WEFT_STATIC_MODULE(Bond, .ends = 2, .cascades = true);

typedef struct Load {
    float value;
} Load;
WEFT_STATIC_MODULE(Load, .fields = WEFT_FIELDS(WEFT_FIELD(Load, value)), .reduction = WEFT_SUM);
WEFT_STATIC_TAG(Close);

static void interact(weft_chunk *chunk) {
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const Place *places = weft_read_ends(chunk, Place);
    Speed *speeds = weft_add_to_ends(chunk, Speed);
    float *push = (float *)weft_push(chunk, Speed);
    for (size_t k = 0; k < chunk->count; k++) {
        push[k] = 2;
        speeds[a[k]].y += places[b[k]].y;
        speeds[b[k]].y += places[a[k]].y;
    }
}

static void weigh(weft_chunk *chunk) {
    Load *amounts = weft_deposit(chunk, Load);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        CHECK(weft_linked(chunk, chunk->units[i], Bond, &count));
        amounts[i].value = (float)count;
    }
}

static void total(weft_chunk *chunk) {
    const Load *loads = weft_sample(chunk, Load);
    for (size_t i = 0; i < chunk->count; i++) weft_partial(chunk, Load)->value += loads[i].value;
}

static void check_interactions(weft_world *world) {
    const weft_space space = {
        .position = WEFT_TYPE(Place), .kind = WEFT_KIND_F32, .dimensions = 2, .high = {4, 4}};
    const weft_pairs_desc pairs = {
        .pairs = WEFT_TYPE(Close), .members = WEFT_NODE(WEFT_WITH(Speed)), .range = 1.5};
    const weft_mesh_desc mesh = {.mesh = WEFT_TYPE(Load), .nodes = {4, 4}};
    const weft_system_desc systems[] = {
        {.name = "pairs",
         .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_READS_ENDS(Place), WEFT_ADDS_TO_ENDS(Speed)),
         .run = interact},
        {.name = "links",
         .node = WEFT_NODE(WEFT_LINKS(Bond), WEFT_READS_ENDS(Place), WEFT_ADDS_TO_ENDS(Speed)),
         .run = interact},
        {.name = "weigh",
         .node = WEFT_NODE(WEFT_DEPOSITS(Load), WEFT_LOOKS_UP(Bond)),
         .run = weigh},
        {.name = "total",
         .node = WEFT_NODE(WEFT_SAMPLES(Load), WEFT_ADDS_TO_RESOURCE(Load)),
         .run = total}};
    CHECK(weft_destroy_all(world) == WEFT_OK && weft_space_set(world, &space) == WEFT_OK);
    CHECK(weft_pairs_add(world, &pairs) == WEFT_OK && weft_mesh_add(world, &mesh) == WEFT_OK);
    const weft_unit a = weft_spawn(world, WEFT_VALUE(Place, {1, 1}), WEFT_VALUE(Speed, {0, 0}));
    const weft_unit b = weft_spawn(world, WEFT_VALUE(Place, {2, 1}), WEFT_VALUE(Speed, {0, 0}));
    CHECK(weft_spawn(world, WEFT_VALUE(Bond, {{a, b}})));
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
        CHECK(weft_run(world, &systems[i]) == WEFT_OK);
    CHECK(weft_peek(world, b, Speed)->x == 4 && weft_peek(world, b, Speed)->y == 2);
    CHECK(weft_mesh(world, Load)[5].value == 1 && weft_resource(world, Load)->value == 2);
}

#ifdef __cplusplus
uint64_t check_macros_in_cpp(void) {
#else
uint64_t check_macros_in_c(void) {
#endif
    check_fields();
    check_types();
    weft_world *world = weft_world_create(NULL);
    check_values(world);
    uint64_t hash = weft_world_hash(world);
    check_interactions(world);
    hash ^= weft_world_hash(world);
    weft_world_destroy(world);
    return hash;
}
