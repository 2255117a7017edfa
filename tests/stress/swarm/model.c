/* The model's calls, commands and sync point. */
#include "swarm/model.h"

#include "harness/check.h"

#include <stdlib.h>
#include <string.h>

static int compare_ids(weft_unit a, weft_unit b) {
    return (a > b) - (a < b);
}

static int compare_motes(const void *a, const void *b) {
    return compare_ids(((const struct mote *)a)->id, ((const struct mote *)b)->id);
}

static int compare_births(const void *a, const void *b) {
    return compare_ids(((const struct birth *)a)->child, ((const struct birth *)b)->child);
}

struct mote *swarm_model_find(const struct swarm_model *model, weft_unit id) {
    if (model->count == 0) return NULL;
    return bsearch(&(struct mote){.id = id}, model->motes, model->count, sizeof(struct mote),
                   compare_motes);
}

static void copy_part(struct mote *to, const struct mote *from, enum part part) {
    if (part == SPOT) memcpy(to->at, from->at, sizeof to->at);
    if (part == RADIUS) to->radius = from->radius;
    if (part == SUM) to->sum = from->sum;
    if (part == TIE) memcpy(to->tie, from->tie, sizeof to->tie);
    if (part == HINGE) memcpy(to->hinge, from->hinge, sizeof to->hinge);
}

/* What a mote lacks reads as zeros. */
static void remove_part(struct mote *mote, enum part part) {
    copy_part(mote, &(struct mote){0}, part);
    mote->has[part] = false;
}

static void bear(struct swarm_model *model, struct mote mote, weft_unit id) {
    CHECK(!model->count || id > model->motes[model->count - 1].id, "an id does not rise");
    mote.id = id;
    for (enum part part = 0; part < PARTS; part++)
        if (!mote.has[part]) remove_part(&mote, part);
    model->motes[model->count++] = mote;
}

static bool edit(struct swarm_model *model, const struct swarm_call *call) {
    struct mote *mote = swarm_model_find(model, call->unit);
    const struct mote values = swarm_values(model->plan, call, 0);
    if (!mote) return false;
    if (call->verb == SWARM_DESTROY) {
        mote->alive = false;
        return true;
    }
    if (call->verb != SWARM_SET && !mote->has[call->part]) return false;
    copy_part(mote, &values, call->part);
    mote->has[call->part] = true;
    if (call->verb == SWARM_REMOVE) remove_part(mote, call->part);
    return true;
}

static bool has_lost_an_end(const struct swarm_model *model, const weft_unit *ends, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct mote *end = swarm_model_find(model, ends[i]);
        if (ends[i] && !(end && end->alive)) return true;
    }
    return false;
}

static void sync_point(struct swarm_model *model) {
    for (bool more = true; more;) {
        more = false;
        for (size_t i = 0; i < model->count; i++) {
            struct mote *mote = &model->motes[i];
            if (has_lost_an_end(model, mote->tie, 2)) remove_part(mote, TIE);
            if (!mote->alive || !has_lost_an_end(model, mote->hinge, 3)) continue;
            mote->alive = false;
            more = true;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < model->count; i++)
        if (model->motes[i].alive) model->motes[kept++] = model->motes[i];
    model->count = kept;
}

static void step(struct swarm_model *model, const struct swarm_call *call,
                 const struct birth *births, size_t birth_count) {
    struct swarm_call command;
    size_t spawns = 0;
    swarm_model_run_systems(model, call);
    for (size_t i = 0; i < model->count; i++) {
        const struct mote *mote = &model->motes[i];
        if (!mote->has[SEEN] || !swarm_choose_command(model->plan, call, mote->id, &command))
            continue;
        if (command.verb == SWARM_SPAWN)
            spawns++;
        else
            edit(model, &command);
    }
    CHECK(birth_count == spawns, "%zu motes were born, not %zu", birth_count, spawns);
    for (size_t i = 0; i < birth_count; i++) {
        CHECK(swarm_choose_command(model->plan, call, births[i].parent, &command), "a stray birth");
        bear(model, swarm_values(model->plan, &command, 0), births[i].child);
    }
    model->frame++;
    model->time += model->dt;
}

static bool clone_mote(struct swarm_model *model, const struct swarm_call *call, weft_unit first) {
    const struct mote *original = swarm_model_find(model, call->unit);
    for (size_t i = 0; original && i < call->count; i++) {
        struct mote copy = *original; /* its links to itself point at the copy */
        for (size_t end = 0; end < COUNT_OF(copy.tie); end++)
            if (copy.tie[end] == call->unit) copy.tie[end] = first + i;
        for (size_t end = 0; end < COUNT_OF(copy.hinge); end++)
            if (copy.hinge[end] == call->unit) copy.hinge[end] = first + i;
        bear(model, copy, first + i);
    }
    return original != NULL;
}

bool swarm_model_call(struct swarm_model *model, const struct swarm_call *call,
                      struct birth *births, size_t birth_count) {
    bool succeeds = true;
    const size_t most = model->count + birth_count + call->count;
    model->motes = checked_realloc(model->motes, most * sizeof *model->motes);
    qsort(births, birth_count, sizeof *births, compare_births);
    switch (call->verb) {
    case SWARM_SPAWN:
        for (size_t i = 0; i < birth_count; i++)
            bear(model, swarm_values(model->plan, call, births[i].parent), births[i].child);
        break;
    case SWARM_CLONE: succeeds = clone_mote(model, call, births[0].child); break;
    case SWARM_DESTROY_ALL: model->count = 0; break;
    case SWARM_RESIZE: model->box = swarm_box_of(model->plan, call); break;
    case SWARM_SET_DT: model->dt = swarm_dt_of(call); break;
    case SWARM_SORT: break;
    case SWARM_MEASURE: model->census = swarm_model_census(model); break;
    case SWARM_STEP: step(model, call, births, birth_count); break;
    default: succeeds = edit(model, call);
    }
    sync_point(model);
    return succeeds;
}
