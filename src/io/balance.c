/* Giving regions to other ranks, by the time that they have taken. It can change no result, so this
 * is the one decision that follows the clock. A region's units migrate as any others do, and what
 * else it has is handed over by the sections that can adopt it. */
#include "io/sections.h"

#include "sim/regions/cutting.h"

enum { FIRST_PERIOD = 4, LONGEST_PERIOD = 256 }; /* frames from one look to the next */

/* The busiest rank must be this much over the mean, and expect to gain half of that. */
#define IMBALANCE 0.1

struct parcel_writer {
    struct writer writer;
    struct ranks *ranks;
    uint32_t to;
};

struct parcel_reader {
    struct reader reader;
    const struct types *types;
    const char *next;
};

static void put_bytes(weft_sink *sink, const void *bytes, size_t size) {
    const struct parcel_writer *sending = CONTAINER_OF(sink, struct parcel_writer, writer.sink);
    weft__parcel_put(sending->ranks, sending->to, bytes, size);
}

static void put_module(struct writer *writer, const weft_module *module) {
    write_number(writer, types_find(writer->types, module)->key);
}

/* They own nothing. */
static void put_values(struct writer *writer, const struct sequence *values) {
    EACH_RUN(run, values) put_bytes(&writer->sink, run.bytes, run.count * values->module->size);
}

static void take_bytes(struct reader *reader, void *to, size_t size) {
    struct parcel_reader *taking = CONTAINER_OF(reader, struct parcel_reader, reader);
    memcpy(to, taking->next, size);
    taking->next += size;
}

static struct saved_module take_module(struct reader *reader) {
    const struct type *type = types_find_key(
        CONTAINER_OF(reader, struct parcel_reader, reader)->types, weft__read_number(reader));
    return weft__reader_expect(reader, type, "another rank has a module that this one lacks") &&
                   type
               ? (struct saved_module){type->module, .size = type->module->size}
               : (struct saved_module){0};
}

static void take_values(struct reader *reader, const struct saved_module *saved,
                        const struct sequence *to) {
    EACH_RUN(run, to) weft__read_bytes(reader, run.bytes, run.count * saved->size);
}

static void ignore_notice(struct reader *reader, const char *message) {
    (void)reader, (void)message;
}

/* A round that prepares one section for the regions that come. */
static weft_status hand_over(weft_world *world, const struct section *section, void *staged) {
    static const struct reader_source source = {take_bytes, take_module, take_values,
                                                .notice = ignore_notice};
    struct ranks *ranks = &world->ranks;
    const struct regions *regions = world->store.regions;
    for (uint32_t region = regions->first; region < regions->end; region++) {
        struct parcel_writer sending = {{{put_bytes},
                                         &world->store.types,
                                         put_module,
                                         put_values,
                                         .part = {REGION_PART, region}},
                                        ranks,
                                        weft__rank_by_cuts(regions, regions->next_cuts, region)};
        if (sending.to != ranks->own) section->write(world, &sending.writer);
    }
    weft_status status = weft__ranks_exchange(ranks, section->tag, NULL);
    for (size_t i = 0; status == WEFT_OK && i < ranks->senders.count; i++) {
        const struct reading reading = ranks_reading(ranks, i);
        struct parcel_reader taking = {
            {&source, .left = (size_t)(reading.end - reading.next), .end_region = regions->count},
            &world->store.types,
            reading.next};
        section->prepare(world, &taking.reader, staged);
        status = taking.reader.status;
    }
    return status;
}

/* A round that tells the new holders each region's next id. Only they will use it. */
static weft_status hand_over_counters(struct ranks *ranks, struct regions *regions) {
    for (uint32_t region = regions->first; region < regions->end; region++)
        parcel_put_number(ranks, weft__rank_by_cuts(regions, regions->next_cuts, region),
                          regions->all[region].next_unit);
    if (weft__ranks_exchange(ranks, "hand over ids", NULL) != WEFT_OK) return weft_last_status();
    WHILE_ARRIVED(reading, ranks) {
        const weft_unit next = reading_number(&reading);
        regions->all[weft__birth_region(regions, next)].next_unit = next;
    }
    return WEFT_OK;
}

static weft_status hand_over_units(weft_world *world, struct cutting *cutting) {
    const struct regions *regions = &cutting->regions;
    const struct table_list *tables = store_occupied(&world->store);
    cutting->moves.count = 0;
    for (size_t i = 0; i < tables->occupied.count; i++) {
        const struct table *table = tables->occupied.items[i].table;
        if (weft__rank_by_cuts(regions, regions->next_cuts, table->region) == world->ranks.own)
            continue;
        if (!array_reserve(&world->heap, &cutting->moves, cutting->moves.count + table->count))
            return WEFT_NO_MEMORY;
        for (size_t row = 0; row < table->count; row++)
            array_push(&cutting->moves,
                       ((struct move){*table_units(table, row), table->region, table->region}));
    }
    return weft__migrate(world, cutting->moves.items, cutting->moves.count, regions->next_cuts);
}

/* Prepares the sections from `index` on, and the units last, since they are committed at once. */
static weft_status change_cuts(weft_world *world, size_t index) {
    struct cutting *cutting = cutting_of(world);
    while (index < weft__section_count && !weft__sections[index]->adopt) index++;
    if (index == weft__section_count) {
        if (hand_over_counters(&world->ranks, &cutting->regions) != WEFT_OK ||
            hand_over_units(world, cutting) != WEFT_OK)
            return weft_last_status();
        weft__regions_take_cuts(&cutting->regions);
        return WEFT_OK;
    }
    const struct section *section = weft__sections[index];
    void *staged = weft__heap_allocate(&world->heap, section->staged_size);
    if (!staged) return WEFT_NO_MEMORY;
    weft_status status = hand_over(world, section, staged);
    if (status == WEFT_OK) status = change_cuts(world, index + 1);
    if (status == WEFT_OK) section->adopt(world, staged);
    section->release(world, staged);
    weft__heap_release(&world->heap, staged, section->staged_size);
    return status;
}

/* The time of each region's systems, and of the rank's other work in proportion to its units. */
static void weigh_regions(const weft_world *world, const struct cutting *cutting,
                          uint64_t *weights) {
    const struct regions *regions = &cutting->regions;
    const double threads = world->workers.threads,
                 units = (double)max_size(store_unit_count(&world->store), 1);
    double rest = (double)cutting->balancing.busy;
    for (uint32_t region = regions->first; region < regions->end; region++)
        rest -= (double)regions->all[region].nanoseconds / threads;
    for (uint32_t region = regions->first; region < regions->end; region++) {
        const size_t rows = weft__table_list_of_region(store_occupied(&world->store), region).rows;
        weights[region] = (uint64_t)((double)regions->all[region].nanoseconds / threads +
                                     fmax(rest, 0) * (double)rows / units);
    }
}

static uint64_t heaviest_rank(const struct regions *regions, const uint32_t *cuts,
                              const uint64_t *weights) {
    uint64_t heaviest = 0;
    for (uint32_t rank = 0; rank < regions->ranks->count; rank++) {
        uint64_t weight = 0;
        for (uint32_t region = cuts[rank]; region < cuts[rank + 1]; region++)
            weight += weights[region];
        heaviest = max_size(heaviest, weight);
    }
    return heaviest;
}

/* Rounds that plan the next cuts, and say whether they are worth making. */
static weft_status plan(weft_world *world, struct cutting *cutting, bool at_random, bool *worth) {
    struct regions *regions = &cutting->regions;
    uint64_t *weights = weft__heap_allocate(&world->heap, regions->count * sizeof *weights);
    const weft_status status =
        weft__ranks_agree(&world->ranks, weights ? WEFT_OK : WEFT_NO_MEMORY, "weigh regions", NULL);
    if (status == WEFT_OK && weights) {
        weigh_regions(world, cutting, weights);
        weft__ranks_sum(&world->ranks, weights, regions->count);
        for (uint32_t region = 0; at_random && region < regions->count; region++)
            weights[region] = UINT64_C(1) << mix64(weights[region] + region) % 8;
        weft__regions_plan_cuts(regions, weights);
        *worth = at_random ||
                 (double)heaviest_rank(regions, regions->next_cuts, weights) <
                     (1 - IMBALANCE / 2) * (double)heaviest_rank(regions, regions->cuts, weights);
    }
    weft__heap_release(&world->heap, weights, regions->count * sizeof *weights);
    return status;
}

static weft_status look(weft_world *world, struct cutting *cutting, bool *at_random) {
    bool worth = false;
    const uint64_t busy = cutting->balancing.busy;
    struct tally all = {.sums = {busy, world->workers.chaotic}, .maxima = {busy}};
    weft_status status = weft__ranks_agree(&world->ranks, WEFT_OK, "compare times", &all);
    const bool uneven =
        (double)all.maxima[0] * world->ranks.count > (1 + IMBALANCE) * (double)all.sums[0];
    *at_random = all.sums[1];
    if (status == WEFT_OK && (uneven || *at_random))
        status = plan(world, cutting, *at_random, &worth);
    if (status != WEFT_OK || !worth) return status;

    weft__world_begin_callbacks(world); /* for hooks */
    status = change_cuts(world, 0);
    weft__world_end_callbacks(world);
    weft__cutting_trim(&world->heap, cutting);
    weft__ranks_trim(&world->ranks);

    return status;
}

void weft__balance_note(weft_world *world, uint64_t nanoseconds) {
    cutting_of(world)->balancing.frames++;
    cutting_of(world)->balancing.busy += nanoseconds;
}

/* Looks grow rarer, so that noise in the times costs little. In chaos mode it cuts at random,
 * often. */
weft_status weft__balance_ranks(weft_world *world) {
    struct cutting *cutting = cutting_of(world);
    struct balancing *balancing = &cutting->balancing;
    if (balancing->frames < max_size(balancing->period, 2)) return WEFT_OK;

    bool at_random = false;
    const weft_status status = look(world, cutting, &at_random);
    const uint64_t period = min_size(max_size(2 * balancing->period, FIRST_PERIOD), LONGEST_PERIOD);
    *balancing = (struct balancing){.period = at_random || status != WEFT_OK ? 0 : period};
    for (uint32_t region = cutting->regions.first; region < cutting->regions.end; region++)
        cutting->regions.all[region].nanoseconds = 0;
    return status;
}
