#include "check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void check_failed(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

void check_near(double value, double expected, double tolerance, const char *file, int line,
                const char *what) {
    if (fabs(value - expected) <= tolerance) return;
    fprintf(stderr, "%.12g is not within %g of %.12g\n", value, tolerance, expected);
    check_failed(file, line, what);
}

void step(weft_world *world, uint64_t frames) {
    CHECK(world);
    while (frames--) CHECK(weft_step(world) == WEFT_OK);
}

enum { SEED = 7 };

static void check_same_steps(const model *subject, weft_world *world, const uint64_t *hashes) {
    for (uint64_t frame = weft_world_stats(world).frames; frame < subject->frames; frame++) {
        if (frame % 5 == 0) subject->measure(world);
        step(world, 1);
        CHECK(weft_world_hash(world) == hashes[frame]);
    }
}

void check_one_history(const model *subject) {
    uint64_t *hashes = calloc(subject->frames, sizeof *hashes);
    weft_world *world = subject->create((weft_world_desc){.threads = 1, .seed = SEED});
    weft_snapshot *half_way = NULL;
    CHECK(hashes);
    for (uint64_t frame = 0; frame < subject->frames; frame++) {
        if (frame == subject->frames / 2) half_way = weft_snapshot_take(world);
        step(world, 1);
        hashes[frame] = weft_world_hash(world);
    }
    weft_world_destroy(world);

    world = subject->create((weft_world_desc){.threads = 2, .seed = SEED + 1});
    step(world, 1);
    CHECK(weft_world_hash(world) != hashes[0]);
    CHECK(weft_snapshot_restore(world, half_way) == WEFT_OK);
    check_same_steps(subject, world, hashes);
    weft_world_destroy(world);

    /* Chaos spreads even these small worlds over the threads. */
    for (unsigned threads = 2; threads <= 8; threads *= 4) {
        weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = threads, .chaos = threads});
        world = subject->create((weft_world_desc){.pool = pool, .seed = SEED});
        CHECK(pool && world);
        check_same_steps(subject, world, hashes);
        weft_world_destroy(world);
        weft_pool_destroy(pool);
    }
    weft_snapshot_destroy(half_way);
    free(hashes);
}
