/* weft_world_trim gives back what pairs, links, meshes and weft_nearest hold beyond their state. */
#include "faults/lattice.h"
#include "harness/check.h"

#include <stdlib.h>

enum {
    UNITS = 7000,
    SLACK = 64 << 10 /* for the tables that have been made, and the like */
};

static size_t bytes_when_trimmed(weft_world *world) {
    CHECK_OK(weft_world_trim(world));
    return weft_world_stats(world).bytes;
}

static struct rig rig_before(size_t step) {
    struct rig rig = {&lattice_script, .desc.threads = 2, .units = UNITS};
    rig_run_until(&rig, step, 0);
    return rig;
}

int main(void) {
    struct rig used = rig_before(LATTICE_USED), fresh = rig_before(SCRIPT_EMPTY);
    const size_t empty = bytes_when_trimmed(fresh.world);

    weft_snapshot *snapshot = weft_snapshot_take(used.world);
    CHECK(snapshot, "%s", weft_last_error());
    CHECK_OK(weft_snapshot_restore(fresh.world, snapshot));
    weft_snapshot_destroy(snapshot);
    CHECK_OK(weft_step(used.world));
    const size_t state = bytes_when_trimmed(fresh.world), kept = bytes_when_trimmed(used.world);
    CHECK(kept <= state + state / 8, "it keeps %zu bytes, and the state needs %zu", kept, state);
    lattice_script.check(&used);

    CHECK_OK(weft_destroy_all(used.world));
    /* The anchors of the dead are part of the state until the next build. */
    for (int frame = 0; frame < 9; frame++) CHECK_OK(weft_step(used.world));
    const size_t left = bytes_when_trimmed(used.world);
    CHECK(left <= empty + SLACK, "with no units it keeps %zu bytes, and began with %zu", left,
          empty);
    rig_clear(&used);
    rig_clear(&fresh);
    return EXIT_SUCCESS;
}
