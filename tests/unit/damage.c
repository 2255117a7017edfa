/* Damaged, cut and foreign checkpoints. */
#include "support/files.h"
#include "support/fixture.h"
#include "support/village.h"

#include <string.h>
#include <xxhash.h>

enum { CHECKSUM = 8 };

static const char *path;
static struct bytes file;

static void begin_with_a_saved_village(void) {
    open_world(.threads = 1);
    check(village_add_rules(world) && village_populate(world, 12));
    step(5);
    check_ok(weft_save(world, path = test_path("village")));
    file = read_file(path);
    step(1);
    ledger.largest = 0;
}

TestSuite(damage, .init = begin_with_a_saved_village, .fini = end_test);

static weft_status load(const void *data, size_t size) {
    write_file(path, data, size);
    return weft_load(world, path, NULL);
}

/* Loads the file's first bytes under a checksum that matches them. */
static weft_status load_resealed(size_t size) {
    static unsigned char sealed[1 << 16];
    check(size + CHECKSUM <= sizeof sealed);
    const uint64_t checksum = XXH3_64bits(memcpy(sealed, file.data, size), size);
    for (size_t i = 0; i < CHECKSUM; i++) sealed[size + i] = (unsigned char)(checksum >> 8 * i);
    return load(sealed, size + CHECKSUM);
}

Test(damage, a_file_that_is_cut_anywhere_or_runs_on_is_refused) {
    for (size_t size = 0; size < file.size; size += size < 64 ? 1 : 7)
        check_refused(load(file.data, size), WEFT_CORRUPT, path);
    check_refused(load(file.data, file.size - 1), WEFT_CORRUPT, "cut short");
    check_refused(load(file.data, file.size + 1), WEFT_CORRUPT, path);
}

Test(damage, a_flipped_bit_anywhere_is_refused) {
    unsigned char *bytes = (unsigned char *)file.data;
    for (size_t i = 0; i < file.size; i++) {
        bytes[i] ^= (unsigned char)(1U << i % 8);
        check_refused(load(bytes, file.size), WEFT_CORRUPT, path);
        bytes[i] ^= (unsigned char)(1U << i % 8);
    }
    check_ok(load(bytes, file.size));
}

Test(damage, a_foreign_file_is_called_one) {
    const char scene[] = "{\"units\": [{\"name\": \"u1\", \"modules\": {\"Position\": {}}}]}\n";
    check_refused(load(scene, sizeof scene - 1), WEFT_CORRUPT, path, "not a Weft checkpoint");
    check_refused(weft_load(world, SAVER, NULL), WEFT_CORRUPT, "not a Weft checkpoint");
}

Test(damage, a_cut_under_a_valid_checksum_is_refused) {
    for (size_t size = 0; size < file.size - CHECKSUM; size += 3)
        check_refused(load_resealed(size), WEFT_CORRUPT, path);
    check_ok(load_resealed(file.size - CHECKSUM));
}

Test(damage, a_wild_byte_under_a_valid_checksum_loads_whole_or_not_at_all_and_in_little_memory) {
    size_t refusals = 0;
    for (size_t i = 0; i < file.size - CHECKSUM; i++) {
        const uint64_t hash = weft_world_hash(world);
        file.data[i] ^= 0x7F;
        if (load_resealed(file.size - CHECKSUM) != WEFT_OK) {
            check_eq(weft_world_hash(world), hash);
            refusals++;
        }
        file.data[i] ^= 0x7F;
        check_ok(weft_world_validate(world));
    }
    check(refusals > 0);
    check_at_most(ledger.largest, 1 << 20);
}

Test(damage, a_later_version_is_called_one) {
    file.data[8] = 3;
    check_refused(load_resealed(file.size - CHECKSUM), WEFT_CORRUPT, "version 3", "newer");
}

Test(damage, a_section_of_a_later_release_is_not_dropped) {
    memcpy(memmem(file.data, file.size, "systems", 7), "gadgets", 7);
    check_refused(load_resealed(file.size - CHECKSUM), WEFT_CORRUPT, "gadgets", "newer");
}
