/* Values of one module in some order, wherever they lie: in an array, a table's column, or records.
 * It is how a kind of state shows its values to the code that hashes, saves and restores them. */
#ifndef WEFT_TYPES_SEQUENCE_H
#define WEFT_TYPES_SEQUENCE_H

#include "types/value.h"

/* Values side by side. */
struct run {
    char *bytes;
    size_t count; /* 0: the sequence has ended */
};

struct sequence {
    const weft_module *module;
    size_t count;
    /* Gives the next run, and moves the cursor, which starts at 0. */
    struct run (*next)(const struct sequence *sequence, size_t *cursor);
    /* For `next`. */
    const void *source;
    char *bytes;
    size_t stride, column;
    /* Optional, for very short runs: does weft__sequence_gather with no call for each. */
    void (*gather)(const struct sequence *sequence, char *to);
};

/* Stand-ins for what is no module: an id, and a byte. Both are hashed and saved as they are. */
extern const weft_module weft__id_module, weft__byte_module;

struct sequence weft__sequence_strided(const weft_module *module, void *bytes, size_t count,
                                       size_t stride);

static inline struct sequence sequence_of(const weft_module *module, void *bytes, size_t count) {
    return weft__sequence_strided(module, bytes, count, module->size);
}

/* Runs the statement that follows for each `run` of the sequence. */
#define EACH_RUN(run, sequence)                                                \
    for (size_t cursor_ = 0, more_ = 1; more_; more_ = 0)                      \
        for (struct run run = (sequence)->next(sequence, &cursor_); run.count; \
             run = (sequence)->next(sequence, &cursor_))

/* Copies all the values' bytes into an array. */
void weft__sequence_gather(const struct sequence *sequence, char *to);
/* Destroys the first `count` values. */
void weft__sequence_destroy(const struct sequence *sequence, size_t count);

#endif
