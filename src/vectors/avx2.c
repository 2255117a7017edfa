/* The version for x86-64 CPUs with AVX2. */
#include "vectors/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <math.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx2,popcnt")
#endif

#define VECTOR_BYTES 32
#include "vectors/lanes.h"

#include "vectors/avx_rows.h"

/* For each set of four bits, the permutation that brings those lanes to the front. */
#define EACH_CHOICE(ROW)                                                                     \
    ROW(0, 0, 0, 0), ROW(0, 0, 0, 0), ROW(1, 0, 0, 0), ROW(0, 1, 0, 0), ROW(2, 0, 0, 0),     \
        ROW(0, 2, 0, 0), ROW(1, 2, 0, 0), ROW(0, 1, 2, 0), ROW(3, 0, 0, 0), ROW(0, 3, 0, 0), \
        ROW(1, 3, 0, 0), ROW(0, 1, 3, 0), ROW(2, 3, 0, 0), ROW(0, 2, 3, 0), ROW(1, 2, 3, 0), \
        ROW(0, 1, 2, 3)
#define NARROW(a, b, c, d) \
    { a, b, c, d }
#define WIDE(a, b, c, d) \
    { 2 * a, 2 * a + 1, 2 * b, 2 * b + 1, 2 * c, 2 * c + 1, 2 * d, 2 * d + 1 }
static const f64_words narrow_choices[16] = {EACH_CHOICE(NARROW)};
static const f32_words wide_choices[16] = {EACH_CHOICE(WIDE)};

static ALWAYS_INLINE size_t count_bits(unsigned bits) {
    return (size_t)__builtin_popcount(bits);
}

static ALWAYS_INLINE unsigned bits_f32(f32_mask mask) {
    return (unsigned)_mm256_movemask_ps((__m256)mask);
}

static ALWAYS_INLINE unsigned bits_f64(f64_mask mask) {
    return (unsigned)_mm256_movemask_pd((__m256d)mask);
}

static ALWAYS_INLINE void keep_four(void *to, __m128 lanes, unsigned bits) {
    _mm_storeu_ps(to, _mm_permutevar_ps(lanes, (__m128i)narrow_choices[bits]));
}

static ALWAYS_INLINE void keep_f32(void *to, f32_lanes lanes, unsigned bits) {
    keep_four(to, _mm256_castps256_ps128(lanes), bits & 15);
    keep_four((float *)to + count_bits(bits & 15), _mm256_extractf128_ps(lanes, 1), bits >> 4);
}

static ALWAYS_INLINE void keep_f64(void *to, f64_lanes lanes, unsigned bits) {
    _mm256_storeu_ps(to, _mm256_permutevar8x32_ps((__m256)lanes, (__m256i)wide_choices[bits]));
}

static ALWAYS_INLINE void keep_words_f32(uint32_t *to, f32_words lanes, unsigned bits) {
    keep_f32(to, (f32_lanes)lanes, bits);
}

static ALWAYS_INLINE void keep_words_f64(uint32_t *to, f64_words lanes, unsigned bits) {
    keep_four(to, (__m128)lanes, bits);
}

#include "vectors/loops.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const struct kernels weft__avx2_kernels = KERNELS("avx2");

#endif
