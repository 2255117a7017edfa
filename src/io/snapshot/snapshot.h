/* A snapshot: what the sections wrote, in memory. Modules are kept by address and values as they
 * are, so it needs no encoding, and it has no pointer into any world. */
#ifndef WEFT_IO_SNAPSHOT_SNAPSHOT_H
#define WEFT_IO_SNAPSHOT_SNAPSHOT_H

#include "io/sections.h"
#include "support/copies.h"
#include "types/value.h"
#include "world/world.h"

#include <weft/snapshot.h>

/* The values of one write_values. */
struct batch {
    const weft_module *module;
    size_t count;
    size_t owned; /* this many of them are the batch's to destroy */
    char *bytes;
};

struct weft_snapshot {
    struct heap heap;
    ARRAY(char) bytes;          /* numbers, texts and modules' addresses */
    ARRAY(size_t) section_ends; /* in `bytes` */
    ARRAY(struct batch) batches;
    struct value_array values; /* of all the batches */
    struct copies copies;      /* while it is taken: the large ones, which are made last */
};

#endif
