/** @file
 * Systems over the things between units: pairs that are near each other, and links.
 *
 *     static void repel(weft_chunk *chunk) {
 *         const double *r = weft_distance(chunk);
 *         double *push = weft_push(chunk, Force);
 *         for (size_t k = 0; k < chunk->count; k++) push[k] = 1 / r[k] - 1;
 *     }
 *     weft_pairs_add(world, &(weft_pairs_desc){.pairs = WEFT_TYPE(Close), .range = 1});
 *     ... .node = WEFT_NODE(WEFT_PAIRS(Close), WEFT_ADDS_TO_ENDS(Force))
 *
 * The arrays that these calls give are good until the callback returns. A call that is refused
 * fails the frame and gives NULL. */
#ifndef WEFT_PAIRS_H
#define WEFT_PAIRS_H

#include <weft/chunk.h>
#include <weft/node.h>
#include <weft/status.h>

WEFT_BEGIN_

typedef struct weft_pairs_desc {
    /** Names them. If it is no tag, each pair has a value of it, which owns nothing. That starts as
     * the default, and lasts while the two stay in range. End 0 is then the one with the lower id.
     */
    const weft_module *pairs;
    weft_node members; /**< optional WITH and WITHOUT terms */
    double range;      /**< two members are a pair while nearer than this, which may be 0... */
    const weft_module *radius; /**< ...plus, if given, the radius of each, with which it begins */
    double skin; /**< tunes speed, and never decides which pairs there are. 0: chosen */
} weft_pairs_desc;

/** The members are the units that have the space's position, and the radius if there is one. When a
 * system runs on them, the pairs are exactly those of that moment, each once. No pair may reach
 * over more than half of a period. Weft may put the members' rows in another order as a frame
 * begins, so that those that are near in space are near in memory. */
weft_status weft_pairs_add(weft_world *world, const weft_pairs_desc *desc);

/** For each row, where that end is in the three arrays below. A unit may be there more than once.
 */
const uint32_t *weft_end(weft_chunk *chunk, unsigned end);
const weft_unit *weft_end_units(weft_chunk *chunk);
const void *weft_read_ends_raw(weft_chunk *chunk, const weft_module *module);
void *weft_add_to_ends_raw(weft_chunk *chunk, const weft_module *module);
/** The values as they were when the system began. */
#define weft_read_ends(chunk, T) ((const T *)weft_read_ends_raw(chunk, WEFT_TYPE(T)))
/** Only add to it: `f[a[k]].x += fx; f[b[k]].x -= fx;`. When the system ends, it has all been added
 * to the values that the units had. */
#define weft_add_to_ends(chunk, T) ((T *)weft_add_to_ends_raw(chunk, WEFT_TYPE(T)))

/** For each row, in the space's kind: that end's position minus end 0's, by the nearest image... */
const void *weft_offset(weft_chunk *chunk, unsigned end, unsigned axis);
/** ...and the squared length of end 1's... */
const void *weft_distance2(weft_chunk *chunk);
/** ...and its length, which is quicker than calling sqrt, and has the same bits. */
const void *weft_distance(weft_chunk *chunk);
void *weft_push_raw(weft_chunk *chunk, const weft_module *module);
/** A number for each row, in the space's kind, which starts as 0. That times end 1's offset is then
 * added to the vector with which end 1's T begins, and taken from end 0's, so a positive one
 * repels. It needs WEFT_ADDS_TO_ENDS(T). */
#define weft_push(chunk, T) weft_push_raw(chunk, WEFT_TYPE(T))

const weft_unit *weft_linked_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *module,
                                 size_t *count);
/** The `*count` units whose T has `unit` as an end, in NodeList order, as of the last sync point.
 * NULL if there are none. It needs a system with WEFT_LOOKS_UP(T). */
#define weft_linked(chunk, unit, T, count) weft_linked_raw(chunk, unit, WEFT_TYPE(T), count)

WEFT_END_

#endif
