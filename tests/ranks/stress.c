/* Runs a random town on one process against its model, and then on several counts of ranks and
 * threads, which must agree with that run after every turn. */
#include "files.h"
#include "harness/seeds.h"
#include "town/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct way {
    uint32_t ranks;
    unsigned threads;
    bool chaos, detours;
    bool resumes; /* from the checkpoint that the way before it wrote half way */
} ways[] = {{NO_TRANSPORT, 1, false, false, false},
            {1, 3, true, true, false},
            {2, 1, false, false, false},
            {3, 1, true, true, false},
            {7, 1, true, false, true},
            {2, 2, true, true, true}};

/* What a turn gave, which is the same in every way. */
struct outcome {
    uint64_t status, message, answer, heard, hash, units, file;
    uint64_t applied, skipped, unmatched, shy, walked, fetched, found;
};

struct turn {
    struct call call;
    struct outcome outcome;
};

struct run {
    const struct plan *plan;
    const struct way *way;
    struct turn *turns;
};

static uint64_t digest_text(const char *text) {
    uint64_t digest = 0;
    while (*text) digest = fold(digest, (unsigned char)*text++);
    return digest;
}

static void add_digest(const struct person *person, void *sum) {
    *(uint64_t *)sum += person_digest(person);
}

static void ask_questions(struct town *town, const struct call *call, struct outcome *outcome) {
    weft_world *world = town->world;
    const struct person person = town_fetch(town, call->number % 4 ? WEFT_NO_UNIT : call->unit.id);
    outcome->fetched = person_digest(&person);
    for (size_t i = 1; i <= NAMES; i++)
        outcome->found = fold(outcome->found, weft_find(world, town_names[i]));
    outcome->shy = weft_family_count(
        weft_family_get(world, &(weft_node){{{town->modules[SHY], WEFT_ACCESS_WITH}}}));
    town_walk(town, add_digest, &outcome->walked);
    outcome->walked = rank_sum(town->rank, outcome->walked);
}

static struct outcome take_turn(struct town *town, const struct call *call) {
    const weft_stats before = weft_world_stats(town->world);
    town->failing = town->plan->wild && call->number % 7 == 0 ? call->unit.id : WEFT_NO_UNIT;
    const weft_status status = rank_same_status(town->rank, town_call(town, call));
    struct outcome outcome = {status, status == WEFT_OK ? 0 : digest_text(weft_last_error()),
                              .answer = town->answer, .heard = rank_sum(town->rank, town->heard)};
    CHECK(status == WEFT_OK || call->verb <= CLONE || (town->failing && status == WEFT_FAILED),
          "%s", weft_last_error());
    const weft_stats after = weft_world_stats(town->world);
    outcome.units = after.units;
    outcome.applied = after.commands_applied - before.commands_applied;
    outcome.skipped = after.commands_skipped - before.commands_skipped;
    outcome.unmatched = after.messages_unmatched - before.messages_unmatched;
    CHECK_OK(weft_world_validate(town->world));
    outcome.hash = weft_world_hash(town->world);
    if (call->verb == SAVE) outcome.file = file_digest(town->path);
    ask_questions(town, call, &outcome);
    return outcome;
}

/* Only a frame's may be dead: a link to those is lost at a sync point, and not at once. */
static struct target choose_target(const struct model *model, struct dice *dice, bool may_be_dead) {
    if (!model->citizens.count || one_in(dice, 16)) return (struct target){0};
    const struct person *person =
        &model->citizens.items[roll_below(dice, model->citizens.count)].person;
    const weft_unit below = person->id - 1;
    if (may_be_dead && below < 64 && !model_find(model, below)) return (struct target){below, 0};
    return (struct target){person->id, person->values[SELF][1]};
}

static void keep_person(const struct person *person, void *context) {
    struct model *model = context;
    APPEND(model->found, *person);
}

static void compare_person(const struct person *found, const struct person *expected) {
    for (enum part part = SELF; part < PARTS; part++)
        CHECK(found->has[part] == expected->has[part] &&
                  memcmp(found->values[part], expected->values[part], sizeof *found->values) == 0,
              "unit %" PRIu64 " differs in part %d: %d, %" PRIu64 " and not %d, %" PRIu64,
              expected->id, part, found->has[part], found->values[part][0], expected->has[part],
              expected->values[part][0]);
    CHECK(found->name == expected->name && found->state == expected->state,
          "unit %" PRIu64 " has name %u and state %u, not %u and %u", expected->id, found->name,
          found->state, expected->name, expected->state);
}

static void follow(struct model *model, const struct town *town, const struct turn *turn) {
    model->found.count = 0;
    town_walk(town, keep_person, model);
    const weft_status status = model_call(model, &turn->call);
    CHECK(turn->outcome.status == status, "the status is %s, not %s",
          weft_status_name((weft_status)turn->outcome.status), weft_status_name(status));
    EACH(const struct citizen, citizen, model->citizens) {
        const struct person found = town_fetch(town, citizen->person.id);
        CHECK(found.id, "unit %" PRIu64 " should be alive", citizen->person.id);
        compare_person(&found, &citizen->person);
    }
    EACH(const struct person, person, model->found)
        CHECK(model_find(model, person->id), "unit %" PRIu64 " should not be alive", person->id);
    CHECK(turn->outcome.units == model->citizens.count, "the count of units is wrong");
    CHECK(turn->outcome.answer == model->answer, "the call's answer is wrong");
    CHECK(turn->outcome.heard == model->heard, "the observer has heard of the wrong units");
}

static int compare_citizens(const void *first, const void *second) {
    const weft_unit a = ((const struct citizen *)first)->person.id,
                    b = ((const struct citizen *)second)->person.id;
    return (a > b) - (a < b);
}

/* In a wild town, the model only offers targets. */
static void take_census(struct model *model, const struct town *town) {
    model->found.count = model->citizens.count = 0;
    town_walk(town, keep_person, model);
    EACH(const struct person, person, model->found)
        APPEND(model->citizens, (struct citizen){.person = *person});
    if (model->citizens.count)
        qsort(model->citizens.items, model->citizens.count, sizeof(struct citizen),
              compare_citizens);
}

static void say_where(const struct town *town, const struct turn *turn, const char *doing) {
    const struct run *run = town->rank->context;
    rank_meet(town->rank);
    if (town->rank->index == 0)
        check_context("%s %td (verb %d, part %d, unit %" PRIu64 ") of way %td, on %" PRIu32
                      " ranks, with features %u",
                      doing, turn - run->turns, turn->call.verb, turn->call.part,
                      turn->call.unit.id, run->way - ways, town->rank->count, run->plan->features);
}

static void lead(struct town *town, const struct run *run) {
    struct tape tape = {.room = 16 * run->plan->capacity + 20000};
    tape.births = checked_calloc(tape.room, sizeof *tape.births);
    for (enum actor actor = EARLY; actor <= LATE; actor++)
        tape.rows[actor] = checked_calloc(tape.room, sizeof(weft_unit));
    town->tape = &tape;
    struct model model = {.plan = run->plan, .tape = &tape, .box = run->plan->box};
    struct dice dice = {run->plan->seed};
    for (struct turn *turn = run->turns; turn < run->turns + run->plan->turns; turn++) {
        turn->call = choose_call(run->plan, &dice, model.citizens.count);
        turn->call.unit = choose_target(&model, &dice, true);
        for (size_t i = 0; i < TARGETS; i++)
            turn->call.targets[i] =
                choose_target(&model, &dice, turn->call.verb == STEP || run->plan->wild);
        atomic_store(&tape.birth_count, 0);
        for (enum actor actor = EARLY; actor <= LATE; actor++)
            memset(tape.rows[actor], 0, tape.room * sizeof(weft_unit));
        say_where(town, turn, "turn");
        turn->outcome = take_turn(town, &turn->call);
        if (run->plan->wild)
            take_census(&model, town);
        else
            follow(&model, town, turn);
    }
    town->tape = NULL;
    model_free(&model);
    free(tape.births);
    for (enum actor actor = EARLY; actor <= LATE; actor++) free(tape.rows[actor]);
}

/* Calls that are then undone, in which a system may fail, or one rank run out of memory. */
static void wander(struct town *town, const struct call *like, struct dice *dice) {
    for (int turn = 0; turn < 3; turn++) {
        struct call call = choose_call(town->plan, dice, weft_world_stats(town->world).units);
        memcpy(call.targets, like->targets, sizeof call.targets);
        call.unit = ROLL_AMONG(dice, like->targets);
        town->failing = one_in(dice, 4) ? call.unit.id : WEFT_NO_UNIT;
        const size_t spared = roll_below(dice, 30), refused = one_in(dice, 2) ? 1 : 1000000;
        if (roll_below(dice, UINT64_C(2) * town->rank->count) == town->rank->index)
            ledger_fail(&town->ledger, spared, refused);
        rank_same_status(town->rank, town_call(town, &call));
        ledger_fail(&town->ledger, 0, 0);
        CHECK_OK(weft_world_validate(town->world));
    }
    town->failing = WEFT_NO_UNIT;
    town->call = like;
}

static void leave_and_return(struct town *town, const struct call *like, struct dice *dice) {
    const struct path path = path_of("detour");
    weft_snapshot *snapshot = NULL;
    if (one_in(dice, 2)) {
        snapshot = weft_snapshot_take(town->world);
        CHECK(snapshot, "%s", weft_last_error());
    } else {
        CHECK_OK(weft_save(town->world, path.text));
    }
    if (one_in(dice, 2)) {
        weft_world_destroy(town->world);
        CHECK_OK(town_build(town));
    } else {
        wander(town, like, dice);
    }
    CHECK_OK(snapshot ? weft_snapshot_restore(town->world, snapshot)
                      : weft_load(town->world, path.text, NULL));
    weft_snapshot_destroy(snapshot);
}

static void take_detour(struct town *town, const struct turn *turn, struct dice *dice) {
    const unsigned choice = roll_below(dice, 10);
    /* A measurement is a sync point for links with dead ends, which only a wild town leaves. */
    if (choice > (town->plan->wild ? 1 : 3)) return;
    say_where(town, turn,
              choice == 0   ? "a trim after turn"
              : choice == 1 ? "a return after turn"
                            : "a measure after turn");
    uint64_t total;
    if (choice == 0)
        CHECK_OK(weft_world_trim(town->world));
    else if (choice == 1)
        leave_and_return(town, &turn->call, dice);
    else
        CHECK_OK(town_measure(town, &total));
    CHECK_OK(weft_world_validate(town->world));
    CHECK(weft_world_hash(town->world) == turn->outcome.hash, "a detour changed the hash");
}

static void compare_outcomes(const struct outcome *found, const struct outcome *expected) {
#define SAME(member)                                                                              \
    CHECK(found->member == expected->member,                                                      \
          "`" #member "` is %" PRIu64 ", and was %" PRIu64 " on one process (%s)", found->member, \
          expected->member, found->status ? weft_last_error() : "no error")
    SAME(status);
    SAME(message);
    SAME(answer);
    SAME(units);
    SAME(heard);
    SAME(walked);
    SAME(found);
    SAME(hash);
    SAME(file);
    SAME(applied);
    SAME(skipped);
    SAME(unmatched);
    SAME(shy);
    SAME(fetched);
}

static void repeat(struct town *town, const struct run *run) {
    const struct path path = path_of("half way");
    const struct turn *half_way = run->turns + run->plan->turns / 2;
    struct dice dice = {fold(run->plan->seed, (uint64_t)(run->way - ways))};
    say_where(town, half_way, "the load before turn");
    if (run->way->resumes) CHECK_OK(weft_load(town->world, path.text, NULL));
    for (const struct turn *turn = run->way->resumes ? half_way : run->turns;
         turn < run->turns + run->plan->turns; turn++) {
        say_where(town, turn, "turn");
        if (turn == half_way) CHECK_OK(weft_save(town->world, path.text));
        const struct outcome outcome = take_turn(town, &turn->call);
        compare_outcomes(&outcome, &turn->outcome);
        if (run->way->detours) take_detour(town, turn, &dice);
    }
}

static void run_rank(struct rank *rank) {
    const struct run *run = rank->context;
    const struct path path = path_of("turn");
    const uint64_t chaos = run->way->chaos ? fold(run->plan->seed, rank->count) | 1 : 0;
    struct town town = {.plan = run->plan, .rank = rank, .path = path.text};
    town.pool = weft_pool_create(&(weft_pool_desc){.threads = run->way->threads, .chaos = chaos});
    CHECK(town.pool, "%s", weft_last_error());
    CHECK_OK(town_build(&town));
    (run->way == ways ? lead : repeat)(&town, run);
    weft_world_destroy(town.world);
    weft_pool_destroy(town.pool);
    ledger_check_empty(&town.ledger);
}

static void stress(uint64_t seed) {
    const struct plan plan = plan_make(seed);
    struct run run = {.plan = &plan, .turns = checked_calloc(plan.turns, sizeof *run.turns)};
    files_begin();
    for (run.way = ways; run.way < ways + COUNT_OF(ways); run.way++) {
        on_ranks(run.way->ranks, run_rank, &run);
        CHECK(count_of(&town_notes) == 0, "%td notes were never destroyed",
              (ptrdiff_t)count_of(&town_notes));
    }
    files_end();
    free(run.turns);
}

int main(int argc, char **argv) {
    return seeds_main(argc, argv, stress);
}
