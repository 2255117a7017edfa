/* What drawing needs of the built-in modules. */
#ifndef WEFT_SIM_RENDER_MODULES_H
#define WEFT_SIM_RENDER_MODULES_H

#include <weft/chunk.h>
#include <weft/render.h>

/* Copies of a unit's modules, with the derived members up to date. */
struct figure {
    weft_transform transform;
    weft_renderer renderer;
};

struct figure weft__figure_of(const weft_transform *transform, const weft_renderer *renderer);
/* Fails the run, and names the unit in that row, if it cannot be drawn. */
bool weft__figure_check(weft_chunk *chunk, size_t row, const struct figure *figure);

#endif
