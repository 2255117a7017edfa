/* A sync point on many ranks. Each command and message goes to the rank that holds its unit, and is
 * put among that rank's own in order of system, rank and recording. The ordinary sync point then
 * applies them. Every table meets its commands in the order that it would on one process.
 *
 * Every rank has all names, and counts all units of the families that users have asked for. */
#ifndef WEFT_ROUTING_ROUTING_H
#define WEFT_ROUTING_ROUTING_H

#include "chunk/thread_context.h"
#include "commands/sync.h"
#include "family/family.h"
#include "routing/locator.h"

/* A rename, or the death of a unit that may have a name. */
struct name_change {
    uint64_t turn; /* of its command, among those of all ranks */
    weft_unit unit;
    const char *name; /* this rank's own copy. NULL: it loses its name */
    bool is_ours;
};

/* The other ranks' part of weft_stats. */
struct counts {
    uint64_t units, applied, skipped, unmatched;
};

struct routing {
    struct sync *sync;
    struct thread_contexts *contexts;
    struct locator locator;
    ARRAY(const struct command *) abroad; /* those that the locator has been asked about */
    bool any_clones;                      /* among all ranks' commands */
    struct map clones; /* of the journal in hand, by the copy's id: 1 + its region */

    bool names_matter; /* some unit has a name, or some rank has recorded a rename */
    struct map turns;  /* if so, by the address of each rename and destroy: 1 + its turn */
    struct map renamed;
    ARRAY(struct name_change) name_changes;

    ARRAY(weft_family *) counted;
    struct counts elsewhere;
};

void weft__routing_trim(struct routing *routing);
void weft__routing_free(struct routing *routing);

/* Moves each counter of ids past those that the journal spawns, and gives whether any is a clone.
 * One rank needs this too. */
bool weft__routing_count_births(struct store *store, const struct journal *journal);
/* Rounds. Whether or not they fail, the journal then has all the values that are left to destroy.
 */
weft_status weft__routing_deliver(struct routing *routing, struct journal *journal);

/* A round, for a sync point that is planned. It takes over the names from the sync point. */
weft_status weft__routing_reserve_names(struct routing *routing);
void weft__routing_drop_names(struct routing *routing);
void weft__routing_apply_names(struct routing *routing);

/* After an agreement, if any rank's units may have changed. */
void weft__routing_recount(struct routing *routing);

#endif
