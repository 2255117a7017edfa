/* with_vectors CAP PROGRAM [ARGUMENT...] runs the program with $WEFT_VECTORS set to CAP, unless
 * that makes no difference on this CPU. */
#include "harness/check.h"

#include <weft/weft.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SKIPPED = 77 };

static const char *vectors_under(const char *cap) {
    CHECK(setenv("WEFT_VECTORS", cap, true) == 0, "cannot set $WEFT_VECTORS");
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = 1});
    CHECK(world, "%s", weft_last_error());
    const char *vectors = weft_world_vectors(world);
    weft_world_destroy(world);
    return vectors;
}

int main(int argc, char **argv) {
    CHECK(argc > 2, "usage: %s CAP PROGRAM [ARGUMENT...]", argv[0]);
    const char *best = vectors_under(""), *capped = vectors_under(argv[1]);
    if (strcmp(best, capped) == 0) return SKIPPED;
    CHECK(strcmp(capped, argv[1]) == 0, "a cap of %s gives %s", argv[1], capped);
    execv(argv[2], argv + 2);
    check_fail(__FILE__, __LINE__, "cannot run %s", argv[2]);
}
