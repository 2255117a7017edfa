/* Recording commands, for the calls that are not made through a chunk. */
#ifndef WEFT_CHUNK_RECORD_H
#define WEFT_CHUNK_RECORD_H

#include "chunk/chunk_context.h"
#include "types/state.h"

/* `state` may be NULL. Fails the context if there is no memory. */
void weft__chunk_record_state(struct chunk_context *context, weft_unit unit,
                              const struct state *state);

/* Commands of the library's own, recorded on the stepping thread by the public calls on `chunk`. */
struct own_commands {
    struct callback callback;
    struct chunk_context context;
    struct journal *journal; /* NULL: there are none */
    weft_chunk chunk;
};

/* `name` is for messages. */
void weft__own_commands_begin(struct own_commands *own, struct thread_contexts *contexts,
                              const char *name);

#endif
