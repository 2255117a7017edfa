#include "loader.h"

#include "faults/fleet.h"
#include "faults/lattice.h"
#include "harness/check.h"
#include "harness/ledger.h"
#include "town/hamlet.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A file of some kilobytes has no business with more. */
#define MEMORY_CAP ((size_t)32 << 20)

static void keep_quiet(weft_status status, const char *message, void *context) {
    (void)status, (void)message, (void)context;
}

struct file {
    int descriptor;
    char path[32];
};

static struct file file_of(const uint8_t *bytes, size_t size) {
    const uint64_t checksum = XXH3_64bits(bytes, size);
    struct file file = {memfd_create("checkpoint", 0), ""};
    CHECK(file.descriptor >= 0 && write(file.descriptor, bytes, size) == (ssize_t)size &&
              write(file.descriptor, &checksum, sizeof checksum) == sizeof checksum,
          "cannot write the file");
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

static weft_status load_bytes(const struct rig *rig, const uint8_t *bytes, size_t size) {
    const struct file file = file_of(bytes, size);
    const weft_status status = weft_load(rig->world, file.path, &rig->script->load);
    close(file.descriptor);
    return status;
}

/* The bytes choose between one process and two ranks. */
static weft_status try_with_regions(const uint8_t *bytes, size_t size) {
    const struct file file = file_of(bytes, size);
    const weft_status status =
        hamlet_try_loading(file.path, XXH3_64bits(bytes, size) % 2 ? 2 : NO_TRANSPORT, MEMORY_CAP);
    close(file.descriptor);
    return status;
}

/* A frame may fail, on a position that is not finite for example. */
static void put_to_work(weft_world *world) {
    const uint64_t hash = weft_world_hash(world);
    weft_snapshot *snapshot = weft_snapshot_take(world);
    CHECK(snapshot, "%s", weft_last_error());
    for (int frame = 0; frame < 2; frame++) {
        weft_step(world);
        weft_spawn(world, WEFT_DEFAULT(Asleep));
        if (frame == 0) CHECK_OK(weft_world_trim(world));
        CHECK_OK(weft_world_validate(world));
    }
    CHECK_OK(weft_snapshot_restore(world, snapshot));
    CHECK(weft_world_hash(world) == hash, "a snapshot does not bring the loaded world back");
    weft_snapshot_destroy(snapshot);
}

static const struct script *script_for(const uint8_t *bytes, size_t size) {
    if (size && memmem(bytes, size, LATTICE_POSITION, strlen(LATTICE_POSITION)))
        return &lattice_script;
    return size && memmem(bytes, size, FLEET_LIST, strlen(FLEET_LIST)) ? &fleet_script
                                                                       : &sample_script;
}

weft_status loader_try(const uint8_t *bytes, size_t size) {
    if (size && memmem(bytes, size, TOWN_POSITION, strlen(TOWN_POSITION)))
        return try_with_regions(bytes, size);
    static weft_pool *pool;
    if (!pool) pool = weft_pool_create(&(weft_pool_desc){.threads = 1});
    struct ledger ledger = {.cap = MEMORY_CAP};
    struct rig rig = {
        .script = script_for(bytes, size),
        .desc = {.pool = pool, .allocator = ledger_allocator(&ledger), .log = keep_quiet},
        .units = 2};
    rig_run_until(&rig, SCRIPT_EMPTY + 1, 0);

    const uint64_t hash = weft_world_hash(rig.world);
    const weft_status status = load_bytes(&rig, bytes, size);
    CHECK(status == WEFT_OK || weft_world_hash(rig.world) == hash,
          "a refused file changed the world");
    CHECK_OK(weft_world_validate(rig.world));
    if (status == WEFT_OK) put_to_work(rig.world);
    CHECK(count_of(&ledger.refusals) == 0, "a file of %zu bytes led to a huge allocation", size);
    rig_clear(&rig);
    ledger_check_empty(&ledger);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    loader_try(bytes, size);
    return 0;
}
