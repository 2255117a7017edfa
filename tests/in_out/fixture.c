#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

WEFT_MODULE(Place, .fields = WEFT_FIELDS(WEFT_FIELD(Place, at)));
WEFT_MODULE(Every, .initial = &(const Every){.i32 = 7},
            .fields = WEFT_FIELDS(WEFT_FIELD(Every, flag), WEFT_FIELD(Every, i8),
                                  WEFT_FIELD(Every, i16), WEFT_FIELD(Every, i32),
                                  WEFT_FIELD(Every, i64), WEFT_FIELD(Every, u8),
                                  WEFT_FIELD(Every, u16), WEFT_FIELD(Every, u32),
                                  WEFT_FIELD(Every, u64), WEFT_FIELD(Every, f32),
                                  WEFT_FIELD(Every, f64), WEFT_FIELD_AS(Every, id, WEFT_KIND_UNIT),
                                  WEFT_FIELD(Every, name)));
WEFT_MODULE(Bond, .ends = 2,
            .fields = WEFT_FIELDS(WEFT_FIELD_AS(Bond, ends, WEFT_KIND_UNIT),
                                  WEFT_FIELD(Bond, rest)));
WEFT_MODULE(Wind, .fields = WEFT_FIELDS(WEFT_FIELD(Wind, speed), WEFT_FIELD(Wind, along)));
WEFT_TAG(Marked);
const weft_module Odd_module = {"=<Odd> & \"co\"", sizeof(float), sizeof(float),
                                .fields = WEFT_FIELDS({"it's, \\%s \u00e9", WEFT_KIND_F32, 0, 4})};

static void listen(weft_status status, const char *message, void *context) {
    struct scene *scene = context;
    const size_t size = strlen(scene->log);
    if (status == WEFT_OK) snprintf(scene->log + size, sizeof scene->log - size, "%s\n", message);
    scene->failures += status != WEFT_OK;
}

void scene_begin(struct scene *scene, unsigned threads) {
    memset(scene, 0, sizeof *scene);
    scene->world =
        weft_world_create(&(weft_world_desc){.dt = 0.25,
                                             .threads = threads,
                                             .allocator = ledger_allocator(&scene->ledger),
                                             .log = listen,
                                             .log_context = scene});
    CHECK(scene->world, "%s", weft_last_error());
}

void scene_end(struct scene *scene) {
    CHECK_OK(weft_world_validate(scene->world));
    weft_world_destroy(scene->world);
    ledger_check_empty(&scene->ledger);
}

static Every every_for(uint64_t id) {
    static const char *const names[] = {"Sun", "=1+1", "'@a",   "a,\"b\"\nc",   "",
                                        "#1",  " -x ", "Total", "\u2013\u00e9", "Flat #2"};
    Every every = {id % 2,
                   (int8_t)(-128 + (int)(id % 256)),
                   {(int16_t)(-(int)(id % 1000)), INT16_MAX},
                   INT32_MIN + (int32_t)id,
                   INT64_MIN + (int64_t)id - 1,
                   (uint8_t)id,
                   UINT16_MAX,
                   UINT32_MAX - (uint32_t)id,
                   UINT64_MAX - id + 1,
                   (float)id / 3,
                   id % 5 ? 1e-300 / (double)id : (double)id,
                   id,
                   "what follows it"};
    snprintf(every.name, sizeof every.name, "%s", names[id % COUNT_OF(names)]);
    return every;
}

static int by_height(const void *a, const void *b, void *context) {
    (void)context;
    const double ours = ((const Place *)a)->at[1], theirs = ((const Place *)b)->at[1];
    return (ours > theirs) - (ours < theirs);
}

void scene_fill(struct scene *scene, size_t count) {
    weft_world *world = scene->world;
    CHECK_OK(weft_space_set(world, &(weft_space){WEFT_TYPE(Place), WEFT_KIND_F64, 3, .low = {-2},
                                                 .high = {8, 10, 10}, .wraps = {false, true}}));
    CHECK_OK(weft_mesh_add(world, &(weft_mesh_desc){WEFT_TYPE(Wind), .nodes = {5, 4, 2}}));
    for (int i = 0; i < 5 * 4 * 2; i++) weft_mesh(world, Wind)[i] = (Wind){i / 7.0, {i, -i}};

    for (uint64_t id = 1; id <= count; id++) {
        const Place place = {{(double)id / 7, (double)(id * 7 % 10), -(double)id}};
        const float odd = (float)id / 2;
        CHECK(weft_spawn(world, WEFT_VALUE(Place, place), WEFT_VALUE(Every, every_for(id))) == id,
              "%s", weft_last_error());
        if (id % 3 == 0) CHECK_OK(weft_add(world, id, WEFT_DEFAULT(Marked)));
        if (id % 4 == 0) CHECK_OK(weft_add(world, id, (weft_value){WEFT_TYPE(Odd), &odd}));
    }
    for (uint64_t id = 1; id < count; id += 2)
        weft_spawn(world, WEFT_VALUE(Bond, {{id, id == 3 ? WEFT_NO_UNIT : id + 1}, (float)id}));
    CHECK_OK(weft_family_sort(weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Place))),
                              WEFT_TYPE(Place), by_height, NULL));
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s",
          path);
}

char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0, "cannot open %s", path);
    *size = (size_t)ftell(file);
    char *bytes = checked_calloc(*size + 1, 1);
    rewind(file);
    CHECK(fread(bytes, 1, *size, file) == *size && fclose(file) == 0, "cannot read %s", path);
    return bytes;
}

bool same_files(const char *a, const char *b) {
    size_t sizes[2];
    char *first = read_file(a, &sizes[0]), *second = read_file(b, &sizes[1]);
    const bool same = sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0;
    free(first);
    free(second);
    return same;
}
