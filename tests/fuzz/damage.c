/* The short, seeded cousin of the fuzzer, for any compiler: it cuts a sound checkpoint at every
 * length, and damages every byte. With a folder as its argument, it only writes sound checkpoints
 * there, for the fuzzer to start from.
 *
 * VERSION_1 is the sample world as Weft 1.0 saved it. */
#include "loader.h"

#include "faults/fleet.h"
#include "faults/lattice.h"
#include "harness/check.h"
#include "harness/dice.h"
#include "town/hamlet.h"

#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 1 << 16, MAGIC = 8, CHECKSUM = 8 };

struct checkpoint {
    uint8_t bytes[CAPACITY];
    size_t size; /* without the checksum */
};

static void read_checkpoint(struct checkpoint *checkpoint, const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file, "cannot open %s", path);
    checkpoint->size = fread(checkpoint->bytes, 1, CAPACITY, file) - CHECKSUM;
    CHECK(feof(file) && fclose(file) == 0, "cannot read all of %s", path);
}

static void write_seed(const struct checkpoint *checkpoint, const char *path) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(checkpoint->bytes, checkpoint->size, 1, file) && fclose(file) == 0,
          "cannot write %s", path);
}

static void make_checkpoint(struct checkpoint *checkpoint, const char *path,
                            const struct script *script, size_t units, size_t step) {
    struct rig rig = {script, .desc.threads = 1, .units = units};
    rig_run_until(&rig, step, 0);
    CHECK_OK(weft_save(rig.world, path));
    rig_clear(&rig);
    read_checkpoint(checkpoint, path);
}

static void write_corpus(struct checkpoint *checkpoint, const char *folder) {
    char path[4096];
    for (size_t step = SCRIPT_EMPTY; step <= SCRIPT_FULL; step++) {
        for (size_t units = 1; units < 30; units *= 5) {
            snprintf(path, sizeof path, "%s/sound-%zu-%zu", folder, step, units);
            make_checkpoint(checkpoint, path, &sample_script, units, step);
            write_seed(checkpoint, path);
            snprintf(path, sizeof path, "%s/lattice-%zu-%zu", folder, step, units);
            make_checkpoint(checkpoint, path, &lattice_script, units + 1, step);
            write_seed(checkpoint, path);
            snprintf(path, sizeof path, "%s/fleet-%zu-%zu", folder, step, units);
            make_checkpoint(checkpoint, path, &fleet_script, units + 1, step);
            write_seed(checkpoint, path);
        }
    }
    for (int frames = 0; frames < 3; frames++) {
        snprintf(path, sizeof path, "%s/regions-%d", folder, frames);
        hamlet_save(path, frames);
        read_checkpoint(checkpoint, path);
        write_seed(checkpoint, path);
    }
    snprintf(path, sizeof path, "%s/sound-version-1", folder);
    read_checkpoint(checkpoint, VERSION_1);
    write_seed(checkpoint, path);
}

static void damage_bytes(struct checkpoint *checkpoint, size_t stride) {
    const int version = checkpoint->bytes[MAGIC];
    struct dice dice = {1};
    size_t loaded = 0;
    CHECK_OK(loader_try(checkpoint->bytes, checkpoint->size));
    for (size_t at = 0; at < checkpoint->size; at += stride) {
        check_context("version %d, cut at byte %zu", version, at);
        CHECK(loader_try(checkpoint->bytes, at) != WEFT_OK, "it loads");

        const uint8_t sound = checkpoint->bytes[at];
        const uint8_t changes[] = {sound ^ 1,
                                   (uint8_t)(one_in(&dice, 2) ? UINT8_MAX : roll(&dice))};
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            check_context("version %d, with byte %zu set to %d", version, at, changes[i]);
            checkpoint->bytes[at] = changes[i];
            loaded += loader_try(checkpoint->bytes, checkpoint->size) == WEFT_OK;
        }
        checkpoint->bytes[at] = sound;
    }
    printf("%zu bytes damaged twice each; %zu of those files loaded\n", checkpoint->size / stride,
           loaded);
}

int main(int argc, char **argv) {
    static struct checkpoint checkpoint;
    if (argc > 1) {
        write_corpus(&checkpoint, argv[1]);
        return EXIT_SUCCESS;
    }
    make_checkpoint(&checkpoint, "damage.tmp", &sample_script, 8, SCRIPT_FULL);
    damage_bytes(&checkpoint, 1);
    make_checkpoint(&checkpoint, "damage.tmp", &fleet_script, 3, SCRIPT_FULL);
    damage_bytes(&checkpoint, 1);
    hamlet_save("damage.tmp", 2);
    read_checkpoint(&checkpoint, "damage.tmp");
    damage_bytes(&checkpoint, 41);
    make_checkpoint(&checkpoint, "damage.tmp", &lattice_script, 10, SCRIPT_FULL);
    remove("damage.tmp");
    damage_bytes(&checkpoint, 1);
    read_checkpoint(&checkpoint, VERSION_1);
    damage_bytes(&checkpoint, 1);
    return EXIT_SUCCESS;
}
