/* Systems that run only where there is mail or a change, and messages for later frames. */
#include "support/files.h"
#include "support/fixture.h"

#include <string.h>

WORLD_SUITE(events);

enum { UNITS = 20000 };

/* How often each unit has been picked, since the last check. */
static struct visits {
    atomic_uint of[2 * UNITS];
    atomic_size_t rows;
} visits[10];

static void visit(weft_chunk *chunk) {
    struct visits *own = chunk->context ? chunk->context : visits;
    for (size_t i = 0; i < chunk->count; i++) own->of[chunk->units[i]]++;
    own->rows += chunk->count;
}

/* These units, each once, and no others. */
#define check_picked(...) picked_at(HERE, visits, (const weft_unit[]){__VA_ARGS__, 0})
static void picked_at(const char *place, struct visits *own, const weft_unit *units) {
    size_t count = 0;
    for (; units[count]; count++) equal_at(place, atomic_exchange(&own->of[units[count]], 0), 1);
    equal_at(place, (int64_t)atomic_exchange(&own->rows, 0), (int64_t)count);
}

/* Gives how many rows have been picked. */
static size_t forget_visits(struct visits *own) {
    const size_t rows = own->rows;
    memset(own, 0, sizeof *own);
    return rows;
}

static void watch_counts(void) {
    add_system(.name = "watch", WEFT_NODE(WEFT_WHEN_CHANGED(Count)), visit, .phase = 1);
    step(1);
    check_eq(forget_visits(visits), count_of(WEFT_WITH(Count)));
}

static void note_scores(weft_chunk *chunk) {
    for (size_t i = 0, count; i < chunk->count; i++) {
        const Score *scores = weft_inbox(chunk, chunk->units[i], Score, &count);
        for (size_t k = 0; k < count; k++) note("%d:%d", (int)chunk->frame, (int)scores[k]);
    }
}

static void send_for_frame_2(weft_chunk *chunk) {
    weft_send_at(chunk, 2, 1, WEFT_VALUE(Score, 10 + (Score)chunk->frame));
    weft_send_at(chunk, 2, WEFT_NO_UNIT, WEFT_VALUE(Score, 0));
}

Test(events, timed_messages_come_in_order_of_sending_before_the_frames_own) {
    spawn_counted(2);
    add_system(.name = "send", .run = send_for_frame_2);
    add_system(.name = "hear", WEFT_NODE(WEFT_WHEN_RECEIVES(Score)), note_scores, .phase = 1);
    check_ok(weft_post_at(world, 2, 1, WEFT_VALUE(Score, 1)));
    check_ok(weft_post_at(world, 0, 1, WEFT_VALUE(Score, 2)));
    check_ok(weft_post_at(world, 2, 2, WEFT_VALUE(Score, 3)));
    check_ok(weft_post_at(world, UINT64_MAX, 1, WEFT_VALUE(Score, 4)));
    check_ok(weft_post_at(world, 1, 1, WEFT_DEFAULT(Red)));
    step(2);
    check_trail("0:2");
    check_eq(stats().messages_unmatched, 1);
    check_ok(weft_destroy(world, 2));
    check_ok(weft_post_at(world, 1, 1, WEFT_VALUE(Score, 5)));
    step(2);
    check_trail("2:5 2:1 2:10 2:11 2:12 3:13");
}

static void send_and_fail(weft_chunk *chunk) {
    send_for_frame_2(chunk);
    fail_on_purpose(chunk);
}

Test(events, waiting_messages_are_part_of_the_state) {
    spawn_counted(1);
    weft_world *first = world;
    const uint64_t hash = weft_world_hash(world);
    check_fails(run_once(.run = send_and_fail), WEFT_FAILED, "on purpose");
    check_eq(weft_world_hash(world), hash);
    for (uint64_t i = 0; i < 500; i++)
        check_ok(weft_post_at(world, i * 37 % 500, 1, WEFT_VALUE(Score, (Score)(i * 37 % 500))));
    check(weft_world_hash(world) != hash);
    check_ok(weft_save(world, test_path("timed")));

    open_world(.threads = 1);
    add_system(.name = "hear", WEFT_NODE(WEFT_WHEN_RECEIVES(Score), WEFT_WITH(Count)), note_scores);
    check_ok(weft_load(world, test_path("timed"), NULL));
    check(!weft_world_diff(first, world, stderr));
    check_ok(weft_post_at(first, 900, 1, WEFT_VALUE(Score, 1)));
    check(weft_world_diff(first, world, NULL));
    for (int frame = 0; frame < 500; frame++) {
        char expected[32];
        snprintf(expected, sizeof expected, "%d:%d", frame, frame);
        step(1);
        check_trail(expected);
    }
}

/* Each recipient passes its message on, and leaves a unit behind. */
static void relay(weft_chunk *chunk) {
    const Count *counts = weft_read(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) {
        check_eq(chunk->first + i, counts[i]);
        for (size_t k = weft_inbox_count(chunk, chunk->units[i], Red); k; k--)
            weft_send_at(chunk, chunk->frame + 1, 1 + chunk->units[i] * 7 % UNITS,
                         WEFT_DEFAULT(Red));
        if (chunk->context) weft_cmd_spawn(chunk, WEFT_VALUE(Score, counts[i]));
        *weft_partial(chunk, Total) += 1.0F / (float)(1 + counts[i]);
        ++*weft_partial(chunk, Count);
    }
}

#define RELAY WEFT_WHEN_RECEIVES(Red), WEFT_READS(Count), WEFT_REDUCES(Total), WEFT_REDUCES(Count)

Test(events, picked_rows_spawn_and_reduce_alike_on_any_threads) {
    uint64_t hash = 0;
    for (unsigned threads = 1; threads <= 4; threads++) {
        open_chaotic_world(threads, threads / 2);
        spawn_counted(UNITS);
        add_system(.name = "relay", WEFT_NODE(RELAY), relay, .context = &hash, .spawns = true);
        step(1);
        check_eq(resource_of(Count), 0);
        for (size_t i = 0; i < UNITS; i++) /* enough for several threads to pick */
            check_ok(weft_post(world, 1 + i % 1000 * 19, WEFT_DEFAULT(Red)));
        step(3);
        check(resource_of(Count) == 1000 && count_of(WEFT_WITH(Score)) == 3000);
        if (!hash) hash = weft_world_hash(world);
        check_eq(weft_world_hash(world), hash);
        close_world();
    }
}

Test(events, a_warmed_up_frame_allocates_nothing) {
    open_world(.threads = 1);
    spawn_counted(UNITS);
    add_system(.name = "relay", WEFT_NODE(RELAY), relay);
    watch_counts();
    for (size_t i = 0; i < 500; i++) check_ok(weft_post(world, 1 + i * 19, WEFT_DEFAULT(Red)));
    weft_snapshot *snapshot = weft_snapshot_take(world);
    size_t allocations = 0;
    for (int frame = 0; frame < 20; frame++) {
        if (frame == 5) allocations = ledger.allocations;
        step(1);
        check_ok(weft_snapshot_retake(snapshot, world));
    }
    check_eq(ledger.allocations, allocations);
    weft_snapshot_destroy(snapshot);
}

Test(events, a_failed_retake_leaves_the_old_snapshot) {
    weft_spawn(world, WEFT_VALUE(Box, box(1)));
    const uint64_t hash = weft_world_hash(world);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    weft_spawn_many(world, UNITS, WEFT_VALUE(Box, box(2)));
    box_copies_left = 5;
    check_refused(weft_snapshot_retake(snapshot, world), WEFT_NO_MEMORY, "Box");
    box_copies_left = UNITS;
    const size_t limit = ledger.limit;
    ledger.limit = ledger.bytes + 1000;
    check_fails(weft_snapshot_retake(snapshot, world), WEFT_NO_MEMORY, "memory");
    ledger.limit = limit;
    check_ok(weft_snapshot_restore(world, snapshot));
    check_eq(weft_world_hash(world), hash);
    weft_snapshot_destroy(snapshot);
}

static void write_row_of_5(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        if (chunk->units[i] == 5) *weft_write_row(chunk, i, Count) = 1;
}

static void set_6_and_add_7(weft_chunk *chunk) {
    weft_cmd_set(chunk, 6, WEFT_VALUE(Count, 1));
    weft_cmd_add(chunk, 7, WEFT_VALUE(Count, 1)); /* skipped */
    weft_cmd_set(chunk, 8, WEFT_VALUE(Score, 1));
}

Test(events, each_way_of_writing_picks_its_rows) {
    spawn_counted(UNITS);
    add_system(.name = "row", WEFT_NODE(WEFT_WRITES(Count)), write_row_of_5, .group = "row");
    check_ok(weft_run_group(world, "row", 0)); /* it is planned before there is a watcher */
    watch_counts();
    step(1);
    check_picked(0);
    *weft_get(world, 1, Count) = value_of(2, Count);
    check_ok(weft_set(world, UNITS, WEFT_VALUE(Count, 1)));
    check_ok(weft_run_group(world, "row", 0));
    check_ok(run_once(.run = set_6_and_add_7));
    check_ok(weft_state_add(world, "counted", WEFT_VALUE(Count, 3)));
    check_ok(weft_state_set(world, 9, "counted"));
    const weft_unit born = weft_spawn(world, WEFT_DEFAULT(Count)), copy = weft_clone(world, 3, 1);
    step(1);
    check_picked(1, UNITS, 5, 6, 9, born, copy);

    check_ok(
        run_once(.node = WEFT_NODE(WEFT_WRITES(Count), WEFT_WITH(Score)), .run = increment_counts));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WRITES(Count)), .run = do_nothing));
    check(observe(family_of(WEFT_WITH(Red)), .entered = increment_counts));
    check(observe(family_of(WEFT_WITH(Score)), .left = increment_counts));
    check_ok(weft_add(world, 10, WEFT_DEFAULT(Red)));
    step(1);
    check_picked(8, 10);
    for (weft_chunk chunk = {0}; weft_family_next(family_of(WEFT_WITH(Red)), &chunk);)
        increment_counts(&chunk);
    check_ok(weft_remove(world, 8, WEFT_TYPE(Score)));
    step(1);
    check_picked(8, 10);
}

static void remove_red(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        weft_cmd_remove(chunk, chunk->units[i], WEFT_TYPE(Red));
}

Test(events, an_observer_of_commands_writes_rows_that_are_about_to_move) {
    spawn_counted(200);
    for (weft_unit unit = 50; unit < 53; unit++) check_ok(weft_add(world, unit, WEFT_DEFAULT(Red)));
    watch_counts();
    check(observe(family_of(WEFT_WITH(Red)), .left = increment_counts));
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Red)), .run = remove_red));
    step(1);
    check_picked(50, 51, 52);
}

typedef weft_unit Aim;
typedef Position Force;
WEFT_STATIC_MODULE(Aim, .ends = 1);
WEFT_STATIC_MODULE(Force, .fields = WEFT_FIELDS(WEFT_FIELD(Force, x), WEFT_FIELD(Force, y)));

static void push_end(weft_chunk *chunk) {
    Force *forces = weft_add_to_ends(chunk, Force);
    for (size_t i = 0; i < chunk->count; i++) forces[weft_end(chunk, 0)[i]].x += 1;
}

static void repel(weft_chunk *chunk) {
    float *push = weft_push(chunk, Force);
    for (size_t i = 0; i < chunk->count; i++) push[i] = 1;
}

Test(events, adding_to_ends_is_writing) {
    for (int i = 0; i < 3; i++)
        weft_spawn(world, WEFT_DEFAULT(Force), WEFT_VALUE(Position, {(float)(i * i), 0}));
    weft_spawn(world, WEFT_VALUE(Aim, 3));
    add_system(.name = "watch", WEFT_NODE(WEFT_WHEN_CHANGED(Force)), visit);
    step(1);
    check_picked(1, 2, 3);
    check_ok(
        run_once(.node = WEFT_NODE(WEFT_LINKS(Aim), WEFT_ADDS_TO_ENDS(Force)), .run = push_end));
    step(1);
    check_picked(3);
    check_ok(weft_space_set(world,
                            &(weft_space){WEFT_TYPE(Position), WEFT_KIND_F32, 2, .high = {9, 9}}));
    check_ok(weft_pairs_add(world, &(weft_pairs_desc){WEFT_TYPE(Blue), .range = 2}));
    check_ok(run_once(.node = WEFT_NODE(WEFT_PAIRS(Blue), WEFT_ADDS_TO_ENDS(Force)), .run = repel));
    step(1);
    check(visits->of[1] == 1 && visits->of[2] == 1);
}

static int descending(const void *a, const void *b, void *context) {
    (void)context;
    return (*(const Count *)a < *(const Count *)b) - (*(const Count *)a > *(const Count *)b);
}

static void destroy_early_ones(weft_chunk *chunk) {
    for (weft_unit unit = 100; unit < 400; unit += 3) weft_cmd_destroy(chunk, unit);
}

static void move_rows(unsigned way) {
    weft_snapshot *snapshot = weft_snapshot_take(world);
    switch (way) {
    case 0: check_ok(weft_destroy(world, 2)); break;
    case 1: check_ok(run_once(.run = destroy_early_ones)); break;
    case 2: check_ok(weft_add(world, 3, WEFT_DEFAULT(Red))); break;
    case 3:
        check_ok(weft_family_sort(family_of(WEFT_WITH(Count)), WEFT_TYPE(Count), descending, NULL));
        break;
    case 4: check_ok(weft_family_shuffle(family_of(WEFT_WITH(Count)))); break;
    case 5: check_ok(weft_world_trim(world)); break;
    default:
        check_ok(weft_save(world, test_path("changes")));
        step(1);
        forget_visits(visits);
        check_ok(way == 6 ? weft_snapshot_restore(world, snapshot)
                          : weft_load(world, test_path("changes"), NULL));
    }
    weft_snapshot_destroy(snapshot);
}

Test(events, a_change_moves_with_its_row) {
    spawn_counted(1024);
    watch_counts();
    for (unsigned way = 0; way < 8; way++) {
        weft_unit last = WEFT_NO_UNIT; /* which fills the next hole */
        for (weft_chunk chunk = {0}; weft_family_next(family_of(WEFT_WITHOUT(Red)), &chunk);)
            last = chunk.units[chunk.count - 1];
        const uint64_t hash = weft_world_hash(world);
        check(weft_get(world, last, Count) && weft_get(world, 3, Count));
        check(weft_world_hash(world) != hash);
        move_rows(way);
        step(1);
        check_picked(last, 3);
    }
}

static void visit_and_write(weft_chunk *chunk) {
    visit(chunk);
    increment_counts(chunk);
}

/* More of them than the table has bits for. */
Test(events, each_watcher_has_its_own_view) {
    spawn_counted(300);
    for (size_t i = 0; i < LENGTH(visits); i++)
        add_system(.name = numbered_module(i, 0)->name, WEFT_NODE(WEFT_WHEN_CHANGED(Count)), visit,
                   .context = &visits[i]);
    step(1);
    for (size_t i = 0; i < LENGTH(visits); i++) check_eq(forget_visits(&visits[i]), 300);
    check_ok(weft_system_enable(world, "N0009", false));
    check_ok(weft_system_remove(world, "N0000"));
    ++*weft_get(world, 70, Count);
    step(2);
    add_system(.name = "writer", WEFT_NODE(WEFT_WHEN_CHANGED(Count), WEFT_WRITES(Count)),
               visit_and_write, .phase = 1);
    check_ok(weft_system_enable(world, "N0009", true));
    ++*weft_get(world, 200, Count);
    step(1);
    for (size_t i = 1; i < LENGTH(visits); i++)
        picked_at(HERE, &visits[i], (const weft_unit[]){70, 200, 0});
    step(2);
    for (size_t i = 0; i < LENGTH(visits); i++) check_eq(forget_visits(&visits[i]), 300);
}

Test(events, any_term_picks_a_row_and_a_single_run_gets_all) {
    weft_spawn_many(world, 100, WEFT_DEFAULT(Count), WEFT_DEFAULT(Score));
    add_system(.name = "any",
               WEFT_NODE(WEFT_WHEN_CHANGED(Count), WEFT_WHEN_CHANGED(Score),
                         WEFT_WHEN_RECEIVES(Red)),
               visit);
    step(1);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WHEN_CHANGED(Count)), .run = visit));
    check_eq(forget_visits(visits), 200);
    check(weft_get(world, 1, Count) && weft_get(world, 1, Score) && weft_get(world, 2, Score));
    check_ok(weft_post(world, 2, WEFT_DEFAULT(Red)));
    check_ok(weft_post(world, 99, WEFT_DEFAULT(Red)));
    check_ok(weft_post(world, WEFT_EVERYONE, WEFT_DEFAULT(Red)));
    step(2);
    check_picked(1, 2, 99);
}

Test(events, a_watched_tag_picks_the_units_that_gain_it) {
    spawn_counted(100);
    add_system(.name = "watch", WEFT_NODE(WEFT_WHEN_CHANGED(Red)), visit);
    for (int round = 0; round < 2; round++) {
        check_ok(weft_add(world, 7, WEFT_DEFAULT(Red)));
        step(2);
        check_picked(7);
        check_ok(weft_remove(world, 7, WEFT_TYPE(Red)));
    }
}

static void write_past_the_end(weft_chunk *chunk) {
    check(!weft_write_row(chunk, chunk->count, Count));
}

static void send_a_box_later(weft_chunk *chunk) {
    weft_send_at(chunk, 9, 1, WEFT_DEFAULT(Box));
}

Test(events, misuse_is_named) {
    spawn_counted(1);
    check_fails(run_once(.node = WEFT_NODE(WEFT_WRITES(Count)), .run = write_past_the_end),
                WEFT_INVALID, "row 1 of Count", "has 1");
    check_fails(run_once(.node = WEFT_NODE(WEFT_WHEN_CHANGED(Count)), .run = write_past_the_end),
                WEFT_UNDECLARED, "WEFT_WRITES(Count)");
    check_fails(run_once(.run = send_a_box_later), WEFT_INVALID, "Box", "own nothing");
    check_refused(weft_post_at(world, 9, 1, WEFT_DEFAULT(Box)), WEFT_INVALID, "Box", "own nothing");
    check_refused(weft_post_at(world, 9, 1, (weft_value){0}), WEFT_INVALID, "NULL");
    check_refused(
        run_once(.node = WEFT_NODE(WEFT_WHEN_CHANGED(Count), WEFT_LINKS(Aim)), .run = do_nothing),
        WEFT_INVALID, "WEFT_WHEN", "WEFT_LINKS");
    check_refused(run_once(.node = WEFT_NODE(WEFT_WHEN_CHANGED(Count), WEFT_WITHOUT(Count)),
                           .run = do_nothing),
                  WEFT_INVALID, "Count");
    check_refused(weft_snapshot_retake(NULL, world), WEFT_INVALID, "snapshot");
    check_fails(weft_family_shuffle(NULL), WEFT_INVALID, "family");
}

static void count_pairs(weft_chunk *chunk) {
    *weft_partial(chunk, Count) += (Count)chunk->count;
}

static void count_neighbours(weft_chunk *chunk) {
    note("%zu", weft_near(chunk, WEFT_TYPE(Green), &(Position){0}, 1, WEFT_NO_UNIT).count);
    check(weft_look_up(chunk, 1, Position));
}

Test(events, disabled_units_are_left_out_unless_they_are_named) {
    static const weft_node all = WEFT_NODE(WEFT_MAY_READ(weft_disabled));
    for (int named = 0; named < 2; named++) {
        const weft_node members = named ? all : (weft_node){0};
        open_world(.threads = 2);
        weft_spawn_many(world, 4, WEFT_DEFAULT(Position));
        check_ok(weft_space_set(
            world, &(weft_space){WEFT_TYPE(Position), WEFT_KIND_F32, 2, .high = {9, 9}}));
        check_ok(weft_grid_add(
            world, &(weft_grid_desc){WEFT_TYPE(Green), .members = members, .radius = 1}));
        check_ok(weft_pairs_add(world, &(weft_pairs_desc){WEFT_TYPE(Blue), members, .range = 1}));
        add_system(.name = "pairs", WEFT_NODE(WEFT_PAIRS(Blue), WEFT_REDUCES(Count)), count_pairs);
        add_system(.name = "near", WEFT_NODE(WEFT_NEAR(Green), WEFT_LOOKS_UP(Position)),
                   count_neighbours);
        step(1);
        check_ok(weft_add(world, 1, WEFT_DEFAULT(weft_disabled)));
        step(1);
        check_eq(resource_of(Count), named ? 6 : 3);
        check_eq(weft_family_count(weft_family_get(world, NULL)), 3);
        check(count_of(WEFT_WITH(weft_disabled)) == 1 &&
              count_of(WEFT_WITHOUT(weft_disabled)) == 3);
        check_eq(weft_family_count(weft_family_get(world, &all)), 4);
        check_ok(weft_remove(world, 1, WEFT_TYPE(weft_disabled)));
        step(1);
        check_eq(resource_of(Count), 6);
        check_trail(named ? "4 4 4" : "4 3 4");
    }
}

/* Of three units, as a number below 9. */
static size_t shuffled_order(void) {
    weft_family *family = family_of(WEFT_WITH(Count));
    weft_chunk chunk = {0};
    check_ok(weft_family_shuffle(family));
    check(weft_family_next(family, &chunk));
    check_eq(weft_read(&chunk, Count)[0], chunk.units[0] - 1);
    return 3 * (chunk.units[0] - 1) + chunk.units[1] - 1;
}

Test(events, shuffles_are_even_and_follow_from_the_seed_and_the_frame) {
    size_t times[9] = {0};
    spawn_counted(3);
    weft_snapshot *start = weft_snapshot_take(world);
    for (unsigned i = 0; i < 600; i++) {
        check_ok(weft_snapshot_restore(world, start));
        if (i % 2) check_ok(weft_world_set_seed(world, i));
        step(i % 2 ? 0 : i / 2);
        times[shuffled_order()]++;
    }
    for (size_t order = 0; order < 9; order++)
        check_near(times[order], order % 4 ? 100 : 0, order % 4 ? 35 : 0);
    check_ok(weft_snapshot_retake(start, world));
    size_t orders[2] = {0};
    for (size_t i = 0; i < 20; i++) {
        if (i == 10) check_ok(weft_snapshot_restore(world, start));
        orders[i / 10] = 9 * orders[i / 10] + shuffled_order();
    }
    check_eq(orders[0], orders[1]);
    weft_snapshot_destroy(start);
}
