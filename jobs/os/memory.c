#include "jobs/os/memory.h"

#include "jobs/basics.h"

#include <stdlib.h>
#include <sys/mman.h>

void *weft__os_allocate(void *context, size_t size, size_t align) {
    (void)context;
    const bool huge = size >= HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : max_size(align, sizeof(void *)), size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge) madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

void weft__os_release(void *context, void *memory, size_t size, size_t align) {
    (void)context, (void)size, (void)align;
    free(memory);
}
