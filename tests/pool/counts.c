/* What would limit many cores, by counts that do not need them. The linker gives the pool a false
 * number of CPUs, and routes its sleeps and its loops through here. Every count is printed. */
#include "drowsy.h"

#include "harness/check.h"
#include "harness/seeds.h"
#include "jobs/loop.h"
#include "jobs/os/thread.h"

#include <weft/weft.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static unsigned cpus;
static atomic_size_t asleep, wake_ups, fork_joins;
static _Thread_local bool is_stepping;
static bool failed;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
__typeof__(weft_cpu_count) __wrap_weft_cpu_count;
__typeof__(weft__os_sleep_on) __real_weft__os_sleep_on, __wrap_weft__os_sleep_on;
__typeof__(weft__loop_run) __real_weft__loop_run, __wrap_weft__loop_run;
__typeof__(weft__loop_end_stages) __real_weft__loop_end_stages, __wrap_weft__loop_end_stages;

unsigned __wrap_weft_cpu_count(void) {
    return cpus;
}

void __wrap_weft__os_sleep_on(struct os_sleepers *sleepers, const uint32_t *word,
                              uint32_t expected) {
    asleep += !is_stepping;
    __real_weft__os_sleep_on(sleepers, word, expected);
    wake_ups += !is_stepping;
    asleep -= !is_stepping;
}

void __wrap_weft__loop_run(weft_pool *pool, const struct loop *loop) {
    fork_joins++;
    __real_weft__loop_run(pool, loop);
}

void __wrap_weft__loop_end_stages(struct stages *stages) {
    fork_joins++;
    __real_weft__loop_end_stages(stages);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void expect(const char *what, size_t count, size_t least, size_t most) {
    printf("%5zu  %s\n", count, what);
    if (count >= least && count <= most) return;
    printf("       should be from %zu to %zu\n", least, most);
    failed = true;
}

static void let_workers_sleep(const weft_pool *pool) {
    do nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
    while (asleep < weft_pool_threads(pool) - 1);
}

static weft_world *make_world(unsigned threads, unsigned false_cpus) {
    cpus = false_cpus;
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = threads});
    CHECK(world, "%s", weft_last_error());
    let_workers_sleep(weft_world_pool(world));
    return world;
}

typedef struct Point {
    float x, y;
} Point;
typedef uint64_t Letter, Total;

static void add_totals(void *total, const void *part) {
    *(Total *)total += *(const Total *)part;
}

WEFT_STATIC_MODULE(Point);
WEFT_STATIC_MODULE(Letter);
WEFT_STATIC_MODULE(Total, .combine = add_totals);
WEFT_STATIC_TAG(Cells);

static void spawn_points(weft_world *world, size_t count) {
    for (size_t i = 0; i < count; i++)
        CHECK(weft_spawn(world, WEFT_VALUE(Point, {(float)(i & 255), (float)(i >> 8)})), "%s",
              weft_last_error());
}

static void add_system(weft_world *world, void (*run)(weft_chunk *chunk), weft_system_desc desc) {
    desc.name = desc.name ? desc.name : "system";
    desc.run = run;
    CHECK_OK(weft_system_add(world, &desc));
}

/* Wake-ups */

/* It is worth sharing on any machine. */
static void take_twenty_microseconds(weft_chunk *chunk) {
    (void)chunk;
    for (const double end = seconds_now() + 20e-6; seconds_now() < end;) continue;
}

/* The mean of frames of four chunks that find the workers asleep, as paced ones do. */
static size_t wake_ups_a_frame(unsigned threads, unsigned false_cpus) {
    enum { FRAMES = 20 };
    weft_world *world = make_world(threads, false_cpus);
    spawn_points(world, 4);
    add_system(world, take_twenty_microseconds,
               (weft_system_desc){.node = WEFT_NODE(WEFT_READS(Point)), .grain = 1});
    wake_ups = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        CHECK_OK(weft_step(world));
        let_workers_sleep(weft_world_pool(world));
    }
    const size_t total = wake_ups;
    weft_world_destroy(world);
    return (total + FRAMES - 1) / FRAMES;
}

/* The calls must reach every worker, though each thread makes only a few. */
static size_t wake_ups_for_a_job_each(unsigned threads) {
    weft_world *world = make_world(threads, threads);
    wake_ups = 0;
    gather_all_threads(weft_world_pool(world));
    const size_t total = wake_ups;
    weft_world_destroy(world);
    return total;
}

static void count_wake_ups(void) {
    expect("wake-ups a frame of 4 jobs, 256 threads on 256 CPUs", wake_ups_a_frame(256, 256), 1, 3);
    expect("wake-ups a frame of 4 jobs, 256 threads on 2 CPUs", wake_ups_a_frame(256, 2), 1, 4);
    expect("wake-ups for a loop that needs 200 threads", wake_ups_for_a_job_each(200), 199, 199);
}

/* Fork-joins */

static void do_nothing(weft_chunk *chunk) {
    (void)chunk;
}

static void send_letters(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        weft_send(chunk, chunk->units[i], WEFT_VALUE(Letter, i));
}

/* It needs every step of a sync point: units have several commands, and some are new. */
static void replace_units(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i += 2) {
        const weft_unit unit = weft_cmd_spawn(chunk, WEFT_DEFAULT(Point));
        weft_cmd_set(chunk, unit, WEFT_VALUE(Point, {1, 1}));
        weft_cmd_destroy(chunk, chunk->units[i]);
    }
    send_letters(chunk);
}

enum { UNITS = 50000 };

/* Of the second frame, less the one of the wave of a system that is run over all the units. */
static size_t fork_joins_beside_a_wave(weft_world *world) {
    CHECK_OK(weft_step(world));
    fork_joins = 0;
    CHECK_OK(weft_step(world));
    const size_t total = fork_joins;
    weft_world_destroy(world);
    return total - 1;
}

static size_t fork_joins_of_a_grid(void) {
    weft_world *world = make_world(4, 4);
    spawn_points(world, UNITS);
    CHECK_OK(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Cells),
                                                    .position = WEFT_TYPE(Point),
                                                    .kind = WEFT_KIND_F32,
                                                    .dimensions = 2,
                                                    .radius = 1}));
    add_system(world, take_twenty_microseconds,
               (weft_system_desc){.node = WEFT_NODE(WEFT_READS(Point), WEFT_NEAR(Cells))});
    return fork_joins_beside_a_wave(world);
}

/* The receiver has no units, so it is the inbox alone that is shared. */
static size_t fork_joins_of_an_inbox(void) {
    weft_world *world = make_world(4, 4);
    add_system(world, do_nothing, (weft_system_desc){.node = WEFT_NODE(WEFT_RECEIVES(Letter))});
    for (size_t i = 0; i < UNITS; i++)
        CHECK_OK(weft_post(world, WEFT_EVERYONE, WEFT_VALUE(Letter, i)));
    fork_joins = 0;
    CHECK_OK(weft_step(world));
    const size_t total = fork_joins;
    weft_world_destroy(world);
    return total;
}

static size_t fork_joins_of_a_sync_point(void) {
    weft_world *world = make_world(4, 4);
    spawn_points(world, UNITS);
    add_system(world, replace_units,
               (weft_system_desc){.node = WEFT_NODE(WEFT_READS(Point)), .spawns = true});
    return fork_joins_beside_a_wave(world);
}

static void count_fork_joins(void) {
    expect("fork-joins of a grid's build", fork_joins_of_a_grid(), 1, 1);
    expect("fork-joins of an inbox's build", fork_joins_of_an_inbox(), 1, 1);
    expect("fork-joins of a sync point", fork_joins_of_a_sync_point(), 1, 1);
}

/* Chunks */

static void count_chunk(weft_chunk *chunk) {
    CHECK((uintptr_t)weft_read(chunk, Point) % 64 == 0 && (uintptr_t)chunk->units % 64 == 0,
          "a chunk's columns are not aligned");
    ++*(size_t *)chunk->context;
}

static size_t chunks_of(size_t rows, weft_node node) {
    weft_world *world = make_world(1, 1);
    size_t chunks = 0;
    spawn_points(world, rows);
    add_system(world, count_chunk, (weft_system_desc){.node = node, .context = &chunks});
    CHECK_OK(weft_step(world));
    weft_world_destroy(world);
    return chunks;
}

static void count_chunks(void) {
    const weft_node reduces = WEFT_NODE(WEFT_READS(Point), WEFT_REDUCES(Total));
    const weft_node looks_up = WEFT_NODE(WEFT_READS(Point), WEFT_LOOKS_UP(Letter));
    const weft_node plain = WEFT_NODE(WEFT_READS(Point));
    expect("chunks of a reducing system over 4096 rows", chunks_of(4096, reduces), 64, 64);
    expect("chunks of a reducing system over 32,000 rows", chunks_of(32000, reduces), 64, 128);
    expect("chunks of a system that looks up, over 512 rows", chunks_of(512, looks_up), 64, 64);
    expect("chunks of a plain system over 512 rows", chunks_of(512, plain), 8, 8);
    expect("chunks of a plain system over 8192 rows", chunks_of(8192, plain), 64, 64);
}

int main(void) {
    is_stepping = true;
    count_wake_ups();
    count_fork_joins();
    count_chunks();
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
