/* What is the whole world's and what each rank's own, and what a rank pays. */
#include "cases/cases.h"
#include "pinned/pins.h"
#include "pinned/scenes.h"

#include <stdio.h>

static void count_a_call(weft_world *world, void *calls) {
    (void)world;
    ++*(int *)calls;
}

static void announce(weft_chunk *chunk) {
    ++*(int *)chunk->context;
    weft_cmd_spawn(chunk, WEFT_DEFAULT(Value));
    weft_send(chunk, WEFT_EVERYONE, WEFT_DEFAULT(Near));
    weft_partial(chunk, Total)->number += 1 + weft_inbox_count(chunk, WEFT_EVERYONE, Near);
}

static void systems_with_no_units_count_once(struct rank *rank) {
    weft_world *world = four_regions(rank);
    int calls = 0;
    CHECK_OK(weft_system_add(
        world, &(weft_system_desc){.name = "alone", .exclusive = count_a_call, .context = &calls}));
    CHECK_OK(
        weft_system_add(world, SYSTEM(announce, &calls, WEFT_REDUCES(Total), WEFT_RECEIVES(Near))));
    for (int frame = 0; frame < 3; frame++) CHECK_OK(weft_step(world));
    const weft_stats stats = weft_world_stats(world);
    CHECK(calls == 6, "they have run %d times on this rank", calls);
    CHECK(stats.units == 3 && stats.commands_applied == 3, "their commands do not count once");
    CHECK(weft_resource(world, Total)->number == 2, "their totals or messages do not count once");
    weft_world_destroy(world);
}

static void add_values(weft_chunk *chunk) {
    const Value *value = weft_read(chunk, Value);
    for (size_t i = 0; i < chunk->count; i++) weft_partial(chunk, Total)->number += value[i].number;
}

static void counts_are_the_worlds_and_walks_a_ranks(struct rank *rank) {
    weft_world *world = four_regions(rank);
    put_many(world, 100);
    weft_family *family = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Value)));
    Total total;
    size_t walked = 0;
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk); walked += chunk.count)
        CHECK(chunk.first == walked && weft_peek(world, chunk.units[0], Value), "a walk strays");
    CHECK(rank_sum(rank, walked) == 100 && (walked < 100 || rank->count == 1), "the walks overlap");
    CHECK(weft_family_count(family) == 100 && weft_world_stats(world).units == 100,
          "a count is a rank's");
    CHECK_OK(weft_measure(world, SYSTEM(add_values, NULL, WEFT_READS(Value), WEFT_REDUCES(Total)),
                          WEFT_TYPE(Total), &total));
    CHECK(total.number == 5050, "the total is %" PRIu64, total.number);
    check_failure(rank, weft_fetch(world, 101, WEFT_TYPE(Value), &total), WEFT_NOT_FOUND, "101");
    check_failure(rank, weft_fetch(world, 100, WEFT_TYPE(Bond), &total), WEFT_NOT_FOUND, "Bond");
    weft_world_destroy(world);
}

static void tell_everyone(weft_chunk *chunk) {
    const Position *position = weft_read(chunk, Position);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint64_t region = (position[i].at[0] >= 20) + 2U * (position[i].at[1] >= 20);
        weft_send(chunk, WEFT_EVERYONE,
                  WEFT_VALUE(Value, {4 * *(uint64_t *)chunk->context + region}));
    }
}

static void count_runs(weft_chunk *chunk) {
    size_t count;
    const Value *mail = weft_inbox(chunk, WEFT_EVERYONE, Value, &count);
    for (size_t k = 0; k < count; k++) {
        CHECK(mail[k].number / 4 == 2 * k / count, "the systems are out of order");
        *(size_t *)chunk->context += k == 0 || mail[k].number != mail[k - 1].number;
    }
}

static void order_is_by_system_and_then_region(struct rank *rank) {
    weft_world *world = four_regions(rank);
    uint64_t systems[] = {0, 1};
    size_t runs = 0;
    put_many(world, 50);
    for (weft_unit unit = 1; unit < 50; unit += 2)
        CHECK_OK(weft_add(world, unit, WEFT_DEFAULT(Near)));
    weft_system_desc desc = *SYSTEM(tell_everyone, &systems[0], WEFT_READS(Position));
    CHECK_OK(weft_system_add(world, &desc));
    desc.name = "again";
    desc.context = &systems[1];
    CHECK_OK(weft_system_add(world, &desc));
    desc = *SYSTEM(count_runs, &runs, WEFT_RECEIVES(Value));
    desc.phase = 1;
    CHECK_OK(weft_system_add(world, &desc));
    CHECK_OK(weft_step(world));
    CHECK(runs == 8, "the messages come in %zu runs", runs);
    weft_world_destroy(world);
}

static void diffs_agree(struct rank *rank) {
    weft_world *a = four_regions(rank), *b = four_regions(rank);
    put_many(a, 20);
    put_many(b, 20);
    CHECK(!weft_world_diff(a, b, stderr), "equal worlds differ");
    CHECK_OK(weft_set(b, 7, WEFT_DEFAULT(Value)));
    CHECK(weft_world_diff(a, b, NULL), "a rank sees no difference");
    weft_world_destroy(a);
    weft_world_destroy(b);
}

static void files_fail_everywhere(struct rank *rank) {
    weft_world *world = four_regions(rank);
    put_many(world, 20);
    const uint64_t hash = weft_world_hash(world);
    if (rank->index == 0)
        file_write(path_of("junk").text, "This is no checkpoint, nor anything like one.");
    rank_meet(rank);
    check_failure(rank, weft_save(world, path_of("no/folder").text), WEFT_IO, "folder");
    check_failure(rank, weft_load(world, path_of("missing").text, NULL), WEFT_IO, "missing");
    check_failure(rank, weft_load(world, path_of("junk").text, NULL), WEFT_CORRUPT, "junk");
    CHECK(weft_world_hash(world) == hash, "the world has changed");
    weft_world_destroy(world);
}

/* Everything comes back to where it was in this many frames. */
enum { PERIOD = 8 };

static void circle(weft_chunk *chunk) {
    Position *position = weft_write(chunk, Position);
    for (size_t i = 0; i < chunk->count; i++) {
        position[i].at[0] += (double)EDGE / PERIOD;
        weft_send(chunk, 1 + chunk->units[i] * 7 % 200, WEFT_DEFAULT(Value));
        weft_cmd_set(chunk, 1 + chunk->units[i] * 3 % 200, WEFT_DEFAULT(Value));
    }
}

static void add_to_ends(weft_chunk *chunk) {
    const uint32_t *end = weft_end(chunk, 1);
    const Value *value = weft_read_ends(chunk, Value);
    for (size_t k = 0; k < chunk->count; k++)
        weft_add_to_ends(chunk, Total)[end[k]].number += 1 + value[end[k]].number;
}

WEFT_STATIC_TAG(Cells);

static void a_warm_frame_allocates_nothing(struct rank *rank) {
    struct ledger ledger = {0};
    weft_world *world = world_in(rank, square(EDGE, 2), &ledger);
    put_many(world, 200);
    for (weft_unit end = 1; end < 30; end++) weft_spawn(world, WEFT_VALUE(Bond, {{end, end + 1}}));
    CHECK_OK(
        weft_pairs_add(world, &(weft_pairs_desc){.pairs = WEFT_TYPE(Near), .range = 3, .skin = 1}));
    CHECK_OK(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Cells), .radius = 3}));
    CHECK_OK(
        weft_system_add(world, SYSTEM(circle, NULL, WEFT_WRITES(Position), WEFT_RECEIVES(Value))));
    CHECK_OK(
        weft_system_add(world, SYSTEM(add_values, NULL, WEFT_READS(Value), WEFT_REDUCES(Total))));
    weft_system_desc desc = *SYSTEM(add_to_ends, NULL, WEFT_PAIRS(Near), WEFT_READS_ENDS(Value),
                                    WEFT_ADDS_TO_ENDS(Total));
    CHECK_OK(weft_system_add(world, &desc));
    desc.name = "bonds";
    desc.node.terms[0] = (weft_term)WEFT_LINKS(Bond);
    CHECK_OK(weft_system_add(world, &desc));
    /* Balancing follows the clock, and may allocate. So one whole period without any will do. */
    uint64_t allocations = 1;
    for (int period = 0; allocations && period < 16; period++) {
        const size_t before = count_of(&ledger.requests);
        for (int frame = 0; frame < PERIOD; frame++) CHECK_OK(weft_step(world));
        allocations = rank_sum(rank, count_of(&ledger.requests) - before);
    }
    CHECK(allocations == 0, "there are still %" PRIu64 " allocations in a period", allocations);
    weft_world_destroy(world);
}

static void pinned_hashes(struct rank *rank) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = 1, .chaos = rank->count % 2});
    for (const struct pin *pin = pins; pin->name; pin++) {
        if (!strstr(pin->name, "regions")) continue;
        weft_world_desc desc = pin_desc(pool);
        weft_world *world = rank_world(rank, &desc);
        pin->build(world);
        CHECK(pin_holds(pin, world, PIN_FRAMES), "the hash is not the pinned one");
    }
    weft_pool_destroy(pool);
}

static void large_totals_and_much_mail(struct rank *rank) {
    weft_world *world = four_regions(rank);
    build_sums(world);
    build_messages(world);
    for (int frame = 0; frame < 2; frame++) CHECK_OK(weft_step(world));
    same_everywhere(rank, weft_world_hash(world));
    weft_world_destroy(world);
}

typedef Value Age;
WEFT_DECLARE(Age);

static void grow_older(weft_chunk *chunk) {
    Age *age = weft_write(chunk, Age);
    for (size_t i = 0; i < chunk->count; i++) age[i].number++;
}

WEFT_MODULE(Age, .fields = WEFT_FIELDS(WEFT_FIELD(Age, number)), .start = grow_older);

static void give_an_age(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit child = weft_cmd_spawn(chunk, WEFT_DEFAULT(Age));
        weft_cmd_set(chunk, chunk->units[i], WEFT_VALUE(Bond, {{chunk->units[i], child}}));
    }
}

static void start_systems_and_observers_that_spawn(struct rank *rank) {
    weft_world *world = four_regions(rank);
    CHECK_OK(weft_world_learn(world, WEFT_TYPE(Age)));
    put_many(world, 9);
    weft_family *placed = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Position)));
    CHECK(weft_observer_add(placed, &(weft_observer_desc){.entered = give_an_age}), "%s",
          weft_last_error());
    const weft_unit last = put(world, 30, 30, 0);
    for (int frame = 0; frame < 3; frame++) CHECK_OK(weft_step(world));
    Bond bond;
    CHECK_OK(weft_fetch(world, last, WEFT_TYPE(Bond), &bond));
    CHECK(weft_world_stats(world).units == 20 &&
              fetch_number(world, bond.ends[1], WEFT_TYPE(Age)) == 3,
          "a birth or a run is missing");
    same_everywhere(rank, weft_world_hash(world));
    weft_world_destroy(world);
}

static void a_frame_with_no_commands_counts_its_messages(struct rank *rank) {
    weft_world *world = four_regions(rank);
    CHECK_OK(weft_post_at(world, 1, put(world, 30, 30, 0), WEFT_DEFAULT(Near)));
    for (int frame = 0; frame < 2; frame++) CHECK_OK(weft_step(world));
    CHECK(weft_world_stats(world).messages_unmatched == 1, "a rank has not heard of it");
    weft_world_destroy(world);
}

static void stop_on_the_last_rank(weft_world *world, void *context) {
    (void)context;
    if (weft_world_stats(world).frames == 3 &&
        weft_world_rank(world) == weft_world_ranks(world) - 1)
        weft_stop(world);
}

static void one_rank_stops_all(struct rank *rank) {
    weft_world *world = four_regions(rank);
    CHECK_OK(
        weft_system_add(world, SYSTEM(add_values, NULL, WEFT_READS(Value), WEFT_REDUCES(Total))));
    check_failure(rank, weft_play(world, &(weft_play_desc){.frames = 1}), WEFT_EMPTY, "");
    put(world, 30, 30, 0);
    CHECK_OK(weft_play(
        world,
        &(weft_play_desc){.frames = 50, .speed = 100, .after_frame = stop_on_the_last_rank}));
    CHECK(weft_world_stats(world).frames == 3, "it has run %" PRIu64 " frames",
          weft_world_stats(world).frames);
    weft_world_destroy(world);
}

static void a_frame_sends_only_the_borders(struct rank *rank) {
    enum { UNITS = 10000 };
    weft_world *world = four_regions(rank);
    put_many(world, UNITS);
    CHECK_OK(weft_pairs_add(
        world, &(weft_pairs_desc){.pairs = WEFT_TYPE(Near), .range = 0.2, .skin = 0.1}));
    CHECK_OK(weft_system_add(world, SYSTEM(add_to_ends, NULL, WEFT_PAIRS(Near),
                                           WEFT_READS_ENDS(Value), WEFT_ADDS_TO_ENDS(Total))));
    CHECK_OK(weft_step(world));
    const uint64_t before = rank->bytes_sent;
    CHECK_OK(weft_step(world));
    const uint64_t sent = rank_sum(rank, rank->bytes_sent - before);
    CHECK(sent < UINT64_C(4) * UNITS && (sent > 0) == (rank->count > 1),
          "%" PRIu64 " bytes are sent", sent);
    weft_world_destroy(world);
}

static void spawn_one(weft_world *world, void *context) {
    (void)context;
    weft_spawn(world, WEFT_DEFAULT(Value));
}

/* The trace needs memory for the system's name. The others must not go on into its calls. */
static void one_rank_cannot_start_an_exclusive_system(struct rank *rank) {
    struct ledger ledger = {0};
    weft_world *world = world_in(rank, square(EDGE, 2), &ledger);
    CHECK_OK(weft_trace_start(world));
    const weft_system_desc desc = {.name = "spawn one", .exclusive = spawn_one};
    if (rank->index == rank->count - 1) ledger_fail(&ledger, 0, SIZE_MAX / 2);
    CHECK(rank_same_status(rank, weft_run(world, &desc)) == WEFT_NO_MEMORY, "it needs no memory");
    ledger_fail(&ledger, 0, 0);
    CHECK_OK(weft_run(world, &desc));
    CHECK(weft_world_stats(world).units == 1, "the system has not run exactly once");
    weft_world_destroy(world);
}

static void one_rank_cannot_add_a_world_state(struct rank *rank) {
    struct ledger ledger = {0};
    weft_world *world = world_in(rank, square(EDGE, 2), &ledger);
    if (rank->index == rank->count - 1) ledger_fail(&ledger, 0, SIZE_MAX / 2);
    CHECK(rank_same_status(rank, weft_world_state_add(world, "paused", NULL, 0)) == WEFT_NO_MEMORY,
          "it needs no memory");
    ledger_fail(&ledger, 0, 0);
    CHECK_OK(weft_world_state_add(world, "paused", NULL, 0));
    CHECK_OK(weft_world_state_set(world, "paused"));
    weft_world_destroy(world);
}

const struct test_case programs[] = {
    ON_RANKS(systems_with_no_units_count_once),
    ON_RANKS(counts_are_the_worlds_and_walks_a_ranks),
    ON_RANKS(order_is_by_system_and_then_region),
    ON_RANKS(diffs_agree),
    ON_RANKS(files_fail_everywhere),
    ON_RANKS(a_warm_frame_allocates_nothing),
    ON_RANKS(pinned_hashes),
    ON_RANKS(large_totals_and_much_mail),
    ON_RANKS(start_systems_and_observers_that_spawn),
    ON_RANKS(one_rank_stops_all),
    ON_RANKS(a_frame_with_no_commands_counts_its_messages),
    ON_RANKS(a_frame_sends_only_the_borders),
    ON_RANKS(one_rank_cannot_start_an_exclusive_system),
    ON_RANKS(one_rank_cannot_add_a_world_state),
    {0},
};
