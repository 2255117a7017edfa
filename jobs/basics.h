/* Arithmetic and compiler hints that every layer uses. */
#ifndef WEFT_JOBS_BASICS_H
#define WEFT_JOBS_BASICS_H

#include <weft/base.h>

#include <assert.h>
#include <string.h>

_Static_assert(sizeof(void *) == 8, "Weft needs a 64-bit target");

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "Fast math would remove Weft's checks for NaN: end the flags for Weft with -fno-fast-math"
#endif

#define CACHE_LINE ((size_t)64)

#define COLD __attribute__((cold, noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Asks for a line from main memory, as far as the second-level cache. That cache can wait for many
 * more lines at once than the first, which __builtin_prefetch fills by default. */
#define FETCH(address) __builtin_prefetch(address, 0, 2)

/* For the library's own invariants; a caller's mistake is a status. Only Weft's debug and sanitizer
 * builds define WEFT_ASSERTIONS. */
#ifdef WEFT_ASSERTIONS
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void)sizeof(!(condition)))
#endif

/* The struct that holds `pointer` as its `member`. */
#define CONTAINER_OF(pointer, type, member) ((type *)((uintptr_t)(pointer)-offsetof(type, member)))

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

/* NaN gives `low`. */
static inline double clamp(double value, double low, double high) {
    return value > high ? high : value >= low ? value : low;
}

static inline size_t divide_up(size_t amount, size_t unit) {
    return amount / unit + (amount % unit != 0);
}

static inline size_t align_up(size_t size, size_t align) {
    ASSERT(align && !(align & (align - 1)));
    return (size + align - 1) & ~(align - 1);
}

/* Both give 0 for 0. */
static inline unsigned log2_floor(size_t value) {
    return 63U - (unsigned)__builtin_clzll(value | 1);
}

static inline unsigned log2_ceil(size_t value) {
    return value <= 1 ? 0 : log2_floor(value - 1) + 1;
}

/* Where share `index` begins when `count` things are dealt into `shares` even runs. */
static inline size_t share_begin(size_t count, size_t shares, size_t index) {
    return count * index / shares;
}

#define SWAP(T, a, b)           \
    do {                        \
        const T swapped_ = (a); \
        (a) = (b);              \
        (b) = swapped_;         \
    } while (0)

/* For qsort: negative, zero or positive. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Of numbers that are not negative, the greater has the greater bits. */
static inline uint64_t bits_of_real(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline double real_of_bits(uint64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Spreads each bit over the whole word. The constants are those of Steele's SplitMix64. */
static inline uint64_t mix64(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* 2^64 over the golden ratio. The top bits of a product with it are a cheap hash. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

#endif
