/** @file
 * Structural changes, recorded in a callback and applied at the next sync point.
 *
 * Units, values, names and counts come out as if the commands ran one at a time, in order of
 * (system, chunk, recording). One that meets a dead unit, a second add, an absent module or a taken
 * name is skipped and counted, not logged. One that could never work, such as a NULL module or an
 * empty name, fails the frame. With a NULL chunk there is no command, so the values stay the
 * caller's. */
#ifndef WEFT_COMMANDS_H
#define WEFT_COMMANDS_H

#include <weft/chunk.h>

WEFT_BEGIN_

/** The system needs `spawns`. The unit returned is final: store it anywhere, and aim later
 * commands at it. */
weft_unit weft_cmd_spawn_values(weft_chunk *chunk, const weft_value *values, size_t count);
#define weft_cmd_spawn(chunk, ...) weft_cmd_spawn_values(chunk, WEFT_VALUES(__VA_ARGS__))
/** The same as `copies` spawns, and much faster. Each of the `count` columns has as its `data` an
 * array of `copies` values, or NULL for the default. `units` takes the ids, and may be NULL. */
void weft_cmd_spawn_rows(weft_chunk *chunk, size_t copies, const weft_value *columns, size_t count,
                         weft_unit *units);
/** weft_clone for one copy, of the tree as the earlier commands leave it. It needs `spawns`. The
 * unit returned is final, and its descendants get their ids at the sync point. */
weft_unit weft_cmd_clone(weft_chunk *chunk, weft_unit original);
void weft_cmd_destroy(weft_chunk *chunk, weft_unit unit);
void weft_cmd_add(weft_chunk *chunk, weft_unit unit, weft_value value);
void weft_cmd_set(weft_chunk *chunk, weft_unit unit, weft_value value);
void weft_cmd_remove(weft_chunk *chunk, weft_unit unit, const weft_module *module);
void weft_cmd_rename(weft_chunk *chunk, weft_unit unit, const char *name);

WEFT_END_

#endif
