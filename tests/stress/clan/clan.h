/* A clan: a tree of units with lists, links and timed messages, whose systems run only where
 * something has happened. Nothing in it depends on the order of rows, so the model has none. */
#ifndef WEFT_STRESS_CLAN_H
#define WEFT_STRESS_CLAN_H

#include "harness/check.h"
#include "harness/dice.h"
#include "harness/ledger.h"

#include <weft/weft.h>

enum { MOST_DEEDS = 48, MOST_ITEMS = 24, WATCHERS = 2 };

/* Those before POKE can be commands too. */
enum deed_kind {
    BEAR,
    ADOPT,
    DISOWN,
    KILL,
    COPY,
    DISABLE,
    ENABLE,
    SET_LEVEL,
    DROP_LEVEL,
    SET_BAG,
    DROP_BAG,
    BEFRIEND,
    MAIL,
    POKE,
    REAIM, /* writes a parent in place */
    SHUFFLE,
    TOGGLE_WATCHER
};

struct deed {
    enum deed_kind kind;
    weft_unit unit, other;
    uint64_t number, frame;
};

/* Immediate calls, or else commands. A frame follows. */
struct clan_turn {
    bool immediate;
    size_t count;
    struct deed deeds[MOST_DEEDS];
    uint64_t hash; /* afterwards */
};

struct member {
    bool alive, has_parent, disabled, has_level, has_bag, unseen[WATCHERS];
    weft_unit parent, friend;
    uint64_t level, heard, echoes[WATCHERS];
    size_t item_count;
    uint64_t items[MOST_ITEMS];
};

struct letter {
    weft_unit to;
    uint64_t number, frame;
};

struct letters {
    struct letter *items;
    size_t count;
};

struct clan_model {
    struct member *members; /* by id */
    size_t capacity, population;
    weft_unit next;
    uint64_t frame, picked; /* rows, by the first watcher in the last frame */
    bool second_watcher;
    struct letters waiting, delivered;
};

struct clan {
    weft_world *world;
    weft_pool *pool;
    struct ledger ledger;
    const struct clan_turn *turn;
    size_t grain;
    bool second_watcher;
};

/* The rules that both sides follow. */
static inline bool inherits_now(weft_unit unit, uint64_t frame) {
    return (unit / 4 + frame) % 64 == 0;
}

static inline bool is_passed_on(uint64_t number) {
    return number % 3 == 0;
}

static inline size_t items_for(uint64_t number) {
    return number % MOST_ITEMS;
}

void clan_model_turn(struct clan_model *model, const struct clan_turn *turn);
void clan_model_free(struct clan_model *model);

/* Gives it a new world, with its systems and no units. */
void clan_open(struct clan *clan);
extern const weft_load_desc clan_modules;
/* The first failure, other than a refused cycle or an absent unit or module. */
weft_status clan_turn(struct clan *clan, const struct clan_turn *turn);
void clan_compare(const struct clan *clan, const struct clan_model *model);

#endif
