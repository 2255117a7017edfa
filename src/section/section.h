/* A section: all that the library needs to know of one kind of state, to hash, compare, snapshot,
 * restore, save and load it. Each kind supplies one from its own folder, and io/sections.c lists
 * them. docs/architecture.md has the steps for adding one. */
#ifndef WEFT_SECTION_SECTION_H
#define WEFT_SECTION_SECTION_H

#include "section/reader.h"
#include "section/writer.h"

#include <stdio.h>

struct section {
    const char *tag; /* names it in checkpoints, for good */

    /* Writes the state. A kind that the world does not use writes nothing, and is left out. */
    void (*write)(const weft_world *world, struct writer *writer);
    /* Writes the part that is hashed. It is often `write`. NULL: none is. */
    void (*hash)(const weft_world *world, struct writer *writer);
    /* Whether that part differs, with a line that says where. NULL: their hashes are compared. */
    bool (*differs)(const weft_world *a, const weft_world *b, FILE *out);

    /* Restoring changes nothing or everything. Every section prepares, and only then do all commit.
     * What is prepared waits in `staged_size` bytes, which start as zeros. */
    size_t staged_size;
    /* Reads what `write` wrote, and does all that can fail. The world's state stays as it is. */
    void (*prepare)(weft_world *world, struct reader *reader, void *staged);
    /* Puts it in the world's place, and cannot fail. Optional. */
    void (*commit)(weft_world *world, void *staged);
    /* Frees what is still staged, whether or not it was prepared or committed. Optional. */
    void (*release)(weft_world *world, void *staged);
    /* In a world with regions. One that is regional writes something for each region, and reads
     * what it wrote for several, one after another. */
    bool regional;
    /* Before it is hashed or saved: puts in a fixed order what follows the ranks. Optional. */
    bool (*arrange)(weft_world *world);
    /* `commit` for regions that come from another rank, beside those that stay. It is for what does
     * not travel with the units. Optional. */
    void (*adopt)(weft_world *world, void *staged);
};

#endif
