/* Module types: their fields, sizes, alignments and identity. */
#include "support/files.h"
#include "support/fixture.h"
#include "support/plug_in.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

WORLD_SUITE(modules);

typedef struct Every {
    bool flag;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64, triple[3];
    char text[5];
} Every;

#define check_field(member, expected, items)                    \
    check_field_at(HERE, (weft_field)WEFT_FIELD(Every, member), \
                   (weft_field){#member, expected, offsetof(Every, member), items})

static void check_field_at(const char *place, weft_field field, weft_field expected) {
    text_at(place, field.name, expected.name);
    equal_at(place, field.kind, expected.kind);
    equal_at(place, (int64_t)field.offset, (int64_t)expected.offset);
    equal_at(place, (int64_t)field.size, (int64_t)(expected.size * weft_kind_size(field.kind)));
}

Test(modules, a_field_works_out_its_kind) {
    check_field(flag, WEFT_KIND_BOOL, 1);
    check_field(i8, WEFT_KIND_I8, 1);
    check_field(i16, WEFT_KIND_I16, 1);
    check_field(i32, WEFT_KIND_I32, 1);
    check_field(i64, WEFT_KIND_I64, 1);
    check_field(u8, WEFT_KIND_U8, 1);
    check_field(u16, WEFT_KIND_U16, 1);
    check_field(u32, WEFT_KIND_U32, 1);
    check_field(u64, WEFT_KIND_U64, 1);
    check_field(f32, WEFT_KIND_F32, 1);
    check_field(f64, WEFT_KIND_F64, 1);
    check_field(triple, WEFT_KIND_F64, 3);
    check_field(text, WEFT_KIND_TEXT, 5);
    check_eq(weft_kind_size(WEFT_KIND_UNIT), sizeof(weft_unit));
    check(weft_kind_size((weft_kind)0) == 0 && weft_kind_size((weft_kind)99) == 0);
}

#define check_bad_type(status, word, ...) \
    check_refused(weft_world_learn(world, &(weft_module){__VA_ARGS__}), status, word)

Test(modules, a_bad_type_is_refused_by_name) {
    check_refused(weft_world_learn(world, NULL), WEFT_INVALID, "NULL");
    check_bad_type(WEFT_INVALID, "name", .size = 4, .align = 4);
    check_bad_type(WEFT_INVALID, "name", .name = "");
    check_bad_type(WEFT_LIMIT, "255", .name = name_of_length(256));
    check_bad_type(WEFT_INVALID, "Odd", .name = "Odd", .size = 6, .align = 3);
    check_bad_type(WEFT_INVALID, "Ragged", .name = "Ragged", .size = 6, .align = 4);
    check_bad_type(WEFT_LIMIT, "Wide", .name = "Wide", .size = 8192, .align = 8192);
    check_bad_type(WEFT_LIMIT, "Vast", .name = "Vast", .size = WEFT_MAX_MODULE_SIZE + 1,
                   .align = 1);
    check_bad_type(WEFT_LIMIT, "Vast", .name = "Vast", .size = SIZE_MAX, .align = 1);
    check_bad_type(WEFT_INVALID, "load", .name = "Mute", .save = Box_module.save);
    check_bad_type(WEFT_INVALID, "start", .name = "Still", .start_desc = SYSTEM(.every = 2));
    check_eq(weft_world_modules(world, NULL, 0), 0);
}

#define check_bad_fields(...)                                                                  \
    check_refused(weft_world_learn(world, &(weft_module){.name = "Thing",                      \
                                                         .size = 8,                            \
                                                         .align = 4,                           \
                                                         .fields = WEFT_FIELDS(__VA_ARGS__)}), \
                  WEFT_INVALID, "Thing", "odd")

Test(modules, a_bad_field_is_refused_by_name) {
    check_bad_fields({"odd", WEFT_KIND_F32, 8, 4});
    check_bad_fields({"odd", WEFT_KIND_F32, SIZE_MAX - 3, 8});
    check_bad_fields({"odd", WEFT_KIND_F32, 0, 6});
    check_bad_fields({"odd", WEFT_KIND_F32, 0, 0});
    check_bad_fields({"odd", (weft_kind)99, 0, 4});
    check_bad_fields({"odd", WEFT_KIND_F32, 0, 4}, {"odd", WEFT_KIND_F32, 4, 4});
}

Test(modules, a_plug_in_shares_its_hosts_types_and_may_not_repeat_a_name) {
    void *library = dlopen(PLUG_IN, RTLD_NOW);
    check(library);
    const struct plug_in *plug_in = dlsym(library, "plug_in");
    check(plug_in);
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Count, 21), WEFT_DEFAULT(Position));
    check_ok(weft_system_add(world, plug_in->double_counts));
    step(1);
    check_eq(value_of(unit, Count), 42);
    const weft_value twin = {plug_in->own_position, NULL};
    check_refused(weft_set(world, unit, twin), WEFT_DUPLICATE, "Position");
    check_refused(weft_spawn(world, twin), WEFT_DUPLICATE, "Position");
    check_refused(weft_resource_set(world, twin), WEFT_DUPLICATE, "Position");
    check(!weft_has(world, unit, twin.module));
    open_world(.name = "another");
    check(weft_spawn(world, twin));
}

/* A type under test, and a value of it. */
struct sample {
    weft_module type;
    weft_value value;
};

static void check_value(const struct sample *sample, const unsigned char *bytes) {
    check(bytes && (uintptr_t)bytes % sample->type.align == 0);
    check(memcmp(bytes, sample->value.data, sample->type.size) == 0);
}

static void check_members(const struct sample *sample, size_t expected) {
    weft_family *family = family_of({&sample->type, WEFT_ACCESS_READ});
    check_eq(weft_family_count(family), expected);
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);)
        for (size_t i = 0; i < chunk.count; i++)
            check_value(sample, weft_peek_raw(world, chunk.units[i], &sample->type));
}

static void move_and_multiply(weft_chunk *chunk) {
    const struct sample *sample = chunk->context;
    const unsigned char *column = weft_read_raw(chunk, &sample->type);
    for (size_t i = 0; i < chunk->count; i++) {
        check_value(sample, column + i * sample->type.size);
        weft_cmd_add(chunk, chunk->units[i], WEFT_DEFAULT(Red));
        weft_cmd_set(chunk, chunk->units[i], sample->value);
        weft_cmd_spawn(chunk, WEFT_DEFAULT(Count), sample->value);
    }
}

/* Takes a type through growth, moves, commands, a resource and a checkpoint. */
static void exercise(size_t size, size_t align, size_t count) {
    struct sample sample = {.type = {.name = "Sample", .size = size, .align = align}};
    unsigned char *bytes = aligned_alloc(align, size);
    check(bytes);
    for (size_t i = 0; i < size; i++) bytes[i] = (unsigned char)(i % 251 + 1);
    sample.value = (weft_value){&sample.type, bytes};

    open_world(.name = "sample");
    for (size_t i = 0; i < count; i++)
        check_ok(weft_add(world, weft_spawn(world, WEFT_DEFAULT(Position)), sample.value));
    check_ok(weft_resource_set(world, sample.value));
    check_ok(run_once(.node = WEFT_NODE({&sample.type, WEFT_ACCESS_READ}), .run = move_and_multiply,
                      .context = &sample, .spawns = true));
    check_members(&sample, 2 * count);
    check_ok(weft_save(world, test_path("sample")));
    check_ok(weft_destroy_all(world));
    check_ok(weft_load(world, test_path("sample"), NULL));
    check_members(&sample, 2 * count);
    check_value(&sample, weft_resource_raw(world, &sample.type));
    close_world();
    free(bytes);
}

Test(modules, over_aligned_values_stay_aligned) {
    const size_t alignments[] = {32, 64, 256, WEFT_MAX_ALIGN};
    for (size_t i = 0; i < LENGTH(alignments); i++) exercise(alignments[i], alignments[i], 300);
}

Test(modules, odd_and_large_values_work_directly_and_by_command) {
    exercise(1, 1, 300);
    exercise(13, 1, 300);
    exercise(1024, 8, 300);
    exercise(25000, 8, 70);
    exercise(1 << 20, 8, 3);
}

Test(modules, families_tell_apart_eleven_hundred_types) {
    enum { TYPES = 1100 };
    weft_unit units[TYPES];
    for (size_t i = 0; i < TYPES; i++)
        units[i] = weft_spawn(world, {numbered_module(i, 0), NULL},
                              {numbered_module((i + 1) % TYPES, 0), NULL});
    const size_t edges[] = {32, 64, 128, 256, 1024};
    for (size_t i = 0; i < 4 * LENGTH(edges); i++) {
        const size_t type = edges[i / 4] + i % 4 - 2;
        const weft_term with = {numbered_module(type, 0), WEFT_ACCESS_WITH};
        check_eq(count_of(with), 2);
        weft_family *family = family_of(with, {numbered_module(type - 1, 0), WEFT_ACCESS_WITHOUT});
        weft_chunk chunk = {0};
        check(weft_family_next(family, &chunk) && chunk.count == 1);
        check_eq(chunk.units[0], units[type]);
        check(!weft_family_next(family, &chunk));
    }
}

Test(modules, one_unit_may_hold_a_thousand) {
    weft_value values[1000];
    uint64_t numbers[1000];
    for (size_t i = 0; i < 1000; i++) {
        numbers[i] = i;
        values[i] = (weft_value){numbered_module(999 - i, 8), &numbers[i]};
    }
    const weft_unit unit = weft_clone(world, weft_spawn_values(world, 1, values, 1000), 1);
    check_ok(weft_add(world, unit, WEFT_DEFAULT(Red)));
    for (size_t i = 0; i < 1000; i++)
        check_eq(*(const uint64_t *)weft_peek_raw(world, unit, values[i].module), i);
}
