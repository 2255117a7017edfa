/* One array a module, indexed by unit. Units have no ids and never move: a birth overwrites a
 * death. So this is the floor for each scene, and the reference for its checksum. */
#include "contestants/flat.h"

#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of a range. Short enough for all of a pipeline's columns to stay in the first-level cache. */
enum { FUSED_ROWS = 128 };

struct flat {
    struct setup setup;
    const struct team *team;
    void *threads;
    void *columns[MODULE_COUNT];
    uint8_t *modules; /* a BIT for each that the unit has; none if it is dead */
    uint64_t *ids;
    const struct stage *stage; /* that is running */
    uint64_t frame, looked_up;
};

/* Aligned, and on huge pages, as Weft's columns are. */
static void *allocate_column(size_t size) {
    char *column = aligned_alloc(64, (size + 63) / 64 * 64);
    if (!column) fail("out of memory for flat arrays: ask for fewer --units");
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t skipped = (page - (uintptr_t)column % page) % page;
    if (size > skipped) madvise(column + skipped, size - skipped, MADV_HUGEPAGE);
    return column;
}

static void *value_at(const struct flat *flat, enum module module, size_t row) {
    if (module == MODULE_COUNT) return NULL;
    return (char *)flat->columns[module] + row * module_sizes[module];
}

static void free_columns(struct flat *flat) {
    for (size_t module = 0; module < MODULE_COUNT; module++) free(flat->columns[module]);
    free(flat->modules);
}

static void renew_columns(void *state) {
    struct flat *flat = state;
    const struct scene *scene = flat->setup.scene;
    const unsigned held = scene->modules | (scene->kind == SCENE_TOGGLE ? BIT(FORCE) : 0);
    free_columns(flat);
    for (unsigned module = 0; module < MODULE_COUNT; module++)
        flat->columns[module] =
            held & BIT(module) ? allocate_column(flat->setup.units * module_sizes[module]) : NULL;
    flat->modules = allocate(flat->setup.units, 1);
}

static void populate(void *state) {
    struct flat *flat = state;
    for (size_t row = 0; row < flat->setup.units; row++) {
        struct unit unit;
        scene_unit(flat->setup.scene, row, flat->setup.units, &unit);
        flat->modules[row] = (uint8_t)unit.modules;
        for (enum module module = 0; module < MODULE_COUNT; module++)
            if (unit.modules & BIT(module))
                memcpy(value_at(flat, module, row), &unit.values[module], module_sizes[module]);
        if (flat->ids) flat->ids[row] = row;
    }
}

void *flat_create(const struct setup *setup, const struct team *team) {
    struct flat *flat = allocate(1, sizeof *flat);
    *flat = (struct flat){.setup = *setup, .team = team, .threads = team->start(setup->threads)};
    if (setup->scene->kind == SCENE_LOOK_UP) flat->ids = allocate(setup->units, sizeof(uint64_t));
    renew_columns(flat);
    populate(flat);
    if (flat->ids) scene_shuffle(flat->ids, setup->units);
    return flat;
}

static void destroy(void *state) {
    struct flat *flat = state;
    flat->team->stop(flat->threads);
    free_columns(flat);
    free(flat->ids);
    free(flat);
}

static uint64_t checksum(void *state) {
    const struct flat *flat = state;
    uint64_t sum = flat->looked_up;
    for (size_t row = 0; row < flat->setup.units; row++) {
        const void *values[MODULE_COUNT] = {0};
        for (enum module module = 0; module < MODULE_COUNT; module++)
            if (flat->modules[row] & BIT(module)) values[module] = value_at(flat, module, row);
        if (flat->modules[row]) sum += checksum_rows(values, 1);
    }
    return sum;
}

static void run_in_parallel(struct flat *flat, void (*run)(size_t, size_t, void *)) {
    const struct ranges ranges = team_ranges(&flat->setup, run, flat);
    flat->team->run(flat->threads, &ranges);
}

static void run_stage(const struct flat *flat, const struct stage *stage, size_t begin,
                      size_t end) {
    stage->run(value_at(flat, stage->writes, begin), value_at(flat, stage->reads, begin),
               end - begin);
}

static void stage_range(size_t begin, size_t end, void *context) {
    const struct flat *flat = context;
    run_stage(flat, flat->stage, begin, end);
}

static void systems_frame(void *state) {
    struct flat *flat = state;
    for (size_t system = 0; system < flat->setup.scene->systems; system++) {
        const struct stage *stage = scene_stage(flat->setup.scene, system);
        if (flat->stage != stage) flat->stage = stage; /* a store would evict it from the others */
        run_in_parallel(flat, stage_range);
    }
}

static void fused_range(size_t begin, size_t end, void *context) {
    const struct flat *flat = context;
    const struct scene *scene = flat->setup.scene;
    for (; begin < end; begin += FUSED_ROWS)
        for (size_t system = 0; system < scene->systems; system++)
            run_stage(flat, scene_stage(scene, system), begin, smaller(begin + FUSED_ROWS, end));
}

static void fused_frame(void *state) {
    run_in_parallel(state, fused_range);
}

static void store_body(const struct flat *flat, size_t row, const struct body *body) {
    ((Position *)flat->columns[POSITION])[row] = body->position;
    ((Velocity *)flat->columns[VELOCITY])[row] = body->velocity;
    ((Life *)flat->columns[LIFE])[row] = body->life;
}

static void toggle_row(const struct flat *flat, size_t row) {
    flat->modules[row] ^= BIT(FORCE);
    force_gain((Force *)flat->columns[FORCE] + row, flat->frame); /* unread while it is absent */
}

static void churn_row(const struct flat *flat, size_t row) {
    struct body body;
    body_succeed(&body, (Position *)flat->columns[POSITION] + row,
                 (Velocity *)flat->columns[VELOCITY] + row, flat->frame);
    store_body(flat, row, &body);
}

static void due_range(size_t begin, size_t end, void *context) {
    const struct flat *flat = context;
    const bool toggles = flat->setup.scene->kind == SCENE_TOGGLE;
    struct scan scan;
    scan_start(&scan, value_at(flat, LIFE, begin), end - begin, flat->frame);
    for (size_t row; scan_next(&scan, &row);) (toggles ? toggle_row : churn_row)(flat, begin + row);
}

static void due_frame(void *state) {
    struct flat *flat = state;
    run_in_parallel(flat, due_range);
    flat->frame++;
}

static void emit(const struct flat *flat, size_t first_row, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct body body;
        body_emit(&body, i, flat->frame);
        store_body(flat, first_row + i, &body);
        flat->modules[first_row + i] = (uint8_t)flat->setup.scene->modules;
    }
}

static void emitter_frame(void *state) {
    struct flat *flat = state;
    const size_t births = flat->setup.units / CYCLE;
    emit(flat, flat->frame % CYCLE * births, births);
    flat->frame++;
}

static void create_frame(void *state) {
    const struct flat *flat = state;
    emit(flat, 0, flat->setup.units);
}

static void look_up_frame(void *state) {
    struct flat *flat = state;
    const Position *positions = flat->columns[POSITION];
    uint64_t sum = 0;
    for (size_t i = 0; i < flat->setup.units; i++) sum += look_up_term(&positions[flat->ids[i]], i);
    flat->looked_up += sum;
}

static void destroy_frame(void *state) {
    const struct flat *flat = state;
    memset(flat->modules, 0, flat->setup.units);
}

struct entry flat_entry(const struct scene *scene, void *(*create)(const struct setup *setup)) {
    static const struct entry by_kind[] = {
        [SCENE_SYSTEMS] = {.frame = systems_frame},
        [SCENE_TOGGLE] = {.frame = due_frame},
        [SCENE_CHURN] = {.frame = due_frame},
        [SCENE_EMITTER] = {.frame = emitter_frame, .one_thread = true},
        [SCENE_CREATE] = {.prepare = renew_columns, .frame = create_frame},
        [SCENE_LOOK_UP] = {.frame = look_up_frame},
        [SCENE_DESTROY] = {.prepare = populate, .frame = destroy_frame},
        [SCENE_LOOP] = {.frame = systems_frame}};
    struct entry entry = by_kind[scene->kind];
    entry.create = create;
    entry.checksum = checksum;
    entry.destroy = destroy;
    return entry;
}

static void *create_with_openmp(const struct setup *setup) {
    return flat_create(setup, &team_openmp);
}

struct entry enter_flat(const struct scene *scene) {
#ifdef BENCH_EXAMPLES
    if (scene->kind == SCENE_SIMULATION) return enter_twin(scene);
#endif
    return flat_entry(scene, create_with_openmp);
}

struct entry enter_fused(const struct scene *scene) {
    struct entry entry = enter_flat(scene);
    entry.frame = fused_frame;
    return entry;
}
