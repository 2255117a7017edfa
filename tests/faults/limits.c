/* Each limit can be reached. What is past it is refused at once: under a cap on memory, without
 * asking for more than the cap, and with the world unchanged. */
#include "harness/check.h"
#include "harness/ledger.h"

#include <weft/weft.h>

#include <stdlib.h>
#include <string.h>

#define MEMORY_CAP ((size_t)96 << 20)

static struct ledger ledger = {.cap = MEMORY_CAP};

WEFT_STATIC_TAG(Plain);

/* `failed` is evaluated once, between two hashes. */
#define CHECK_REFUSED(world, failed)                                                            \
    do {                                                                                        \
        const uint64_t before = weft_world_hash(world);                                         \
        CHECK(failed, "not refused: %s", #failed);                                              \
        CHECK(weft_last_status() == WEFT_LIMIT, "%s: %s", weft_status_name(weft_last_status()), \
              weft_last_error());                                                               \
        CHECK(weft_world_hash(world) == before, "the world has changed: %s", #failed);          \
        weft_alive(NULL, WEFT_NO_UNIT); /* another last status */                               \
    } while (0)

static void idle(weft_chunk *chunk) {
    (void)chunk;
}

static void threads(weft_world *world) {
    CHECK_REFUSED(world, !weft_pool_create(&(weft_pool_desc){.threads = WEFT_MAX_THREADS + 1}));
    CHECK_REFUSED(world, !weft_world_create(&(weft_world_desc){.threads = UINT32_MAX}));
}

static void module_count(weft_world *world) {
    static weft_module modules[WEFT_MAX_MODULES + 1];
    static char names[COUNT_OF(modules)][8];
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        snprintf(names[i], sizeof names[i], "%zu", i);
        modules[i] = (weft_module){.name = names[i]};
    }
    const weft_unit unit = weft_unit_create(world, NULL);
    for (size_t i = 0; i < WEFT_MAX_MODULES; i++) CHECK_OK(weft_world_learn(world, &modules[i]));
    CHECK_OK(weft_add(world, unit, (weft_value){&modules[WEFT_MAX_MODULES - 1], NULL}));
    CHECK_REFUSED(world, weft_add(world, unit, (weft_value){&modules[WEFT_MAX_MODULES], NULL}));
    CHECK_REFUSED(world, weft_state_add_values(world, "state", NULL, 0));
}

static void module_shape(weft_world *world) {
    static const weft_module largest = {
        .name = "largest", .size = WEFT_MAX_MODULE_SIZE, .align = WEFT_MAX_ALIGN};
    static const weft_module past[] = {
        {.name = "large", .size = WEFT_MAX_MODULE_SIZE + 1, .align = 1},
        {.name = "vast", .size = SIZE_MAX, .align = 1},
        {.name = "aligned",
         .size = 2 * (size_t)WEFT_MAX_ALIGN,
         .align = 2 * (size_t)WEFT_MAX_ALIGN}};
    const weft_unit unit = weft_spawn(world, {&largest, NULL});
    CHECK(unit && (uintptr_t)weft_peek_raw(world, unit, &largest) % WEFT_MAX_ALIGN == 0, "%s",
          weft_last_error());
    for (size_t i = 0; i < COUNT_OF(past); i++) {
        CHECK_REFUSED(world, !weft_spawn(world, {&past[i], NULL}));
        CHECK_REFUSED(world, weft_resource_set(world, (weft_value){&past[i], NULL}));
        CHECK_REFUSED(world, weft_post(world, unit, (weft_value){&past[i], NULL}));
    }
}

static void field_count(weft_world *world) {
    static weft_field fields[WEFT_MAX_FIELDS + 2];
    static char names[WEFT_MAX_FIELDS + 1][8];
    static const weft_module wide = {
        .name = "wide", .size = COUNT_OF(names), .align = 1, .fields = fields};
    static const weft_module widest = {
        .name = "widest", .size = COUNT_OF(names), .align = 1, .fields = fields + 1};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        snprintf(names[i], sizeof names[i], "f%zu", i);
        fields[i] = (weft_field){names[i], WEFT_KIND_U8, i, 1};
    }
    CHECK_OK(weft_world_learn(world, &widest));
    CHECK_REFUSED(world, weft_world_learn(world, &wide));
}

static void unit_count(weft_world *world) {
    const weft_unit unit = weft_spawn(world, WEFT_DEFAULT(Plain));
    CHECK_REFUSED(world, !weft_spawn_many(world, WEFT_MAX_UNITS, WEFT_DEFAULT(Plain)));
    CHECK_REFUSED(world, !weft_spawn_many(world, SIZE_MAX, WEFT_DEFAULT(Plain)));
    CHECK_REFUSED(world, !weft_clone(world, unit, WEFT_MAX_UNITS));
    CHECK_REFUSED(world, !weft_clone(world, unit, SIZE_MAX));
}

static void system_count(weft_world *world) {
    char name[8];
    const weft_system_desc desc = {.name = name, .node = WEFT_NODE(WEFT_WITH(Plain)), .run = idle};
    weft_spawn(world, WEFT_DEFAULT(Plain));
    for (size_t i = 0; i < WEFT_MAX_SYSTEMS; i++) {
        snprintf(name, sizeof name, "%zu", i);
        CHECK_OK(weft_system_add(world, &desc));
    }
    snprintf(name, sizeof name, "more");
    CHECK_REFUSED(world, weft_system_add(world, &desc));
}

static void name_length(weft_world *world) {
    static char name[WEFT_MAX_NAME + 2];
    static const weft_module module = {.name = name}, longest = {.name = name + 1};
    memset(name, 'n', WEFT_MAX_NAME + 1);
    const weft_unit unit = weft_unit_create(world, name + 1);
    CHECK(unit && weft_find(world, name + 1) == unit, "%s", weft_last_error());
    CHECK_OK(weft_world_learn(world, &longest));
    CHECK_OK(weft_system_add(world, &(weft_system_desc){.name = name + 1, .run = idle}));

    CHECK_REFUSED(world, !weft_unit_create(world, name));
    CHECK_REFUSED(world, weft_rename(world, unit, name));
    CHECK_REFUSED(world, weft_world_learn(world, &module));
    CHECK_REFUSED(world, weft_system_add(world, &(weft_system_desc){.name = name, .run = idle}));
    CHECK_REFUSED(world, weft_system_add(
                             world, &(weft_system_desc){.name = "s", .run = idle, .group = name}));
    CHECK_REFUSED(world, weft_state_add_values(world, name, NULL, 0));
    CHECK_REFUSED(world, weft_world_state_add(world, name, NULL, 0));
}

static void spawn_another(weft_chunk *chunk) {
    weft_cmd_spawn(chunk, WEFT_DEFAULT(Plain));
}

static void observer_rounds(weft_world *world) {
    weft_observer *observer = weft_observer_add(weft_family_get(world, NULL),
                                                &(weft_observer_desc){.entered = spawn_another});
    weft_unit_create(world, NULL);
    CHECK(weft_last_status() == WEFT_LIMIT, "%s", weft_last_error());
    CHECK(weft_world_stats(world).units == 1 + WEFT_MAX_ROUNDS, "%zu units",
          weft_world_stats(world).units);
    CHECK_OK(weft_observer_remove(observer));
}

static void run_deeper(weft_world *world, void *context) {
    size_t *depth = context;
    ++*depth;
    weft_run(world,
             &(weft_system_desc){.name = "deeper", .exclusive = run_deeper, .context = depth});
}

static void run_depth(weft_world *world) {
    size_t depth = 0;
    run_deeper(world, &depth);
    CHECK(weft_last_status() == WEFT_LIMIT && depth == 1 + WEFT_MAX_DEPTH, "%zu deep: %s", depth,
          weft_last_error());
}

static void link_ends(weft_world *world) {
    static const weft_module most = {
        .name = "most", .size = 128, .align = 8, .ends = WEFT_MAX_ENDS};
    static const weft_module past = {
        .name = "past", .size = 128, .align = 8, .ends = WEFT_MAX_ENDS + 1};
    CHECK(weft_spawn(world, {&most, NULL}), "%s", weft_last_error());
    CHECK_REFUSED(world, !weft_spawn(world, {&past, NULL}));
}

static void mesh_nodes(weft_world *world) {
    static const weft_field fields[] = {{"all", WEFT_KIND_F32, 0, 8}, {0}};
    static const weft_module two = {.name = "two", .size = 8, .align = 4, .fields = fields};
    CHECK_OK(weft_space_set(world, &(weft_space){&two, WEFT_KIND_F32, 2, .high = {1, 1}}));
    const weft_mesh_desc past = {.mesh = &two, .nodes = {1, WEFT_MAX_MESH_NODES + 1}};
    CHECK_REFUSED(world, weft_mesh_add(world, &past));
}

static void keep_quiet(weft_status status, const char *message, void *context) {
    (void)status, (void)message, (void)context;
}

static weft_world *capped_world(void) {
    return weft_world_create(&(weft_world_desc){
        .threads = 2, .allocator = ledger_allocator(&ledger), .log = keep_quiet});
}

/* Within the limits, but past the cap. */
static void run_out_of_memory(void) {
    check_context("a spawn past the cap");
    weft_world *world = capped_world();
    CHECK(!weft_spawn_many(world, WEFT_MAX_UNITS, WEFT_DEFAULT(Plain)) &&
              weft_last_status() == WEFT_NO_MEMORY,
          "%s", weft_last_error());
    CHECK(weft_spawn_many(world, 100000, WEFT_DEFAULT(Plain)), "%s", weft_last_error());
    CHECK_OK(weft_world_validate(world));
    weft_world_destroy(world);
    ledger_check_empty(&ledger);
}

int main(void) {
    static void (*const limits[])(weft_world * world) = {
        threads,     module_count,    module_shape, field_count, unit_count, system_count,
        name_length, observer_rounds, run_depth,    link_ends,   mesh_nodes};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        check_context("limit %zu", i);
        weft_world *world = capped_world();
        limits[i](world);
        CHECK_OK(weft_step(world));
        CHECK_OK(weft_world_validate(world));
        weft_world_destroy(world);
        ledger_check_empty(&ledger);
        CHECK(count_of(&ledger.refusals) == 0, "it asked for more than the cap");
    }
    run_out_of_memory();
    return EXIT_SUCCESS;
}
