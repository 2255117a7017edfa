/* The squared distances of four rows at once, for the versions that have AVX. Whole points are
 * loaded and then transposed, which is quicker than gathering their coordinates. */

#define HAS_FOUR_DISTANCES

static ALWAYS_INLINE __m256d squares_3d(const double *points, uint32_t word) {
    const __m256d offset =
        _mm256_loadu_pd(points + 4 * end_1(word)) - _mm256_loadu_pd(points + 4 * end_0(word));
    return offset * offset;
}

/* Of two rows, one in each half. */
static ALWAYS_INLINE __m256d squares_2d(const double *points, uint32_t low, uint32_t high) {
    const __m256d offsets = _mm256_loadu2_m128d(points + 2 * end_1(high), points + 2 * end_1(low)) -
                            _mm256_loadu2_m128d(points + 2 * end_0(high), points + 2 * end_0(low));
    return offsets * offsets;
}

static ALWAYS_INLINE __m256d add_neighbours(__m256d a, __m256d b) {
    return _mm256_unpacklo_pd(a, b) + _mm256_unpackhi_pd(a, b);
}

static ALWAYS_INLINE __m256d four_distances_f64(const double *points, const uint32_t *words,
                                                size_t width) {
    if (width == 2)
        return add_neighbours(squares_2d(points, words[0], words[2]),
                              squares_2d(points, words[1], words[3]));
    const __m256d first =
        add_neighbours(squares_3d(points, words[0]), squares_3d(points, words[1]));
    const __m256d second =
        add_neighbours(squares_3d(points, words[2]), squares_3d(points, words[3]));
    return _mm256_blend_pd(first, second, 0xc) + _mm256_permute2f128_pd(first, second, 0x21);
}

static ALWAYS_INLINE __m128 squares_f32(const float *points, uint32_t word) {
    const __m128 offset =
        _mm_loadu_ps(points + 4 * end_1(word)) - _mm_loadu_ps(points + 4 * end_0(word));
    return offset * offset;
}

static ALWAYS_INLINE __m128 four_distances_f32(const float *points, const uint32_t *words,
                                               size_t width) {
    (void)width;
    return _mm_hadd_ps(_mm_hadd_ps(squares_f32(points, words[0]), squares_f32(points, words[1])),
                       _mm_hadd_ps(squares_f32(points, words[2]), squares_f32(points, words[3])));
}
