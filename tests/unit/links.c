/* The lives of links, against an array of units that is swept until no dead end is left. */
#include "harness/dice.h"
#include "support/files.h"
#include "support/fixture.h"

#include <string.h>

WORLD_SUITE(links);

enum { TIE, ROOT, KINDS, MOST_UNITS = 400 };

typedef struct Ends {
    weft_unit units[WEFT_MAX_ENDS];
} Ends;

static weft_module kinds[KINDS];
static struct dice dice;
static size_t count;
static struct model {
    weft_unit unit;
    bool alive, has[KINDS];
    Ends ends[KINDS];
} models[MOST_UNITS];

static bool is_dead(weft_unit unit) {
    for (size_t i = 0; i < count; i++)
        if (models[i].unit == unit) return !models[i].alive;
    return false;
}

static size_t times_linked(const struct model *model, size_t kind, weft_unit end) {
    size_t times = 0;
    for (size_t i = 0; model->alive && model->has[kind] && i < kinds[kind].ends; i++)
        times += model->ends[kind].units[i] == end;
    return times;
}

static bool sweep(struct model *model, size_t kind) {
    for (size_t i = 0; model->alive && model->has[kind] && i < kinds[kind].ends; i++) {
        if (!is_dead(model->ends[kind].units[i])) continue;
        model->has[kind] = false;
        model->alive = kind == TIE;
        return true;
    }
    return false;
}

static void check_against_model(void) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < KINDS * count; i++) changed |= sweep(&models[i / KINDS], i % KINDS);
    }
    for (const struct model *model = models; model < models + count; model++) {
        check_eq(weft_alive(world, model->unit), model->alive);
        for (size_t kind = 0; model->alive && kind < KINDS; kind++) {
            const void *value = weft_peek_raw(world, model->unit, &kinds[kind]);
            check_eq(value != NULL, model->has[kind]);
            check(!value || memcmp(value, &model->ends[kind], kinds[kind].size) == 0);
        }
    }
}

static struct model *any_living(void) {
    for (;;) {
        struct model *model = &models[roll_below(&dice, count)];
        if (model->alive) return model;
    }
}

static weft_unit any_end(void) {
    if (one_in(&dice, 4)) return WEFT_NO_UNIT;
    return one_in(&dice, 8) ? models[roll_below(&dice, count)].unit : any_living()->unit;
}

/* The first unit never has a link and never dies, so there is always one alive. */
static struct model *any_mortal(void) {
    struct model *model = any_living();
    return model == models ? NULL : model;
}

static weft_value aim(struct model *model, size_t kind) {
    for (size_t i = 0; i < kinds[kind].ends; i++) model->ends[kind].units[i] = any_end();
    model->has[kind] = true;
    return (weft_value){&kinds[kind], &model->ends[kind]};
}

/* By commands if there is a chunk, and otherwise at once. */
static void spawn_one(weft_chunk *chunk) {
    check(count < MOST_UNITS);
    struct model *model = &models[count];
    *model = (struct model){.alive = true};
    const weft_value value = aim(model, one_in(&dice, 3) ? ROOT : TIE);
    model->unit = chunk ? weft_cmd_spawn(chunk, value) : weft_spawn(world, value);
    count++;
}

static void give_commands(weft_chunk *chunk) {
    for (int i = 0; i < 6; i++) {
        struct model *model = any_mortal();
        const size_t kind = one_in(&dice, 3) ? ROOT : TIE;
        const unsigned verb = model ? roll_below(&dice, 7) : 6;
        if (verb == 0) weft_cmd_destroy(chunk, model->unit), model->alive = false;
        if (verb == 1) weft_cmd_remove(chunk, model->unit, &kinds[kind]), model->has[kind] = false;
        if (verb == 2 || verb == 3) weft_cmd_set(chunk, model->unit, aim(model, kind));
        if (verb > 3) spawn_one(chunk);
    }
}

static void aim_rows(weft_chunk *chunk) {
    const size_t kind = *(const size_t *)chunk->context;
    char *values = weft_write_raw(chunk, &kinds[kind]);
    for (size_t row = 0; row < chunk->count; row++)
        for (struct model *model = models; model < models + count; model++)
            if (model->unit == chunk->units[row] && one_in(&dice, 8))
                memcpy(values + row * kinds[kind].size, aim(model, kind).data, kinds[kind].size);
}

static void check_linked_to(const weft_chunk *chunk, size_t kind, weft_unit end) {
    size_t found, expected = 0;
    const weft_unit *units = weft_linked_raw(chunk, end, &kinds[kind], &found);
    for (const struct model *model = models; model < models + count; model++) {
        if (!times_linked(model, kind, end)) continue;
        size_t times = 0;
        for (size_t i = 0; i < found; i++) times += units[i] == model->unit;
        check_eq(times, 1);
        expected++;
    }
    check_eq(found, expected);
    check_eq(units != NULL, expected > 0);
}

static void check_linked(weft_chunk *chunk) {
    for (size_t i = 0; i < KINDS * count; i++)
        check_linked_to(chunk, i % KINDS, models[i / KINDS].unit);
}

static void move_to_a_new_world(bool by_file) {
    const char *path = test_path("links");
    weft_snapshot *snapshot = weft_snapshot_take(world);
    if (by_file) check_ok(weft_save(world, path));
    close_world();
    open_world(.threads = 2);
    const weft_module *const modules[] = {&kinds[TIE], &kinds[ROOT]};
    check_ok(by_file ? weft_load(world, path, &(weft_load_desc){modules, KINDS})
                     : weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
}

static void change_at_once(struct model *model, size_t kind) {
    if (model->has[kind] && one_in(&dice, 2))
        memcpy(weft_get_raw(world, model->unit, &kinds[kind]), aim(model, kind).data,
               kinds[kind].size);
    else
        check_ok(weft_set(world, model->unit, aim(model, kind)));
    if (one_in(&dice, 8)) move_to_a_new_world(one_in(&dice, 2));
    if (one_in(&dice, 8)) check_ok(weft_world_trim(world));
    check_ok(run_once(.run = do_nothing));
}

static void take_a_turn(void) {
    struct model *model = any_mortal();
    size_t kind = roll_below(&dice, KINDS);
    switch (model ? roll_below(&dice, 6) : 5) {
    case 0:
        check_ok(weft_destroy(world, model->unit));
        model->alive = false;
        break;
    case 1: change_at_once(model, kind); break;
    case 2:
        check_ok(run_once(.node = WEFT_NODE({&kinds[kind], WEFT_ACCESS_WRITE}), .run = aim_rows,
                          .context = &kind, .serial = true));
        break;
    case 3:
        spawn_one(NULL);
        check_ok(run_once(.run = do_nothing));
        break;
    default: check_ok(run_once(.run = give_commands, .spawns = true, .serial = true));
    }
}

static void describe_kinds(unsigned tie_ends, unsigned root_ends) {
    kinds[TIE] = (weft_module){"Tie", tie_ends * sizeof(weft_unit), 8, .ends = tie_ends};
    kinds[ROOT] = (weft_module){"Root", root_ends * sizeof(weft_unit), 8, .ends = root_ends,
                                .cascades = true};
}

Test(links, follow_the_deaths_of_their_ends_whatever_happens) {
    for (unsigned ends = 1; ends <= WEFT_MAX_ENDS; ends++) {
        open_chaotic_world(1 + ends % 3, ends % 2);
        describe_kinds(ends, 1 + ends % 3);
        dice.state = ends;
        models[0] = (struct model){weft_unit_create(world, NULL), .alive = true};
        count = 1;
        for (int turn = 0; turn < 100; turn++) {
            take_a_turn();
            check_against_model();
            if (turn % 4) continue;
            check_ok(run_once(.node = WEFT_NODE({&kinds[TIE], WEFT_ACCESS_LOOK_UP},
                                                {&kinds[ROOT], WEFT_ACCESS_LOOK_UP}),
                              .run = check_linked));
        }
        close_world();
    }
}

Test(links, cascade_down_a_long_chain_at_once_and_by_a_command) {
    describe_kinds(1, 1);
    for (int by_command = 0; by_command < 2; by_command++) {
        const weft_unit first = weft_spawn(world, WEFT_DEFAULT(Red));
        weft_unit last = first;
        for (int i = 0; i < 10000; i++) last = weft_spawn(world, {&kinds[ROOT], &last});
        const weft_unit watcher = weft_spawn(world, {&kinds[TIE], &last});
        check_ok(by_command ? run_once(.node = WEFT_NODE(WEFT_WITH(Red)), .run = destroy_rows)
                            : weft_destroy(world, first));
        check_eq(stats().units, 1);
        check(!weft_has(world, watcher, &kinds[TIE]));
        check_ok(weft_destroy(world, watcher));
    }
}

Test(links, of_clones_follow_the_same_ends) {
    describe_kinds(1, 1);
    const weft_unit end = weft_unit_create(world, NULL);
    const weft_unit original = weft_spawn(world, {&kinds[ROOT], &end});
    check_ok(weft_destroy(world, weft_unit_create(world, NULL)));
    check(weft_clone(world, original, 3) != WEFT_NO_UNIT);
    check_ok(weft_destroy(world, end));
    check_eq(stats().units, 0);
}

static void note_linked(weft_chunk *chunk) {
    size_t found;
    const weft_unit *units =
        weft_linked_raw(chunk, *(const weft_unit *)chunk->context, &kinds[ROOT], &found);
    for (size_t i = 0; i < found; i++) note("%d", (int)*weft_look_up(chunk, units[i], Count));
    note("|");
}

static void add_child(weft_chunk *chunk) {
    weft_cmd_spawn(chunk, {&kinds[ROOT], chunk->context},
                   WEFT_VALUE(Count, (Count)chunk->frame + 1));
}

static int descending(const void *a, const void *b, void *context) {
    (void)context;
    return (int)(*(const Count *)b - *(const Count *)a);
}

Test(links, are_listed_in_nodelist_order_as_of_the_last_sync_point) {
    describe_kinds(1, 1);
    weft_unit parent = weft_unit_create(world, NULL);
    const weft_node asks = WEFT_NODE({&kinds[ROOT], WEFT_ACCESS_LOOK_UP}, WEFT_LOOKS_UP(Count));
    add_system(.name = "add", .run = add_child, .context = &parent, .spawns = true);
    add_system(.name = "before", .node = asks, .run = note_linked, .context = &parent);
    add_system(.name = "after", .node = asks, .run = note_linked, .context = &parent, .phase = 1);
    step(2);
    check_trail("| 1 | 1 | 1 2 |");
    check_ok(weft_family_sort(family_of(WEFT_WITH(Count)), WEFT_TYPE(Count), descending, NULL));
    step(1);
    check_trail("2 1 | 2 1 3 |");
}

static void note_leavers(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) note("%d", (int)*weft_read(chunk, Box)[i].number);
}

Test(links, that_cascade_tell_observers_and_free_what_the_units_own) {
    describe_kinds(1, 1);
    const weft_unit first = weft_spawn(world, WEFT_VALUE(Box, box(1)));
    const weft_unit second = weft_spawn(world, WEFT_VALUE(Box, box(2)), {&kinds[ROOT], &first});
    check_ok(weft_add(world, first, (weft_value){&kinds[ROOT], &second}));
    check(observe(family_of(WEFT_READS(Box)), .left = note_leavers));
    check_ok(weft_destroy(world, first));
    check_eq(boxes_alive, 0);
    check_trail("1 2");
}
