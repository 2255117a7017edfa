#include "common/stage.h"

#include "common/model.h"

#include <math.h>

double stage_pixel(const stage *on) {
    return on->camera.height / (double)on->canvas.height;
}

typedef struct showing {
    stage *on;
    void (*add)(stage *on, weft_chunk *chunk, const void *context);
    const void *context;
    bool in_model;
} showing;

static void show_chunk(weft_chunk *chunk) {
    const showing *show = chunk->context;
    show->on->chunk = show->in_model ? chunk : NULL;
    show->add(show->on, chunk, show->context);
    show->on->chunk = NULL;
}

void stage_show(stage *on, weft_world *model, const weft_node *node,
                void (*add)(stage *on, weft_chunk *chunk, const void *context),
                const void *context) {
    showing show = {on, add, context, on->world == model};
    const weft_system_desc system = {.name = "show",
                                     .node = *node,
                                     .run = show_chunk,
                                     .context = &show,
                                     .spawns = show.in_model,
                                     .serial = true};
    if (!on->failed && weft_run(model, &system) != WEFT_OK) on->failed = true;
}

void stage_add(stage *on, weft_transform where, weft_shape shape, weft_colour colour, int layer) {
    const double size = where.scale[0] + where.scale[1], pixel = stage_pixel(on);
    const bool seen = fabs(where.position[0] - on->camera.centre[0]) <
                          size + pixel * (double)on->canvas.width / 2 &&
                      fabs(where.position[1] - on->camera.centre[1]) < size + on->camera.height / 2;
    if (!seen || on->failed) return;
    const weft_renderer look = {
        .shape = (uint8_t)shape, .colour = colour, .visible = true, .layer = (int16_t)layer};
    const weft_value values[] = {WEFT_VALUE(weft_transform, where),
                                 WEFT_VALUE(weft_renderer, look)};
    if (on->chunk)
        weft_cmd_spawn_values(on->chunk, values, COUNT_OF(values));
    else
        on->failed = !weft_spawn_values(on->world, 1, values, COUNT_OF(values));
}

static uint8_t between(uint8_t from, uint8_t to, double share) {
    return (uint8_t)(from + (to - from) * share);
}

static weft_colour from_palette(const weft_colour *stops, size_t count, double place) {
    const double scaled = fmin(fmax(place, 0), 0.9999) * (double)(count - 1);
    const weft_colour from = stops[(size_t)scaled], to = stops[(size_t)scaled + 1];
    const double share = scaled - floor(scaled);
    return (weft_colour){between(from.r, to.r, share), between(from.g, to.g, share),
                         between(from.b, to.b, share), 255};
}

weft_colour colour_of_heat(double heat) {
    static const weft_colour stops[] = {{40, 70, 170, 255},
                                        {120, 90, 210, 255},
                                        {230, 90, 130, 255},
                                        {255, 170, 80, 255},
                                        {255, 245, 200, 255}};
    return from_palette(stops, COUNT_OF(stops), heat);
}

weft_colour colour_of_angle(double angle) {
    static const weft_colour stops[] = {{255, 200, 90, 255},  {255, 105, 110, 255},
                                        {190, 120, 255, 255}, {80, 170, 255, 255},
                                        {90, 235, 190, 255},  {255, 200, 90, 255}};
    const double turns = angle / (2 * M_PI);
    return from_palette(stops, COUNT_OF(stops), turns - floor(turns));
}
