/* The version for every x86-64 CPU. */
#include "vectors/kernels.h"

#ifdef __x86_64__

#include <emmintrin.h>
#include <math.h>
#include <string.h>

#define VECTOR_BYTES 16
#include "vectors/lanes.h"

#include "vectors/lane_by_lane.h"

static ALWAYS_INLINE unsigned bits_f32(f32_mask mask) {
    return (unsigned)_mm_movemask_ps((__m128)mask);
}

static ALWAYS_INLINE unsigned bits_f64(f64_mask mask) {
    return (unsigned)_mm_movemask_pd((__m128d)mask);
}

#include "vectors/loops.h"

const struct kernels weft__sse2_kernels = KERNELS("sse2");

#endif
