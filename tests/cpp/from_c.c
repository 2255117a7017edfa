#include "from_c.h"

#include "harness/ledger.h"

WEFT_MODULE(Position, .fields = WEFT_FIELDS(WEFT_FIELD(Position, x), WEFT_FIELD(Position, y)));
WEFT_MODULE(Velocity);
WEFT_MODULE(Fuel, .initial = &(const Fuel){40});
WEFT_TAG(Parked);
WEFT_DEFINE_LIST(Route, Position);

void move_in_c(weft_chunk *chunk) {
    Position *p = weft_write(chunk, Position);
    const Velocity *v = weft_read(chunk, Velocity);
    const float dt = (float)chunk->dt;
    for (size_t i = 0; i < chunk->count; i++) {
        p[i].x += v[i].x * dt;
        p[i].y += v[i].y * dt;
    }
}

typedef struct Crate {
    bool open;
    double mass;
} Crate;
WEFT_STATIC_MODULE(Crate, .fields = WEFT_FIELDS(WEFT_FIELD(Crate, open), WEFT_FIELD(Crate, mass)));
WEFT_LIST(Stops, Position);

uint64_t hash_of_crate_in_c(void) {
    weft_world *world = weft_world_create(NULL);
    Position stops[] = {{1, 2}, {3, 4}};
    weft_spawn(world, WEFT_VALUE(Crate, {true, 5}), WEFT_VALUE(Stops, {stops, 2}));
    const uint64_t hash = weft_world_hash(world);
    weft_world_destroy(world);
    return hash;
}

static struct ledger ledger;
static size_t refusals_before;

weft_allocator failing_allocator(void) {
    return ledger_allocator(&ledger);
}

void fail_requests(size_t spared) {
    refusals_before = count_of(&ledger.refusals);
    ledger_fail(&ledger, spared, SIZE_MAX / 2);
}

bool stop_failing(void) {
    ledger_fail(&ledger, 0, 0);
    return count_of(&ledger.refusals) > refusals_before;
}

void check_all_released(void) {
    ledger_check_empty(&ledger);
}
