/* The model's frame: a twin for each of the systems in systems.c. */
#include "town/model.h"

#include <stdlib.h>

/* Each unit that has the part, and is not disabled. */
#define EACH_WITH(part, name)                                                              \
    EACH(struct citizen, name##_citizen, model->citizens)                                  \
        for (struct person *name = &name##_citizen->person; name && is_active(name, part); \
             name = NULL)

static bool is_active(const struct person *person, enum part part) {
    return person->has[part] && !person->has[DISABLED];
}

static int64_t modulo(int64_t number, int64_t period) {
    return (number % period + period) % period;
}

/* Gives the squared length. */
static int64_t find_offset(const struct model *model, const struct person *from,
                           const struct person *to, int64_t offset[AXES]) {
    int64_t distance2 = 0;
    for (unsigned axis = 0; axis < AXES; axis++) {
        const int64_t edge = model->box.edge[axis];
        offset[axis] = (int64_t)(to->values[SPOT][axis] - from->values[SPOT][axis]);
        if (model->plan->wraps[axis])
            offset[axis] = modulo(offset[axis] + edge / 2, edge) - edge / 2;
        distance2 += offset[axis] * offset[axis];
    }
    return distance2;
}

static void drift(struct model *model, const struct call *step) {
    EACH_WITH(SPOT, person) rule_drift(model->plan, step, person->id, person->values[SPOT]);
}

static int compare_touches(const void *first, const void *second) {
    const struct touch *a = first, *b = second;
    if (a->lower != b->lower) return a->lower < b->lower ? -1 : 1;
    return (a->higher > b->higher) - (a->higher < b->higher);
}

static void touch(struct model *model) {
    struct touch *old = model->touches.items;
    const size_t old_count = model->touches.count;
    model->touches.items = NULL;
    model->touches.count = model->touches.room = 0;
    EACH_WITH(SPOT, a)
        EACH_WITH(SPOT, b) {
            if (a->id >= b->id || !a->has[RADIUS] || !b->has[RADIUS]) continue;
            int64_t offset[AXES];
            const int64_t reach =
                model->plan->touch_range + (int64_t)(a->values[RADIUS][0] + b->values[RADIUS][0]);
            if (find_offset(model, a, b, offset) >= reach * reach) continue;
            struct touch pair = {a->id, b->id, UNTOUCHED};
            const struct touch *was =
                old ? bsearch(&pair, old, old_count, sizeof pair, compare_touches) : NULL;
            pair.value = rule_touch(was ? was->value : UNTOUCHED, offset);
            a->values[SUM][0] += fold(pair.value, b->values[MIND][0]);
            b->values[SUM][0] += fold(~pair.value, a->values[MIND][0]);
            APPEND(model->touches, pair);
        }
    free(old);
}

static void kill_by_touch(struct model *model, const struct call *step) {
    EACH(const struct touch, pair, model->touches)
        if (rule_kills(model->plan, step, pair->lower, pair->higher))
            model_command(model, &(struct call){.verb = DESTROY, .unit.id = pair->higher});
}

/* Their squared distance, or -1 if they are no pair. */
static int64_t closeness(const struct model *model, const struct person *a,
                         const struct person *b) {
    if (a->id >= b->id || a->has[SHY] || b->has[SHY]) return -1;
    int64_t offset[AXES];
    const int64_t distance2 = find_offset(model, a, b, offset), range = model->plan->close_range;
    return distance2 < range * range ? distance2 : -1;
}

static void crowd(struct model *model) {
    EACH_WITH(SPOT, a)
        EACH_WITH(SPOT, b) {
            const int64_t distance2 = closeness(model, a, b);
            if (distance2 < 0) continue;
            a->values[SUM][0] += fold((uint64_t)distance2, b->values[GAUGE][0]);
            b->values[SUM][0] += fold((uint64_t)distance2, a->values[GAUGE][0]);
        }
}

uint64_t model_measure(const struct model *model) {
    uint64_t total = 0;
    if (model->plan->features & PAIRS) {
        EACH_WITH(SPOT, a)
            EACH_WITH(SPOT, b)
                if (closeness(model, a, b) >= 0) total += fold(a->id + b->id, a->id * b->id);
    } else {
        EACH_WITH(MIND, person) total += fold(person->id, 0);
    }
    return total;
}

static struct person *person_or(const struct model *model, weft_unit id, struct person *nobody) {
    struct citizen *citizen = model_find(model, id);
    return citizen ? &citizen->person : nobody;
}

static void pull(struct model *model, enum part link) {
    struct person nobody = {0};
    EACH_WITH(link, person) {
        const struct person *first = person_or(model, person->values[link][0], &nobody);
        uint64_t digest = person->id;
        for (unsigned end = 0; end < ends_of(link); end++) {
            struct person *other = person_or(model, person->values[link][end], &nobody);
            int64_t offset[AXES];
            find_offset(model, first, other, offset);
            digest = rule_digest(fold(digest, other->values[MIND][0]), offset);
            digest =
                fold(digest + (other != &nobody), other->has[GAUGE] ? other->values[GAUGE][0] : 1);
            other->values[SUM][0] += digest;
        }
    }
}

static void count_linked(struct model *model, enum part link) {
    struct person nobody = {0};
    EACH(const struct citizen, citizen, model->citizens) {
        const weft_unit *ends = citizen->person.values[link];
        for (unsigned end = 0; end < ends_of(link); end++) {
            struct person *other = person_or(model, ends[end], &nobody);
            if (is_active(other, SUM) && (end == 0 || ends[end] != ends[0]))
                other->values[SUM][0] += fold(citizen->person.id, link);
        }
    }
}

static void inherit(struct model *model) {
    struct person nobody = {0};
    for (uint64_t level = 0; level < LEVELS; level++)
        EACH_WITH(LINEAGE, person) {
            const struct person *parent = person_or(model, person->values[PARENT][0], &nobody);
            if (person->values[SELF][1] == level)
                person->values[LINEAGE][0] =
                    fold(parent->values[LINEAGE][0], person->values[MIND][0]);
        }
}

static uint64_t *nearest_node(struct model *model, const struct person *person) {
    int64_t index = 0;
    for (unsigned axis = model->plan->dimensions; axis--;) {
        const int64_t edge = model->box.edge[axis], nodes = (int64_t)model->plan->nodes[axis];
        const int64_t at = (int64_t)person->values[SPOT][axis] - model->box.low[axis];
        const int64_t twice = 2 * at * nodes + edge;
        const int64_t node = (twice - modulo(twice, 2 * edge)) / (2 * edge);
        const int64_t clamped = node < 0 ? 0 : node < nodes ? node : nodes - 1;
        index = index * nodes + (model->plan->wraps[axis] ? modulo(node, nodes) : clamped);
    }
    return &model->counts[index];
}

static void deposit_and_sample(struct model *model) {
    EACH_WITH(SPOT, person) *nearest_node(model, person) += person->id % 4;
    EACH_WITH(SPOT, person) person->values[SUM][0] += *nearest_node(model, person);
}

static void read_mail(struct model *model, bool alarms) {
    struct person nobody = {0};
    uint64_t news = 0;
    size_t kept = 0;
    EACH(const struct mail, mail, model->delivered) {
        struct person *person = person_or(model, mail->to, &nobody);
        if (mail->is_alarm != alarms)
            model->delivered.items[kept++] = *mail;
        else if (mail->to == WEFT_EVERYONE)
            news = fold(news, mail->value);
        else if (is_active(person, SUM) && alarms)
            person->values[SUM][0] += mail->value;
        else if (is_active(person, MIND))
            person->values[MIND][0] = fold(person->values[MIND][0], mail->value);
    }
    model->delivered.count = kept;
    EACH_WITH(MIND, person) person->values[MIND][0] += news;
}

static void release_mail(struct model *model) {
    EACH(const struct mail, mail, model->waiting)
        if (mail->due == model->frame) APPEND(model->delivered, *mail);
}

static void reaim(struct model *model, const struct call *step) {
    EACH_WITH(TIE, person)
        if (rule_reaims(model->plan, step, person->id))
            person->values[TIE][person->id % 2] = step->targets[person->id / 2 % TARGETS].id;
    EACH_WITH(PARENT, person)
        if (rule_reaims(model->plan, step, ~person->id))
            person->values[PARENT][0] =
                rule_parent(model->plan, step, person->id, person->values[SELF][1]);
}

static void look_around(struct model *model) {
    const int64_t sight = model->plan->sight;
    EACH_WITH(SPOT, person)
        EACH_WITH(SPOT, other) {
            int64_t offset[AXES];
            if (person != other && !person->has[PARENT] &&
                find_offset(model, person, other, offset) <= sight * (sight + 1))
                person->values[SUM][0] += rule_digest(other->id + other->values[MIND][0], offset);
        }
}

static void watch(struct model *model) {
    EACH(struct citizen, citizen, model->citizens) {
        struct person *person = &citizen->person;
        if (citizen->changed && person->has[GAUGE])
            person->values[SUM][0] += fold(person->values[GAUGE][0], GAUGE);
        citizen->changed = false;
    }
}

static void think(struct model *model) {
    model->total = 0;
    EACH_WITH(MIND, person) {
        const uint64_t mind = fold(person->values[MIND][0], person->values[SUM][0]);
        model->total += person->values[MIND][0] = mind;
        person->values[SUM][0] = 0;
        if (mind % 4 == 0 && person->has[GAUGE]) {
            person->values[GAUGE][0] = mind;
            person_citizen->changed = true;
        }
        if (!person->has[TRAIL]) continue;
        uint64_t *trail = person->values[TRAIL];
        trail[0] = (trail[0] + 1) % LONGEST_TRAIL;
        trail[1] = trail[0] ? fold(trail[1], mind) : 0;
    }
    EACH_WITH(MIND, person) person->values[MIND][0] += model->total;
}

/* The rows are the tape's, once it is clear that they are the right ones. */
static struct target *check_rows(const struct model *model, enum actor actor) {
    uint64_t difference = 0;
    size_t count = 0;
    EACH_WITH(SELF, person) difference += fold(person->id, 0), count++;
    struct target *rows = checked_calloc(count + 1, sizeof *rows);
    struct person nobody = {0};
    for (size_t i = 0; i < count; i++) {
        const weft_unit id = model->tape->rows[actor][i];
        rows[i] = (struct target){id, person_or(model, id, &nobody)->values[SELF][1]};
        difference -= fold(id, 0);
    }
    CHECK(!difference && !model->tape->rows[actor][count], "actor %d has run on the wrong rows",
          actor);
    return rows;
}

/* Frees the rows. */
static void act(struct model *model, const struct call *step, enum actor actor,
                struct target *rows) {
    for (const struct target *row = rows; row->id; row++) {
        struct call command;
        if (choose_command(model->plan, step, actor, *row, &command))
            model_command(model, &command);
        if (actor == LATE && rule_clones(step, row->id))
            model_clone(model, step->targets[1].id, step->number, 0);
    }
    free(rows);
}

static void first_phase(struct model *model, const struct call *step) {
    const unsigned features = model->plan->features;
    drift(model, step);
    if (features & PAIRS) touch(model);
    pull(model, TIE);
    count_linked(model, TIE);
    if (features & TREES) inherit(model);
    if (features & MESH) deposit_and_sample(model);
    read_mail(model, true);
    reaim(model, step);

    struct call command;
    struct target *rows = check_rows(model, EARLY);
    kill_by_touch(model, step);
    act(model, step, EARLY, rows);
    if (choose_command(model->plan, step, HERALD, (struct target){0}, &command))
        model_command(model, &command);
    model_sync(model);
}

static void last_phase(struct model *model, const struct call *step) {
    model_stamp(model);
    if (model->plan->features & GRID) look_around(model);
    if (model->plan->features & PAIRS) crowd(model);
    pull(model, HINGE);
    count_linked(model, PARENT);
    read_mail(model, false);
    watch(model);
    think(model);
    act(model, step, LATE, check_rows(model, LATE));
    model_sync(model);
}

void model_step(struct model *model, const struct call *step) {
    release_mail(model);
    first_phase(model, step);
    struct call call;
    if (choose_command(model->plan, step, MAYOR, (struct target){0}, &call)) {
        const weft_status status = model_change(model, &call);
        model->answer = fold(model->answer, status);
        model_sync(model);
    }
    last_phase(model, step);
    model->frame++;
}

void model_run_errands(struct model *model, const struct call *call) {
    drift(model, call);
    act(model, call, EARLY, check_rows(model, EARLY));
    model_sync(model);
}
