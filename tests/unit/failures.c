/* Frames that fail. */
#include "support/fixture.h"

WORLD_SUITE(failures);

static void tick_and_command(weft_chunk *chunk) {
    increment_counts(chunk);
    weft_cmd_set(chunk, chunk->units[0], WEFT_VALUE(Handle, box(1)));
    weft_cmd_spawn(chunk, WEFT_VALUE(Handle, box(2)));
}

static void spawn_blue(weft_chunk *chunk) {
    weft_cmd_spawn(chunk, WEFT_DEFAULT(Blue));
}

Test(failures, the_phase_finishes_and_its_writes_stay_but_its_commands_and_later_phases_go) {
    const weft_unit first = spawn_counted(3000);
    const weft_node counter = WEFT_NODE(WEFT_WRITES(Count));
    add_system(.name = "earlier", .run = spawn_blue, .spawns = true, .phase = -1);
    add_system(.name = "before", .node = counter, .run = tick_and_command, .spawns = true);
    add_system(.name = "culprit", .node = WEFT_NODE(WEFT_LOOKS_UP(Count)), .run = fail_on_purpose);
    add_system(.name = "after", .node = counter, .run = tick_and_command, .spawns = true);
    add_system(.name = "later", .run = note_context, .context = "later", .phase = 1);
    check_fails(weft_step(world), WEFT_FAILED, "culprit", "on purpose");
    check_trail("");
    for (size_t i = 0; i < 3000; i++) check_eq(value_of(first + i, Count), i + 2);
    check(stats().units == 3001 && stats().frames == 0 && boxes_alive == 0 && heard.count == 1);

    check_ok(weft_system_remove(world, "culprit"));
    step(1);
    check_trail("later");
    check_eq(stats().frames, 1);
}

static void fail_from_row(weft_chunk *chunk) {
    if (chunk->first < *(const size_t *)chunk->context) return;
    char message[32];
    snprintf(message, sizeof message, "row %zu.", chunk->first);
    weft_fail(chunk, message);
    weft_fail(chunk, "a second thought");
}

Test(failures, the_caller_gets_the_first_error_in_system_and_chunk_order) {
    spawn_counted(8192);
    const weft_node node = WEFT_NODE(WEFT_READS(Count));
    add_system(.name = "first", .node = node, .run = fail_from_row, .context = &(size_t){4096},
               .grain = 64);
    add_system(.name = "second", .node = node, .run = fail_from_row, .context = &(size_t){0});
    for (int attempt = 0; attempt < 5; attempt++)
        check_fails(weft_step(world), WEFT_FAILED, "first", "row 4096.");
}

enum access { READ, WRITE, LOOK_UP, READ_RESOURCE, WRITE_RESOURCE, PARTIAL, INBOX };

static const void *access_count(weft_chunk *chunk, enum access access) {
    size_t count;
    switch (access) {
    case READ: return weft_read(chunk, Count);
    case WRITE: return weft_write(chunk, Count);
    case LOOK_UP: return weft_look_up(chunk, chunk->units[0], Count);
    case READ_RESOURCE: return weft_read_resource(chunk, Count);
    case WRITE_RESOURCE: return weft_write_resource(chunk, Count);
    case PARTIAL: return weft_partial(chunk, Count);
    default: return weft_inbox(chunk, chunk->units[0], Count, &count);
    }
}

static void trespass(weft_chunk *chunk) {
    check(!access_count(chunk, *(const enum access *)chunk->context));
    check_mentions(heard.text, "Count"); /* before the caller can trip over the NULL */
}

Test(failures, an_undeclared_access_names_the_system_the_module_and_the_term_to_add) {
    weft_spawn(world, WEFT_DEFAULT(Count), WEFT_DEFAULT(Red));
    check_ok(weft_resource_set(world, WEFT_DEFAULT(Count)));
    struct {
        weft_term declared;
        enum access attempted;
        const char *cure;
    } cases[] = {
        {WEFT_WITH(Count), READ, "WEFT_READS(Count)"},
        {WEFT_LOOKS_UP(Count), READ, "WEFT_READS(Count)"},
        {WEFT_READS(Count), WRITE, "WEFT_WRITES(Count)"},
        {WEFT_MAY_READ(Count), WRITE, "WEFT_WRITES(Count)"},
        {WEFT_WRITES(Count), LOOK_UP, "WEFT_LOOKS_UP(Count)"},
        {WEFT_READS(Count), READ_RESOURCE, "WEFT_READS_RESOURCE(Count)"},
        {WEFT_READS_RESOURCE(Count), WRITE_RESOURCE, "WEFT_WRITES_RESOURCE(Count)"},
        {WEFT_WRITES_RESOURCE(Count), PARTIAL, "WEFT_REDUCES(Count)"},
        {WEFT_READS(Count), INBOX, "WEFT_RECEIVES(Count)"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        heard.text[0] = '\0';
        check_refused(run_once(.node = WEFT_NODE(WEFT_WITH(Red), cases[i].declared),
                               .run = trespass, .context = &cases[i].attempted),
                      WEFT_UNDECLARED, "once", cases[i].cure);
    }
}

static void spawn_a_handle(weft_chunk *chunk) {
    check_eq(weft_cmd_spawn(chunk, WEFT_VALUE(Handle, box(1))), WEFT_NO_UNIT);
}

Test(failures, spawning_needs_the_flag) {
    check_refused(run_once(.run = spawn_a_handle), WEFT_UNDECLARED, "once", "spawns");
    check_eq(boxes_alive, 0);
}

static const weft_module twin_of_count = {.name = "Count", .size = 4, .align = 4};
static const weft_module misaligned = {.name = "Misaligned", .size = 6, .align = 3};
static const weft_module vast = {.name = "Vast", .size = SIZE_MAX - 7, .align = 8};

static void blunder(weft_chunk *chunk) {
    const weft_unit unit = chunk->units[0];
    weft_cmd_add(chunk, unit, WEFT_VALUE(Handle, box(1)));
    switch (*(const int *)chunk->context) {
    case 0: weft_cmd_add(chunk, unit, (weft_value){0}); break;
    case 1: weft_cmd_remove(chunk, unit, NULL); break;
    case 2: weft_cmd_spawn_values(chunk, NULL, 2); break;
    case 3: weft_cmd_spawn(chunk, WEFT_VALUE(Box, box(2)), (weft_value){0}); break;
    case 4: weft_cmd_spawn(chunk, WEFT_VALUE(Box, box(2)), WEFT_VALUE(Box, box(3))); break;
    case 5: weft_cmd_rename(chunk, unit, ""); break;
    case 6: weft_cmd_rename(chunk, unit, name_of_length(256)); break;
    case 7: weft_cmd_set(chunk, unit, (weft_value){&twin_of_count, NULL}); break;
    case 8: weft_cmd_set(chunk, unit, (weft_value){&misaligned, "values"}); break;
    case 9: weft_cmd_set(chunk, unit, (weft_value){&vast, "values"}); break;
    case 10: check(!weft_read_raw(chunk, NULL)); break;
    case 11: check(!weft_chunk_has(chunk, NULL)); break;
    default: check(!weft_scratch(chunk, SIZE_MAX - 8));
    }
}

static weft_status run_blunder(int number) {
    return run_once(.node = WEFT_NODE(WEFT_WITH(Count)), .run = blunder, .context = &number,
                    .spawns = true);
}

Test(failures, a_call_that_could_never_work_fails_the_frame) {
    spawn_counted(1);
    check_refused(run_blunder(0), WEFT_INVALID, "once", "NULL");
    check_refused(run_blunder(1), WEFT_INVALID, "once", "NULL");
    check_refused(run_blunder(2), WEFT_INVALID, "once", "NULL");
    check_refused(run_blunder(3), WEFT_INVALID, "once", "NULL");
    check_fails(run_blunder(4), WEFT_DUPLICATE, "Box"); /* it has used up an id */
    check_refused(run_blunder(5), WEFT_INVALID, "once", "empty");
    check_refused(run_blunder(6), WEFT_LIMIT, "once", "255");
    check_refused(run_blunder(7), WEFT_DUPLICATE, "Count");
    check_refused(run_blunder(8), WEFT_INVALID, "Misaligned");
    check_refused(run_blunder(9), WEFT_LIMIT, "Vast");
    check_refused(run_blunder(10), WEFT_INVALID, "once", "NULL");
    check_refused(run_blunder(11), WEFT_INVALID, "once", "NULL");
    check_refused(run_blunder(12), WEFT_NO_MEMORY, "once");
    check_eq(boxes_alive, 0);
}

static void fail_without_a_word(weft_chunk *chunk) {
    weft_fail(chunk, NULL);
}

static void fail_at_length(weft_chunk *chunk) {
    weft_fail(chunk, name_of_length(4000));
}

Test(failures, the_message_may_be_missing_or_very_long) {
    check_refused(run_once(.run = fail_without_a_word), WEFT_FAILED, "once");
    check_refused(run_once(.run = fail_at_length), WEFT_FAILED, "once", "nnnn");
}

static void spawn_and_keep_the_id(weft_chunk *chunk) {
    *(weft_unit *)chunk->context = weft_cmd_spawn(chunk, WEFT_DEFAULT(Red));
    fail_on_purpose(chunk);
}

Test(failures, an_id_from_a_discarded_spawn_is_never_given_again) {
    weft_unit kept;
    check_eq(run_once(.run = spawn_and_keep_the_id, .context = &kept, .spawns = true), WEFT_FAILED);
    spawn_counted(100);
    check(!weft_alive(world, kept));
}

static void hash_on_failure(weft_status status, const char *message, void *context) {
    (void)message, (void)context;
    note("%d", status == WEFT_FAILED);
    weft_world_hash(world);
}

Test(failures, a_log_does_not_hear_of_its_own_refused_calls) {
    open_world(.log = hash_on_failure);
    add_system(.name = "s", .run = fail_on_purpose);
    check_fails(weft_step(world), WEFT_FAILED, "\"s\"");
    check_trail("1");
}
