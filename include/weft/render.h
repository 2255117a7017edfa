/** @file
 * Transform and Renderer, the built-in modules, which draw a world into memory.
 *
 * Their start functions run before every other system of a frame, and work out the members marked
 * "derived". Those are not fields: they are neither hashed nor saved. A value that is not finite,
 * or an unknown shape, fails the frame and names the unit. */
#ifndef WEFT_RENDER_H
#define WEFT_RENDER_H

#include <weft/module.h>
#include <weft/status.h>

WEFT_BEGIN_

/** Where a unit is in the plane, with y upwards. By default, at the origin with a scale of 1. */
typedef struct weft_transform {
    double position[2];
    double rotation;  /**< radians, anticlockwise */
    double scale[2];  /**< the length and width of its shape. Negative mirrors it; 0 hides it */
    double facing[2]; /**< derived: the cosine and sine of `rotation` */
} weft_transform;

/** Each fills the rectangle that `scale` gives, centred on `position`. */
typedef enum weft_shape {
    WEFT_SHAPE_CIRCLE,
    WEFT_SHAPE_SQUARE,
    WEFT_SHAPE_TRIANGLE, /**< points along `facing` */
    WEFT_SHAPE_GLOW      /**< a circle that fades towards its edge */
} weft_shape;

/** Not premultiplied. An `a` of 255 is opaque. */
typedef struct weft_colour {
    uint8_t r, g, b, a;
} weft_colour;

/** How a unit that has a weft_transform looks. By default, a visible white circle. */
typedef struct weft_renderer {
    uint8_t shape; /**< a weft_shape */
    weft_colour colour;
    bool visible;
    int16_t layer; /**< higher ones cover lower ones; within one, later rows cover earlier */
    double low[2], high[2]; /**< derived: the corners of an upright box that holds the shape */
} weft_renderer;

WEFT_DECLARE(weft_transform);
WEFT_DECLARE(weft_renderer);

typedef struct weft_camera {
    double centre[2];
    double height;          /**< of the view, in the world. 0: frame all that is visible */
    weft_colour background; /**< painted over the canvas first; a transparent one keeps it */
} weft_camera;

#define WEFT_MAX_CANVAS 65536 /**< pixels on a side */

/** The caller's memory: `width * height` pixels, row by row from the top left. */
typedef struct weft_canvas {
    weft_colour *pixels;
    size_t width, height;
} weft_canvas;

/** An immediate call that draws the visible units as they are now, with smooth edges. It runs in
 * parallel, gives the same pixels at any thread count, and changes no unit. A NULL camera frames
 * everything, on black. On failure the canvas is unchanged. */
weft_status weft_draw(weft_world *world, const weft_camera *camera, const weft_canvas *canvas);

WEFT_END_

#endif
