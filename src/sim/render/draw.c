/* Drawing a world. Each job paints a band of rows that no other touches, in an order that the
 * sprites alone decide, so the threads cannot change a pixel. */
#include "sim/render/modules.h"
#include "sim/render/sprite.h"
#include "world/extension.h"

#include <weft/family.h>
#include <weft/system.h>
#include <weft/world.h>

#include <math.h>
#include <stdlib.h>

enum {
    BAND_ROWS = 16,
    MOST_BATCHES = 256, /* of sprites; each is dealt into the bands by one job */
    LEAST_BATCH = 1024
};

struct drawing {
    weft_camera camera;
    const weft_canvas *canvas;
    size_t bands, batches, batch_size;
    ARRAY(struct sprite) sprites; /* in NodeList order */
    /* [batch][band]: the count of its strokes, which then becomes a cursor into them. */
    size_t *cursors;
    /* Band by band. Each is layer:32 | sprite:32, so that ascending order is painting order. */
    ARRAY(uint64_t) strokes;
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

static void frame_everything(struct drawing *drawing, weft_family *family) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (weft_chunk chunk = {0}; weft_family_next(family, &chunk);) {
        const weft_transform *transforms = weft_read(&chunk, weft_transform);
        const weft_renderer *renderers = weft_read(&chunk, weft_renderer);
        for (size_t i = 0; i < chunk.count; i++) {
            if (!renderers[i].visible) continue;
            const struct figure figure = weft__figure_of(&transforms[i], &renderers[i]);
            for (size_t axis = 0; axis < 2; axis++) {
                low[axis] = fmin(low[axis], figure.renderer.low[axis]);
                high[axis] = fmax(high[axis], figure.renderer.high[axis]);
            }
        }
    }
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

/* Runs twice: to count, and then, once there is room for the strokes, to write them. */
static void deal_batch(size_t begin, size_t end, void *context) {
    const struct drawing *drawing = context;
    size_t *cursors = drawing->cursors + begin / drawing->batch_size * drawing->bands;
    for (size_t i = begin; i < end; i++) {
        const struct sprite *sprite = &drawing->sprites.items[i];
        const uint64_t stroke = (uint64_t)(sprite->layer - INT16_MIN) << 32 | i;
        for (size_t band = sprite->y.begin / BAND_ROWS; band * BAND_ROWS < sprite->y.end; band++) {
            size_t place = cursors[band]++;
            if (drawing->strokes.items) drawing->strokes.items[place] = stroke;
        }
    }
}

/* Turns the counts into places, and gives their total. */
static size_t place_batches(struct drawing *drawing) {
    size_t total = 0;
    for (size_t band = 0; band < drawing->bands; band++)
        for (size_t batch = 0; batch < drawing->batches; batch++) {
            size_t *cursor = &drawing->cursors[batch * drawing->bands + band];
            size_t count = *cursor;
            *cursor = total;
            total += count;
        }
    return total;
}

static int compare_strokes(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sort_strokes(uint64_t *strokes, size_t count) {
    size_t sorted = 1;
    while (sorted < count && strokes[sorted - 1] < strokes[sorted]) sorted++;
    if (sorted < count) qsort(strokes, count, sizeof *strokes, compare_strokes);
}

static void paint_band(size_t top, size_t bottom, void *context) {
    const struct drawing *drawing = context;
    const struct pixel_span rows = {(uint32_t)top, (uint32_t)bottom};
    const size_t *ends = drawing->cursors + (drawing->batches - 1) * drawing->bands;
    const size_t band = top / BAND_ROWS, begin = band ? ends[band - 1] : 0;
    weft__sprite_paint_background(drawing->camera.background, drawing->canvas, rows);
    if (begin == ends[band]) return;
    sort_strokes(drawing->strokes.items + begin, ends[band] - begin);
    for (size_t i = begin; i < ends[band]; i++)
        weft__sprite_paint(&drawing->sprites.items[(uint32_t)drawing->strokes.items[i]],
                           drawing->canvas, rows);
}

static weft_status paint(struct drawing *drawing, weft_world *world) {
    struct heap *heap = weft__world_heap(world);
    weft_pool *pool = weft_world_pool(world);
    const size_t count = drawing->sprites.count;
    drawing->bands = divide_up(drawing->canvas->height, BAND_ROWS);
    drawing->batch_size = max_size(divide_up(count, MOST_BATCHES), LEAST_BATCH);
    drawing->batches = max_size(divide_up(count, drawing->batch_size), 1);
    drawing->cursors =
        weft__heap_allocate(heap, drawing->batches * drawing->bands * sizeof(size_t));
    if (!drawing->cursors) return weft__world_report(world);

    weft_status status = weft_parallel_for(pool, count, drawing->batch_size, deal_batch, drawing);
    if (status != WEFT_OK) return status;
    const size_t strokes = place_batches(drawing);
    if (!array_renew(heap, &drawing->strokes, strokes)) return weft__world_report(world);
    status = weft_parallel_for(pool, count, drawing->batch_size, deal_batch, drawing);
    if (status != WEFT_OK) return status;
    return weft_parallel_for(pool, drawing->canvas->height, BAND_ROWS, paint_band, drawing);
}

static weft_status make_sprites(struct drawing *drawing, weft_world *world) {
    weft_family *family = weft_family_get(world, &drawn);
    if (!family) return weft_last_status();
    if (drawing->camera.height == 0) frame_everything(drawing, family);
    const size_t count = weft_family_count(family);
    if (!array_renew(weft__world_heap(world), &drawing->sprites, count))
        return weft__world_report(world);
    return weft_run(world,
                    &(weft_system_desc){
                        .name = "weft_draw", .node = drawn, .run = project, .context = drawing});
}

weft_status weft_draw(weft_world *world, const weft_camera *camera, const weft_canvas *canvas) {
    struct drawing drawing = {
        .camera = camera ? *camera : (weft_camera){.background = {0, 0, 0, 255}}, .canvas = canvas};
    if (check_arguments(world, &drawing.camera, canvas) != WEFT_OK)
        return weft__world_report(world);
    weft_status status = make_sprites(&drawing, world);
    if (status == WEFT_OK) status = paint(&drawing, world);
    struct heap *heap = weft__world_heap(world);
    array_free(heap, &drawing.sprites);
    weft__heap_release(heap, drawing.cursors, drawing.batches * drawing.bands * sizeof(size_t));
    array_free(heap, &drawing.strokes);
    return status;
}
