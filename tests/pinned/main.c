/* pinned                 checks the hashes, on one thread and in chaos, and prints the vectors used
 * pinned save FOLDER     leaves a checkpoint of each scene, part of the way through
 * pinned resume FOLDER   checks that those go on to the pinned hashes */
#include "pins.h"

#include "harness/check.h"

#include <stdlib.h>
#include <string.h>

enum { SAVED_AFTER = 5 /* frames */, LONGEST_PATH = 4096 };

static void name_checkpoint(char *path, const char *folder, const struct pin *pin) {
    const int length = snprintf(path, LONGEST_PATH, "%s/%s.checkpoint", folder, pin->name);
    CHECK(length < LONGEST_PATH, "the folder's name is too long");
}

static bool save(weft_pool *pool, const char *folder) {
    for (const struct pin *pin = pins; pin->name; pin++) {
        char path[LONGEST_PATH];
        name_checkpoint(path, folder, pin);
        weft_world *world = pin_build(pin, pool);
        for (int frame = 0; frame < SAVED_AFTER; frame++) CHECK_OK(weft_step(world));
        CHECK_OK(weft_save(world, path));
        weft_world_destroy(world);
    }
    return true;
}

static bool resume(weft_pool *pool, const char *folder) {
    bool all_hold = true;
    for (const struct pin *pin = pins; pin->name; pin++) {
        char path[LONGEST_PATH];
        name_checkpoint(path, folder, pin);
        weft_world *world = pin_build(pin, pool);
        CHECK_OK(weft_load(world, path, NULL));
        all_hold &= pin_holds(pin, world, PIN_FRAMES - SAVED_AFTER);
    }
    return all_hold;
}

static bool check(weft_pool *pool) {
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = 1});
    CHECK(world, "%s", weft_last_error());
    puts(weft_world_vectors(world));
    const bool hold_alone = pins_hold(weft_world_pool(world));
    weft_world_destroy(world);
    return pins_hold(pool) && hold_alone;
}

int main(int argc, char **argv) {
    const bool saves = argc == 3 && strcmp(argv[1], "save") == 0;
    const bool resumes = argc == 3 && strcmp(argv[1], "resume") == 0;
    CHECK(argc == 1 || saves || resumes, "usage: %s [save FOLDER | resume FOLDER]", argv[0]);
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = 5, .chaos = 1});
    const bool passed = saves ? save(pool, argv[2]) : resumes ? resume(pool, argv[2]) : check(pool);
    weft_pool_destroy(pool);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
