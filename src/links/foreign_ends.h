/* Links whose ends are on other ranks.
 *
 * A rank tells the holder of each such end that it is watching, and hears at once if the end is not
 * alive. From then on it hears when the end dies. So a cascade goes from rank to rank in rounds
 * until none has more to tell, and only then does the sync point change anything. When units change
 * ranks, all that is watched is forgotten, and told again before the next death. */
#ifndef WEFT_LINKS_FOREIGN_ENDS_H
#define WEFT_LINKS_FOREIGN_ENDS_H

#include "links/links.h"

/* Whether the unit is on this rank, or a command of the planned sync point names it there. */
static inline bool links_know(const struct links *links, weft_unit unit) {
    return id_map_get(&links->fates, unit) ||
           directory_find(&links->families->store->directory, unit);
}

/* Rounds, once the fates are noted. The ends that are not alive get the fate DIES. */
weft_status weft__foreign_watch(struct links *links, const struct sync *sync);
/* A round that tells of the dying that are not yet told, and adds those that it hears of. It sets
 * whether any rank has told anything. */
weft_status weft__foreign_tell_deaths(struct links *links, bool *any);
/* Takes those that it has heard of out of `dying` again, since they are not this rank's to destroy.
 */
void weft__foreign_forget_dead(struct links *links);
/* Rounds that fill `by_end` for the ends that are here, with the links of all ranks. */
weft_status weft__foreign_list_by_end(struct links *links, struct link_type *type);

#endif
