/* The loops that there is one of for floats and one for doubles. loops.h includes this for each,
 * with REAL as the type, LANES as how many a vector holds, and names made by OF_KIND and TYPE.
 * `width`, `dimensions` and the flags are constants, so each use gets a loop of its own. */

static ALWAYS_INLINE TYPE(lanes) OF_KIND(load)(const REAL *from) {
    TYPE(lanes) lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

static ALWAYS_INLINE TYPE(words) OF_KIND(load_words)(const uint32_t *from) {
    TYPE(words) words;
    memcpy(&words, from, sizeof words);
    return words;
}

static ALWAYS_INLINE TYPE(lanes) OF_KIND(all)(REAL value) {
    return value - (TYPE(lanes)){0};
}

/* Zero where the mask is clear. */
static ALWAYS_INLINE TYPE(lanes) OF_KIND(only)(TYPE(mask) mask, TYPE(lanes) lanes) {
    return (TYPE(lanes))(mask & (TYPE(mask))lanes);
}

static ALWAYS_INLINE TYPE(lanes)
    OF_KIND(choose)(TYPE(mask) mask, TYPE(lanes) set, TYPE(lanes) clear) {
    return (TYPE(lanes))((mask & (TYPE(mask))set) | (~mask & (TYPE(mask))clear));
}

/* The squared distances of a vector of candidates, from `row` on. */
static ALWAYS_INLINE TYPE(lanes)
    OF_KIND(squares_of)(const REAL *points, struct starts starts, size_t row, size_t width) {
#ifdef HAS_JOINED_DISTANCES
    return OF_KIND(joined_distances)(points, starts, row, width);
#else
    TYPE(lanes) squares = {0};
    for (size_t axis = 0; axis < min_size(width, AXES); axis++) {
        TYPE(lanes) from = {0}, to = {0};
        for (size_t i = 0; i < LANES; i++) {
            from[i] = points[starts.from[row + i] + axis];
            to[i] = points[starts.to[row + i] + axis];
        }
        squares = axis ? squares + (to - from) * (to - from) : (to - from) * (to - from);
    }
    return squares;
#endif
}

static ALWAYS_INLINE TYPE(lanes)
    OF_KIND(radii_of)(const REAL *radii, struct starts starts, size_t row, size_t width) {
    TYPE(lanes) sums = {0};
    for (size_t i = 0; i < LANES; i++)
        sums[i] = radii[starts.from[row + i] / width] + radii[starts.to[row + i] / width];
    return sums;
}

/* Three loops, since in one each step would wait for the last. It leaves whole candidates in the
 * slots of end 1. */
static ALWAYS_INLINE size_t OF_KIND(keep_in_range)(struct candidates candidates,
                                                   struct pair_rows rows, size_t width,
                                                   bool plain) {
    const TYPE(lanes) range = OF_KIND(all)((REAL)candidates.range);
    const size_t count = candidates.count;
    uint32_t from[MOST_CANDIDATES], to[MOST_CANDIDATES];
    for (size_t first = 0; first < count; first += F32_LANES)
        split_words(candidates.words + first, (uint32_t)width, from + first, to + first);

    TYPE(lanes) squares[MOST_CANDIDATES / LANES];
    uint16_t in_range[MOST_CANDIDATES / LANES];
    for (size_t i = 0; i * LANES < count; i++) {
        const struct starts starts = {from, to};
        __builtin_prefetch(candidates.words + count + i * LANES); /* the next call's */
        squares[i] = OF_KIND(squares_of)(candidates.points, starts, i * LANES, width);
        TYPE(lanes) reach = range;
        if (!plain && candidates.radii)
            reach += OF_KIND(radii_of)(candidates.radii, starts, i * LANES, width);
        in_range[i] = (uint16_t)OF_KIND(bits)((TYPE(mask))(squares[i] < reach * reach));
    }
    if (count % LANES) in_range[count / LANES] &= (uint16_t)bits_before_end(count % LANES);

    size_t kept = 0;
    for (size_t i = 0; i * LANES < count; i++) {
        const unsigned bits = in_range[i];
        const TYPE(words) words = OF_KIND(load_words)(candidates.words + i * LANES);
        const TYPE(words) indices = OF_KIND(load_words)(lane_numbers) + (uint32_t)(i * LANES);
        OF_KIND(keep)((REAL *)rows.distance2 + kept, squares[i], bits);
        (void)OF_KIND(keep_words)(rows.slots[1] + kept, words, bits);
        if (!plain && rows.candidates)
            (void)OF_KIND(keep_words)(rows.candidates + kept, indices, bits);
        kept += count_bits(bits);
    }
    return kept;
}

static ALWAYS_INLINE void OF_KIND(filter)(const struct candidates *candidates,
                                          struct pair_rows *rows, size_t width) {
    const size_t count = candidates->radii || rows->candidates
                             ? OF_KIND(keep_in_range)(*candidates, *rows, width, false)
                             : OF_KIND(keep_in_range)(*candidates, *rows, width, true);
    uint32_t *firsts = rows->slots[0], *seconds = rows->slots[1];
    for (size_t i = 0; i < count; i += F32_LANES)
        split_words(seconds + i, 1, firsts + i, seconds + i);
    rows->count = count;
}

static void OF_KIND(roots)(const void *squares, size_t count, void *restrict roots) {
    for (size_t i = 0; i < count; i++)
        ((REAL *)roots)[i] = (REAL)sqrt((double)((const REAL *)squares)[i]);
}

static ALWAYS_INLINE void OF_KIND(offsets)(const REAL *points, const uint32_t *from,
                                           const uint32_t *to, size_t count, void *const *axes,
                                           size_t width) {
    REAL *restrict x = axes[0], *restrict y = axes[1], *restrict z = axes[2];
    size_t i = 0;
    for (; sizeof(REAL) == 8 && i + 2 <= count; i += 2) { /* two rows share a store */
        typedef REAL two __attribute__((vector_size(2 * sizeof(REAL))));
        two ends[2][2];
        for (size_t row = 0; row < 2; row++) {
            memcpy(&ends[row][0], points + width * from[i + row], sizeof(two));
            memcpy(&ends[row][1], points + width * to[i + row], sizeof(two));
        }
        const two first = ends[0][1] - ends[0][0], second = ends[1][1] - ends[1][0];
        memcpy(x + i, &(two){first[0], second[0]}, sizeof(two));
        memcpy(y + i, &(two){first[1], second[1]}, sizeof(two));
        for (size_t row = i; width > 2 && row < i + 2; row++)
            z[row] = points[width * to[row] + 2] - points[width * from[row] + 2];
    }
    for (; i < count; i++) {
        const REAL *a = points + width * from[i], *b = points + width * to[i];
        x[i] = b[0] - a[0];
        y[i] = b[1] - a[1];
        if (width > 2) z[i] = b[2] - a[2];
    }
}

static ALWAYS_INLINE void OF_KIND(distances)(const REAL *points, const struct pair_rows *rows,
                                             size_t width) {
    REAL *squares = rows->distance2;
    for (size_t i = 0; i < rows->count; i++) {
        const REAL *a = points + width * rows->slots[0][i], *b = points + width * rows->slots[1][i];
        squares[i] = (b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1]);
        if (width > 2) squares[i] += (b[2] - a[2]) * (b[2] - a[2]);
    }
}

/* One vector's worth of a point. */
#define PUSH_PART(bytes, offset)                                    \
    do {                                                            \
        REAL __attribute__((vector_size(bytes))) from, to, sum;     \
        memcpy(&from, points + a + (offset), bytes);                \
        memcpy(&to, points + b + (offset), bytes);                  \
        __extension__ const __auto_type force = (to - from) * push; \
        memcpy(&sum, sums + b + (offset), bytes);                   \
        sum += force;                                               \
        memcpy(sums + b + (offset), &sum, bytes);                   \
        memcpy(&sum, sums + a + (offset), bytes);                   \
        sum -= force;                                               \
        memcpy(sums + a + (offset), &sum, bytes);                   \
    } while (0)

static ALWAYS_INLINE void OF_KIND(push)(const REAL *points, const struct pair_rows *rows,
                                        const REAL *pushes, REAL *sums, size_t width) {
    const uint32_t *firsts = rows->slots[0], *seconds = rows->slots[1];
    for (size_t i = 0, count = rows->count; i < count; i++) {
        const size_t a = width * firsts[i], b = width * seconds[i];
        const REAL push = pushes[i];
        if (width * sizeof(REAL) == 32 && VECTOR_BYTES >= 32) {
            PUSH_PART(32, 0);
        } else {
            PUSH_PART(16, 0);
            if (width * sizeof(REAL) == 32) PUSH_PART(16, 2);
        }
    }
}

/* An open axis has a period of 0, so it is left as it is. */
static ALWAYS_INLINE TYPE(lanes) OF_KIND(nearest_image)(TYPE(lanes) offset, REAL period) {
    const TYPE(lanes) periods = OF_KIND(all)(period);
    return offset - OF_KIND(only)((TYPE(mask))(offset > period / 2), periods) +
           OF_KIND(only)((TYPE(mask))(offset < -period / 2), periods);
}

static ALWAYS_INLINE size_t OF_KIND(near_probe_in)(struct grid_probe probe,
                                                   const struct key_run *runs, size_t count,
                                                   uint32_t *members, size_t dimensions,
                                                   bool wraps) {
    const REAL limit = (REAL)probe.radius * (REAL)probe.radius;
    const size_t step =
        max_size(LANES, 8); /* most runs are then one step, so the loop is predictable */
    size_t kept = 0;
    for (const struct key_run *run = runs; run < runs + count; run++)
        for (size_t begin = run->begin, end = run->end; begin < end; begin += step)
            for (size_t lane = 0; lane < step; lane += LANES) {
                TYPE(lanes) squares = {0};
                for (size_t axis = 0; axis < dimensions; axis++) {
                    TYPE(lanes)
                    offset = OF_KIND(load)((const REAL *)probe.coordinates[axis] + begin + lane);
                    offset -= (REAL)probe.point[axis];
                    if (wraps) offset = OF_KIND(nearest_image)(offset, (REAL)probe.period[axis]);
                    squares = axis ? squares + offset * offset : offset * offset;
                }
                const unsigned bits = OF_KIND(bits)((TYPE(mask))(squares <= limit)) &
                                      bits_before_end(end - begin) >> lane;
                OF_KIND(keep_words)
                (members + kept, OF_KIND(load_words)(lane_numbers) + (uint32_t)(begin + lane),
                 bits);
                kept += count_bits(bits);
            }
    return kept;
}

static size_t OF_KIND(near_probe)(const struct grid_probe *probe, const struct key_run *runs,
                                  size_t count, uint32_t *members) {
    if (probe->coordinates[2])
        return probe->wraps ? OF_KIND(near_probe_in)(*probe, runs, count, members, 3, true)
                            : OF_KIND(near_probe_in)(*probe, runs, count, members, 3, false);
    return probe->wraps ? OF_KIND(near_probe_in)(*probe, runs, count, members, 2, true)
                        : OF_KIND(near_probe_in)(*probe, runs, count, members, 2, false);
}

#undef PUSH_PART
#undef REAL
#undef LANES
#undef OF_KIND
#undef TYPE
