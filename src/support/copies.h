/* Copies that are noted one by one, and then made in parallel. */
#ifndef WEFT_SUPPORT_COPIES_H
#define WEFT_SUPPORT_COPIES_H

#include "support/workers.h"

struct copy {
    void *to;
    const void *from;
    size_t size;
};

/* Zeroed, it is empty. */
struct copies {
    ARRAY(struct copy) pieces;
    size_t bytes;
};

bool weft__copies_add(struct heap *heap, struct copies *copies, struct copy copy);
void weft__copies_run(const struct workers *workers, struct copies *copies);

#endif
