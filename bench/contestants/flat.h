/* The scenes on plain arrays, for any team of threads. */
#ifndef WEFT_BENCH_CONTESTANTS_FLAT_H
#define WEFT_BENCH_CONTESTANTS_FLAT_H

#include "contestants/team.h"

void *flat_create(const struct setup *setup, const struct team *team);
/* `create` should call flat_create with a team. */
struct entry flat_entry(const struct scene *scene, void *(*create)(const struct setup *setup));

#endif
