#include "cases.h"

#include "support.h"

#include <stdlib.h>

enum { FRAMES = 20, NAME_SIZE = 24, TAG_BITS = 16 };

typedef uint64_t Count;
typedef uint64_t Spark; /* the frame, of every ten, in which its unit is replaced */
WEFT_STATIC_MODULE(Count);
WEFT_STATIC_MODULE(Spark);
WEFT_STATIC_TAG(Marked);

static void require(bool succeeded) {
    if (!succeeded) fail("%s", weft_last_error());
}

/* Good until the next call. */
static const char *numbered(size_t number) {
    static char name[NAME_SIZE];
    snprintf(name, sizeof name, "n%zu", number);
    return name;
}

/* The same type for the same number. It has the size of a Count. */
static const weft_module *module(size_t number) {
    static weft_module modules[WEFT_MAX_MODULES];
    static char names[WEFT_MAX_MODULES][NAME_SIZE];
    if (!modules[number].name) {
        snprintf(names[number], NAME_SIZE, "M%zu", number);
        modules[number] = (weft_module){names[number], sizeof(Count), .align = _Alignof(Count)};
    }
    return &modules[number];
}

/* A notice counts as a failure, since these programs are correct. */
static void refuse_line(weft_status status, const char *message, void *context) {
    (void)context;
    fail("%s: %s", weft_status_name(status), message);
}

static weft_world *open_world(weft_world_desc desc) {
    if (!desc.pool && !desc.threads) desc.threads = 1;
    desc.log = refuse_line;
    weft_world *world = weft_world_create(&desc);
    require(world);
    return world;
}

static void step(weft_world *world, size_t frames) {
    while (frames--) require(weft_step(world) == WEFT_OK);
}

static void run_and_close(weft_world *world, size_t frames) {
    step(world, frames);
    weft_world_destroy(world);
}

static void add_system(weft_world *world, size_t number, weft_system_desc desc) {
    desc.name = numbered(number);
    require(weft_system_add(world, &desc) == WEFT_OK);
}

static void count_up(weft_chunk *chunk) {
    Count *counts = weft_write(chunk, Count);
    for (size_t i = 0; i < chunk->count; i++) counts[i]++;
}

static void set_first(weft_chunk *chunk) {
    weft_cmd_set(chunk, chunk->units[0], WEFT_VALUE(Count, chunk->frame));
}

/* Every unit changes its table in every frame. */
static void toggle(weft_chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++)
        if (chunk->frame % 2)
            weft_cmd_remove(chunk, chunk->units[i], WEFT_TYPE(Marked));
        else
            weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Marked));
}

static const weft_system_desc counting = {.node = WEFT_NODE(WEFT_WRITES(Count)), .run = count_up};
static const weft_system_desc setting = {.node = WEFT_NODE(WEFT_WITH(Count)), .run = set_first};
static const weft_system_desc toggling = {.node = WEFT_NODE(WEFT_WITH(Count)), .run = toggle};

/* Units with a Count and a module of their own, and so a table of their own. */
static void spawn_kind(weft_world *world, size_t kind, size_t copies) {
    require(weft_spawn_many(world, copies, WEFT_DEFAULT(Count), {module(kind), NULL}));
}

static weft_system_desc for_kind(weft_system_desc desc, size_t kind) {
    desc.node.terms[1] = (weft_term){module(kind), WEFT_ACCESS_WRITE};
    return desc;
}

static void independent_systems(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.threads = 2, .allocator = allocator});
    for (size_t i = 0; i < size; i++) {
        spawn_kind(world, i, 64);
        add_system(world, i, for_kind(setting, i));
    }
    run_and_close(world, FRAMES);
}

static void systems_before_tables(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    for (size_t i = 0; i < size; i++) add_system(world, i, for_kind(counting, i));
    for (size_t i = 0; i < size; i++) spawn_kind(world, i, 1);
    run_and_close(world, FRAMES);
}

static void fused_systems(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    require(weft_spawn_many(world, 64, WEFT_DEFAULT(Count)));
    for (size_t i = 0; i < size; i++) add_system(world, i, counting);
    add_system(world, size, toggling);
    run_and_close(world, FRAMES);
}

static void phases(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    require(weft_spawn(world, WEFT_DEFAULT(Count)));
    for (size_t i = 0; i < size; i++) {
        weft_system_desc desc = setting;
        desc.phase = (int)i;
        add_system(world, i, desc);
    }
    run_and_close(world, FRAMES);
}

static void groups(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    require(weft_spawn(world, WEFT_DEFAULT(Count)));
    for (size_t i = 0; i < size; i++) {
        weft_system_desc desc = counting;
        desc.group = numbered(i);
        add_system(world, i, desc);
    }
    for (size_t i = 0; i < FRAMES * size; i++) {
        const char *name = numbered(i % size);
        require(weft_system_enable(world, name, i / size % 2) == WEFT_OK);
        require(weft_run_group(world, name, 0) == WEFT_OK);
    }
    weft_world_destroy(world);
}

static void send_to_first(weft_chunk *chunk) {
    weft_send(chunk, chunk->units[0], (weft_value){chunk->context, NULL});
}

static void receivers(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    require(weft_spawn(world, WEFT_DEFAULT(Count)));
    for (size_t i = 0; i < size; i++)
        add_system(
            world, i,
            (weft_system_desc){.node = {{WEFT_WITH(Count), {module(i), WEFT_ACCESS_RECEIVE}}},
                               .run = send_to_first,
                               .context = (void *)module(i)});
    run_and_close(world, FRAMES);
}

/* The states share ten systems, and each is entered once. */
static void world_states(size_t size, weft_allocator allocator) {
    static const char *const systems[] = {"n0", "n1", "n2", "n3", "n4",
                                          "n5", "n6", "n7", "n8", "n9"};
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    for (size_t i = 0; i < COUNT_OF(systems); i++) add_system(world, i, counting);
    for (size_t i = 0; i < size; i++)
        require(weft_world_state_add(world, numbered(i), systems + i % 8, 3) == WEFT_OK);
    for (size_t i = 0; i < size; i++) {
        require(weft_world_state_set(world, numbered(i)) == WEFT_OK);
        step(world, 1);
    }
    weft_world_destroy(world);
}

/* Each bit of i chooses one of two modules for table i, so all are equally wide. */
static weft_world *world_of_tables(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    for (size_t i = 0; i < size; i++) {
        weft_value values[TAG_BITS + 1] = {WEFT_DEFAULT(Count)};
        for (size_t bit = 0; bit < TAG_BITS; bit++)
            values[bit + 1].module = module(2 * bit + (i >> bit & 1));
        require(weft_spawn_values(world, 2, values, COUNT_OF(values)));
    }
    return world;
}

static void tables(size_t size, weft_allocator allocator) {
    weft_world *world = world_of_tables(size, allocator);
    add_system(world, 0, counting);
    add_system(world, 1, toggling);
    run_and_close(world, FRAMES);
}

static void restored_tables(size_t size, weft_allocator allocator) {
    weft_world *world = world_of_tables(size, allocator);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    require(snapshot && weft_destroy_all(world) == WEFT_OK && weft_world_trim(world) == WEFT_OK);
    require(weft_snapshot_restore(world, snapshot) == WEFT_OK && weft_world_hash(world));
    weft_snapshot_destroy(snapshot);
    weft_world_destroy(world);
}

static void count_heard(weft_chunk *chunk) {
    *(size_t *)chunk->context += chunk->count;
}

/* Of the marked units that have, or lack, the module of this kind. */
static weft_observer *observe(weft_world *world, size_t kind, weft_access access, size_t *heard) {
    const weft_node node = {{WEFT_WITH(Marked), {module(kind), access}}};
    weft_observer *observer =
        weft_observer_add(weft_family_get(world, &node),
                          &(weft_observer_desc){numbered(kind), count_heard, count_heard, heard});
    require(observer);
    return observer;
}

static void expect_heard(size_t heard, size_t expected) {
    if (heard != expected) fail("the observers heard of %zu units, not %zu", heard, expected);
}

static void observers_of_commands(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    size_t heard = 0;
    for (size_t i = 0; i < size; i++) {
        spawn_kind(world, i, 4);
        observe(world, i, WEFT_ACCESS_WITH, &heard);
    }
    add_system(world, 0, toggling);
    run_and_close(world, FRAMES);
    expect_heard(heard, size * 4 * FRAMES);
}

/* Each has a family of its own, and all hear of every call. */
static void observers_of_calls(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    weft_observer **observers = allocate(size, sizeof *observers);
    size_t heard = 0;
    for (size_t i = 0; i < size; i++) observers[i] = observe(world, i, WEFT_ACCESS_WITHOUT, &heard);
    for (size_t i = 0; i < FRAMES; i++) require(weft_spawn(world, WEFT_DEFAULT(Marked)));
    for (size_t i = 0; i < size; i++) require(weft_observer_remove(observers[i]) == WEFT_OK);
    free(observers);
    weft_world_destroy(world);
    expect_heard(heard, size * FRAMES);
}

/* The work stays the same: many small sync points, which no worker is woken for. */
static void idle_threads(size_t size, weft_allocator allocator) {
    weft_world *world =
        open_world((weft_world_desc){.threads = (unsigned)size, .allocator = allocator});
    require(weft_spawn(world, WEFT_DEFAULT(Count)));
    add_system(world, 0, setting);
    run_and_close(world, size > 1 ? 100000 : FRAMES);
}

static void use_scratch(weft_chunk *chunk) {
    require(weft_scratch(chunk, 100000));
    count_up(chunk);
}

/* The work stays the same, and is shared. */
static void busy_threads(size_t size, weft_allocator allocator) {
    weft_world *world =
        open_world((weft_world_desc){.threads = (unsigned)size, .allocator = allocator});
    require(weft_spawn_many(world, 100000, WEFT_DEFAULT(Count)));
    add_system(world, 0, (weft_system_desc){.node = counting.node, .run = use_scratch});
    add_system(world, 1, toggling);
    run_and_close(world, size > 1 ? FRAMES : 1);
}

static void worlds(size_t size, weft_allocator allocator) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = 2, .allocator = allocator});
    require(pool);
    weft_world **all = allocate(size, sizeof *all);
    for (size_t i = 0; i < size; i++) {
        all[i] = open_world((weft_world_desc){.pool = pool, .allocator = allocator});
        require(weft_spawn_many(all[i], 16, WEFT_DEFAULT(Count)));
        add_system(all[i], 0, toggling);
    }
    for (size_t i = 0; i < FRAMES * size; i++) step(all[i % size], 1);
    for (size_t i = 0; i < size; i++) weft_world_destroy(all[i]);
    free(all);
    weft_pool_destroy(pool);
}

/* A tenth are replaced in each frame. With a context, the first chunk also leaves one unit behind
 * for good, so that the survivors lie scattered among the ids. */
static void replace_sparks(weft_chunk *chunk) {
    const Spark *sparks = weft_read(chunk, Spark);
    for (size_t i = 0; i < chunk->count; i++) {
        if (*weft_look_up(chunk, chunk->units[i], Spark) != chunk->frame % 10) continue;
        weft_cmd_destroy(chunk, chunk->units[i]);
        weft_cmd_spawn(chunk, WEFT_VALUE(Spark, sparks[i]));
    }
    if (chunk->context && chunk->first == 0) weft_cmd_spawn(chunk, WEFT_DEFAULT(Count));
}

static void run_sparks(size_t frames, weft_allocator allocator, bool scatter) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    require(weft_spawn_many(world, 100000, WEFT_DEFAULT(Count)));
    for (Spark i = 0; i < 10000; i++) require(weft_spawn(world, WEFT_VALUE(Spark, i % 10)));
    add_system(world, 0,
               (weft_system_desc){.node = WEFT_NODE(WEFT_READS(Spark), WEFT_LOOKS_UP(Spark)),
                                  .run = replace_sparks,
                                  .context = scatter ? world : NULL,
                                  .spawns = true});
    run_and_close(world, frames);
}

static void long_run(size_t size, weft_allocator allocator) {
    run_sparks(size, allocator, false);
}

static void long_run_with_survivors(size_t size, weft_allocator allocator) {
    run_sparks(size, allocator, true);
}

/* In each frame a system, an observer and a named unit come and go, each under a new name. */
static void long_run_with_edits(size_t size, weft_allocator allocator) {
    weft_world *world = open_world((weft_world_desc){.allocator = allocator});
    weft_family *everything = weft_family_get(world, NULL);
    size_t heard = 0;
    for (size_t i = 0; i < size; i++) {
        add_system(world, i, counting);
        weft_observer *observer = weft_observer_add(
            everything, &(weft_observer_desc){numbered(i), count_heard, .context = &heard});
        const weft_unit unit = weft_unit_create(world, numbered(i));
        step(world, 1);
        require(weft_destroy(world, unit) == WEFT_OK && weft_observer_remove(observer) == WEFT_OK);
        require(weft_system_remove(world, numbered(i)) == WEFT_OK);
    }
    weft_world_destroy(world);
    expect_heard(heard, size);
}

const struct growth_case growth_cases[] = {
    {"independent", "systems", independent_systems, 400, 10, 10},
    {"late-tables", "systems", systems_before_tables, 400, 10, 10},
    {"fused", "systems", fused_systems, 400, 10, 10},
    {"phases", "systems", phases, 400, 10, 10},
    {"groups", "systems", groups, 400, 10, 10},
    {"receivers", "systems", receivers, 400, 10, 10},
    {"states", "world states", world_states, 400, 10, 10},
    {"tables", "tables", tables, 400, 10, 10},
    {"restored", "tables", restored_tables, 400, 10, 10},
    {"commands", "observers", observers_of_commands, 400, 10, 10},
    {"calls", "observers", observers_of_calls, 400, 10, 10},
    {"idle", "threads", idle_threads, 10, 1, 10},
    {"busy", "threads", busy_threads, 10, 1, 1},
    {"worlds", "worlds", worlds, 100, 10, 10},
    {"churn", "frames", long_run, 200, 10, 1},
    {"survivors", "frames", long_run_with_survivors, 200, 10, 1},
    {"edits", "frames", long_run_with_edits, 2000, 10, 1},
    {0},
};
