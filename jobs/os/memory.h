/* The allocator that a world or a pool has unless it is given one. */
#ifndef WEFT_JOBS_OS_MEMORY_H
#define WEFT_JOBS_OS_MEMORY_H

#include <stddef.h>

/* Requests of this size or more are put on huge pages. */
#define HUGE_PAGE ((size_t)2 << 20)

/* The two members of a weft_allocator. */
void *weft__os_allocate(void *context, size_t size, size_t align);
void weft__os_release(void *context, void *memory, size_t size, size_t align);

#endif
