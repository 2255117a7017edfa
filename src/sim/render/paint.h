/* Painting sprites: by layer, and within one in their order. These log nothing, and a failure
 * leaves the canvas as it was. */
#ifndef WEFT_SIM_RENDER_PAINT_H
#define WEFT_SIM_RENDER_PAINT_H

#include "sim/render/sprite.h"

weft_status weft__paint(weft_world *world, const struct sprite *sprites, size_t count,
                        weft_colour background, const weft_canvas *canvas);
/* Rounds that paint the sprites of all ranks, in order of rank, and give all the picture. */
weft_status weft__paint_together(weft_world *world, const struct sprite *sprites, size_t count,
                                 weft_colour background, const weft_canvas *canvas);

/* A stroke is layer:32 | index:32, so that ascending order is painting order. */
static inline uint64_t stroke_of(const struct sprite *sprite, size_t index) {
    return (uint64_t)(sprite->layer - INT16_MIN) << 32 | index;
}

void weft__strokes_sort(uint64_t *strokes, size_t count);

#endif
