/* Statuses, the last error and the log. */
#include "support/fixture.h"
#include "support/threads.h"

#include <criterion/redirect.h>

WORLD_SUITE(status);

#define check_named(status) check_text(weft_status_name(status), #status)

Test(status, each_is_named_after_its_constant) {
    check_named(WEFT_OK);
    check_named(WEFT_INVALID);
    check_named(WEFT_NOT_FOUND);
    check_named(WEFT_DUPLICATE);
    check_named(WEFT_BUSY);
    check_named(WEFT_UNDECLARED);
    check_named(WEFT_FAILED);
    check_named(WEFT_EMPTY);
    check_named(WEFT_LIMIT);
    check_named(WEFT_NO_MEMORY);
    check_named(WEFT_IO);
    check_named(WEFT_CORRUPT);
    check(weft_status_name((weft_status)99));
}

static void fail_elsewhere(size_t index) {
    (void)index;
    check_eq(weft_last_status(), WEFT_OK);
    check_text(weft_last_error(), "");
    check_fails(weft_parallel_for(NULL, 1, 1, NULL, NULL), WEFT_INVALID, "NULL");
}

Test(status, the_last_error_outlasts_success_and_other_threads_failures) {
    check_eq(weft_system_remove(world, "ghost"), WEFT_NOT_FOUND);
    step(1);
    on_threads(1, fail_elsewhere);
    check_eq(weft_last_status(), WEFT_NOT_FOUND);
    check_mentions(weft_last_error(), "ghost");
}

Test(status, a_look_up_that_finds_nothing_is_not_logged) {
    const weft_unit unit = weft_unit_create(world, NULL);
    check_fails(weft_find(world, "nobody"), WEFT_NOT_FOUND, "nobody");
    check_fails(weft_get(world, unit, Score), WEFT_NOT_FOUND, "Score");
    check_fails(weft_peek(world, 999, Score), WEFT_NOT_FOUND, "999");
    check_fails(weft_resource(world, Score), WEFT_NOT_FOUND, "Score");
    check(!weft_has(world, unit, WEFT_TYPE(Score)));
    check(!weft_alive(world, 999));
    check_eq(heard.count, 0);
}

static void note_failure(weft_status status, const char *message, void *context) {
    check_mentions(message, "ghost");
    note("%s:%s", (const char *)context, weft_status_name(status));
}

Test(status, the_log_gets_its_context) {
    weft_world *own =
        weft_world_create(&(weft_world_desc){.log = note_failure, .log_context = "mine"});
    weft_system_remove(own, "ghost");
    weft_world_destroy(own);
    check_trail("mine:WEFT_NOT_FOUND");
}

Test(status, without_a_log_failures_go_to_stderr, .init = cr_redirect_stderr) {
    weft_world *own = weft_world_create(NULL);
    weft_system_remove(own, "ghost");
    weft_world_destroy(own);
    fputc('\n', stderr);
    fflush(stderr);
    char line[512];
    check(fgets(line, sizeof line, cr_get_redirected_stderr()));
    check_mentions(line, "ghost");
}

static void fail_with_directives(weft_chunk *chunk) {
    weft_fail(chunk, "100%s%n");
}

Test(status, format_directives_in_users_text_stay_text) {
    check_refused(weft_system_remove(world, "%s%n%d"), WEFT_NOT_FOUND, "%s%n%d");
    check_refused(weft_run(world, SYSTEM(.name = "%n", .run = fail_with_directives)), WEFT_FAILED,
                  "\"%n\"", "100%s%n");
}
