/* Time, and the counters that ids and random numbers come from. */
#include "section/difference.h"
#include "world/sections.h"

#include <math.h>

struct staged_time {
    uint64_t frame, seed, drawing_walks;
    double dt;
    struct time_origin origin;
    weft_unit next_unit;
    struct map run_counts;
};

static void hash(const weft_world *world, struct writer *writer) {
    write_number(writer, world->runner.now.frame);
    write_number(writer, world->store.next_unit);
}

/* The entry with the least key above `last`'s. NULL is before the first, and after the last. */
static const struct map_entry *next_by_key(const struct map *map, const struct map_entry *last) {
    const struct map_entry *next = NULL;
    for (size_t i = 0; i < map->capacity; i++) {
        const struct map_entry *entry = &map->entries[i];
        if (entry->value && (!last || entry->key > last->key) && (!next || entry->key < next->key))
            next = entry;
    }
    return next;
}

/* The map's order follows its past, which a file with regions must not show. There are few. */
static void write_run_counts(const struct map *counts, struct writer *writer) {
    const bool in_order = writer->part.kind == COMMON_PART;
    const struct map_entry *entry = NULL;
    write_number(writer, counts->count);
    for (size_t i = 0; i < (in_order ? counts->count : counts->capacity); i++) {
        entry = in_order ? next_by_key(counts, entry) : &counts->entries[i];
        if (!entry || !entry->value) continue;
        write_number(writer, entry->key);
        write_number(writer, entry->value);
    }
}

static void write_all(const weft_world *world, struct writer *writer) {
    const struct runner *runner = &world->runner;
    write_number(writer, runner->now.frame);
    write_real(writer, runner->now.dt);
    write_number(writer, runner->seed);
    write_number(writer, world->store.next_unit);
    write_run_counts(&runner->run_counts, writer);
    write_number(writer, runner->drawing_walks);
    if (runner->origin.frame == 0) return;
    write_number(writer, runner->origin.frame);
    write_real(writer, runner->origin.time);
    write_real(writer, runner->origin.error);
}

static bool numbers_differ(FILE *out, const char *what, uint64_t a, uint64_t b) {
    return a != b && weft__say_text(out, "%s: %" PRIu64 " against %" PRIu64 "\n", what, a, b);
}

static bool differs(const weft_world *a, const weft_world *b, FILE *out) {
    return numbers_differ(out, "the frame", a->runner.now.frame, b->runner.now.frame) ||
           numbers_differ(out, "the next id", a->store.next_unit, b->store.next_unit);
}

static void read_run_counts(struct heap *heap, struct reader *reader, struct map *counts) {
    size_t count = weft__read_count(reader, sizeof(struct map_entry));
    weft__reader_need(reader, weft__map_reserve(heap, counts, count));
    for (; count && reader_ok(reader); count--) {
        const uint64_t key = weft__read_number(reader);
        const uint64_t runs = weft__read_number(reader);
        if (weft__reader_expect(reader, runs > 0 && runs < LAST_UNIT,
                                "a count of runs is out of range"))
            weft__map_replace(counts, key, runs);
    }
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    struct staged_time *staged = context;
    staged->frame = weft__read_number(reader);
    staged->dt = weft__read_real(reader);
    staged->seed = weft__read_number(reader);
    staged->next_unit = weft__read_number(reader);
    reader->next_unit = staged->next_unit;
    weft__reader_expect(reader, isfinite(staged->dt) && staged->dt > 0,
                        "dt is not a positive number");
    weft__reader_expect(reader, staged->next_unit > 0 && staged->next_unit < 2 * LAST_UNIT,
                        "the next id is out of range");
    read_run_counts(&world->heap, reader, &staged->run_counts);
    if (!reader_has_more(reader)) return; /* version 1 ends here */
    staged->drawing_walks = weft__read_number(reader);
    if (!reader_has_more(reader)) return; /* dt has never changed */
    staged->origin.frame = weft__read_number(reader);
    staged->origin.time = weft__read_real(reader);
    staged->origin.error = weft__read_real(reader);
    weft__reader_expect(reader,
                        staged->origin.frame <= staged->frame &&
                            isfinite(staged->origin.time + staged->origin.error),
                        "the time is out of range");
}

static void commit(weft_world *world, void *context) {
    struct staged_time *staged = context;
    struct runner *runner = &world->runner;
    runner->origin = staged->origin;
    weft__runner_set_time(runner, staged->frame, staged->dt);
    runner->seed = staged->seed;
    runner->drawing_walks = staged->drawing_walks;
    SWAP(struct map, runner->run_counts, staged->run_counts);
    world->store.next_unit = staged->next_unit;
}

static void release(weft_world *world, void *context) {
    weft__map_free(&world->heap, &((struct staged_time *)context)->run_counts);
}

const struct section weft__time_section = {
    "time", write_all,         hash, differs, sizeof(struct staged_time), prepare,
    commit, .release = release};
