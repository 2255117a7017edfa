#include "cases/cases.h"

#include <stdlib.h>

void (*on_saving_owner)(uint64_t number);

weft_value new_owner(Owner *owner, uint64_t number) {
    owner->number = checked_calloc(1, sizeof number);
    *owner->number = number;
    return (weft_value){WEFT_TYPE(Owner), owner};
}

static void destroy_owner(void *value) {
    free(((Owner *)value)->number);
}

static bool copy_owner(void *to, const void *from) {
    return new_owner(to, *((const Owner *)from)->number).data;
}

static void save_owner(const void *value, weft_sink *sink) {
    const Owner *owner = value;
    if (on_saving_owner) on_saving_owner(*owner->number);
    sink->write(sink, owner->number, sizeof *owner->number);
}

static bool load_owner(void *value, const void *bytes, size_t size) {
    uint64_t number;
    if (size != sizeof number) return false;
    memcpy(&number, bytes, size);
    return new_owner(value, number).data;
}

WEFT_MODULE(Position, .fields = WEFT_FIELDS(WEFT_FIELD(Position, at)));
WEFT_MODULE(Value, .fields = WEFT_FIELDS(WEFT_FIELD(Value, number)));
WEFT_MODULE(Total, .fields = WEFT_FIELDS(WEFT_FIELD(Total, number)), .reduction = WEFT_SUM);
WEFT_MODULE(Bond, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Bond, ends, WEFT_KIND_UNIT)), .ends = 2);
WEFT_MODULE(Owner, .destroy = destroy_owner, .copy = copy_owner, .save = save_owner,
            .load = load_owner);
WEFT_TAG(Near);
WEFT_DEFINE_LIST(Values, Value);

weft_space square(double edge, unsigned cuts) {
    return (weft_space){WEFT_TYPE(Position),  WEFT_KIND_F64,         2,
                        .high = {edge, edge}, .wraps = {true, true}, .regions = {cuts, cuts}};
}

void keep_quiet(weft_status status, const char *message, void *context) {
    (void)status, (void)message, (void)context;
}

weft_world *world_in(struct rank *rank, weft_space space, struct ledger *ledger) {
    const weft_module *const modules[] = {WEFT_TYPE(Position), WEFT_TYPE(Value), WEFT_TYPE(Total),
                                          WEFT_TYPE(Bond),     WEFT_TYPE(Owner), WEFT_TYPE(Near),
                                          WEFT_TYPE(Values)};
    weft_world_desc desc = {.threads = 1, .log = keep_quiet};
    if (ledger) desc.allocator = ledger_allocator(ledger);
    weft_world *world = rank_world(rank, &desc);
    CHECK(world, "%s", weft_last_error());
    CHECK_OK(weft_space_set(world, &space));
    for (size_t i = 0; i < COUNT_OF(modules); i++) CHECK_OK(weft_world_learn(world, modules[i]));
    return world;
}

weft_unit put(weft_world *world, double x, double y, uint64_t value) {
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Position, {{x, y}}),
                                      WEFT_VALUE(Value, {value}), WEFT_DEFAULT(Total));
    CHECK(unit, "%s", weft_last_error());
    return unit;
}

Position place_of(weft_unit unit) {
    return (Position){{(double)(fold(unit, 0) % (UINT64_C(8) * EDGE)) / 8,
                       (double)(fold(unit, 1) % (UINT64_C(8) * EDGE)) / 8}};
}

static void spread(weft_chunk *chunk) {
    Position *position = weft_write(chunk, Position);
    Value *value = weft_write(chunk, Value);
    for (size_t i = 0; i < chunk->count; i++) {
        if (chunk->units[i] < *(const weft_unit *)chunk->context) continue;
        position[i] = place_of(chunk->units[i]);
        value[i].number = chunk->units[i];
    }
}

weft_unit put_many(weft_world *world, size_t count) {
    weft_unit first = weft_spawn_many(world, count, WEFT_DEFAULT(Position), WEFT_DEFAULT(Value),
                                      WEFT_DEFAULT(Total));
    CHECK(first, "%s", weft_last_error());
    CHECK_OK(weft_run(world, SYSTEM(spread, &first, WEFT_WRITES(Position), WEFT_WRITES(Value))));
    return first;
}

uint64_t fetch_number(weft_world *world, weft_unit unit, const weft_module *module) {
    Value value;
    CHECK_OK(weft_fetch(world, unit, module, &value));
    return value.number;
}

uint32_t holder_of(struct rank *rank, weft_world *world, weft_unit unit,
                   const weft_module *module) {
    const bool is_here = weft_peek_raw(world, unit, module) != NULL;
    CHECK(rank_sum(rank, is_here) == 1, "unit %" PRIu64 " is not on exactly one rank", unit);
    return (uint32_t)rank_sum(rank, is_here ? rank->index : 0);
}
