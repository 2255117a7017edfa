/* The printed schedule. */
#include "support/files.h"
#include "support/fixture.h"

WORLD_SUITE(schedule_print);

#define add_idle(title, ...) add_system(.name = title, .run = do_nothing, __VA_ARGS__)

Test(schedule_print, it_shows_passes_and_why_each_waits) {
    add_idle("kick", .node = WEFT_NODE(WEFT_WRITES(Velocity)));
    add_idle("aim", .node = WEFT_NODE(WEFT_WRITES(Score), WEFT_LOOKS_UP(Position)), .priority = 1,
             .serial = true);
    add_idle("move%s", .node = WEFT_NODE(WEFT_WRITES(Position), WEFT_READS(Velocity)));
    add_idle("log", .priority = 2, .serial = true, .every = 5);
    check_text(printed_schedule(),
               "frame\n"
               "  phase 0\n"
               "    wave 1\n"
               "      pass 1: in parallel\n"
               "        kick\n"
               "        move%s\n"
               "    wave 2\n"
               "      pass 2: serial, on the stepping thread\n"
               "        aim: waits for move%s, whose WEFT_WRITES(Position) conflicts with its "
               "WEFT_LOOKS_UP(Position)\n"
               "      pass 3: serial, on the stepping thread\n"
               "        log, every 5 frames: waits for aim, as both are serial\n"
               "    sync point\n");
}

Test(schedule_print, it_shows_groups_and_exclusive_and_disabled_systems) {
    add_system(.name = "alone", .exclusive = note_exclusive, .phase = 7);
    add_idle("relax", .group = "solver");
    add_idle("asleep", .phase = 0);
    check_ok(weft_system_enable(world, "asleep", false));
    check_mentions(printed_schedule(), "phase 7", "exclusive: alone", "group solver", "relax",
                   "disabled: asleep");
}

Test(schedule_print, a_stream_that_is_missing_or_full_is_refused) {
    check_refused(weft_schedule_print(world, NULL), WEFT_INVALID, "NULL");
    FILE *out = fopen(test_path("schedule"), "w");
    fill_disk_at(0);
    check_refused(weft_schedule_print(world, out), WEFT_IO, "schedule");
    fclose(out);
}

Test(schedule_print, it_says_which_system_builds_a_grid_and_which_searches_it) {
    add_idle("early", .node = WEFT_NODE(WEFT_NEAR(Red)));
    check_ok(weft_grid_add(world, &(weft_grid_desc){WEFT_TYPE(Red), WEFT_TYPE(Position),
                                                    WEFT_KIND_F32, 2, .radius = 1}));
    add_idle("late", .node = WEFT_NODE(WEFT_NEAR(Red)));
    check_mentions(printed_schedule(),
                   "Red: waits for early, which searches the grid that it builds",
                   "late: waits for Red, which builds the grid that it searches");
}
