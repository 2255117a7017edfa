/* The regions' section: how the space is cut, and each region's next id. A snapshot also has which
 * rank holds which. */
#include "section/section.h"
#include "sim/regions/cutting.h"

#include <stdio.h>
#include <string.h>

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

enum { CELLS_TEXT = 80 };

static const char *cells_text(const uint64_t cells[AXES], char text[CELLS_TEXT]) {
    if (!(cells[0] | cells[1] | cells[2])) return "none";
    snprintf(text, CELLS_TEXT, "%" PRIu64 " by %" PRIu64 " by %" PRIu64, cells[0], cells[1],
             cells[2]);
    return text;
}

static bool check_cells(const weft_world *world, struct reader *reader) {
    uint64_t own[AXES] = {0}, saved[AXES] = {0};
    for (size_t axis = 0; world->store.regions && axis < AXES; axis++)
        own[axis] = cutting_of(world)->cells.at[axis];
    for (size_t axis = 0; axis < AXES && (axis || reader_has_more(reader)); axis++)
        saved[axis] = weft__read_number(reader);
    if (!reader_ok(reader) || memcmp(saved, own, sizeof own) == 0) return reader_ok(reader);
    char texts[2][CELLS_TEXT];
    return weft__reader_check(
        reader,
        error_set(WEFT_INVALID,
                  "of regions it had %s, and the world has %s: give weft_space_set the same first",
                  cells_text(saved, texts[0]), cells_text(own, texts[1])));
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
