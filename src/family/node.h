/* Reading and checking node types. */
#ifndef WEFT_FAMILY_NODE_H
#define WEFT_FAMILY_NODE_H

#include "types/resources.h"

#include <weft/node.h>

/* Sets of accesses. */
#define ACCESS(name) (1U << WEFT_ACCESS_##name)
enum {
    WRITES_ROWS = ACCESS(WRITE) | ACCESS(MAY_WRITE),
    TOUCHES_ROWS = WRITES_ROWS | ACCESS(READ) | ACCESS(MAY_READ) | ACCESS(LINKS),
    REQUIRES = ACCESS(READ) | ACCESS(WRITE) | ACCESS(WITH) | ACCESS(LINKS),
    PICKS = ACCESS(WHEN_RECEIVES) | ACCESS(WHEN_CHANGED),
    SELECTS = TOUCHES_ROWS | PICKS | ACCESS(WITH) | ACCESS(WITHOUT),
    CHANGES_RESOURCE = ACCESS(WRITE_RESOURCE) | ACCESS(FILL_RESOURCE),
    REDUCES = ACCESS(REDUCE) | ACCESS(ADD_TO_RESOURCE),
    HOLDS_RESOURCE = CHANGES_RESOURCE | ACCESS(READ_RESOURCE) | REDUCES,
    HAS_ENDS = ACCESS(PAIRS) | ACCESS(LINKS),
    USES_ENDS = ACCESS(READ_ENDS) | ACCESS(ADD_TO_ENDS),
    USES_MESH = ACCESS(DEPOSIT) | ACCESS(SAMPLE),
};

/* All that a node type says of one module. */
struct use {
    const weft_module *module;
    unsigned accesses;
    const struct type *type;
    struct resource *resource; /* once a system that holds it has reserved it */
};

/* A node type with one entry for each module, in order of first mention. */
struct uses {
    size_t count;
    unsigned accesses; /* of all the entries */
    struct use items[WEFT_MAX_TERMS];
};

/* Checks the terms, and learns their modules. `node` may be NULL. */
weft_status weft__uses_read(struct uses *uses, const weft_node *node, struct types *types);
/* The macro that declares an access, such as "WEFT_READS". */
const char *weft__access_macro(weft_access access);
/* Adds a term to a node type that the library puts together. */
weft_status weft__node_append(weft_node *node, const weft_module *module, weft_access access);

/* Checks that a node type that names the members of something has only WITH and WITHOUT terms. */
weft_status weft__node_check_members(const weft_node *members);

/* NULL unless the module has one of the accesses. */
static inline const struct use *uses_find(const struct uses *uses, const weft_module *module,
                                          unsigned accesses) {
    for (const struct use *use = uses->items, *end = use + uses->count; use < end; use++)
        if (use->module == module) return use->accesses & accesses ? use : NULL;
    return NULL;
}

#endif
