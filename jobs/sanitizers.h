/* What Weft tells the sanitizers. The references are weak, so that an ordinary build of the
 * library works with an instrumented program. */
#ifndef WEFT_JOBS_SANITIZERS_H
#define WEFT_JOBS_SANITIZERS_H

#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the run-time libraries chose these names. */
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *token);
__attribute__((weak, visibility("default"))) void __tsan_release(void *token);
__attribute__((weak, visibility("default"))) void
__asan_poison_memory_region(const volatile void *memory, size_t size);
__attribute__((weak, visibility("default"))) void
__asan_unpoison_memory_region(const volatile void *memory, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

/* ThreadSanitizer sees none of ck's atomics. Declare real dependencies only, with a token for each
 * direction: an edge from one job to another would hide a user's race between them. */
static inline void tsan_release(void *token) {
    if (__tsan_release) __tsan_release(token);
}

static inline void tsan_acquire(void *token) {
    if (__tsan_acquire) __tsan_acquire(token);
}

static inline int asan_present(void) {
    return __asan_poison_memory_region != NULL;
}

static inline void asan_poison(const void *memory, size_t size) {
    if (asan_present()) __asan_poison_memory_region(memory, size);
}

static inline void asan_unpoison(const void *memory, size_t size) {
    if (asan_present()) __asan_unpoison_memory_region(memory, size);
}

#endif
