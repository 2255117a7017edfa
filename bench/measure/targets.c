#include "measure/targets.h"

#include "measure/race.h"
#include "support.h"

#include <limits.h>
#include <math.h>

/* Targets are set for Weft on this many threads, and a peer on as many or fewer. */
enum { THREADS = 2 };

static struct result weft_in(const struct outcome *outcome) {
    if (!outcome) return result_blank(WEFT, THREADS);
    return outcome_result(outcome, WEFT, outcome->scene->serial ? 1 : THREADS);
}

static double lead(const struct target *target, const struct outcome *outcome,
                   const struct run *run) {
    (void)run;
    return outcome_best(outcome, target->peers, THREADS).seconds / weft_in(outcome).seconds;
}

static double cost(const struct target *target, const struct outcome *outcome,
                   const struct run *run) {
    return 1 / lead(target, outcome, run);
}

static double serial_cost(const struct target *target, const struct outcome *outcome,
                          const struct run *run) {
    (void)run;
    return outcome_result(outcome, WEFT, 1).seconds /
           outcome_best(outcome, target->peers, 1).seconds;
}

static double memory_over_flat(const struct target *target, const struct outcome *outcome,
                               const struct run *run) {
    (void)target, (void)run;
    return weft_in(outcome).bytes / outcome_result(outcome, FLAT, 1).bytes;
}

static double least_lead(const struct target *target, const struct outcome *outcome,
                         const struct run *run) {
    (void)run;
    double slowest = 0;
    for (size_t i = 0; i < outcome->count && outcome->results[i].contestant == WEFT; i++)
        slowest = fmax(slowest, outcome->results[i].seconds);
    return outcome_best(outcome, target->peers, UINT_MAX).seconds / slowest;
}

static double speed_up(const struct target *target, const struct outcome *outcome,
                       const struct run *run) {
    (void)target, (void)run;
    return outcome_result(outcome, WEFT, 1).seconds / weft_in(outcome).seconds;
}

static double serial_share(const struct target *target, const struct outcome *outcome,
                           const struct run *run) {
    (void)target, (void)run;
    return weft_in(outcome).serial_share;
}

static double unevenness(const struct target *target, const struct outcome *outcome,
                         const struct run *run) {
    (void)target, (void)run;
    return weft_in(outcome).unevenness;
}

static double time_a_unit(const struct outcome *outcome) {
    return outcome ? weft_in(outcome).seconds / (double)outcome->units : NAN;
}

static double cost_beside_other(const struct target *target, const struct outcome *outcome,
                                const struct run *run) {
    return time_a_unit(outcome) / time_a_unit(run_find(run, target->other));
}

/* Weft's growth over the peer's, which is its cost beside the peer here over that in the other. */
static double growth(const struct target *target, const struct outcome *outcome,
                     const struct run *run) {
    const struct outcome *other = run_find(run, target->other);
    return other ? cost(target, outcome, run) / cost(target, other, run) : NAN;
}

static double bytes_beyond_modules(const struct target *target, const struct outcome *outcome,
                                   const struct run *run) {
    (void)target, (void)run;
    if (!outcome->scene->modules || outcome->units != 1 << 20) return NAN;
    return weft_in(outcome).bytes - scene_module_bytes(outcome->scene);
}

static double allocations(const struct target *target, const struct outcome *outcome,
                          const struct run *run) {
    (void)target;
    return outcome_widest(outcome, run->cpus)->allocations;
}

static double crowding(const struct target *target, const struct outcome *outcome,
                       const struct run *run) {
    (void)target;
    return outcome_result(outcome, WEFT, CROWDING * run->cpus).seconds /
           outcome_result(outcome, WEFT, run->cpus).seconds;
}

enum { ANY_FLECS = BIT(FLECS) | BIT(FLECS_SPARSE) };

#define OWN_THREAD "speed-up over 1 thread", speed_up
#define SERIAL_SHARE "serial share", serial_share, .at_most = 0.03, .unit = SHARE
#define ONE_THREAD(most) \
    "time over flat's, on 1 thread", serial_cost, .at_most = (most), .peers = BIT(FLAT)
#define OPENMP "speed over flat", lead, 1, .peers = BIT(FLAT)
#define MEMORY "memory over serial flat's", memory_over_flat, .at_most = 2, .peers = BIT(FLAT)

const struct target targets[] = {
    {"move", "speed over flat", lead, 1, .peers = BIT(FLAT)},
    {"move-10m", "growth in time a unit, over flat's", growth, .at_most = 1.5, .peers = BIT(FLAT),
     .other = "move"},
    {"pipeline", "speed over the best of flat, flecs, EnTT", lead, 1.8,
     .peers = BIT(FLAT) | BIT(FLECS) | BIT(ENTT)},
    {"pipeline", SERIAL_SHARE},
    {"heavy", OWN_THREAD, .at_least = 1.9},
    {"skewed", OWN_THREAD, .at_least = 1.85},
    {"few", OWN_THREAD, .at_least = 1.8},
    {"fragments", "speed over flecs", lead, 1.5, .peers = BIT(FLECS)},
    {"fragments", "speed over EnTT", lead, 0.9, .peers = BIT(ENTT)},
    {"tiny", "speed over flecs", lead, 1.2, .peers = BIT(FLECS)},
    {"idle", "speed over flecs, at any thread count", least_lead, 1, .peers = BIT(FLECS)},
    {"toggle", "speed over flecs, in its better form", lead, 5, .peers = ANY_FLECS},
    {"toggle", "speed over EnTT", lead, 1.3, .peers = BIT(ENTT)},
    {"toggle", OWN_THREAD, .at_least = 1.5},
    {"toggle", SERIAL_SHARE},
    {"churn", "speed over flecs", lead, 4, .peers = BIT(FLECS)},
    {"churn", "speed over EnTT", lead, 3, .peers = BIT(ENTT)},
    {"churn", OWN_THREAD, .at_least = 1.5},
    {"churn", SERIAL_SHARE},
    {"emitter", "time over churn's", cost_beside_other, .at_most = 1.5, .other = "churn"},
    {"emitter-rows", "speed over EnTT", lead, 3, .peers = BIT(ENTT)},
    {"create", "speed over EnTT", lead, 2, .peers = BIT(ENTT)},
    {"look-up", "speed over flecs", lead, 1, .peers = BIT(FLECS)},
    {"look-up", "speed over EnTT", lead, 0.8, .peers = BIT(ENTT)},
    {"look-up-many", "speed over EnTT", lead, 2, .peers = BIT(ENTT)},
    {"destroy", "speed over flecs", lead, 1.5, .peers = BIT(FLECS)},
    {"scenery", "the slowest frame over the fastest", unevenness, .at_most = 1.3},
    {"systems", OWN_THREAD, .at_least = 1.5},
    {"loop", "speed over the better of OpenMP, oneTBB", lead, 1, .peers = BIT(FLAT) | BIT(TBB)},
    {"snapshot", "time over memcpy's", cost, .at_most = 2, .peers = BIT(MEMCPY)},
    {"restore", "time over memcpy's", cost, .at_most = 2, .peers = BIT(MEMCPY)},
    {"rollback", "time over memcpy's", cost, .at_most = 2, .peers = BIT(MEMCPY)},
    {"hierarchy", "speed over flecs", lead, 2, .peers = BIT(FLECS)},
    {"felling", "speed over flecs", lead, 2, .peers = BIT(FLECS)},
    {"epidemic", ONE_THREAD(1.3)},
    {"epidemic", OWN_THREAD, .at_least = 1},
    {"dam", ONE_THREAD(1)},
    {"dam", OWN_THREAD, .at_least = 1.8},
    {"dam", OPENMP},
    {"dam-200k", ONE_THREAD(1)},
    {"dam-200k", OWN_THREAD, .at_least = 1.8},
    {"dam-200k", OPENMP},
    {"grains", ONE_THREAD(1.2)},
    {"grains", OWN_THREAD, .at_least = 1.8},
    {"grains", OPENMP},
    {"grains-100k", ONE_THREAD(1.2)},
    {"grains-100k", OWN_THREAD, .at_least = 1.8},
    {"grains-100k", OPENMP},
    {"plasma", ONE_THREAD(1.1)},
    {"plasma", OWN_THREAD, .at_least = 1.8},
    {"plasma", OPENMP},
    {"plasma", MEMORY},
    {"plasma-1024", ONE_THREAD(1.1)},
    {"plasma-1024", OWN_THREAD, .at_least = 1.8},
    {"plasma-1024", OPENMP},
    {"plasma-1024", MEMORY},
    {"plasma-random", ONE_THREAD(2)},
    {"flock", OWN_THREAD, .at_least = 1.8},
    {"flock-1m", "time a bird over flock's", cost_beside_other, .at_most = 1.5, .other = "flock"},
    {"wolves", OWN_THREAD, .at_least = 1.6},
    {NULL, "bytes a unit beyond its modules, at 1M", bytes_beyond_modules, .at_most = 48,
     .unit = BYTES},
    {NULL, "allocations in a warmed-up frame", allocations, .at_most = 0, .unit = ALLOCATIONS},
    {NULL, "time on 4 threads a CPU, over 1 a CPU", crowding, .at_most = 1.2},
};
const size_t target_count = COUNT_OF(targets);

bool target_is_met(const struct target *target, double measured) {
    return target->at_least > 0 ? measured >= target->at_least : measured <= target->at_most;
}
