#include "check.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 100, HEIGHT = 50, PIXELS = WIDTH * HEIGHT };

static const weft_colour black = {0, 0, 0, 255}, red = {255, 0, 0, 255}, blue = {0, 0, 255, 255};
/* A unit is a pixel, and the origin is at the bottom left. */
static const weft_camera camera = {{WIDTH / 2.0, HEIGHT / 2.0}, HEIGHT, {0, 0, 0, 255}};
static weft_colour pixels[PIXELS];
static const weft_canvas canvas = {pixels, WIDTH, HEIGHT};

static weft_unit add(weft_world *world, weft_transform where, weft_shape shape,
                     weft_colour colour) {
    const weft_renderer look = {.shape = (uint8_t)shape, .colour = colour, .visible = true};
    const weft_unit unit =
        weft_spawn(world, WEFT_VALUE(weft_transform, where), WEFT_VALUE(weft_renderer, look));
    CHECK(unit);
    return unit;
}

static weft_transform placed(double x, double y, double length, double width, double rotation) {
    return (weft_transform){.position = {x, y}, .rotation = rotation, .scale = {length, width}};
}

static void draw(weft_world *world) {
    CHECK(weft_draw(world, &camera, &canvas) == WEFT_OK);
}

static bool shows(size_t x, size_t y, weft_colour colour) {
    return memcmp(&pixels[(HEIGHT - 1 - y) * WIDTH + x], &colour, sizeof colour) == 0;
}

static double red_area(void) {
    double area = 0;
    for (size_t i = 0; i < PIXELS; i++) area += pixels[i].r / 255.0;
    return area;
}

static double area_of(weft_world *world, weft_shape shape, weft_transform where) {
    CHECK(weft_destroy_all(world) == WEFT_OK);
    add(world, where, shape, red);
    draw(world);
    return red_area();
}

static void shapes_cover_their_areas(weft_world *world) {
    const double of_rectangle[] = {M_PI / 4, 1, 0.5, M_PI / 24};
    for (int shape = WEFT_SHAPE_CIRCLE; shape <= WEFT_SHAPE_GLOW; shape++)
        for (int turn = 0; turn < 7; turn++) {
            const double share = of_rectangle[shape];
            CHECK_NEAR(area_of(world, (weft_shape)shape, placed(50.3, 25.1, 30, 20, turn)),
                       600 * share, 4);
            CHECK_NEAR(
                area_of(world, (weft_shape)shape, placed(50 + turn / 7.0, 25.3, 0.5, 0.5, turn)),
                0.25 * share, 0.2 * share);
        }
    CHECK_NEAR(area_of(world, WEFT_SHAPE_SQUARE, placed(0, 50, 20, 10, 0)), 50, 0);
    CHECK_NEAR(area_of(world, WEFT_SHAPE_SQUARE, placed(0, 0, 1e300, 1e300, 1)), PIXELS, 0);
    CHECK_NEAR(area_of(world, WEFT_SHAPE_CIRCLE, placed(0, 0, 1e300, 1e300, 1)), PIXELS, 0);
    CHECK_NEAR(area_of(world, WEFT_SHAPE_TRIANGLE, placed(0, 0, 1e300, 1e300, 1)), PIXELS, 0);
    CHECK_NEAR(area_of(world, WEFT_SHAPE_CIRCLE, placed(-1.7e308, 1.7e308, 9, 9, 0)), 0, 0);
    CHECK_NEAR(area_of(world, WEFT_SHAPE_CIRCLE, placed(50, 25, 0, 9, 0)), 0, 0);
}

static void y_is_up_and_rotation_anticlockwise(weft_world *world) {
    area_of(world, WEFT_SHAPE_TRIANGLE, placed(20, 15, 20, 20, M_PI / 2));
    CHECK(shows(13, 6, red) && shows(13, 23, black) && shows(20, 35, black));
    area_of(world, WEFT_SHAPE_TRIANGLE, placed(20, 15, -20, 20, M_PI / 2));
    CHECK(shows(13, 6, black) && shows(13, 23, red));
}

static void layers_and_then_rows_decide_what_is_on_top(weft_world *world) {
    const weft_unit first = add(world, placed(10, 10, 4, 4, 0), WEFT_SHAPE_SQUARE, red);
    const weft_unit second = add(world, placed(10, 10, 4, 4, 0), WEFT_SHAPE_SQUARE, blue);
    draw(world);
    CHECK(shows(10, 10, blue));
    weft_get(world, second, weft_renderer)->layer = -1;
    draw(world);
    CHECK(shows(10, 10, red));
    weft_get(world, first, weft_renderer)->colour.a = 51;
    draw(world);
    CHECK(shows(10, 10, (weft_colour){51, 0, 204, 255}));
    weft_get(world, first, weft_renderer)->visible = false;
    draw(world);
    CHECK(shows(10, 10, blue));
}

static void a_transparent_background_keeps_the_canvas(weft_world *world) {
    weft_camera clear = camera;
    clear.background.a = 0;
    memset(pixels, 0, sizeof pixels);
    pixels[PIXELS - WIDTH] = blue;
    add(world, placed(10, 10, 4, 4, 0), WEFT_SHAPE_SQUARE, (weft_colour){200, 100, 0, 128});
    CHECK(weft_draw(world, &clear, &canvas) == WEFT_OK);
    CHECK(shows(0, 0, blue) && shows(1, 1, (weft_colour){0}));
    CHECK(shows(10, 10, (weft_colour){200, 100, 0, 128}));
}

static void no_camera_frames_what_is_visible(weft_world *world) {
    CHECK(weft_draw(world, NULL, &canvas) == WEFT_OK && shows(50, 25, black));
    add(world, placed(1e6, -1e6, 2e3, 1e3, 0), WEFT_SHAPE_SQUARE, red);
    const weft_unit hidden = add(world, placed(0, 0, 1, 1, 0), WEFT_SHAPE_SQUARE, red);
    weft_get(world, hidden, weft_renderer)->visible = false;
    CHECK(weft_draw(world, NULL, &canvas) == WEFT_OK);
    CHECK_NEAR(red_area(), PIXELS / 1.21, 1);
}

static void a_frame_derives_the_facing_and_the_bounds(weft_world *world) {
    const weft_unit unit = add(world, placed(10, 20, 8, 2, M_PI / 2), WEFT_SHAPE_SQUARE, red);
    step(world, 1);
    const weft_renderer *look = weft_peek(world, unit, weft_renderer);
    CHECK_NEAR(weft_peek(world, unit, weft_transform)->facing[1], 1, 1e-15);
    CHECK_NEAR(look->low[0], 9, 1e-14);
    CHECK_NEAR(look->high[1], 24, 1e-14);
}

static void drawing_leaves_the_derived_members_alone(weft_world *world) {
    const weft_unit unit = add(world, placed(10, 10, 8, 2, 0), WEFT_SHAPE_SQUARE, red);
    step(world, 1);
    weft_get(world, unit, weft_transform)->rotation = M_PI / 2;
    draw(world);
    CHECK(weft_peek(world, unit, weft_transform)->facing[0] == 1);
    CHECK(weft_peek(world, unit, weft_renderer)->low[0] == 6);
}

static void check_refused(weft_status status, weft_status expected, const char *words) {
    CHECK(status == expected && strstr(weft_last_error(), words));
    CHECK(shows(10, 10, red));
}

static void mistakes_are_named_and_leave_the_canvas(weft_world *world) {
    const weft_unit unit = add(world, placed(10, 10, 4, 4, 0), WEFT_SHAPE_SQUARE, red);
    draw(world);
    weft_get(world, unit, weft_renderer)->colour = blue;
    check_refused(weft_draw(NULL, &camera, &canvas), WEFT_INVALID, "world is NULL");
    check_refused(weft_draw(world, &camera, NULL), WEFT_INVALID, "canvas");
    check_refused(weft_draw(world, &camera, &(weft_canvas){pixels, 0, 5}), WEFT_INVALID, "0 by 5");
    check_refused(weft_draw(world, &camera, &(weft_canvas){pixels, 1, 65537}), WEFT_LIMIT, "65536");
    check_refused(weft_draw(world, &(weft_camera){.height = -1}, &canvas), WEFT_INVALID, "height");
    check_refused(weft_draw(world, &(weft_camera){.centre = {NAN, 0}}, &canvas), WEFT_INVALID,
                  "centre");
    weft_get(world, unit, weft_renderer)->shape = 9;
    check_refused(weft_draw(world, &camera, &canvas), WEFT_FAILED, "no known shape");
    CHECK(weft_rename(world, unit, "stray") == WEFT_OK);
    weft_get(world, unit, weft_transform)->rotation = INFINITY;
    check_refused(weft_step(world), WEFT_FAILED, "\"stray\" has a weft_transform");
}

static void draw_a_crowd(unsigned threads) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.threads = threads, .chaos = threads - 1});
    weft_world *world = weft_world_create(&(weft_world_desc){.pool = pool});
    weft_rng rng = weft_rng_seeded(3, 0);
    for (int i = 0; i < 3000; i++) {
        double r[5];
        for (size_t k = 0; k < 5; k++) r[k] = weft_rng_uniform(&rng);
        const weft_colour colour = {(uint8_t)i, (uint8_t)(i * 7), (uint8_t)(i * 13), 128};
        const weft_unit unit =
            add(world, placed(120 * r[0] - 10, 70 * r[1] - 10, 9 * r[2], 9 * r[3], 7 * r[4]),
                (weft_shape)(i % 4), colour);
        weft_get(world, unit, weft_renderer)->layer = (int16_t)(i % 3 - 1);
    }
    const uint64_t hash = weft_world_hash(world);
    draw(world);
    CHECK(weft_world_hash(world) == hash);
    weft_world_destroy(world);
    weft_pool_destroy(pool);
}

static void the_pixels_are_the_same_at_any_thread_count(void) {
    static weft_colour expected[PIXELS];
    draw_a_crowd(1);
    CHECK(red_area() > PIXELS / 4.0);
    memcpy(expected, pixels, sizeof pixels);
    for (unsigned threads = 2; threads <= 8; threads += 3) {
        memset(pixels, 0, sizeof pixels);
        draw_a_crowd(threads);
        CHECK(memcmp(expected, pixels, sizeof pixels) == 0);
    }
}

int main(void) {
    static void (*const tests[])(weft_world *) = {shapes_cover_their_areas,
                                                  y_is_up_and_rotation_anticlockwise,
                                                  layers_and_then_rows_decide_what_is_on_top,
                                                  a_transparent_background_keeps_the_canvas,
                                                  no_camera_frames_what_is_visible,
                                                  a_frame_derives_the_facing_and_the_bounds,
                                                  drawing_leaves_the_derived_members_alone,
                                                  mistakes_are_named_and_leave_the_canvas};
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        weft_world *world = weft_world_create(NULL);
        CHECK(world);
        tests[i](world);
        weft_world_destroy(world);
    }
    the_pixels_are_the_same_at_any_thread_count();
}
