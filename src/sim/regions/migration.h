/* What migrate.c, which moves units, shares with migrants.c, which puts them in parcels. */
#ifndef WEFT_SIM_REGIONS_MIGRATION_H
#define WEFT_SIM_REGIONS_MIGRATION_H

#include "sim/regions/cutting.h"

struct departure {
    struct place place;
    weft_unit unit;
    uint32_t region, rank;
};

struct arrival {
    struct place place;
    struct place from; /* its table is NO_TABLE if the unit is from another rank */
    uint32_t owned;    /* of its columns, whose values it has loaded */
};

/* New last rows in the region's table of the same modules, each with an arrival that is from
 * another rank until it is told otherwise. NULL: failure. */
struct table *weft__migration_add_rows(struct store *store, struct cutting *cutting,
                                       const struct table *like, uint32_t region, size_t count);
/* Puts the departures for other ranks in their parcels. False: no memory. */
bool weft__migration_put(weft_world *world);
weft_status weft__migration_take(weft_world *world, struct reading reading);

#endif
