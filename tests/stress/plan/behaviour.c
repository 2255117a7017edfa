#include "plan/behaviour.h"

#include <weft/messages.h>

size_t board_cell(size_t index) {
    enum { SPACING = 37 }; /* so that the cells fall in several chunks */
    return index % SPACING ? SIZE_MAX : index / SPACING;
}

uint64_t digest_time(uint64_t frame, double time, double dt) {
    return fold(fold(frame, (uint64_t)(time * 64)), (uint64_t)(dt * 64));
}

uint64_t digest_unit(bool alive, unsigned name, unsigned state) {
    return fold(fold(alive, name), state);
}

uint64_t digest_neighbour(weft_unit unit, const int64_t offset[AXES], int64_t distance2,
                          uint64_t carried) {
    uint64_t digest = fold(fold(unit, carried), (uint64_t)distance2);
    for (unsigned axis = 0; axis < AXES; axis++) digest = fold(digest, (uint64_t)offset[axis]);
    return digest;
}

struct dice exclusive_dice(const struct scene *scene, unsigned run) {
    return (struct dice){fold(scene->seed, run)};
}

static struct probe choose_probe(const struct visit *visit, struct dice *dice) {
    struct probe probe = {.other = ROLL_AMONG(dice, visit->scene->roster)};
    probe.searches = one_in(dice, 1 + visit->population / 32);
    probe.addressee = one_in(dice, 4) ? WEFT_EVERYONE : probe.other;
    probe.place = roll(dice);
    probe.radius = GRID_RADIUS - roll_below(dice, 3);
    return probe;
}

static uint64_t read_everything(const struct visit *visit, struct dice *dice) {
    const struct actor *actor = visit->actor;
    const struct probe probe = choose_probe(visit, dice);
    uint64_t seen = fold(visit->population, visit->side->survey(visit, &probe));
    if (actor->role != ROLE_OBSERVER) {
        for (unsigned i = 0; i < actor->term_count; i++)
            seen = fold(seen, visit->side->sense(visit, actor->terms[i], &probe));
        return seen;
    }
    for (unsigned type = 0; type < UNIT_TYPES; type++) /* an observer need declare nothing */
        seen = fold(seen,
                    visit->side->sense(visit, (struct term){type, WEFT_ACCESS_MAY_READ}, &probe));
    const struct term look_up = {roll_below(dice, UNIT_TYPES), WEFT_ACCESS_LOOK_UP};
    return fold(seen, visit->side->sense(visit, look_up, &probe));
}

static void record_commands(const struct visit *visit, struct dice *dice) {
    const struct actor *actor = visit->actor;
    const size_t capacity = visit->scene->plan->capacity;
    const bool may_spawn = visit->population + visit->record->index < capacity;
    const unsigned count = actor->habit ? 1 : 1 + roll_below(dice, MAX_COMMANDS);
    weft_unit child = WEFT_NO_UNIT;
    for (unsigned slot = 0; slot < count; slot++) {
        struct action action =
            choose_command(visit->scene, actor, dice, visit->record->unit, child);
        if (action.verb == SPAWN && !may_spawn) continue;
        if (action.verb == SPAWN && slot == 0 && action.number % 16 == 0) action.count = LITTER;
        const weft_unit spawned = visit->side->command(visit, &action, slot);
        if (spawned) child = spawned;
    }
}

uint64_t behave(const struct visit *visit) {
    const struct actor *actor = visit->actor;
    struct dice dice = {fold(visit->scene->seed, visit->record->drawn)};
    const uint64_t seen = fold(visit->record->drawn, read_everything(visit, &dice));

    dice.state = fold(dice.state, seen);
    for (unsigned i = 0; actor->role != ROLE_OBSERVER && i < actor->term_count; i++)
        visit->side->affect(visit, actor->terms[i], roll(&dice));
    if (actor->rarity && one_in(&dice, actor->rarity)) record_commands(visit, &dice);
    if (actor->index == visit->scene->failing && visit->record->index == 0)
        visit->side->fail(visit);
    return seen;
}
