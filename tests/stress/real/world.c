/* Building a world from the plan. */
#include "real/real.h"

#include "harness/check.h"

#include <string.h>

static const char *const group_names[GROUPS] = {NULL, "1", "02"}; /* as `label` gives them */

weft_node real_node(const struct plan *plan, const struct actor *actor) {
    weft_node node = {0};
    for (unsigned i = 0; i < actor->term_count; i++)
        node.terms[i] =
            (weft_term){&plan->types[actor->terms[i].type].module, actor->terms[i].access};
    return node;
}

static void note_release(void *agent) {
    struct real *real = ((struct agent *)agent)->real;
    CHECK(real->unreleased-- > 0, "a system is released twice");
}

weft_system_desc real_system(struct real *real, unsigned index) {
    const struct actor *actor = &real->plan->actors[index];
    return (weft_system_desc){.name = actor->name,
                              .node = real_node(real->plan, actor),
                              .run = actor->role == ROLE_SYSTEM ? real_run_rows : NULL,
                              .exclusive =
                                  actor->role == ROLE_EXCLUSIVE ? real_run_exclusive : NULL,
                              .context = &real->agents[index],
                              .release = actor->role == ROLE_START ? NULL : note_release,
                              .group = group_names[actor->group],
                              .phase = actor->phase,
                              .priority = actor->priority,
                              .every = actor->every,
                              .grain = actor->grain,
                              .spawns = actor->spawns,
                              .serial = actor->serial};
}

static weft_status add_grid(const struct real *real, const struct actor *actor) {
    const struct plan *plan = real->plan;
    weft_grid_desc desc = {
        .grid = &plan->types[GRID].module,
        .position = &plan->types[PLACE].module,
        .kind = plan->types[PLACE].coordinate,
        .dimensions = plan->grid.dimensions,
        .carry = plan->grid.carry == GRID ? NULL : &plan->types[plan->grid.carry].module,
        .members = real_node(plan, actor),
        .radius = GRID_RADIUS * PLACE_STEP,
        .group = group_names[actor->group],
        .phase = actor->phase,
        .priority = actor->priority,
        .every = actor->every};
    for (unsigned axis = 0; axis < AXES; axis++)
        desc.period[axis] = (double)plan->grid.period[axis] * PLACE_STEP;
    return weft_grid_add(real->world, &desc);
}

static weft_status add_observer(const struct real *real, struct agent *agent) {
    const weft_node node = real_node(real->plan, agent->actor);
    const weft_observer_desc desc = {agent->actor->name, real_entered, real_left, agent};
    agent->observer = weft_observer_add(weft_family_get(real->world, &node), &desc);
    return agent->observer ? WEFT_OK : weft_last_status();
}

static weft_status install(struct real *real, unsigned index) {
    const struct actor *actor = &real->plan->actors[index];
    if (actor->role == ROLE_GRID) return add_grid(real, actor);
    if (actor->role == ROLE_OBSERVER) return add_observer(real, &real->agents[index]);
    if (actor->role == ROLE_START)
        return weft_world_learn(real->world, &real->plan->types[index].module);
    const weft_system_desc desc = real_system(real, index);
    const weft_status status = weft_system_add(real->world, &desc);
    real->unreleased += status == WEFT_OK;
    return status;
}

weft_status real_add(struct real *real, unsigned actor) {
    const weft_status status = install(real, actor);
    if (status == WEFT_OK) real->added[real->added_count++] = actor;
    return status;
}

weft_status real_remove(struct real *real, unsigned actor) {
    struct agent *agent = &real->agents[actor];
    const weft_status status = agent->observer
                                   ? weft_observer_remove(agent->observer)
                                   : weft_system_remove(real->world, agent->actor->name);
    agent->observer = NULL;
    unsigned kept = 0;
    for (unsigned i = 0; i < real->added_count; i++)
        if (real->added[i] != actor) real->added[kept++] = real->added[i];
    real->added_count = kept;
    return status;
}

static void add_states(const struct real *real, unsigned state) {
    const struct plan *plan = real->plan;
    struct arguments given = {.count = 0};
    for (unsigned type = 0; type < UNIT_TYPES; type++)
        if (plan->states[state].types & BIT(type))
            arguments_add(&given, &plan->types[type], &plan->states[state].numbers[type]);
    CHECK_OK(weft_state_add_values(real->world, label(state), given.values, given.count));
    arguments_release(&given);

    const char *systems[MAX_SYSTEMS];
    size_t count = 0;
    for (unsigned i = 0; i < plan->system_count; i++)
        if (plan->world_states[state] & BIT(i)) systems[count++] = plan->actors[i].name;
    CHECK_OK(weft_world_state_add(real->world, label(state), systems, count));
}

static void look_on(weft_chunk *chunk) {
    const struct type *type = chunk->context;
    const char *column = weft_read_raw(chunk, &type->module);
    for (size_t row = 0; row < chunk->count; row++)
        value_read(type, column + row * type->module.size);
}

/* It alters the passes and the waits between them, and must alter nothing else. */
static void add_bystander(const struct real *real) {
    struct dice dice = {fold(real->plan->seed, real->variant.threads)};
    struct type *type = &real->plan->types[plan_valued_type(real->plan, &dice)];
    const weft_module *other = &real->plan->types[roll_below(&dice, UNIT_TYPES)].module;
    CHECK_OK(weft_system_add(real->world,
                             &(weft_system_desc){.name = "bystander",
                                                 .node = {{{&type->module, WEFT_ACCESS_READ},
                                                           {other, WEFT_ACCESS_LOOK_UP}}},
                                                 .run = look_on,
                                                 .context = type,
                                                 .phase = (int)roll_below(&dice, 2) - 1}));
}

static bool has_access(const struct actor *actor, weft_access access) {
    for (unsigned i = 0; i < actor->term_count; i++)
        if (actor->terms[i].access == access) return true;
    return false;
}

/* Plans are random, so some do what a notice is there for. They may search a grid too early, have
 * two totals in one group, or keep bytes outside a module's fields. */
static bool may_deserve(const struct plan *plan, const char *notice) {
    char words[64];
    for (const struct type *type = plan->types; type < plan->types + TYPES; type++) {
        snprintf(words, sizeof words, "module %s has a member", type->name);
        if (strstr(notice, words)) return type->padding >= type->module.align;
    }
    for (const struct actor *actor = plan->actors; actor < plan->actors + ACTORS; actor++) {
        snprintf(words, sizeof words, "\"%s\" searches grid", actor->name);
        if (strstr(notice, words)) return true;
        snprintf(words, sizeof words, "\"%s\" replaces another", actor->name);
        for (unsigned i = 0; strstr(notice, words) && i < plan->system_count; i++)
            if (i != actor->index && plan->actors[i].group == actor->group &&
                has_access(&plan->actors[i], WEFT_ACCESS_REDUCE))
                return true;
    }
    return false;
}

/* The model checks every status. */
static void check_log_line(weft_status status, const char *message, void *plan) {
    CHECK(status != WEFT_OK || may_deserve(plan, message), "a needless notice: %s", message);
    CHECK(status != WEFT_UNDECLARED && status != WEFT_CORRUPT, "%s", message);
}

weft_world *real_rebuild(struct real *real) {
    weft_world *old = real->world;
    for (unsigned i = MAX_SYSTEMS; i < ACTORS; i++)
        if (real->agents[i].observer) CHECK_OK(weft_observer_remove(real->agents[i].observer));

    /* What is loaded into a later world brings the right dt and seed. */
    real->world = weft_world_create(&(weft_world_desc){.dt = old ? 1 : real->plan->dt,
                                                       .seed = old ? 0 : real->plan->seed,
                                                       .pool = real->pool,
                                                       .allocator = ledger_allocator(&real->ledger),
                                                       .log = check_log_line,
                                                       .log_context = real->plan});
    CHECK(real->world, "%s", weft_last_error());
    real->everything = weft_family_get(real->world, NULL);
    for (unsigned i = 0; i < real->added_count; i++) CHECK_OK(install(real, real->added[i]));
    if (real->variant.detours) add_bystander(real);
    for (unsigned state = 1; state < STATES; state++) add_states(real, state);
    return old;
}

static void give_start(struct real *real, unsigned index) {
    weft_system_desc *desc = &real->agents[index].start_desc;
    *desc = real_system(real, index);
    desc->name = NULL;
    /* The first term, which writes the module, goes without saying. */
    memmove(desc->node.terms, desc->node.terms + 1, MAX_TERMS * sizeof(weft_term));
    real->plan->types[index].module.start = real_run_rows;
    real->plan->types[index].module.start_desc = desc;
}

void real_open(struct real *real) {
    const struct variant variant = real->variant;
    real->stepping_thread = pthread_self();
    real->pool = weft_pool_create(&(weft_pool_desc){
        .threads = variant.threads,
        .chaos = variant.chaos ? fold(real->plan->seed, variant.threads) | 1 : 0});
    CHECK(real->pool, "%s", weft_last_error());
    for (unsigned i = 0; i < ACTORS; i++) {
        real->agents[i] = (struct agent){.real = real, .actor = &real->plan->actors[i]};
        if (real->plan->actors[i].role == ROLE_START) give_start(real, i);
        if (i < real->plan->system_count) real->added[real->added_count++] = i;
    }
    real_rebuild(real);
}

void real_close(struct real *real) {
    weft_world_destroy(real->world);
    weft_pool_destroy(real->pool);
    ledger_check_empty(&real->ledger);
    CHECK(real->unreleased == 0, "%zu systems were never released", real->unreleased);
    CHECK(owners_alive() == 0, "%zu values were never destroyed", owners_alive());
}
