/* Blending rounds, so pictures cannot be painted apart and then merged. Instead the sprites come to
 * rank 0 in painting order, and it paints them on a copy of its canvas, some thousands at a time.
 */
#include "sim/render/paint.h"
#include "world/world.h"

enum { AT_ONCE = 4096 };

struct easel {
    weft_sink sink;
    weft_world *world;
    const struct sprite *sprites;
    ARRAY(uint64_t) strokes; /* of this rank's sprites that show */
    size_t next;
    uint64_t layer; /* that is being sent, as a stroke has it */

    ARRAY(weft_colour) pixels; /* this and the rest are rank 0's */
    weft_canvas canvas;
    weft_colour background; /* transparent once it has been painted */
    ARRAY(struct sprite) arrived;
    size_t arrived_bytes;
    weft_status status;
};

static void paint_arrived(struct easel *easel) {
    if (easel->status == WEFT_OK)
        easel->status = weft__paint(easel->world, easel->arrived.items,
                                    easel->arrived_bytes / sizeof(struct sprite), easel->background,
                                    &easel->canvas);
    easel->background.a = 0;
    easel->arrived_bytes = 0;
}

static void take_sprites(weft_sink *sink, const void *bytes, size_t size) {
    struct easel *easel = CONTAINER_OF(sink, struct easel, sink);
    const size_t room = AT_ONCE * sizeof(struct sprite);
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = min_size(size - done, room - easel->arrived_bytes);
        memcpy((char *)easel->arrived.items + easel->arrived_bytes, (const char *)bytes + done,
               piece);
        easel->arrived_bytes += piece;
        if (easel->arrived_bytes == room) paint_arrived(easel);
    }
}

static uint64_t next_layer(const struct easel *easel) {
    return easel->next < easel->strokes.count ? easel->strokes.items[easel->next] >> 32
                                              : UINT64_MAX;
}

static weft_status send_layer(void *context, weft_sink *sink) {
    struct easel *easel = context;
    for (; next_layer(easel) == easel->layer; easel->next++)
        sink->write(sink, &easel->sprites[(uint32_t)easel->strokes.items[easel->next]],
                    sizeof(struct sprite));
    return easel->status;
}

static bool prepare(struct easel *easel, size_t count, const weft_canvas *canvas) {
    struct heap *heap = &easel->world->heap;
    if (!array_reserve(heap, &easel->strokes, count)) return false;
    for (size_t i = 0; i < count; i++)
        if (easel->sprites[i].opacity > 0)
            array_push(&easel->strokes, stroke_of(&easel->sprites[i], i));
    weft__strokes_sort(easel->strokes.items, easel->strokes.count);
    if (easel->world->ranks.own != 0) return true;
    if (!array_renew(heap, &easel->pixels, canvas->width * canvas->height) ||
        !array_renew(heap, &easel->arrived, AT_ONCE))
        return false;
    memcpy(easel->pixels.items, canvas->pixels, easel->pixels.count * sizeof(weft_colour));
    easel->canvas = (weft_canvas){easel->pixels.items, canvas->width, canvas->height};
    return true;
}

static weft_status paint_layers(struct easel *easel) {
    struct ranks *ranks = &easel->world->ranks;
    for (;;) {
        struct tally lowest = {.maxima = {~next_layer(easel)}};
        weft_status status = weft__ranks_agree(ranks, WEFT_OK, "next layer", &lowest);
        if (status != WEFT_OK) return status;
        if (!lowest.maxima[0]) break;
        easel->layer = ~lowest.maxima[0];
        status = weft__ranks_funnel(ranks, send_layer, easel, &easel->sink);
        if (status != WEFT_OK || easel->status != WEFT_OK)
            return status != WEFT_OK ? status : easel->status;
    }
    if (ranks->own == 0) paint_arrived(easel);
    return weft__ranks_agree(ranks, easel->status, "paint", NULL);
}

weft_status weft__paint_together(weft_world *world, const struct sprite *sprites, size_t count,
                                 weft_colour background, const weft_canvas *canvas) {
    struct easel easel = {{take_sprites}, world, sprites, .background = background};
    const size_t size = canvas->width * canvas->height * sizeof(weft_colour);
    const weft_status status =
        prepare(&easel, count, canvas) ? paint_layers(&easel) : WEFT_NO_MEMORY;
    if (status == WEFT_OK && easel.pixels.items) memcpy(canvas->pixels, easel.pixels.items, size);
    if (status == WEFT_OK) weft__ranks_broadcast(&world->ranks, 0, canvas->pixels, size);
    array_free(&world->heap, &easel.strokes);
    array_free(&world->heap, &easel.pixels);
    array_free(&world->heap, &easel.arrived);
    return status;
}
