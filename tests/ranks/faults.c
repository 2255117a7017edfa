/* ranks_faults RANKS once|onwards [STRIDE]: a town makes every kind of call, and each allocation of
 * one rank is refused in turn, or every STRIDE-th. The ranks take turns to be that one. */
#include "files.h"
#include "town/hamlet.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct options {
    size_t refused, stride, failures;
};

struct rig {
    struct town town;
    struct options *options;
    struct call call;
    weft_snapshot *start, *taken;
};

static weft_status call_town(struct rig *rig) {
    return town_call(&rig->town, &rig->call);
}

static weft_status load(struct rig *rig) {
    return weft_load(rig->town.world, rig->town.path, NULL);
}

static weft_status take(struct rig *rig) {
    weft_snapshot_destroy(rig->taken);
    rig->taken = weft_snapshot_take(rig->town.world);
    return rig->taken ? WEFT_OK : weft_last_status();
}

static weft_status retake(struct rig *rig) {
    return weft_snapshot_retake(rig->taken, rig->town.world);
}

static weft_status restore(struct rig *rig) {
    return weft_snapshot_restore(rig->town.world, rig->taken);
}

static weft_status trim(struct rig *rig) {
    return weft_world_trim(rig->town.world);
}

static weft_status fetch(struct rig *rig) {
    uint64_t mind;
    return weft_fetch(rig->town.world, rig->call.unit.id, rig->town.modules[MIND], &mind);
}

static const struct step {
    weft_status (*function)(struct rig *rig);
    enum verb verb;
    enum part part;
    bool may_change; /* a failure may, since it runs systems or observers, or is several calls */
} steps[] = {
    {call_town, STEP, SPOT, true},
    {call_town, SEND, SPOT, false},
    {call_town, SEND_LATER, SPOT, false},
    {call_town, RENAME, SPOT, false},
    {call_town, SET_STATE, SPOT, false},
    {call_town, SET, TRAIL, false},
    {call_town, SET, NOTE, false},
    {call_town, SET, PARENT, false},
    {call_town, SET, TIE, false},
    {call_town, SET, SPOT, false},
    {call_town, SET, SHY, true},
    {call_town, REMOVE, NOTE, false},
    {call_town, SAVE, SPOT, false},
    {take, STEP, SPOT, false},
    {call_town, SPAWN, SPOT, true},
    {call_town, CLONE, SPOT, true},
    {call_town, RESIZE, SPOT, false},
    {call_town, MEASURE, SPOT, true},
    {call_town, SORT, SPOT, false},
    {call_town, SHUFFLE, SPOT, false},
    {fetch, STEP, SPOT, false},
    {retake, STEP, SPOT, false},
    {call_town, STEP, SPOT, true},
    {trim, STEP, SPOT, false},
    {call_town, DESTROY, SPOT, true},
    {restore, STEP, SPOT, false},
    {load, STEP, SPOT, false},
    {call_town, DESTROY_ALL, SPOT, true},
};

static weft_status with_shortage(struct rig *rig, weft_status (*function)(struct rig *rig),
                                 size_t spared, uint32_t victim, bool *reached) {
    struct town *town = &rig->town;
    const size_t refusals = count_of(&town->ledger.refusals);
    atomic_store(&town->complaints, 0);
    if (town->rank->index == victim) ledger_fail(&town->ledger, spared, rig->options->refused);
    const weft_status status = rank_same_status(town->rank, function(rig));
    ledger_fail(&town->ledger, 0, 0);
    *reached = rank_sum(town->rank, count_of(&town->ledger.refusals) - refusals) > 0;
    if (status == WEFT_OK) return status;
    CHECK(*reached && (status == WEFT_NO_MEMORY ||
                       (status == WEFT_FAILED && strstr(weft_last_error(), "memory"))),
          "the status is %s: %s", weft_status_name(status), weft_last_error());
    CHECK(!town->world || count_of(&town->complaints) > 0, "the failure was not logged");
    if (town->rank->index == 0) rig->options->failures++;
    return status;
}

static void say_where(const struct rig *rig, ptrdiff_t step, size_t spared, uint32_t victim) {
    rank_meet(rig->town.rank);
    if (rig->town.rank->index == 0)
        check_context("step %td, with allocation %zu of rank %" PRIu32 " refused", step, spared,
                      victim);
}

/* Destruction must manage without memory. */
static void destroy_world(struct town *town) {
    ledger_fail(&town->ledger, 0, SIZE_MAX / 2);
    weft_world_destroy(town->world);
    ledger_fail(&town->ledger, 0, 0);
    town->world = NULL;
}

static weft_status build(struct rig *rig) {
    return town_build(&rig->town);
}

static void fail_building(struct rig *rig, uint32_t victim) {
    bool reached = true;
    for (size_t spared = 0; reached; spared += rig->options->stride) {
        say_where(rig, -1, spared, victim);
        with_shortage(rig, build, spared, victim, &reached);
        destroy_world(&rig->town);
        ledger_check_empty(&rig->town.ledger);
    }
}

/* A new world, so that no call finds the memory of an earlier try. */
static void start_again(struct rig *rig) {
    destroy_world(&rig->town);
    CHECK_OK(town_build(&rig->town));
    CHECK_OK(weft_snapshot_restore(rig->town.world, rig->start));
}

static void add_to_census(const struct person *person, void *census) {
    *(uint64_t *)census += 1;
    CHECK(person->has[MIND], "unit %" PRIu64 " has lost a module", person->id);
}

static void check_world(struct rig *rig) {
    struct town *town = &rig->town;
    uint64_t census = 0;
    CHECK_OK(weft_world_validate(town->world));
    town_walk(town, add_to_census, &census);
    CHECK(rank_sum(town->rank, census) == weft_world_stats(town->world).units,
          "units are lost or doubled");
    rank_check_same(town->rank, weft_world_hash(town->world), "the hash");
}

/* False if the call makes too few allocations for that one to fail. */
static bool fail_one(struct rig *rig, const struct step *step, size_t spared, uint32_t victim,
                     const uint64_t hashes[2]) {
    bool reached;
    say_where(rig, step - steps, spared, victim);
    start_again(rig);
    weft_world *world = rig->town.world;
    const weft_status status = with_shortage(rig, step->function, spared, victim, &reached);
    /* A call that has taken a value leaves its observers' failure to the log. */
    const bool is_whole =
        status == WEFT_OK && !(step->may_change && count_of(&rig->town.complaints));
    rank_check_same(rig->town.rank, is_whole, "whether a failure was logged");
    if (status != WEFT_OK && !step->may_change) {
        CHECK(weft_world_hash(world) == hashes[0], "the failed call changed the world");
        CHECK_OK(step->function(rig));
    }
    CHECK((step->may_change && !is_whole) || weft_world_hash(world) == hashes[1],
          "it has another result");
    check_world(rig);
    CHECK_OK(town_call(&rig->town, &(struct call){.verb = STEP}));
    check_world(rig);
    return reached;
}

static void fail_each(struct rig *rig, const struct step *step, uint32_t victim) {
    uint64_t hashes[2];
    say_where(rig, step - steps, SIZE_MAX, victim);
    CHECK_OK(weft_snapshot_retake(rig->start, rig->town.world));
    hashes[0] = weft_world_hash(rig->town.world);
    CHECK_OK(step->function(rig));
    hashes[1] = weft_world_hash(rig->town.world);
    size_t spared = (size_t)(step - steps) % rig->options->stride;
    while (fail_one(rig, step, spared, victim, hashes)) spared += rig->options->stride;
    start_again(rig);
    CHECK_OK(step->function(rig));
}

static void run_rank(struct rank *rank) {
    const struct path path = path_of("town");
    struct rig rig = {{.plan = &hamlet, .rank = rank, .path = path.text}, .options = rank->context};
    struct dice dice = {3};
    rig.town.pool = weft_pool_create(&(weft_pool_desc){.threads = 1});
    fail_building(&rig, rank->count - 1);
    hamlet_settle(&rig.town, &dice);
    rig.start = weft_snapshot_take(rig.town.world);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        hamlet_aim(&rig.town, &dice, &rig.call);
        rig.call.verb = steps[i].verb;
        rig.call.part = steps[i].part;
        for (uint32_t victim = 0; victim < rank->count; victim++) {
            if (victim) start_again(&rig);
            fail_each(&rig, &steps[i], victim);
        }
    }
    destroy_world(&rig.town);
    weft_snapshot_destroy(rig.start);
    weft_snapshot_destroy(rig.taken);
    weft_pool_destroy(rig.town.pool);
    ledger_check_empty(&rig.town.ledger);
}

int main(int argc, char **argv) {
    CHECK(argc == 3 || argc == 4, "usage: %s RANKS once|onwards [STRIDE]", argv[0]);
    struct options options = {.refused = strcmp(argv[2], "once") == 0 ? 1 : SIZE_MAX / 2,
                              .stride = argc == 4 ? strtoul(argv[3], NULL, 10) : 1};
    CHECK(options.stride > 0, "the stride must be above 0");
    files_begin();
    on_ranks((uint32_t)strtoul(argv[1], NULL, 10), run_rank, &options);
    files_end();
    CHECK(count_of(&town_notes) == 0, "notes were never destroyed");
    printf("%zu calls failed for lack of memory\n", options.failures);
    return EXIT_SUCCESS;
}
