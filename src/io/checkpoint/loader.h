/* Reading a checkpoint. Values go from the file straight to where they will stay, so a load needs
 * little memory beyond the world that it makes. */
#ifndef WEFT_IO_CHECKPOINT_LOADER_H
#define WEFT_IO_CHECKPOINT_LOADER_H

#include "io/sections.h"
#include "world/world.h"

#include <weft/snapshot.h>

/* Bytes of the file that belong to a section. In version 2, each section has one for each part. */
struct extent {
    size_t section; /* an index into weft__sections */
    size_t offset, size;
};

/* One field, from a saved value to today's. */
struct field_move {
    size_t from, to, size;
};

struct loader {
    struct reader reader;
    weft_world *world;
    FILE *file;
    size_t body_end; /* where the checksum begins */

    ARRAY(struct extent) extents; /* in the order of the file */
    size_t section, next_extent;  /* of the section that is being read */
    size_t left_in_extent;

    struct map listed;  /* the modules of the weft_load_desc, by name */
    struct map noticed; /* the modules whose dropped fields have had their notices */
    ARRAY(const char *) notices;
    ARRAY(struct field_move) moves;
    ARRAY(char) buffer; /* for saved values on their way */
};

static inline struct loader *loader_of(struct reader *reader) {
    return CONTAINER_OF(reader, struct loader, reader);
}

/* While the extents are being found, the reader reads the body as one section. */
static inline size_t loader_offset(const struct loader *loader) {
    return loader->body_end - loader->reader.left;
}

void weft__loader_skip(struct loader *loader, size_t count, size_t size);
/* Gives the section of this tag the bytes from `begin` to the reader's offset. */
void weft__loader_add_extent(struct loader *loader, const char *tag, size_t begin);
void weft__loader_find_version_1_extents(struct loader *loader);

weft_status weft__loader_list_modules(struct loader *loader, const weft_load_desc *desc);
/* The members of a reader_source. */
const weft_module *weft__loader_find_module(struct reader *reader, const char *name);
struct saved_module weft__loader_read_module(struct reader *reader);
void weft__loader_read_values(struct reader *reader, const struct saved_module *saved,
                              const struct sequence *to);

#endif
