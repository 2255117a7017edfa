/* Describing the members that a search has found. search.c includes this once for each kind, with
 * REAL as the type, and NAMED(name) as that kind's name for something. */

/* The nearest image. An open axis has a period of 0, so it is left as it is. */
static ALWAYS_INLINE REAL NAMED(nearest)(REAL offset, REAL period) {
    const REAL half = period / 2;
    return offset - (offset > half ? period : 0) + (offset < -half ? period : 0);
}

/* `dimensions` and `wraps` are constants, so each combination gets a loop of its own. Whatever the
 * loop reads is copied first, as the compiler cannot tell that it does not also write it. */
static ALWAYS_INLINE size_t NAMED(describe_with)(const struct search *search, size_t hits,
                                                 size_t dimensions, bool wraps) {
    const struct grid_contents *contents = &search->grid->contents;
    const REAL *coordinates[AXES];
    REAL point[AXES], period[AXES];
    for (size_t axis = 0; axis < dimensions; axis++) {
        coordinates[axis] = (const REAL *)(const void *)contents->coordinates[axis].items;
        point[axis] = (REAL)search->point[axis];
        period[axis] = (REAL)search->grid->shape.period[axis];
    }
    const struct found found = search->found;
    const weft_unit *units = contents->units.items, except = search->except;
    const uint32_t *order = contents->sort.order.items;
    const char *carried = contents->carried.bytes;
    const size_t carry_size = grid_carry_size(search->grid);
    size_t count = 0;
    for (size_t hit = 0; hit < hits; hit++) {
        const size_t member = found.index[hit];
        if (units[member] == except) continue;
        if (wraps && sizeof(REAL) < 8 && !is_truly_near(search, member)) continue;
        REAL square = 0;
        for (size_t axis = 0; axis < dimensions; axis++) {
            REAL offset = coordinates[axis][member] - point[axis];
            if (wraps) offset = NAMED(nearest)(offset, period[axis]);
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

static size_t NAMED(describe)(const struct search *search, size_t hits) {
    const bool wraps = search->crosses_seam;
    if (search->grid->shape.dimensions == 2)
        return wraps ? NAMED(describe_with)(search, hits, 2, true)
                     : NAMED(describe_with)(search, hits, 2, false);
    return wraps ? NAMED(describe_with)(search, hits, 3, true)
                 : NAMED(describe_with)(search, hits, 3, false);
}
