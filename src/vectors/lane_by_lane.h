/* The operations of loops.h that a version may have no instruction for. */

#define KEEP_LANE_BY_LANE(to, lanes, count, bits)    \
    for (size_t i = 0, kept = 0; i < (count); i++) { \
        (to)[kept] = (lanes)[i];                     \
        kept += (bits) >> i & 1;                     \
    }

static ALWAYS_INLINE void keep_f32(float *to, f32_lanes lanes, unsigned bits) {
    KEEP_LANE_BY_LANE(to, lanes, F32_LANES, bits)
}

static ALWAYS_INLINE void keep_f64(double *to, f64_lanes lanes, unsigned bits) {
    KEEP_LANE_BY_LANE(to, lanes, F64_LANES, bits)
}

static ALWAYS_INLINE void keep_words_f32(uint32_t *to, f32_words lanes, unsigned bits) {
    KEEP_LANE_BY_LANE(to, lanes, F32_LANES, bits)
}

static ALWAYS_INLINE void keep_words_f64(uint32_t *to, f64_words lanes, unsigned bits) {
    KEEP_LANE_BY_LANE(to, lanes, F64_LANES, bits)
}

/* Of at most four. */
static ALWAYS_INLINE size_t count_bits(unsigned bits) {
    return UINT64_C(0x4332322132212110) >> 4 * bits & 15;
}
