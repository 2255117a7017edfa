/* Races that users write, in a small world and a single frame, and the cures for them. */
#include "scenario.h"

#include "hosts/simple.h"

enum { UNITS = 2000 };

typedef double Heat;
typedef size_t Total;

static void add_totals(void *total, const void *part) {
    *(Total *)total += *(const Total *)part;
}

WEFT_STATIC_MODULE(Heat);
WEFT_STATIC_MODULE(Total, .combine = add_totals);
WEFT_STATIC_TAG(Counter); /* stands for `counter` */

static size_t counter;

static void count_rows(weft_chunk *chunk) {
    counter += chunk->count ? chunk->count : 1;
}

static void count_range(size_t begin, size_t end, void *context) {
    (void)context;
    counter += end - begin;
}

/* The context is the start of the column, kept from before the frame. */
static void copy_neighbour(weft_chunk *chunk) {
    const Heat *all = chunk->context;
    Heat *heat = weft_write(chunk, Heat);
    for (size_t i = 0; i < chunk->count; i++) heat[i] = all[(chunk->first + i) / 8] + 1;
}

static void reduce_rows(weft_chunk *chunk) {
    *weft_partial(chunk, Total) += chunk->count;
}

static void check_counts(weft_chunk *chunk) {
    CHECK(counter == UNITS && *weft_read_resource(chunk, Total) == UNITS, "the counts are wrong");
}

static weft_unit populate(weft_world *world) {
    return weft_spawn_many(world, UNITS, WEFT_DEFAULT(Heat));
}

static void step_with(weft_world *world, const weft_system_desc *systems, size_t count) {
    for (size_t i = 0; i < count; i++) CHECK_OK(weft_system_add(world, &systems[i]));
    CHECK_OK(weft_step(world));
}

static void shared_counter(weft_world *world) {
    populate(world);
    step_with(world,
              &(weft_system_desc){
                  .name = "count", .node = WEFT_NODE(WEFT_READS(Heat)), .run = count_rows},
              1);
}

static void neighbours_row(weft_world *world) {
    Heat *all = weft_get(world, populate(world), Heat);
    step_with(world,
              &(weft_system_desc){.name = "copy",
                                  .node = WEFT_NODE(WEFT_WRITES(Heat)),
                                  .run = copy_neighbour,
                                  .context = all},
              1);
}

/* Each runs its chunks in turn, but nothing orders the one after the other. */
static void two_systems(weft_world *world) {
    const weft_system_desc systems[] = {
        {.name = "one", .node = WEFT_NODE(WEFT_WRITES_RESOURCE(Counter)), .run = count_rows},
        {.name = "other", .node = WEFT_NODE(WEFT_WRITES_RESOURCE(Total)), .run = count_rows}};
    step_with(world, systems, COUNT_OF(systems));
}

static void parallel_for(weft_world *world) {
    CHECK_OK(weft_parallel_for(weft_world_pool(world), UNITS, 0, count_range, NULL));
}

static void declared(weft_world *world) {
    const weft_system_desc systems[] = {
        {.name = "count",
         .node = WEFT_NODE(WEFT_READS(Heat), WEFT_WRITES_RESOURCE(Counter)),
         .run = count_rows},
        {.name = "reduce",
         .node = WEFT_NODE(WEFT_READS(Heat), WEFT_REDUCES(Total)),
         .run = reduce_rows},
        {.name = "check",
         .node =
             WEFT_NODE(WEFT_READS(Heat), WEFT_READS_RESOURCE(Counter), WEFT_READS_RESOURCE(Total)),
         .run = check_counts}};
    populate(world);
    step_with(world, systems, COUNT_OF(systems));
    for (int frame = 0; frame < 20; frame++) {
        counter = 0;
        CHECK_OK(weft_step(world));
    }
}

static void run_on_a_host(void (*scenario)(weft_world *world)) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.host = threaded_host});
    weft_world *world = weft_world_create(&(weft_world_desc){.pool = pool});
    CHECK(pool && world, "%s", weft_last_error());
    scenario(world);
    weft_world_destroy(world);
    weft_pool_destroy(pool);
}

static void shared_counter_on_a_host(weft_world *unused) {
    (void)unused;
    run_on_a_host(shared_counter);
}

static void declared_on_a_host(weft_world *unused) {
    (void)unused;
    run_on_a_host(declared);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        SCENARIO(shared_counter),    SCENARIO(neighbours_row), SCENARIO(two_systems),
        SCENARIO(parallel_for),      SCENARIO(declared),       SCENARIO(shared_counter_on_a_host),
        SCENARIO(declared_on_a_host)};
    return scenario_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
