/* Behaviour that comes with a module: its start function. */
#include "support/fixture.h"
#include "support/threads.h"

WORLD_SUITE(start);

typedef int Age;
WEFT_DECLARE(Age);

static void grow_older(weft_chunk *chunk) {
    Age *ages = weft_write(chunk, Age);
    for (size_t i = 0; i < chunk->count; i++) ages[i]++;
}

WEFT_MODULE(Age, .start = grow_older);

Test(start, it_runs_every_frame_on_every_unit_that_has_the_module) {
    const weft_unit first = weft_spawn_many(world, 5000, WEFT_DEFAULT(Age));
    step(2);
    const weft_unit late = weft_spawn(world, WEFT_DEFAULT(Age), WEFT_DEFAULT(Red));
    step(1);
    for (weft_unit unit = first; unit < late; unit++) check_eq(value_of(unit, Age), 3);
    check_eq(value_of(late, Age), 1);
}

static void spawn_a_baby(weft_chunk *chunk) {
    *(weft_unit *)chunk->context = weft_cmd_spawn(chunk, WEFT_DEFAULT(Age));
}

Test(start, it_runs_for_a_type_that_arrives_by_command) {
    weft_unit baby;
    check_ok(run_once(.run = spawn_a_baby, .context = &baby, .spawns = true));
    step(2);
    check_eq(value_of(baby, Age), 2);
}

Test(start, it_is_a_system_with_the_modules_name) {
    check_ok(weft_world_learn(world, WEFT_TYPE(Age)));
    check_ok(weft_system_enable(world, "Age", false));
    const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Age));
    step(1);
    check_eq(value_of(unit, Age), 0);
    check_ok(weft_system_enable(world, "Age", true));
    step(1);
    check_eq(value_of(unit, Age), 1);
    check_refused(weft_system_add(world, SYSTEM(.name = "Age", .run = do_nothing)), WEFT_DUPLICATE,
                  "Age");
}

Test(start, a_type_whose_name_a_system_has_taken_is_refused) {
    add_system(.name = "Age", .run = do_nothing);
    check_refused(weft_spawn(world, WEFT_DEFAULT(Age)), WEFT_DUPLICATE, "Age");
}

#define NOTING(T, ...)                           \
    typedef int T;                               \
    WEFT_STATIC_MODULE(T, .start = note_context, \
                       .start_desc = &(const weft_system_desc){.context = #T, __VA_ARGS__})
NOTING(Apple, .serial = true);
NOTING(Pear, .serial = true);
NOTING(Late, .serial = true, .priority = 1);

Test(start, among_equals_these_systems_come_first_by_name) {
    add_system(.name = "A", .run = note_context, .context = "user", .serial = true);
    add_system(.name = "B", .run = note_context, .context = "early", .serial = true,
               .priority = -1);
    weft_spawn(world, WEFT_DEFAULT(Late));
    weft_spawn(world, WEFT_DEFAULT(Pear));
    weft_spawn(world, WEFT_DEFAULT(Apple));
    step(1);
    check_trail("early Apple Pear user Late");
}

typedef int Hen;
WEFT_DECLARE(Hen);

static void lay(weft_chunk *chunk) {
    check(on_test_thread() && weft_write(chunk, Hen));
    const Score *scores = weft_read(chunk, Score);
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_spawn(chunk, WEFT_VALUE(Count, scores[i]));
}

WEFT_MODULE(Hen, .start = lay,
            .start_desc = &(const weft_system_desc){
                .node = WEFT_NODE(WEFT_READS(Score)), .every = 2, .spawns = true, .serial = true});

Test(start, its_description_adds_terms_and_flags) {
    weft_spawn(world, WEFT_DEFAULT(Hen));
    weft_spawn_many(world, 10, WEFT_DEFAULT(Hen), WEFT_DEFAULT(Score));
    step(4);
    check_eq(count_of(WEFT_WITH(Count)), 20);
}

WEFT_DECLARE(Yin);
WEFT_DECLARE(Yang);
const weft_module Yin_module = {
    .name = "Yin",
    .start = note_context,
    .start_desc = &(const weft_system_desc){
        .node = WEFT_NODE(WEFT_MAY_READ(Yang)), .context = "yin", .serial = true}};
const weft_module Yang_module = {
    .name = "Yang",
    .start = note_context,
    .start_desc = &(const weft_system_desc){
        .node = WEFT_NODE(WEFT_MAY_READ(Yin)), .context = "yang", .serial = true}};

Test(start, two_tags_may_have_start_functions_that_name_each_other) {
    weft_spawn(world, WEFT_DEFAULT(Yin));
    weft_spawn(world, WEFT_DEFAULT(Yang));
    step(1);
    check_trail("yang yin");
}

static const weft_system_desc contradiction = {.node =
                                                   WEFT_NODE(WEFT_WITH(Red), WEFT_WITHOUT(Red))};
typedef int Broken;
WEFT_STATIC_MODULE(Broken, .start = do_nothing, .start_desc = &contradiction);

Test(start, a_bad_description_is_refused_each_time_with_its_module) {
    for (int i = 0; i < 2; i++)
        check_refused(weft_spawn(world, WEFT_DEFAULT(Broken)), WEFT_INVALID, "Broken", "Red");
    step(1);
}

static void spawn_an_elder(weft_world *own, void *context) {
    *(weft_unit *)context = weft_spawn(own, WEFT_DEFAULT(Age));
}

Test(start, a_type_that_is_met_early_in_a_frame_runs_in_that_frame_as_a_known_one_does) {
    for (int way = 0; way < 4; way++) {
        open_world(.threads = 1);
        if (way % 2) check_ok(weft_world_learn(world, WEFT_TYPE(Age)));
        weft_unit unit;
        if (way / 2)
            add_system(.name = "s", .exclusive = spawn_an_elder, .context = &unit, .priority = -1);
        else
            add_system(.name = "s", .run = spawn_a_baby, .context = &unit, .spawns = true,
                       .phase = -1);
        step(1);
        check_eq(value_of(unit, Age), 1);
    }
}

Test(start, a_snapshot_brings_a_disabled_one_to_a_world_that_has_not_met_its_module) {
    check_ok(weft_world_learn(world, WEFT_TYPE(Age)));
    check_ok(weft_system_enable(world, "Age", false));
    weft_snapshot *snapshot = weft_snapshot_take(world);
    open_world(.threads = 1);
    check_ok(weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
    const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Age));
    step(1);
    check_eq(value_of(unit, Age), 0);
}

typedef uint64_t Luck;
WEFT_DECLARE(Luck);

static void draw_luck(weft_chunk *chunk) {
    weft_rng rng = weft_rng_for(chunk, chunk->units[0]);
    *weft_write(chunk, Luck) = weft_rng_next(&rng);
}

WEFT_MODULE(Luck, .start = draw_luck, .start_desc = &(const weft_system_desc){.group = "g"});

Test(start, its_random_numbers_do_not_depend_on_when_its_module_was_met) {
    Luck drawn[2];
    for (int known = 0; known < 2; known++) {
        open_world(.threads = 1);
        add_system(.name = "other", .run = do_nothing, .group = "g");
        if (known) check_ok(weft_world_learn(world, WEFT_TYPE(Luck)));
        check_ok(weft_run_group(world, "g", 0));
        const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Luck));
        check_ok(weft_run_group(world, "g", 0));
        drawn[known] = value_of(unit, Luck);
    }
    check(drawn[0] && drawn[0] == drawn[1]);
}

typedef int64_t Spring;
WEFT_STATIC_MODULE(Spring, .start = do_nothing,
                   .start_desc = &(const weft_system_desc){.group = "solver"});

static void check_spring_is_unknown(void) {
    check_refused(weft_run_group(world, "solver", 0), WEFT_NOT_FOUND, "solver");
    check_refused(weft_system_enable(world, "Spring", false), WEFT_NOT_FOUND, "Spring");
    check_refused(weft_world_state_add(world, "taut", WORDS("Spring"), 1), WEFT_NOT_FOUND,
                  "Spring");
}

Test(start, its_group_comes_and_goes_with_a_rollback) {
    weft_snapshot *before = weft_snapshot_take(world);
    for (int round = 0; round < 4; round++) {
        check_spring_is_unknown();
        if (round % 2)
            check_ok(weft_resource_set(world, WEFT_DEFAULT(Spring)));
        else
            check_ok(weft_destroy(world, weft_spawn(world, WEFT_DEFAULT(Spring))));
        check_ok(weft_run_group(world, "solver", 0));

        weft_snapshot *after = weft_snapshot_take(world);
        check_ok(weft_snapshot_restore(world, before));
        check_spring_is_unknown();
        check_ok(weft_snapshot_restore(world, after));
        weft_snapshot_destroy(after);
        check_ok(weft_run_group(world, "solver", 0));
        check_ok(weft_snapshot_restore(world, before));
    }
    weft_snapshot_destroy(before);
}
