/* The versions of the checkpoint format. The files in tests/data are kept for good: never write one
 * anew. Each holds the same world, with every part that version 1 has. */
#include "support/files.h"
#include "support/fixture.h"

WORLD_SUITE(format);

#define VERSION_1 DATA_FOLDER "/version-1.checkpoint"
#define VERSION_2 DATA_FOLDER "/version-2.checkpoint"

typedef struct Sample {
    bool flag;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64[2];
    weft_unit unit;
    char text[6];
} Sample;

WEFT_STATIC_MODULE(
    Sample, .start = do_nothing,
    .fields = WEFT_FIELDS(WEFT_FIELD(Sample, flag), WEFT_FIELD(Sample, i8), WEFT_FIELD(Sample, i16),
                          WEFT_FIELD(Sample, i32), WEFT_FIELD(Sample, i64), WEFT_FIELD(Sample, u8),
                          WEFT_FIELD(Sample, u16), WEFT_FIELD(Sample, u32), WEFT_FIELD(Sample, u64),
                          WEFT_FIELD(Sample, f32), WEFT_FIELD(Sample, f64),
                          WEFT_FIELD_AS(Sample, unit, WEFT_KIND_UNIT), WEFT_FIELD(Sample, text)));
WEFT_STATIC_TAG(Near);

enum { HERO = 1, BARE, SLEEPER, GONE, NEXT };

static void report(weft_chunk *chunk) {
    size_t count;
    const Score *scores = weft_inbox(chunk, HERO, Score, &count);
    for (size_t i = 0; i < count; i++) note("letter:%d", (int)scores[i]);
    const weft_neighbours near = weft_near(chunk, WEFT_TYPE(Near), &(Position){9.5F, 2}, 2, 0);
    for (size_t i = 0; i < near.count; i++)
        note("near:%d:%d", (int)near.units[i], (int)((const Count *)near.carried)[i]);
}

static void draw(weft_chunk *chunk) {
    weft_rng rng = weft_rng_for(chunk, 0);
    *(uint64_t *)chunk->context = weft_rng_next(&rng);
}

static uint64_t next_draw(void) {
    uint64_t number;
    check_ok(run_once(.run = draw, .context = &number));
    return number;
}

static void add_rules(void) {
    check_ok(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Near),
                                                    .position = WEFT_TYPE(Position),
                                                    .kind = WEFT_KIND_F32,
                                                    .dimensions = 2,
                                                    .carry = WEFT_TYPE(Count),
                                                    .radius = 2,
                                                    .period = {10},
                                                    .every = 100}));
    add_system(.name = "report", .node = WEFT_NODE(WEFT_RECEIVES(Score), WEFT_NEAR(Near)),
               .run = report, .group = "reports");
    add_system(.name = "day shift", .run = note_context, .context = "day");
    check_ok(weft_state_add(world, "asleep", WEFT_DEFAULT(Blue)));
    check_ok(weft_world_state_add(world, "day", WORDS("day shift"), 1));
    check_ok(weft_world_state_add(world, "night", NULL, 0));
}

static void build_the_saved_world(void) {
    open_world(.dt = 0.125, .seed = 42);
    add_rules();
    check_ok(weft_world_state_set(world, "night"));
    const Sample sample = {true, -8,         -16,  -32,          INT64_MIN, 8,      16,
                           32,   UINT64_MAX, 0.5F, {1e-300, -2}, SLEEPER,   "hello"};
    weft_spawn(world, WEFT_VALUE(Sample, sample), WEFT_VALUE(Box, box(7)), WEFT_DEFAULT(Red));
    weft_unit_create(world, "bare");
    weft_spawn(world, WEFT_VALUE(Position, {5, 5}), WEFT_VALUE(Count, 30));
    weft_spawn(world, WEFT_VALUE(Position, {0.5F, 2}), WEFT_VALUE(Count, 40));
    check_ok(weft_rename(world, HERO, "hero"));
    check_ok(weft_state_set(world, SLEEPER, "asleep"));
    check_ok(weft_resource_set(world, WEFT_VALUE(Box, box(9))));
    check_ok(weft_resource_set(world, WEFT_VALUE(Padded, {1, 2})));
    step(3);
    check_ok(weft_destroy(world, GONE)); /* the grid still has it */
    for (Score score = 1; score <= 2; score++)
        check_ok(weft_post(world, HERO, WEFT_VALUE(Score, score)));
    next_draw();
}

static void load(const char *path) {
    open_world(.threads = 2);
    add_rules();
    const weft_module *const others[] = {WEFT_TYPE(Sample), WEFT_TYPE(Box), WEFT_TYPE(Red),
                                         WEFT_TYPE(Padded)};
    check_ok(weft_load(world, path, &(weft_load_desc){others, LENGTH(others)}));
    check_eq(heard.count, 0);
}

static void check_contents(void) {
    const Sample *sample = &value_of(HERO, Sample);
    check(sample->flag && sample->i8 == -8 && sample->i16 == -16 && sample->i32 == -32);
    check(sample->i64 == INT64_MIN && sample->u8 == 8 && sample->u16 == 16 && sample->u32 == 32);
    check(sample->u64 == UINT64_MAX && sample->f32 == 0.5F && sample->f64[0] == 1e-300);
    check(sample->f64[1] == -2 && sample->unit == SLEEPER);
    check_text(sample->text, "hello");
    check(*value_of(HERO, Box).number == 7 && weft_has(world, HERO, WEFT_TYPE(Red)));
    check(weft_find(world, "hero") == HERO && weft_find(world, "bare") == BARE);
    check(value_of(SLEEPER, Position).y == 5 && value_of(SLEEPER, Count) == 30);
    check_text(weft_state(world, SLEEPER), "asleep");
    check(*resource_of(Box).number == 9 && resource_of(Padded).number == 2);
    check(stats().units == 3 && stats().frames == 3 && weft_world_dt(world) == 0.125);
    check_eq(weft_unit_create(world, NULL), NEXT);
}

static void check_future(void) {
    check_eq(weft_world_hash(world), UINT64_C(0x4c0e7d2339882d21));
    check_eq(next_draw(), UINT64_C(0x9c849ba839c6089f));
    check_text(weft_world_state(world), "night");
    step(1);
    check_ok(weft_run_group(world, "reports", 0));
    check_trail("letter:1 letter:2 near:4:40");
}

Test(format, each_version_gives_its_units_names_states_and_resources) {
    load(VERSION_1);
    check_contents();
    load(VERSION_2);
    check_contents();
}

Test(format, each_version_resumes_its_hash_random_streams_messages_grid_and_systems) {
    load(VERSION_1);
    check_future();
    load(VERSION_2);
    check_future();
}

Test(format, the_same_world_is_still_written_as_the_same_bytes) {
    build_the_saved_world();
    const char *path = test_path("again");
    check_ok(weft_save(world, path));

    check_file_holds(path, read_file(VERSION_2));
}
