/* Each job paints a band of rows that no other touches, in an order that the sprites alone decide,
 * so the threads cannot change a pixel. */
#include "sim/render/paint.h"

#include "world/extension.h"

#include <weft/world.h>

#include <stdlib.h>

enum {
    BAND_ROWS = 16,
    MOST_BATCHES = 256, /* of sprites; each is dealt into the bands by one job */
    LEAST_BATCH = 1024
};

struct painting {
    const struct sprite *sprites;
    weft_colour background;
    const weft_canvas *canvas;
    size_t bands, batches, batch_size;
    /* [batch][band]: the count of its strokes, which then becomes a cursor into them. */
    size_t *cursors;
    ARRAY(uint64_t) strokes; /* band by band */
};

/* Runs twice: to count, and then, once there is room for the strokes, to write them. */
static void deal_batch(size_t begin, size_t end, void *context) {
    const struct painting *painting = context;
    size_t *cursors = painting->cursors + begin / painting->batch_size * painting->bands;
    for (size_t i = begin; i < end; i++) {
        const struct sprite *sprite = &painting->sprites[i];
        const uint64_t stroke = stroke_of(sprite, i);
        for (size_t band = sprite->y.begin / BAND_ROWS; band * BAND_ROWS < sprite->y.end; band++) {
            size_t place = cursors[band]++;
            if (painting->strokes.items) painting->strokes.items[place] = stroke;
        }
    }
}

/* Turns the counts into places, and gives their total. */
static size_t place_batches(struct painting *painting) {
    size_t total = 0;
    for (size_t band = 0; band < painting->bands; band++)
        for (size_t batch = 0; batch < painting->batches; batch++) {
            size_t *cursor = &painting->cursors[batch * painting->bands + band];
            size_t count = *cursor;
            *cursor = total;
            total += count;
        }
    return total;
}

static int compare_strokes(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void weft__strokes_sort(uint64_t *strokes, size_t count) {
    size_t sorted = 1;
    while (sorted < count && strokes[sorted - 1] < strokes[sorted]) sorted++;
    if (sorted < count) qsort(strokes, count, sizeof *strokes, compare_strokes);
}

static void paint_band(size_t top, size_t bottom, void *context) {
    const struct painting *painting = context;
    const struct pixel_span rows = {(uint32_t)top, (uint32_t)bottom};
    const size_t *ends = painting->cursors + (painting->batches - 1) * painting->bands;
    const size_t band = top / BAND_ROWS, begin = band ? ends[band - 1] : 0;
    weft__sprite_paint_background(painting->background, painting->canvas, rows);
    if (begin == ends[band]) return;
    weft__strokes_sort(painting->strokes.items + begin, ends[band] - begin);
    for (size_t i = begin; i < ends[band]; i++)
        weft__sprite_paint(&painting->sprites[(uint32_t)painting->strokes.items[i]],
                           painting->canvas, rows);
}

static weft_status paint(struct painting *painting, weft_world *world, size_t count) {
    weft_pool *pool = weft_world_pool(world);
    weft_status status = weft_parallel_for(pool, count, painting->batch_size, deal_batch, painting);
    if (status != WEFT_OK) return status;
    const size_t strokes = place_batches(painting);
    if (!array_renew(weft__world_heap(world), &painting->strokes, strokes)) return WEFT_NO_MEMORY;
    status = weft_parallel_for(pool, count, painting->batch_size, deal_batch, painting);
    if (status != WEFT_OK) return status;
    return weft_parallel_for(pool, painting->canvas->height, BAND_ROWS, paint_band, painting);
}

weft_status weft__paint(weft_world *world, const struct sprite *sprites, size_t count,
                        weft_colour background, const weft_canvas *canvas) {
    struct heap *heap = weft__world_heap(world);
    struct painting painting = {sprites, background, canvas,
                                .bands = divide_up(canvas->height, BAND_ROWS)};
    painting.batch_size = max_size(divide_up(count, MOST_BATCHES), LEAST_BATCH);
    painting.batches = max_size(divide_up(count, painting.batch_size), 1);
    const size_t size = painting.batches * painting.bands * sizeof(size_t);
    painting.cursors = weft__heap_allocate(heap, size);
    const weft_status status = painting.cursors ? paint(&painting, world, count) : WEFT_NO_MEMORY;
    weft__heap_release(heap, painting.cursors, size);
    array_free(heap, &painting.strokes);
    return status;
}
