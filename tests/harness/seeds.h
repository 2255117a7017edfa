/* The main function of a seeded test. */
#ifndef WEFT_HARNESS_SEEDS_H
#define WEFT_HARNESS_SEEDS_H

#include <stdint.h>

/* Runs `test` on the seeds that the arguments ask for, each in a process of its own. If one fails,
 * crashes, hangs or draws a sanitizer's report, it prints the command that repeats it: $WEFT_REPEAT
 * or else the program's name, with the seed. */
int seeds_main(int argc, char **argv, void (*test)(uint64_t seed));

/* On the monotonic clock. */
double seconds_now(void);

#endif
