/* Reductions by `reduction`, those that add to a resource, and weft_measure. */
#include "support/fixture.h"

#include <math.h>

WORLD_SUITE(measures);

typedef struct Mix {
    int8_t small;
    uint32_t whole[2];
    double real;
} Mix;
typedef Mix Sum;
typedef Mix Least;
typedef Mix Most;

static const weft_field fields[] = {
    WEFT_FIELD(Mix, small), WEFT_FIELD(Mix, whole), WEFT_FIELD(Mix, real), {0}};
WEFT_STATIC_MODULE(Sum, .fields = fields, .reduction = WEFT_SUM);
WEFT_STATIC_MODULE(Least, .fields = fields, .reduction = WEFT_MIN);
WEFT_STATIC_MODULE(Most, .fields = fields, .reduction = WEFT_MAX);

static Count spoiled = -1;

/* A chunk is one row, and the context is the module. */
static void give_share(weft_chunk *chunk) {
    const Count count = *weft_read(chunk, Count);
    *(Mix *)weft_partial_raw(chunk, *(const weft_module *const *)chunk->context) =
        (Mix){(int8_t)(count - 3),
              {(uint32_t)count + 1, 20 - (uint32_t)count},
              count == spoiled ? NAN : -1 - (double)count};
}

static weft_system_desc sharing(const weft_module *module, weft_access access) {
    static const weft_module *shared;
    shared = module;
    return (weft_system_desc){"share", WEFT_NODE(WEFT_READS(Count), {module, access}), give_share,
                              .context = (void *)&shared, .grain = 1};
}

static Mix measure(const weft_module *module) {
    const weft_system_desc desc = sharing(module, WEFT_ACCESS_REDUCE);
    Mix total = {0};
    check_ok(weft_measure(world, &desc, module, &total));
    return total;
}

static void check_mix(Mix actual, Mix expected) {
    check_eq(actual.small, expected.small);
    check_eq(actual.whole[0], expected.whole[0]);
    check_eq(actual.whole[1], expected.whole[1]);
    check(actual.real == expected.real);
}

Test(measures, every_number_of_the_fields_is_reduced) {
    spawn_counted(10);
    check_mix(measure(WEFT_TYPE(Sum)), (Mix){15, {55, 155}, -55});
    check_mix(measure(WEFT_TYPE(Least)), (Mix){-3, {1, 11}, -10});
    check_mix(measure(WEFT_TYPE(Most)), (Mix){6, {10, 20}, -1});
}

Test(measures, no_rows_give_the_identity) {
    check_mix(measure(WEFT_TYPE(Sum)), (Mix){0});
    check_mix(measure(WEFT_TYPE(Least)), (Mix){INT8_MAX, {UINT32_MAX, UINT32_MAX}, INFINITY});
    check_mix(measure(WEFT_TYPE(Most)), (Mix){INT8_MIN, {0, 0}, -INFINITY});
}

Test(measures, a_nan_stays_wherever_it_comes) {
    spawn_counted(5);
    for (spoiled = 0; spoiled < 5; spoiled++)
        check(isnan(measure(WEFT_TYPE(Least)).real) && isnan(measure(WEFT_TYPE(Most)).real));
}

Test(measures, leave_the_world_and_its_resource_alone) {
    spawn_counted(10);
    check_ok(weft_resource_set(world, WEFT_VALUE(Sum, {1, {2, 3}, 4})));
    const uint64_t hash = weft_world_hash(world);
    check_eq(measure(WEFT_TYPE(Sum)).small, 15);
    measure(WEFT_TYPE(Most));
    check_eq(weft_world_hash(world), hash);
    check_eq(weft_resources(world, NULL, 0), 1);
}

Test(measures, that_fail_leave_the_total_unchanged) {
    spawn_counted(10);
    Mix total = {1, {2, 3}, 4};
    weft_system_desc desc = sharing(WEFT_TYPE(Sum), WEFT_ACCESS_REDUCE);
    check_fails(weft_measure(world, &desc, WEFT_TYPE(Most), &total), WEFT_INVALID, "Most");
    check_refused(weft_measure(world, &desc, WEFT_TYPE(Sum), NULL), WEFT_INVALID, "total");
    desc.run = fail_on_purpose;
    check_fails(weft_measure(world, &desc, WEFT_TYPE(Sum), &total), WEFT_FAILED, "on purpose");
    check_mix(total, (Mix){1, {2, 3}, 4});
}

Test(measures, adding_to_a_resource_keeps_what_it_had) {
    spawn_counted(10);
    weft_system_desc desc = sharing(WEFT_TYPE(Sum), WEFT_ACCESS_ADD_TO_RESOURCE);
    check_ok(weft_system_add(world, &desc));
    check_ok(weft_resource_set(world, WEFT_VALUE(Sum, {1, {2, 3}, 4})));
    step(2);
    check_mix(resource_of(Sum), (Mix){31, {112, 313}, -106});
    check_ok(weft_destroy_all(world));
    step(1);
    check_mix(resource_of(Sum), (Mix){31, {112, 313}, -106});

    spawn_counted(10);
    desc = sharing(WEFT_TYPE(Least), WEFT_ACCESS_ADD_TO_RESOURCE);
    check_ok(weft_resource_set(world, WEFT_VALUE(Least, {-9, {5, 5}, 0})));
    check_ok(weft_run(world, &desc));
    check_mix(resource_of(Least), (Mix){-9, {1, 5}, -10});
}
