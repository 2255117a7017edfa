/* Each of jansson's allocations fails in turn, and so does each write. */
#include "fixture.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char scene[] =
    "{'resources': {'Numbers': {'f64': 0.12345678901234568}}, 'units': [{'name': "
    "'a name that is long enough to outgrow a small buffer more than once', 'state': 'dozing'}]}";

static weft_world *world;
static char *expected;
static long countdown; /* to the one request that fails. Below 0, it has failed */

static void *allocate(size_t size) {
    return countdown-- == 0 ? NULL : malloc(size);
}

static void begin(void) {
    world = new_world();
    cr_assert_eq(add_scene(world, scene), WEFT_OK);
    expected = strdup(scene_of(world));
    countdown = -1;
    json_set_alloc_funcs(allocate, free);
}

static void end(void) {
    weft_world_destroy(world);
    free(expected);
}

TestSuite(shortage, .init = begin, .fini = end);

/* Whether the countdown ran out. It is then stopped. */
static bool ran_short(weft_status status) {
    const bool failed = countdown < 0;
    countdown = -1;
    cr_assert(status == WEFT_OK || (failed && status == WEFT_NO_MEMORY), "%s", weft_last_error());
    return failed;
}

Test(shortage, a_load_is_exact_or_refused) {
    long spared = 0;
    for (bool more = true; more; spared++) {
        weft_world *copy = new_world();
        countdown = spared;
        const weft_status status = add_scene(copy, scene);
        more = ran_short(status);
        if (status == WEFT_OK) cr_assert_str_eq(scene_of(copy), expected);
        weft_world_destroy(copy);
    }
    cr_expect_gt(spared, 20);
}

Test(shortage, a_save_leaves_a_whole_file) {
    char path[] = "scene-XXXXXX";
    close(mkstemp(path));
    cr_assert_eq(weft_json_save(world, path), WEFT_OK);
    long spared = 0;
    for (bool more = true; more; spared++) {
        countdown = spared;
        more = ran_short(weft_json_save(world, path));
        char text[1024] = "";
        FILE *file = fopen(path, "r");
        cr_assert_gt(fread(text, 1, sizeof text - 1, file), 0);
        fclose(file);
        cr_assert_str_eq(text, expected);
    }
    cr_expect_gt(spared, 20);
    unlink(path);
}

static ssize_t write_or_run_short(void *context, const char *bytes, size_t size) {
    (void)bytes;
    long *writes_left = context;
    if ((*writes_left)-- != 0) return (ssize_t)size;
    errno = ENOMEM;
    return 0;
}

Test(shortage, a_stream_that_cannot_grow_is_reported) {
    long spared = 0;
    for (bool more = true; more; spared++) {
        long writes_left = spared;
        FILE *out =
            fopencookie(&writes_left, "w", (cookie_io_functions_t){.write = write_or_run_short});
        setvbuf(out, NULL, _IONBF, 0);
        const weft_status status = weft_json_print(world, out);
        more = writes_left < 0;
        fclose(out);
        cr_assert_eq(status, more ? WEFT_NO_MEMORY : WEFT_OK);
    }
    cr_expect_gt(spared, 20);
}
