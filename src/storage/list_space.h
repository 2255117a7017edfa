/* Taking back the memory of dead lists: see types/lists.h. */
#ifndef WEFT_STORAGE_LIST_SPACE_H
#define WEFT_STORAGE_LIST_SPACE_H

#include "storage/store.h"

/* Both may move every list's items, so no command may be waiting. With too little memory they do
 * what they can. */
void weft__store_collect_lists(struct store *store);
void weft__store_trim_lists(struct store *store);

static inline void store_collect_lists(struct store *store) {
    if (UNLIKELY(store->lists.bytes > store->lists.check_at)) weft__store_collect_lists(store);
}

#endif
