/* State machines, for units and for the world. */
#include "support/fixture.h"

#include <string.h>

WORLD_SUITE(states);

/* Both give Health 100. They differ in Score, and each has a tag of its own. */
static void add_states(void) {
    check_ok(weft_state_add(world, "calm", WEFT_DEFAULT(Health), WEFT_VALUE(Score, 1),
                            WEFT_DEFAULT(Blue)));
    check_ok(weft_state_add(world, "angry", WEFT_VALUE(Health, 100), WEFT_VALUE(Score, 2),
                            WEFT_DEFAULT(Red)));
}

static void command_state(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        weft_cmd_state(chunk, chunk->units[i], chunk->context);
}

static void enter(weft_unit unit, char *state, bool by_command) {
    check_ok(by_command ? run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = command_state,
                                   .context = state)
                        : weft_state_set(world, unit, state));
}

Test(states, a_change_swaps_the_modules_and_leaves_shared_and_foreign_ones_alone) {
    add_states();
    for (int by_command = 0; by_command < 2; by_command++) {
        const weft_unit unit = weft_spawn(world, WEFT_VALUE(Count, 7));
        check(!weft_state(world, unit));
        enter(unit, "calm", by_command);
        check(value_of(unit, Health) == 100 && weft_has(world, unit, WEFT_TYPE(Blue)));
        *weft_get(world, unit, Health) = 55;
        *weft_get(world, unit, Score) = 66;
        enter(unit, "calm", by_command);
        check_eq(value_of(unit, Score), 66);

        enter(unit, "angry", by_command);
        check_text(weft_state(world, unit), "angry");
        check(value_of(unit, Health) == 55 && value_of(unit, Score) == 2);
        check(weft_has(world, unit, WEFT_TYPE(Red)) && !weft_has(world, unit, WEFT_TYPE(Blue)));
        check_eq(weft_modules(world, unit, NULL, 0), 4);

        enter(unit, NULL, by_command);
        check(!weft_state(world, unit) && value_of(unit, Count) == 7);
        check_eq(weft_modules(world, unit, NULL, 0), 1);
    }
}

Test(states, a_change_is_one_move) {
    add_states();
    const weft_unit unit = spawn_counted(1);
    check_ok(weft_state_set(world, unit, "calm"));
    observe(family_of(WEFT_WITH(Score)), .left = note_context, .context = "lost Score");
    observe(family_of(WEFT_WITH(Red), WEFT_WITH(Blue)), .entered = note_context, .context = "both");
    observe(family_of(WEFT_WITHOUT(Red), WEFT_WITHOUT(Blue)), .entered = note_context,
            .context = "neither");
    observe(family_of(WEFT_WITH(Red)), .entered = note_context, .context = "red");
    enter(unit, "angry", false);
    enter(unit, "calm", true);
    check_trail("red");
}

static void mix_states_and_commands(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        weft_cmd_state(chunk, unit, "calm");
        weft_cmd_set(chunk, unit, WEFT_VALUE(Health, (Health)unit));
        weft_cmd_set(chunk, unit, WEFT_VALUE(Score, 9));
        weft_cmd_state(chunk, unit, "angry");
        weft_cmd_state(chunk, weft_cmd_spawn_values(chunk, NULL, 0), "calm");
        weft_cmd_state(chunk, WEFT_NO_UNIT, "calm");
        check(!weft_state_of(chunk, unit));
    }
}

static void note_state(weft_chunk *chunk) {
    note("%s", weft_state_of(chunk, *(const weft_unit *)chunk->context));
}

Test(states, changes_take_their_turn_among_other_commands) {
    open_chaotic_world(3, 1);
    add_states();
    weft_unit first = spawn_counted(3000);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = mix_states_and_commands,
                      .spawns = true));
    for (weft_unit unit = first; unit < first + 3000; unit++)
        check(value_of(unit, Health) == (Health)unit && value_of(unit, Score) == 2);
    check(count_of(WEFT_WITH(Red)) == 3000 && count_of(WEFT_WITH(Blue)) == 3000);
    check(stats().commands_applied == 18000 && stats().commands_skipped == 3000);
    check_ok(run_once(.run = note_state, .context = &first));
    check_trail("angry");
}

Test(states, a_state_may_be_empty_is_hashed_and_is_cloned) {
    check_ok(weft_state_add_values(world, "idle", NULL, 0));
    check(weft_state_exists(world, "idle") && !weft_state_exists(world, "busy"));
    const weft_unit unit = spawn_counted(1);
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_state_set(world, unit, "idle"));
    check(weft_world_hash(world) != hash);
    check_text(weft_state(world, weft_clone(world, unit, 1)), "idle");
    check_eq(weft_world_modules(world, NULL, 0), 1);
}

Test(states, a_module_that_was_removed_by_hand_does_not_hinder_a_change) {
    add_states();
    const weft_unit unit = spawn_counted(1);
    for (int by_command = 0; by_command < 2; by_command++) {
        enter(unit, "calm", by_command);
        check_ok(weft_remove(world, unit, WEFT_TYPE(Blue)));
        check_ok(weft_remove(world, unit, WEFT_TYPE(Score)));
        enter(unit, "angry", by_command);
        check_eq(value_of(unit, Score), 2);
    }
}

Test(states, each_unit_gets_its_own_copy_of_a_value_that_owns_memory) {
    Box mine = box(4);
    check_ok(weft_state_add(world, "laden", WEFT_VALUE(Box, mine)));
    check_refused(weft_state_add(world, "stuck", WEFT_VALUE(Handle, mine)), WEFT_INVALID, "Handle",
                  "copy");
    free_box(&mine);
    const weft_unit first = spawn_counted(100);
    enter(first, "laden", false);
    enter(first, "laden", true);
    check(boxes_alive == 101 && *value_of(first + 99, Box).number == 4);
    enter(first, NULL, true);
    check_eq(boxes_alive, 1);
    box_copies_left = 0;
    check_refused(weft_state_set(world, first, "laden"), WEFT_NO_MEMORY, "Box");
    box_copies_left = 50;
    check_refused(
        run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = command_state, .context = "laden"),
        WEFT_NO_MEMORY, "Box");
}

Test(states, unknown_states_and_bad_definitions_are_refused) {
    add_states();
    const weft_unit unit = spawn_counted(1);
    check_refused(weft_state_set(world, unit, "ghost"), WEFT_NOT_FOUND, "ghost");
    check_refused(weft_state_set(world, 999, "calm"), WEFT_NOT_FOUND, "999");
    check_refused(
        run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = command_state, .context = "ghost"),
        WEFT_NOT_FOUND, "once", "ghost");
    check_refused(weft_state_add(world, "calm", WEFT_DEFAULT(Red)), WEFT_DUPLICATE, "calm");
    check_refused(weft_state_add(world, "twice", WEFT_DEFAULT(Red), WEFT_DEFAULT(Red)),
                  WEFT_DUPLICATE, "Red");
    check_refused(weft_state_add(world, "", WEFT_DEFAULT(Red)), WEFT_INVALID, "empty");
    check_refused(weft_state_add(world, NULL, WEFT_DEFAULT(Red)), WEFT_INVALID, "name");
    check_refused(weft_state_add_values(world, "void", NULL, 1), WEFT_INVALID, "NULL");
    check(!weft_state_exists(world, "twice"));
    check_ok(weft_state_add(world, "Count", WEFT_DEFAULT(Red))); /* a module's name is no clash */
    check_ok(weft_state_add(world, name_of_length(WEFT_MAX_NAME), WEFT_DEFAULT(Red)));
}

static void add_world_states(void) {
    char *const systems[] = {"menu", "game", "music", "always"};
    for (size_t i = 0; i < LENGTH(systems); i++)
        add_system(.name = systems[i], .run = note_context, .context = systems[i], .serial = true);
    check_ok(weft_world_state_add(world, "paused", WORDS("menu", "music"), 2));
    check_ok(weft_world_state_add(world, "playing", WORDS("game", "music"), 2));
}

Test(states, a_world_state_enables_its_systems_and_disables_those_of_the_others) {
    add_world_states();
    check(!weft_world_state(world) && weft_world_state_exists(world, "paused"));
    check_ok(weft_world_state_set(world, "paused"));
    step(1);
    check_trail("menu music always");
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_world_state_set(world, "playing"));
    check_text(weft_world_state(world), "playing");
    check(weft_world_hash(world) != hash);
    step(1);
    check_trail("game music always");
    check_ok(weft_system_remove(world, "music"));
    check_ok(weft_world_state_set(world, NULL));
    step(1);
    check_trail("always");
}

Test(states, unknown_world_states_and_systems_are_refused) {
    add_world_states();
    check_refused(weft_world_state_set(world, "ghost"), WEFT_NOT_FOUND, "ghost");
    check_refused(weft_world_state_add(world, "new", WORDS("game", "ghost"), 2), WEFT_NOT_FOUND,
                  "ghost");
    check_refused(weft_world_state_add(world, "paused", NULL, 0), WEFT_DUPLICATE, "paused");
    check_refused(weft_world_state_add(world, "new", NULL, 1), WEFT_INVALID, "NULL");
    check_refused(weft_world_state_add(world, "new", WORDS("game"), 2), WEFT_INVALID, "NULL");
    check(!weft_world_state_exists(world, "new"));
}

Test(states, a_state_lists_its_values) {
    add_states();
    weft_value values[3] = {0};
    check_eq(weft_state_values(world, "angry", values, 2), 3);
    check(values[1].module && !values[2].module);
    check_eq(weft_state_values(world, "angry", values, 3), 3);
    Score score = 0;
    for (size_t i = 0; i < 3; i++)
        if (values[i].module == WEFT_TYPE(Score)) score = *(const Score *)values[i].data;
    check_eq(score, 2);
    check_eq(weft_state_values(world, "ghost", values, 3), 0);
    check_eq(heard.count, 0);
}

typedef struct Brain {
    float speed;
    const char *habit;
} Brain;
WEFT_STATIC_MODULE(Brain, .fields = WEFT_FIELDS(WEFT_FIELD(Brain, speed)));

static void add_brain_state(const char *name, const char *habit, int padding) {
    Brain brain;
    memset(&brain, padding, sizeof brain);
    brain.speed = 1;
    brain.habit = habit;
    check_ok(weft_state_add(world, name, (weft_value){WEFT_TYPE(Brain), &brain}));
}

Test(states, bytes_outside_the_fields_do_not_tell_values_apart) {
    add_brain_state("stalking", "creep", 1);
    add_brain_state("chasing", "run", 2);
    const weft_unit unit = weft_unit_create(world, NULL);
    check_ok(weft_state_set(world, unit, "stalking"));
    weft_get(world, unit, Brain)->speed = 5;
    check_ok(weft_state_set(world, unit, "chasing"));
    check_eq(value_of(unit, Brain).speed, 5);
}
