/* The regions' section: how the space is cut, and each region's next id. A snapshot also has which
 * rank holds which. */
#include "section/section.h"
#include "sim/regions/cutting.h"

typedef ARRAY(weft_unit) staged_ids; /* of the regions from the reader's first on */

static void write_regions(const weft_world *world, struct writer *writer) {
    const struct regions *regions = world->store.regions;
    if (!regions) return;
    for (size_t axis = 0; writes_common_part(writer) && axis < AXES; axis++)
        write_number(writer, cutting_of(world)->cells.at[axis]);
    if (writer->is_snapshot) {
        write_number(writer, (uint64_t)world->ranks.own << 32 | world->ranks.count);
        writer->sink.write(&writer->sink, regions->cuts,
                           (world->ranks.count + 1) * sizeof *regions->cuts);
    }
    const struct region_range range = regions_to_write(writer, &world->store);
    for (uint32_t region = range.first; region < range.end; region++)
        write_number(writer, regions->all[region].next_unit);
}

static bool check_cells(const weft_world *world, struct reader *reader) {
    const struct cell own = world->store.regions ? cutting_of(world)->cells : (struct cell){{0}};
    uint64_t saved[AXES] = {0};
    for (size_t axis = 0; axis < AXES && (axis || reader_has_more(reader)); axis++)
        saved[axis] = weft__read_number(reader);
    if (saved[0] == own.at[0] && saved[1] == own.at[1] && saved[2] == own.at[2])
        return reader_ok(reader);
    return reader_ok(reader) &&
           weft__reader_check(
               reader,
               error_set(
                   WEFT_INVALID,
                   "it had %" PRIu64 " by %" PRIu64 " by %" PRIu64
                   " regions, and the world has %u by %u by %u: give weft_space_set the same first",
                   saved[0], saved[1], saved[2], own.at[0], own.at[1], own.at[2]));
}

static void read_cuts(const weft_world *world, struct reader *reader) {
    if (weft__read_number(reader) == ((uint64_t)world->ranks.own << 32 | world->ranks.count))
        weft__read_bytes(reader, world->store.regions->next_cuts,
                         (world->ranks.count + 1) * sizeof(uint32_t));
    else
        weft__reader_check(
            reader,
            error_set(
                WEFT_INVALID,
                "the snapshot is another rank's, or of another number of ranks: use a checkpoint"));
}

/* A checkpoint's loader has chosen the next cuts. */
static void prepare(weft_world *world, struct reader *reader, void *context) {
    staged_ids *next_units = context;
    const struct regions *regions = world->store.regions;
    if (!check_cells(world, reader) || !regions) return;
    if (reader_is_snapshot(reader)) read_cuts(world, reader);
    reader->first_region = regions->next_cuts[world->ranks.own];
    reader->end_region = regions->next_cuts[world->ranks.own + 1];
    if (!reader_ok(reader) ||
        !weft__reader_need(reader, array_reserve(&world->heap, next_units,
                                                 reader->end_region - reader->first_region)))
        return;
    for (uint32_t region = reader->first_region; region < reader->end_region && reader_ok(reader);
         region++) {
        const weft_unit next = weft__read_number(reader);
        weft__reader_expect(reader, next >> COUNT_BITS == region + 1,
                            "a region's next id is out of range");
        array_push(next_units, next);
    }
    reader->next_in_region = next_units->items;
}

static void commit(weft_world *world, void *context) {
    const staged_ids *next_units = context;
    struct regions *regions = world->store.regions;
    if (!regions) return;
    weft__regions_take_cuts(regions);
    for (size_t i = 0; i < next_units->count; i++)
        regions->all[regions->first + i].next_unit = next_units->items[i];
    weft__regions_forget_places(world);
}

static void release(weft_world *world, void *next_units) {
    array_free(&world->heap, (staged_ids *)next_units);
}

const struct section weft__regions_section = {
    "regions", write_regions, write_regions,   NULL, sizeof(staged_ids), prepare,
    commit,    release,       .regional = true};
