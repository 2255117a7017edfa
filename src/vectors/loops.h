/* The source of all the versions of kernels.h. A version first defines, for f32 and for f64:
 *
 *     bits_*(mask)                   a bit for each lane that is set
 *     keep_*(to, lanes, bits)        writes the lanes that have a bit side by side, and perhaps
 * more keep_words_*(to, words, bits)  the same for words count_bits(bits) */

/* The bits of the lanes that lie before the end, when `left` items are left. */
static ALWAYS_INLINE unsigned bits_before_end(size_t left) {
    return (1U << min_size(left, MOST_LANES)) - 1;
}

/* Takes a vector of candidates apart, and multiplies their slots by `width`. */
static ALWAYS_INLINE void split_words(const uint32_t *candidates, uint32_t width, uint32_t *firsts,
                                      uint32_t *seconds) {
    f32_words words;
    memcpy(&words, candidates, sizeof words);
    const f32_words first = (words >> SLOT_BITS) * width,
                    second = (words & ((1U << SLOT_BITS) - 1)) * width;
    memcpy(firsts, &first, sizeof first);
    memcpy(seconds, &second, sizeof second);
}

#define REAL float
#define LANES F32_LANES
#define OF_KIND(name) name##_f32
#define TYPE(name) f32_##name
#include "vectors/real_loops.h"

#define REAL double
#define LANES F64_LANES
#define OF_KIND(name) name##_f64
#define TYPE(name) f64_##name
#include "vectors/real_loops.h"

/* The pair loops for points of `width` numbers. */
#define PAIR_LOOPS(name, kind, width)                                                             \
    static void filter_##name(const struct candidates *candidates, struct pair_rows *rows) {      \
        filter_##kind(candidates, rows, width);                                                   \
    }                                                                                             \
    static void offsets_##name(const void *points, const uint32_t *from, const uint32_t *to,      \
                               size_t count, void *const *axes) {                                 \
        offsets_##kind(points, from, to, count, axes, width);                                     \
    }                                                                                             \
    static void distances_##name(const void *points, const struct pair_rows *rows) {              \
        distances_##kind(points, rows, width);                                                    \
    }                                                                                             \
    static void push_##name(const void *points, const struct pair_rows *rows, const void *pushes, \
                            void *sums) {                                                         \
        push_##kind(points, rows, pushes, sums, width);                                           \
    }

PAIR_LOOPS(floats, f32, 4)
PAIR_LOOPS(2d, f64, 2)
PAIR_LOOPS(3d, f64, 4)

static ALWAYS_INLINE f64_lanes larger(f64_lanes a, f64_lanes b) {
    return choose_f64((f64_mask)(a > b), a, b);
}

static ALWAYS_INLINE size_t near_box_in(const struct sphere_arrays *arrays, size_t count,
                                        const struct box *near, uint32_t *indices,
                                        size_t dimensions) {
    const struct sphere_arrays spheres = *arrays;
    const struct box box = *near;
    const f64_lanes zeros = {0};
    size_t kept = 0;
    for (size_t first = 0; first < count; first += F64_LANES) {
        f64_lanes squares = zeros;
        for (size_t axis = 0; axis < dimensions; axis++) {
            const f64_lanes at = load_f64(spheres.at[axis] + first);
            const f64_lanes gap = larger(larger(box.low[axis] - at, at - box.high[axis]), zeros);
            squares += gap * gap;
        }
        const f64_lanes reach = load_f64(spheres.radii + first) + box.radius;
        const unsigned bits =
            bits_f64((f64_mask)(squares < reach * reach)) & bits_before_end(count - first);
        keep_words_f64(indices + kept, load_words_f64(lane_numbers) + (uint32_t)first, bits);
        kept += count_bits(bits);
    }
    return kept;
}

static size_t near_box(const struct sphere_arrays *spheres, size_t count, const struct box *box,
                       uint32_t *indices) {
    return spheres->at[2] ? near_box_in(spheres, count, box, indices, 3)
                          : near_box_in(spheres, count, box, indices, 2);
}

static ALWAYS_INLINE size_t near_sphere_in(const struct sphere_arrays *arrays, size_t count,
                                           uint32_t base, uint32_t *tags, size_t dimensions) {
    const struct sphere_arrays spheres = *arrays;
    const double radius = spheres.radii[count];
    double centre[AXES];
    for (size_t axis = 0; axis < dimensions; axis++) centre[axis] = spheres.at[axis][count];
    size_t kept = 0;
    for (size_t first = 0; first < count; first += F64_LANES) {
        f64_lanes squares = {0};
        for (size_t axis = 0; axis < dimensions; axis++) {
            const f64_lanes offset = load_f64(spheres.at[axis] + first) - centre[axis];
            squares = axis ? squares + offset * offset : offset * offset;
        }
        const f64_lanes reach = load_f64(spheres.radii + first) + radius;
        unsigned bits = bits_f64((f64_mask)(squares < reach * reach));
        if (UNLIKELY(count - first < F64_LANES)) bits &= bits_before_end(count - first);
        keep_words_f64(tags + kept, load_words_f64(spheres.tags + first) + base, bits);
        kept += count_bits(bits);
    }
    return kept;
}

static size_t near_sphere(const struct sphere_arrays *spheres, size_t count, uint32_t base,
                          uint32_t *tags) {
    return spheres->at[2] ? near_sphere_in(spheres, count, base, tags, 3)
                          : near_sphere_in(spheres, count, base, tags, 2);
}

static ALWAYS_INLINE bool locate_on(struct mesh_axis axis, double *coordinates, size_t count,
                                    int32_t *nodes, bool wraps) {
    const double inverse = 1 / axis.nodes;
    f64_mask near = ~(f64_mask){0};
    for (size_t first = 0; first < count; first += F64_LANES) {
        const f64_lanes x = (load_f64(coordinates + first) - axis.low) * axis.scale + axis.shift;
        const f64_lanes nearest = ROUND_TO_WHOLE(x);
        f64_lanes node = nearest - only_f64((f64_mask)(nearest > x), all_f64(1));
        const f64_lanes past = x - node;
        near &= (f64_mask)((f64_lanes)((f64_mask)x & INT64_MAX) < 0x1p31);
        if (wraps) /* the middle of a node is never near a seam, so this rounds down */
            node -= axis.nodes * ROUND_TO_WHOLE(node * inverse + (inverse - 1) / 2);
        else
            node = -larger(-larger(node, all_f64(-MESH_MARGIN)), all_f64(-axis.nodes));
        const f64_words wholes = __builtin_convertvector((f64_mask)(node + ROUNDER), f64_words);
        memcpy(nodes + first, &wholes, sizeof wholes);
        memcpy(coordinates + first, &past, sizeof past);
    }
    return !bits_f64(~near);
}

static bool locate(const struct mesh_axis *axis, double *coordinates, size_t count,
                   int32_t *nodes) {
    for (size_t i = count; i % F64_LANES; i++) coordinates[i] = axis->low;
    return axis->wraps ? locate_on(*axis, coordinates, count, nodes, true)
                       : locate_on(*axis, coordinates, count, nodes, false);
}

#define PAIR_TABLE(name, kind, size) \
    { size, filter_##name, offsets_##name, distances_##name, roots_##kind, push_##name }
#define KERNELS(name)                                                                          \
    {                                                                                          \
        name, PAIR_TABLE(floats, f32, 16), {PAIR_TABLE(2d, f64, 16), PAIR_TABLE(3d, f64, 32)}, \
            near_box, near_sphere, {near_probe_f32, near_probe_f64}, locate                    \
    }
