#include "plan/plan.h"

#include "harness/check.h"

#include <stdio.h>

enum { LARGE_EVERY = 25 }; /* seeds. Large worlds are slow, but only they reach some code. */

static unsigned type_unless(const struct plan *plan, struct dice *dice, enum form form) {
    const unsigned type = roll_below(dice, UNIT_TYPES);
    return plan->types[type].form == form ? PLACE : type;
}

unsigned plan_plain_type(const struct plan *plan, struct dice *dice) {
    const unsigned type = roll_below(dice, 3); /* few, so that senders and receivers meet */
    return plan->types[type].form == FORM_OWNER ? PLACE : type;
}

unsigned plan_valued_type(const struct plan *plan, struct dice *dice) {
    return type_unless(plan, dice, FORM_TAG);
}

uint32_t roll_types(struct dice *dice, unsigned rarity) {
    uint32_t types = 0;
    for (unsigned type = 0; type < UNIT_TYPES; type++)
        if (one_in(dice, rarity)) types |= BIT(type);
    return types;
}

/* A node type may name a module once for each of these purposes. */
static weft_access purpose(weft_access access) {
    if (access <= WEFT_ACCESS_WITHOUT) return WEFT_ACCESS_READ;
    const bool resource = access >= WEFT_ACCESS_READ_RESOURCE && access <= WEFT_ACCESS_REDUCE;
    return resource ? WEFT_ACCESS_READ_RESOURCE : access;
}

static void add_term(struct actor *actor, unsigned type, weft_access access) {
    for (unsigned i = 0; i < actor->term_count; i++) {
        const struct term old = actor->terms[i];
        if (old.type != type) continue;
        if (purpose(old.access) == purpose(access)) return;
        if (access == WEFT_ACCESS_LOOK_UP &&
            (old.access == WEFT_ACCESS_WRITE || old.access == WEFT_ACCESS_MAY_WRITE))
            actor->serial = true;
    }
    actor->terms[actor->term_count++] = (struct term){type, access};
    actor->has_rows |= access <= WEFT_ACCESS_WITHOUT;
    if (access == WEFT_ACCESS_READ || access == WEFT_ACCESS_WRITE || access == WEFT_ACCESS_WITH)
        actor->needs |= BIT(type);
    if (access == WEFT_ACCESS_WITHOUT) actor->shuns |= BIT(type);
    if (access == WEFT_ACCESS_RECEIVE) actor->receives |= BIT(type);
}

static void add_row_terms(struct actor *actor, struct dice *dice, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const weft_access access = (weft_access)(WEFT_ACCESS_READ + roll_below(dice, 6));
        add_term(actor, roll_below(dice, UNIT_TYPES), access);
    }
}

/* Half of a plan's are of one kind, so that its systems often contend for the same thing. */
static void add_other_term(const struct plan *plan, struct actor *actor, struct dice *dice) {
    enum { KINDS = 7 };
    const bool reads = one_in(dice, 2);
    const weft_access read = WEFT_ACCESS_READ_RESOURCE;
    switch (one_in(dice, 2) ? plan->seed % KINDS : roll_below(dice, KINDS)) {
    case 0: add_term(actor, roll_below(dice, 2), reads ? read : WEFT_ACCESS_WRITE_RESOURCE); break;
    case 1: add_term(actor, BOARD, reads ? read : WEFT_ACCESS_FILL_RESOURCE); break;
    case 2: add_term(actor, TALLY, reads ? read : WEFT_ACCESS_REDUCE); break;
    case 3: add_term(actor, GRID, WEFT_ACCESS_NEAR); break;
    case 4: add_term(actor, plan_plain_type(plan, dice), WEFT_ACCESS_RECEIVE); break;
    default: add_term(actor, roll_below(dice, UNIT_TYPES), WEFT_ACCESS_LOOK_UP);
    }
}

static void place_in_schedule(struct actor *actor, struct dice *dice, unsigned phases) {
    actor->phase = (int)roll_below(dice, phases) - 1;
    actor->priority = (int)roll_below(dice, 3) - 1;
    actor->every = one_in(dice, 5) ? roll_below(dice, 4) : 0;
    actor->group = actor->role != ROLE_START && one_in(dice, 3) ? roll_below(dice, GROUPS) : 0;
}

static void give_work(const struct plan *plan, struct actor *actor, struct dice *dice) {
    static const size_t grains[] = {0, 0, 0, 0, 1, 3, 16, 64, 100, 5000};
    static const unsigned rarities[] = {0, 0, 1, 1, 2, 2, 8, 64};
    const bool aloof = one_in(dice, 4); /* it touches little, so the schedule is free to move it */
    if (actor->role == ROLE_START || !one_in(dice, 10))
        add_row_terms(actor, dice, aloof ? 1 : 1 + roll_below(dice, 4));
    for (unsigned i = aloof ? 0 : roll_below(dice, 4); i > 0; i--)
        add_other_term(plan, actor, dice);
    actor->grain = ROLL_AMONG(dice, grains);
    actor->serial |= one_in(dice, plan->seed % 3 ? 12 : 2);
    actor->spawns = one_in(dice, 2);
    actor->rarity = ROLL_AMONG(dice, rarities);
    actor->habit = one_in(dice, 3) ? roll(dice) : 0;
}

static void make_grid(struct plan *plan, struct actor *actor, struct dice *dice) {
    static const int64_t periods[] = {0, 0, 2 * GRID_RADIUS + 1, 21, 75};
    struct grid_plan *grid = &plan->grid;
    actor->role = ROLE_GRID;
    snprintf(actor->name, sizeof actor->name, "%s", plan->types[GRID].name);
    grid->dimensions = 2 + roll_below(dice, 2);
    for (unsigned axis = 0; axis < grid->dimensions; axis++)
        grid->period[axis] = ROLL_AMONG(dice, periods);
    grid->carry = type_unless(plan, dice, FORM_OWNER);
    if (one_in(dice, 3) || plan->types[grid->carry].form == FORM_TAG) grid->carry = GRID;

    const unsigned filter = roll_below(dice, PLACE);
    if (filter != grid->carry && one_in(dice, 2))
        add_term(actor, filter, one_in(dice, 2) ? WEFT_ACCESS_WITH : WEFT_ACCESS_WITHOUT);
    actor->needs |= BIT(PLACE) | (grid->carry == GRID ? 0 : BIT(grid->carry));
}

static void make_system(struct plan *plan, struct actor *actor, struct dice *dice) {
    snprintf(actor->name, sizeof actor->name, "system %u", actor->index);
    const unsigned type = actor->index; /* so no two start the same one */
    if (type < UNIT_TYPES && plan->types[type].form != FORM_TAG && one_in(dice, 5)) {
        actor->role = ROLE_START;
        snprintf(actor->name, sizeof actor->name, "%s", plan->types[type].name);
        add_term(actor, type, WEFT_ACCESS_WRITE);
    } else {
        actor->role = one_in(dice, 7) ? ROLE_EXCLUSIVE : ROLE_SYSTEM;
        actor->removable = one_in(dice, 3);
    }
    if (actor->role != ROLE_EXCLUSIVE) give_work(plan, actor, dice);
}

static void make_observer(struct actor *actor, struct dice *dice) {
    actor->role = ROLE_OBSERVER;
    snprintf(actor->name, sizeof actor->name, "observer %u", actor->index);
    add_row_terms(actor, dice, 1 + roll_below(dice, 3));
    actor->spawns = true;
    actor->rarity = one_in(dice, 3) ? 0 : 16; /* rare enough for the rounds to die out */
}

static void make_states(struct plan *plan, struct dice *dice) {
    const uint32_t common = roll_types(dice, 5);
    for (unsigned i = 1; i < STATES; i++) {
        plan->states[i].types = common | roll_types(dice, 6);
        for (unsigned type = 0; type < UNIT_TYPES; type++)
            plan->states[i].numbers[type] = type_fit(&plan->types[type], roll_below(dice, 2));
        for (unsigned system = 0; system < plan->system_count; system++)
            if (!plan->actors[system].removable && one_in(dice, 5))
                plan->world_states[i] |= BIT(system);
    }
}

struct plan *plan_make(uint64_t seed) {
    static const size_t capacities[] = {8, 40, 40, 150, 150, 150, 600, 600, 600, 2000};
    struct dice dice = {seed};
    struct plan *plan = checked_calloc(1, sizeof *plan);
    plan->seed = seed;
    plan->dt = (1 + roll_below(&dice, 4)) / 64.0;
    plan->capacity = seed % LARGE_EVERY == 0 ? 20000 : ROLL_AMONG(&dice, capacities);
    plan->turns = plan->capacity > 2000 ? 10 : plan->capacity > 150 ? 30 : 60;
    plan->system_count = MAX_SYSTEMS - roll_below(&dice, one_in(&dice, 4) ? MAX_SYSTEMS - 2 : 6);
    types_make(plan->types, &dice);

    const unsigned phases = one_in(&dice, 2) ? 1 : 2 + roll_below(&dice, 2);
    for (unsigned i = 0; i < ACTORS; i++) {
        struct actor *actor = &plan->actors[i];
        actor->index = i;
        if (i == 0) make_grid(plan, actor, &dice);
        if (i > 0 && i < plan->system_count) make_system(plan, actor, &dice);
        if (i < plan->system_count) place_in_schedule(actor, &dice, phases);
        if (i >= MAX_SYSTEMS) make_observer(actor, &dice);
    }
    make_states(plan, &dice);
    return plan;
}
