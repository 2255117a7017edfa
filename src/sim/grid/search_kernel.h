/* The inner loops of a search. search.c includes this once for each kind, with REAL as the type,
 * NAMED(name) as that kind's name for something, and SIGN_BITS as its x86 instruction.
 *
 * The vectors are written out, since compilers do not find them. They are 16 bytes, which every
 * 64-bit CPU has, and give the same bits as the scalar sums. */

typedef REAL NAMED(lanes) __attribute__((vector_size(16)));
#define LANES NAMED(lanes)
#define LANE_COUNT (16 / sizeof(REAL))

struct NAMED(probe) {
    const REAL *coordinates[AXES];
    REAL point[AXES], period[AXES], limit;
};

/* The nearest image. An open axis has a period of 0, so it is left as it is. */
static ALWAYS_INLINE REAL NAMED(nearest)(REAL offset, REAL period) {
    const REAL half = period / 2;
    return offset - (offset > half ? period : 0) + (offset < -half ? period : 0);
}

static ALWAYS_INLINE LANES NAMED(nearest_lanes)(LANES offset, REAL period) {
    const places periods = (places)((LANES){0} + period);
    return offset - (LANES)(periods & (places)(offset > period / 2)) +
           (LANES)(periods & (places)(offset < -period / 2));
}

/* A bit for each of a vector of members, from `first`: whether it is within the radius. */
static ALWAYS_INLINE unsigned NAMED(test_lanes)(const struct NAMED(probe) * probe, size_t first,
                                                size_t dimensions, bool wraps) {
    LANES squares = {0};
    for (size_t axis = 0; axis < dimensions; axis++) {
        LANES offset;
        memcpy(&offset, probe->coordinates[axis] + first, sizeof offset);
        offset -= probe->point[axis];
        if (wraps) offset = NAMED(nearest_lanes)(offset, probe->period[axis]);
        squares = axis ? squares + offset * offset : offset * offset;
    }
#ifdef __SSE2__
    return (unsigned)SIGN_BITS((LANES)(squares <= probe->limit));
#else
    unsigned bits = 0;
    for (size_t i = 0; i < LANE_COUNT; i++) bits |= (unsigned)(squares[i] <= probe->limit) << i;
    return bits;
#endif
}

/* Writes the places of the members within the radius, and gives their end. */
static ALWAYS_INLINE uint32_t *NAMED(find_hits)(const struct NAMED(probe) * probe,
                                                const struct key_runs *runs, uint32_t *hits,
                                                size_t dimensions, bool wraps) {
    for (const struct key_run *run = runs->items; run < runs->items + runs->count; run++)
        for (size_t first = run->begin, end = run->end; first < end; first += SEARCH_WIDTH) {
            unsigned bits = 0;
            for (size_t i = 0; i < SEARCH_WIDTH; i += LANE_COUNT)
                bits |= NAMED(test_lanes)(probe, first + i, dimensions, wraps) << i;
            bits &= (1U << min_size(end - first, SEARCH_WIDTH)) - 1;
            for (size_t i = 0; i < SEARCH_WIDTH; i += 4)
                hits = append_hits(hits, (uint32_t)(first + i), bits >> i & 15);
        }
    return hits;
}

/* `dimensions` and `wraps` are constants, so each combination gets loops of its own. Whatever the
 * loops read is copied first, as the compiler cannot tell that they do not also write it. */
static ALWAYS_INLINE size_t NAMED(find_with)(const struct search *search, size_t dimensions,
                                             bool wraps) {
    const struct grid_contents *contents = &search->grid->contents;
    struct NAMED(probe) probe = {.limit = (REAL)search->radius * (REAL)search->radius};
    for (size_t axis = 0; axis < dimensions; axis++) {
        probe.coordinates[axis] = (const REAL *)(const void *)contents->coordinates[axis].items;
        probe.point[axis] = (REAL)search->point[axis];
        probe.period[axis] = (REAL)search->grid->shape.period[axis];
    }
    const struct found found = search->found;
    const uint32_t *end = NAMED(find_hits)(&probe, &search->runs, found.index, dimensions, wraps);

    const weft_unit *units = contents->units.items, except = search->except;
    const uint32_t *order = contents->sort.order.items;
    const char *carried = contents->carried.bytes;
    const size_t carry_size = grid_carry_size(search->grid);
    size_t count = 0;
    for (const uint32_t *hit = found.index; hit < end; hit++) {
        const size_t member = *hit;
        if (units[member] == except) continue;
        if (wraps && LANE_COUNT == FLOAT_LANES && !is_truly_near(search, member)) continue;
        REAL square = 0;
        for (size_t axis = 0; axis < dimensions; axis++) {
            REAL offset = probe.coordinates[axis][member] - probe.point[axis];
            if (wraps) offset = NAMED(nearest)(offset, probe.period[axis]);
            ((REAL *)found.offset[axis])[count] = offset;
            square = axis ? square + offset * offset : offset * offset;
        }
        ((REAL *)found.distance2)[count] = square;
        found.units[count] = units[member];
        found.index[count] = order[member];
        if (carry_size)
            copy_bytes(found.carried + count * carry_size, carried + member * carry_size,
                       carry_size);
        count++;
    }
    return count;
}

static size_t NAMED(find)(const struct search *search) {
    const bool wraps = search->runs.crosses_seam;
    if (search->grid->shape.dimensions == 2)
        return wraps ? NAMED(find_with)(search, 2, true) : NAMED(find_with)(search, 2, false);
    return wraps ? NAMED(find_with)(search, 3, true) : NAMED(find_with)(search, 3, false);
}

#undef LANES
#undef LANE_COUNT
