#include "family/node.h"

#include "types/combine.h"

const char *weft__access_macro(weft_access access) {
    static const char *const macros[] = {
        [WEFT_ACCESS_READ] = "WEFT_READS",
        [WEFT_ACCESS_WRITE] = "WEFT_WRITES",
        [WEFT_ACCESS_MAY_READ] = "WEFT_MAY_READ",
        [WEFT_ACCESS_MAY_WRITE] = "WEFT_MAY_WRITE",
        [WEFT_ACCESS_WITH] = "WEFT_WITH",
        [WEFT_ACCESS_WITHOUT] = "WEFT_WITHOUT",
        [WEFT_ACCESS_LOOK_UP] = "WEFT_LOOKS_UP",
        [WEFT_ACCESS_READ_RESOURCE] = "WEFT_READS_RESOURCE",
        [WEFT_ACCESS_WRITE_RESOURCE] = "WEFT_WRITES_RESOURCE",
        [WEFT_ACCESS_FILL_RESOURCE] = "WEFT_FILLS_RESOURCE",
        [WEFT_ACCESS_REDUCE] = "WEFT_REDUCES",
        [WEFT_ACCESS_NEAR] = "WEFT_NEAR",
        [WEFT_ACCESS_RECEIVE] = "WEFT_RECEIVES",
        [WEFT_ACCESS_ADD_TO_RESOURCE] = "WEFT_ADDS_TO_RESOURCE",
        [WEFT_ACCESS_PAIRS] = "WEFT_PAIRS",
        [WEFT_ACCESS_LINKS] = "WEFT_LINKS",
        [WEFT_ACCESS_READ_ENDS] = "WEFT_READS_ENDS",
        [WEFT_ACCESS_ADD_TO_ENDS] = "WEFT_ADDS_TO_ENDS",
        [WEFT_ACCESS_DEPOSIT] = "WEFT_DEPOSITS",
        [WEFT_ACCESS_SAMPLE] = "WEFT_SAMPLES",
        [WEFT_ACCESS_WHEN_RECEIVES] = "WEFT_WHEN_RECEIVES",
        [WEFT_ACCESS_WHEN_CHANGED] = "WEFT_WHEN_CHANGED",
    };
    return (size_t)access < sizeof macros / sizeof *macros ? macros[access] : NULL;
}

weft_status weft__node_append(weft_node *node, const weft_module *module, weft_access access) {
    for (size_t i = 0; i < WEFT_MAX_TERMS; i++) {
        if (node->terms[i].module || node->terms[i].access) continue;
        node->terms[i] = (weft_term){module, access};
        return WEFT_OK;
    }
    return error_set(WEFT_LIMIT, "there is no room for %s(%s): the limit is %d terms",
                     weft__access_macro(access), weft__module_name(module), WEFT_MAX_TERMS);
}

weft_status weft__node_check_members(const weft_node *members) {
    for (const weft_term *term = members->terms;
         term < members->terms + WEFT_MAX_TERMS && term->access; term++)
        if (term->access != WEFT_ACCESS_WITH && term->access != WEFT_ACCESS_WITHOUT &&
            !(term->access == WEFT_ACCESS_MAY_READ && module_is_disabled(term->module)))
            return error_set(WEFT_INVALID,
                             "its members have a term for %.255s that is not WEFT_WITH or "
                             "WEFT_WITHOUT: use only those",
                             weft__module_name(term->module));
    return WEFT_OK;
}

static weft_status refuse_pair(const struct use *use, unsigned first, unsigned second) {
    if (!(use->accesses & first) || !(use->accesses & second)) return WEFT_OK;
    const char *name = use->module->name;
    return error_set(WEFT_INVALID, "%s(%s) contradicts %s(%s): keep one of them",
                     weft__access_macro((weft_access)__builtin_ctz(use->accesses & first)), name,
                     weft__access_macro((weft_access)__builtin_ctz(use->accesses & second)), name);
}

static weft_status check_ends_use(const struct use *use) {
    const weft_module *module = use->module;
    if ((use->accesses & ACCESS(LINKS)) && !module->ends)
        return error_set(WEFT_INVALID,
                         "WEFT_LINKS(%s) names a module that is no link: give it .ends",
                         module->name);
    if (!(use->accesses & ACCESS(ADD_TO_ENDS)) || module->combine ||
        weft__module_check_summable(module) == WEFT_OK)
        return WEFT_OK;
    weft__error_explain("WEFT_ADDS_TO_ENDS(%s)", module->name);
    return WEFT_INVALID;
}

static weft_status check_use(const struct use *use) {
    const weft_module *module = use->module;
    if ((use->accesses & REDUCES) && !module->combine && !module->reduction)
        return error_set(
            WEFT_INVALID,
            "%s(%s) needs a way to combine shares: give the module a reduction or a combine hook",
            weft__access_macro((weft_access)__builtin_ctz(use->accesses & REDUCES)), module->name);
    if ((use->accesses & (REDUCES | ACCESS(RECEIVE) | ACCESS(ADD_TO_ENDS))) && module_owns(module))
        return error_set(WEFT_INVALID,
                         "module %s %s, but a message or a share of a reduction may own nothing: "
                         "use a plain module",
                         module->name, how_module_owns(module));
    if ((use->accesses & ACCESS(NEAR)) && module->size)
        return error_set(WEFT_INVALID,
                         "WEFT_NEAR(%s) names a module with a value: name the grid's tag",
                         module->name);
    weft_status status = refuse_pair(use, ACCESS(WITHOUT), TOUCHES_ROWS | ACCESS(WITH));
    if (status == WEFT_OK) status = refuse_pair(use, REDUCES, CHANGES_RESOURCE);
    if (status == WEFT_OK) status = refuse_pair(use, ACCESS(REDUCE), ACCESS(ADD_TO_RESOURCE));
    return status == WEFT_OK ? check_ends_use(use) : status;
}

static weft_status add_term(struct uses *uses, const weft_term *term, size_t index,
                            struct types *types) {
    if (!weft__access_macro(term->access) || !term->module)
        return error_set(WEFT_INVALID,
                         "term %zu has no %s: write terms with WEFT_READS and the like", index,
                         term->module ? "known access" : "module type");
    const weft_status status = weft__types_check(types, term->module);
    if (status != WEFT_OK) return status;
    struct use *use = uses->items;
    while (use < uses->items + uses->count && use->module != term->module) use++;
    if (use == uses->items + uses->count) {
        *use = (struct use){.module = term->module};
        uses->count++;
    }
    use->accesses |= 1U << term->access;
    if (term->access == WEFT_ACCESS_WHEN_RECEIVES) use->accesses |= ACCESS(RECEIVE);
    if (term->access == WEFT_ACCESS_WHEN_CHANGED) use->accesses |= ACCESS(READ);
    uses->accesses |= use->accesses;
    return check_use(use);
}

weft_status weft__uses_read(struct uses *uses, const weft_node *node, struct types *types) {
    uses->count = uses->accesses = 0;
    for (size_t i = 0;
         node && i < WEFT_MAX_TERMS && (node->terms[i].module || node->terms[i].access); i++) {
        const weft_status status = add_term(uses, &node->terms[i], i, types);
        if (status != WEFT_OK) return status;
    }
    for (size_t i = 0; i < uses->count; i++) {
        uses->items[i].type = weft__types_declare(types, uses->items[i].module);
        if (!uses->items[i].type) return weft_last_status();
    }
    return WEFT_OK;
}
