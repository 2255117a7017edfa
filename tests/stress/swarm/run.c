#include "swarm/run.h"

#include "harness/check.h"
#include "keepsake.h"
#include "swarm/model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct way {
    unsigned threads;
    bool chaos, detours;
} ways[] = {
    {1, false, false}, {1, false, true}, {2, false, true}, {3, true, true}, {8, true, false}};

/* What the first run did, for the others to repeat. */
struct turn {
    struct swarm_call call;
    weft_status status;
    uint64_t hash, census;
};

/* Mostly a living one. The dead are below the highest id, so none comes alive later. */
static weft_unit choose_unit(const struct swarm_model *model, struct dice *dice) {
    if (model->count == 0 || one_in(dice, 16)) return WEFT_NO_UNIT;
    const weft_unit unit = model->motes[roll_below(dice, model->count)].id;
    return one_in(dice, 12) ? unit - 1 : unit;
}

static struct swarm_call choose_call(const struct swarm_model *model, struct dice *dice) {
    struct swarm_call call = swarm_choose_call(model->plan, dice, model->count);
    for (size_t i = 0; i < TARGETS; i++) call.targets[i] = choose_unit(model, dice);
    call.unit = choose_unit(model, dice);
    return call;
}

/* A mesh's weights are not exact. */
static bool is_about(const struct swarm *swarm, double found, double expected) {
    const double slack = (swarm->plan->narrow ? 1e-3 : 1e-10) * (1 + expected);
    return found >= expected - slack && found <= expected + slack;
}

static void compare_mote(const struct swarm *swarm, const struct mote *expected) {
    const struct mote found = swarm_read(swarm, expected->id);
#define SAME(member)                                                          \
    CHECK(memcmp(&found.member, &expected->member, sizeof found.member) == 0, \
          "unit %" PRIu64 " differs in `" #member "`", found.id)
    SAME(alive);
    SAME(has);
    SAME(at);
    SAME(radius);
    SAME(tie);
    SAME(hinge);
    SAME(push);
    SAME(seen);
    SAME(sum);
    CHECK(is_about(swarm, found.felt, expected->felt), "unit %" PRIu64 " sampled %g, not %g",
          found.id, found.felt, expected->felt);
}

static void compare(const struct swarm *swarm, const struct swarm_model *model) {
    const weft_stats stats = weft_world_stats(swarm->world);
    CHECK(stats.units == model->count, "%zu units, not %zu", stats.units, model->count);
    CHECK(stats.time == model->time, "the time is %g, not %g", stats.time, model->time);
    CHECK(swarm->census == model->census, "the census of pairs is wrong");
    for (size_t i = 0; i < model->count; i++) compare_mote(swarm, &model->motes[i]);

    const size_t *nodes = swarm->plan->nodes;
    const void *charges = weft_mesh_raw(swarm->world, swarm->modules[CHARGE]);
    const void *histogram = weft_mesh_raw(swarm->world, swarm->modules[HISTOGRAM]);
    for (size_t i = 0; i < nodes[0] * nodes[1] * nodes[2]; i++)
        CHECK(is_about(swarm, get_real(swarm, charges, i), model->charges[i]),
              "node %zu has %g, not %g", i, get_real(swarm, charges, i), model->charges[i]);
    for (size_t i = 0; i < BINS; i++)
        CHECK(get_real(swarm, histogram, i) == model->histogram[i], "bin %zu is wrong", i);
}

static void follow(struct swarm *swarm, struct swarm_model *model, const struct turn *turn) {
    const bool succeeds =
        swarm_model_call(model, &turn->call, swarm->births, count_of(&swarm->birth_count));
    CHECK(turn->status == (succeeds ? WEFT_OK : WEFT_NOT_FOUND), "the status is %s",
          weft_status_name(turn->status));
    compare(swarm, model);
}

static void wander(struct swarm *swarm, const struct swarm_call *like, struct dice *dice) {
    for (int turn = 0; turn < 4; turn++) {
        struct swarm_call call =
            swarm_choose_call(swarm->plan, dice, weft_world_stats(swarm->world).units);
        memcpy(call.targets, like->targets, sizeof call.targets);
        call.unit = ROLL_AMONG(dice, like->targets);
        if (one_in(dice, 2))
            ledger_fail(&swarm->ledger, roll_below(dice, 40), one_in(dice, 2) ? 1 : 1000000);
        swarm_call(swarm, &call);
        swarm->call = like;
        ledger_fail(&swarm->ledger, 0, 0);
        CHECK_OK(weft_world_validate(swarm->world));
    }
}

static void leave_and_return(struct swarm *swarm, struct dice *dice) {
    const struct keepsake kept = keepsake_take(swarm->world, dice);
    weft_world *old = one_in(dice, 2) ? swarm_rebuild(swarm) : NULL;
    if (!old) wander(swarm, swarm->call, dice);
    keepsake_restore(&kept, swarm->world, &(weft_load_desc){swarm->modules, SWARM_MODULES});
    CHECK(!old || !weft_world_diff(old, swarm->world, stderr), "a loaded world differs");
    weft_world_destroy(old);
    keepsake_discard(&kept);
}

static void take_detour(struct swarm *swarm, struct dice *dice) {
    const uint64_t hash = weft_world_hash(swarm->world), census = swarm->census;
    switch (roll_below(dice, 10)) {
    case 0: CHECK_OK(weft_world_trim(swarm->world)); break;
    case 1: leave_and_return(swarm, dice); break;
    default: return;
    }
    swarm->census = census;
    CHECK(weft_world_hash(swarm->world) == hash, "a detour changed the hash");
}

/* The detour comes while a link's new end is yet to be noticed. */
static void take_turn(struct swarm *swarm, const struct way *way, struct turn *turn,
                      struct dice *dice) {
    turn->status = swarm_call(swarm, &turn->call);
    if (way->detours) take_detour(swarm, dice);
    if (turn->call.verb <= SWARM_POKE && turn->call.verb != SWARM_DESTROY)
        CHECK_OK(swarm_sync(swarm));
    turn->census = swarm->census;
    if (way->detours && one_in(dice, 4)) CHECK_OK(swarm_measure(swarm));
    swarm->census = turn->census;
    CHECK_OK(weft_world_validate(swarm->world));
    turn->hash = weft_world_hash(swarm->world);
}

static void run_way(const struct swarm_plan *plan, const struct way *way, struct turn *turns) {
    struct swarm swarm = {plan, way->detours, .most_births = 2 * plan->capacity + 100};
    struct swarm_model model = {.plan = plan, .box = plan->box, .dt = 1};
    struct dice dice = {fold(plan->seed, (uint64_t)(way - ways))};
    swarm.births = checked_calloc(swarm.most_births, sizeof *swarm.births);
    swarm.pool = weft_pool_create(
        &(weft_pool_desc){.threads = way->threads, .chaos = way->chaos ? roll(&dice) | 1 : 0});
    CHECK(swarm.pool, "%s", weft_last_error());
    swarm_rebuild(&swarm);
    for (struct turn *first = turns; first < turns + plan->turns; first++) {
        struct turn turn = {.call = way == ways ? choose_call(&model, &dice) : first->call};
        check_context("the swarm's turn %td (verb %d, part %d) on %u threads%s", first - turns,
                      turn.call.verb, turn.call.part, way->threads,
                      way->detours ? " with detours" : "");
        take_turn(&swarm, way, &turn, &dice);
        if (way == ways) {
            follow(&swarm, &model, &turn);
            *first = turn;
        }
        CHECK(turn.status == first->status && turn.census == first->census,
              "the call's result differs from the first run's");
        CHECK(turn.hash == first->hash, "the hash differs from the first run's");
    }
    weft_world_destroy(swarm.world);
    weft_pool_destroy(swarm.pool);
    ledger_check_empty(&swarm.ledger);
    free(swarm.births);
    free(model.motes);
    free(model.touches);
}

void swarm_stress(uint64_t seed) {
    const struct swarm_plan plan = swarm_plan_make(seed);
    struct turn *turns = checked_calloc(plan.turns, sizeof *turns);
    for (size_t i = 0; i < COUNT_OF(ways); i++) run_way(&plan, &ways[i], turns);
    free(turns);
}
