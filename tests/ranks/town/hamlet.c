#include "town/hamlet.h"

enum { SPAWNS = 8, UNITS_EACH = 3 };

const struct plan hamlet = {.seed = 1,
                            .capacity = 100,
                            .features = ALL,
                            .dimensions = 2,
                            .regions = {3, 1},
                            .wraps = {true},
                            .box = {.edge = {41, 41}},
                            .touch_range = 3,
                            .close_range = 9,
                            .sight = 8,
                            .nodes = {3, 2, 1},
                            .calm = 1,
                            .jumpiness = 3,
                            .rarity = 3};

static struct target choose_target(const struct town *town, struct dice *dice) {
    for (int tries = 0; tries < 10; tries++) {
        const weft_unit unit = 1 + roll_below(dice, (uint64_t)SPAWNS * UNITS_EACH);
        uint64_t self[2];
        if (weft_fetch(town->world, unit, town->modules[SELF], self) == WEFT_OK)
            return (struct target){unit, self[1]};
    }
    return (struct target){0};
}

void hamlet_aim(const struct town *town, struct dice *dice, struct call *call) {
    for (size_t i = 0; i < TARGETS; i++) call->targets[i] = choose_target(town, dice);
    if (!weft_alive(town->world, call->unit.id)) call->unit = choose_target(town, dice);
    call->number = roll(dice);
    call->count = UNITS_EACH;
}

void hamlet_settle(struct town *town, struct dice *dice) {
    CHECK_OK(town_build(town));
    struct call call = {.verb = POPULATE};
    for (int i = 0; i < SPAWNS; i++) {
        hamlet_aim(town, dice, &call);
        call.count = i % 2 ? 1 : 2 * UNITS_EACH - 1;

        CHECK_OK(town_call(town, &call));
    }
}

struct errand {
    const char *path;
    int frames;
    size_t memory_cap;
    weft_status status;
};

static struct town new_town(struct rank *rank) {
    return (struct town){
        .plan = &hamlet, .rank = rank, .pool = weft_pool_create(&(weft_pool_desc){.threads = 1})};
}

static void raze(struct town *town) {
    weft_world_destroy(town->world);
    weft_pool_destroy(town->pool);
    ledger_check_empty(&town->ledger);
}

static void save(struct rank *rank) {
    const struct errand *errand = rank->context;
    struct town town = new_town(rank);
    struct dice dice = {3};
    struct call step = {.verb = STEP};
    hamlet_settle(&town, &dice);
    for (int frame = 0; frame < errand->frames; frame++) {
        hamlet_aim(&town, &dice, &step);
        step.count = 0;
        CHECK_OK(town_call(&town, &step));
    }
    CHECK_OK(weft_save(town.world, errand->path));
    raze(&town);
}

void hamlet_save(const char *path, int frames) {
    on_ranks(NO_TRANSPORT, save, &(struct errand){.path = path, .frames = frames});
}

/* A frame may fail, on a position that is not finite for example. */
static void put_to_work(struct town *town) {
    const uint64_t hash = weft_world_hash(town->world);
    weft_snapshot *snapshot = weft_snapshot_take(town->world);
    CHECK(snapshot, "%s", weft_last_error());
    rank_same_status(town->rank, town_call(town, &(struct call){.verb = STEP, .count = 1}));
    CHECK_OK(weft_world_validate(town->world));
    CHECK_OK(weft_snapshot_restore(town->world, snapshot));
    CHECK(weft_world_hash(town->world) == hash, "a snapshot does not bring the loaded world back");
    weft_snapshot_destroy(snapshot);
}

static void try_loading(struct rank *rank) {
    struct errand *errand = rank->context;
    struct town town = new_town(rank);
    town.ledger.cap = errand->memory_cap;
    CHECK_OK(town_build(&town));
    CHECK_OK(town_call(&town, &(struct call){.verb = SPAWN, .count = 1}));
    const uint64_t hash = weft_world_hash(town.world);
    const weft_status status = rank_same_status(rank, weft_load(town.world, errand->path, NULL));
    CHECK(status == WEFT_OK || weft_world_hash(town.world) == hash,
          "a refused file changed the world");
    CHECK_OK(weft_world_validate(town.world));
    if (status == WEFT_OK) put_to_work(&town);
    CHECK(count_of(&town.ledger.refusals) == 0, "the file led to a huge allocation");
    raze(&town);
    if (rank->index == 0) errand->status = status;
}

weft_status hamlet_try_loading(const char *path, uint32_t ranks, size_t memory_cap) {
    struct errand errand = {.path = path, .memory_cap = memory_cap};
    on_ranks(ranks, try_loading, &errand);
    return errand.status;
}
