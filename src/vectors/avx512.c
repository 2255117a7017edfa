/* The version for x86-64 CPUs with AVX-512. */
#include "vectors/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <math.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512vl,popcnt"))), \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512vl,popcnt")
#endif

#define VECTOR_BYTES 64
#include "vectors/lanes.h"

#include "vectors/avx_rows.h"

static ALWAYS_INLINE size_t count_bits(unsigned bits) {
    return (size_t)__builtin_popcount(bits);
}

static ALWAYS_INLINE unsigned bits_f32(f32_mask mask) {
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask);
}

static ALWAYS_INLINE unsigned bits_f64(f64_mask mask) {
    return _mm512_test_epi64_mask((__m512i)mask, (__m512i)mask);
}

/* These compress in a register, since compressing into memory is slow on some CPUs. */
static ALWAYS_INLINE void keep_f32(float *to, f32_lanes lanes, unsigned bits) {
    _mm512_storeu_ps(to, _mm512_maskz_compress_ps((__mmask16)bits, lanes));
}

static ALWAYS_INLINE void keep_f64(double *to, f64_lanes lanes, unsigned bits) {
    _mm512_storeu_pd(to, _mm512_maskz_compress_pd((__mmask8)bits, lanes));
}

static ALWAYS_INLINE void keep_words_f32(uint32_t *to, f32_words lanes, unsigned bits) {
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)lanes));
}

static ALWAYS_INLINE void keep_words_f64(uint32_t *to, f64_words lanes, unsigned bits) {
    const __m256i kept = _mm256_maskz_compress_epi32((__mmask8)bits, (__m256i)lanes);
    memcpy(to, &kept, sizeof kept);
}

#include "vectors/loops.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const struct kernels weft__avx512_kernels = KERNELS("avx512");

#endif
