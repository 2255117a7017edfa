/* The built-in modules, and their start functions. */
#include "sim/render/modules.h"

#include "jobs/basics.h"

#include <weft/math.h>
#include <weft/render.h>
#include <weft/system.h>

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

static void reject(weft_chunk *chunk, weft_unit unit, const char *fault) {
    const char *name = weft_name_of(chunk, unit);
    char message[WEFT_MAX_NAME + 160];
    if (name)
        snprintf(message, sizeof message, "unit \"%s\" %s", name, fault);
    else
        snprintf(message, sizeof message, "unit %" PRIu64 " %s", unit, fault);
    weft_fail(chunk, message);
}

static bool is_finite(const weft_transform *transform) {
    return isfinite(transform->position[0]) && isfinite(transform->position[1]) &&
           isfinite(transform->rotation) && isfinite(transform->scale[0]) &&
           isfinite(transform->scale[1]);
}

static bool check_transform(weft_chunk *chunk, size_t row, const weft_transform *transform) {
    if (is_finite(transform)) return true;
    reject(chunk, chunk->units[row],
           "has a weft_transform whose position, rotation or scale is not finite");
    return false;
}

static bool check_renderer(weft_chunk *chunk, size_t row, const weft_renderer *renderer) {
    if (renderer->shape <= WEFT_SHAPE_GLOW) return true;
    reject(chunk, chunk->units[row],
           "has a weft_renderer of no known shape: use 0 (circle), 1 (square), "
           "2 (triangle) or 3 (glow)");
    return false;
}

static void derive_facing(weft_transform *transform) {
    transform->facing[0] = weft_cos(transform->rotation);
    transform->facing[1] = weft_sin(transform->rotation);
}

static void derive_bounds(weft_renderer *renderer, const weft_transform *transform) {
    for (size_t axis = 0; axis < 2; axis++) {
        const double reach = fabs(transform->scale[0] * transform->facing[axis]) / 2 +
                             fabs(transform->scale[1] * transform->facing[1 - axis]) / 2;
        renderer->low[axis] = transform->position[axis] - reach;
        renderer->high[axis] = transform->position[axis] + reach;
    }
}

static void find_facing(weft_chunk *chunk) {
    weft_transform *transforms = weft_write(chunk, weft_transform);
    for (size_t i = 0; i < chunk->count && check_transform(chunk, i, &transforms[i]); i++)
        derive_facing(&transforms[i]);
}

static void find_bounds(weft_chunk *chunk) {
    const weft_transform *transforms = weft_read(chunk, weft_transform);
    weft_renderer *renderers = weft_write(chunk, weft_renderer);
    for (size_t i = 0; i < chunk->count && check_renderer(chunk, i, &renderers[i]); i++)
        derive_bounds(&renderers[i], &transforms[i]);
}

bool weft__figure_check(weft_chunk *chunk, size_t row, const struct figure *figure) {
    return check_transform(chunk, row, &figure->transform) &&
           check_renderer(chunk, row, &figure->renderer);
}

struct figure weft__figure_of(const weft_transform *transform, const weft_renderer *renderer) {
    struct figure figure = {*transform, *renderer};
    derive_facing(&figure.transform);
    derive_bounds(&figure.renderer, &figure.transform);
    return figure;
}

/* Derived members are not saved, so they are made before any other system can read them. */
WEFT_MODULE(weft_transform, .initial = &(const weft_transform){.scale = {1, 1}, .facing = {1, 0}},
            .fields = WEFT_FIELDS(WEFT_FIELD(weft_transform, position),
                                  WEFT_FIELD(weft_transform, rotation),
                                  WEFT_FIELD(weft_transform, scale)),
            .start = find_facing, .start_desc = &(const weft_system_desc){.phase = INT_MIN});

WEFT_MODULE(weft_renderer,
            .initial = &(const weft_renderer){.colour = {255, 255, 255, 255}, .visible = true},
            .fields = WEFT_FIELDS(WEFT_FIELD(weft_renderer, shape),
                                  WEFT_FIELD_AS(weft_renderer, colour, WEFT_KIND_U8),
                                  WEFT_FIELD(weft_renderer, visible),
                                  WEFT_FIELD(weft_renderer, layer)),
            .start = find_bounds,
            .start_desc = &(const weft_system_desc){
                .node = WEFT_NODE(WEFT_READS(weft_transform)), .phase = INT_MIN, .priority = 1});
