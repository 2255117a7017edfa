/* A host and a plug-in that each link the static library share worlds. Its argument is the plug-in.
 */
#include "plug_in.h"

#include "harness/check.h"
#include "harness/ledger.h"

#include <dlfcn.h>
#include <string.h>

static const struct plug_in *plugged;
static struct ledger ledger;
static weft_status logged;

static void hear(weft_status status, const char *message, void *context) {
    (void)context;
    CHECK(status != WEFT_OK, "a notice: %s", message);
    logged = status;
}

static weft_world *open_world(void) {
    weft_world *world = weft_world_create(
        &(weft_world_desc){.threads = 2, .allocator = ledger_allocator(&ledger), .log = hear});
    CHECK(world && plugged->furnish(world), "the world cannot be made");
    return world;
}

static uint64_t hash_after(weft_world *world, weft_status (*step)(weft_world *world), int frames) {
    while (frames--) CHECK_OK(step(world));
    return weft_world_hash(world);
}

static void check_resuming(weft_world *world) {
    hash_after(world, weft_step, 5);
    CHECK_OK(weft_save(world, "two_copies.tmp"));
    weft_snapshot *snapshot = weft_snapshot_take(world);
    const uint64_t unbroken = hash_after(world, weft_step, 6);

    weft_world *resumed = open_world();
    CHECK_OK(weft_world_state_set(resumed, NULL));
    CHECK_OK(weft_load(resumed, "two_copies.tmp", NULL));
    remove("two_copies.tmp");
    CHECK(strcmp(weft_world_state(resumed), "pushing") == 0, "the world's state is lost");
    CHECK(hash_after(resumed, plugged->step, 6) == unbroken, "the loaded run differs");
    CHECK_OK(weft_snapshot_restore(resumed, snapshot));
    CHECK_OK(weft_world_trim(resumed));
    CHECK(hash_after(resumed, weft_step, 6) == unbroken, "the restored run differs");
    weft_snapshot_destroy(snapshot);
    weft_world_destroy(resumed);
}

static void never_run(weft_chunk *chunk) {
    weft_fail(chunk, "it has run");
}

/* Each copy has its own last error, so a failure within the other must be carried over. */
static void check_failures(weft_world *world) {
    ledger_fail(&ledger, 0, 1000);
    CHECK(weft_world_trim(world) == WEFT_NO_MEMORY && logged == WEFT_NO_MEMORY,
          "a trim's failure in the plug-in is lost");
    ledger_fail(&ledger, 0, 0);

    const weft_module unrunnable = {"Unrunnable", .start = never_run,
                                    .start_desc = &(weft_system_desc){.group = ""}};
    CHECK(!plugged->spawn(world, 1, &(weft_value){&unrunnable, NULL}, 1) && logged == WEFT_INVALID,
          "a start system's failure in the host is lost");
    weft_world_destroy(world);
}

int main(int argc, char **argv) {
    CHECK(argc == 2, "give the plug-in");
    void *library = dlopen(argv[1], RTLD_NOW);
    CHECK(library, "%s", dlerror());
    plugged = dlsym(library, "plug_in");
    CHECK(plugged && plugged->step != weft_step, "the plug-in has no copy of its own");

    weft_world *world = open_world();
    check_resuming(world);
    check_failures(world);
    ledger_check_empty(&ledger);
    return 0;
}
