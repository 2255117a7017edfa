/* The vector types of one version, which has defined VECTOR_BYTES. */

#define F32_LANES (VECTOR_BYTES / sizeof(float))
#define F64_LANES (VECTOR_BYTES / sizeof(double))

typedef float f32_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef double f64_lanes __attribute__((vector_size(VECTOR_BYTES)));
/* A word for each of their lanes. */
typedef uint32_t f32_words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t f64_words __attribute__((vector_size(VECTOR_BYTES / 2)));
/* What comparing them gives. */
typedef int32_t f32_mask __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t f64_mask __attribute__((vector_size(VECTOR_BYTES)));

/* For each candidate, the index of the first number of each end's point. */
struct starts {
    const uint32_t *from, *to;
};

static const uint32_t lane_numbers[MOST_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
