/* Which threads first touch a table's pages, by their page faults. The linker gives the pool four
 * CPUs, so the stepping thread's share should be a quarter. Every count is printed. */
#include "harness/check.h"

#include <weft/weft.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS = 4, UNITS = 64000, LARGE = 1 << 16 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses this name. */
__typeof__(weft_cpu_count) __wrap_weft_cpu_count;

unsigned __wrap_weft_cpu_count(void) {
    return THREADS;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* So large that the directory and the commands hardly count. */
typedef struct Cargo {
    char bytes[1024];
} Cargo;
WEFT_STATIC_MODULE(Cargo);

static char checkpoint[] = "faults-XXXXXX";

/* malloc would hand out pages that an earlier world has touched. */
static void *allocate(void *context, size_t size, size_t align) {
    (void)context;
    if (size < LARGE) return aligned_alloc(align, (size + align - 1) / align * align);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void release(void *context, void *memory, size_t size, size_t align) {
    (void)context, (void)align;
    if (size < LARGE)
        free(memory);
    else
        munmap(memory, size);
}

static void spawn_at_once(weft_world *world) {
    CHECK(weft_spawn_many(world, UNITS, WEFT_DEFAULT(Cargo)), "%s", weft_last_error());
}

static void spawn_one_by_one(weft_world *world) {
    for (size_t i = 0; i < UNITS; i++)
        CHECK(weft_spawn(world, WEFT_DEFAULT(Cargo)), "%s", weft_last_error());
}

static void command_spawns(weft_chunk *chunk) {
    for (size_t i = 0; i < UNITS; i++) weft_cmd_spawn(chunk, WEFT_DEFAULT(Cargo));
}

static void spawn_by_commands(weft_world *world) {
    CHECK_OK(weft_run(world,
                      &(weft_system_desc){.name = "spawn", .run = command_spawns, .spawns = true}));
}

static void load(weft_world *world) {
    CHECK_OK(weft_world_learn(world, WEFT_TYPE(Cargo)));
    CHECK_OK(weft_load(world, checkpoint, NULL));
}

static long faults_of(int who) {
    struct rusage usage;
    CHECK(getrusage(who, &usage) == 0, "getrusage failed");
    return usage.ru_minflt;
}

static bool is_shared(const char *how, void (*fill)(weft_world *world)) {
    weft_world *world = weft_world_create(
        &(weft_world_desc){.threads = THREADS, .allocator = {allocate, release, NULL}});
    CHECK(world, "%s", weft_last_error());
    long own = -faults_of(RUSAGE_THREAD), all = -faults_of(RUSAGE_SELF);
    fill(world);
    own += faults_of(RUSAGE_THREAD);
    all += faults_of(RUSAGE_SELF);
    CHECK(all >= (long)(UNITS * sizeof(Cargo)) / sysconf(_SC_PAGESIZE), "only %ld page faults",
          all);
    if (fill == spawn_at_once) CHECK_OK(weft_save(world, checkpoint));
    weft_world_destroy(world);
    const long share = 100 * own / all;
    printf("%4ld%%  of %ld page faults are the stepping thread's, %s\n", share, all, how);
    return share >= 15 && share <= 55; /* a worker that is late loses its share to another */
}

int main(void) {
    CHECK(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0, "huge pages cannot be turned off");
    CHECK(close(mkstemp(checkpoint)) == 0, "no temporary file");
    bool shared = is_shared("in weft_spawn_many", spawn_at_once);
    shared &= is_shared("spawning one by one", spawn_one_by_one);
    shared &= is_shared("at a sync point", spawn_by_commands);
    shared &= is_shared("in a load", load);
    remove(checkpoint);
    return shared ? EXIT_SUCCESS : EXIT_FAILURE;
}
