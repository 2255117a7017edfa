/* Waiting costs almost no CPU time. */
#include "support/fixture.h"
#include "support/threads.h"

WORLD_SUITE(idle);

static double wall_at_start, cpu_at_start;

static void start_watch(void) {
    wall_at_start = wall_seconds();
    cpu_at_start = cpu_seconds();
}

static double share_of_a_cpu(void) {
    return (cpu_seconds() - cpu_at_start) / (wall_seconds() - wall_at_start);
}

static void worker_sleeps(size_t begin, size_t end, void *context) {
    (void)begin, (void)end, (void)context;
    meet(2);
    if (!on_test_thread()) sleep_for(1);
}

Test(idle, a_job_that_sleeps_for_a_second_and_then_an_idle_second_cost_nothing) {
    open_world(.threads = 2);
    start_watch();
    check_ok(weft_parallel_for(weft_world_pool(world), 2, 1, worker_sleeps, NULL));
    check_at_most(share_of_a_cpu(), 0.02);
    start_watch();
    sleep_for(1);
    check_at_most(share_of_a_cpu(), 0.02);
}

Test(idle, a_light_world_played_at_16_ms_uses_under_3_percent_of_a_cpu) {
    open_world(.threads = weft_cpu_count());
    const weft_unit first = spawn_counted(1000);
    add_system(.name = "tick", .node = WEFT_NODE(WEFT_WRITES(Count)), .run = increment_counts);
    step(1);
    start_watch();
    check_ok(weft_play(world, &(weft_play_desc){.frames = 50}));
    check_at_most(share_of_a_cpu(), 0.03);
    check(wall_seconds() - wall_at_start >= 49 * 0.016);
    check_eq(value_of(first + 999, Count), 999 + 51);
}
