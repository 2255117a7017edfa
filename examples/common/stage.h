/* Pictures. They are drawn from a world of their own, which leaves the model as it is. */
#ifndef WEFT_EXAMPLES_COMMON_STAGE_H
#define WEFT_EXAMPLES_COMMON_STAGE_H

#include <weft/weft.h>

typedef struct stage {
    weft_camera camera;
    weft_canvas canvas;
    weft_world *world;
    bool failed;
} stage;

/* Adds a shape, unless it is out of view. */
void stage_add(stage *on, weft_transform where, weft_shape shape, weft_colour colour, int layer);
/* The length of a pixel, in the model's units. */
double stage_pixel(const stage *on);

/* A colour from dark blue at 0, through red, to pale yellow at 1. */
weft_colour colour_of_heat(double heat);
/* A colour from a wheel that turns once in 2 pi. */
weft_colour colour_of_angle(double angle);

#endif
