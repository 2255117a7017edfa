/* The inner loops of a search. search.c includes this once for each kind, with REAL as the type and
 * NAMED(name) as that kind's name for a function. */

/* The nearest image. An open axis has a period of 0, so it is left as it is. */
static ALWAYS_INLINE REAL NAMED(nearest)(REAL offset, REAL period) {
    const REAL half = period / 2;
    return offset - (offset > half ? period : 0) + (offset < -half ? period : 0);
}

/* `dimensions` and `wraps` are constants, so each combination gets loops of its own. */
static ALWAYS_INLINE size_t NAMED(find_with)(const struct search *search, size_t dimensions,
                                             bool wraps) {
    const struct grid_contents *contents = &search->grid->contents;
    const REAL limit = (REAL)search->radius * (REAL)search->radius;
    const REAL *coordinates[AXES];
    REAL point[AXES], period[AXES];
    for (size_t axis = 0; axis < dimensions; axis++) {
        coordinates[axis] = (const REAL *)(const void *)contents->coordinates[axis].items;
        point[axis] = (REAL)search->point[axis];
        period[axis] = (REAL)search->grid->shape.period[axis];
    }

    /* Every candidate is written, and only a hit moves the end on, so there is no branch to miss.
     */
    uint32_t *hits = search->found.index;
    size_t hit_count = 0;
    for (const struct key_run *run = search->runs.items;
         run < search->runs.items + search->runs.count; run++)
        for (size_t first = run->begin, end = run->end; first < end; first += SEARCH_WIDTH) {
            REAL squares[SEARCH_WIDTH] = {0};
            for (size_t axis = 0; axis < dimensions; axis++)
                for (size_t i = 0; i < SEARCH_WIDTH; i++) {
                    REAL offset = coordinates[axis][first + i] - point[axis];
                    if (wraps) offset = NAMED(nearest)(offset, period[axis]);
                    squares[i] += offset * offset;
                }
            for (size_t i = 0; i < SEARCH_WIDTH; i++) {
                hits[hit_count] = (uint32_t)(first + i);
                hit_count += (squares[i] <= limit) & (first + i < end);
            }
        }

    const struct found found = search->found;
    const size_t carry_size = grid_carry_size(search->grid);
    size_t count = 0;
    for (size_t i = 0; i < hit_count; i++) {
        const size_t member = hits[i];
        REAL square = 0;
        for (size_t axis = 0; axis < dimensions; axis++) {
            REAL offset = coordinates[axis][member] - point[axis];
            if (wraps) offset = NAMED(nearest)(offset, period[axis]);
            ((REAL *)found.offset[axis])[count] = offset;
            square += offset * offset;
        }
        ((REAL *)found.distance2)[count] = square;
        found.index[count] = contents->sort.order.items[member];
        if (carry_size)
            copy_bytes(found.carried + count * carry_size,
                       contents->carried.bytes + member * carry_size, carry_size);
        found.units[count] = contents->units.items[member];
        count += found.units[count] != search->except;
    }
    return count;
}

static size_t NAMED(find)(const struct search *search) {
    const bool wraps = search->runs.crosses_seam;
    if (search->grid->shape.dimensions == 2)
        return wraps ? NAMED(find_with)(search, 2, true) : NAMED(find_with)(search, 2, false);
    return wraps ? NAMED(find_with)(search, 3, true) : NAMED(find_with)(search, 3, false);
}
