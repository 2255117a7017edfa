/* Drivers: how a higher layer runs the systems whose chunks need more than their rows. */
#ifndef WEFT_SCHEDULE_DRIVER_H
#define WEFT_SCHEDULE_DRIVER_H

#include "schedule/pass.h"

/* Its functions leave a failure as the last error. */
struct driver {
    /* Before each phase in which the system is due, once its pass is bound. Optional. */
    weft_status (*prepare)(struct system *system, const struct pass *pass,
                           struct thread_contexts *contexts);
    /* On the stepping thread, with all the workers to use. NULL: it runs like any other system. */
    weft_status (*run)(struct system *system, const struct pass *pass,
                       const struct job_context *job_context);
    const char *(*last_error)(void); /* of the copy of the library that these are in */
    const char *label;               /* for weft_schedule_print */
};

/* Begins what a driver keeps for one system between runs. */
struct driver_memory {
    void (*release)(struct driver_memory *memory, struct heap *heap);
};

/* The layer that has the drivers defines these. The first adds the terms that those of the node
 * type imply, and the second checks them all and gives the driver that they need, or NULL. */
weft_status weft__drivers_complete_node(const weft_world *world, weft_node *node);
weft_status weft__drivers_choose(const weft_system_desc *desc, const struct uses *uses,
                                 const struct driver **driver);

#endif
