/* The version for any CPU. The compiler turns its vectors into what the CPU has. */
#include "vectors/kernels.h"

#include <math.h>
#include <string.h>

#define VECTOR_BYTES 16
#include "vectors/lanes.h"

#include "vectors/lane_by_lane.h"

static ALWAYS_INLINE unsigned bits_f32(f32_mask mask) {
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

static ALWAYS_INLINE unsigned bits_f64(f64_mask mask) {
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
}

#include "vectors/loops.h"

const struct kernels weft__portable_kernels = KERNELS("portable");
