/* Saving and loading. */
#include "support/files.h"
#include "support/fixture.h"
#include "support/village.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

WORLD_SUITE(checkpoints);

/* Returns its wait status. */
static int run_saver(const char *path, const char *frames, const char *bytes) {
    pid_t saver;
    int status;
    const char *const arguments[] = {SAVER, path, frames, bytes, NULL};
    check_eq(posix_spawn(&saver, SAVER, NULL, NULL, (char *const *)arguments, environ), 0);
    check_eq(waitpid(saver, &status, 0), saver);
    return status;
}

Test(checkpoints, another_process_with_other_threads_and_type_order_continues_bit_for_bit) {
    const char *early = test_path("early"), *late = test_path("late"), *ours = test_path("ours");
    check_eq(run_saver(early, "5", NULL), 0);
    check_eq(run_saver(late, "105", NULL), 0);

    open_world(.threads = 4);
    const weft_module *backwards[] = {WEFT_TYPE(Velocity), WEFT_TYPE(Total), WEFT_TYPE(Score),
                                      WEFT_TYPE(Red),      WEFT_TYPE(Link),  WEFT_TYPE(Health)};
    for (size_t i = 0; i < LENGTH(backwards); i++) check_ok(weft_world_learn(world, backwards[i]));
    check(village_add_rules(world) && village_populate(world, 50));
    check_ok(weft_load(world, early, &village_modules));
    check_ok(weft_save(world, ours));
    check_file_holds(ours, read_file(early));

    step(100);
    check_ok(weft_save(world, ours));
    check_file_holds(ours, read_file(late));
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_load(world, late, NULL));
    check_eq(weft_world_hash(world), hash);
    check_eq(heard.count, 0);
}

Test(checkpoints, being_killed_during_a_save_leaves_the_old_file_whole) {
    const char *path = test_path("village"), *other = test_path("other");
    check_eq(run_saver(path, "1", NULL), 0);
    check_eq(run_saver(other, "2", NULL), 0);
    const struct bytes old = read_file(path), new = read_file(other);
    const size_t cuts[] = {0, new.size / 2, new.size - 1};
    for (size_t i = 0; i < LENGTH(cuts); i++) {
        const int status = run_saver(path, "2", id_text(cuts[i]));
        check(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        check_file_holds(path, old);
    }
    check_eq(run_saver(path, "2", NULL), 0);
    check_file_holds(path, new);
}

Test(checkpoints, a_full_disk_leaves_the_old_file_whole_and_no_litter) {
    const char *path = test_path("world");
    spawn_counted(100000);
    check_ok(weft_save(world, path));
    const struct bytes old = read_file(path);
    step(1);
    const size_t room[] = {0, old.size / 2, old.size - 1};
    for (size_t i = 0; i < LENGTH(room); i++) {
        fill_disk_at(room[i]);
        check_refused(weft_save(world, path), WEFT_IO, path, "too large");
        check_file_holds(path, old);
        check_eq(test_file_count(), 1);
    }
}

Test(checkpoints, a_path_that_cannot_be_used_is_named_with_the_reason) {
    const char *missing = test_path("no/such/file"), *folder = test_path("folder");
    write_file(test_path("folder/file"), "", 0);
    check_refused(weft_save(world, missing), WEFT_IO, missing, "No such file");
    check_refused(weft_load(world, missing, NULL), WEFT_IO, missing, "No such file");
    check_refused(weft_save(world, folder), WEFT_IO, folder, "directory");
    check_refused(weft_load(world, folder, NULL), WEFT_IO, folder);
    check_refused(weft_save(world, NULL), WEFT_INVALID, "path");
    check_refused(weft_load(world, NULL, NULL), WEFT_INVALID, "path");
    check_eq(test_file_count(), 1);
}

Test(checkpoints, loading_replaces_the_world_keeps_resource_addresses_and_calls_no_observer) {
    const char *path = test_path("empty");
    const uint64_t empty = weft_world_hash(world);
    check_ok(weft_save(world, path));
    weft_spawn(world, WEFT_VALUE(Handle, box(1)));
    weft_unit_create(world, "later");
    check_ok(weft_resource_set(world, WEFT_VALUE(Health, 1)));
    const Health *health = weft_resource(world, Health);
    observe(weft_family_get(world, NULL), .left = note_context, .context = "left");
    step(3);
    check_ok(weft_load(world, path, NULL));
    check(weft_world_hash(world) == empty && boxes_alive == 0 && !weft_find(world, "later"));
    check(!weft_resource(world, Health) && *health == 100);
    check_trail("");
}

Test(checkpoints, bytes_outside_the_fields_are_saved_as_zeros) {
    const char *path = test_path("padded");
    add_system(.name = "read", .node = WEFT_NODE(WEFT_RECEIVES(Padded)), .run = do_nothing);
    Padded padded;
    pad_with(&padded, 0xEE);
    const weft_value value = {WEFT_TYPE(Padded), &padded};
    const weft_unit unit = weft_spawn_many(world, 3, value);
    check_ok(weft_post(world, unit, value));
    check_ok(weft_resource_set(world, value));
    check_ok(weft_save(world, path));
    const struct bytes file = read_file(path);
    check(!memmem(file.data, file.size, "\xEE\xEE\xEE", 3));
    check_ok(weft_load(world, path, NULL));
    pad_with(&padded, 0);
    check(memcmp(weft_peek_raw(world, unit, value.module), value.data, sizeof padded) == 0);
}

Test(checkpoints, hooks_save_and_load_what_a_value_owns) {
    const char *path = test_path("boxes");
    const weft_unit first = weft_spawn_many(world, 10, WEFT_VALUE(Box, box(1)));
    const weft_unit blank = weft_spawn(world, WEFT_DEFAULT(Box));
    check_ok(weft_resource_set(world, WEFT_VALUE(Box, box(2))));
    check_ok(weft_save(world, path));
    *weft_get(world, first, Box)->number = 0;
    for (long loads = 0; loads < 11; loads += 5) {
        box_copies_left = loads;
        check_refused(weft_load(world, path, NULL), WEFT_CORRUPT, "Box", "load");
        check_eq(boxes_alive, 11);
    }
    box_copies_left = 11;
    check_ok(weft_load(world, path, NULL));
    check(*value_of(first, Box).number == 1 && *resource_of(Box).number == 2);
    check(!value_of(blank, Box).number && boxes_alive == 11);
}

Test(checkpoints, a_value_that_owns_memory_and_has_no_hooks_is_refused_by_name) {
    const char *path = test_path("handles");
    const weft_unit unit = weft_spawn(world, WEFT_VALUE(Handle, box(1)));
    check_refused(weft_save(world, path), WEFT_INVALID, "Handle", "save");
    check_eq(test_file_count(), 0);
    check_ok(weft_destroy(world, unit));
    check_ok(weft_save(world, path));
    check_ok(weft_resource_set(world, WEFT_VALUE(Handle, box(2))));
    check_refused(weft_save(world, path), WEFT_INVALID, "Handle", "save");
}

Test(checkpoints, what_the_file_needs_and_the_world_lacks_is_named) {
    const char *path = test_path("village");
    check(village_add_rules(world) && village_populate(world, 300));
    step(5);
    check_ok(weft_save(world, path));
    check_ok(weft_system_remove(world, "Square"));
    check_ok(weft_load(world, path, NULL));
    check(heard.count == 1 && heard.status == WEFT_OK);
    check_mentions(heard.text, "Square");
    check_ok(weft_system_remove(world, "read letters"));
    check_refused(weft_load(world, path, NULL), WEFT_NOT_FOUND, "read letters");
    open_world(.threads = 1);
    check(village_add_rules(world));
    check_refused(weft_load(world, path, NULL), WEFT_NOT_FOUND, "Box");
    check_refused(weft_load(world, path, &(weft_load_desc){NULL, 1}), WEFT_INVALID, "NULL");
}

Test(checkpoints, states_must_be_defined_in_the_world_that_loads_them) {
    const char *path = test_path("states");
    check_ok(weft_state_add_values(world, "dozing", NULL, 0));
    check_ok(weft_world_state_add(world, "night", NULL, 0));
    const weft_unit unit = weft_unit_create(world, NULL);
    check_ok(weft_state_set(world, unit, "dozing"));
    check_ok(weft_world_state_set(world, "night"));
    check_ok(weft_save(world, path));

    open_world(.threads = 1);
    check_ok(weft_world_state_add(world, "night", NULL, 0));
    check_refused(weft_load(world, path, NULL), WEFT_NOT_FOUND, "dozing");
    open_world(.threads = 1);
    check_ok(weft_state_add_values(world, "dozing", NULL, 0));
    check_refused(weft_load(world, path, NULL), WEFT_NOT_FOUND, "night");
    check_ok(weft_world_state_add(world, "night", NULL, 0));
    check_ok(weft_load(world, path, NULL));
    check_text(weft_state(world, unit), "dozing");
    check_text(weft_world_state(world), "night");
}

Test(checkpoints, the_longest_file_name_works_and_a_link_stays_a_link) {
    const char *path = test_path(name_of_length(255)), *link = test_path("link");
    check_ok(weft_save(world, path));
    check_eq(symlink(path, link), 0);
    step(1);
    check_ok(weft_save(world, link));
    step(1);
    check_ok(weft_load(world, path, NULL));
    check_eq(stats().frames, 1);
}

Test(checkpoints, a_link_is_followed_before_its_file_exists) {
    check_eq(symlink("file", test_path("link")), 0);
    check_ok(weft_save(world, test_path("link")));
    check_ok(weft_load(world, test_path("file"), NULL));
    check_eq(symlink("loop", test_path("loop")), 0);
    check_refused(weft_save(world, test_path("loop")), WEFT_IO, "loop");
}

typedef struct Cache {
    size_t capacity; /* which is not worth saving */
} Cache;

static void save_nothing(const void *value, weft_sink *sink) {
    (void)value, (void)sink;
}

static bool load_nothing(void *value, const void *bytes, size_t size) {
    (void)value, (void)bytes;
    return size == 0;
}

WEFT_STATIC_MODULE(Cache, .save = save_nothing, .load = load_nothing);

Test(checkpoints, what_a_save_hook_leaves_out_is_not_hashed) {
    const char *path = test_path("cache");
    weft_spawn(world, WEFT_VALUE(Cache, {64}));
    check_ok(weft_resource_set(world, WEFT_VALUE(Cache, {64})));
    const uint64_t hash = weft_world_hash(world);
    check_ok(weft_save(world, path));
    check_ok(weft_load(world, path, NULL));
    check_eq(resource_of(Cache).capacity, 0);
    check_eq(weft_world_hash(world), hash);
}

Test(checkpoints, the_log_hears_of_a_disabled_system_that_the_world_lacks) {
    const char *path = test_path("systems");
    add_system(.name = "on", .run = do_nothing);
    add_system(.name = "off", .run = do_nothing);
    check_ok(weft_system_enable(world, "off", false));
    check_ok(weft_save(world, path));
    open_world(.threads = 1);
    check_ok(weft_load(world, path, NULL));
    check(heard.count == 1 && heard.status == WEFT_OK);
    check_mentions(heard.text, "\"off\"");
    const weft_module *const twins[] = {WEFT_TYPE(Red), &(weft_module){.name = "Red"}};
    check_refused(weft_load(world, path, &(weft_load_desc){twins, 2}), WEFT_DUPLICATE, "Red");
}
