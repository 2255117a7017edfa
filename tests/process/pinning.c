/* A pool with `pin` binds each worker to a CPU of its own, and leaves the caller alone. */
#include "harness/check.h"
#include "jobs/loop.h"

#include <sched.h>

enum { SKIPPED = 77 };

static void read_mask(void *context, size_t job, unsigned thread) {
    (void)job;
    cpu_set_t *masks = context;
    CHECK(sched_getaffinity(0, sizeof *masks, &masks[thread]) == 0, "a thread has no mask");
}

static void check_masks(const cpu_set_t *given, unsigned threads, bool pin) {
    static cpu_set_t masks[WEFT_MAX_THREADS];
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = threads, .pin = pin});
    CHECK(pool, "%s", weft_last_error());
    weft__loop_run_bound(pool, &(struct loop){.jobs = threads, .run = read_mask, .context = masks},
                         0);
    weft_pool_destroy(pool);
    cpu_set_t left = *given;
    for (unsigned thread = 0; thread < threads; thread++) {
        if (!pin || thread == 0) {
            CHECK(CPU_EQUAL(&masks[thread], given), "thread %u is bound", thread);
            continue;
        }
        CPU_XOR(&left, &left, &masks[thread]);
        CHECK(CPU_COUNT(&masks[thread]) == 1 && CPU_COUNT(&left) == CPU_COUNT(given) - (int)thread,
              "thread %u has no CPU of its own among those given", thread);
    }
}

int main(void) {
    cpu_set_t given;
    if (sched_getaffinity(0, sizeof given, &given) != 0 || weft_cpu_count() == 1) return SKIPPED;
    check_masks(&given, weft_cpu_count(), false);
    check_masks(&given, weft_cpu_count(), true);
    return 0;
}
