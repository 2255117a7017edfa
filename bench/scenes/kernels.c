#include "scenes/kernels.h"

#include "support.h"

#include <string.h>

static const float dt = 0.016F;

const size_t module_sizes[MODULE_COUNT] = {
    [POSITION] = sizeof(Position), [VELOCITY] = sizeof(Velocity), [FORCE] = sizeof(Force),
    [COLOUR] = sizeof(Colour),     [HEALTH] = sizeof(Health),     [LIFE] = sizeof(Life)};

/* Columns of three floats are walked as plain floats, which vectorises with no shuffles. */
static void add_scaled(float *restrict to, const float *restrict from, float scale, size_t count) {
    for (size_t i = 0; i < 3 * count; i++) to[i] += from[i] * scale;
}

static void map_linearly(float *restrict to, const float *restrict from, float scale, float offset,
                         size_t count) {
    for (size_t i = 0; i < 3 * count; i++) to[i] = from[i] * scale + offset;
}

void kernel_force(void *written, const void *read, size_t count) {
    map_linearly(written, read, -0.5F, 0.25F, count);
}

void kernel_drag(void *written, const void *read, size_t count) {
    add_scaled(written, read, -0.1F, count);
}

void kernel_kick(void *written, const void *read, size_t count) {
    add_scaled(written, read, dt, count);
}

/* Towards a drift, since velocities that decayed to zero would turn denormal and slow. */
void kernel_damp(void *written, const void *read, size_t count) {
    (void)read;
    float *velocities = written;
    for (size_t i = 0; i < 3 * count; i++) velocities[i] = velocities[i] * 0.999F + 0.0001F;
}

void kernel_move(void *written, const void *read, size_t count) {
    add_scaled(written, read, dt, count);
}

void kernel_heal(void *written, const void *read, size_t count) {
    (void)read;
    Health *healths = written;
    for (size_t i = 0; i < count; i++)
        healths[i].points += (healths[i].most - healths[i].points) * dt;
}

void kernel_colour(void *written, const void *read, size_t count) {
    map_linearly(written, read, 0.5F, 0.5F, count);
}

void kernel_logistic(void *written, const void *read, size_t count) {
    Position *positions = written;
    const Life *steps = read;
    for (size_t i = 0; i < count; i++) {
        float x = positions[i].x;
        for (uint32_t step = 0; step < steps[i].value; step++) x = 3.9F * x * (1 - x);
        positions[i].x = x;
    }
}

void body_emit(struct body *body, size_t index, uint64_t frame) {
    *body = (struct body){{(float)index, (float)frame, 0}, {1, 2, 3}, {(uint32_t)(frame % CYCLE)}};
}

void bodies_emit(struct bodies *bodies, size_t first, size_t end, uint64_t frame) {
    bodies->count = smaller(end - first, EMITTED_AT_ONCE);
    for (size_t i = 0; i < bodies->count; i++) {
        struct body body;
        body_emit(&body, first + i, frame);
        bodies->positions[i] = body.position;
        bodies->velocities[i] = body.velocity;
        bodies->lives[i] = body.life;
    }
}

void body_succeed(struct body *body, const Position *position, const Velocity *velocity,
                  uint64_t frame) {
    *body = (struct body){
        {position->x + velocity->x, position->y + velocity->y, position->z + velocity->z},
        *velocity,
        {(uint32_t)(frame % CYCLE)}};
}

void force_gain(Force *force, uint64_t frame) {
    *force = (Force){(float)frame, 1, 2};
}

void scan_start(struct scan *scan, const Life *lives, size_t count, uint64_t frame) {
    scan->lives = lives;
    scan->count = count;
    scan->scanned = scan->found = scan->taken = 0;
    scan->due = (uint32_t)(frame % CYCLE);
}

bool scan_refill(struct scan *scan) {
    const Life *lives = scan->lives;
    const uint32_t due = scan->due;
    size_t row = scan->scanned, found = 0;
    while (!found && row < scan->count) {
        const size_t end = smaller(row + COUNT_OF(scan->rows), scan->count);
#pragma GCC unroll 4
        for (; row < end; row++) {
            const bool is_due = lives[row].value == due;
            scan->rows[found] = (uint32_t)row;
            found += is_due;
        }
    }
    scan->scanned = row;
    scan->found = found;
    scan->taken = 0;
    return found > 0;
}

/* The constants are SplitMix64's. */
uint64_t scramble(uint64_t bits) {
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint64_t hash_value(uint64_t hash, const char *value, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, value + offset, sizeof word);
        hash = scramble(hash ^ word);
    }
    return hash;
}

uint64_t checksum_rows(const void *const columns[MODULE_COUNT], size_t count) {
    uint64_t sum = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t hash = 1;
        for (size_t module = 0; module < MODULE_COUNT; module++) {
            const char *column = columns[module];
            const size_t size = module_sizes[module];
            if (column) hash = hash_value(hash + module, column + row * size, size);
        }
        sum += hash;
    }
    return sum;
}
