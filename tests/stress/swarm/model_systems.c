/* The model's twins of the systems in systems.c. */
#include "swarm/model.h"

#include "harness/check.h"

#include <stdlib.h>
#include <string.h>

#define EACH_MOTE(a) for (struct mote *a = model->motes; a < model->motes + model->count; a++)
#define EACH_LATER(b, a) for (struct mote *b = (a) + 1; b < model->motes + model->count; b++)

/* Gives its squared length. */
static int64_t find_offset(const struct swarm_model *model, const struct mote *from,
                           const struct mote *to, int64_t offset[SWARM_AXES]) {
    int64_t distance2 = 0;
    for (unsigned axis = 0; axis < SWARM_AXES; axis++) {
        const int64_t period = model->box.edge[axis];
        int64_t x = to->at[axis] - from->at[axis];
        while (model->plan->wraps[axis] && 2 * x > period) x -= period;
        while (model->plan->wraps[axis] && 2 * x < -period) x += period;
        offset[axis] = x;
        distance2 += x * x;
    }
    return distance2;
}

static bool can_touch(const struct swarm_plan *plan, const struct mote *mote) {
    return mote->has[SPOT] && !mote->has[SHY] && (mote->has[RADIUS] || !plan->radii);
}

static bool are_touching(const struct swarm_model *model, const struct mote *a,
                         const struct mote *b) {
    const struct swarm_plan *plan = model->plan;
    const int64_t reach = plan->touch_range + (plan->radii ? a->radius + b->radius : 0);
    int64_t offset[SWARM_AXES];
    return can_touch(plan, a) && can_touch(plan, b) &&
           find_offset(model, a, b, offset) < reach * reach;
}

static int compare_touches(const void *first, const void *second) {
    const struct touch *a = first, *b = second;
    if (a->lower != b->lower) return a->lower < b->lower ? -1 : 1;
    return (a->higher > b->higher) - (a->higher < b->higher);
}

static uint64_t value_of(const struct swarm_model *model, weft_unit lower, weft_unit higher) {
    if (model->touch_count == 0) return UNTOUCHED;
    const struct touch *found = bsearch(&(struct touch){lower, higher, 0}, model->touches,
                                        model->touch_count, sizeof *found, compare_touches);
    return found ? found->value : UNTOUCHED;
}

uint64_t swarm_model_census(const struct swarm_model *model) {
    uint64_t census = 0;
    EACH_MOTE(a) {
        EACH_LATER(b, a) {
            if (are_touching(model, a, b))
                census += fold(fold(a->id, b->id), value_of(model, a->id, b->id));
        }
    }
    return census;
}

/* What each mote gives as an end, when a system begins. Free it. */
static uint64_t *read_ends(const struct swarm_model *model) {
    uint64_t *read = checked_calloc(model->count + 1, sizeof *read);
    EACH_MOTE(mote) {
        read[mote - model->motes] = model->plan->reads_sums ? mote->sum : mote->seen;
    }
    return read;
}

static void add_sum(struct mote *mote, uint64_t amount) {
    if (mote->has[SUM]) mote->sum += amount;
}

static void push(struct mote *a, struct mote *b, const int64_t offset[SWARM_AXES], int64_t scale) {
    for (unsigned axis = 0; axis < SWARM_AXES; axis++) {
        if (a->has[PUSH]) a->push[axis] -= scale * offset[axis];
        if (b->has[PUSH]) b->push[axis] += scale * offset[axis];
    }
}

static void touch(struct swarm_model *model) {
    uint64_t *read = read_ends(model);
    struct touch *touches = NULL;
    size_t count = 0;
    EACH_MOTE(a) {
        EACH_LATER(b, a) {
            if (!are_touching(model, a, b)) continue;
            int64_t offset[SWARM_AXES];
            const int64_t distance2 = find_offset(model, a, b, offset);
            const uint64_t value = rule_touch(value_of(model, a->id, b->id), offset);
            if ((count & (count - 1)) == 0)
                touches = checked_realloc(touches, (2 * count + 1) * sizeof *touches);
            touches[count++] = (struct touch){a->id, b->id, value};
            add_sum(a, fold(value, read[b - model->motes]));
            add_sum(b, fold(read[a - model->motes], value));
            push(a, b, offset, rule_push(distance2));
        }
    }
    free(read);
    free(model->touches);
    model->touches = touches;
    model->touch_count = count;
}

/* A mote that it kills takes part in the rest of the frame, as nothing else looks at `alive`. */
static void brush(struct swarm_model *model, const struct swarm_call *step) {
    const int64_t range = model->plan->close_range;
    EACH_MOTE(a) {
        EACH_LATER(b, a) {
            int64_t offset[SWARM_AXES];
            const int64_t distance2 = find_offset(model, a, b, offset);
            if (!a->has[SPOT] || !b->has[SPOT] || distance2 >= range * range) continue;
            model->histogram[distance2 % BINS]++;
            if (rule_kills(model->plan, step->number, a->id, b->id)) a->alive = false;
        }
    }
}

static void look(const struct swarm_model *model, struct mote *mote) {
    int64_t nearest[NEAREST + 1], offset[SWARM_AXES];
    size_t count = 0;
    uint64_t linked = 0;
    EACH_MOTE(other) {
        const weft_unit id = mote->id, *tie = other->tie, *hinge = other->hinge;
        if (tie[0] == id || tie[1] == id) linked += fold(TIE, other->id);
        if (hinge[0] == id || hinge[1] == id || hinge[2] == id) linked += fold(HINGE, other->id);
        if (other == mote || !other->has[SPOT]) continue;
        const int64_t distance2 = find_offset(model, mote, other, offset);
        size_t k = count;
        for (; k && nearest[k - 1] > distance2; k--) nearest[k] = nearest[k - 1];
        nearest[k] = distance2;
        count += count < NEAREST;
    }
    mote->seen = fold(mote->seen, (uint64_t)(8 * model->time + 8000 * model->dt));
    for (size_t k = 0; k < count; k++) mote->seen = fold(mote->seen, (uint64_t)nearest[k]);
    mote->seen += linked;
}

static void run_links(const struct swarm_model *model, enum part part) {
    uint64_t *read = read_ends(model);
    const unsigned count = part == TIE ? 2 : 3;
    EACH_MOTE(mote) {
        struct mote none = {0}, *ends[3];
        for (unsigned end = 0; end < count; end++) {
            ends[end] = swarm_model_find(model, part == TIE ? mote->tie[end] : mote->hinge[end]);
            if (!ends[end]) ends[end] = &none;
        }
        for (unsigned end = 0; end < count; end++) {
            const struct mote *next = ends[(end + 1) % count];
            const uint64_t value = next == &none ? 0 : read[next - model->motes];
            int64_t offset[SWARM_AXES];
            find_offset(model, ends[0], ends[end], offset);
            add_sum(ends[end], rule_digest(fold(next->id, value), offset));
            if (part == TIE && end == 1) push(ends[0], ends[1], offset, -1);
        }
    }
    free(read);
}

/* Of a node that is `gap` spacings away. */
static double spline(unsigned width, double gap) {
    if (gap < 0) gap = -gap;
    if (gap >= width / 2.0) return 0;
    if (width == 1) return 1;
    if (width == 2) return 1 - gap;
    return gap < 0.5 ? 0.75 - gap * gap : (1.5 - gap) * (1.5 - gap) / 2;
}

static void find_weights(const struct swarm_model *model, const struct mote *mote, unsigned axis,
                         double weights[MOST_NODES]) {
    const struct swarm_plan *plan = model->plan;
    const int64_t nodes = (int64_t)plan->nodes[axis];
    const double place = axis < plan->dimensions
                             ? (double)((mote->at[axis] - model->box.low[axis]) * nodes) /
                                   (double)model->box.edge[axis]
                             : 0;
    for (int64_t node = (int64_t)place - 3; node <= (int64_t)place + 3; node++) {
        const int64_t at_edge = node < 0 ? 0 : node < nodes ? node : nodes - 1;
        weights[plan->wraps[axis] ? (node % nodes + nodes) % nodes : at_edge] +=
            spline(plan->width, place - (double)node);
    }
}

/* Adds the amount around the mote, and gives the mesh's value there. */
static double use_mesh(struct swarm_model *model, const struct mote *mote, double amount) {
    const size_t *nodes = model->plan->nodes;
    double weights[SWARM_AXES][MOST_NODES] = {{0}}, value = 0;
    for (unsigned axis = 0; axis < SWARM_AXES; axis++)
        find_weights(model, mote, axis, weights[axis]);
    for (size_t i = 0; i < nodes[0] * nodes[1] * nodes[2]; i++) {
        const double weight = weights[0][i % nodes[0]] * weights[1][i / nodes[0] % nodes[1]] *
                              weights[2][i / nodes[0] / nodes[1]];
        model->charges[i] += weight * amount;
        value += weight * model->charges[i];
    }
    return value;
}

void swarm_model_run_systems(struct swarm_model *model, const struct swarm_call *step) {
    const struct swarm_plan *plan = model->plan;
    memset(model->charges, 0, sizeof model->charges);
    EACH_MOTE(mote) {
        memset(mote->push, 0, sizeof mote->push);
        for (unsigned axis = 0; mote->has[SPOT] && axis < plan->dimensions; axis++)
            mote->at[axis] += rule_drift(plan, step->number, mote->id, axis);
    }
    touch(model);
    if (model->frame % 2 == 0) brush(model, step);
    EACH_MOTE(mote) {
        if (mote->has[SPOT] && mote->has[SEEN] && rule_searches(plan, mote->id)) look(model, mote);
    }
    run_links(model, TIE);
    run_links(model, HINGE);
    EACH_MOTE(mote) {
        if (mote->has[TIE] && rule_reaims(plan, step->number, mote->id))
            mote->tie[1] = step->targets[mote->id % TARGETS];
        if (mote->has[SPOT]) use_mesh(model, mote, rule_charge(mote->id));
    }
    EACH_MOTE(mote) {
        if (mote->has[SPOT] && mote->has[FELT]) mote->felt = use_mesh(model, mote, 0);
    }
}
