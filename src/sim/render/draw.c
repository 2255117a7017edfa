/* Drawing a world: its units become sprites, which are then painted. */
#include "sim/render/modules.h"
#include "sim/render/paint.h"
#include "world/world.h"

#include <weft/family.h>
#include <weft/system.h>

#include <math.h>

struct drawing {
    weft_camera camera;
    const weft_canvas *canvas;
    ARRAY(struct sprite) sprites; /* this rank's, in NodeList order */
};

struct bounds {
    double low[2], high[2];
};

static const weft_node drawn = WEFT_NODE(WEFT_READS(weft_transform), WEFT_READS(weft_renderer));

static weft_status check_arguments(const weft_world *world, const weft_camera *camera,
                                   const weft_canvas *canvas) {
    if (!world) return error_set(WEFT_INVALID, "weft_draw: the world is NULL");
    if (!canvas || !canvas->pixels)
        return error_set(WEFT_INVALID, "weft_draw: the canvas or its pixels are NULL");
    if (canvas->width == 0 || canvas->height == 0)
        return error_set(WEFT_INVALID, "weft_draw: the canvas is %zu by %zu: give it some pixels",
                         canvas->width, canvas->height);
    if (canvas->width > WEFT_MAX_CANVAS || canvas->height > WEFT_MAX_CANVAS)
        return error_set(WEFT_LIMIT,
                         "weft_draw: the canvas is %zu by %zu, and a side is at most %d",
                         canvas->width, canvas->height, WEFT_MAX_CANVAS);
    if (!isfinite(camera->centre[0]) || !isfinite(camera->centre[1]))
        return error_set(WEFT_INVALID, "weft_draw: the camera's centre is not finite");
    if (!isfinite(camera->height) || camera->height < 0)
        return error_set(WEFT_INVALID,
                         "weft_draw: the camera's height is %g: give a finite one above 0, or 0 to "
                         "frame everything",
                         camera->height);
    return WEFT_OK;
}

static void widen(void *context, void *earlier, const void *later) {
    (void)context;
    struct bounds *bounds = earlier;
    const struct bounds *other = later;
    for (size_t axis = 0; axis < 2; axis++) {
        bounds->low[axis] = fmin(bounds->low[axis], other->low[axis]);
        bounds->high[axis] = fmax(bounds->high[axis], other->high[axis]);
    }
}

/* It follows an agreement. */
static struct bounds find_bounds(weft_world *world, weft_family *family) {
    struct bounds bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}}, spare;
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const weft_transform *transforms = weft_read(&chunk, weft_transform);
        const weft_renderer *renderers = weft_read(&chunk, weft_renderer);
        for (size_t i = 0; i < chunk.count; i++) {
            if (!renderers[i].visible) continue;
            const weft_renderer box = weft__figure_of(&transforms[i], &renderers[i]).renderer;
            widen(NULL, &bounds,
                  &(struct bounds){{box.low[0], box.low[1]}, {box.high[0], box.high[1]}});
        }
    }
    weft__ranks_fold(&world->ranks, &bounds, &spare, sizeof bounds, widen, NULL);
    return bounds;
}

static void frame(struct drawing *drawing, struct bounds bounds) {
    const double *low = bounds.low, *high = bounds.high;
    const double aspect = (double)drawing->canvas->width / (double)drawing->canvas->height;
    const double height = 1.1 * fmax(high[1] - low[1], (high[0] - low[0]) / aspect);
    drawing->camera.height = height > 0 ? height : 1;
    for (size_t axis = 0; axis < 2; axis++)
        drawing->camera.centre[axis] = height > 0 ? low[axis] / 2 + high[axis] / 2 : 0;
}

static void project(weft_chunk *chunk) {
    const struct drawing *drawing = chunk->context;
    const weft_transform *transforms = weft_read(chunk, weft_transform);
    const weft_renderer *renderers = weft_read(chunk, weft_renderer);
    for (size_t i = 0; i < chunk->count; i++) {
        const struct figure figure = weft__figure_of(&transforms[i], &renderers[i]);
        if (!weft__figure_check(chunk, i, &figure)) return;
        drawing->sprites.items[chunk->first + i] = weft__sprite_project(
            &figure.transform, &figure.renderer, &drawing->camera, drawing->canvas);
    }
}

/* Of what must be the same on all ranks, for them to make the same rounds. */
static uint64_t digest_of(const struct drawing *drawing) {
    return mix64(mix64(drawing->canvas->width) + drawing->canvas->height) +
           bits_of_real(drawing->camera.height);
}

static weft_status make_sprites(struct drawing *drawing, weft_world *world) {
    weft_family *family = weft_family_get(world, &drawn);
    if (!family) return weft_last_status();
    const bool has_room = array_renew(&world->heap, &drawing->sprites, family->list.rows);
    const weft_status status =
        world_agree(world, has_room ? WEFT_OK : WEFT_NO_MEMORY, "weft_draw", digest_of(drawing));
    if (status != WEFT_OK) return status;
    if (drawing->camera.height == 0) frame(drawing, find_bounds(world, family));
    const weft_system_desc desc = {
        .name = "weft_draw", .node = drawn, .run = project, .context = drawing};
    return world_conclude(world, weft__runner_look(&world->runner, &desc));
}

static weft_status paint(const struct drawing *drawing, weft_world *world) {
    const weft_status status =
        (store_is_shared(&world->store) ? weft__paint_together : weft__paint)(
            world, drawing->sprites.items, drawing->sprites.count, drawing->camera.background,
            drawing->canvas);
    return world_conclude(world, world_result(world, status));
}

weft_status weft_draw(weft_world *world, const weft_camera *camera, const weft_canvas *canvas) {
    struct drawing drawing = {
        .camera = camera ? *camera : (weft_camera){.background = {0, 0, 0, 255}}, .canvas = canvas};
    if (check_arguments(world, &drawing.camera, canvas) != WEFT_OK)
        return weft__world_report(world);
    weft_status status = make_sprites(&drawing, world);
    if (status == WEFT_OK) status = paint(&drawing, world);
    array_free(&world->heap, &drawing.sprites);
    return status;
}
