/* Worlds of many tables: making them, matching them to families, and observing moves among them. */
#include "world/world.h" /* first, since the fixture has a global named `world` */

#include "support/fixture.h"

#include "harness/dice.h"

WORLD_SUITE(many_tables);

enum { TAGS = 7, UNITS = 600, WATCHES = 60 };

static const weft_module *tag(size_t index) {
    return numbered_module(index, 0);
}

static void add_a_chain(weft_chunk *chunk) {
    const weft_unit unit = chunk->units[0];
    for (size_t i = 0; i < *(const size_t *)chunk->context; i++)
        weft_cmd_add(chunk, unit, (weft_value){tag(i), NULL});
    weft_cmd_remove(chunk, unit, tag(0));
}

Test(many_tables, a_chain_of_commands_makes_only_the_table_that_it_ends_in) {
    size_t length = 50;
    const weft_unit unit = spawn_counted(1);
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = add_a_chain, .context = &length));
    check_eq(world->store.tables.count, 2);
    check_eq(weft_modules(world, unit, NULL, 0), 50);
    check_eq(weft_world_modules(world, NULL, 0), 51); /* the one that came and went is known */

    length = 400; /* it makes a table on the way for every 64 modules */
    check_ok(run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = add_a_chain, .context = &length));
    check_at_most(world->store.tables.count, 8);
    check_eq(weft_modules(world, unit, NULL, 0), 400);
}

/* A family, as sets of tags, and what its observer has heard. */
struct watch {
    unsigned with, without;
    uint64_t digest;
};

static struct watch watches[WATCHES];
static unsigned tags_of[UNITS + 1], wanted[UNITS + 1];
static const struct watch *latest;

static bool selects(const struct watch *watch, unsigned tags) {
    return (tags & watch->with) == watch->with && !(tags & watch->without);
}

static weft_family *roll_family(struct watch *watch, struct dice *dice) {
    weft_node node = {0};
    size_t terms = 0;
    for (unsigned i = 0; i < TAGS; i++) {
        if (!one_in(dice, 3)) continue;
        const bool with = one_in(dice, 2);
        *(with ? &watch->with : &watch->without) |= 1U << i;
        node.terms[terms++] = (weft_term){tag(i), with ? WEFT_ACCESS_WITH : WEFT_ACCESS_WITHOUT};
    }
    return weft_family_get(world, &node);
}

static void retag(weft_chunk *chunk) {
    for (weft_unit unit = UNITS; unit; unit--)
        for (unsigned i = 0; i < TAGS; i++)
            if (wanted[unit] >> i & 1)
                weft_cmd_add(chunk, unit, (weft_value){tag(i), NULL});
            else
                weft_cmd_remove(chunk, unit, tag(i));
}

/* Neighbours often go the same way, so that chunks have several rows. */
static void retag_at_random(struct dice *dice) {
    for (weft_unit unit = 1; unit <= UNITS; unit++) {
        tags_of[unit] = wanted[unit];
        wanted[unit] = one_in(dice, 2) ? wanted[unit - 1] : roll_below(dice, 1U << TAGS);
    }
    check_ok(run_once(.run = retag));
}

Test(many_tables, families_get_their_tables_whichever_came_first_and_across_trims) {
    struct dice dice = {1};
    weft_family *families[WATCHES];
    weft_spawn_values(world, UNITS, NULL, 0);
    for (size_t made = 0; made < WATCHES; made++) {
        families[made] = roll_family(&watches[made], &dice);
        if (one_in(&dice, 4)) retag_at_random(&dice);
        if (one_in(&dice, 4)) check_ok(weft_world_trim(world));
        for (size_t i = 0; i <= made; i++) {
            size_t members = 0;
            for (weft_unit unit = 1; unit <= UNITS; unit++)
                members += selects(&watches[i], wanted[unit]);
            check_eq(weft_family_count(families[i]), members);
        }
    }
}

static void hear(weft_chunk *chunk, bool entering) {
    struct watch *watch = chunk->context;
    for (size_t i = 0; i < chunk->count; i++)
        watch->digest = fold(watch->digest, 2 * chunk->units[i] + entering);
}

static void hear_entering(weft_chunk *chunk) {
    check(!latest || latest <= (const struct watch *)chunk->context);
    latest = chunk->context;
    hear(chunk, true);
}

static void hear_leaving(weft_chunk *chunk) {
    hear(chunk, false);
}

static void add_watches(struct dice *dice) {
    for (struct watch *watch = watches; watch < watches + WATCHES; watch++)
        observe(roll_family(watch, dice), .entered = hear_entering, .left = hear_leaving,
                .context = watch);
}

/* Each must have heard of those that left and then of those that entered, the last unit first. */
static void check_watches(void) {
    for (struct watch *watch = watches; watch < watches + WATCHES; watch++) {
        uint64_t expected = 0;
        for (unsigned entering = 0; entering < 2; entering++)
            for (weft_unit unit = UNITS; unit; unit--)
                if (selects(watch, wanted[unit]) == entering &&
                    selects(watch, tags_of[unit]) != entering)
                    expected = fold(expected, 2 * unit + entering);
        check_eq(watch->digest, expected);
    }
}

static void forget_what_was_heard(void) {
    latest = NULL;
    for (size_t i = 0; i < WATCHES; i++) watches[i].digest = 0;
}

Test(many_tables, observers_hear_of_many_routes_in_order_of_the_commands) {
    struct dice dice = {2};
    weft_spawn_values(world, UNITS, NULL, 0);
    add_watches(&dice);
    for (int round = 0; round < 6; round++) {
        forget_what_was_heard();
        retag_at_random(&dice);
        check_watches();
        if (round == 3) check_ok(weft_world_trim(world));
    }
}

Test(many_tables, observers_hear_of_an_immediate_call_in_order_whether_few_or_many_are_concerned) {
    struct dice dice = {3};
    weft_spawn_values(world, UNITS, NULL, 0);
    add_watches(&dice);
    for (int call = 0; call < 200; call++) {
        const unsigned index = roll_below(&dice, TAGS);
        forget_what_was_heard();
        tags_of[1] = wanted[1];
        wanted[1] ^= 1U << index;
        check_ok(wanted[1] >> index & 1 ? weft_add(world, 1, (weft_value){tag(index), NULL})
                                        : weft_remove(world, 1, tag(index)));
        check_watches();
    }
}
