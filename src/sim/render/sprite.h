/* A unit's shape as it falls on the canvas, and painting it. */
#ifndef WEFT_SIM_RENDER_SPRITE_H
#define WEFT_SIM_RENDER_SPRITE_H

#include <weft/render.h>

/* Pixels [begin, end) along one axis. */
struct pixel_span {
    uint32_t begin, end;
};

/* Lengths are in pixels, with y downwards. */
struct sprite {
    double centre[2];
    double half[2];         /* of its length and width */
    double along[2];        /* the direction of its length */
    double opacity;         /* 0 to 1 */
    struct pixel_span x, y; /* what it may touch; both are empty if there is nothing to paint */
    weft_colour colour;
    int16_t layer;
    uint8_t shape;
};

/* The derived members must be up to date, and the camera's height above 0. */
struct sprite weft__sprite_project(const weft_transform *transform, const weft_renderer *renderer,
                                   const weft_camera *camera, const weft_canvas *canvas);
/* Both touch only those rows. */
void weft__sprite_paint(const struct sprite *sprite, const weft_canvas *canvas,
                        struct pixel_span rows);
void weft__sprite_paint_background(weft_colour colour, const weft_canvas *canvas,
                                   struct pixel_span rows);

#endif
