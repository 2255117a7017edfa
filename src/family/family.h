/* Families: the tables that match a node type. */
#ifndef WEFT_FAMILY_FAMILY_H
#define WEFT_FAMILY_FAMILY_H

#include "family/node.h"
#include "storage/store.h"

#include <weft/family.h>

struct condition {
    const weft_module *module;
    bool present;
};

struct weft_family {
    struct table_list list;
    struct families *families;
    ARRAY(weft_observer *) observers; /* in order of addition */
    size_t condition_count;
    bool takes_disabled; /* as far as its conditions allow */
    bool counted;        /* over all ranks: see routing/routing.h */
    size_t elsewhere;    /* its units on the other ranks, if so */
    struct condition conditions[WEFT_MAX_TERMS];
};

/* A new table meets only the families that are filed under one of its modules, and a new family
 * only the tables that have one module that it requires. */
struct families {
    struct store *store;
    ARRAY(weft_family *) all;
    struct map by_key;
    struct map by_module;  /* to a module_index. That of NULL has the families that require none. */
    size_t indexed_tables; /* the store's first so many are in the indices */
    ARRAY(char) shuffling; /* kept, since a model shuffles in every frame */
};

/* From now on it hears of the store's new tables. */
void weft__families_init(struct families *families, struct store *store);
void weft__families_free(struct families *families);
/* Forgets which tables have which module, as it must before the store drops any. */
void weft__families_trim(struct families *families);
/* Finds or makes the family. NULL: no memory. */
weft_family *weft__families_get(struct families *families, const struct uses *uses);

/* That of the units that have one module, with the disabled ones. */
weft_family *weft__families_with(struct families *families, const weft_module *module);
/* `table` may be NULL, which no family has. */
bool weft__family_matches(const weft_family *family, const struct table *table);
/* The family of one of a table's lists. NULL for the store's own. */
static inline weft_family *family_of_list(const struct store *store, struct table_list *list) {
    return list == store->everything ? NULL : CONTAINER_OF(list, weft_family, list);
}

bool weft__family_requires(const weft_family *family, const weft_module *module);

typedef int compare_function(const void *a, const void *b, void *context);
weft_status weft__family_sort(weft_family *family, const weft_module *module,
                              compare_function *compare, void *context);
weft_status weft__family_shuffle(weft_family *family, uint64_t key);

#endif
