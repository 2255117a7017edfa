/* The model-based stress test.
 *
 * A seed makes a plan (plan/). In each turn the library makes one random call (real/), a naive
 * model follows it (model/), and the two are compared. The plan is then run again in other ways,
 * and each must leave the same trail of hashes.
 *
 * The seed then makes a swarm (swarm/), which does the same for pairs, links and meshes, and a
 * clan (clan/), for events, changes, the hierarchy and lists. */
#include "clan/run.h"
#include "compare.h"
#include "real/detours.h"
#include "swarm/run.h"

#include "harness/check.h"
#include "harness/seeds.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct variant variants[] = {
    {.threads = 1, .chaos = true},
    {.threads = 2, .chaos = true},
    {.threads = 3, .chaos = true, .detours = true},
    {.threads = 8, .chaos = true, .detours = true},
    {.threads = 33, .chaos = true},
    {.threads = 2, .detours = true},
};

/* What a turn leaves behind, which must not depend on the variant. */
struct footprint {
    uint64_t hash, callbacks, hooks;
};

static void set_scene(struct scene *scene, const struct model *model, struct dice *dice) {
    scene->seed = roll(dice);
    scene->failing = one_in(dice, 16) ? roll_below(dice, model->plan->system_count) : ACTORS;
    for (size_t i = 0; i < ROSTER; i++) {
        if (one_in(dice, 16)) continue; /* it may have died since */
        if (model->units.count && !one_in(dice, 12))
            scene->roster[i] = model->units.items[roll_below(dice, model->units.count)].id;
        else
            scene->roster[i] = model->highest + 1 + roll_below(dice, 24);
    }
}

static struct footprint take_turn(struct real *real, struct model *model,
                                  const struct action *action) {
    const struct before before = {weft_world_stats(real->world),
                                  weft_family_version(real->everything)};
    owners_take_history();
    real->exclusive_runs = real->observed = 0;
    real_call(real, action);
    model_call(model, action);
    const struct footprint footprint = {weft_world_hash(real->world), tape_finish(real->tape),
                                        owners_take_history()};
    tape_clear(real->tape);
    compare_worlds(real, model, action, &before);
    return footprint;
}

static void check_footprint(const struct footprint *found, const struct footprint *first) {
    CHECK(found->hash == first->hash, "the hash differs from the first run's");
    CHECK(found->callbacks == first->callbacks, "the callbacks differ from the first run's");
    CHECK(found->hooks == first->hooks, "the hooks' order differs from the first run's");
}

static void run_variant(struct plan *plan, struct tape *tape, const struct variant *variant,
                        struct footprint *trail) {
    struct scene scene = {.plan = plan};
    struct real real = {.plan = plan, .scene = &scene, .tape = tape, .variant = *variant};
    struct model model = {.plan = plan, .scene = &scene, .tape = tape};
    struct dice dice = {fold(plan->seed, 0)}, detour_dice = {fold(plan->seed, variant->threads)};
    real_open(&real);
    model_open(&model);
    for (unsigned turn = 0; turn < plan->turns; turn++) {
        model_begin_turn(&model);
        set_scene(&scene, &model, &dice);
        const struct action action = choose_call(&scene, NULL, &dice, model.population);
        if (action.verb == ADVANCE) scene.failing = ACTORS; /* the model banks no time */
        check_context("turn %u (weft_%s) at frame %" PRIu64 ", with %zu units on %u threads%s",
                      turn, verb_name(action.verb), model.frame, model.population, variant->threads,
                      variant->chaos ? " in chaos" : "");
        const struct footprint footprint = take_turn(&real, &model, &action);
        if (variant == variants) trail[turn] = footprint;
        check_footprint(&footprint, &trail[turn]);
        if (variant->detours) take_detour(&real, &detour_dice);
    }
    real_close(&real);
    model_close(&model);
    tape_clear(tape);
}

static void stress(uint64_t seed) {
    struct plan *plan = plan_make(seed);
    struct footprint *trail = checked_calloc(plan->turns, sizeof *trail);
    struct tape tape;
    tape_init(&tape, plan);
    for (size_t i = 0; i < COUNT_OF(variants); i++) run_variant(plan, &tape, &variants[i], trail);
    tape_free(&tape);
    free(trail);
    free(plan);
    swarm_stress(seed);
    clan_stress(seed);
}

int main(int argc, char **argv) {
    return seeds_main(argc, argv, stress);
}
