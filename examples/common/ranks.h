/* The processes that run an example together. NAME has one, by one_rank.c, and NAME-mpi has as
 * many as mpirun starts, by mpi_ranks.c. */
#ifndef WEFT_EXAMPLES_COMMON_RANKS_H
#define WEFT_EXAMPLES_COMMON_RANKS_H

#include <weft/weft.h>

#include <err.h>

/* In between, only what the first rank prints to stdout is seen. */
void ranks_begin(void);
void ranks_end(void);

unsigned ranks_count(void);
bool ranks_is_first(void);

/* Every rank calls these. */
weft_world *ranks_create_world(const weft_world_desc *desc);
bool ranks_all(bool yes);
/* The first rank's, for what follows from its clock or its files. */
int ranks_follow_first(int value);

/* For what every rank would say. */
#define warn_once(...) (ranks_is_first() ? warnx(__VA_ARGS__) : (void)0)

#endif
