/* A swarm's systems. model.c has a naive twin of each. When memory runs out, a call may give NULL.
 */
#include "swarm/real.h"

#include "harness/check.h"

#include <math.h>
#include <string.h>

static const weft_module *module(const weft_chunk *chunk, size_t index) {
    return ((const struct swarm *)chunk->context)->modules[index];
}

static size_t read_of_ends(const struct swarm *swarm) {
    return swarm->plan->reads_sums ? SUM : SEEN;
}

static void offset_of(weft_chunk *chunk, size_t row, unsigned end, int64_t offset[SWARM_AXES]) {
    const struct swarm *swarm = chunk->context;
    offset[0] = offset[1] = offset[2] = 0;
    for (unsigned axis = 0; axis < swarm->plan->dimensions; axis++)
        offset[axis] = (int64_t)get_real(swarm, weft_offset(chunk, end, axis), row);
}

static void clear_charge(weft_world *world, void *context) {
    const struct swarm *swarm = context;
    const size_t *nodes = swarm->plan->nodes;
    memset(weft_mesh_raw(world, swarm->modules[CHARGE]), 0,
           nodes[0] * nodes[1] * nodes[2] * swarm->modules[CHARGE]->size);
}

static void clear_pushes(weft_chunk *chunk) {
    memset(weft_write_raw(chunk, module(chunk, PUSH)), 0, chunk->count * module(chunk, PUSH)->size);
}

static void drift(weft_chunk *chunk) {
    const struct swarm *swarm = chunk->context;
    void *spots = weft_write_raw(chunk, module(chunk, SPOT));
    for (size_t i = 0; i < chunk->count; i++)
        for (unsigned axis = 0; axis < swarm->plan->dimensions; axis++) {
            const int64_t step =
                rule_drift(swarm->plan, swarm->call->number, chunk->units[i], axis);
            const size_t index = i * SWARM_AXES + axis;
            set_real(swarm, spots, index, get_real(swarm, spots, index) + (double)step);
        }
}

static void touch(weft_chunk *chunk) {
    const struct swarm *swarm = chunk->context;
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const uint64_t *read = weft_read_ends_raw(chunk, module(chunk, read_of_ends(swarm)));
    uint64_t *sums = weft_add_to_ends_raw(chunk, module(chunk, SUM));
    uint64_t *values = weft_write_raw(chunk, module(chunk, TOUCH));
    void *pushes = weft_push_raw(chunk, module(chunk, PUSH));
    for (size_t k = 0; k < chunk->count; k++) {
        int64_t offset[SWARM_AXES];
        offset_of(chunk, k, 1, offset);
        values[k] = rule_touch(values[k], offset);
        sums[a[k]] += fold(values[k], read[b[k]]);
        sums[b[k]] += fold(read[a[k]], values[k]);
        const int64_t distance2 = (int64_t)get_real(swarm, weft_distance2(chunk), k);
        set_real(swarm, pushes, k, (double)rule_push(distance2));
        const double root = swarm->plan->narrow ? sqrtf((float)distance2) : sqrt((double)distance2);
        CHECK(get_real(swarm, weft_distance(chunk), k) == root,
              "a distance is not its square's root");
    }
}

static void brush(weft_chunk *chunk) {
    const struct swarm *swarm = chunk->context;
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const weft_unit *units = weft_end_units(chunk);
    const void *one = swarm->plan->narrow ? (const void *)&(float){1} : &(double){1};
    for (size_t k = 0; k < chunk->count; k++) {
        const size_t bin = (size_t)get_real(swarm, weft_distance2(chunk), k) % BINS;
        weft_deposit_at(chunk, module(chunk, HISTOGRAM), &bin, one, 1);
        const weft_unit lower = units[a[k]] < units[b[k]] ? units[a[k]] : units[b[k]];
        const weft_unit higher = units[a[k]] ^ units[b[k]] ^ lower;
        if (rule_kills(swarm->plan, swarm->call->number, lower, higher))
            weft_cmd_destroy(chunk, lower);
    }
}

/* Each end gets a digest of its offset, and of the next end. */
static void add_to_link_ends(weft_chunk *chunk, unsigned ends) {
    const struct swarm *swarm = chunk->context;
    const weft_unit *units = weft_end_units(chunk);
    const uint64_t *read = weft_read_ends_raw(chunk, module(chunk, read_of_ends(swarm)));
    uint64_t *sums = weft_add_to_ends_raw(chunk, module(chunk, SUM));
    for (unsigned end = 0; end < ends; end++) {
        const uint32_t *own = weft_end(chunk, end), *next = weft_end(chunk, (end + 1) % ends);
        for (size_t k = 0; k < chunk->count; k++) {
            int64_t offset[SWARM_AXES];
            offset_of(chunk, k, end, offset);
            sums[own[k]] += rule_digest(fold(units[next[k]], read[next[k]]), offset);
        }
    }
}

static void tie(weft_chunk *chunk) {
    const struct swarm *swarm = chunk->context;
    weft_unit *ends = weft_write_raw(chunk, module(chunk, TIE));
    void *pushes = weft_push_raw(chunk, module(chunk, PUSH));
    for (size_t k = 0; k < chunk->count; k++) {
        set_real(swarm, pushes, k, -1);
        if (rule_reaims(swarm->plan, swarm->call->number, chunk->units[k]))
            ends[2 * k + 1] = swarm->call->targets[chunk->units[k] % TARGETS];
    }
    add_to_link_ends(chunk, 2);
}

static void hinge(weft_chunk *chunk) {
    add_to_link_ends(chunk, 3);
}

static void look(weft_chunk *chunk) {
    const struct swarm *swarm = chunk->context;
    const char *spots = weft_read_raw(chunk, module(chunk, SPOT));
    uint64_t *seen = weft_write_raw(chunk, module(chunk, SEEN));
    for (size_t i = 0; i < chunk->count; i++) {
        if (!rule_searches(swarm->plan, chunk->units[i])) continue;
        seen[i] = fold(seen[i], (uint64_t)(8 * chunk->time + 8000 * chunk->dt));
        const weft_neighbours near =
            weft_nearest(chunk, module(chunk, NEARBY), spots + i * module(chunk, SPOT)->size,
                         NEAREST, chunk->units[i]);
        for (size_t k = 0; k < near.count; k++)
            seen[i] = fold(seen[i], (uint64_t)get_real(swarm, near.distance2, k));
        for (size_t link = TIE; link <= HINGE; link++) {
            size_t count;
            const weft_unit *linked =
                weft_linked_raw(chunk, chunk->units[i], module(chunk, link), &count);
            for (size_t k = 0; k < count; k++) seen[i] += fold(link, linked[k]);
        }
    }
}

static void deposit(weft_chunk *chunk) {
    void *amounts = weft_deposit_raw(chunk, module(chunk, CHARGE));
    for (size_t i = 0; amounts && i < chunk->count; i++)
        set_real(chunk->context, amounts, i, rule_charge(chunk->units[i]));
}

static void sample(weft_chunk *chunk) {
    const void *charges = weft_sample_raw(chunk, module(chunk, CHARGE));
    void *felt = weft_write_raw(chunk, module(chunk, FELT));
    if (charges) memcpy(felt, charges, chunk->count * module(chunk, FELT)->size);
}

static void churn(weft_chunk *chunk) {
    struct swarm *swarm = chunk->context;
    struct swarm_call command;
    for (size_t i = 0; i < chunk->count; i++)
        if (swarm_choose_command(swarm->plan, swarm->call, chunk->units[i], &command))
            swarm_command(swarm, chunk, &command);
}

static void look_on(weft_chunk *chunk) {
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const weft_unit *units = weft_end_units(chunk);
    for (size_t k = 0; k < chunk->count; k++)
        CHECK(units[a[k]] && units[a[k]] < units[b[k]], "end 0 does not have the lower id");
}

static void take_census(weft_chunk *chunk) {
    const uint32_t *a = weft_end(chunk, 0), *b = weft_end(chunk, 1);
    const weft_unit *units = weft_end_units(chunk);
    const uint64_t *values = weft_read_raw(chunk, module(chunk, TOUCH));
    uint64_t *census = weft_partial_raw(chunk, module(chunk, CENSUS));
    for (size_t k = 0; k < chunk->count; k++)
        *census += fold(fold(units[a[k]], units[b[k]]), values[k]);
}

#define TERM(access, index) \
    { swarm->modules[index], WEFT_ACCESS_##access }
#define SYSTEM(function, ...)                                                              \
    {                                                                                      \
        .name = #function, .run = function, .context = swarm, .grain = swarm->plan->grain, \
        __VA_ARGS__                                                                        \
    }

weft_status swarm_measure(struct swarm *swarm) {
    const weft_system_desc desc =
        SYSTEM(take_census, .node = WEFT_NODE(TERM(PAIRS, TOUCH), TERM(REDUCE, CENSUS)));
    return weft_measure(swarm->world, &desc, swarm->modules[CENSUS], &swarm->census);
}

void swarm_add_systems(struct swarm *swarm) {
    const size_t read = read_of_ends(swarm);
    const weft_system_desc systems[] = {
        {.name = "clear_charge", .exclusive = clear_charge, .context = swarm},
        SYSTEM(clear_pushes, .node = WEFT_NODE(TERM(WRITE, PUSH))),
        SYSTEM(drift, .node = WEFT_NODE(TERM(WRITE, SPOT))),
        SYSTEM(touch, .priority = 2,
               .node = WEFT_NODE(TERM(PAIRS, TOUCH), TERM(READ_ENDS, read), TERM(ADD_TO_ENDS, SUM),
                                 TERM(ADD_TO_ENDS, PUSH))),
        SYSTEM(brush, .priority = 2, .every = 2,
               .node = WEFT_NODE(TERM(PAIRS, CLOSE), TERM(DEPOSIT, HISTOGRAM))),
        SYSTEM(look, .priority = 2,
               .node = WEFT_NODE(TERM(READ, SPOT), TERM(WRITE, SEEN), TERM(NEAR, NEARBY),
                                 TERM(LOOK_UP, TIE), TERM(LOOK_UP, HINGE))),
        SYSTEM(tie, .priority = 2,
               .node = WEFT_NODE(TERM(LINKS, TIE), TERM(WRITE, TIE), TERM(READ_ENDS, read),
                                 TERM(ADD_TO_ENDS, SUM), TERM(ADD_TO_ENDS, PUSH))),
        SYSTEM(hinge, .priority = 2,
               .node =
                   WEFT_NODE(TERM(LINKS, HINGE), TERM(READ_ENDS, read), TERM(ADD_TO_ENDS, SUM))),
        SYSTEM(deposit, .priority = 2, .node = WEFT_NODE(TERM(DEPOSIT, CHARGE))),
        SYSTEM(sample, .priority = 2, .node = WEFT_NODE(TERM(SAMPLE, CHARGE), TERM(WRITE, FELT))),
        SYSTEM(churn, .priority = 2, .spawns = true, .node = WEFT_NODE(TERM(WITH, SEEN)))};
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        CHECK_OK(weft_system_add(swarm->world, &systems[i]));

    const weft_grid_desc grid = {.grid = swarm->modules[NEARBY], .radius = 20, .priority = 1};
    CHECK_OK(weft_grid_add(swarm->world, &grid));
    const weft_system_desc bystander = SYSTEM(look_on, .node = WEFT_NODE(TERM(PAIRS, TOUCH)));
    if (swarm->has_bystander) CHECK_OK(weft_system_add(swarm->world, &bystander));
}
