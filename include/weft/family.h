/** @file
 * Families, their NodeLists, and observers. */
#ifndef WEFT_FAMILY_H
#define WEFT_FAMILY_H

#include <weft/chunk.h>
#include <weft/node.h>
#include <weft/status.h>

WEFT_BEGIN_

/** Keeps the NodeList of the units that match a node type. It lives as long as its world. */
typedef struct weft_family weft_family;

/** Node types that select the same units share one family. NULL selects every unit that is not
 * weft_disabled. */
weft_family *weft_family_get(weft_world *world, const weft_node *node);
/** As of the last sync point. Systems may call it, and weft_family_version too. */
size_t weft_family_count(const weft_family *family);
/** Changes when NodeList indices may have. */
uint64_t weft_family_version(const weft_family *family);

/** Walks the NodeList, wherever immediate calls are allowed:
 *
 *     for (weft_chunk c = {0}; weft_family_next(family, &c);) { ... weft_read(&c, Position) ... }
 *
 * Any column of the chunk may be read or written. It takes no commands and has no scratch, and a
 * structural change ends the loop with a logged WEFT_BUSY: use weft_run for those. */
bool weft_family_next(weft_family *family, weft_chunk *chunk);

/** An immediate call that reorders the rows within each table, stably, by a module that the family
 * requires. Any thread may call `compare`. */
weft_status weft_family_sort(weft_family *family, const weft_module *module,
                             int (*compare)(const void *a, const void *b, void *context),
                             void *context);

/** An immediate call that puts the rows of each table in a random order, from the seed, the frame,
 * and how many shuffles the frame has had. */
weft_status weft_family_shuffle(weft_family *family);
/** Hears of the units that join and leave a family: the net change of a sync point or an immediate
 * call. Observers run on the stepping thread in order of addition and need declare nothing. Their
 * commands are applied straight afterwards, for at most WEFT_MAX_ROUNDS rounds (then WEFT_LIMIT;
 * earlier rounds stand). */
typedef struct weft_observer_desc {
    const char *name;                   /**< optional */
    void (*entered)(weft_chunk *chunk); /**< after the change */
    void (*left)(weft_chunk *chunk);    /**< before the change, with the values readable */
    void *context;
} weft_observer_desc;

typedef struct weft_observer weft_observer;

/** Present members enter now, and members leave when the world is destroyed. If their entering
 * fails, the observer is not added. */
weft_observer *weft_observer_add(weft_family *family, const weft_observer_desc *desc);
/** Frees it, and calls nothing. */
weft_status weft_observer_remove(weft_observer *observer);

WEFT_END_

#endif
