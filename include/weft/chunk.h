/** @file
 * What a callback may do with its chunk.
 *
 * An access that the system does not declare is logged, gives NULL, and makes the frame return
 * WEFT_UNDECLARED, in every build. A declared one never fails for want of memory. */
#ifndef WEFT_CHUNK_H
#define WEFT_CHUNK_H

#include <weft/module.h>

WEFT_BEGIN_

/** A run of rows of a NodeList. Only the thread that is given a chunk may pass it to Weft. Columns
 * never overlap, and in a system's chunk they are 64-byte aligned unless `grain` is below 64, or a
 * term such as WEFT_WHEN_CHANGED picks the rows, or it has `parents_first`. */
struct weft_chunk {
    size_t count;
    const weft_unit *units;
    size_t first;   /**< the index of row 0 in the NodeList */
    double dt;      /**< the world's or the group's; `every` does not scale it */
    double time;    /**< at the start of the frame */
    uint64_t frame; /**< 0 in the first frame */
    void *context;
    void *internal[4];
};

const void *weft_read_raw(const weft_chunk *chunk, const weft_module *module);
void *weft_write_raw(weft_chunk *chunk, const weft_module *module);
void *weft_write_row_raw(weft_chunk *chunk, size_t row, const weft_module *module);
const void *weft_look_up_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *module);
const void *weft_read_resource_raw(const weft_chunk *chunk, const weft_module *module);
void *weft_write_resource_raw(weft_chunk *chunk, const weft_module *module);
void *weft_partial_raw(weft_chunk *chunk, const weft_module *module);

/** The chunk's `count` values of T. */
#define weft_read(chunk, T) ((const T *)weft_read_raw(chunk, WEFT_TYPE(T)))
#define weft_write(chunk, T) ((T *)weft_write_raw(chunk, WEFT_TYPE(T)))
/** `&weft_write(chunk, T)[row]`, but WEFT_WHEN_CHANGED hears of only that row. */
#define weft_write_row(chunk, row, T) ((T *)weft_write_row_raw(chunk, row, WEFT_TYPE(T)))
/** NULL if the unit is gone, not yet born, or lacks T. A tag has no type to cast to, so test it
 * with `weft_look_up_raw(chunk, unit, WEFT_TYPE(Tag))`. */
#define weft_look_up(chunk, unit, T) ((const T *)weft_look_up_raw(chunk, unit, WEFT_TYPE(T)))
/** weft_look_up for each of `count` units, and faster, since their cache misses overlap. A few
 * hundred at a time are best: the values are then still in cache when they are read. */
void weft_look_up_many(const weft_chunk *chunk, const weft_unit *units, size_t count,
                       const weft_module *module, const void **out);
#define weft_read_resource(chunk, T) ((const T *)weft_read_resource_raw(chunk, WEFT_TYPE(T)))
/** With WEFT_WRITES_RESOURCE or WEFT_FILLS_RESOURCE. */
#define weft_write_resource(chunk, T) ((T *)weft_write_resource_raw(chunk, WEFT_TYPE(T)))
/** This chunk's share of a reduction, which starts as T's default value. When the system ends, the
 * shares are combined, in a fixed pattern that keeps NodeList order, and replace resource T. */
#define weft_partial(chunk, T) ((T *)weft_partial_raw(chunk, WEFT_TYPE(T)))

/** Sets the length of a WEFT_LIST that the chunk may write, in a row or as a resource. Its items
 * may move, and new ones are zeros. Growing one by one takes constant time on average. False: the
 * list is as it was, and the frame fails. */
bool weft_list_resize(weft_chunk *chunk, const weft_module *module, void *list, size_t count);

/** @name Questions that need no declaration
 * They answer as of the last sync point.
 * @{ */
bool weft_chunk_has(const weft_chunk *chunk, const weft_module *module);
bool weft_exists(const weft_chunk *chunk, weft_unit unit);
const char *weft_name_of(const weft_chunk *chunk, weft_unit unit);
/** @} */

/** Memory, 64-byte aligned, until the callback returns. If there is none it gives NULL, and the
 * frame returns WEFT_NO_MEMORY. */
void *weft_scratch(weft_chunk *chunk, size_t size);
/** Makes the frame return WEFT_FAILED, with this message. */
void weft_fail(weft_chunk *chunk, const char *message);

WEFT_END_

#endif
