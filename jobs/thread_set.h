/* A set of a pool's threads, which any thread may read and change. It orders no other memory. */
#ifndef WEFT_JOBS_THREAD_SET_H
#define WEFT_JOBS_THREAD_SET_H

#include "jobs/basics.h"
#include "jobs/ck/atomics.h"

enum { NO_THREAD = WEFT_MAX_THREADS };

/* Zeroed, it is empty. */
struct thread_set {
    uint64_t words[WEFT_MAX_THREADS / 64];
};

static inline void thread_set_add(struct thread_set *set, unsigned thread) {
    atomic_or_64(&set->words[thread / 64], UINT64_C(1) << thread % 64);
}

/* Whether it was there. Of several threads that remove it at once, one is told so. */
static inline bool thread_set_remove(struct thread_set *set, unsigned thread) {
    return atomic_clear_bit_64(&set->words[thread / 64], thread % 64);
}

/* Gives an empty set the threads from `begin` up to `end`. */
static inline void thread_set_fill(struct thread_set *set, unsigned begin, unsigned end) {
    while (begin < end) {
        const unsigned count = (unsigned)min_size(end - begin, 64 - begin % 64);
        atomic_store_64(&set->words[begin / 64], UINT64_MAX >> (64 - count) << begin % 64);
        begin += count;
    }
}

/* The lowest, or NO_THREAD. All are below `threads`. */
static inline unsigned thread_set_first(const struct thread_set *set, unsigned threads) {
    for (unsigned base = 0; base < threads; base += 64) {
        const uint64_t word = atomic_load_64(&set->words[base / 64]);
        if (word) return base + (unsigned)__builtin_ctzll(word);
    }
    return NO_THREAD;
}

/* The nearest to `own` of those that are further from it than `passed`, or NO_THREAD. The distance
 * between two threads is the exclusive or of their numbers. So from 5 the order is 4, then 7 and 6,
 * then 1, 0, 3 and 2: its pair, its four, its eight. No two threads have the same nearest. */
static inline unsigned thread_set_next_nearest(const struct thread_set *set, unsigned threads,
                                               unsigned own, unsigned passed) {
    const unsigned beyond = 1U << log2_ceil(threads);
    for (unsigned distance = (own ^ passed) + 1; distance < beyond;) {
        const uint64_t word = atomic_load_64(&set->words[(own ^ distance) / 64]);
        const unsigned next_word = (distance | 63) + 1;
        for (; word && distance < min_size(next_word, beyond); distance++)
            if (word >> (own ^ distance) % 64 & 1) return own ^ distance;
        distance = next_word;
    }
    return NO_THREAD;
}

#endif
