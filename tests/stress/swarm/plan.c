#include "swarm/plan.h"

enum { LEAST_EDGE = 161 /* over twice the longest reach of a pair */ };

/* For about one mote in each cube of `spacing`. */
static int64_t edge_for(const struct swarm_plan *plan, int64_t spacing) {
    int64_t side = 1;
    while ((size_t)(side * side * (plan->dimensions == 3 ? side : 1)) < plan->capacity) side++;
    return (side * spacing > LEAST_EDGE ? side * spacing : LEAST_EDGE) | 1;
}

struct swarm_plan swarm_plan_make(uint64_t seed) {
    static const size_t capacities[] = {6, 40, 150, 400}, grains[] = {0, 0, 4, 64};
    static const unsigned calms[] = {1, 3, 1000}, rarities[] = {8, 100, 1000};
    static const double skins[] = {0, 0, 3, 40};
    struct dice dice = {fold(seed, 1)};
    const bool large = seed % 25 == 0; /* enough for Weft to reorder the rows */
    struct swarm_plan plan = {.seed = seed, .turns = large ? 30 : 80};
    plan.capacity = large ? 12000 : ROLL_AMONG(&dice, capacities);
    plan.narrow = one_in(&dice, 2);
    plan.dimensions = 2 + roll_below(&dice, 2);
    const int64_t edge = edge_for(&plan, 16 + roll_below(&dice, 8));
    for (unsigned axis = 0; axis < SWARM_AXES; axis++) plan.nodes[axis] = 1;
    for (unsigned axis = 0; axis < plan.dimensions; axis++) {
        plan.wraps[axis] = !one_in(&dice, 3);
        plan.box.low[axis] = (int64_t)roll_below(&dice, 200) - 100;
        plan.box.edge[axis] = edge + 2 * (int64_t)roll_below(&dice, 8);
        plan.nodes[axis] = 1 + roll_below(&dice, MOST_NODES);
    }
    plan.radii = one_in(&dice, 2);
    plan.touch_range = plan.radii && one_in(&dice, 2) ? 0 : 8 + roll_below(&dice, 25);
    plan.close_range = 8 + roll_below(&dice, large ? 16 : 72);
    plan.skin = ROLL_AMONG(&dice, skins);
    plan.grain = ROLL_AMONG(&dice, grains);
    plan.width = 1 + roll_below(&dice, 3);
    plan.reads_sums = one_in(&dice, 2);
    plan.calm = ROLL_AMONG(&dice, calms);
    plan.rarity = large ? 1000 : ROLL_AMONG(&dice, rarities);
    return plan;
}

static enum part choose_part(enum swarm_verb verb, struct dice *dice) {
    static const enum part parts[] = {SPOT, RADIUS, TIE, TIE, HINGE, HINGE, SUM, SHY, SHY};
    const enum part part = ROLL_AMONG(dice, parts);
    return verb == SWARM_POKE && part == SHY ? TIE : part;
}

struct swarm_call swarm_choose_call(const struct swarm_plan *plan, struct dice *dice,
                                    size_t population) {
    static const enum swarm_verb verbs[] = {
        SWARM_SPAWN,  SWARM_SPAWN,  SWARM_DESTROY, SWARM_DESTROY, SWARM_SET,
        SWARM_SET,    SWARM_REMOVE, SWARM_POKE,    SWARM_CLONE,   SWARM_RESIZE,
        SWARM_SET_DT, SWARM_SORT,   SWARM_MEASURE, SWARM_MEASURE};
    struct swarm_call call = {.verb = one_in(dice, 2) ? SWARM_STEP : ROLL_AMONG(dice, verbs)};
    call.count = 1 + roll_below(dice, 3);
    if (one_in(dice, 150)) call.verb = SWARM_DESTROY_ALL;
    if (population <= plan->capacity / 3 && !one_in(dice, 4)) {
        call.verb = SWARM_SPAWN;
        call.count = plan->capacity * 2 / 3;
    }
    call.part = choose_part(call.verb, dice);
    call.number = roll(dice);
    return call;
}

bool swarm_choose_command(const struct swarm_plan *plan, const struct swarm_call *step,
                          weft_unit unit, struct swarm_call *command) {
    struct dice dice = {fold(step->number, unit)};
    if (!one_in(&dice, plan->rarity)) return false;
    *command = *step;
    command->verb = (enum swarm_verb)roll_below(&dice, SWARM_REMOVE + 1);
    command->unit = unit;
    command->part = choose_part(command->verb, &dice);
    command->count = 1;
    command->number = roll(&dice);
    command->targets[0] = unit;
    return true;
}

/* Some lie outside the box, by whole periods if it wraps. */
static int64_t choose_coordinate(const struct swarm_plan *plan, unsigned axis, struct dice *dice) {
    const int64_t edge = plan->box.edge[axis];
    const int64_t inside = plan->box.low[axis] + roll_below(dice, (uint64_t)edge);
    if (!one_in(dice, 8)) return inside;
    return inside + ((int64_t)roll_below(dice, 7) - 3) * (plan->wraps[axis] ? edge : 20);
}

struct mote swarm_values(const struct swarm_plan *plan, const struct swarm_call *call,
                         size_t index) {
    struct dice dice = {fold(call->number, index)};
    struct mote mote = {.alive = true};
    for (enum part part = 0; part < PARTS; part++)
        mote.has[part] = part < TIE ? !one_in(&dice, 12) : one_in(&dice, part == TIE ? 3 : 10);
    for (unsigned axis = 0; axis < plan->dimensions; axis++)
        mote.at[axis] = choose_coordinate(plan, axis, &dice);
    mote.radius = roll_below(&dice, one_in(&dice, 8) ? MOST_RADIUS + 1 : MOST_RADIUS / 2);
    mote.sum = roll(&dice);
    for (size_t end = 0; end < 2; end++) mote.tie[end] = ROLL_AMONG(&dice, call->targets);
    for (size_t end = 0; end < 3; end++) mote.hinge[end] = ROLL_AMONG(&dice, call->targets);
    return mote;
}

/* Mostly so little that the lists of pairs can last. */
struct swarm_box swarm_box_of(const struct swarm_plan *plan, const struct swarm_call *call) {
    struct dice dice = {call->number};
    struct swarm_box box = plan->box;
    const unsigned most = one_in(&dice, 4) ? 40 : 2;
    for (unsigned axis = 0; axis < plan->dimensions; axis++) {
        box.low[axis] -= roll_below(&dice, most);
        box.edge[axis] += 2 * (int64_t)roll_below(&dice, most);
    }
    return box;
}
