/* Random numbers. */
#include "support/files.h"
#include "support/fixture.h"

#include <Random123/philox.h>
#include <math.h>

WORLD_SUITE(random);

/* The answer for a zero counter and key in Random123's kat_vectors. */
Test(random, the_first_block_is_philoxs_known_answer) {
    weft_rng rng = weft_rng_seeded(0, 0);
    check_eq(weft_rng_next(&rng), UINT64_C(0xe169c58d6627e8d5));
    check_eq(weft_rng_next(&rng), UINT64_C(0x9b00dbd8bc57ac4c));
}

/* The other known answers lie too far into a stream to be reached, so they vouch for a reference,
 * which then follows the start of the same streams. */
Test(random, streams_follow_philox4x32_10_block_by_block) {
    const struct {
        philox4x32_ctr_t counter;
        philox4x32_key_t key;
        uint32_t answer[4];
    } known[] = {
        {{{~0U, ~0U, ~0U, ~0U}}, {{~0U, ~0U}}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
         {{0xa4093822, 0x299f31d0}},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (size_t i = 0; i < LENGTH(known); i++) {
        philox4x32_ctr_t counter = known[i].counter;
        const philox4x32_key_t key = known[i].key;
        for (size_t word = 0; word < 4; word++)
            check_eq(philox4x32(counter, key).v[word], known[i].answer[word]);

        weft_rng rng = weft_rng_seeded(key.v[0] | (uint64_t)key.v[1] << 32,
                                       counter.v[2] | (uint64_t)counter.v[3] << 32);
        for (counter.v[0] = counter.v[1] = 0; counter.v[0] < 100; counter.v[0]++) {
            const philox4x32_ctr_t block = philox4x32(counter, key);
            check_eq(weft_rng_next(&rng), block.v[0] | (uint64_t)block.v[1] << 32);
            check_eq(weft_rng_next(&rng), block.v[2] | (uint64_t)block.v[3] << 32);
        }
    }
}

enum { DRAWS = 90000 };

/* With this bound, a plain remainder favours the lowest third two to one, and a plain product
 * favours one residue of three. */
Test(random, below_is_unbiased_even_for_a_huge_bound) {
    const uint64_t third = UINT64_C(1) << 62;
    weft_rng rng = weft_rng_seeded(1, 2);
    unsigned thirds[3] = {0}, residues[3] = {0}, faces[3] = {0};
    for (int i = 0; i < DRAWS; i++) {
        const uint64_t number = weft_rng_below(&rng, 3 * third), face = weft_rng_below(&rng, 3);
        check(number < 3 * third && face < 3);
        thirds[number / third]++, residues[number % 3]++, faces[face]++;
    }
    for (size_t i = 0; i < 3; i++) {
        check_near(thirds[i], DRAWS / 3.0, 700);
        check_near(residues[i], DRAWS / 3.0, 700);
        check_near(faces[i], DRAWS / 3.0, 700);
    }
    check_eq(weft_rng_below(&rng, 1), 0);
    check_fails(weft_rng_below(&rng, 0), WEFT_INVALID, "bound");
}

Test(random, uniform_and_normal_have_the_right_moments) {
    weft_rng rng = weft_rng_seeded(4, 0);
    double uniform[3] = {0}, normal[5] = {0};
    for (int i = 0; i < DRAWS; i++) {
        const double u = weft_rng_uniform(&rng), n = weft_rng_normal(&rng);
        check(u >= 0 && u < 1);
        for (int power = 1; power < 3; power++) uniform[power] += pow(u, power) / DRAWS;
        for (int power = 1; power < 5; power++) normal[power] += pow(n, power) / DRAWS;
    }
    check_near(uniform[1], 1.0 / 2, 0.005);
    check_near(uniform[2], 1.0 / 3, 0.005);
    check_near(normal[1], 0, 0.015);
    check_near(normal[2], 1, 0.025);
    check_near(normal[3], 0, 0.06);
    check_near(normal[4], 3, 0.15);
}

static uint64_t draws[64];
static size_t draw_count;

static void draw(weft_chunk *chunk) {
    const uint64_t keys[] = {0, 1, UINT64_C(1) << 32};
    for (size_t i = 0; i < LENGTH(keys); i++) {
        weft_rng rng = weft_rng_for(chunk, keys[i]), again = weft_rng_for(chunk, keys[i]);
        draws[draw_count] = weft_rng_next(&rng);
        check_eq(weft_rng_next(&again), draws[draw_count++]);
    }
}

static void check_draws_differ(size_t count) {
    check_eq(draw_count, count);
    for (size_t i = 0; i < draw_count; i++)
        for (size_t k = 0; k < i; k++) check(draws[i] != draws[k]);
}

static void draw_in_every_way(void) {
    add_system(.name = "a", .run = draw, .serial = true);
    add_system(.name = "b", .run = draw, .serial = true);
    add_system(.name = "c", .run = draw, .group = "g");
    step(2);
    for (int i = 0; i < 2; i++) {
        check_ok(weft_run_group(world, "g", 0));
        check_ok(weft_run(world, SYSTEM(.name = "a", .run = draw)));
    }
    step(1);
}

Test(random, the_seed_frame_name_run_and_key_each_change_the_stream) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        open_world(.seed = seed << 40);
        draw_in_every_way();
    }
    check_draws_differ(60);
}

Test(random, nothing_else_changes_the_stream) {
    draw_in_every_way();
    open_world(.name = "other", .threads = 1, .dt = 5);
    spawn_counted(10);
    add_system(.name = "extra", .run = do_nothing);
    draw_in_every_way();
    for (size_t i = 0; i < 30; i++) check_eq(draws[30 + i], draws[i]);
}

static void draw_for_unit(weft_chunk *chunk) {
    uint64_t *pair = chunk->context;
    weft_rng rng = weft_rng_for(chunk, chunk->units[0]);
    pair[pair[0] != 0] = weft_rng_next(&rng);
}

Test(random, an_observer_draws_differently_as_a_unit_enters_and_leaves) {
    uint64_t pair[2] = {0};
    observe(family_of(WEFT_WITH(Red)), .entered = draw_for_unit, .left = draw_for_unit,
            .context = pair);
    check_ok(weft_destroy(world, weft_spawn(world, WEFT_DEFAULT(Red))));
    check(pair[1] && pair[0] != pair[1]);
}

/* Gives the first number of the stream, which must be the same in each chunk. */
static uint64_t walk_and_draw(void) {
    uint64_t number = 0;
    for (weft_chunk chunk = {0}; weft_family_next(family_of(WEFT_WITH(Count)), &chunk);) {
        weft_rng rng = weft_rng_for(&chunk, 7);
        const uint64_t next = weft_rng_next(&rng);
        check(!number || next == number);
        number = next;
    }
    return number;
}

static void spawn_in_two_tables(void) {
    weft_spawn(world, WEFT_DEFAULT(Count));
    weft_spawn(world, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red));
}

Test(random, each_walk_that_draws_has_a_stream_of_its_own) {
    spawn_in_two_tables();
    for (int frame = 0; frame < 2; frame++, step(1))
        for (int walk = 0; walk < 3; walk++) draws[draw_count++] = walk_and_draw();
    check_draws_differ(6);
}

Test(random, a_walk_that_only_reads_changes_no_stream) {
    spawn_in_two_tables();
    const uint64_t first = walk_and_draw(), second = walk_and_draw();
    open_world(.threads = 1);
    spawn_in_two_tables();
    for (int i = 0; i < 2; i++) {
        for (weft_chunk chunk = {0}; weft_family_next(family_of(WEFT_WITH(Count)), &chunk);)
            check(weft_read(&chunk, Count));
        check_eq(walk_and_draw(), i ? second : first);
    }
}

Test(random, walks_go_on_from_a_checkpoint_or_a_snapshot) {
    spawn_in_two_tables();
    const uint64_t first = walk_and_draw();
    check_ok(weft_save(world, test_path("walked")));
    weft_snapshot *snapshot = weft_snapshot_take(world);
    const uint64_t second = walk_and_draw();
    check(second != first);
    check_ok(weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
    check_eq(walk_and_draw(), second);

    open_world(.threads = 1);
    count_of(WEFT_MAY_READ(Count), WEFT_MAY_READ(Red));
    check_ok(weft_load(world, test_path("walked"), NULL));
    check_eq(walk_and_draw(), second);
}

Test(random, observers_share_no_stream_with_a_system_a_walk_or_each_other) {
    const char *const names[] = {"once", "once", NULL, NULL};
    for (size_t i = 0; i < LENGTH(names); i++)
        observe(family_of(WEFT_WITH(Red)), .name = names[i], .entered = draw, .left = draw);
    const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Red));
    for (int i = 0; i < 4; i++) check_ok(run_once(.run = draw));
    for (weft_chunk chunk = {0}; weft_family_next(family_of(WEFT_WITH(Red)), &chunk);) draw(&chunk);
    check_ok(weft_destroy(world, unit));
    check_draws_differ(39);
}

/* So a resumed program need not repeat the observers that came and went. */
Test(random, an_observer_that_was_removed_leaves_no_mark_on_its_namesakes) {
    for (int removals = 0; removals < 2; removals++) {
        open_world(.threads = 1);
        weft_family *red = family_of(WEFT_WITH(Red));
        weft_observer *removed = removals ? observe(red, .entered = draw) : NULL;
        observe(red, .name = "other", .entered = do_nothing);
        observe(red, .entered = draw);
        if (removed) check_ok(weft_observer_remove(removed));
        observe(red, .entered = draw);
        weft_spawn(world, WEFT_DEFAULT(Red));
    }
    check(draw_count == 12 && draws[0] != draws[3]);
    for (size_t i = 0; i < 6; i++) check_eq(draws[6 + i], draws[i]);
}
