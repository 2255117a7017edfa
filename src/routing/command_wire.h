/* Commands and messages on their way from one rank to another. */
#ifndef WEFT_ROUTING_COMMAND_WIRE_H
#define WEFT_ROUTING_COMMAND_WIRE_H

#include "chunk/record.h"

/* What comes before a command's values. */
struct command_head {
    weft_unit unit;
    uint32_t sequence; /* among its rank's commands */
    uint32_t order : 24, kind : 8;
};

void weft__command_put(const struct store *store, uint32_t to, const struct segment *segment,
                       const struct command *command, uint32_t sequence);
/* Records the command whose head has been read. A failure is left in the contexts. */
void weft__command_take(struct own_commands *own, struct reading *reading,
                        struct command_head head);

#endif
