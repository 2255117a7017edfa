/* Imports any bytes, as a .npy file if they begin like one, and else as text. A file that is
 * refused must change nothing. One that is read must come back from an export with the same values.
 */
#include "in_out/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The window on a text file, and then some. */
#define MEMORY_CAP ((size_t)32 << 20)

static char folder[] = "/tmp/weft-fuzz-XXXXXX";
static char paths[3][64];

static void remove_files(void) {
    for (size_t i = 0; i < COUNT_OF(paths); i++) unlink(paths[i]);
    rmdir(folder);
}

/* The names lead to files in memory, since an export would otherwise wait for the disk. */
static void make_files(void) {
    static const char *const names[] = {"input.csv", "input.npy", "again.csv"};
    CHECK(mkdtemp(folder), "cannot make a folder");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char target[32];
        snprintf(target, sizeof target, "/proc/self/fd/%d", memfd_create(names[i], 0));
        snprintf(paths[i], sizeof paths[i], "%s/%s", folder, names[i]);
        CHECK(symlink(target, paths[i]) == 0, "cannot make %s", paths[i]);
    }
    atexit(remove_files);
}

/* NaNs may differ in their bits, so the files are compared and not the worlds. */
static char *export_text(const struct scene *scene, const weft_node *node, size_t *size) {
    char target[32] = "";
    CHECK(readlink(paths[2], target, sizeof target - 1) > 0, "cannot follow %s", paths[2]);
    lseek((int)strtol(strrchr(target, '/') + 1, NULL, 10), 0, SEEK_SET);
    CHECK_OK(weft_export(scene->world, node, paths[2]));
    return read_file(paths[2], size);
}

static void check_round_trip(const struct scene *first, const weft_node *node) {
    struct scene second;
    size_t sizes[2];
    char *before = export_text(first, node, &sizes[0]);
    scene_begin(&second, 1);
    CHECK_OK(weft_import(second.world, node, paths[2], NULL, NULL));
    char *after = export_text(&second, node, &sizes[1]);
    CHECK(sizes[0] == sizes[1] && memcmp(before, after, sizes[0]) == 0, "%s became %s", before,
          after);
    free(before);
    free(after);
    scene_end(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const weft_node nodes[] = {WEFT_NODE(WEFT_WRITES(Place)),
                                      WEFT_NODE(WEFT_WRITES(Place), WEFT_WRITES(Every))};
    if (!**paths) make_files();
    const char *path = paths[size && *bytes == 0x93];
    write_file(path, size ? bytes : (const uint8_t *)"", size);
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        struct scene scene;
        scene_begin(&scene, 1);
        scene.ledger.cap = MEMORY_CAP;
        const uint64_t hash = weft_world_hash(scene.world);
        const weft_status status = weft_import(scene.world, &nodes[i], path, NULL, NULL);
        CHECK(count_of(&scene.ledger.refusals) == 0, "%zu bytes led to a huge allocation", size);
        CHECK(status == WEFT_OK || weft_world_hash(scene.world) == hash,
              "a refused file changed the world");
        if (status == WEFT_OK) check_round_trip(&scene, &nodes[i]);
        scene_end(&scene);
    }
    return 0;
}
