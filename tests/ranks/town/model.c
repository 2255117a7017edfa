/* The model's changes of structure. */
#include "town/model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static size_t place_of(const struct model *model, weft_unit id) {
    size_t low = 0, high = model->citizens.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (model->citizens.items[middle].person.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct citizen *find_even_dead(const struct model *model, weft_unit id) {
    const size_t place = place_of(model, id);
    if (place == model->citizens.count || model->citizens.items[place].person.id != id) return NULL;
    return &model->citizens.items[place];
}

struct citizen *model_find(const struct model *model, weft_unit id) {
    struct citizen *citizen = find_even_dead(model, id);
    return citizen && !citizen->dead ? citizen : NULL;
}

static void admit(struct model *model, struct person person, weft_unit id) {
    CHECK(id && !find_even_dead(model, id), "the id %" PRIu64 " is given to a second unit", id);
    const size_t place = place_of(model, id);
    APPEND(model->citizens, (struct citizen){0});
    struct citizen *citizen = &model->citizens.items[place];
    memmove(citizen + 1, citizen, (model->citizens.count - 1 - place) * sizeof *citizen);
    person.id = id;
    *citizen = (struct citizen){.person = person, .changed = true, .adopted = true};
}

static weft_unit id_of_birth(const struct model *model, uint64_t number) {
    for (size_t i = 0; i < count_of(&model->tape->birth_count); i++)
        if (model->tape->births[i].number == number) return model->tape->births[i].id;
    CHECK(false, "the library has missed a birth");
    return WEFT_NO_UNIT;
}

static void take_part(struct person *person, enum part part) {
    person->has[part] = false;
    memset(person->values[part], 0, sizeof person->values[part]);
}

static bool has_dead_end(const struct model *model, const struct person *person, enum part link) {
    for (unsigned end = 0; end < ends_of(link); end++)
        if (person->values[link][end] && !model_find(model, person->values[link][end])) return true;
    return false;
}

static void cascade(struct model *model) {
    for (bool again = true; again;) {
        again = false;
        EACH(struct citizen, citizen, model->citizens) {
            struct person *person = &citizen->person;
            if (has_dead_end(model, person, TIE)) take_part(person, TIE);
            if (!citizen->dead &&
                (has_dead_end(model, person, HINGE) || has_dead_end(model, person, PARENT)))
                again = citizen->dead = true;
        }
    }
}

static void deliver(struct model *model) {
    EACH(const struct mail, mail, model->sent) {
        if (mail->to != WEFT_EVERYONE && !model_find(model, mail->to)) continue;
        if (mail->due)
            APPEND(model->waiting, *mail);
        else
            APPEND(model->delivered, *mail);
    }
    model->sent.count = 0;
}

static void observe(struct model *model, struct citizen *citizen) {
    struct person *person = &citizen->person;
    const bool is_shy = !citizen->dead && person->has[SHY] && !person->has[DISABLED];
    if (is_shy == citizen->was_shy || !(model->plan->features & OBSERVER)) return;
    citizen->was_shy = is_shy;
    model->heard += fold(person->id, is_shy);
    if (is_shy) {
        citizen->changed = person->has[GAUGE] = true;
        person->values[GAUGE][0] = person->id;
    } else {
        APPEND(model->sent, (struct mail){person->id - 1, person->id, .is_alarm = true});
    }
}

static void conclude(struct model *model) {
    size_t kept = 0;
    EACH(struct citizen, citizen, model->citizens) {
        observe(model, citizen);
        citizen->adopted = false;
        if (!citizen->dead) model->citizens.items[kept++] = *citizen;
    }
    model->citizens.count = kept;
    deliver(model);
}

void model_sync(struct model *model) {
    cascade(model);
    conclude(model);
}

static bool is_taken(const struct model *model, unsigned name, weft_unit except) {
    EACH(const struct citizen, citizen, model->citizens)
        if (name && !citizen->dead && citizen->person.name == name && citizen->person.id != except)
            return true;
    return false;
}

static weft_status give(struct model *model, struct citizen *citizen, const struct call *call) {
    struct person *person = &citizen->person;
    if (call->verb == ADD && person->has[call->part]) return WEFT_DUPLICATE;
    const struct person given = values_of(model->plan, call, 0);
    person->has[call->part] = true;
    memcpy(person->values[call->part], given.values[call->part], sizeof *given.values);
    citizen->changed |= call->part == GAUGE;
    citizen->adopted |= call->part == PARENT;
    return WEFT_OK;
}

static void set_state(struct person *person, unsigned state) {
    person->state = state;
    person->has[MOOD] = state != 0;
    person->values[MOOD][0] = state;
}

static weft_status alter(struct model *model, const struct call *call) {
    struct citizen *citizen = model_find(model, call->unit.id);
    if (!citizen) return WEFT_NOT_FOUND;
    struct person *person = &citizen->person;
    switch (call->verb) {
    case DESTROY: citizen->dead = true; return WEFT_OK;
    case SET_STATE: set_state(person, state_of(call)); return WEFT_OK;
    case REMOVE:
        if (!person->has[call->part]) return WEFT_NOT_FOUND;
        take_part(person, call->part);
        return WEFT_OK;
    case RENAME:
        if (is_taken(model, name_of(call), person->id)) return WEFT_DUPLICATE;
        person->name = name_of(call);
        return WEFT_OK;
    default: return give(model, citizen, call);
    }
}

static void send(struct model *model, const struct call *call) {
    APPEND(model->sent,
           (struct mail){.to = call->verb == SEND_ALARM ? call->unit.id : recipient_of(call),
                         .value = call->number,
                         .due = call->verb == SEND_LATER ? due_frame_of(call, model->frame) : 0,
                         .is_alarm = call->verb == SEND_ALARM});
}

static void command_spawn(struct model *model, const struct call *call) {
    for (size_t i = 0; i < call->count; i++)
        admit(model, values_of(model->plan, call, i), id_of_birth(model, call->number + i));
    if (call->number % 3) return;
    struct person *first = &model_find(model, id_of_birth(model, call->number))->person;
    set_state(first, 1);
    if (!is_taken(model, name_of(call), WEFT_NO_UNIT)) first->name = name_of(call);
    APPEND(model->sent, (struct mail){.to = first->id, .value = call->number});
}

void model_command(struct model *model, const struct call *command) {
    if (command->verb == SPAWN)
        command_spawn(model, command);
    else if (command->verb >= SEND)
        send(model, command);
    else
        alter(model, command);
}

/* One that died at once is nowhere to be found, and any id will do. WEFT_NO_UNIT: it is left out.
 */
static weft_unit id_of_copy(const struct model *model, const struct citizen *child,
                            weft_unit parent) {
    const struct person *original = &child->person;
    EACH(const struct person, person, model->found)
        if (person->values[PARENT][0] == parent &&
            person->values[SELF][0] == original->values[SELF][0])
            return person->id;
    return child->adopted ? WEFT_NO_UNIT : fold(parent, original->id) | UINT64_C(1) << 63;
}

void model_clone(struct model *model, weft_unit original, uint64_t number, size_t index) {
    if (!model_find(model, original)) return;
    struct twins {
        struct person original;
        weft_unit copy;
    };
    LIST(struct twins) tree = {0};
    APPEND(tree,
           (struct twins){model_find(model, original)->person, id_of_birth(model, number) + index});
    for (size_t i = 0; i < tree.count; i++)
        EACH(const struct citizen, child, model->citizens) {
            if (child->dead || child->person.values[PARENT][0] != tree.items[i].original.id)
                continue;
            const weft_unit copy = id_of_copy(model, child, tree.items[i].copy);
            if (copy) APPEND(tree, (struct twins){child->person, copy});
        }
    EACH(const struct twins, twins, tree) {
        struct person copy = twins->original;
        copy.name = 0;
        take_part(&copy, DISABLED);
        for (enum part link = TIE; link <= PARENT; link++)
            for (unsigned end = 0; end < ends_of(link); end++)
                EACH(const struct twins, other, tree)
                    if (twins->original.values[link][end] == other->original.id)
                        copy.values[link][end] = other->copy;
        admit(model, copy, twins->copy);
    }
    free(tree.items);
}

void model_stamp(struct model *model) {
    EACH(struct citizen, citizen, model->citizens)
        citizen->person.values[SELF][0] = citizen->person.id;
}

static weft_status spawn(struct model *model, const struct call *call) {
    struct person person = values_of(model->plan, call, 0);
    if (call->verb == CREATE) {
        if (is_taken(model, name_of(call), WEFT_NO_UNIT)) return WEFT_DUPLICATE;
        for (enum part part = SPOT; part < PARTS; part++) take_part(&person, part);
        person.name = name_of(call);
    }
    const weft_unit first = id_of_birth(model, call->number);
    for (size_t i = 0; i < (call->verb == CREATE ? 1 : call->count); i++) {
        if (call->verb == POPULATE && person.has[SPOT] && !person.has[DISABLED])
            rule_place(model->plan, first + i, person.values[SPOT]);
        admit(model, person, first + i);
    }
    model->answer = fold(model->answer, first);
    return WEFT_OK;
}

weft_status model_change(struct model *model, const struct call *call) {
    weft_status status = WEFT_OK;
    if (call->verb == RESIZE) {
        model->box = box_of(model->plan, call);
    } else if (call->verb == SPAWN || call->verb >= CREATE) {
        status = spawn(model, call);
    } else if (call->verb >= SEND) {
        send(model, call);
    } else {
        status = alter(model, call);
    }
    if (call->verb == DESTROY) cascade(model);
    conclude(model);
    return status;
}

static weft_status clone(struct model *model, const struct call *call) {
    model_stamp(model);
    if (!model_find(model, call->unit.id)) return WEFT_NOT_FOUND;
    for (size_t i = 0; i < call->count; i++) model_clone(model, call->unit.id, call->number, i);
    model->answer = fold(0, id_of_birth(model, call->number));
    conclude(model);
    return WEFT_OK;
}

static void poke(struct model *model, const struct call *call) {
    struct citizen *citizen = model_find(model, call->unit.id);
    model->answer = citizen && citizen->person.has[SPOT];
    if (model->answer) rule_place(model->plan, call->number, citizen->person.values[SPOT]);
}

weft_status model_call(struct model *model, const struct call *call) {
    model->answer = model->heard = 0;
    switch (call->verb) {
    case CLONE: return clone(model, call);
    case POKE: poke(model, call); break;
    case DESTROY_ALL:
        EACH(struct citizen, citizen, model->citizens) citizen->dead = true;
        conclude(model);
        break;
    case SORT:
    case SHUFFLE:
    case SAVE: break;
    case RUN_GROUP: model_run_errands(model, call); break;
    case MEASURE: model->answer = model_measure(model); break;
    case STEP: model_step(model, call); break;
    default: return model_change(model, call);
    }
    return WEFT_OK;
}

void model_free(struct model *model) {
    free(model->citizens.items);
    free(model->sent.items);
    free(model->delivered.items);
    free(model->waiting.items);
    free(model->touches.items);
    free(model->found.items);
}
