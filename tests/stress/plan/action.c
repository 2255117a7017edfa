#include "plan/action.h"

#include <weft/messages.h>

bool action_takes_default(const struct action *action, unsigned type) {
    return fold(action->number, type) % 5 == 0;
}

uint64_t action_number(const struct plan *plan, const struct action *action, unsigned type) {
    if (action_takes_default(action, type)) return plan->types[type].initial;
    return type_fit(&plan->types[type], fold(action->number, type));
}

double action_dt(const struct action *action) {
    return (double)(action->number % 3) / 8;
}

const char *verb_name(enum verb verb) {
    static const char *const names[] = {"spawn",         "destroy",       "add",
                                        "set",           "remove",        "rename",
                                        "state_set",     "post",          "unit_create",
                                        "clone",         "get",           "family_next",
                                        "destroy_all",   "resource_set",  "family_sort",
                                        "grid_sort",     "run",           "run_group",
                                        "system_enable", "system_enable", "world_state_set",
                                        "system_add",    "system_remove", "observer_add or _remove",
                                        "step",          "advance",       "play"};
    _Static_assert(sizeof names / sizeof *names == PLAY + 1, "a name for each verb");
    return names[verb];
}

/* Fills in what the verbs on units need. */
static struct action on_a_unit(const struct scene *scene, enum verb verb, struct dice *dice) {
    struct action action = {.verb = verb, .count = 1, .unit = ROLL_AMONG(dice, scene->roster)};
    action.number = roll(dice);
    action.type = roll_below(dice, UNIT_TYPES);
    if (verb == SPAWN) {
        /* A few kinds of unit, so that some tables are large, and now and then any kind. */
        struct dice kind = {one_in(dice, 8) ? roll(dice) : scene->plan->seed + roll_below(dice, 4)};
        action.types = one_in(dice, 32) ? 0 : roll_types(&kind, 2);
    }
    if (verb == RENAME || verb == CREATE) action.which = roll_below(dice, NAMES);
    if (verb == SET_STATE) action.which = roll_below(dice, STATES);
    if (verb == SEND) action.type = plan_plain_type(scene->plan, dice);
    if (verb == SEND && one_in(dice, 8)) action.unit = WEFT_EVERYONE;
    return action;
}

struct action choose_command(const struct scene *scene, const struct actor *actor,
                             struct dice *dice, weft_unit own, weft_unit child) {
    static const enum verb verbs[] = {DESTROY, DESTROY, ADD,    ADD,       SET,  SET,
                                      REMOVE,  REMOVE,  RENAME, SET_STATE, SEND, SEND};
    struct dice habit = {actor->habit};
    struct dice *choices = actor->habit ? &habit : dice;
    const enum verb verb = actor->spawns && one_in(choices, 3) ? SPAWN : ROLL_AMONG(choices, verbs);
    struct action action = on_a_unit(scene, verb, choices);
    action.number = roll(dice);
    if (actor->habit || one_in(dice, 2)) action.unit = own;
    if (child && one_in(dice, 2)) action.unit = child;
    return action;
}

static enum verb choose_verb(struct dice *dice) {
    static const enum verb common[] = {SPAWN,        SPAWN,     DESTROY,   ADD,      SET,   REMOVE,
                                       RENAME,       SET_STATE, SEND,      CREATE,   CLONE, POKE,
                                       SET_RESOURCE, RUN,       RUN_GROUP, RUN_GROUP};
    static const enum verb rare[] = {SWEEP,          SORT,       SORT,          GRID_SORT,
                                     ENABLE,         ENABLE,     DISABLE,       SET_WORLD_STATE,
                                     ADD_SYSTEM,     ADD_SYSTEM, REMOVE_SYSTEM, TOGGLE_OBSERVER,
                                     TOGGLE_OBSERVER};
    if (one_in(dice, 100)) return DESTROY_ALL;
    return one_in(dice, 2) ? ROLL_AMONG(dice, common) : ROLL_AMONG(dice, rare);
}

static bool is_allowed(const struct scene *scene, const struct actor *caller,
                       const struct action *action) {
    if (action->verb == RUN_GROUP) return !caller || action->which > caller->group;
    if (action->verb == TOGGLE_OBSERVER) return !scene->steady;
    if (action->verb != RUN && action->verb != ADD_SYSTEM && action->verb != REMOVE_SYSTEM)
        return true;
    /* The model keeps one inbox for each actor, so a receiver may not run in two guises at once. */
    const struct actor *actor = &scene->plan->actors[action->which];
    if (action->verb == RUN) return actor->role == ROLE_SYSTEM && !actor->receives;
    return actor->removable && !scene->steady && !(caller && actor->receives);
}

static struct action any_call(const struct scene *scene, enum verb verb, struct dice *dice,
                              size_t population) {
    const struct plan *plan = scene->plan;
    struct action action = on_a_unit(scene, verb, dice);
    switch (verb) {
    case SPAWN:
    case CLONE:
        if (population < plan->capacity) action.count += roll_below(dice, plan->capacity / 2);
        break;
    case POKE:
    case SWEEP:
    case SORT: action.type = plan_valued_type(plan, dice); break;
    case SET_RESOURCE: action.type = roll_below(dice, GRID); break;
    case RUN_GROUP: action.which = 1 + roll_below(dice, GROUPS - 1); break;
    case SET_STATE:
    case SET_WORLD_STATE: action.which = roll_below(dice, STATES + 1); break; /* one is unknown */
    case TOGGLE_OBSERVER: action.which = MAX_SYSTEMS + roll_below(dice, OBSERVERS); break;
    case RUN:
    case ENABLE:
    case DISABLE:
    case ADD_SYSTEM:
    case REMOVE_SYSTEM: action.which = roll_below(dice, plan->system_count); break;
    case ADVANCE:
    case PLAY: action.count = 1 + roll_below(dice, 2); break;
    default: break;
    }
    return action;
}

struct action choose_call(const struct scene *scene, const struct actor *caller, struct dice *dice,
                          size_t population) {
    static const enum verb frames[] = {STEP, STEP, STEP, STEP, STEP, STEP, ADVANCE, PLAY};
    if (!caller && population <= scene->plan->capacity / 3 && !one_in(dice, 4))
        return any_call(scene, SPAWN, dice, population);
    if (!caller && one_in(dice, 2))
        return any_call(scene, ROLL_AMONG(dice, frames), dice, population);
    for (;;) {
        const struct action action = any_call(scene, choose_verb(dice), dice, population);
        if (is_allowed(scene, caller, &action)) return action;
    }
}
