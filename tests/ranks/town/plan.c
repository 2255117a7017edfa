#include "town/plan.h"

#include <string.h>

enum { MOST_RADIUS = 6, LEAST_EDGE = 41, LARGE_EVERY = 25 };

struct plan plan_make(uint64_t seed) {
    static const unsigned cuts[] = {1, 2, 2, 3, 3, 4, 7}, rarities[] = {3, 10, 40, 1000};
    static const unsigned jumpinesses[] = {0, 0, 4, 100};
    static const size_t capacities[] = {6, 40, 150, 300}, grains[] = {0, 0, 4, 64};
    struct dice dice = {fold(seed, 0x70)};
    const bool large = seed % LARGE_EVERY == 0;
    struct plan plan = {.seed = seed, .turns = large ? 24 : 60};
    plan.capacity = large ? 5000 : ROLL_AMONG(&dice, capacities);
    plan.grain = ROLL_AMONG(&dice, grains);
    plan.features = roll_below(&dice, ALL + 1);
    plan.features |= large ? PAIRS : roll_below(&dice, ALL + 1);
    plan.dimensions = 2 + roll_below(&dice, 2);
    plan.narrow = one_in(&dice, 2);
    for (unsigned axis = 0; axis < AXES; axis++) plan.nodes[axis] = 1;
    for (unsigned axis = 0; axis < plan.dimensions; axis++) {
        plan.regions[axis] = large ? 1 + (axis < 2) : ROLL_AMONG(&dice, cuts);
        plan.wraps[axis] = !one_in(&dice, 3);
        plan.box.low[axis] = (int64_t)roll_below(&dice, 60) - 40;
        plan.box.edge[axis] = LEAST_EDGE + 2 * (int64_t)roll_below(&dice, 30);
        if (large) plan.box.edge[axis] += plan.dimensions == 2 ? 500 : 80;
        plan.nodes[axis] = 1 + roll_below(&dice, MOST_NODES);
    }
    plan.touch_range = roll_below(&dice, 7);
    plan.close_range = 1 + roll_below(&dice, 14);
    plan.sight = 1 + roll_below(&dice, 18);
    plan.skin = one_in(&dice, 2) ? 0 : 1 + roll_below(&dice, 8);
    plan.calm = 1 + roll_below(&dice, 4);
    plan.jumpiness = ROLL_AMONG(&dice, jumpinesses);
    plan.rarity = ROLL_AMONG(&dice, rarities);
    plan.wild = seed % 4 == 0 && !large;
    if (plan.wild) plan.features |= TREES;
    return plan;
}

static bool is_in_use(const struct plan *plan, enum part part) {
    if (part == TIE || part == HINGE) return plan->features & LINKS;
    return part != PARENT || plan->features & TREES;
}

static enum part choose_part(const struct plan *plan, struct dice *dice) {
    const enum part part = SPOT + roll_below(dice, MOOD - SPOT);
    return is_in_use(plan, part) ? part : SPOT;
}

struct call choose_call(const struct plan *plan, struct dice *dice, size_t population) {
    struct call call = {.verb = one_in(dice, 2) ? STEP : roll_below(dice, STEP)};
    call.part = choose_part(plan, dice);
    call.number = roll(dice);
    call.count = population < plan->capacity ? 1 + roll_below(dice, MOST_COPIES) : 0;
    if (call.verb == DESTROY_ALL && !one_in(dice, 4)) call.verb = SAVE;
    if (population < plan->capacity / 2 && one_in(dice, 2)) call.verb = POPULATE;
    if (call.verb == POPULATE && call.count) call.count = 1 + plan->capacity / 6;
    if (!call.count && (call.verb == SPAWN || call.verb == CLONE || call.verb == POPULATE))
        call.verb = STEP;
    return call;
}

bool choose_command(const struct plan *plan, const struct call *step, enum actor actor,
                    struct target row, struct call *command) {
    struct dice dice = {fold(fold(step->number, actor), row.id)};
    if (!one_in(&dice, row.id ? plan->rarity : 1 + plan->rarity / 20)) return false;
    *command = *step;
    command->verb = roll_below(&dice, actor == MAYOR ? CLONE : RESIZE);
    command->part = choose_part(plan, &dice);
    command->number = roll(&dice);
    command->count = 1 + roll_below(&dice, MOST_COPIES);
    command->unit = row.id && one_in(&dice, 2) ? row : ROLL_AMONG(&dice, step->targets);
    if (command->verb == SPAWN && !step->count) command->verb = DESTROY;
    return true;
}

/* Mostly in the box, and now and then a few boxes away. */
void rule_place(const struct plan *plan, uint64_t number, uint64_t *at) {
    struct dice dice = {number};
    for (unsigned axis = 0; axis < plan->dimensions; axis++) {
        const int64_t edge = plan->box.edge[axis];
        const int64_t boxes = one_in(&dice, 12) ? (int64_t)roll_below(&dice, 7) - 3 : 0;
        at[axis] =
            (uint64_t)(plan->box.low[axis] + roll_below(&dice, (uint64_t)edge) + boxes * edge);
    }
}

void rule_drift(const struct plan *plan, const struct call *step, weft_unit unit, uint64_t *at) {
    struct dice dice = {fold(step->number, unit)};
    if (!one_in(&dice, plan->calm)) return;
    if (plan->jumpiness && one_in(&dice, plan->jumpiness)) {
        rule_place(plan, roll(&dice), at);
        return;
    }
    for (unsigned axis = 0; axis < plan->dimensions; axis++) at[axis] += fold(unit, axis) % 3 - 1;
}

weft_unit rule_parent(const struct plan *plan, const struct call *call, uint64_t number,
                      uint64_t level) {
    for (size_t i = 0; i < TARGETS / 2; i++) {
        const struct target *target = &call->targets[(number % TARGETS + i) % TARGETS];
        if (target->level < level || plan->wild) return target->id;
    }
    return WEFT_NO_UNIT;
}

static void choose_value(const struct plan *plan, const struct call *call, struct dice *dice,
                         struct person *person, enum part part) {
    uint64_t *value = person->values[part];
    if (part == SPOT) rule_place(plan, roll(dice), value);
    if (part == RADIUS) value[0] = roll_below(dice, MOST_RADIUS + 1);
    if (part == MIND || part == GAUGE || part == NOTE) value[0] = roll(dice);
    if (part == PARENT) value[0] = rule_parent(plan, call, roll(dice), person->values[SELF][1]);
    if (part == TRAIL) value[0] = roll_below(dice, LONGEST_TRAIL);
    for (uint64_t item = 0; part == TRAIL && item < value[0]; item++)
        value[1] = fold(value[1], item);
    for (unsigned end = 0; part != PARENT && end < ends_of(part); end++)
        value[end] = ROLL_AMONG(dice, call->targets).id;
}

struct person values_of(const struct plan *plan, const struct call *call, size_t index) {
    static const unsigned eighths[PARTS] = {
        [SPOT] = 6, [RADIUS] = 6, [GAUGE] = 4,  [TRAIL] = 2, [NOTE] = 2,
        [TIE] = 3,  [HINGE] = 1,  [PARENT] = 3, [SHY] = 2,   [DISABLED] = 1};
    const bool is_born = call->verb == SPAWN || call->verb == POPULATE || call->verb == CREATE;
    struct dice shape = {call->number}, dice = {fold(call->number, index)};
    struct person person = {0};
    person.values[SELF][0] = roll(&dice);
    person.values[SELF][1] = is_born ? roll_below(&dice, LEVELS) : call->unit.level;
    for (enum part part = SELF; part < PARTS; part++) {
        const unsigned dilution = call->verb == POPULATE && part >= HINGE ? 3 : 1;
        const bool is_drawn = roll_below(&shape, UINT64_C(8) * dilution) < eighths[part];
        person.has[part] =
            !is_born ? part == call->part : part < SPOT || (is_drawn && is_in_use(plan, part));
        if (person.has[part]) choose_value(plan, call, &dice, &person, part);
    }
    return person;
}

struct box box_of(const struct plan *plan, const struct call *call) {
    struct dice dice = {call->number};
    struct box box = plan->box;
    for (unsigned axis = 0; axis < plan->dimensions; axis++) {
        box.low[axis] -= roll_below(&dice, 10);
        box.edge[axis] += 2 * (int64_t)roll_below(&dice, 12);
    }
    return box;
}
