/* What the terms of a node type mean to an export and an import. */
#ifndef WEFT_IO_DATA_TERMS_H
#define WEFT_IO_DATA_TERMS_H

#include <weft/node.h>

/* All that a node type says of one module of its units. */
struct named_module {
    const weft_module *module;
    bool is_read, is_required;
};

/* In order of first mention. Gives how many. The node type must have been checked. */
static inline size_t named_modules(const weft_node *node,
                                   struct named_module named[WEFT_MAX_TERMS]) {
    size_t count = 0;
    for (size_t i = 0; i < WEFT_MAX_TERMS && node->terms[i].module; i++) {
        const weft_access access = node->terms[i].access;
        const bool is_optional = access == WEFT_ACCESS_MAY_READ || access == WEFT_ACCESS_MAY_WRITE;
        const bool is_read = is_optional || access == WEFT_ACCESS_READ ||
                             access == WEFT_ACCESS_WRITE || access == WEFT_ACCESS_LINKS;
        if (!is_read && access != WEFT_ACCESS_WITH) continue;
        size_t at = 0;
        while (at < count && named[at].module != node->terms[i].module) at++;
        if (at == count) named[count++] = (struct named_module){.module = node->terms[i].module};
        named[at].is_read |= is_read;
        named[at].is_required |= !is_optional;
    }
    return count;
}

static inline bool has_fields(const weft_module *module) {
    return module->fields && module->fields->name;
}

#endif
