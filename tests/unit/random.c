/* Random numbers. */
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
    check_eq(draw_count, 60);
    for (size_t i = 0; i < draw_count; i++)
        for (size_t k = 0; k < i; k++) check(draws[i] != draws[k]);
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
