/* Lists that the world owns. */
#include "support/files.h"
#include "support/fixture.h"

#include "harness/dice.h"

WORLD_SUITE(lists);

typedef struct Wide {
    _Alignas(128) int64_t number;
} Wide;

WEFT_LIST(Numbers, int64_t);
WEFT_LIST(Wides, Wide);
WEFT_LIST(Paddeds, Padded,
          .fields = WEFT_FIELDS(WEFT_FIELD(Padded, flag), WEFT_FIELD(Padded, number)));

#define NUMBERS(...) \
    WEFT_VALUE(Numbers, {(int64_t[]){__VA_ARGS__}, LENGTH(((int64_t[]){__VA_ARGS__}))})
#define check_numbers(list, ...) numbers_at(HERE, list, NUMBERS(__VA_ARGS__).data)

static void numbers_at(const char *place, Numbers list, const Numbers *expected) {
    equal_at(place, (int64_t)list.count, (int64_t)expected->count);
    for (size_t i = 0; i < expected->count; i++) equal_at(place, list.items[i], expected->items[i]);
}

static void give_by_command(weft_chunk *chunk) {
    int64_t items[] = {4, 5};
    weft_cmd_set(chunk, 1, WEFT_VALUE(Numbers, {items, 2}));
    weft_cmd_clone(chunk, weft_cmd_spawn(chunk, WEFT_VALUE(Numbers, {items, 1})));
    weft_cmd_state(chunk, 2, "stocked");
    weft_cmd_state(chunk, 3, "stocked");
    weft_cmd_clone(chunk, 3);
    items[0] = 0;
}

Test(lists, every_unit_gets_items_of_its_own) {
    check_ok(weft_state_add(world, "stocked", NUMBERS(7, 8), WEFT_DEFAULT(Box)));
    check_ok(weft_state_add(world, "restocked", NUMBERS(7, 9)));
    weft_spawn_many(world, 3, NUMBERS(1, 2, 3));
    weft_clone(world, 1, 2);
    check_ok(
        weft_add(world, weft_unit_create(world, NULL), WEFT_VALUE(Numbers, value_of(1, Numbers))));
    check_ok(weft_set(world, 6, WEFT_VALUE(Numbers, {value_of(6, Numbers).items + 1, 2})));
    weft_spawn(world, WEFT_VALUE(Numbers, {NULL, 2}));
    check_ok(run_once(.run = give_by_command, .spawns = true));
    for (weft_unit unit = 1; unit <= 10; unit++) weft_get(world, unit, Numbers)->items[0] += 100;
    check_numbers(value_of(1, Numbers), 104, 5);
    check_numbers(value_of(2, Numbers), 107, 8);
    check_numbers(value_of(3, Numbers), 107, 8);
    check_numbers(value_of(4, Numbers), 101, 2, 3);
    check_numbers(value_of(5, Numbers), 101, 2, 3);
    check_numbers(value_of(6, Numbers), 102, 3);
    check_numbers(value_of(7, Numbers), 100, 0);
    check_numbers(value_of(8, Numbers), 104);
    check_numbers(value_of(9, Numbers), 104);
    check_numbers(value_of(10, Numbers), 107, 8);
    check_ok(weft_state_set(world, 2, "restocked"));
    check_ok(weft_state_set(world, 1, "stocked"));
    check_ok(weft_world_trim(world));
    check_numbers(value_of(2, Numbers), 7, 9);
    check_numbers(value_of(1, Numbers), 7, 8);
}

static void append_to_resource(weft_chunk *chunk) {
    Numbers *list = weft_write_resource(chunk, Numbers);
    for (size_t i = 0; i < chunk->count; i++) {
        check(weft_list_resize(chunk, WEFT_TYPE(Numbers), list, list->count + 1));
        check_eq(list->items[list->count - 1], 0);
        list->items[list->count - 1] = weft_read(chunk, Count)[i];
    }
}

Test(lists, a_resource_grows_and_is_kept) {
    spawn_counted(50000);
    const uint64_t empty = weft_world_hash(world);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    add_system(.name = "append", WEFT_NODE(WEFT_READS(Count), WEFT_WRITES_RESOURCE(Numbers)),
               append_to_resource);
    check_eq(weft_world_hash(world), empty);
    step(2);
    check_ok(weft_save(world, test_path("list")));
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_snapshot_restore(world, snapshot));
    check_eq(resource_of(Numbers).count, 0);
    check_ok(weft_resource_set(world, NUMBERS(1, 2)));
    check_ok(weft_snapshot_retake(snapshot, world));
    check_ok(weft_load(world, test_path("list"), NULL));
    check_eq(weft_world_hash(world), hash);
    step(1);
    check_eq(resource_of(Numbers).count, 150000);
    for (size_t i = 0; i < 150000; i++) check_eq(resource_of(Numbers).items[i], i % 50000);
    check_ok(weft_snapshot_restore(world, snapshot));
    check_numbers(resource_of(Numbers), 1, 2);
    weft_snapshot_destroy(snapshot);
}

Test(lists, the_hash_sees_fields_and_lengths_and_no_padding) {
    weft_world *worlds[2];
    for (int i = 0; i < 2; i++) {
        Padded items[2];
        pad_with(&items[0], i);
        pad_with(&items[1], i);
        open_world(.threads = 1);
        worlds[i] = world;
        weft_spawn_many(world, 2, WEFT_VALUE(Paddeds, {items, 2}), WEFT_VALUE(Wides, {NULL, 3}));
    }
    check_eq(weft_world_hash(worlds[0]), weft_world_hash(world));
    check(!weft_world_diff(worlds[0], world, stderr));
    weft_get(world, 2, Paddeds)->items[1].number++;
    check(weft_world_hash(worlds[0]) != weft_world_hash(world));
    check(weft_world_diff(worlds[0], world, NULL));

    check_ok(weft_save(world, test_path("items")));
    check_ok(weft_load(worlds[0], test_path("items"), NULL));
    check_eq(weft_world_hash(worlds[0]), weft_world_hash(world));
    check_eq((uintptr_t)weft_peek(worlds[0], 2, Wides)->items % 128, 0);
    check_ok(weft_set(world, 1, WEFT_VALUE(Wides, {NULL, 4})));
    check_ok(weft_set(world, 2, WEFT_VALUE(Wides, {NULL, 2})));
    check(weft_world_hash(worlds[0]) != weft_world_hash(world));
}

Test(lists, items_load_by_the_names_of_their_fields) {
    static const weft_field fields[] = {{"number", WEFT_KIND_U64, 0, 8}, {0}};
    static const weft_module item = {"Paddeds_item", 8, 8, .fields = fields};
    static const weft_module slim = {"Paddeds", sizeof(Numbers), 8, .item = &item};
    static const weft_module plain = {.name = "Paddeds", sizeof(Numbers), 8};
    weft_spawn(world, WEFT_VALUE(Paddeds, {(Padded[]){{1, 5}, {1, 6}}, 2}));
    check_ok(weft_save(world, test_path("items")));
    open_world(.threads = 1);
    check_ok(
        weft_load(world, test_path("items"), &(weft_load_desc){(const weft_module *[]){&slim}, 1}));
    check_notice("flag");
    check_numbers(*(const Numbers *)weft_peek_raw(world, 1, &slim), 5, 6);

    open_world(.threads = 1);
    check_ok(weft_world_learn(world, &plain));
    check_refused(weft_load(world, test_path("items"), NULL), WEFT_INVALID, "Paddeds", "list");
    weft_spawn(world, (weft_value){&plain, NULL});
    check_ok(weft_save(world, test_path("plain")));
    open_world(.threads = 1);
    check_ok(weft_world_learn(world, WEFT_TYPE(Paddeds)));
    check_refused(weft_load(world, test_path("plain"), NULL), WEFT_INVALID, "Paddeds", "list");
}

static size_t length_at(weft_unit unit, uint64_t frame) {
    return fold(unit, frame % 4) % 64 * (unit % 500 ? 1 : 300);
}

static void churn(weft_chunk *chunk) {
    Numbers *lists = weft_write(chunk, Numbers);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        for (size_t k = 0; k < lists[i].count; k++) check_eq(lists[i].items[k], unit);
        check(
            weft_list_resize(chunk, WEFT_TYPE(Numbers), &lists[i], length_at(unit, chunk->frame)));
        for (size_t k = 0; k < lists[i].count; k++) lists[i].items[k] = (int64_t)unit;
        if ((unit + chunk->frame) % 2) weft_cmd_set(chunk, unit, WEFT_VALUE(Numbers, lists[i]));
    }
}

/* A frame leaves about 300 kB of dead lists. */
Test(lists, memory_stays_bounded_and_a_warmed_up_frame_allocates_nothing) {
    for (unsigned threads = 1; threads <= 3; threads += 2) {
        open_chaotic_world(threads, threads - 1);
        weft_spawn_many(world, 1000, WEFT_DEFAULT(Numbers));
        add_system(.name = "churn", WEFT_NODE(WEFT_WRITES(Numbers)), churn, .grain = 64);
        step(100);
        const size_t allocations = ledger.allocations, bytes = stats().bytes;
        step(100);
        check_at_most(stats().bytes, 8 << 20);
        if (threads == 1) check_eq(ledger.allocations, allocations);
        check_ok(weft_destroy_all(world));
        check_ok(weft_world_trim(world));
        check_at_most(8 * stats().bytes, bytes);
        close_world();
    }
}

Test(lists, calls_between_frames_leave_no_garbage_for_good) {
    const weft_unit unit = weft_unit_create(world, NULL);
    for (int i = 0; i < 2000; i++) {
        check_ok(weft_destroy(world, weft_spawn(world, WEFT_VALUE(Numbers, {NULL, 1000}))));
        check_at_most(stats().bytes, 2 << 20);
    }
    check_ok(weft_state_add(world, "stocked", WEFT_VALUE(Numbers, {NULL, 1000})));
    for (int i = 0; i < 2000; i++) {
        check_ok(weft_state_set(world, unit, i % 2 ? NULL : "stocked"));
        check_at_most(stats().bytes, 2 << 20);
    }
    check_ok(weft_add(world, unit, WEFT_VALUE(Numbers, {NULL, 1000})));
    check_ok(weft_add(world, unit, WEFT_DEFAULT(weft_disabled)));
    for (int i = 0; i < 2000; i++) {
        check_ok(weft_destroy(world, weft_clone(world, unit, 1)));
        check_at_most(stats().bytes, 2 << 20);
    }
}

static void resize_as_told(weft_chunk *chunk) {
    const weft_value *told = chunk->context;
    Numbers list = {0};
    check(!weft_list_resize(chunk, told->module, &list, SIZE_MAX) && !list.count);
}

static void resize_null(weft_chunk *chunk) {
    check(!weft_list_resize(chunk, WEFT_TYPE(Numbers), NULL, 1));
}

Test(lists, misuse_is_named) {
    static const weft_module boxes = {"Boxes", sizeof(Numbers), 8, .item = WEFT_TYPE(Box)};
    const weft_unit unit = weft_spawn(world, NUMBERS(1), WEFT_DEFAULT(Count));
    const weft_node both = WEFT_NODE(WEFT_WRITES(Numbers), WEFT_WRITES(Count));
    check_fails(run_once(.node = WEFT_NODE(WEFT_READS(Numbers)), .run = resize_null),
                WEFT_UNDECLARED, "WEFT_WRITES(Numbers)");
    check_fails(run_once(.node = both, .run = resize_null), WEFT_INVALID, "the list", "NULL");
    check_fails(run_once(.node = both, .run = resize_as_told, .context = &WEFT_DEFAULT(Count)),
                WEFT_INVALID, "Count", "WEFT_LIST");
    check_fails(run_once(.node = both, .run = resize_as_told, .context = &WEFT_DEFAULT(Numbers)),
                WEFT_NO_MEMORY, "memory");
    const weft_value endless = WEFT_VALUE(Numbers, {NULL, SIZE_MAX});
    check_refused(weft_set(world, unit, endless), WEFT_NO_MEMORY, "memory");
    check_refused(weft_spawn(world, endless), WEFT_NO_MEMORY, "memory");
    check_refused(weft_resource_set(world, endless), WEFT_NO_MEMORY, "memory");
    check_refused(weft_state_add(world, "endless", endless), WEFT_NO_MEMORY, "memory");
    check_refused(weft_post(world, unit, NUMBERS(1)), WEFT_INVALID, "Numbers", "list");
    check_refused(weft_world_learn(world, &boxes), WEFT_INVALID, "Boxes", "items");
    check_ok(weft_space_set(world,
                            &(weft_space){WEFT_TYPE(Position), WEFT_KIND_F32, 2, .high = {9, 9}}));
    check_refused(weft_pairs_add(world, &(weft_pairs_desc){WEFT_TYPE(Numbers), .range = 1}),
                  WEFT_INVALID, "Numbers", "own");
    check_refused(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Red),
                                                         .carry = WEFT_TYPE(Numbers), .radius = 1}),
                  WEFT_INVALID, "Numbers", "list");
}
