/* Seeing what threads do. */
#ifndef WEFT_UNIT_THREADS_H
#define WEFT_UNIT_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether this is the thread that runs the test, and so steps its worlds. */
bool on_test_thread(void);
/* Waits until `count` calls have been made in all, which only threads running at the same time can
 * do. Fails the test after ten seconds. */
void meet(unsigned count);
/* Calls `run` on `count` new threads, each with its own index, and joins them. */
void on_threads(size_t count, void (*run)(size_t index));
void sleep_for(double seconds);
double wall_seconds(void);
/* Of the whole process. */
double cpu_seconds(void);

#endif
