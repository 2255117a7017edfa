/* Choosing a clan's turns, and running them in several ways. */
#include "run.h"

#include "clan.h"
#include "keepsake.h"

#include <stdlib.h>

enum { TURNS = 56, GROWING_TURNS = 10, CROWD = 700 };

static const struct way {
    unsigned threads;
    bool chaos, detours;
} ways[] = {{1, false, false}, {3, true, true}, {2, false, true}};

/* Mostly a living one, and often one that the turn has named already. */
static weft_unit choose_unit(const struct clan_model *model, const struct clan_turn *turn,
                             struct dice *dice) {
    if (turn->count && one_in(dice, 3)) return turn->deeds[roll_below(dice, turn->count)].unit;
    weft_unit unit = WEFT_NO_UNIT;
    for (int tries = 0; tries < 8 && model->next > 1; tries++) {
        unit = 1 + roll_below(dice, model->next - 1);
        if (unit < model->capacity && model->members[unit].alive) break;
    }
    return unit;
}

/* Some steps up, so that giving it that unit as its parent would make a cycle. */
static weft_unit choose_ancestor(const struct clan_model *model, weft_unit unit,
                                 struct dice *dice) {
    for (unsigned steps = roll_below(dice, 80);
         steps && unit < model->capacity && model->members[unit].parent; steps--)
        unit = model->members[unit].parent;
    return unit;
}

static struct deed choose_deed(const struct clan_model *model, const struct clan_turn *turn,
                               struct dice *dice) {
    struct deed deed = {roll_below(dice, turn->immediate ? TOGGLE_WATCHER + 1 : POKE),
                        choose_unit(model, turn, dice), choose_unit(model, turn, dice),
                        roll(dice) | 1, model->frame + roll_below(dice, 6)};
    deed.frame -= deed.frame > 0;
    if (one_in(dice, 4)) deed.kind = MAIL;
    if (deed.kind == KILL && model->population < CROWD / 2) deed.kind = BEAR;
    if (deed.kind == COPY && (model->population > CROWD || turn->count > 8)) deed.kind = ADOPT;
    if (deed.kind == REAIM && turn->count) deed.kind = POKE;
    if (deed.kind == ADOPT || deed.kind == REAIM) {
        if (one_in(dice, 2)) deed.unit = choose_ancestor(model, deed.other, dice);
    } else if (deed.kind != BEAR && deed.kind != BEFRIEND) {
        deed.other = WEFT_NO_UNIT;
    }
    if (!deed.unit) deed.kind = BEAR;
    return deed;
}

static void choose_turn(const struct clan_model *model, struct clan_turn *turn, struct dice *dice) {
    const bool growing = model->frame < GROWING_TURNS, chain = growing && one_in(dice, 2);
    const size_t count = growing ? MOST_DEEDS : roll_below(dice, MOST_DEEDS);
    *turn = (struct clan_turn){.immediate = one_in(dice, 2)};
    while (turn->count < count && !(turn->count && turn->deeds[0].kind == REAIM)) {
        struct deed deed = choose_deed(model, turn, dice);
        if (growing) deed.kind = BEAR;
        if (chain) deed.other = model->next + turn->count - 1;
        turn->deeds[turn->count++] = deed;
    }
}

/* Takes other turns, perhaps short of memory. */
static void wander(struct clan *clan, const struct clan_turn *turns, struct dice *dice) {
    for (int i = 0; i < 3; i++) {
        struct clan_turn turn = turns[roll_below(dice, TURNS)];
        for (size_t k = 0; k < turn.count; k++)
            if (turn.deeds[k].kind == TOGGLE_WATCHER || turn.deeds[k].kind == COPY)
                turn.deeds[k].kind = i ? MAIL : COPY;
        if (one_in(dice, 2))
            ledger_fail(&clan->ledger, roll_below(dice, 12), one_in(dice, 2) ? 1 : 1000000);
        const weft_status status = clan_turn(clan, &turn);
        ledger_fail(&clan->ledger, 0, 0);
        CHECK(status == WEFT_OK || status == WEFT_NO_MEMORY, "%s", weft_last_error());
        CHECK_OK(weft_world_validate(clan->world));
    }
}

static void take_detour(struct clan *clan, const struct clan_turn *turns, weft_snapshot *recent,
                        struct dice *dice) {
    const uint64_t hash = weft_world_hash(clan->world);
    const unsigned choice = roll_below(dice, 12);
    if (choice == 0) {
        CHECK_OK(weft_world_trim(clan->world));
    } else if (choice == 1) {
        CHECK_OK(weft_snapshot_retake(recent, clan->world));
        wander(clan, turns, dice);
        CHECK_OK(weft_snapshot_restore(clan->world, recent));
    } else if (choice == 2) {
        const struct keepsake kept = keepsake_take(clan->world, dice);
        weft_world *old = clan->world;
        clan_open(clan);
        keepsake_restore(&kept, clan->world, &clan_modules);
        CHECK(!weft_world_diff(old, clan->world, stderr), "a loaded world differs");
        weft_world_destroy(old);
        keepsake_discard(&kept);
    }
    CHECK(weft_world_hash(clan->world) == hash, "detour %u changed the hash", choice);
}

static void run_way(uint64_t seed, const struct way *way, struct clan_turn *turns) {
    struct dice dice = {fold(seed, (uint64_t)(way - ways))};
    struct clan clan = {.grain = (size_t[]){0, 1, 16}[seed % 3]};
    struct clan_model model = {.next = 1};
    clan.pool = weft_pool_create(
        &(weft_pool_desc){.threads = way->threads, .chaos = way->chaos ? roll(&dice) | 1 : 0});
    CHECK(clan.pool, "%s", weft_last_error());
    clan_open(&clan);
    weft_snapshot *recent = weft_snapshot_take(clan.world);
    for (struct clan_turn *turn = turns; turn < turns + TURNS; turn++) {
        if (way == ways) choose_turn(&model, turn, &dice);
        check_context("the clan's turn %td (%s) on %u threads%s", turn - turns,
                      turn->immediate ? "calls" : "commands", way->threads,
                      way->detours ? " with detours" : "");
        CHECK_OK(clan_turn(&clan, turn));
        CHECK_OK(weft_world_validate(clan.world));
        clan_model_turn(&model, turn);
        clan_compare(&clan, &model);
        if (way == ways) turn->hash = weft_world_hash(clan.world);
        CHECK(weft_world_hash(clan.world) == turn->hash, "the hash differs from the first run's");
        if (way->detours) take_detour(&clan, turns, recent, &dice);
    }
    weft_snapshot_destroy(recent);
    weft_world_destroy(clan.world);
    weft_pool_destroy(clan.pool);
    ledger_check_empty(&clan.ledger);
    clan_model_free(&model);
}

void clan_stress(uint64_t seed) {
    struct clan_turn *turns = checked_calloc(TURNS, sizeof *turns);
    for (size_t i = 0; i < COUNT_OF(ways); i++) run_way(seed, &ways[i], turns);
    free(turns);
}
