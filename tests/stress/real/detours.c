#include "real/detours.h"

#include "harness/check.h"
#include "keepsake.h"

static void return_to(const struct real *real, const struct keepsake *kept) {
    const weft_module *modules[TYPES];
    for (unsigned i = 0; i < TYPES; i++) modules[i] = &real->plan->types[TYPES - 1 - i].module;
    keepsake_restore(kept, real->world, &(weft_load_desc){modules, TYPES});
}

static void move_house(struct real *real, struct dice *dice) {
    const struct keepsake kept = keepsake_take(real->world, dice);
    weft_world *old = real_rebuild(real);
    return_to(real, &kept);
    CHECK(!weft_world_diff(old, real->world, stderr), "a loaded world differs from the saved one");
    weft_world_destroy(old);
    keepsake_discard(&kept);
}

static void wander(struct real *real, struct dice *dice) {
    const struct scene *home = real->scene;
    struct scene away = *home;
    away.steady = true;
    real->scene = &away;
    owners_expect_no_memory(true);
    for (int turn = 0; turn < 3; turn++) {
        away.seed = roll(dice);
        if (one_in(dice, 2))
            ledger_fail(&real->ledger, roll_below(dice, 12), one_in(dice, 2) ? 1 : 1000000);
        struct action action = choose_call(&away, NULL, dice, weft_world_stats(real->world).units);
        if (action.verb == ADVANCE) action.verb = STEP; /* banked time is not restored */
        real_call(real, &action);
        ledger_fail(&real->ledger, 0, 0);
        tape_clear(real->tape);
        CHECK_OK(weft_world_validate(real->world));
    }
    owners_expect_no_memory(false);
    real->scene = home;
}

static void roll_back(struct real *real, struct dice *dice) {
    const struct keepsake kept = keepsake_take(real->world, dice);
    do {
        wander(real, dice);
        return_to(real, &kept);
    } while (one_in(dice, 4));
    keepsake_discard(&kept);
}

void take_detour(struct real *real, struct dice *dice) {
    const uint64_t hash = weft_world_hash(real->world);
    switch (roll_below(dice, 32)) {
    case 0:
    case 1:
    case 2: CHECK_OK(weft_world_trim(real->world)); break;
    case 3: CHECK_OK(weft_trace_start(real->world)); break;
    case 4:
    case 5: move_house(real, dice); break;
    case 6:
    case 7: roll_back(real, dice); break;
    default: return;
    }
    CHECK(count_of(&real->tape->count) == 0, "a detour called an observer");
    CHECK_OK(weft_world_validate(real->world));
    CHECK(weft_world_hash(real->world) == hash, "a detour changed the hash");
}
