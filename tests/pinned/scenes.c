#include "scenes.h"

#include "harness/check.h"

typedef uint64_t Trace; /* all that a unit has seen, in order */
typedef uint64_t Letter;
typedef float Sum;
typedef struct Point {
    float x, y;
} Point;
typedef struct Place {
    double x, y, z;
} Place;
typedef struct Bulk {
    char bytes[200];
} Bulk;
typedef struct Histogram {
    float bins[4096];
} Histogram;

static void add_sums(void *total, const void *part) {
    *(Sum *)total += *(const Sum *)part;
}

static void add_histograms(void *total, const void *part) {
    for (size_t i = 0; i < COUNT_OF(((Histogram *)total)->bins); i++)
        ((Histogram *)total)->bins[i] += ((const Histogram *)part)->bins[i];
}

WEFT_STATIC_MODULE(Trace);
WEFT_STATIC_MODULE(Letter);
WEFT_STATIC_MODULE(Point);
WEFT_STATIC_MODULE(Place);
WEFT_STATIC_MODULE(Bulk);
WEFT_STATIC_MODULE(Sum, .combine = add_sums);
WEFT_STATIC_MODULE(Histogram, .combine = add_histograms);
WEFT_STATIC_TAG(Marked);
WEFT_STATIC_TAG(Flat);
WEFT_STATIC_TAG(Deep);

#define ADD_SYSTEM(world, function, ...) \
    CHECK_OK(weft_system_add(            \
        world, &(weft_system_desc){.name = #function, .run = function, __VA_ARGS__}))

static void remember(Trace *trace, uint64_t number) {
    *trace = *trace * 1000003 + number;
}

static uint64_t draw(const weft_chunk *chunk, size_t row, uint64_t bound) {
    weft_rng rng = weft_rng_for(chunk, chunk->units[row]);
    return weft_rng_below(&rng, bound);
}

/* Tables of narrow and wide rows, from a part of a chunk to several blocks. */
static void spawn_tables(weft_world *world) {
    weft_spawn_many(world, 20000, WEFT_DEFAULT(Trace));
    weft_spawn_many(world, 5000, WEFT_DEFAULT(Trace), WEFT_DEFAULT(Bulk));
    weft_spawn_many(world, 1500, WEFT_DEFAULT(Trace), WEFT_DEFAULT(Letter));
    weft_spawn_many(world, 300, WEFT_DEFAULT(Trace), WEFT_DEFAULT(Marked));
}

static void note_cut(weft_chunk *chunk) {
    remember(weft_write(chunk, Trace), chunk->first + chunk->count);
}

static void note_coarse_cut(weft_chunk *chunk) {
    note_cut(chunk);
}

void build_cuts(weft_world *world) {
    spawn_tables(world);
    ADD_SYSTEM(world, note_cut, .node = WEFT_NODE(WEFT_WRITES(Trace)));
    ADD_SYSTEM(world, note_coarse_cut, .node = WEFT_NODE(WEFT_WRITES(Trace)), .grain = 100000);
}

static void live(weft_chunk *chunk) {
    Trace *traces = weft_write(chunk, Trace);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_unit unit = chunk->units[i];
        switch (draw(chunk, i, 16)) {
        case 0: remember(&traces[i], weft_cmd_spawn(chunk, WEFT_VALUE(Trace, unit))); break;
        case 1: weft_cmd_destroy(chunk, unit); break;
        case 2: weft_cmd_add(chunk, unit, WEFT_DEFAULT(Marked)); break;
        case 3: weft_cmd_remove(chunk, unit - 1, WEFT_TYPE(Marked)); break;
        case 4: weft_cmd_rename(chunk, unit, (char[]){(char)('a' + unit % 26), '\0'}); break;
        default: break;
        }
    }
}

static void spawn_for_newcomers(weft_chunk *chunk) {
    weft_cmd_spawn(chunk, WEFT_VALUE(Letter, chunk->units[0] + chunk->first));
}

void build_spawns(weft_world *world) {
    spawn_tables(world);
    ADD_SYSTEM(world, live, .node = WEFT_NODE(WEFT_WRITES(Trace)), .spawns = true);
    weft_family *marked = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Marked)));
    weft_observer_add(marked, &(weft_observer_desc){.entered = spawn_for_newcomers});
}

static void write_letters(weft_chunk *chunk) {
    const Trace *traces = weft_read(chunk, Trace);
    for (size_t i = 0; i < chunk->count; i++)
        weft_send(chunk, draw(chunk, i, 3000), WEFT_VALUE(Letter, traces[i] + chunk->units[i]));
}

static void read_letters(weft_chunk *chunk) {
    Trace *traces = weft_write(chunk, Trace);
    for (size_t i = 0; i < chunk->count; i++) {
        size_t count;
        const Letter *letters = weft_inbox(chunk, chunk->units[i], Letter, &count);
        for (size_t k = 0; k < count; k++) remember(&traces[i], letters[k]);
    }
}

void build_messages(weft_world *world) {
    weft_spawn_many(world, 6000, WEFT_DEFAULT(Trace));
    ADD_SYSTEM(world, write_letters, .node = WEFT_NODE(WEFT_READS(Trace)));
    ADD_SYSTEM(world, read_letters, .node = WEFT_NODE(WEFT_WRITES(Trace), WEFT_RECEIVES(Letter)),
               .every = 2);
}

static void change_states(weft_chunk *chunk) {
    static const char *const states[] = {NULL, "calm", "wild"};
    for (size_t i = 0; i < chunk->count; i++) {
        const uint64_t choice = draw(chunk, i, 9);
        if (choice < COUNT_OF(states)) weft_cmd_state(chunk, chunk->units[i], states[choice]);
    }
}

static void change_shift(weft_world *world, void *context) {
    (void)context;
    CHECK_OK(weft_world_state_set(world, weft_world_stats(world).frames % 3 ? "day" : "night"));
}

void build_states(weft_world *world) {
    weft_spawn_many(world, 6000, WEFT_DEFAULT(Trace));
    CHECK_OK(weft_state_add(world, "calm", WEFT_VALUE(Letter, 1)));
    CHECK_OK(weft_state_add(world, "wild", WEFT_VALUE(Letter, 2), WEFT_DEFAULT(Marked)));
    ADD_SYSTEM(world, change_states, .node = WEFT_NODE(WEFT_WITH(Trace)));
    ADD_SYSTEM(world, note_cut, .node = WEFT_NODE(WEFT_WRITES(Trace)));
    CHECK_OK(weft_world_state_add(world, "day", (const char *[]){"note_cut"}, 1));
    CHECK_OK(weft_world_state_add(world, "night", NULL, 0));
    CHECK_OK(weft_system_add(
        world, &(weft_system_desc){.name = "change_shift", .exclusive = change_shift}));
}

static void repel(weft_chunk *chunk) {
    Point *points = weft_write(chunk, Point);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_neighbours near =
            weft_near(chunk, WEFT_TYPE(Flat), &points[i], 1, chunk->units[i]);
        for (size_t k = 0; k < near.count; k++) {
            points[i].x -= ((const float *)near.offset[0])[k] / 64;
            points[i].y -= ((const float *)near.offset[1])[k] / 64;
        }
    }
}

static void meet(weft_chunk *chunk) {
    const Place *places = weft_read(chunk, Place);
    Trace *traces = weft_write(chunk, Trace);
    for (size_t i = 0; i < chunk->count; i++) {
        const weft_neighbours near = weft_near(chunk, WEFT_TYPE(Deep), &places[i], 2, WEFT_NO_UNIT);
        for (size_t k = 0; k < near.count; k++)
            remember(&traces[i], near.index[k] + ((const Trace *)near.carried)[k]);
    }
}

static void sort_rows(weft_world *world, void *context) {
    (void)context;
    CHECK_OK(weft_grid_sort(world, WEFT_TYPE(Flat)));
}

/* One grid has a key for each cell. The other's members are so far apart that it hashes them. */
void build_grids(weft_world *world) {
    weft_rng rng = weft_rng_seeded(1, 2);
    for (int i = 0; i < 3000; i++) {
        double numbers[5];
        for (size_t k = 0; k < COUNT_OF(numbers); k++) numbers[k] = 30 * weft_rng_uniform(&rng);
        weft_spawn(world, WEFT_VALUE(Point, {(float)numbers[0], (float)numbers[1]}),
                   WEFT_VALUE(Place, {numbers[2], numbers[3], numbers[4] + i % 2 * 1e6}),
                   WEFT_DEFAULT(Trace));
    }
    CHECK_OK(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Flat),
                                                    .position = WEFT_TYPE(Point),
                                                    .kind = WEFT_KIND_F32,
                                                    .dimensions = 2,
                                                    .radius = 1,
                                                    .period = {30, 0}}));
    CHECK_OK(weft_grid_add(world, &(weft_grid_desc){.grid = WEFT_TYPE(Deep),
                                                    .position = WEFT_TYPE(Place),
                                                    .kind = WEFT_KIND_F64,
                                                    .dimensions = 3,
                                                    .carry = WEFT_TYPE(Trace),
                                                    .radius = 2}));
    ADD_SYSTEM(world, repel, .node = WEFT_NODE(WEFT_WRITES(Point), WEFT_NEAR(Flat)));
    ADD_SYSTEM(world, meet,
               .node = WEFT_NODE(WEFT_READS(Place), WEFT_WRITES(Trace), WEFT_NEAR(Deep)));
    CHECK_OK(weft_system_add(
        world, &(weft_system_desc){.name = "sort_rows", .exclusive = sort_rows, .every = 5}));
}

static void sum_up(weft_chunk *chunk) {
    Sum *sum = weft_partial(chunk, Sum);
    for (size_t i = 0; i < chunk->count; i++) *sum += 1 / (float)(1 + draw(chunk, i, 1000));
}

static void count_up(weft_chunk *chunk) {
    Histogram *histogram = weft_partial(chunk, Histogram);
    for (size_t i = 0; i < chunk->count; i++)
        histogram->bins[i % 7] += 1 / (float)(1 + draw(chunk, i, 1000));
}

void build_sums(weft_world *world) {
    spawn_tables(world);
    ADD_SYSTEM(world, sum_up, .node = WEFT_NODE(WEFT_WITH(Trace), WEFT_REDUCES(Sum)));
    ADD_SYSTEM(world, count_up, .node = WEFT_NODE(WEFT_WITH(Trace), WEFT_REDUCES(Histogram)));
}
