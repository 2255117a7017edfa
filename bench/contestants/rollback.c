/* `rollback`: a snapshot into the last one's memory, beside one memcpy of the bytes that the units
 * hold. Each unit has a body of 32 bytes, and a list of 0 to 16 items of 8. */
#include "contestants/world.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

typedef struct Body {
    double position[2], velocity[2];
} Body;

typedef struct Item {
    uint32_t kind, amount;
} Item;

WEFT_STATIC_MODULE(Body);
WEFT_LIST(Inventory, Item);

enum { MOST_ITEMS = 16 };

struct rollback {
    weft_world *world;
    weft_snapshot *snapshot;
    char *from, *to;
    size_t bytes;
};

static void *create(const struct setup *setup) {
    struct rollback *game = allocate(1, sizeof *game);
    game->world = weft_world_create(&(weft_world_desc){.threads = setup->threads});
    for (size_t i = 0; i < setup->units; i++) {
        Item items[MOST_ITEMS];
        const size_t count = scramble(i) % (MOST_ITEMS + 1);
        for (uint32_t k = 0; k < count; k++) items[k] = (Item){k, (uint32_t)i};
        world_require(weft_spawn(game->world, WEFT_VALUE(Body, {.position = {(double)i}}),
                                 WEFT_VALUE(Inventory, {items, count})));
        game->bytes += sizeof(weft_unit) + sizeof(Body) + sizeof(Inventory) + count * sizeof(Item);
    }
    game->snapshot = weft_snapshot_take(game->world);
    world_require(game->snapshot != NULL);
    game->from = memset(allocate(game->bytes, 1), 1, game->bytes);
    game->to = memset(allocate(game->bytes, 1), 2, game->bytes);
    return game;
}

static void retake(void *state) {
    const struct rollback *game = state;
    world_require(weft_snapshot_retake(game->snapshot, game->world) == WEFT_OK);
}

static void copy(void *state) {
    const struct rollback *game = state;
    memcpy(game->to, game->from, game->bytes);
}

/* Of the snapshot, not the world. */
static uint64_t checksum(void *state) {
    const struct rollback *game = state;
    world_require(weft_destroy_all(game->world) == WEFT_OK &&
                  weft_snapshot_restore(game->world, game->snapshot) == WEFT_OK);
    return weft_world_hash(game->world);
}

static void destroy(void *state) {
    struct rollback *game = state;
    weft_snapshot_destroy(game->snapshot);
    weft_world_destroy(game->world);
    free(game->from);
    free(game->to);
    free(game);
}

struct entry enter_rollback(bool by_memcpy) {
    return (struct entry){create, .frame = by_memcpy ? copy : retake, checksum, .destroy = destroy,
                          .one_thread = by_memcpy};
}
