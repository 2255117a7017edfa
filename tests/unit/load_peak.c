/* A load needs little more memory than the world that was saved. */
#include "support/files.h"
#include "support/fixture.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

WORLD_SUITE(load_peak);

enum { UNITS = 150000 };

static void check_load(const char *path, void (*add_rules)(void)) {
    const size_t saved = stats().bytes;
    const uint64_t hash = weft_world_hash(world);
    open_world(.threads = 2);
    add_rules();
    const size_t before = ledger.bytes;
    ledger.peak = before;
    check_ok(weft_load(world, path, NULL));
    check_at_most((double)(ledger.peak - before) / (double)saved, 1.2);
    check_eq(weft_world_hash(world), hash);
}

static void save_and_check_load(void (*add_rules)(void)) {
    check_ok(weft_world_trim(world));
    check_ok(weft_save(world, test_path("large")));
    check_load(test_path("large"), add_rules);
}

static void learn_types(void) {
    count_of(WEFT_READS(Count), WEFT_READS(Padded), WEFT_READS(Position), WEFT_READS(Box));
}

Test(load_peak, of_units) {
    spawn_counted(UNITS);
    weft_spawn_many(world, UNITS, WEFT_DEFAULT(Padded), WEFT_DEFAULT(Position));
    weft_spawn_many(world, UNITS / 10, WEFT_DEFAULT(Box));
    save_and_check_load(learn_types);
}

static void add_grid(void) {
    check_ok(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Red), WEFT_TYPE(Position),
                                                    WEFT_KIND_F32, 2, .radius = 1}));
}

Test(load_peak, of_a_grid) {
    add_grid();
    weft_spawn_many(world, UNITS, WEFT_DEFAULT(Position));
    step(1);
    save_and_check_load(add_grid);
}

static void add_receiver(void) {
    add_system(.name = "receive", .node = WEFT_NODE(WEFT_RECEIVES(Score)), .run = do_nothing);
}

Test(load_peak, of_messages) {
    add_receiver();
    for (Score i = 0; i < UNITS; i++)
        check_ok(weft_post(world, WEFT_EVERYONE, WEFT_VALUE(Score, i)));
    save_and_check_load(add_receiver);
}

static struct {
    char bytes[16 * UNITS + 256];
    size_t size;
} file;

static void put(const void *bytes, size_t size) {
    memcpy(file.bytes + file.size, bytes, size);
    file.size += size;
}

#define put_numbers(...) put((const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

/* What Weft 1.0 saves after spawn_counted(UNITS). */
static void write_version_1(const char *path) {
    put("\x89WEFT\r\n\x1a", 8);
    put_numbers(1, 0); /* the version and the frame */
    put(&(double){0.016}, sizeof(double));
    put_numbers(0, UNITS + 1, 0, 0);       /* the seed, the next id, no state, no runs */
    put_numbers(1, 0, 1, strlen("Count")); /* a table of no state and one module */
    put("Count", strlen("Count"));
    put_numbers(sizeof(Count), 0, 0, UNITS); /* with no hook and no fields */
    for (uint64_t i = 0; i < UNITS; i++) put_numbers(i + 1);
    for (uint64_t i = 0; i < UNITS; i++) put_numbers(i);
    put_numbers(0, 0, 0, 0); /* names, resources, systems, messages */
    const uint64_t checksum = XXH3_64bits(file.bytes, file.size);
    put_numbers(checksum);
    write_file(path, file.bytes, file.size);
}

Test(load_peak, of_version_1) {
    spawn_counted(UNITS);
    write_version_1(test_path("old"));
    check_load(test_path("old"), learn_types);
}
