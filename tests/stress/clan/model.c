/* What a clan's turn does, in the plainest way. */
#include "clan.h"

#include <stdlib.h>

static struct member *living(const struct clan_model *model, weft_unit unit) {
    return unit < model->capacity && model->members[unit].alive ? &model->members[unit] : NULL;
}

static void bear(struct clan_model *model, weft_unit unit, struct member member) {
    if (unit >= model->capacity) {
        model->members = checked_realloc(model->members, 2 * unit * sizeof member);
        while (model->capacity < 2 * unit) model->members[model->capacity++] = (struct member){0};
    }
    member.alive = member.unseen[0] = member.unseen[1] = true;
    member.disabled = false;
    model->members[unit] = member;
}

static bool is_at_or_below(const struct clan_model *model, weft_unit unit, weft_unit top) {
    while (unit != top && living(model, unit)) unit = model->members[unit].parent;
    return unit == top;
}

static void reaim(struct clan_model *model, weft_unit unit, weft_unit parent) {
    const bool is_cycle = is_at_or_below(model, parent, unit);
    model->members[unit].parent = parent;
    if (!is_cycle) return;
    weft_unit lowest = unit;
    for (; parent != unit; parent = model->members[parent].parent)
        if (parent < lowest) lowest = parent;
    model->members[lowest].parent = WEFT_NO_UNIT;
}

static void set_level(struct member *member, uint64_t level) {
    member->level = level;
    member->has_level = member->unseen[0] = member->unseen[1] = true;
}

/* Breadth first. The descendants' ids begin at `*later`. */
static void copy_tree(struct clan_model *model, weft_unit root, weft_unit copy, weft_unit *later) {
    const size_t ids = model->capacity;
    weft_unit *tree = checked_calloc(2 * ids, sizeof *tree), *copies = tree + ids;
    size_t count = 1;
    tree[0] = root;
    copies[root] = copy;
    for (size_t i = 0; i < count; i++)
        for (weft_unit unit = 1; unit < *later && unit < ids; unit++)
            if (living(model, unit) && model->members[unit].parent == tree[i] && !copies[unit]) {
                tree[count++] = unit;
                copies[unit] = 1;
            }
    for (size_t i = 1; i < count; i++) copies[tree[i]] = (*later)++;
    for (size_t i = 0; i < count; i++) {
        struct member member = model->members[tree[i]];
        if (copies[member.parent]) member.parent = copies[member.parent];
        if (copies[member.friend]) member.friend = copies[member.friend];
        bear(model, copies[tree[i]], member);
    }
    free(tree);
}

static void cascade(struct clan_model *model) {
    for (bool again = true; again;) {
        again = false;
        model->population = 0;
        for (weft_unit unit = 1; unit < model->next; unit++) {
            struct member *member = living(model, unit);
            if (!member) continue;
            model->population++;
            if (!living(model, member->friend)) member->friend = WEFT_NO_UNIT;
            if (member->parent && !living(model, member->parent))
                member->alive = false, again = true;
        }
    }
}

static void append(struct letters *letters, struct letter letter) {
    letters->items = checked_realloc(letters->items, (letters->count + 1) * sizeof letter);
    letters->items[letters->count++] = letter;
}

static void change(struct clan_model *model, struct member *member, const struct deed *deed) {
    switch (deed->kind) {
    case REAIM:
        if (member->has_parent) reaim(model, deed->unit, deed->other);
        break;
    case ADOPT:
        if (!is_at_or_below(model, deed->other, deed->unit))
            member->has_parent = true, member->parent = deed->other;
        break;
    case DISOWN: member->has_parent = false, member->parent = WEFT_NO_UNIT; break;
    case KILL: member->alive = false; break;
    case DISABLE:
    case ENABLE: member->disabled = deed->kind == DISABLE; break;
    case POKE:
    case SET_LEVEL:
        if (deed->kind == SET_LEVEL || member->has_level) set_level(member, deed->number);
        break;
    case DROP_LEVEL: member->has_level = false, member->level = 0; break;
    case SET_BAG:
        member->has_bag = true;
        member->item_count = items_for(deed->number);
        for (size_t i = 0; i < member->item_count; i++) member->items[i] = deed->number + i;
        break;
    case DROP_BAG: member->has_bag = false, member->item_count = 0; break;
    case BEFRIEND: member->friend = deed->other; break;
    default: break;
    }
}

static void follow(struct clan_model *model, const struct deed *deed, bool immediate,
                   weft_unit *later) {
    struct member *member = living(model, deed->unit);
    if (immediate && (!living(model, deed->other) && deed->other)) return;
    if (deed->kind == BEAR) {
        bear(model, model->next++,
             (struct member){
                 .has_parent = true, .parent = deed->other, .has_level = true, .has_bag = true});
    } else if (deed->kind == COPY) {
        const weft_unit copy = member || !immediate ? model->next++ : WEFT_NO_UNIT;
        if (member) copy_tree(model, deed->unit, copy, immediate ? &model->next : later);
    } else if (deed->kind == MAIL) {
        append(deed->frame + immediate > model->frame ? &model->waiting : &model->delivered,
               (struct letter){deed->unit, deed->number, deed->frame});
    } else if (deed->kind == TOGGLE_WATCHER) {
        model->second_watcher = !model->second_watcher;
        for (size_t i = 0; i < model->capacity; i++) model->members[i].unseen[1] = true;
    } else if (member) {
        change(model, member, deed);
    }
}

static void follow_all(struct clan_model *model, const struct clan_turn *turn) {
    weft_unit later = model->next;
    for (size_t i = 0; i < turn->count; i++)
        later += turn->deeds[i].kind == BEAR || turn->deeds[i].kind == COPY;
    for (size_t i = 0; i < turn->count; i++) {
        follow(model, &turn->deeds[i], turn->immediate, &later);
        if (turn->immediate && turn->deeds[i].kind == KILL) cascade(model);
    }
    if (!turn->immediate) model->next = later;
    cascade(model);
}

static void deliver_due(struct clan_model *model) {
    size_t kept = 0;
    for (size_t i = 0; i < model->waiting.count; i++) {
        const struct letter letter = model->waiting.items[i];
        if (letter.frame > model->frame)
            model->waiting.items[kept++] = letter;
        else
            append(&model->delivered, letter);
    }
    model->waiting.count = kept;
}

static void listen(struct clan_model *model) {
    for (size_t i = 0; i < model->delivered.count; i++) {
        const struct letter letter = model->delivered.items[i];
        struct member *member = living(model, letter.to);
        if (!member || member->disabled) continue;
        member->heard = fold(member->heard, letter.number);
        if (member->item_count == MOST_ITEMS) member->item_count = 0;
        if (member->has_bag) member->items[member->item_count++] = letter.number;
        if (is_passed_on(letter.number))
            append(&model->waiting,
                   (struct letter){letter.to, letter.number / 3, model->frame + 2});
    }
    model->delivered.count = 0;
}

static bool is_selected(const struct member *member) {
    return member && member->has_level && !member->disabled;
}

/* The level that the unit has once the system has run. */
static uint64_t inherited(const struct clan_model *model, weft_unit unit) {
    const struct member *member = living(model, unit);
    if (!member) return 0;
    if (!is_selected(member) || !inherits_now(unit, model->frame)) return member->level;
    return fold(member->level, inherited(model, member->parent));
}

static void inherit_and_watch(struct clan_model *model) {
    uint64_t *levels = checked_calloc(model->next, sizeof *levels);
    for (weft_unit unit = 1; unit < model->next; unit++) levels[unit] = inherited(model, unit);
    model->picked = 0;
    for (weft_unit unit = 1; unit < model->next; unit++) {
        struct member *member = living(model, unit);
        if (!is_selected(member)) continue;
        if (levels[unit] != member->level) set_level(member, levels[unit]);
        model->picked += member->unseen[0];
        for (size_t i = 0; i < 1U + (model->second_watcher && model->frame % 3 == 0); i++) {
            if (member->unseen[i]) member->echoes[i] = fold(member->echoes[i], member->level);
            member->unseen[i] = false;
        }
    }
    free(levels);
}

void clan_model_turn(struct clan_model *model, const struct clan_turn *turn) {
    if (turn->immediate) follow_all(model, turn);
    deliver_due(model);
    if (!turn->immediate) follow_all(model, turn);
    listen(model);
    inherit_and_watch(model);
    model->frame++;
}

void clan_model_free(struct clan_model *model) {
    free(model->members);
    free(model->waiting.items);
    free(model->delivered.items);
}
