/* Exports, imports, pictures and scenes: one file, with the same bytes on any number of ranks. */
#include "cases/cases.h"

#include <weft/data.h>
#include <weft/json.h>
#include <weft/render.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CROWD = 6000 };

typedef struct Density {
    double value;
} Density;
WEFT_STATIC_MODULE(Density, .fields = WEFT_FIELDS(WEFT_FIELD(Density, value)));

/* Bonds have the ids of regions, and some have an end with no position. */
static void bind(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        if (unit % 7 == 0) weft_cmd_add(chunk, unit, WEFT_DEFAULT(Near));
        if (unit % 11 == 0) weft_cmd_remove(chunk, unit, WEFT_TYPE(Position));
        weft_cmd_spawn(chunk, WEFT_VALUE(Bond, {{unit, unit / 3}}), WEFT_VALUE(Value, {unit}));
    }
}

static void deposit(weft_chunk *chunk) {
    Density *amounts = weft_deposit(chunk, Density);
    for (size_t i = 0; i < chunk->count; i++) amounts[i].value = 0.1;
}

static weft_world *bonded(struct rank *rank, size_t count, struct ledger *ledger) {
    weft_world *world = world_in(rank, square(EDGE, 3), ledger);
    put_many(world, count);
    CHECK_OK(weft_mesh_add(world, &(weft_mesh_desc){WEFT_TYPE(Density), {4, 3}, 2}));
    CHECK_OK(weft_run(world, SYSTEM(deposit, NULL, WEFT_DEPOSITS(Density))));
    CHECK_OK(weft_run(world, SYSTEM(bind, NULL, WEFT_READS(Position))));
    return world;
}

static const weft_node points =
    WEFT_NODE(WEFT_READS(Value), WEFT_MAY_READ(Near), WEFT_WITHOUT(Bond));
static const weft_node lines = WEFT_NODE(WEFT_LINKS(Bond), WEFT_READS(Value));

static void exports_have_the_same_bytes(struct rank *rank) {
    static const weft_node nothing = WEFT_NODE(WEFT_READS(Bond), WEFT_READS(Position));
    static const struct {
        const weft_node *node;
        const char *name;
    } exports[] = {{NULL, "all.npy"},       {&points, "points.csv"},   {&points, "points.vtp"},
                   {&lines, "lines.vtp"},   {&nothing, "nothing.vtp"}, {&nothing, "nothing.npy"},
                   {&nothing, "series.pvd"}};
    weft_world *world = bonded(rank, CROWD, NULL);
    const uint64_t hash = weft_world_hash(world);
    for (size_t i = 0; i < COUNT_OF(exports); i++) {
        CHECK_OK(weft_export(world, exports[i].node, path_of(exports[i].name).text));
        same_everywhere(rank, file_digest(path_of(exports[i].name).text));
    }
    CHECK_OK(weft_export_mesh(world, WEFT_TYPE(Density), path_of("mesh.vti").text));
    same_everywhere(rank, file_digest(path_of("mesh.vti").text));
    check_failure(rank, weft_export(world, NULL, path_of("no/folder.csv").text), WEFT_IO, "folder");
    check_failure(rank, weft_export(world, NULL, path_of("wrong.ending").text), WEFT_INVALID,
                  ".npy");
    check_failure(rank, weft_export_mesh(world, WEFT_TYPE(Density), path_of("no/folder.vti").text),
                  WEFT_IO, "folder");
    CHECK(weft_world_hash(world) == hash, "an export has changed the world");
    weft_world_destroy(world);
}

static void count_wrong_rows(weft_chunk *chunk) {
    const Position *position = weft_read(chunk, Position);
    const Value *value = weft_read(chunk, Value);
    for (size_t i = 0; i < chunk->count; i++)
        weft_partial(chunk, Total)->number += value[i].number != chunk->units[i] ||
                                              position[i].at[0] != place_of(chunk->units[i]).at[0];
}

static const weft_node imported = WEFT_NODE(WEFT_WRITES(Position), WEFT_WRITES(Value));

static void an_import_keeps_a_share(struct rank *rank) {
    enum { ROWS = 30000 };
    weft_world *from = world_in(rank, square(EDGE, 6), NULL),
               *world = world_in(rank, square(EDGE, 6), NULL);
    put_many(from, ROWS);
    CHECK_OK(weft_export(from, &imported, path_of("rows.npy").text));
    weft_unit first;
    size_t count, own = 0;
    CHECK_OK(weft_import(world, &imported, path_of("rows.npy").text, &first, &count));
    CHECK(first == 1 && count == ROWS && weft_world_stats(world).units == ROWS, "it gives %zu rows",
          count);
    for (weft_chunk chunk = {0}; weft_family_next(weft_family_get(world, NULL), &chunk);)
        own += chunk.count;
    CHECK(own <= 3 * ROWS / 2 / rank->count, "a rank has %zu rows", own);
    same_everywhere(rank, weft_world_hash(world));

    Total wrong;
    CHECK_OK(weft_step(world));
    CHECK_OK(weft_measure(world,
                          SYSTEM(count_wrong_rows, NULL, WEFT_READS(Position), WEFT_READS(Value),
                                 WEFT_REDUCES(Total)),
                          WEFT_TYPE(Total), &wrong));
    CHECK(wrong.number == 0, "%" PRIu64 " rows are wrong", wrong.number);
    CHECK(holder_of(rank, world, 9, WEFT_TYPE(Value)) == holder_of(rank, from, 9, WEFT_TYPE(Value)),
          "a unit is not in its region");
    same_everywhere(rank, weft_world_hash(world));
    weft_world_destroy(from);
    weft_world_destroy(world);
}

static void an_import_is_all_or_nothing(struct rank *rank) {
    weft_world *world = four_regions(rank);
    if (rank->index == 0) {
        file_write(path_of("bad.txt").text, "1 2 3\n4 5 6\n7 8 O\n");
        file_write(path_of("good.txt").text, "1 2 3\n4 5 6\n");
    }
    rank_meet(rank);
    check_failure(rank, weft_import(world, &imported, path_of("bad.txt").text, NULL, NULL),
                  WEFT_INVALID, "line 3");
    CHECK(weft_world_stats(world).units == 0, "a part of it stands");
    CHECK_OK(weft_import(world, &imported, path_of("good.txt").text, NULL, NULL));
    CHECK(fetch_number(world, 2, WEFT_TYPE(Value)) == 6, "the second row is wrong");
    weft_world_destroy(world);
}

enum { SIDE = 48 };

/* They overlap, and let what is under them show, so every pixel follows the order of painting. */
static void dress(weft_chunk *chunk) {
    const Position *position = weft_read(chunk, Position);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint64_t bits = fold(chunk->units[i], 2);
        const weft_renderer renderer = {
            .shape = (uint8_t)(bits % 4),
            .visible = bits % 9 != 0,
            .colour = {(uint8_t)(bits >> 8), (uint8_t)(bits >> 16), (uint8_t)(bits >> 24), 140},
            .layer = (int16_t)((int)(bits % 3) * 1000 - 1000)};
        weft_cmd_add(chunk, chunk->units[i], WEFT_VALUE(weft_renderer, renderer));
        weft_cmd_add(chunk, chunk->units[i],
                     WEFT_VALUE(weft_transform, {.position = {position[i].at[0], position[i].at[1]},
                                                 .scale = {2, 1}}));
    }
}

static weft_world *dressed(struct rank *rank, size_t count, struct ledger *ledger) {
    weft_world *world = bonded(rank, count, ledger);
    CHECK_OK(weft_world_learn(world, WEFT_TYPE(weft_transform)));
    CHECK_OK(weft_world_learn(world, WEFT_TYPE(weft_renderer)));
    CHECK_OK(weft_run(world, SYSTEM(dress, NULL, WEFT_READS(Position))));
    return world;
}

static weft_status draw(weft_world *world, const weft_camera *camera, uint64_t *digest) {
    weft_colour pixels[SIDE * SIDE] = {{0}};
    const weft_status status = weft_draw(world, camera, &(weft_canvas){pixels, SIDE, SIDE});
    *digest = 0;
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        if (pixels[i].a)
            *digest = fold(*digest + i, pixels[i].r + 256U * pixels[i].g + 65536U * pixels[i].b);
    CHECK(status == WEFT_OK || *digest == 0, "a failure has changed the canvas");
    return status;
}

static void pictures_have_the_same_pixels(struct rank *rank) {
    weft_world *world = dressed(rank, CROWD, NULL);
    const weft_camera close = {{20, 20}, 10, {10, 20, 30, 100}};
    uint64_t digest;
    CHECK_OK(weft_set(world, 1, WEFT_VALUE(Position, {{39, 39}})));
    const uint64_t hash = weft_world_hash(world);
    CHECK_OK(draw(world, NULL, &digest));
    same_everywhere(rank, digest);
    CHECK_OK(draw(world, &close, &digest));
    same_everywhere(rank, digest);
    CHECK(weft_world_hash(world) == hash, "drawing has changed the world");
    CHECK_OK(weft_set(world, 5, WEFT_VALUE(weft_renderer, {.shape = 99})));
    check_failure(rank, draw(world, NULL, &digest), WEFT_FAILED, "unit 5");
    weft_world_destroy(world);
}

static weft_status output(weft_world *world, int way, uint64_t *digest) {
    const struct path path = path_of(way == 0 ? "short.vtp" : "short.npy");
    if (way == 3) return draw(world, NULL, digest);
    const weft_status status = way == 2
                                   ? weft_import(world, &imported, path.text, NULL, NULL)
                                   : weft_export(world, way == 0 ? &lines : &imported, path.text);
    *digest = way == 2                       ? weft_world_hash(world)
              : access(path.text, F_OK) == 0 ? file_digest(path.text)
                                             : 0;
    return status;
}

/* Each allocation of the first rank or the last is refused in turn. A failure changes nothing. */
static void outputs_without_memory(struct rank *rank) {
    if (rank->count > 3) return;
    struct ledger ledger = {0};
    weft_world *world = dressed(rank, 40, &ledger);
    for (int way = 0; way < 8; way++) {
        const uint32_t victim = way % 2 ? 0 : rank->count - 1;
        uint64_t before, after;
        CHECK_OK(output(world, way / 2, &before));
        weft_status status = WEFT_NO_MEMORY;
        for (size_t spared = 0; status != WEFT_OK; spared++) {
            CHECK_OK(weft_world_trim(world));
            if (rank->index == victim) ledger_fail(&ledger, spared, SIZE_MAX / 2);
            status = rank_same_status(rank, output(world, way / 2, &after));
            ledger_fail(&ledger, 0, 0);
            CHECK(status == WEFT_OK || status == WEFT_NO_MEMORY, "%s", weft_last_error());
            CHECK(after == before || way / 2 == (status == WEFT_OK ? 2 : 3),
                  "way %d has another result", way);
            CHECK_OK(weft_world_validate(world));
        }
        same_everywhere(rank, after);
    }
    weft_world_destroy(world);
    ledger_check_empty(&ledger);
}

static void allow(struct ledger *ledger, size_t more) {
    ledger->cap = count_of(&ledger->bytes) + more;
}

static void hold_no_more_than_a_share(struct rank *rank) {
    enum { UNITS = 150000, BYTES = UNITS * 40 };
    struct ledger ledger = {0};
    weft_world *world = world_in(rank, square(EDGE, 4), &ledger);
    put_many(world, UNITS);
    CHECK_OK(weft_world_trim(world));
    allow(&ledger, BYTES / 3);
    CHECK_OK(weft_save(world, path_of("large").text));
    CHECK_OK(weft_export(world, NULL, path_of("large.npy").text));
    weft_world_destroy(world);

    world = world_in(rank, square(EDGE, 4), &ledger);
    allow(&ledger, BYTES * 2 / 3);
    CHECK_OK(weft_load(world, path_of("large").text, NULL));
    weft_world_destroy(world);
    world = world_in(rank, square(EDGE, 4), &ledger);
    CHECK_OK(weft_import(world, &imported, path_of("large.npy").text, NULL, NULL));
    weft_world_destroy(world);
}

static void no_rank_holds_the_whole_world(void) {
    on_ranks(8, hold_no_more_than_a_share, NULL);
}

static void scenes_need_one_rank(struct rank *rank) {
    weft_world *world = bonded(rank, 20, NULL), *other = world_in(rank, square(EDGE, 3), NULL);
    const struct path path = path_of("scene.json");
    if (rank->count > 1) {
        CHECK(weft_json_save(world, path.text) == WEFT_INVALID &&
                  strstr(weft_last_error(), "ranks"),
              "it is saved");
        CHECK(weft_json_load(other, path.text, NULL) == WEFT_INVALID &&
                  strstr(weft_last_error(), "ranks"),
              "it is loaded");
        CHECK(weft_json_parse(other, "{}", 2, NULL) == WEFT_INVALID, "it is parsed");
    } else {
        CHECK_OK(weft_state_add(world, "close", WEFT_DEFAULT(Near)));
        CHECK_OK(weft_state_add(other, "close", WEFT_DEFAULT(Near)));
        CHECK_OK(weft_state_set(world, 3, "close"));
        CHECK_OK(weft_rename(world, 3, "third"));
        CHECK_OK(weft_json_save(world, path.text));
        CHECK_OK(weft_json_load(other, path.text, NULL));
        const weft_unit third = weft_find(other, "third");
        CHECK(weft_world_stats(other).units == 40 &&
                  fetch_number(other, third, WEFT_TYPE(Value)) == 3 && weft_state(other, third),
              "the scene has not come back");
    }
    CHECK_OK(weft_step(other));
    CHECK_OK(weft_world_validate(other));
    weft_world_destroy(world);
    weft_world_destroy(other);
}

const struct test_case outputs[] = {
    ON_RANKS(exports_have_the_same_bytes), ON_RANKS(an_import_keeps_a_share),
    ON_RANKS(an_import_is_all_or_nothing), ON_RANKS(pictures_have_the_same_pixels),
    ON_RANKS(outputs_without_memory),      ON_RANKS(scenes_need_one_rank),
    WHOLE(no_rank_holds_the_whole_world),  {0},
};
