#include "keepsake.h"

#include "harness/check.h"

#include <stdlib.h>
#include <unistd.h>

static void make_file(char *path) {
    const int file = mkstemp(path);
    CHECK(file >= 0 && close(file) == 0, "cannot make %s", path);
}

struct keepsake keepsake_take(weft_world *world, struct dice *dice) {
    struct keepsake kept = {.path = "/tmp/weft-stress-XXXXXX"};
    if (one_in(dice, 2)) {
        kept.snapshot = weft_snapshot_take(world);
        CHECK(kept.snapshot, "%s", weft_last_error());
    } else {
        make_file(kept.path);
        CHECK_OK(weft_save(world, kept.path));
    }
    return kept;
}

void keepsake_restore(const struct keepsake *kept, weft_world *world, const weft_load_desc *desc) {
    CHECK_OK(kept->snapshot ? weft_snapshot_restore(world, kept->snapshot)
                            : weft_load(world, kept->path, desc));
}

void keepsake_discard(const struct keepsake *kept) {
    if (!kept->snapshot) unlink(kept->path);
    weft_snapshot_destroy(kept->snapshot);
}
