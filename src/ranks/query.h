/* Questions about units, each for the rank that can answer it. A query remembers who asked what, so
 * the same questions can be answered again in every frame with no ids on the way.
 *
 * The asker's questions have rows, which are in order of the rank that is asked. The answerer has
 * those that it was asked in order of the asking rank. */
#ifndef WEFT_RANKS_QUERY_H
#define WEFT_RANKS_QUERY_H

#include "ranks/ranks.h"

struct question {
    weft_unit unit;
    uint64_t detail; /* whatever else the answerer needs */
};

/* The rows that one rank is asked, or the questions that it has asked. */
struct peer {
    uint32_t rank;
    size_t first, count;
};

/* Zeroed, it is empty. */
struct query {
    ARRAY(struct question) questions; /* in the order in which they were added */
    ARRAY(uint32_t) rows;             /* of each. Until they are sent: the rank that it is for */
    ARRAY(struct peer) answerers;

    ARRAY(struct question) asked;
    ARRAY(struct peer) askers;
};

static inline void query_clear(struct query *query) {
    query->questions.count = query->rows.count = 0;
}

bool weft__query_add(struct heap *heap, struct query *query, uint32_t rank,
                     struct question question);
/* A round. The tally may be NULL. */
weft_status weft__query_send(struct query *query, struct ranks *ranks, const char *name,
                             struct tally *tally);
/* A round that replaces each question by the one that was asked, as its answerer has changed it. */
weft_status weft__query_answer(struct query *query, struct ranks *ranks, const char *name,
                               struct tally *tally);
void weft__query_free(struct heap *heap, struct query *query);

#endif
