#include "sim/render/sprite.h"

#include "jobs/basics.h"

#include <math.h>

/* A thinner shape could fall between the pixels' centres, so it is widened and faded instead. */
#define LEAST_HALF 0.75
/* Room for that widening, and for a smooth edge. */
#define MARGIN 2.0

static struct pixel_span span_between(double low, double high, size_t pixels) {
    return (struct pixel_span){(uint32_t)clamp(low - MARGIN + 0.5, 0, (double)pixels),
                               (uint32_t)clamp(high + MARGIN + 0.5, 0, (double)pixels)};
}

struct sprite weft__sprite_project(const weft_transform *transform, const weft_renderer *renderer,
                                   const weft_camera *camera, const weft_canvas *canvas) {
    const double zoom = (double)canvas->height / camera->height;
    const double middle_x = (double)canvas->width / 2, middle_y = (double)canvas->height / 2;
    const double *eye = camera->centre;
    const double forwards = transform->scale[0] < 0 ? -1 : 1;
    struct sprite sprite = {
        .centre = {middle_x + (transform->position[0] - eye[0]) * zoom,
                   middle_y - (transform->position[1] - eye[1]) * zoom},
        .along = {forwards * transform->facing[0], -forwards * transform->facing[1]},
        .opacity = renderer->visible ? renderer->colour.a / 255.0 : 0,
        .x = span_between(middle_x + (renderer->low[0] - eye[0]) * zoom,
                          middle_x + (renderer->high[0] - eye[0]) * zoom, canvas->width),
        .y = span_between(middle_y - (renderer->high[1] - eye[1]) * zoom,
                          middle_y - (renderer->low[1] - eye[1]) * zoom, canvas->height),
        .colour = renderer->colour,
        .layer = renderer->layer,
        .shape = renderer->shape};
    for (size_t axis = 0; axis < 2; axis++) {
        sprite.half[axis] = fabs(transform->scale[axis]) * zoom / 2;
        if (sprite.half[axis] < LEAST_HALF && sprite.shape != WEFT_SHAPE_SQUARE) {
            sprite.opacity *= sprite.half[axis] / LEAST_HALF;
            sprite.half[axis] = LEAST_HALF;
        }
    }
    bool shows =
        sprite.opacity > 0 && sprite.x.begin < sprite.x.end && sprite.y.begin < sprite.y.end;
    return shows ? sprite : (struct sprite){0};
}

/* The part of a pixel, `offset` from the middle of a strip, that lies inside it. */
static double strip_cover(double offset, double half) {
    return clamp(half + 0.5 - fabs(offset), 0, half < 0.5 ? 2 * half : 1);
}

/* The part of a pixel that the shape covers, where the pixel is `u` along it and `v` across. */
static double shape_cover(const struct sprite *sprite, double u, double v) {
    const double a = sprite->half[0], b = sprite->half[1];
    if (sprite->shape == WEFT_SHAPE_SQUARE) return strip_cover(u, a) * strip_cover(v, b);
    if (sprite->shape == WEFT_SHAPE_TRIANGLE) {
        double taper = b / a / 2, slant = 1 / sqrt(1 + taper * taper);
        double half_width = clamp(b / 2 - u * taper, 0, b);
        return strip_cover(u, a) * strip_cover(v * slant, half_width * slant);
    }
    const double p = u / a, q = v / b, radius2 = p * p + q * q;
    if (sprite->shape == WEFT_SHAPE_GLOW) {
        double fade = clamp(1 - sqrt(radius2), 0, 1);
        return fade * fade;
    }
    if (radius2 == 0) return 1;
    /* The distance to an ellipse, to first order: the excess of the radius over its gradient. */
    double radius = sqrt(radius2), gradient = sqrt(p * p / (a * a) + q * q / (b * b)) / radius;
    return clamp(0.5 - (radius - 1) / gradient, 0, 1);
}

static uint8_t mix(uint8_t under, uint8_t over, double share) {
    return (uint8_t)lrint(under + (over - under) * share);
}

/* Porter and Duff's "over". `opacity` is above 0. */
static weft_colour blend(weft_colour under, weft_colour over, double opacity) {
    double total = opacity + (1 - opacity) * (under.a / 255.0), share = opacity / total;
    return (weft_colour){mix(under.r, over.r, share), mix(under.g, over.g, share),
                         mix(under.b, over.b, share), mix(0, 255, total)};
}

void weft__sprite_paint(const struct sprite *sprite, const weft_canvas *canvas,
                        struct pixel_span rows) {
    const uint32_t top = sprite->y.begin > rows.begin ? sprite->y.begin : rows.begin;
    const uint32_t bottom = sprite->y.end < rows.end ? sprite->y.end : rows.end;
    for (uint32_t y = top; y < bottom; y++) {
        weft_colour *row = canvas->pixels + y * canvas->width;
        const double dy = y + 0.5 - sprite->centre[1];
        for (uint32_t x = sprite->x.begin; x < sprite->x.end; x++) {
            double dx = x + 0.5 - sprite->centre[0];
            double u = dx * sprite->along[0] + dy * sprite->along[1];
            double v = dy * sprite->along[0] - dx * sprite->along[1];
            double opacity = sprite->opacity * shape_cover(sprite, u, v);
            if (opacity > 0) row[x] = blend(row[x], sprite->colour, opacity);
        }
    }
}

void weft__sprite_paint_background(weft_colour colour, const weft_canvas *canvas,
                                   struct pixel_span rows) {
    if (colour.a == 0) return;
    for (size_t i = rows.begin * canvas->width; i < rows.end * canvas->width; i++)
        canvas->pixels[i] =
            colour.a == 255 ? colour : blend(canvas->pixels[i], colour, colour.a / 255.0);
}
