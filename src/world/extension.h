/* What an optional library, such as weft::json, needs of a world beyond the public API. */
#ifndef WEFT_WORLD_EXTENSION_H
#define WEFT_WORLD_EXTENSION_H

#include "jobs/memory.h"
#include "jobs/os/file.h"

#include <weft/module.h>

WEFT_BEGIN_ /* exported, since those libraries may be shared objects of their own */

/* Logs the calling thread's last error, to stderr if `world` is NULL, and gives its status. */
weft_status weft__world_report(const weft_world *world);
/* Tells the log of something that is no failure. `world` may be NULL. */
void weft__world_notice(const weft_world *world, const char *message);
/* Logs and gives the refusal of an immediate call that is not allowed now. */
weft_status weft__world_admit(const weft_world *world, const char *call);
struct heap *weft__world_heap(const weft_world *world);
/* Sets and gives WEFT_INVALID for NULL, or WEFT_BUSY in a callback or a run. Logs nothing. */
weft_status weft__world_check_between_frames(const weft_world *world, const char *call);
/* Around code that may run a user's hooks or observers, so that their calls are refused. The world
 * must have admitted the call, and so they do not nest. */
void weft__world_begin_callbacks(const weft_world *world);
void weft__world_end_callbacks(const weft_world *world);
/* Runs the module's destroy hook, if it has one, between those two. */
void weft__world_destroy_value(const weft_world *world, const weft_module *module, void *value);
/* The value that a unit, or WEFT_NO_UNIT, would have after a change to a state that exists, or to
 * none. NULL: it would lack the module. */
const void *weft__world_value_in_state(const weft_world *world, weft_unit unit, const char *state,
                                       const weft_module *module);
/* On the stepping thread: gives a list the world's copy of its items, which must be in a row or a
 * resource before the next structural change or run. False: no memory. */
bool weft__world_own_list(weft_world *world, const weft_module *module, void *list);
/* Writes the default value. */
void weft__world_reset_value(void *value, const weft_module *module);
/* The hidden tag that marks the units in a state, which must exist. */
const weft_module *weft__world_state_tag(const weft_world *world, const char *state);
/* What weft_world_learn would say of the module's description. Learns and logs nothing. */
weft_status weft__world_check_module(const weft_world *world, const weft_module *module);

/* Gives the first failure of any rank, and logs it. `status` has not been logged. All ranks must
 * give the same call and text, which may be NULL. */
weft_status weft__world_agree(const weft_world *world, weft_status status, const char *call,
                              const char *text);
/* Replaces each number by its sum over the ranks that share the units. It follows an agreement. */
void weft__world_sum(const weft_world *world, uint64_t *numbers, size_t count);
/* Whether other ranks hold some of the units. */
bool weft__world_is_shared(const weft_world *world);
WEFT_END_

#endif
