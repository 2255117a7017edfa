/* A child of fork steps, saves and destroys the world that it inherits, with the same result. */
#include "harness/check.h"
#include "harness/ledger.h"

#include <weft/weft.h>

#include <sys/wait.h>
#include <unistd.h>

#define PATH "forking.checkpoint"

typedef uint32_t Age;
WEFT_STATIC_MODULE(Age);

static void grow_older(weft_chunk *chunk) {
    Age *ages = weft_write(chunk, Age);
    for (size_t i = 0; i < chunk->count; i++) ages[i]++;
}

static weft_world *stepped_world(weft_world_desc desc) {
    weft_world *world = weft_world_create(&desc);
    CHECK(weft_spawn_many(world, 100000, WEFT_DEFAULT(Age)), "%s", weft_last_error());
    CHECK_OK(weft_system_add(world, &(weft_system_desc){.name = "age",
                                                        .node = WEFT_NODE(WEFT_WRITES(Age)),
                                                        .run = grow_older}));
    CHECK_OK(weft_step(world));
    return world;
}

static void live_as_child(weft_world *world, weft_pool *pool, const struct ledger *ledger) {
    alarm(100); /* so that a child that hangs does not outlive the test */
    CHECK_OK(weft_step(world));
    CHECK_OK(weft_save(world, PATH));
    /* Its threads may get the handles that the parent's workers had. */
    weft_world *own = stepped_world((weft_world_desc){.threads = weft_pool_threads(pool)});
    weft_world_destroy(world);
    weft_pool_destroy(pool);
    ledger_check_empty(ledger);
    CHECK_OK(weft_step(own));
    weft_world_destroy(own);
    _exit(0);
}

static void fork_a_world(unsigned threads, uint64_t chaos) {
    check_context("%u threads, %s chaos", threads, chaos ? "with" : "without");
    struct ledger ledger = {0};
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){
        .threads = threads, .allocator = ledger_allocator(&ledger), .chaos = chaos});
    weft_world *world = stepped_world((weft_world_desc){.pool = pool});
    const pid_t child = fork();
    if (child == 0) live_as_child(world, pool, &ledger);
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0, "the child's status is %d", status);

    CHECK_OK(weft_step(world));
    const uint64_t hash = weft_world_hash(world);
    CHECK_OK(weft_load(world, PATH, NULL));
    CHECK(weft_world_hash(world) == hash, "the child had another result");
    weft_world_destroy(world);
    weft_pool_destroy(pool);
    unlink(PATH);
}

int main(void) {
    for (unsigned threads = 2; threads <= 8; threads *= 4) {
        fork_a_world(threads, 0);
        fork_a_world(threads, 1);
    }
    return 0;
}
