/* What an export writes. Its source is a world or a checkpoint, which gives rows in order of id, a
 * batch at a time, as often as it is asked. A writer keeps nothing from one batch to the next. */
#ifndef WEFT_IO_DATA_SOURCE_H
#define WEFT_IO_DATA_SOURCE_H

#include "io/bulk/bulk.h"

#include <weft/space.h>

struct unit_source {
    struct heap *heap;
    size_t count;
    size_t module_count;
    const weft_module *const *modules;
    const bool *optional;    /* for each module: a unit may lack it */
    const weft_module *link; /* one of them, with two ends, which makes the units lines. Or NULL */
    weft_space space;        /* zeros: none. Its position may be one of the modules or not */
    uint64_t frame;
    double time;

    void (*rewind)(struct unit_source *source);
    /* The next units, with their values of these modules. The batch is empty at the end. */
    void (*next)(struct unit_source *source, const weft_module *const *modules, size_t count,
                 struct unit_batch *batch);
    /* Of any unit, selected or not. NULL: it is not alive, or lacks the module. */
    const char *(*find)(struct unit_source *source, weft_unit unit, const weft_module *module);
    const weft_status *status; /* if it is given: why the units have ended too soon, or WEFT_OK */
};

struct mesh_source {
    struct heap *heap;
    const weft_module *module;
    size_t nodes[3];
    const char *values;
    weft_space space;
    uint64_t frame;
    double time;
};

WEFT_BEGIN_ /* exported for the weft command */

/* These set the last error, and log nothing. */
weft_status weft__export_units(struct unit_source *source, const char *path);
weft_status weft__export_mesh(const struct mesh_source *source, const char *path);

WEFT_END_

#endif
