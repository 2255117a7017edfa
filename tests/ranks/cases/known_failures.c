/* What has gone wrong in other distributed codes, by their public reports. */
#include "cases/cases.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void sum_pairs(weft_chunk *chunk) {
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const Value *value = weft_read_ends(chunk, Value);
    Total *total = weft_add_to_ends(chunk, Total);
    for (size_t k = 0; k < chunk->count; k++) {
        total[a[k]].number += value[b[k]].number;
        total[b[k]].number += value[a[k]].number;
    }
}

static void walk(weft_chunk *chunk) {
    Position *position = weft_write(chunk, Position);
    Value *value = weft_write(chunk, Value);
    for (size_t i = 0; i < chunk->count; i++) {
        position[i].at[0] += (double)(chunk->units[i] % 3) / 2;
        value[i].number++;
    }
}

static void add_pairs(weft_world *world, double range) {
    CHECK_OK(weft_pairs_add(world, &(weft_pairs_desc){.pairs = WEFT_TYPE(Near), .range = range}));
    CHECK_OK(weft_system_add(world, SYSTEM(sum_pairs, NULL, WEFT_PAIRS(Near),
                                           WEFT_READS_ENDS(Value), WEFT_ADDS_TO_ENDS(Total))));
}

static weft_world *walkers(struct rank *rank, unsigned cuts, struct ledger *ledger) {
    weft_world *world = world_in(rank, square(EDGE, cuts), ledger);
    CHECK_OK(weft_system_add(world, SYSTEM(walk, NULL, WEFT_WRITES(Position), WEFT_WRITES(Value))));
    add_pairs(world, 3);
    return world;
}

static void step(weft_world *world, int frames) {
    while (frames--) CHECK_OK(weft_step(world));
    CHECK_OK(weft_world_validate(world));
}

static bool is_within(weft_unit a, weft_unit b, double range, double edge) {
    const double dx = remainder(place_of(a).at[0] - place_of(b).at[0], edge);
    const double dy = remainder(place_of(a).at[1] - place_of(b).at[1], edge);
    return a != b && dx * dx + dy * dy < range * range;
}

static void regions_thinner_than_the_range(struct rank *rank) {
    enum { UNITS = 60, RANGE = 7 };
    static const double edges[] = {EDGE, 25, 2 * RANGE + 1};
    weft_world *world = world_in(rank, square(EDGE, 9), NULL);
    add_pairs(world, RANGE);
    const weft_unit first = put_many(world, UNITS);
    uint64_t expected[UNITS] = {0};
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        const weft_space space = square(edges[i], 9);
        CHECK_OK(weft_space_set(world, &space));
        step(world, 1);
        for (weft_unit a = first; a < first + UNITS; a++) {
            for (weft_unit b = first; b < first + UNITS; b++)
                if (is_within(a, b, RANGE, edges[i])) expected[a - first] += b;
            CHECK(fetch_number(world, a, WEFT_TYPE(Total)) == expected[a - first],
                  "unit %" PRIu64 " has the wrong pairs in a box of %g", a, edges[i]);
        }
    }
    weft_world_destroy(world);
}

static void jump(weft_chunk *chunk) {
    const Value *value = weft_read(chunk, Value);
    Position *position = weft_write(chunk, Position);
    for (size_t i = 0; i < chunk->count; i++)
        if (value[i].number) position[i] = *(const Position *)chunk->context;
}

static void a_jump_of_any_length(struct rank *rank) {
    weft_space space = square(EDGE, 4);
    space.wraps[1] = false;
    weft_world *world = world_in(rank, space, NULL);
    const weft_unit jumper = put(world, 1, 1, 77);
    Position jumps[][2] = {/* to, and a place in the same region */
                           {{{39, 39}}, {{35, 35}}},
                           {{{15 + 1e9 * EDGE, -1e300}}, {{15, 5}}},
                           {{{-5 - 1e6 * EDGE, 1e300}}, {{35, 35}}},
                           {{{EDGE, EDGE}}, {{5, 35}}}};
    for (size_t i = 0; i < COUNT_OF(jumps); i++) {
        const weft_unit resident = put(world, jumps[i][1].at[0], jumps[i][1].at[1], 0);
        CHECK_OK(weft_run(world, SYSTEM(jump, jumps[i], WEFT_WRITES(Position), WEFT_READS(Value))));
        CHECK(holder_of(rank, world, jumper, WEFT_TYPE(Value)) ==
                  holder_of(rank, world, resident, WEFT_TYPE(Value)),
              "jump %zu has not arrived", i);
        CHECK(fetch_number(world, jumper, WEFT_TYPE(Value)) == 77, "its value is lost");
        same_everywhere(rank, weft_world_hash(world));
    }
    weft_world_destroy(world);
}

static void entering_a_region_from_its_halo(struct rank *rank) {
    weft_world *world = walkers(rank, 2, NULL);
    const weft_unit walker = put(world, 18, 5, 0);
    CHECK_OK(weft_destroy(world, put(world, 0, 0, 0)));
    const weft_unit watcher = put(world, 21.25, 5, 0);
    CHECK(walker % 3 == 1 && watcher % 3 == 0, "the ids give other speeds");
    uint64_t expected = 0;
    for (uint64_t frame = 1; frame < 16; frame++) {
        step(world, 1);
        if (fabs(18 + (double)frame / 2 - 21.25) < 3) expected += frame;
        CHECK(fetch_number(world, watcher, WEFT_TYPE(Total)) == expected &&
                  fetch_number(world, walker, WEFT_TYPE(Total)) == expected,
              "frame %" PRIu64 " has a stale or a second copy", frame);
    }
    weft_world_destroy(world);
}

static void a_bond_over_several_regions(struct rank *rank) {
    weft_world *world = world_in(rank, square(EDGE, 8), NULL);
    const weft_unit a = put(world, 1, 1, 100), b = put(world, 19, 22, 2000);
    CHECK(weft_spawn(world, WEFT_VALUE(Bond, {{a, b}})), "%s", weft_last_error());
    CHECK_OK(weft_system_add(world, SYSTEM(walk, NULL, WEFT_WRITES(Position), WEFT_WRITES(Value))));
    CHECK_OK(weft_system_add(world, SYSTEM(sum_pairs, NULL, WEFT_LINKS(Bond),
                                           WEFT_READS_ENDS(Value), WEFT_ADDS_TO_ENDS(Total))));
    step(world, 40);
    CHECK(fetch_number(world, a, WEFT_TYPE(Total)) == 40 * 2000 + 40 * 41 / 2 &&
              fetch_number(world, b, WEFT_TYPE(Total)) == 40 * 100 + 40 * 41 / 2,
          "an end was missed");
    weft_world_destroy(world);
}

static void fail_at(weft_chunk *chunk) {
    const weft_unit *culprit = chunk->context;
    char message[32];
    for (size_t i = 0; i < chunk->count; i++) {
        snprintf(message, sizeof message, "at %" PRIu64, chunk->units[i]);
        if (*culprit && chunk->units[i] % *culprit == 0) weft_fail(chunk, message);
        if (*culprit) weft_cmd_destroy(chunk, chunk->units[i] + 1);
    }
}

static void a_system_fails_on_some_ranks(struct rank *rank) {
    weft_world *world = walkers(rank, 3, NULL);
    weft_unit culprit = WEFT_NO_UNIT;
    put_many(world, 100);
    CHECK_OK(weft_system_add(world, SYSTEM(fail_at, &culprit, WEFT_READS(Value))));
    for (weft_unit divisor = 100; divisor > 5; divisor = divisor * 2 / 3) {
        culprit = divisor;
        check_failure(rank, weft_step(world), WEFT_FAILED, "fail_at");
        CHECK(weft_world_stats(world).units == 100, "a failed phase's commands were applied");
        same_everywhere(rank, weft_world_hash(world));
        culprit = WEFT_NO_UNIT;
        step(world, 1);
        same_everywhere(rank, weft_world_hash(world));
    }
    weft_world_destroy(world);
}

static void one_rank_runs_out_of_memory(struct rank *rank) {
    struct ledger ledger = {0};
    weft_world *world = walkers(rank, 3, &ledger);
    put_many(world, 100);
    if (rank->index == rank->count - 1) ledger_fail(&ledger, 0, SIZE_MAX / 2);
    CHECK(rank_same_status(rank, weft_step(world)) == WEFT_NO_MEMORY, "the frame needs no memory");
    ledger_fail(&ledger, 0, 0);
    step(world, 3);
    CHECK(weft_world_stats(world).units == 100, "units are lost");
    weft_world_destroy(world);
    ledger_check_empty(&ledger);
}

static void too_few_units_or_regions(struct rank *rank) {
    static const size_t counts[] = {0, 1, 30};
    for (unsigned cuts = 1; cuts <= 3; cuts++)
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            weft_world *world = walkers(rank, cuts, NULL);
            for (size_t k = 0; k < counts[i]; k++) put(world, 1 + (double)k / 8, 1, k);
            step(world, 3);
            CHECK_OK(weft_save(world, path_of("few").text));
            CHECK_OK(weft_load(world, path_of("few").text, NULL));
            CHECK(weft_world_stats(world).units == counts[i], "the count is wrong");
            same_everywhere(rank, weft_world_hash(world));
            weft_world_destroy(world);
        }
}

static void run_and_save(struct rank *rank) {
    weft_world *world = walkers(rank, 4, NULL);
    put_many(world, 300);
    step(world, 7);
    CHECK_OK(weft_save(world, path_of("resumed").text));
    step(world, 9);
    const uint64_t hash = weft_world_hash(world);
    if (rank->index == 0) *(uint64_t *)rank->context = hash;
    weft_world_destroy(world);
}

static void resume(struct rank *rank) {
    weft_world *world = walkers(rank, 4, NULL);
    CHECK_OK(weft_load(world, path_of("resumed").text, NULL));
    step(world, 9);
    CHECK(weft_world_hash(world) == *(uint64_t *)rank->context, "it differs on %" PRIu32 " ranks",
          rank->count);
    weft_world_destroy(world);
}

static void resuming_on_other_ranks(void) {
    static const uint32_t counts[] = {NO_TRANSPORT, 1, 2, 5};
    uint64_t hash;
    on_ranks(3, run_and_save, &hash);
    for (size_t i = 0; i < COUNT_OF(counts); i++) on_ranks(counts[i], resume, &hash);
}

enum { BREEDERS = 24, GENERATIONS = 150 };

static struct {
    weft_unit ids[BREEDERS * GENERATIONS];
    atomic_size_t count;
} born;

static void breed(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        const weft_unit child = weft_cmd_spawn(chunk, WEFT_VALUE(Position, place_of(unit)));
        born.ids[count_up(&born.count, 1)] = child;
        weft_cmd_destroy(chunk, unit);
    }
}

static int compare_ids(const void *a, const void *b) {
    return (*(const weft_unit *)a > *(const weft_unit *)b) -
           (*(const weft_unit *)a < *(const weft_unit *)b);
}

static void no_id_is_given_twice(struct rank *rank) {
    weft_world *world = world_in(rank, square(EDGE, 3), NULL);
    if (rank->index == 0) atomic_store(&born.count, 0);
    put_many(world, BREEDERS);
    CHECK_OK(weft_system_add(world, SYSTEM(breed, NULL, WEFT_READS(Position))));
    step(world, GENERATIONS);
    same_everywhere(rank, weft_world_hash(world));
    weft_world_destroy(world);
    if (rank->index != 0) return;
    CHECK(count_of(&born.count) == COUNT_OF(born.ids), "there were %zu births",
          count_of(&born.count));
    qsort(born.ids, COUNT_OF(born.ids), sizeof *born.ids, compare_ids);
    for (size_t i = 0; i < COUNT_OF(born.ids); i++)
        CHECK(born.ids[i] > (i ? born.ids[i - 1] : BREEDERS), "%" PRIu64 " is given twice",
              born.ids[i]);
}

static void claim_the_name(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) weft_cmd_rename(chunk, chunk->units[i], "heir");
}

static void the_first_in_order_has_the_name(struct rank *rank) {
    weft_world *world = four_regions(rank);
    put_many(world, 40);
    weft_chunk chunk = {0};
    const bool any = weft_family_next(weft_family_get(world, NULL), &chunk);
    const uint32_t ranks_with_units = (uint32_t)rank_sum(rank, (uint64_t)any << rank->index);
    const bool is_first = any && !(ranks_with_units & ((1U << rank->index) - 1));
    const weft_unit first = rank_sum(rank, is_first ? chunk.units[0] : 0);
    CHECK_OK(weft_run(world, SYSTEM(claim_the_name, NULL, WEFT_READS(Value))));
    CHECK(weft_find(world, "heir") == first, "another has the name");
    CHECK(weft_world_stats(world).commands_skipped == 39, "the others were not skipped");
    same_everywhere(rank, first);
    weft_world_destroy(world);
}

static weft_status differ(weft_world *world, int way, bool odd) {
    switch (way) {
    case 0: return odd ? weft_destroy(world, 1) : weft_step(world);
    case 1: return weft_destroy(world, odd ? 1 : 2);
    case 2: return weft_set(world, 1, WEFT_VALUE(Value, {odd}));
    case 3:
        return weft_spawn_many(world, odd ? 3 : 4, WEFT_DEFAULT(Value)) ? WEFT_OK
                                                                        : weft_last_status();
    case 4: return weft_rename(world, 1, odd ? "one" : "other");
    case 5: return weft_post(world, WEFT_EVERYONE, WEFT_VALUE(Value, {odd}));
    case 6: return weft_resource_set(world, WEFT_VALUE(Value, {odd}));
    case 7: return weft_world_set_dt(world, odd ? 1 : 2);
    case 8:
        return odd ? weft_system_add(world, SYSTEM(claim_the_name, NULL, WEFT_READS(Value)))
                   : weft_system_add(world, SYSTEM(jump, NULL, WEFT_WITH(Near)));
    default: return odd ? weft_system_enable(world, "walk", false) : WEFT_OK;
    }
}

/* A call that needs no other rank may pass, but then the next frame may not. */
static void ranks_make_different_calls(struct rank *rank) {
    for (int way = 0; way < 10 && rank->count > 1; way++) {
        weft_world *world = walkers(rank, 2, NULL);
        put_many(world, 10);
        weft_status status = differ(world, way, rank->index == 1);
        if (status == WEFT_OK) status = weft_step(world);
        CHECK(status == WEFT_INVALID && strstr(weft_last_error(), "different calls"),
              "way %d gives %s", way, weft_status_name(status));
        CHECK(way || strstr(weft_last_error(), "0 is in weft_step, and rank 1 in weft_destroy"),
              "the calls are not named: %s", weft_last_error());
        CHECK(weft_step(world) == WEFT_INVALID, "the world goes on");
        weft_world_destroy(world);
    }
}

static void ranks_write_different_resources(struct rank *rank) {
    weft_world *world = walkers(rank, 2, NULL);
    CHECK_OK(weft_resource_set(world, WEFT_VALUE(Value, {1})));
    weft_resource(world, Value)->number += rank->index == 1;
    if (rank->count > 1)
        CHECK(weft_world_hash(world) == 0 && strstr(weft_last_error(), "differ between ranks"),
              "each rank has a hash of its own");
    weft_resource(world, Value)->number = 3;
    CHECK(weft_world_hash(world) != 0, "the world has not recovered");
    weft_world_destroy(world);
}

static void a_position_turns_nan(struct rank *rank) {
    weft_world *world = world_in(rank, square(EDGE, 3), NULL);
    for (int i = 0; i < 16; i++) put(world, 2 * i, 2 * i, 0);
    Position nowhere = {{1, NAN}};
    const weft_unit lost = put(world, 30, 20, 1);
    step(world, 5);
    CHECK_OK(
        weft_system_add(world, SYSTEM(jump, &nowhere, WEFT_WRITES(Position), WEFT_READS(Value))));
    check_failure(rank, weft_step(world), WEFT_INVALID, "unit 17");
    CHECK(strstr(weft_last_error(), "frame 5"), "\"%s\" names no frame", weft_last_error());
    CHECK_OK(weft_destroy(world, lost));
    step(world, 1);
    same_everywhere(rank, weft_world_hash(world));
    weft_world_destroy(world);
}

static uint64_t fatal_number;

static void die(uint64_t number) {
    if (number == fatal_number) raise(SIGKILL);
}

static void save_owners(struct rank *rank) {
    weft_world *world = four_regions(rank);
    Owner owner;
    const weft_unit first = put_many(world, *(const size_t *)rank->context);
    for (uint64_t i = 0; i < 12; i++) CHECK_OK(weft_add(world, first + i, new_owner(&owner, i)));
    rank_meet(rank);
    if (rank->index == 0 && fatal_number) on_saving_owner = die;
    rank_meet(rank);
    CHECK_OK(weft_save(world, path_of("killed").text));
    weft_world_destroy(world);
}

/* A job whose rank is killed is killed as a whole, as this process is. */
static void a_rank_is_killed_during_a_save(void) {
    on_ranks(3, save_owners, &(size_t){20});
    const uint64_t digest = file_digest(path_of("killed").text);
    for (uint64_t number = 1; number < 12; number += 2) {
        const pid_t child = fork();
        if (child == 0) {
            fatal_number = number;
            on_ranks(3, save_owners, &(size_t){10000});
            _Exit(EXIT_SUCCESS);
        }
        int status = 0;
        CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
                  WTERMSIG(status) == SIGKILL,
              "the save was not killed");
        CHECK(file_digest(path_of("killed").text) == digest, "the old checkpoint has changed");
    }
}

const struct test_case known_failures[] = {
    ON_RANKS(regions_thinner_than_the_range),
    ON_RANKS(a_jump_of_any_length),
    ON_RANKS(entering_a_region_from_its_halo),
    ON_RANKS(a_bond_over_several_regions),
    ON_RANKS(a_system_fails_on_some_ranks),
    ON_RANKS(one_rank_runs_out_of_memory),
    ON_RANKS(too_few_units_or_regions),
    WHOLE(resuming_on_other_ranks),
    ON_RANKS(no_id_is_given_twice),
    ON_RANKS(the_first_in_order_has_the_name),
    ON_RANKS(ranks_make_different_calls),
    ON_RANKS(ranks_write_different_resources),
    ON_RANKS(a_position_turns_nan),
    WHOLE(a_rank_is_killed_during_a_save),
    {0},
};
