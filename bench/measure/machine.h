/* What the benchmark asks of the system. */
#ifndef WEFT_BENCH_MEASURE_MACHINE_H
#define WEFT_BENCH_MEASURE_MACHINE_H

#include <stddef.h>

double machine_now(void);
/* Waits until no other thread of the process is running or ready to. */
void machine_settle(void);
/* That malloc has handed out and not had back. */
size_t machine_heap_bytes(void);
size_t machine_memory_bytes(void);
void machine_cpu_name(char *name, size_t size);

#endif
