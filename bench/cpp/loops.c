#include "loops.h"

WEFT_MODULE(Position);
WEFT_MODULE(Velocity);

void move_in_c(weft_chunk *chunk) {
    Position *restrict p = weft_write(chunk, Position);
    const Velocity *restrict v = weft_read(chunk, Velocity);
    const size_t count = chunk->count;
    for (size_t i = 0; i < count; i++) {
        p[i].x += v[i].x;
        p[i].y += v[i].y;
    }
}

void drag_in_c(weft_chunk *chunk) {
    Position *restrict p = weft_write(chunk, Position);
    Velocity *restrict v = weft_write(chunk, Velocity);
    const size_t count = chunk->count;
    const double drag = *(const double *)chunk->context, dt = chunk->dt;
    for (size_t i = 0; i < count; i++) {
        v[i].x -= drag * v[i].x * dt;
        v[i].y -= drag * v[i].y * dt;
        p[i].x += v[i].x * dt;
        p[i].y += v[i].y * dt;
    }
}
