#include "common/picture.h"

#include "common/ranks.h"

#include <err.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The caller frees the pixels, which are NULL on failure. */
static bool draw_apart(const example *program, weft_world *world, stage *on) {
    on->world = weft_world_create(&(weft_world_desc){.pool = weft_world_pool(world)});
    if (!on->world) return false;
    program->draw(world, on);
    const bool drawn = !on->failed && weft_draw(on->world, &on->camera, &on->canvas) == WEFT_OK;
    weft_world_destroy(on->world);
    return drawn;
}

static bool draw_in_place(const example *program, weft_world *world, stage *on) {
    if (weft_world_learn(world, WEFT_TYPE(weft_transform)) != WEFT_OK ||
        weft_world_learn(world, WEFT_TYPE(weft_renderer)) != WEFT_OK)
        return false;
    weft_snapshot *before = weft_snapshot_take(world);
    if (!before) return false;
    on->world = world;
    program->draw(world, on);
    const bool drawn = !on->failed && weft_draw(world, &on->camera, &on->canvas) == WEFT_OK;
    const bool restored = weft_snapshot_restore(world, before) == WEFT_OK;
    weft_snapshot_destroy(before);
    return drawn && restored;
}

/* The caller frees the pixels, which are NULL on failure. */
static weft_canvas draw(const example *program, weft_world *world, size_t width, size_t height) {
    stage on = {.camera.background = {10, 12, 24, 255},
                .canvas = {calloc(width * height, sizeof(weft_colour)), width, height}};
    bool drawn = false;
    if (!ranks_all(on.canvas.pixels != NULL))
        warn_once("out of memory for a picture of %zu by %zu", width, height);
    else if (!program->draw)
        drawn = weft_draw(world, &on.camera, &on.canvas) == WEFT_OK;
    else if (weft_world_space(world).regions[0])
        drawn = draw_in_place(program, world, &on);
    else
        drawn = draw_apart(program, world, &on);
    if (drawn) return on.canvas;
    free(on.canvas.pixels);
    return (weft_canvas){0};
}

static bool write_png(const weft_canvas *canvas, const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGBA};
    /* libpng's call that takes a path removes that path on failure, whatever it names. */
    FILE *file = fopen(path, "wb");
    bool saved = file && png_image_write_to_stdio(&image, file, 0, canvas->pixels, 0, NULL);
    if (file && fclose(file) != 0) saved = false;
    if (!saved) warn("cannot write %s", path);
    return saved;
}

bool picture_save(const example *program, weft_world *world, size_t width, const char *path) {
    const weft_canvas canvas = draw(program, world, width, width / 2);
    const bool saved = canvas.pixels && (!ranks_is_first() || write_png(&canvas, path));
    free(canvas.pixels);
    return saved;
}

/* Sets the text's colour (plane 38) or the background's (48), if it differs from the last. */
static void set_colour(int plane, const weft_colour *colour, bool first) {
    if (first || memcmp(colour, colour - 1, sizeof *colour) != 0)
        printf("\033[%d;2;%d;%d;%dm", plane, colour->r, colour->g, colour->b);
}

/* A character is two pixels: an upper half block, and its background. */
bool picture_print(const example *program, weft_world *world, unsigned spare_rows) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row <= spare_rows || !size.ws_col)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    const weft_canvas canvas =
        draw(program, world, size.ws_col, 2 * (size_t)(size.ws_row - spare_rows));
    if (!canvas.pixels) return false;
    for (size_t y = 0; y < canvas.height; y += 2) {
        for (size_t x = 0; x < canvas.width; x++) {
            set_colour(38, &canvas.pixels[y * canvas.width + x], x == 0);
            set_colour(48, &canvas.pixels[(y + 1) * canvas.width + x], x == 0);
            fputs("\u2580", stdout);
        }
        fputs("\033[0m\n", stdout);
    }
    free(canvas.pixels);
    return true;
}
