/* A world's dt, seed and vector version. */
#include "support/fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

WORLD_SUITE(settings);

static void note_time(weft_chunk *chunk) {
    note("%g+%g", chunk->time, chunk->dt);
}

static void halve_dt(weft_world *own, void *context) {
    (void)context;
    check_ok(weft_world_set_dt(own, weft_world_dt(own) / 2));
}

Test(settings, a_new_dt_applies_from_the_next_frame) {
    check_ok(weft_world_set_dt(world, 4));
    add_system(.name = "halve", .exclusive = halve_dt);
    add_system(.name = "note", .run = note_time, .phase = 1);
    step(3);
    check_trail("0+4 4+2 6+1");
    check_near(stats().time, 7, 0);
}

Test(settings, time_does_not_drift_and_survives_a_snapshot) {
    check_ok(weft_world_set_dt(world, 3));
    step(1);
    for (int frame = 0; frame < 1000; frame++) {
        check_ok(weft_world_set_dt(world, 0.1));
        step(1);
    }
    check_near(stats().time, 103, 1e-13);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    step(7);
    const double time = stats().time;
    open_world(.dt = 5);
    check_ok(weft_snapshot_restore(world, snapshot));
    step(7);
    check_near(stats().time, time, 0);
    weft_snapshot_destroy(snapshot);
}

Test(settings, an_impossible_dt_is_refused) {
    check_refused(weft_world_set_dt(world, 0), WEFT_INVALID, "dt is 0");
    check_refused(weft_world_set_dt(world, -1), WEFT_INVALID, "dt is -1");
    check_refused(weft_world_set_dt(world, NAN), WEFT_INVALID, "nan");
    check_refused(weft_world_set_dt(world, INFINITY), WEFT_INVALID, "inf");
    check_near(weft_world_dt(world), 0.016, 0);
}

static void draw(weft_chunk *chunk) {
    weft_rng rng = weft_rng_for(chunk, 0);
    *(uint64_t *)chunk->context = weft_rng_next(&rng);
}

static uint64_t first_draw(uint64_t made_with, uint64_t set_to) {
    uint64_t drawn = 0;
    open_world(.seed = made_with);
    add_system(.name = "draw", .run = draw, .context = &drawn);
    if (set_to != made_with) check_ok(weft_world_set_seed(world, set_to));
    check_eq(weft_world_seed(world), set_to);
    step(1);
    return drawn;
}

Test(settings, a_new_seed_draws_as_a_world_made_with_it_does) {
    check_eq(first_draw(1, 2), first_draw(2, 2));
    check(first_draw(1, 2) != first_draw(1, 1));
}

Test(settings, the_environment_caps_the_vector_version) {
    static const char *const names[] = {"portable", "sse2", "avx2", "avx512"};
    check_eq(unsetenv("WEFT_VECTORS"), 0);
    open_world(.threads = 1);
    const char *best = weft_world_vectors(world);
    bool reached = false;
    for (size_t i = 0; i < LENGTH(names); i++) {
        check_eq(setenv("WEFT_VECTORS", names[i], 1), 0);
        open_world(.threads = 1);
        check_text(weft_world_vectors(world), reached ? best : names[i]);
        reached |= strcmp(names[i], best) == 0;
    }
    check_eq(setenv("WEFT_VECTORS", "mmx", 1), 0);
    check_fails(weft_world_create(NULL), WEFT_INVALID, "WEFT_VECTORS", "mmx");
}
