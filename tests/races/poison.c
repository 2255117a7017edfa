/* Reads of memory that Weft holds but has not handed out, which AddressSanitizer must see. */
#include "scenario.h"

typedef float Mass;
WEFT_STATIC_MODULE(Mass);

enum { SCRATCH_VALUES = 25 };

static __attribute__((noinline)) Mass read_value(const volatile Mass *values, size_t index) {
    return values[index];
}

struct reach {
    size_t units;
    size_t past_rows, past_scratch; /* how far it reads beyond the last value of each */
    const Mass *scratch;            /* the last chunk's */
};

static void reach_out(weft_chunk *chunk) {
    struct reach *reach = chunk->context;
    if (chunk->first + chunk->count < reach->units) return;
    read_value(weft_read(chunk, Mass), chunk->count - 1 + reach->past_rows);
    reach->scratch =
        memset(weft_scratch(chunk, sizeof(Mass[SCRATCH_VALUES])), 0, sizeof(Mass[SCRATCH_VALUES]));
    read_value(reach->scratch, SCRATCH_VALUES - 1 + reach->past_scratch);
}

static const Mass *run(weft_world *world, size_t spawned, struct reach reach) {
    const weft_unit first = weft_spawn_many(world, spawned, WEFT_DEFAULT(Mass));
    for (size_t i = reach.units; i < spawned; i++) CHECK_OK(weft_destroy(world, first + i));
    CHECK_OK(weft_run(world, &(weft_system_desc){.name = "reach",
                                                 .node = WEFT_NODE(WEFT_READS(Mass)),
                                                 .run = reach_out,
                                                 .context = &reach}));
    return reach.scratch;
}

static void past_a_small_table(weft_world *world) {
    run(world, 3, (struct reach){.units = 3, .past_rows = 1});
}

static void past_a_large_table(weft_world *world) {
    run(world, 100001, (struct reach){.units = 100001, .past_rows = 1});
}

static void past_a_table_that_shrank(weft_world *world) {
    run(world, 1000, (struct reach){.units = 901, .past_rows = 1});
}

static void past_scratch(weft_world *world) {
    run(world, 3, (struct reach){.units = 3, .past_scratch = 1});
}

static void kept_scratch(weft_world *world) {
    read_value(run(world, 3, (struct reach){.units = 3}), 0);
}

static void within_bounds(weft_world *world) {
    for (size_t units = 1; units < 200000; units = 3 * units + 1) {
        run(world, units + units / 7, (struct reach){.units = units});
        CHECK_OK(weft_destroy_all(world));
    }
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(past_a_small_table),
                                                SCENARIO(past_a_large_table),
                                                SCENARIO(past_a_table_that_shrank),
                                                SCENARIO(past_scratch),
                                                SCENARIO(kept_scratch),
                                                SCENARIO(within_bounds)};
    return scenario_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
