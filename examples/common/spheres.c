#include "common/spheres.h"

#include <math.h>

#define TURN 0.6
#define TILT 0.4

static double diagonal_of(const double edge[3]) {
    return sqrt(edge[0] * edge[0] + edge[1] * edge[1] + edge[2] * edge[2]);
}

static weft_colour dimmed(weft_colour colour, double light) {
    return (weft_colour){(uint8_t)(colour.r * light), (uint8_t)(colour.g * light),
                         (uint8_t)(colour.b * light), colour.a};
}

/* Of the three faces in view, the top is the brightest and the left the darkest. */
static double light_at(const double at[3], const double edge[3]) {
    const double left = edge[0] / 2 + at[0], front = edge[1] / 2 + at[1], top = edge[2] / 2 - at[2];
    return top < fmin(left, front) ? 1 : front < left ? 0.8 : 0.5;
}

/* A dark rim, its colour, and a highlight. */
static void draw_sphere(stage *on, double x, double y, int layer, weft_colour base, double light) {
    const weft_colour colour = dimmed(base, light);
    const weft_colour rim = dimmed(colour, 0.35), shine = {255, 255, 255, (uint8_t)(200 * light)};
    stage_add(on, (weft_transform){.position = {x, y}, .scale = {1.1, 1.1}}, WEFT_SHAPE_CIRCLE, rim,
              layer);
    stage_add(on, (weft_transform){.position = {x - 0.04, y + 0.05}, .scale = {0.92, 0.92}},
              WEFT_SHAPE_CIRCLE, colour, layer);
    stage_add(on, (weft_transform){.position = {x - 0.17, y + 0.2}, .scale = {0.7, 0.7}},
              WEFT_SHAPE_GLOW, shine, layer);
}

void spheres_aim(stage *on, const double edge[3]) {
    on->camera.height = 0.9 * diagonal_of(edge) + 1;
}

void spheres_add(stage *on, const double edge[3], const double at[3], weft_colour colour) {
    double inside[3];
    for (size_t k = 0; k < 3; k++) inside[k] = remainder(at[k], edge[k]);
    const double right = inside[0] * cos(TURN) - inside[1] * sin(TURN);
    const double back = inside[0] * sin(TURN) + inside[1] * cos(TURN);
    const double up = inside[2] * cos(TILT) + back * sin(TILT);
    const double nearness = inside[2] * sin(TILT) - back * cos(TILT);
    const int layer = (int)(nearness / diagonal_of(edge) * 60000);
    draw_sphere(on, right, up, layer, colour, light_at(inside, edge));
}
