/* Numbers as other programs write them, and under any floating-point mode. */
#include "fixture.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

static weft_world *world;

static void begin(void) {
    world = new_world();
}

static void end(void) {
    weft_world_destroy(world);
}

TestSuite(numbers, .init = begin, .fini = end);

static const Numbers *load_numbers(const char *fields) {
    char scene[256];
    snprintf(scene, sizeof scene, "{'resources': {'Numbers': {%s}}}", fields);
    cr_assert_eq(add_scene(world, scene), WEFT_OK, "%s", weft_last_error());
    return weft_resource(world, Numbers);
}

Test(numbers, a_large_real_may_have_no_exponent) {
    const Numbers *numbers =
        load_numbers("'f64': 132712440000000000000, 'f32': -10000000000000000000");
    cr_expect(numbers->f64 == 1.3271244e20 && numbers->f32 == -1e19F);
}

Test(numbers, minus_zero_keeps_its_sign) {
    const Numbers *numbers = load_numbers("'f64': -0, 'f32': -0, 'u8': -0, 'i64': -0");
    cr_expect(numbers->f64 == 0 && signbit(numbers->f64) && signbit(numbers->f32));
    cr_expect(numbers->u8 == 0 && numbers->i64 == 0);
}

Test(numbers, no_trap_is_sprung_and_no_flag_raised) {
    static const char *const extremes[] = {
        "'f64': 1.7976931348623157e308, 'f32': 3.4028235e38", "'f64': 5e-324, 'f32': 1e-45",
        "'f64': 1e-999, 'f32': 1e-300", "'f64': 9007199254740993, 'f32': 'bits:7f800001'"};
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
    const int traps = fegetexcept();
    for (size_t i = 0; i < sizeof extremes / sizeof *extremes; i++) {
        load_numbers(extremes[i]);
        weft_world_destroy(reloaded(world));
    }
    cr_expect_eq(add_scene(world, "{'resources': {'Spot': {'x': 1e39}}}"), WEFT_INVALID);
    cr_expect_eq(add_scene(world, "{'resources': {'Spot': {'x': 1e999}}}"), WEFT_CORRUPT);
    cr_expect(fegetexcept() == traps && !fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
    fedisableexcept(FE_ALL_EXCEPT);
}

Test(numbers, the_rounding_mode_changes_nothing) {
    fesetround(FE_DOWNWARD);
    const Numbers *numbers = load_numbers("'f64': 0.1, 'f32': 0.1");
    const char *scene = scene_of(world);
    cr_expect_eq(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    cr_expect(numbers->f64 == 0.1 && numbers->f32 == 0.1F);
    expect_in(scene, "'f64': 0.1, 'i64': 0, 'u64': 0, 'f32': 0.1,");
}
