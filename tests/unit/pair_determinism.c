/* What must not change the bits of a run over pairs, and what a warm one allocates. */
#include "support/cloud.h"
#include "support/files.h"

WORLD_SUITE(pair_determinism);

typedef struct Wear {
    double amount;
} Wear;
typedef Wear Energy;

WEFT_STATIC_MODULE(Wear, .fields = WEFT_FIELDS(WEFT_FIELD(Wear, amount)));
WEFT_STATIC_MODULE(Energy, .fields = WEFT_FIELDS(WEFT_FIELD(Energy, amount)),
                   .reduction = WEFT_SUM);

static void sum_energy(weft_chunk *chunk) {
    const void *distances2 = weft_distance2(chunk);
    Energy *energy = weft_partial(chunk, Energy);
    for (size_t k = 0; k < chunk->count; k++) energy->amount += 1 / (1 + get_real(distances2, k));
}

static void repel(weft_chunk *chunk) {
    const void *distances2 = weft_distance2(chunk), *offsets = weft_offset(chunk, 1, 1);
    void *push = weft_push_raw(chunk, cloud.force);
    Wear *wear = weft_write(chunk, Wear);
    for (size_t k = 0; k < chunk->count; k++) {
        wear[k].amount += get_real(offsets, k) / 100;
        set_real(push, k, (1 + wear[k].amount) / (1 + get_real(distances2, k)));
    }
    sum_energy(chunk);
}

static void move(weft_chunk *chunk) {
    void *places = weft_write_raw(chunk, cloud.place), *forces = weft_write_raw(chunk, cloud.force);
    for (size_t i = 0; i < chunk->count * cloud.space.dimensions; i++) {
        set_real(places, i, get_real(places, i) + get_real(forces, i) * chunk->dt / 2);
        set_real(forces, i, get_real(forces, i) / 3);
    }
}

static void add_physics(void) {
    check_ok(weft_pairs_add(world, &(weft_pairs_desc){WEFT_TYPE(Wear), WEFT_NODE(WEFT_WITHOUT(Red)),
                                                      .range = 0.375, .radius = cloud.radius}));
    add_system(.name = "repel", .run = repel,
               .node = WEFT_NODE(WEFT_PAIRS(Wear), WEFT_REDUCES(Energy),
                                 {cloud.force, WEFT_ACCESS_ADD_TO_ENDS}));
    add_system(.name = "move", .run = move,
               .node =
                   WEFT_NODE({cloud.place, WEFT_ACCESS_WRITE}, {cloud.force, WEFT_ACCESS_WRITE}));
}

static size_t particles = 300;
static unsigned frames = 12;
static bool calm; /* nothing but the physics happens, so that the lists keep their order */
static void (*detour)(void); /* before each frame */

static uint64_t simulate(unsigned shape) {
    fill_cloud(shape, particles);
    roughen_cloud();
    add_physics();
    uint64_t digest = 0;
    for (unsigned frame = 0; frame < frames; frame++) {
        if (detour) detour();
        step(1);
        digest = fold(digest, weft_world_hash(world));
        if (!calm) disturb_cloud();
    }
    return digest;
}

static void check_detour_changes_nothing(void (*taken)(void), unsigned shape) {
    uint64_t digests[2];
    for (size_t i = 0; i < 2; i++) {
        open_world(.threads = 2);
        detour = i ? taken : NULL;
        digests[i] = simulate(shape);
        close_world();
    }
    check_eq(digests[1], digests[0]);
}

static void look(void) {
    Energy energy = {0};
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_measure(world,
                          SYSTEM(.name = "repel", .run = sum_energy,
                                 .node = WEFT_NODE(WEFT_PAIRS(Wear), WEFT_REDUCES(Energy))),
                          WEFT_TYPE(Energy), &energy));
    check(energy.amount > 0);
    check_eq(weft_world_hash(world), hash);
    check_ok(run_once(.node = WEFT_NODE(WEFT_PAIRS(Wear)), .run = do_nothing));
}

static void run_ahead_and_go_back(void) {
    weft_snapshot *snapshot = weft_snapshot_take(world);
    check(weft_clone(world, cloud.units[cloud.count - 1], 2) != WEFT_NO_UNIT);
    step(1);
    check_ok(weft_snapshot_restore(world, snapshot));
    weft_snapshot_destroy(snapshot);
}

static void resume_in_a_new_world(void) {
    const char *path = test_path("checkpoint");
    const weft_module *const modules[] = {WEFT_TYPE(Count), WEFT_TYPE(Health), WEFT_TYPE(Blue)};
    check_ok(weft_save(world, path));
    close_world();
    open_world(.threads = 1);
    check_ok(weft_space_set(world, &cloud.space));
    add_physics();
    check_ok(weft_load(world, path, &(weft_load_desc){modules, LENGTH(modules)}));
}

Test(pair_determinism, threads_and_vectors_change_nothing) {
    for (unsigned shape = 0; shape < OPEN; shape++) check_same_everywhere(simulate, shape);
}

Test(pair_determinism, runs_that_only_read_change_nothing) {
    for (unsigned shape = 0; shape < SHAPES; shape += 3) check_detour_changes_nothing(look, shape);
}

Test(pair_determinism, going_back_to_a_snapshot_changes_nothing) {
    for (unsigned shape = 1; shape < SHAPES; shape += 3)
        check_detour_changes_nothing(run_ahead_and_go_back, shape);
}

Test(pair_determinism, resuming_from_a_checkpoint_changes_nothing) {
    for (unsigned shape = 2; shape < SHAPES; shape += 3)
        check_detour_changes_nothing(resume_in_a_new_world, shape);
}

static void take_every_detour(void) {
    resume_in_a_new_world();
    look();
}

Test(pair_determinism, rows_are_reordered_alike_everywhere) {
    particles = 4300;
    frames = 3;
    check_same_everywhere(simulate, FLAT);
    check_detour_changes_nothing(take_every_detour, FLAT);
}

Test(pair_determinism, lists_that_keep_their_order_are_alike_everywhere) {
    particles = 4300;
    frames = 9;
    calm = true;
    check_detour_changes_nothing(take_every_detour, FLAT);
}

static const weft_system_desc watching = {
    .name = "watch", .run = sum_energy, .node = WEFT_NODE(WEFT_PAIRS(Wear), WEFT_REDUCES(Energy))};

/* It moves the particles between a reader, if there is one, and the first writer. */
static uint64_t simulate_after(const weft_system_desc *reader) {
    open_world(.threads = 2);
    fill_cloud(0, particles);
    if (reader) check_ok(weft_system_add(world, reader));
    add_physics();
    check_ok(weft_system_enable(world, "repel", false));
    step(2);
    roughen_cloud();
    check_ok(weft_system_enable(world, "repel", true));
    step(6);
    const uint64_t hash = weft_world_hash(world);
    close_world();
    return hash;
}

Test(pair_determinism, a_scheduled_reader_changes_nothing) {
    check_eq(simulate_after(&watching), simulate_after(NULL));
}

static void merge(weft_chunk *chunk) {
    const weft_unit *units = weft_end_units(chunk);
    const void *places = weft_read_ends_raw(chunk, cloud.place);
    for (size_t k = 0; k < chunk->count; k += 16) {
        const uint32_t end = weft_end(chunk, 0)[k];
        weft_rng rng = weft_rng_for(chunk, units[end]);
        weft_cmd_destroy(chunk, units[end]);
        weft_cmd_spawn(chunk, {cloud.place, (const char *)places + end * cloud.place->size},
                       WEFT_VALUE(Score, (Score)weft_rng_below(&rng, 1000)));
    }
}

static uint64_t merge_beside_other_pairs(unsigned shape) {
    fill_cloud(shape, 600);
    add_physics();
    check_ok(weft_pairs_add(world, &(weft_pairs_desc){WEFT_TYPE(Green), .range = 0.5}));
    add_system(.name = "merge", .run = merge, .spawns = true,
               .node = WEFT_NODE(WEFT_PAIRS(Green), {cloud.place, WEFT_ACCESS_READ_ENDS}));
    step(5);
    check(count_of(WEFT_WITH(Score)) > 5);
    return weft_world_hash(world);
}

Test(pair_determinism, commands_given_over_pairs_are_the_same_everywhere) {
    check_same_everywhere(merge_beside_other_pairs, FLOATS);
}

/* The box swings between two sizes, so every frame rebuilds one of the same two lists. */
Test(pair_determinism, warm_frames_allocate_nothing) {
    open_world(.threads = 1);
    fill_cloud(0, 300);
    add_physics();
    check_ok(weft_system_enable(world, "move", false));
    size_t allocations = 0;
    for (int frame = 0; frame < 24; frame++) {
        if (frame == 16) allocations = ledger.allocations;
        if (frame % 2) widen_box(frame % 4 == 1 ? 16 : -16);
        step(1);
    }
    check_eq(ledger.allocations, allocations);
}
