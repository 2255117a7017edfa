/* Parents and children, and cloning trees. The stress program's clan mixes these at random. */
#include "support/files.h"
#include "support/fixture.h"

#include "harness/dice.h"

#include <stdlib.h>
#include <string.h>

WORLD_SUITE(hierarchy);

#define CHILD_OF(unit) WEFT_VALUE(weft_parent, {unit})
#define parent_of(child) (value_of(child, weft_parent).unit)

typedef weft_unit Aim;
WEFT_STATIC_MODULE(Aim, .ends = 1);

/* Each is the child of the one before, and has a Count of 1. */
static weft_unit spawn_chain(size_t count) {
    const weft_unit first = weft_spawn_many(world, count, WEFT_VALUE(Count, 1), CHILD_OF(0));
    for (size_t i = 1; i < count; i++)
        check_ok(weft_set(world, first + i, CHILD_OF(first + i - 1)));
    return first;
}

Test(hierarchy, a_call_that_makes_a_cycle_is_refused) {
    const weft_unit root = weft_unit_create(world, NULL), first = spawn_chain(50);
    check_ok(weft_set(world, first, CHILD_OF(root)));
    check_refused(weft_set(world, first, CHILD_OF(first)), WEFT_INVALID, "cycle");
    check_refused(weft_set(world, first, CHILD_OF(first + 49)), WEFT_INVALID, "cycle",
                  "descendant");
    check_refused(weft_add(world, root, CHILD_OF(first + 49)), WEFT_INVALID, "cycle");

    check_ok(weft_state_add(world, "under", CHILD_OF(first + 3)));
    check_refused(weft_state_set(world, first, "under"), WEFT_INVALID, "cycle");
    check_ok(weft_state_set(world, first + 9, "under"));
    check_eq(parent_of(first + 9), first + 3);
}

static void command_cycles(weft_chunk *chunk) {
    weft_cmd_set(chunk, 1, CHILD_OF(3)); /* skipped */
    weft_cmd_state(chunk, 1, "under");   /* skipped */
    weft_cmd_add(chunk, 2, CHILD_OF(1)); /* skipped, as a second add */
    weft_cmd_remove(chunk, 3, WEFT_TYPE(weft_parent));
    weft_cmd_set(chunk, 1, CHILD_OF(3));
    const weft_unit born = weft_cmd_spawn(chunk, CHILD_OF(2));
    weft_cmd_add(chunk, 3, CHILD_OF(born)); /* skipped */
}

Test(hierarchy, commands_meet_the_tree_as_earlier_ones_leave_it) {
    spawn_chain(3);
    check_ok(weft_state_add(world, "under", CHILD_OF(2)));
    check_ok(run_once(.run = command_cycles, .spawns = true));
    check_eq(stats().commands_skipped, 4);
    check_eq(stats().commands_applied, 3);
    check(parent_of(1) == 3 && parent_of(2) == 1 && !weft_has(world, 3, WEFT_TYPE(weft_parent)));
}

static void point_at_the_next(weft_chunk *chunk) {
    weft_parent *parents = weft_write(chunk, weft_parent);
    for (size_t i = 0; i < chunk->count; i++)
        parents[i].unit =
            chunk->units[i] < 100 ? chunk->units[i] + 1 : *(weft_unit *)chunk->context;
}

Test(hierarchy, any_tree_can_be_written_in_place_and_a_cycle_is_broken) {
    spawn_chain(100);
    weft_unit top = WEFT_NO_UNIT;
    add_system(.name = "turn over", WEFT_NODE(WEFT_WRITES(weft_parent)), point_at_the_next,
               .context = &top);
    step(1);
    check(stats().commands_skipped == 0 && parent_of(1) == 2 && !parent_of(100));
    top = 40;
    step(1);
    check(stats().commands_skipped == 1 && !parent_of(40) && parent_of(100) == 40);
    check_ok(weft_destroy(world, 40));
    check_eq(stats().units, 0);
}

Test(hierarchy, a_restored_world_breaks_a_cycle_as_the_first_did) {
    spawn_chain(5);
    add_system(.name = "idle", WEFT_NODE(WEFT_READS(Count)), do_nothing);
    weft_snapshot *before = weft_snapshot_take(world);
    weft_get(world, 2, weft_parent)->unit = 4;
    weft_snapshot *after = weft_snapshot_take(world);
    step(1);
    const uint64_t hash = weft_world_hash(world);
    for (int i = 0; i < 2; i++) {
        check_ok(weft_snapshot_restore(world, i ? after : before));
        if (!i) weft_get(world, 2, weft_parent)->unit = 4;
        step(1);
        check_eq(weft_world_hash(world), hash);
    }
    weft_snapshot_destroy(before);
    weft_snapshot_destroy(after);
}

Test(hierarchy, changing_parents_for_ever_takes_no_more_memory) {
    spawn_chain(40);
    check_ok(weft_destroy(world, 40));
    size_t bytes = 0;
    for (unsigned i = 0; i < 20000; i++) {
        if (i == 1000) bytes = stats().bytes;
        check_ok(weft_set(world, 39, CHILD_OF(1 + i % 38)));
    }
    check_eq(stats().bytes, bytes);
}

enum { FOREST = 300 };
static struct {
    weft_unit parents[FOREST + 1];
    bool gone[2][FOREST + 1]; /* as an observer has heard, and as a hook has */
} forest;

static void note_death(bool *gone, weft_unit unit) {
    check(!gone[unit] && !gone[forest.parents[unit]]);
    gone[unit] = true;
}

static void note_leavers(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) note_death(forest.gone[0], chunk->units[i]);
}

typedef weft_unit Will;
static void read_will(void *value) {
    note_death(forest.gone[1], *(Will *)value);
}
WEFT_STATIC_MODULE(Will, .destroy = read_will);

/* In several tables, with parents of any id. Some roots have no weft_parent. */
static void plant_forest(struct dice *dice) {
    memset(&forest, 0, sizeof forest);
    for (weft_unit unit = 1; unit <= FOREST; unit++)
        weft_spawn(world, WEFT_VALUE(Will, unit), (weft_value){numbered_module(unit % 3, 0), NULL});
    for (size_t i = 1; i < FOREST; i++) {
        const weft_unit child = 1 + i * 77 % FOREST, parent = 1 + roll_below(dice, i) * 77 % FOREST;
        if (one_in(dice, 30)) continue;
        forest.parents[child] = parent;
        check_ok(weft_add(world, child, CHILD_OF(parent)));
    }
    check(observe(family_of(WEFT_WITH(Will)), .left = note_leavers));
}

Test(hierarchy, children_die_first_however_they_die) {
    struct dice dice = {1};
    for (unsigned way = 0; way < 4; way++) {
        open_chaotic_world(1 + way, way);
        plant_forest(&dice);
        for (weft_unit unit = 1; way == 0 && unit <= FOREST; unit++)
            if (weft_alive(world, unit)) check_ok(weft_destroy(world, unit));
        if (way == 1) check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Will)), .run = destroy_rows));
        if (way == 2) check_ok(weft_destroy_all(world));
        check_eq(stats().units, way == 3 ? FOREST : 0);
        close_world();
        for (weft_unit unit = 1; unit <= FOREST; unit++)
            check(forest.gone[0][unit] && forest.gone[1][unit]);
    }
}

/* Count becomes the depth, from 1. Score counts children, and the resource Count sums the depths.
 */
static void descend(weft_chunk *chunk) {
    Count *depths = weft_write(chunk, Count), *total = weft_partial(chunk, Count);
    const Count *above = weft_read_ends(chunk, Count);
    const uint32_t *parent = weft_end(chunk, 0);
    for (size_t i = 0; i < chunk->count; i++) *total += depths[i] = above[parent[i]] + 1;
}

typedef int64_t Brood;
WEFT_STATIC_MODULE(Brood, .fields = (const weft_field[]){{"count", WEFT_KIND_I64, 0, 8}, {0}});

static void descend_and_count(weft_chunk *chunk) {
    descend(chunk);
    Brood *broods = weft_add_to_ends(chunk, Brood);
    const uint32_t *parent = weft_end(chunk, 0);
    for (size_t i = 0; i < chunk->count; i++) broods[parent[i]]++;
}

#define DESCENT WEFT_WRITES(Count), WEFT_READS_ENDS(Count), WEFT_REDUCES(Count)

static void check_descent(size_t units, bool only_linked) {
    Count total = 0;
    Brood *broods = calloc(units + 1, sizeof *broods);
    for (weft_unit unit = 1; unit <= units; unit++) {
        const weft_parent *parent = weft_peek(world, unit, weft_parent);
        if (!parent && only_linked) continue;
        check_eq(value_of(unit, Count), 1 + (parent ? value_of(parent->unit, Count) : 0));
        total += value_of(unit, Count);
        broods[parent ? parent->unit : 0]++;
    }
    check_eq(resource_of(Count), total);
    for (weft_unit unit = 1; unit <= units; unit++) {
        check_eq(value_of(unit, Brood), broods[unit]);
        *weft_get(world, unit, Brood) = 0;
    }
    free(broods);
}

Test(hierarchy, parents_first_follows_a_changing_tree) {
    enum { UNITS = 3000 };
    for (unsigned way = 0; way < 8; way++) {
        struct dice dice = {way};
        open_chaotic_world(1 + way % 3, way % 3);
        weft_system_desc desc = {"descend",         WEFT_NODE(DESCENT, WEFT_ADDS_TO_ENDS(Brood)),
                                 descend_and_count, .grain = way & 4 ? 8 : 0,
                                 .serial = way & 2, .parents_first = true};
        if (way & 1) desc.node.terms[4] = (weft_term)WEFT_LINKS(weft_parent);
        check_ok(weft_system_add(world, &desc));
        weft_spawn_many(world, UNITS, WEFT_DEFAULT(Count), WEFT_DEFAULT(Brood));
        for (unsigned round = 0; round < 4; round++) {
            for (unsigned i = 0; round % 2 && i < UNITS; i++) {
                const weft_unit unit = 1 + roll_below(&dice, UNITS - 1);
                weft_set(world, unit, CHILD_OF(unit + 1 + roll_below(&dice, UNITS - unit)));
                if (one_in(&dice, 4)) weft_set(world, unit, WEFT_DEFAULT(Red));
            }
            if (round == 2) check_ok(weft_family_shuffle(family_of(WEFT_WITH(Count))));
            step(1);
            check_descent(UNITS, way & 1);
        }
        close_world();
    }
}

Test(hierarchy, parents_first_refuses_what_it_cannot_do) {
    check_refused(
        run_once(.node = WEFT_NODE(WEFT_LINKS(Aim)), .run = do_nothing, .parents_first = true),
        WEFT_INVALID, "parents_first", "WEFT_LINKS(Aim)");
    check_refused(run_once(.node = WEFT_NODE(WEFT_WHEN_CHANGED(Count)), .run = do_nothing,
                           .parents_first = true),
                  WEFT_INVALID, "parents_first", "WEFT_WHEN_CHANGED");
    check_refused(run_once(.exclusive = note_exclusive, .parents_first = true), WEFT_INVALID,
                  "exclusive and parents_first");
}

enum { LONG = 100000 };

/* The link that comes at this turn: from the top, from the bottom, or scattered. */
static weft_unit child_at(unsigned order, size_t turn) {
    return 2 + (order == 0 ? turn : order == 1 ? LONG - 2 - turn : turn * 61813 % (LONG - 1));
}

static void command_a_chain(weft_chunk *chunk) {
    for (size_t turn = 0; turn < LONG - 1; turn++) {
        const weft_unit child = child_at(*(unsigned *)chunk->context, turn);
        weft_cmd_set(chunk, child, CHILD_OF(child - 1));
    }
}

/* A step that took the square of the length would not finish. */
Test(hierarchy, a_long_chain_is_built_in_any_order) {
    for (unsigned way = 0; way < 5; way++) {
        unsigned order = way < 3 ? way : 2 * (way - 3);
        open_world(.threads = 2);
        weft_spawn_many(world, LONG, WEFT_DEFAULT(Count), CHILD_OF(0));
        for (size_t turn = 0; way < 3 && turn < LONG - 1; turn++)
            check_ok(weft_set(world, child_at(order, turn), CHILD_OF(child_at(order, turn) - 1)));
        if (way >= 3) check_ok(run_once(.run = command_a_chain, .context = &order));
        check_fails(weft_set(world, 1, CHILD_OF(LONG)), WEFT_INVALID, "cycle");
        if (way == 2) {
            const weft_unit copy = weft_clone(world, 1, 1);
            check_ok(run_once(.node = WEFT_NODE(DESCENT), .run = descend, .parents_first = true));
            check_eq(resource_of(Count), (Count)LONG * (LONG + 1));
            check(observe(family_of(WEFT_WITH(Count)), .left = do_nothing));
            check_ok(weft_destroy(world, copy));
        }
        check_ok(weft_destroy(world, 1));
        check_eq(stats().units, 0);
        close_world();
    }
}

Test(hierarchy, a_parent_has_very_many_children) {
    const weft_unit root = weft_spawn(world, WEFT_DEFAULT(Count));
    const weft_unit first = weft_spawn_many(world, LONG, WEFT_DEFAULT(Count), CHILD_OF(root));
    for (size_t i = 0; i < LONG / 4; i++) check_ok(weft_destroy(world, first + 4 * i));
    const weft_unit copy = weft_clone(world, root, 1);
    check_ok(run_once(.node = WEFT_NODE(DESCENT), .run = descend, .parents_first = true));
    check_eq(resource_of(Count), 2 + 3 * LONG);
    check_ok(weft_destroy(world, root));
    check_ok(weft_destroy(world, copy));
    check_eq(stats().units, 0);
}

Test(hierarchy, a_disabled_tree_is_a_prefab) {
    const weft_unit outside = weft_unit_create(world, NULL), ship = weft_unit_create(world, "ship");
    check_ok(weft_state_add(world, "docked", WEFT_DEFAULT(Red)));
    check_ok(weft_state_set(world, ship, "docked"));
    check_ok(weft_add(world, ship, WEFT_DEFAULT(weft_disabled)));
    const weft_unit turret = weft_spawn(world, CHILD_OF(ship), WEFT_VALUE(Aim, outside),
                                        WEFT_VALUE(Box, box(7)), WEFT_DEFAULT(weft_disabled));
    check_ok(weft_add(world, ship, WEFT_VALUE(Aim, turret)));

    const weft_unit first = weft_clone(world, ship, 3);
    check_eq(count_of(WEFT_WITH(Aim)), 6);
    check_eq(stats().commands_applied, 0);
    for (weft_unit copy = first; copy < first + 3; copy++) {
        const weft_unit own = value_of(copy, Aim);
        check(!weft_name(world, copy) && parent_of(own) == copy && value_of(own, Aim) == outside);
        check_text(weft_state(world, copy), "docked");
        check(value_of(own, Box).number != value_of(turret, Box).number);
        check_eq(*value_of(own, Box).number, 7);
    }
    check(observe(family_of(WEFT_WITH(Aim)), .left = do_nothing));
    check_refused(weft_clone(world, ship, SIZE_MAX), WEFT_LIMIT, "limit");
    box_copies_left = 1;
    check_refused(weft_clone(world, ship, 3), WEFT_NO_MEMORY, "Box");
    check_eq(boxes_alive, 4);
    check_ok(weft_add(world, turret, WEFT_VALUE(Handle, box(1))));
    box_copies_left = 100;
    check_refused(weft_clone(world, ship, 1), WEFT_INVALID, "Handle", "copy");
}

static void clone_between_changes(weft_chunk *chunk) {
    weft_unit *copies = chunk->context;
    weft_cmd_set(chunk, 2, WEFT_VALUE(Box, box(5)));
    copies[0] = weft_cmd_clone(chunk, 1);
    weft_cmd_set(chunk, 2, WEFT_VALUE(Box, box(6)));
    weft_cmd_state(chunk, 2, "boxed");
    weft_cmd_set(chunk, copies[0], WEFT_VALUE(Count, 9));
    copies[1] = weft_cmd_clone(chunk, copies[0]);
    copies[2] = weft_cmd_clone(chunk, 2);
    weft_cmd_destroy(chunk, 2);
    copies[3] = weft_cmd_clone(chunk, 2);
}

Test(hierarchy, a_command_clones_what_earlier_ones_leave) {
    weft_unit copies[4];
    Box kept = box(8);
    spawn_chain(2);
    check_ok(weft_state_add(world, "boxed", WEFT_VALUE(Box, kept)));
    free_box(&kept);
    check_fails(run_once(.run = clone_between_changes, .context = copies), WEFT_UNDECLARED,
                "weft_cmd_clone", ".spawns");
    check_ok(run_once(.run = clone_between_changes, .context = copies, .spawns = true));
    check(value_of(copies[1], Count) == 9 && !weft_alive(world, copies[3]));
    check(parent_of(copies[2]) == 1 && *value_of(copies[2], Box).number == 8);
    check_text(weft_state(world, copies[2]), "boxed");
    for (weft_unit i = 0; i < 2; i++) {
        const weft_unit child = copies[3] + 1 + i;
        check(parent_of(child) == copies[i] && *value_of(child, Box).number == 5);
    }
    check_eq(stats().units, 6);
    check_eq(stats().commands_skipped, 1);
}

static void clone_rows(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_clone(chunk, chunk->units[i]);
}

Test(hierarchy, parallel_systems_and_observers_clone_alike_on_any_threads) {
    uint64_t hash = 0;
    for (unsigned threads = 1; threads <= 3; threads++) {
        open_chaotic_world(threads, threads - 1);
        for (size_t i = 0; i < 200; i++) weft_add(world, spawn_chain(3), WEFT_DEFAULT(Red));
        check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Red)), .run = clone_rows, .spawns = true,
                          .grain = 16));
        check_eq(stats().units, 1200);
        weft_add(world, spawn_chain(4), WEFT_DEFAULT(weft_disabled));
        check(observe(family_of(WEFT_WITH(weft_disabled)), .entered = clone_rows));
        check_eq(stats().units, 1208);
        if (!hash) hash = weft_world_hash(world);
        check_eq(weft_world_hash(world), hash);
    }
}

static void replace_copies(weft_chunk *chunk) {
    weft_unit *copies = chunk->context;
    for (weft_unit i = 0; i < 2; i++) {
        weft_cmd_destroy(chunk, copies[i]);
        copies[i] = weft_cmd_clone(chunk, i ? 1 : 1199); /* a large tree, and a small one */
        weft_cmd_set(chunk, copies[i], CHILD_OF(1201 + chunk->frame % 2));
    }
}

Test(hierarchy, a_warmed_up_frame_allocates_nothing) {
    weft_unit copies[2] = {0};
    open_world(.threads = 1);
    spawn_chain(1200);
    spawn_chain(2);
    weft_family *all = family_of(WEFT_WITH(Count));
    check(observe(all, .left = do_nothing));
    add_system(.name = "replace", .run = replace_copies, .context = copies, .spawns = true);
    add_system(.name = "descend", WEFT_NODE(DESCENT), descend, .parents_first = true);
    size_t allocations = 0;
    for (int frame = 0; frame < 40; frame++) {
        if (frame == 20) allocations = ledger.allocations;
        check_ok(weft_family_shuffle(all));
        step(1);
    }
    check_eq(stats().units, 2404);
    check_eq(ledger.allocations, allocations);
}

Test(hierarchy, a_world_that_has_met_no_parent_loads_a_prefab) {
    const weft_unit root = weft_spawn(world, WEFT_DEFAULT(weft_disabled));
    const weft_unit child = weft_spawn(world, WEFT_DEFAULT(weft_disabled), CHILD_OF(root));
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_save(world, test_path("prefab")));

    open_world(.threads = 1);
    check_ok(weft_load(world, test_path("prefab"), NULL));
    check_eq(weft_world_hash(world), hash);
    check_eq(weft_family_count(family_of(WEFT_WITH(weft_parent))), 0);
    check_ok(weft_destroy(world, root));
    check(!weft_alive(world, child));
}
