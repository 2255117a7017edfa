/* Finding the region of a unit that another rank holds.
 *
 * A unit is in the region of its birth unless it has moved. Each id has a home, a rank that follows
 * from that region and never changes, and the home remembers where its emigrants are. Ranks keep
 * their news of moves until somebody asks. A world in which nobody does keeps none, and tells the
 * homes of all emigrants at the first question.
 *
 * It says where a unit would be, not whether it lives. No result depends on what it remembers. */
#ifndef WEFT_ROUTING_LOCATOR_H
#define WEFT_ROUTING_LOCATOR_H

#include "ranks/query.h"
#include "storage/store.h"

/* News has a stamp, so that a home keeps the latest. Those of moves are above these. */
enum { BIRTH_STAMP = 1, CENSUS_STAMP };

struct locator {
    struct store *store;
    bool current;                /* with this rank's news, the homes would know all that it holds */
    uint64_t stamp;              /* of the latest move */
    ARRAY(struct question) news; /* each detail is a stamp:48 and a region:16 */
    size_t unborn;               /* the last so many of the news, which no census would find */
    struct map emigrants;        /* by id, the same */
    bool any_emigrants;          /* in the whole world */
    struct query query;
};

/* It cannot fail: without memory it forgets everything, which the next question puts right. */
void weft__locator_note(struct locator *locator, weft_unit unit, uint32_t region, uint64_t stamp);
/* For a clone, which a sync point is about to make in its original's region. weft__locate must be
 * next. */
bool weft__locator_note_birth(struct locator *locator, weft_unit unit, uint32_t region);
/* After a restore, and whenever ids may be given again. */
void weft__locator_reset(struct locator *locator);
void weft__locator_free(struct locator *locator);

/* Ask, make the rounds of weft__locate, and read the answers in the order of the questions. */
bool weft__locator_ask(struct locator *locator, weft_unit unit);
weft_status weft__locate(struct locator *locator);

static inline void locator_begin(struct locator *locator) {
    query_clear(&locator->query);
}

static inline uint32_t located_region(const struct locator *locator, size_t question) {
    return (uint32_t)locator->query.questions.items[question].detail;
}

#endif
