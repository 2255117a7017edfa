/* Pictures. Their shapes are units, in a world of their own. A model with regions has them in its
 * own for the moment, so that each rank makes only its share. Either way it is left as it was. */
#ifndef WEFT_EXAMPLES_COMMON_STAGE_H
#define WEFT_EXAMPLES_COMMON_STAGE_H

#include <weft/weft.h>

typedef struct stage {
    weft_camera camera;
    weft_canvas canvas;
    weft_world *world; /* of the shapes */
    weft_chunk *chunk; /* the model's, while it makes shapes in its own world */
    bool failed;
} stage;

/* Calls `add` for each chunk of the model's units that `node` selects. */
void stage_show(stage *on, weft_world *model, const weft_node *node,
                void (*add)(stage *on, weft_chunk *chunk, const void *context),
                const void *context);
/* Adds a shape, unless it is out of view. With regions, only within stage_show. */
void stage_add(stage *on, weft_transform where, weft_shape shape, weft_colour colour, int layer);
/* The length of a pixel, in the model's units. */
double stage_pixel(const stage *on);

/* A colour from dark blue at 0, through red, to pale yellow at 1. */
weft_colour colour_of_heat(double heat);
/* A colour from a wheel that turns once in 2 pi. */
weft_colour colour_of_angle(double angle);

#endif
