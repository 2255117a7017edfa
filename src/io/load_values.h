/* Reading values whose module may have changed since they were saved. */
#ifndef WEFT_IO_LOAD_VALUES_H
#define WEFT_IO_LOAD_VALUES_H

#include "io/reader.h"
#include "io/snapshot.h"

/* One field, from a saved value to today's. */
struct field_move {
    size_t from, to, size;
};

/* A module as the file describes it, matched with today's. */
struct saved_module {
    const weft_module *module;
    size_t size;
    size_t first_move, move_count;
};

struct dropped_field {
    const weft_module *module;
    struct text name;
};

struct loader {
    struct reader reader;
    const weft_world *world;
    weft_snapshot *snapshot;
    struct map listed;  /* the modules of the weft_load_desc, by name */
    struct map noticed; /* the modules whose dropped fields are in `dropped` */
    ARRAY(struct dropped_field) dropped;
    ARRAY(struct field_move) moves;
    ARRAY(struct saved_module) columns; /* of the table being read */
};

weft_status weft__loader_list_modules(struct loader *loader, const weft_load_desc *desc);
/* Among those listed and those that the world knows. NULL if there is none. */
const weft_module *weft__loader_find_module(const struct loader *loader, const char *name);
void weft__loader_free(struct loader *loader);

struct saved_module weft__load_module(struct loader *loader);
/* Adds a batch to the snapshot. */
void weft__load_values(struct loader *loader, const struct saved_module *saved, size_t count);

#endif
