/* A town's systems. model_frame.c has their twins. */
#include "town/town.h"

static const weft_module *type_of(const weft_chunk *chunk, unsigned part) {
    return ((const struct town *)chunk->context)->modules[part];
}

#define READ(part) weft_read_raw(chunk, type_of(chunk, part))
#define WRITE(part) weft_write_raw(chunk, type_of(chunk, part))
#define READ_ENDS(part) weft_read_ends_raw(chunk, type_of(chunk, part))
#define ADD_TO_ENDS(part) weft_add_to_ends_raw(chunk, type_of(chunk, part))
#define PARTIAL(part) weft_partial_raw(chunk, type_of(chunk, part))

static double inexact(uint64_t number) {
    return (double)(number % 1000) / 7;
}

static void stir(const struct town *town, void *noise, size_t row, double amount) {
    set_real(town, noise, row * AXES, real_at(town, noise, row * AXES) / 2 + amount);
}

static void stamp(weft_chunk *chunk) {
    uint64_t(*self)[2] = WRITE(SELF);
    for (size_t i = 0; i < chunk->count; i++) self[i][0] = chunk->units[i];
}

static void drift(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    char *spot = WRITE(SPOT);
    for (size_t i = 0; i < chunk->count; i++, spot += town->modules[SPOT]->size) {
        uint64_t at[AXES];
        town_read(town, SPOT, spot, at);
        rule_drift(town->plan, town->call, chunk->units[i], at);
        town_write(town, SPOT, at, spot);
    }
}

static bool read_offset(weft_chunk *chunk, unsigned end, size_t row, int64_t offset[AXES]) {
    const struct town *town = chunk->context;
    offset[AXES - 1] = 0;
    for (unsigned axis = 0; axis < town->plan->dimensions; axis++) {
        const void *offsets = weft_offset(chunk, end, axis);
        if (!offsets) return false;
        offset[axis] = whole_at(town, offsets, row);
    }
    return true;
}

static void push_apart(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    const void *distance2 = weft_distance2(chunk);
    void *push = weft_push_raw(chunk, type_of(chunk, NOISE));
    for (size_t k = 0; distance2 && push && k < chunk->count; k++)
        set_real(town, push, k, 1 / (3 + real_at(town, distance2, k)));
}

static void touch(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const weft_unit *ids = weft_end_units(chunk);
    const uint64_t *mind = READ_ENDS(MIND);
    uint64_t *value = WRITE(TOUCH), *sum = ADD_TO_ENDS(SUM);
    if (!a || !b || !ids || !mind || !value || !sum) return;
    int64_t offset[AXES] = {0};
    for (size_t k = 0; k < chunk->count && read_offset(chunk, 1, k, offset); k++) {
        value[k] = rule_touch(value[k], offset);
        sum[a[k]] += fold(value[k], mind[b[k]]);
        sum[b[k]] += fold(~value[k], mind[a[k]]);
        if (rule_kills(town->plan, town->call, ids[a[k]], ids[b[k]]))
            weft_cmd_destroy(chunk, ids[b[k]]);
    }
}

static void crowd(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const void *distance2 = weft_distance2(chunk);
    const uint64_t *gauge = READ_ENDS(GAUGE);
    uint64_t *sum = ADD_TO_ENDS(SUM);
    if (!a || !b || !distance2 || !gauge || !sum) return;
    for (size_t k = 0; k < chunk->count; k++) {
        sum[a[k]] += fold((uint64_t)whole_at(town, distance2, k), gauge[b[k]]);
        sum[b[k]] += fold((uint64_t)whole_at(town, distance2, k), gauge[a[k]]);
    }
    push_apart(chunk);
}

static void count_pairs(weft_chunk *chunk) {
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const weft_unit *ids = weft_end_units(chunk);
    uint64_t *total = PARTIAL(TOTAL);
    for (size_t k = 0; a && b && ids && total && k < chunk->count; k++)
        *total += fold(ids[a[k]] + ids[b[k]], ids[a[k]] * ids[b[k]]);
}

static void count_units(weft_chunk *chunk) {
    uint64_t *total = PARTIAL(TOTAL);
    for (size_t i = 0; total && i < chunk->count; i++) *total += fold(chunk->units[i], 0);
}

static void pull(weft_chunk *chunk, enum part link) {
    const weft_unit *ids = weft_end_units(chunk);
    const uint64_t *mind = READ_ENDS(MIND);
    uint64_t *sum = ADD_TO_ENDS(SUM);
    if (!ids || !mind || !sum) return;
    for (size_t k = 0; k < chunk->count; k++) {
        uint64_t digest = chunk->units[k];
        int64_t offset[AXES] = {0};
        for (unsigned end = 0; end < ends_of(link); end++) {
            const uint32_t *at = weft_end(chunk, end);
            if (!at || (end && !read_offset(chunk, end, k, offset))) return;
            const uint64_t *gauge = weft_look_up_raw(chunk, ids[at[k]], type_of(chunk, GAUGE));
            digest = rule_digest(fold(digest, mind[at[k]]), offset);
            digest = fold(digest + weft_exists(chunk, ids[at[k]]), gauge ? *gauge : 1);
            sum[at[k]] += digest;
        }
    }
    push_apart(chunk);
}

static void pull_ties(weft_chunk *chunk) {
    pull(chunk, TIE);
}

static void pull_hinges(weft_chunk *chunk) {
    pull(chunk, HINGE);
}

static void count_linked(weft_chunk *chunk, enum part link) {
    uint64_t *sum = WRITE(SUM);
    void *noise = WRITE(NOISE);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count = 0;
        const weft_unit *ids =
            weft_linked_raw(chunk, chunk->units[i], type_of(chunk, link), &count);
        for (size_t k = 0; k < count; k++) {
            sum[i] += fold(ids[k], link);
            stir(chunk->context, noise, i, inexact(ids[k]));
        }
    }
}

static void count_ties(weft_chunk *chunk) {
    count_linked(chunk, TIE);
}

static void count_children(weft_chunk *chunk) {
    count_linked(chunk, PARENT);
}

static void inherit(weft_chunk *chunk) {
    const uint64_t *mind = READ(MIND), *above = READ_ENDS(LINEAGE);
    const uint32_t *parent = weft_end(chunk, 0);
    uint64_t *lineage = WRITE(LINEAGE);
    for (size_t i = 0; above && parent && lineage && i < chunk->count; i++)
        lineage[i] = fold(above[parent[i]], mind[i]);
}

static void reaim_ties(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    weft_unit(*tie)[2] = WRITE(TIE);
    for (size_t i = 0; i < chunk->count; i++)
        if (rule_reaims(town->plan, town->call, chunk->units[i]))
            tie[i][chunk->units[i] % 2] = town->call->targets[chunk->units[i] / 2 % TARGETS].id;
}

static void adopt(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    const uint64_t *self = READ(SELF);
    weft_unit *parent = WRITE(PARENT);
    for (size_t i = 0; i < chunk->count; i++)
        if (rule_reaims(town->plan, town->call, ~chunk->units[i]))
            parent[i] = rule_parent(town->plan, town->call, chunk->units[i], self[2 * i + 1]);
}

static void look_around(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    const char *spot = READ(SPOT);
    uint64_t *sum = WRITE(SUM);
    void *noise = WRITE(NOISE);
    for (size_t i = 0; i < chunk->count; i++, spot += town->modules[SPOT]->size) {
        const weft_neighbours near = weft_near(chunk, town->modules[SIGHT], spot,
                                               (double)town->plan->sight + 0.5, chunk->units[i]);
        for (size_t k = 0; k < near.count; k++) {
            int64_t offset[AXES] = {0};
            for (unsigned axis = 0; axis < town->plan->dimensions; axis++)
                offset[axis] = whole_at(town, near.offset[axis], k);
            sum[i] += rule_digest(near.units[k] + ((const uint64_t *)near.carried)[k], offset);
            stir(town, noise, i, inexact(near.units[k]));
        }
    }
}

static void deposit(weft_chunk *chunk) {
    void *counts = weft_deposit_raw(chunk, type_of(chunk, COUNTS));
    void *haze = weft_deposit_raw(chunk, type_of(chunk, HAZE));
    for (size_t i = 0; counts && haze && i < chunk->count; i++) {
        set_real(chunk->context, counts, i, (double)(chunk->units[i] % 4));
        set_real(chunk->context, haze, i, inexact(chunk->units[i]));
    }
}

static void sample(weft_chunk *chunk) {
    const void *counts = weft_sample_raw(chunk, type_of(chunk, COUNTS));
    const void *haze = weft_sample_raw(chunk, type_of(chunk, HAZE));
    uint64_t *sum = WRITE(SUM);
    void *noise = WRITE(NOISE);
    for (size_t i = 0; counts && haze && i < chunk->count; i++) {
        sum[i] += (uint64_t)whole_at(chunk->context, counts, i);
        stir(chunk->context, noise, i, real_at(chunk->context, haze, i));
    }
}

static uint64_t read_letters(const weft_chunk *chunk, weft_unit unit, uint64_t digest) {
    size_t count = 0;
    const uint64_t *letters = weft_inbox_raw(chunk, unit, type_of(chunk, LETTER), &count);
    for (size_t k = 0; k < count; k++) digest = fold(digest, letters[k]);
    return digest;
}

static void hear(weft_chunk *chunk) {
    const uint64_t news = read_letters(chunk, WEFT_EVERYONE, 0);
    uint64_t *mind = WRITE(MIND);
    for (size_t i = 0; i < chunk->count; i++)
        mind[i] = read_letters(chunk, chunk->units[i], mind[i]) + news;
}

static void wake(weft_chunk *chunk) {
    uint64_t *sum = WRITE(SUM);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count = 0;
        const uint64_t *alarms =
            weft_inbox_raw(chunk, chunk->units[i], type_of(chunk, ALARM), &count);
        CHECK(count > 0, "a unit with no message is picked");
        for (size_t k = 0; k < count; k++) sum[i] += alarms[k];
    }
}

static void watch(weft_chunk *chunk) {
    const uint64_t *gauge = READ(GAUGE);
    uint64_t *sum = WRITE(SUM);
    for (size_t i = 0; i < chunk->count; i++) sum[i] += fold(gauge[i], GAUGE);
}

static void think(weft_chunk *chunk) {
    const struct town *town = chunk->context;
    uint64_t *mind = WRITE(MIND), *sum = WRITE(SUM), *total = PARTIAL(TOTAL);
    double *warmth = PARTIAL(WARMTH);
    Trail *trail = WRITE(TRAIL);
    void *noise = WRITE(NOISE);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_rng rng = weft_rng_for(chunk, chunk->units[i]);
        stir(town, noise, i, weft_rng_uniform(&rng));
        *warmth += real_at(town, noise, i * AXES);
        *total += mind[i] = fold(mind[i], sum[i]);
        sum[i] = 0;
        if (mind[i] % 4 == 0 && weft_chunk_has(chunk, town->modules[GAUGE]))
            *(uint64_t *)weft_write_row_raw(chunk, i, town->modules[GAUGE]) = mind[i];
        if (!trail) continue;
        const size_t length = (trail[i].count + 1) % LONGEST_TRAIL;
        if (weft_list_resize(chunk, WEFT_TYPE(Trail), &trail[i], length) && length)
            trail[i].items[length - 1] = mind[i];
    }
}

static void conform(weft_chunk *chunk) {
    const uint64_t *total = weft_read_resource_raw(chunk, type_of(chunk, TOTAL));
    uint64_t *mind = WRITE(MIND);
    for (size_t i = 0; i < chunk->count; i++) mind[i] += *total;
}

/* Clones a unit, commands the copy, and may clone that too. */
static void run_wild(struct town *town, weft_chunk *chunk, struct call command) {
    if (!town->call->count || command.number % 8) return;
    command.unit.id = weft_cmd_clone(chunk, command.targets[command.number / 8 % TARGETS].id);
    command.number /= 64;
    town_command(town, chunk, &command);
    if (command.number % 2)
        weft_cmd_rename(chunk, weft_cmd_clone(chunk, command.unit.id), town_names[1]);
}

static void act(weft_chunk *chunk, enum actor actor) {
    struct town *town = chunk->context;
    const uint64_t *self = READ(SELF);
    for (size_t i = 0; i < chunk->count; i++) {
        const struct target row = {chunk->units[i], self[2 * i + 1]};
        struct call command;
        if (town->tape) town->tape->rows[actor][chunk->first + i] = row.id;
        if (row.id == town->failing) weft_fail(chunk, "it was told to");
        const bool commands = choose_command(town->plan, town->call, actor, row, &command);
        if (commands) town_command(town, chunk, &command);
        if (commands && town->plan->wild) run_wild(town, chunk, command);
        if (actor == LATE && rule_clones(town->call, row.id))
            town_note_birth(town, town->call->number,
                            weft_cmd_clone(chunk, town->call->targets[1].id));
    }
}

static void act_early(weft_chunk *chunk) {
    act(chunk, EARLY);
}

static void act_late(weft_chunk *chunk) {
    act(chunk, LATE);
}

static void proclaim(weft_chunk *chunk) {
    struct town *town = chunk->context;
    struct call command;
    if (choose_command(town->plan, town->call, HERALD, (struct target){0}, &command))
        town_command(town, chunk, &command);
}

static void govern(weft_world *world, void *context) {
    struct town *town = context;
    struct call call;
    if (!choose_command(town->plan, town->call, MAYOR, (struct target){0}, &call)) return;
    const weft_status status = town_change(town, &call);
    town->answer = fold(town->answer, status);
    if (status == WEFT_NO_MEMORY) weft_world_fail(world, weft_last_error());
}

static void greet(weft_chunk *chunk) {
    struct town *town = chunk->context;
    for (size_t i = 0; i < chunk->count; i++) {
        town->heard += fold(chunk->units[i], true);
        weft_cmd_set(chunk, chunk->units[i], (weft_value){town->modules[GAUGE], &chunk->units[i]});
    }
}

static void mourn(weft_chunk *chunk) {
    struct town *town = chunk->context;
    for (size_t i = 0; i < chunk->count; i++) {
        town->heard += fold(chunk->units[i], false);
        weft_send(chunk, chunk->units[i] - 1, (weft_value){town->modules[ALARM], &chunk->units[i]});
    }
}

struct recipe {
    const char *name;
    void (*run)(weft_chunk *chunk);
    unsigned needs;
    int phase; /* or IN_GROUP */
    struct {
        weft_access access;
        unsigned part;
    } terms[8];
};

enum { IN_GROUP = -1 };

/* clang-format off */
#define T(access, part) {WEFT_ACCESS_##access, part}
#define PULLING(link) {T(LINKS, link), T(READ_ENDS, MIND), T(ADD_TO_ENDS, SUM), T(ADD_TO_ENDS, NOISE), T(LOOK_UP, GAUGE)}

static const struct recipe stamping = {"stamp", stamp, 0, 2, {T(WRITE, SELF), T(MAY_READ, DISABLED)}};

static const struct recipe recipes[] = {
    {"drift", drift, 0, 0, {T(WRITE, SPOT)}},
    {"touch", touch, PAIRS, 0, {T(PAIRS, TOUCH), T(READ_ENDS, MIND), T(ADD_TO_ENDS, SUM)}},
    {"pull ties", pull_ties, LINKS, 0, PULLING(TIE)},
    {"count ties", count_ties, LINKS, 0, {T(WRITE, SUM), T(WRITE, NOISE), T(LOOK_UP, TIE)}},
    {"inherit", inherit, TREES, 0, {T(READ, MIND), T(WRITE, LINEAGE), T(READ_ENDS, LINEAGE)}},
    {"deposit", deposit, MESH, 0, {T(DEPOSIT, COUNTS), T(DEPOSIT, HAZE)}},
    {"sample", sample, MESH, 0, {T(SAMPLE, COUNTS), T(SAMPLE, HAZE), T(WRITE, SUM), T(WRITE, NOISE)}},
    {"wake", wake, 0, 0, {T(WHEN_RECEIVES, ALARM), T(WRITE, SUM)}},
    {"reaim ties", reaim_ties, LINKS, 0, {T(WRITE, TIE)}},
    {"adopt", adopt, TREES, 0, {T(READ, SELF), T(WRITE, PARENT)}},
    {"act early", act_early, 0, 0, {T(READ, SELF)}},
    {"proclaim", proclaim, 0, 0, {{0}}},

    {"look around", look_around, GRID, 2,
     {T(READ, SPOT), T(WITHOUT, PARENT), T(NEAR, SIGHT), T(WRITE, SUM), T(WRITE, NOISE)}},
    {"crowd", crowd, PAIRS, 2,
     {T(PAIRS, CLOSE), T(READ_ENDS, GAUGE), T(ADD_TO_ENDS, SUM), T(ADD_TO_ENDS, NOISE)}},
    {"pull hinges", pull_hinges, LINKS, 2, PULLING(HINGE)},
    {"count children", count_children, TREES, 2, {T(WRITE, SUM), T(WRITE, NOISE), T(LOOK_UP, PARENT)}},
    {"hear", hear, 0, 2, {T(RECEIVE, LETTER), T(WRITE, MIND)}},
    {"watch", watch, 0, 2, {T(WHEN_CHANGED, GAUGE), T(WRITE, SUM), T(MAY_READ, DISABLED)}},
    {"think", think, 0, 2,
     {T(WRITE, MIND), T(WRITE, SUM), T(WRITE, NOISE), T(MAY_WRITE, GAUGE), T(MAY_WRITE, TRAIL),
      T(REDUCE, TOTAL), T(REDUCE, WARMTH)}},
    {"conform", conform, 0, 2, {T(READ_RESOURCE, TOTAL), T(WRITE, MIND)}},
    {"act late", act_late, 0, 2, {T(READ, SELF)}},

    {"run errands", drift, 0, IN_GROUP, {T(WRITE, SPOT)}},
    {"do errands", act_early, 0, IN_GROUP, {T(READ, SELF)}},
};

static const struct recipe measures[] = {
    {"count units", count_units, 0, 0, {T(READ, MIND), T(REDUCE, TOTAL)}},
    {"count pairs", count_pairs, PAIRS, 0, {T(PAIRS, CLOSE), T(REDUCE, TOTAL)}},
};

/* clang-format on */

static weft_system_desc describe(struct town *town, const struct recipe *recipe) {
    void (*const run)(weft_chunk *) = recipe->run;
    weft_system_desc desc = {.name = recipe->name,
                             .run = run,
                             .context = town,
                             .group = recipe->phase == IN_GROUP ? "errands" : NULL,
                             .phase = recipe->phase,
                             .grain = town->plan->grain,
                             .spawns = run == act_early || run == act_late || run == proclaim,
                             .parents_first = run == inherit};
    for (size_t i = 0; recipe->terms[i].access; i++)
        desc.node.terms[i] =
            (weft_term){town->modules[recipe->terms[i].part], recipe->terms[i].access};
    return desc;
}

weft_status town_stamp(struct town *town) {
    const weft_system_desc desc = describe(town, &stamping);
    return weft_run(town->world, &desc);
}

weft_status town_measure(struct town *town, uint64_t *total) {
    const weft_system_desc desc = describe(town, &measures[town->plan->features & PAIRS]);
    return weft_measure(town->world, &desc, town->modules[TOTAL], total);
}

struct scattering {
    const struct town *town;
    weft_unit first;
    size_t count;
};

static void scatter(weft_chunk *chunk) {
    const struct scattering *scattering = chunk->context;
    const struct town *town = scattering->town;
    char *spot = weft_write_raw(chunk, town->modules[SPOT]);
    for (size_t i = 0; i < chunk->count; i++, spot += town->modules[SPOT]->size) {
        uint64_t at[AXES] = {0};
        rule_place(town->plan, chunk->units[i], at);
        if (chunk->units[i] - scattering->first < scattering->count)
            town_write(town, SPOT, at, spot);
    }
}

weft_status town_scatter(struct town *town, weft_unit first, size_t count) {
    struct scattering scattering = {town, first, count};
    return weft_run(town->world,
                    &(weft_system_desc){.name = "scatter",
                                        .run = scatter,
                                        .context = &scattering,
                                        .node = {{{town->modules[SPOT], WEFT_ACCESS_WRITE}}}});
}

static weft_status add_pairs(struct town *town) {
    const struct plan *plan = town->plan;
    const weft_pairs_desc touching = {.pairs = town->modules[TOUCH],
                                      .range = (double)plan->touch_range,
                                      .radius = town->modules[RADIUS],
                                      .skin = plan->skin};
    const weft_pairs_desc close = {.pairs = town->modules[CLOSE],
                                   .range = (double)plan->close_range,
                                   .members = {{{town->modules[SHY], WEFT_ACCESS_WITHOUT}}},
                                   .skin = plan->skin};
    const weft_status status = weft_pairs_add(town->world, &touching);
    return status == WEFT_OK ? weft_pairs_add(town->world, &close) : status;
}

static weft_status add_meshes(struct town *town) {
    weft_mesh_desc desc = {.mesh = town->modules[COUNTS], .width = 1};
    for (unsigned axis = 0; axis < town->plan->dimensions; axis++)
        desc.nodes[axis] = town->plan->nodes[axis];
    const weft_status status = weft_mesh_add(town->world, &desc);
    desc.mesh = town->modules[HAZE];
    desc.width = 2 + town->plan->seed % 2;
    return status == WEFT_OK ? weft_mesh_add(town->world, &desc) : status;
}

static weft_status add_grid(struct town *town) {
    return weft_grid_add(town->world, &(weft_grid_desc){.grid = town->modules[SIGHT],
                                                        .carry = town->modules[MIND],
                                                        .radius = (double)town->plan->sight + 0.5,
                                                        .phase = 2});
}

static weft_status add_observer(struct town *town) {
    weft_family *shy =
        weft_family_get(town->world, &(weft_node){{{town->modules[SHY], WEFT_ACCESS_WITH}}});
    const weft_observer_desc desc = {.entered = greet, .left = mourn, .context = town};
    return shy && weft_observer_add(shy, &desc) ? WEFT_OK : weft_last_status();
}

weft_status town_add_systems(struct town *town) {
    const unsigned features = town->plan->features;
    weft_system_desc desc = {.name = "govern", .exclusive = govern, .context = town, .phase = 1};
    weft_status status = weft_system_add(town->world, &desc);
    desc = describe(town, &stamping);
    if (status == WEFT_OK) status = weft_system_add(town->world, &desc);
    if (status == WEFT_OK && features & PAIRS) status = add_pairs(town);
    if (status == WEFT_OK && features & MESH) status = add_meshes(town);
    if (status == WEFT_OK && features & GRID) status = add_grid(town);
    if (status == WEFT_OK && features & OBSERVER) status = add_observer(town);
    for (size_t i = 0; i < COUNT_OF(recipes) && status == WEFT_OK; i++) {
        desc = describe(town, &recipes[i]);
        if (!(recipes[i].needs & ~features)) status = weft_system_add(town->world, &desc);
    }
    return status;
}
