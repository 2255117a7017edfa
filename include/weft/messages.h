/** @file
 * Messages: how one unit affects another.
 *
 * A message is a module value that owns nothing. It is delivered to each enabled system that
 * declares WEFT_RECEIVES, which can read it during its next run only. A message to WEFT_NO_UNIT, or
 * to a unit that is dead once the sync point's commands are applied, is dropped. A system that is
 * disabled in a frame gets no more from then on, though it may still run in that frame.
 *
 * A message to a living unit that no receiver's node type selects is in no chunk's rows, and is
 * gone after the receivers' next run. weft_stats.messages_unmatched counts those. */
#ifndef WEFT_MESSAGES_H
#define WEFT_MESSAGES_H

#include <weft/chunk.h>
#include <weft/status.h>

WEFT_BEGIN_

/** An address for events that concern no one unit. It has an inbox like any other. */
#define WEFT_EVERYONE UINT64_MAX

/** Delivers at the next sync point. */
void weft_send(weft_chunk *chunk, weft_unit to, weft_value message);
/** An immediate call that delivers at once. */
weft_status weft_post(weft_world *world, weft_unit to, weft_value message);
/** Delivers as that frame begins, in order of sending, to the systems that are enabled then. If
 * the frame has begun already, it is weft_send. Waiting costs no time. */
void weft_send_at(weft_chunk *chunk, uint64_t frame, weft_unit to, weft_value message);
/** The same for weft_post. Between frames, the next one has not begun. */
weft_status weft_post_at(weft_world *world, uint64_t frame, weft_unit to, weft_value message);

const void *weft_inbox_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *type,
                           size_t *count);
/** The unit's `*count` messages, oldest first, in order of (system, chunk, recording). NULL if it
 * has none. */
#define weft_inbox(chunk, unit, T, count) \
    ((const T *)weft_inbox_raw(chunk, unit, WEFT_TYPE(T), count))

size_t weft_inbox_count_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *type);
/** How many it has. This serves tags too, which have no values to point at. */
#define weft_inbox_count(chunk, unit, T) weft_inbox_count_raw(chunk, unit, WEFT_TYPE(T))

WEFT_END_

#endif
