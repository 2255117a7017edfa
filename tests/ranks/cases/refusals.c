/* What a world with regions refuses, on one process as on many, and that each cure works. */
#include "cases/cases.h"

#include <stdlib.h>

/* The world must go on, the same everywhere. */
static void finish(struct rank *rank, weft_world *world) {
    CHECK_OK(weft_step(world));
    CHECK_OK(weft_world_validate(world));
    same_everywhere(rank, weft_world_hash(world));
    weft_world_destroy(world);
}

enum question { LOOK_UP, LOOK_UP_MANY, EXISTS, NAME, STATE, INBOX, INBOX_COUNT, LINKED, QUESTIONS };

struct asking {
    enum question question;
    weft_unit unit;
};

static void ask(weft_chunk *chunk) {
    const struct asking *asking = chunk->context;
    const weft_unit unit = asking->unit;
    const void *value;
    size_t count;
    switch (asking->question) {
    case LOOK_UP: (void)weft_look_up(chunk, unit, Value); break;
    case LOOK_UP_MANY: weft_look_up_many(chunk, &unit, 1, WEFT_TYPE(Value), &value); break;
    case EXISTS: weft_exists(chunk, unit); break;
    case NAME: weft_name_of(chunk, unit); break;
    case STATE: weft_state_of(chunk, unit); break;
    case INBOX: (void)weft_inbox(chunk, unit, Total, &count); break;
    case INBOX_COUNT: weft_inbox_count(chunk, unit, Total); break;
    default: weft_linked(chunk, unit, Bond, &count);
    }
}

static weft_status try_asking(weft_world *world, enum question question, weft_unit unit) {
    struct asking asking = {question, unit};
    CHECK_OK(weft_system_add(world, SYSTEM(ask, &asking, WEFT_LINKS(Bond), WEFT_LOOKS_UP(Value),
                                           WEFT_LOOKS_UP(Bond), WEFT_RECEIVES(Total))));
    const weft_status status = weft_step(world);
    CHECK_OK(weft_system_remove(world, "ask"));
    return status;
}

static void questions_about_strangers(struct rank *rank) {
    weft_world *world = four_regions(rank);
    const weft_unit ends[] = {put(world, 5, 5, 0), put(world, 25, 25, 0)};
    const weft_unit strangers[] = {put(world, 6, 6, 0), put(world, 5, 25, 0), 999};
    const weft_unit bond = weft_spawn(world, WEFT_VALUE(Bond, {{ends[0], ends[1]}}));
    for (enum question question = LOOK_UP; question < QUESTIONS; question++) {
        CHECK_OK(try_asking(world, question, bond));
        for (size_t i = 0; i < COUNT_OF(strangers); i++)
            check_failure(rank, try_asking(world, question, strangers[i]), WEFT_INVALID, "regions");
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            const weft_status status = try_asking(world, question, ends[i]);
            if (question < INBOX)
                CHECK_OK(status);
            else
                check_failure(rank, status, WEFT_INVALID, "regions");
        }
    }
    CHECK_OK(try_asking(world, INBOX, WEFT_EVERYONE));
    finish(rank, world);
}

static void search(weft_chunk *chunk) {
    if (chunk->context)
        weft_near(chunk, WEFT_TYPE(Near), chunk->context, 3, WEFT_NO_UNIT);
    else
        weft_nearest(chunk, WEFT_TYPE(Near), weft_read(chunk, Position), 1, WEFT_NO_UNIT);
}

static void searches_far_away(struct rank *rank) {
    weft_world *world = four_regions(rank);
    put(world, 5, 5, 0);
    CHECK_OK(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Near), .radius = 3}));
    CHECK_OK(weft_step(world));
    Position allowed[] = {{{22.5, 5}}, {{5, -2.5}}, {{37.5 + EDGE, 5}}},
             refused[] = {{{30, 5}}, {{5, -10}}};
#define SEARCH(point) weft_run(world, SYSTEM(search, point, WEFT_READS(Position), WEFT_NEAR(Near)))
    for (size_t i = 0; i < COUNT_OF(allowed); i++) CHECK_OK(SEARCH(&allowed[i]));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        check_failure(rank, SEARCH(&refused[i]), WEFT_INVALID, "region");
    check_failure(rank, SEARCH(NULL), WEFT_INVALID, "weft_nearest");
    finish(rank, world);
}

static void a_grid_outside_the_space(struct rank *rank) {
    weft_world *world = four_regions(rank);
    const weft_grid_desc grid = {WEFT_TYPE(Near), WEFT_TYPE(Position), WEFT_KIND_F64, 2,
                                 .radius = 3};
    check_failure(rank, weft_grid_add(world, &grid), WEFT_INVALID, "position");
    finish(rank, world);
}

static void do_nothing(weft_chunk *chunk) {
    (void)chunk;
}

static void write_value(weft_chunk *chunk) {
    Value *value = weft_write_resource(chunk, Value);
    if (value) value->number++;
}

static void writing_a_resource(struct rank *rank) {
    weft_world *world = four_regions(rank);
    CHECK_OK(weft_pairs_add(world, &(weft_pairs_desc){.pairs = WEFT_TYPE(Near), .range = 1}));
    const weft_system_desc *refused[] = {
        SYSTEM(do_nothing, NULL, WEFT_READS(Position), WEFT_WRITES_RESOURCE(Value)),
        SYSTEM(do_nothing, NULL, WEFT_READS(Position), WEFT_FILLS_RESOURCE(Value)),
        SYSTEM(do_nothing, NULL, WEFT_PAIRS(Near), WEFT_WRITES_RESOURCE(Value))};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        check_failure(rank, weft_system_add(world, refused[i]), WEFT_INVALID, "Value");
        check_failure(rank, weft_run(world, refused[i]), WEFT_INVALID, "Value");
    }
    CHECK_OK(weft_system_add(
        world, SYSTEM(do_nothing, NULL, WEFT_READS(Position), WEFT_WRITES_RESOURCE(Near))));
    CHECK_OK(weft_run(world, SYSTEM(write_value, NULL, WEFT_WRITES_RESOURCE(Value))));

    CHECK(weft_observer_add(weft_family_get(world, NULL),
                            &(weft_observer_desc){.entered = write_value}),
          "%s", weft_last_error());
    CHECK(!weft_spawn(world, WEFT_VALUE(Position, {{25, 25}})), "the observer has not failed");
    check_failure(rank, weft_last_status(), WEFT_INVALID, "Value");
    CHECK(weft_alive(world, 1) && weft_resource(world, Value)->number == 1,
          "the observer wrote it");
    finish(rank, world);
}

typedef Value Novelty;
WEFT_STATIC_MODULE(Novelty, .fields = WEFT_FIELDS(WEFT_FIELD(Novelty, number)));

static void name_a_novelty(weft_chunk *chunk) {
    switch (*(const int *)chunk->context) {
    case 0: weft_cmd_spawn(chunk, WEFT_DEFAULT(Novelty)); break;
    case 1: weft_cmd_set(chunk, chunk->units[0], WEFT_DEFAULT(Novelty)); break;
    case 2: weft_send(chunk, chunk->units[0], WEFT_DEFAULT(Novelty)); break;
    default: weft_send_at(chunk, 9, chunk->units[0], WEFT_DEFAULT(Novelty));
    }
}

static void a_module_that_is_not_known(struct rank *rank) {
    weft_world *world = four_regions(rank);
    put(world, 25, 25, 0);
    for (int way = 0; way < 4; way++)
        check_failure(rank, weft_run(world, SYSTEM(name_a_novelty, &way, WEFT_READS(Value))),
                      WEFT_NOT_FOUND, "weft_world_learn");
    CHECK_OK(weft_world_learn(world, WEFT_TYPE(Novelty)));
    for (int way = 0; way < 4; way++)
        CHECK_OK(weft_run(world, SYSTEM(name_a_novelty, &way, WEFT_READS(Value))));
    finish(rank, world);
}

typedef Value Handle;

static void close_handle(void *value) {
    (void)value;
}

WEFT_STATIC_MODULE(Handle, .fields = WEFT_FIELDS(WEFT_FIELD(Handle, number)),
                   .destroy = close_handle);

static void give_a_handle(weft_chunk *chunk) {
    weft_cmd_add(chunk, *(const weft_unit *)chunk->context, WEFT_DEFAULT(Handle));
}

static void a_module_that_cannot_travel(struct rank *rank) {
    weft_world *world = four_regions(rank);
    weft_unit unit = put(world, 25, 25, 0);
    put(world, 5, 5, 0);
    CHECK_OK(weft_resource_set(world, WEFT_DEFAULT(Handle)));
    check_failure(rank, weft_add(world, unit, WEFT_DEFAULT(Handle)), WEFT_INVALID, "save");
    CHECK(!weft_spawn(world, WEFT_DEFAULT(Handle)), "it is spawned");
    check_failure(rank, weft_last_status(), WEFT_INVALID, "save");
    check_failure(rank, weft_run(world, SYSTEM(give_a_handle, &unit, WEFT_READS(Value))),
                  WEFT_INVALID, "save");
    CHECK(!weft_has(world, unit, WEFT_TYPE(Handle)), "it has been added");
    finish(rank, world);
}

static void ends_that_own_memory(struct rank *rank) {
    weft_world *world = four_regions(rank);
    CHECK(weft_spawn(world, WEFT_VALUE(Bond, {{put(world, 5, 5, 0), WEFT_NO_UNIT}})), "%s",
          weft_last_error());
    check_failure(
        rank, weft_run(world, SYSTEM(do_nothing, NULL, WEFT_LINKS(Bond), WEFT_READS_ENDS(Values))),
        WEFT_INVALID, "Values");
    check_failure(
        rank, weft_run(world, SYSTEM(do_nothing, NULL, WEFT_LINKS(Bond), WEFT_READS_ENDS(Owner))),
        WEFT_INVALID, "Owner");
    finish(rank, world);
}

static void drawing_in_a_walk(struct rank *rank) {
    weft_world *world = four_regions(rank);
    put_many(world, 10);
    for (weft_chunk chunk = {0}; weft_family_next(weft_family_get(world, NULL), &chunk);) {
        (void)weft_peek(world, WEFT_NO_UNIT, Value); /* so that the last error is another */
        weft_rng_for(&chunk, 1);
        CHECK(weft_last_status() == WEFT_INVALID && strstr(weft_last_error(), "weft_run"), "%s",
              weft_last_error());
    }
    finish(rank, world);
}

static void changing_the_regions(struct rank *rank) {
    weft_world *world = four_regions(rank), *other = world_in(rank, square(EDGE, 3), NULL);
    weft_space space = square(EDGE, 3);
    put_many(world, 10);
    check_failure(rank, weft_space_set(world, &space), WEFT_INVALID, "region");
    CHECK_OK(weft_save(world, path_of("cut").text));
    check_failure(rank, weft_load(other, path_of("cut").text, NULL), WEFT_INVALID, "region");
    weft_snapshot *snapshot = weft_snapshot_take(world);
    check_failure(rank, weft_snapshot_restore(other, snapshot), WEFT_INVALID, "region");
    weft_snapshot_destroy(snapshot);
    finish(rank, other);
    finish(rank, world);
}

static void many_ranks_and_no_regions(struct rank *rank) {
    if (rank->count == 1) return;
    weft_world *world = rank_world(rank, &(weft_world_desc){.threads = 1, .log = keep_quiet});
    CHECK(!weft_spawn(world, WEFT_DEFAULT(Value)), "a unit is made");
    CHECK(weft_step(world) == WEFT_INVALID && strstr(weft_last_error(), ".regions"), "it steps");
    weft_world_destroy(world);
}

static void regions_after_units(void) {
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = 1, .log = keep_quiet});
    weft_space space = square(EDGE, 2);
    put(world, 1, 1, 0);
    CHECK(weft_space_set(world, &space) == WEFT_INVALID, "regions are taken after units");
    CHECK_OK(weft_destroy_all(world));
    space.regions[0] = space.regions[1] = 1U << 16;
    CHECK(weft_space_set(world, &space) == WEFT_LIMIT, "2^32 regions are taken");
    weft_world_destroy(world);
}

const struct test_case refusals[] = {
    ON_RANKS(questions_about_strangers),  ON_RANKS(searches_far_away),
    ON_RANKS(a_grid_outside_the_space),   ON_RANKS(writing_a_resource),
    ON_RANKS(a_module_that_is_not_known), ON_RANKS(a_module_that_cannot_travel),
    ON_RANKS(ends_that_own_memory),       ON_RANKS(drawing_in_a_walk),
    ON_RANKS(changing_the_regions),       ON_RANKS(many_ranks_and_no_regions),
    WHOLE(regions_after_units),           {0},
};
