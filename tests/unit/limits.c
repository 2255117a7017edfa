/* What lies past a documented limit is refused, with little memory. */
#include "support/fixture.h"

WORLD_SUITE(limits);

Test(limits, unit_counts_that_overflow_are_refused_before_any_allocation) {
    const weft_unit unit = spawn_counted(1);
    const size_t counts[] = {WEFT_MAX_UNITS, (size_t)1 << 61, SIZE_MAX};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        check_refused(weft_spawn_many(world, counts[i], WEFT_DEFAULT(Count)), WEFT_LIMIT,
                      "2147483648");
        check_refused(weft_clone(world, unit, counts[i]), WEFT_LIMIT, "2147483648");
    }
    check_at_most(ledger.largest, 1 << 20);
}

Test(limits, a_spawn_that_memory_cannot_hold_changes_nothing) {
    spawn_counted(10);
    ledger.limit = 16 << 20;
    check_refused(weft_spawn_many(world, WEFT_MAX_UNITS - 10, WEFT_DEFAULT(Count)), WEFT_NO_MEMORY,
                  "memory");
    check(weft_spawn_many(world, 100000, WEFT_DEFAULT(Score)));
}

Test(limits, the_largest_module_works) {
    static const weft_module largest = {.name = "Big", .size = WEFT_MAX_MODULE_SIZE, .align = 1};
    const weft_unit unit = weft_spawn(world, {&largest, NULL});
    ((char *)weft_get_raw(world, unit, &largest))[WEFT_MAX_MODULE_SIZE - 1] = 7;
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Red)));
    check_eq(((const char *)weft_peek_raw(world, unit, &largest))[WEFT_MAX_MODULE_SIZE - 1], 7);
    check_at_most(stats().bytes, 5.0 * WEFT_MAX_MODULE_SIZE);
}

Test(limits, one_module_type_too_many_is_refused) {
    for (size_t i = 0; i < WEFT_MAX_MODULES; i++)
        check_ok(weft_world_learn(world, numbered_module(i, 0)));
    check_refused(weft_spawn(world, WEFT_DEFAULT(Score)), WEFT_LIMIT, "Score", "8192");
    check(weft_spawn(world, {numbered_module(WEFT_MAX_MODULES - 1, 0), NULL}));
}

Test(limits, one_system_too_many_is_refused_and_the_rest_run) {
    const weft_unit unit = spawn_counted(1);
    for (size_t i = 0; i < WEFT_MAX_SYSTEMS; i++)
        add_system(.name = id_text(i), .node = WEFT_NODE(WEFT_WRITES(Count)),
                   .run = increment_counts, .phase = (int)(i / 512));
    check_refused(weft_system_add(world, SYSTEM(.name = "extra", .run = do_nothing)), WEFT_LIMIT,
                  "extra", "8192");
    step(1);
    check_eq(value_of(unit, Count), WEFT_MAX_SYSTEMS);
}

static void recurse(weft_world *own, void *context) {
    ++*(int *)context;
    weft_run(own, SYSTEM(.name = "deeper", .exclusive = recurse, .context = context));
}

Test(limits, runs_nest_only_so_deep) {
    int depth = 0;
    run_once(.exclusive = recurse, .context = &depth);
    check_eq(depth, WEFT_MAX_DEPTH);
    check_eq(heard.status, WEFT_LIMIT);
    check_mentions(heard.text, "64");
    step(1);
}

Test(limits, one_field_too_many_is_refused) {
    static weft_field fields[WEFT_MAX_FIELDS + 2];
    static const weft_module wide = {.name = "Wide", .size = 2048, .align = 1, .fields = fields};
    for (size_t i = 0; i <= WEFT_MAX_FIELDS; i++)
        fields[i] = (weft_field){numbered_module(i, 0)->name, WEFT_KIND_U8, i, 1};
    check_refused(weft_world_learn(world, &wide), WEFT_LIMIT, "Wide", "1024");
    fields[WEFT_MAX_FIELDS] = (weft_field){0};
    check_ok(weft_world_learn(world, &wide));
}
