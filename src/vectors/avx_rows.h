/* The squared distances of a vector of rows, for the versions that have AVX. Whole points are
 * loaded and then transposed four at a time, which is quicker than gathering their coordinates. The
 * fours are joined in registers: a wide load of narrower stores would wait until they reach the
 * cache. */

#define HAS_JOINED_DISTANCES

static ALWAYS_INLINE __m256d squares_3d(const double *points, struct starts starts, size_t row) {
    const __m256d offset =
        _mm256_loadu_pd(points + starts.to[row]) - _mm256_loadu_pd(points + starts.from[row]);
    return offset * offset;
}

/* Of two rows, one in each half. */
static ALWAYS_INLINE __m256d squares_2d(const double *points, struct starts starts, size_t low) {
    const __m256d offsets =
        _mm256_loadu2_m128d(points + starts.to[low + 2], points + starts.to[low]) -
        _mm256_loadu2_m128d(points + starts.from[low + 2], points + starts.from[low]);
    return offsets * offsets;
}

static ALWAYS_INLINE __m256d add_neighbours(__m256d a, __m256d b) {
    return _mm256_unpacklo_pd(a, b) + _mm256_unpackhi_pd(a, b);
}

static ALWAYS_INLINE __m256d four_distances_f64(const double *points, struct starts starts,
                                                size_t row, size_t width) {
    if (width == 2)
        return add_neighbours(squares_2d(points, starts, row), squares_2d(points, starts, row + 1));
    const __m256d first =
        add_neighbours(squares_3d(points, starts, row), squares_3d(points, starts, row + 1));
    const __m256d second =
        add_neighbours(squares_3d(points, starts, row + 2), squares_3d(points, starts, row + 3));
    return _mm256_blend_pd(first, second, 0xc) + _mm256_permute2f128_pd(first, second, 0x21);
}

static ALWAYS_INLINE __m128 squares_f32(const float *points, struct starts starts, size_t row) {
    const __m128 offset =
        _mm_loadu_ps(points + starts.to[row]) - _mm_loadu_ps(points + starts.from[row]);
    return offset * offset;
}

static ALWAYS_INLINE __m128 four_distances_f32(const float *points, struct starts starts,
                                               size_t row) {
    return _mm_hadd_ps(
        _mm_hadd_ps(squares_f32(points, starts, row), squares_f32(points, starts, row + 1)),
        _mm_hadd_ps(squares_f32(points, starts, row + 2), squares_f32(points, starts, row + 3)));
}

static ALWAYS_INLINE __m256 eight_distances_f32(const float *points, struct starts starts,
                                                size_t row) {
    return _mm256_set_m128(four_distances_f32(points, starts, row + 4),
                           four_distances_f32(points, starts, row));
}

static ALWAYS_INLINE f64_lanes joined_distances_f64(const double *points, struct starts starts,
                                                    size_t row, size_t width) {
    const __m256d low = four_distances_f64(points, starts, row, width);
#if VECTOR_BYTES == 64
    return _mm512_insertf64x4(_mm512_castpd256_pd512(low),
                              four_distances_f64(points, starts, row + 4, width), 1);
#else
    return low;
#endif
}

static ALWAYS_INLINE f32_lanes joined_distances_f32(const float *points, struct starts starts,
                                                    size_t row, size_t width) {
    (void)width;
    const __m256 low = eight_distances_f32(points, starts, row);
#if VECTOR_BYTES == 64
    return (f32_lanes)_mm512_insertf64x4(_mm512_castpd256_pd512((__m256d)low),
                                         (__m256d)eight_distances_f32(points, starts, row + 8), 1);
#else
    return low;
#endif
}
