/* The rows that WEFT_WHEN_RECEIVES and WEFT_WHEN_CHANGED pick for one run of a system. */
#ifndef WEFT_SIM_EVENTS_PICKS_H
#define WEFT_SIM_EVENTS_PICKS_H

#include "schedule/driver.h"

/* Each table's rows begin a new word of a bitmap. A second bitmap says which of those words are not
 * zero, so a run reads one word for every 4096 rows that it does not pick. Between runs both are
 * zeros. Zeroed, it is empty. */
struct picks {
    ARRAY(uint64_t) rows, words;
    ARRAY(size_t) span_words;  /* where each of the pass's spans begins in `rows` */
    ARRAY(size_t) table_words; /* the same by a table's index, plus 1. 0: it is not in the family */
    ARRAY(uint32_t) found;     /* the words that are not zero, in order */
    ARRAY(size_t)
    region_words, region_found; /* where each region begins in `rows`, and in `found` */
    double row_cost;            /* nanoseconds, as last measured */
};

void weft__picks_free(struct heap *heap, struct picks *picks);

weft_status weft__picks_prepare(struct system *system, const struct pass *pass,
                                struct thread_contexts *contexts);
weft_status weft__picks_run(struct system *system, const struct pass *pass,
                            const struct job_context *job_context);

#endif
