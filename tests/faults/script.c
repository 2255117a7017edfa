#include "faults/script.h"

#include "harness/check.h"

#include <weft/json.h>

#include <string.h>

#define HERO "a hero with a longer name than before"

/* After a failed call the value is still the caller's. */
static weft_status settle_note(Note *note, weft_status status) {
    if (status != WEFT_OK) WEFT_TYPE(Note)->destroy(note);
    return status;
}

static weft_status add_state(struct rig *rig) {
    Note note = note_make("busy");
    const weft_status status = weft_state_add(rig->world, "working", WEFT_VALUE(Note, note));
    WEFT_TYPE(Note)->destroy(&note); /* the world keeps a copy */
    return status;
}

static weft_status set_up(struct rig *rig, size_t call) {
    static const char *const busy[] = {"churn", "greet"}, *const calm[] = {"jostle"};
    weft_world *world = rig->world;
    switch (call) {
    case 0: rig->world = weft_world_create(&rig->desc); return status_of(rig->world);
    case 1: return weft_grid_add(world, &sample_grid);
    case 2: return weft_world_learn(world, WEFT_TYPE(Age));
    case 3:
        return weft_state_add(world, "resting", WEFT_DEFAULT(Asleep),
                              WEFT_VALUE(Badge, {.rank = 2}));
    case 4: return add_state(rig);
    case 5:
        rig->sleepers = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_WITH(Asleep)));
        return status_of(rig->sleepers);
    case 6 + SAMPLE_SYSTEMS: return weft_world_state_add(world, "busy", busy, COUNT_OF(busy));
    case 7 + SAMPLE_SYSTEMS: return weft_world_state_add(world, "calm", calm, COUNT_OF(calm));
    default: return weft_system_add(world, &sample_systems[call - 6]);
    }
}

static weft_status spawn_crowd(struct rig *rig, size_t call) {
    (void)call;
    Note note = note_make("first");
    return settle_note(&note,
                       status_of(weft_spawn_many(rig->world, rig->units, WEFT_DEFAULT(Place),
                                                 WEFT_DEFAULT(Age), WEFT_VALUE(Note, note))));
}

static weft_status give_note(struct rig *rig, size_t call) {
    Note note = note_make("mine");
    const weft_value value = {WEFT_TYPE(Note), &note};
    return settle_note(&note, call % 2 ? weft_set(rig->world, rig->hero, value)
                                       : weft_resource_set(rig->world, value));
}

static weft_status make_hero(struct rig *rig, size_t call) {
    weft_world *world = rig->world;
    switch (call) {
    case 0: rig->hero = weft_unit_create(world, "hero"); return status_of(rig->hero);
    case 1: return weft_add(world, rig->hero, WEFT_VALUE(Place, {{1, 2}}));
    case 2:
        return weft_set(world, rig->hero, WEFT_VALUE(Badge, {.text = "boss", .boss = rig->hero}));
    case 3: return weft_rename(world, rig->hero, HERO);
    case 4: return weft_state_set(world, rig->hero, "working");
    case 5: return status_of(weft_clone(world, rig->hero, 3));
    case 6: return weft_post(world, rig->hero, WEFT_VALUE(Score, 7));
    default: return weft_world_state_set(world, "busy");
    }
}

static weft_status observe(struct rig *rig, size_t call) {
    (void)call;
    return status_of(weft_observer_add(rig->sleepers, &sample_observer));
}

static weft_status run(struct rig *rig, size_t call) {
    switch (call) {
    case 0: return weft_run_group(rig->world, "substep", 0);
    case 1: return weft_run(rig->world, &sample_systems[4]);
    case 2: return weft_play(rig->world, &(weft_play_desc){.frames = 1, .unpaced = true});
    default: return weft_step(rig->world);
    }
}

static int compare_ages(const void *a, const void *b, void *context) {
    (void)context;
    return (*(const Age *)a < *(const Age *)b) - (*(const Age *)a > *(const Age *)b);
}

static weft_status arrange(struct rig *rig, size_t call) {
    weft_world *world = rig->world;
    weft_family *aged;
    switch (call) {
    case 0:
        aged = weft_family_get(world, &(weft_node)WEFT_NODE(WEFT_READS(Age), WEFT_WITHOUT(Badge)));
        return aged ? weft_family_sort(aged, WEFT_TYPE(Age), compare_ages, NULL)
                    : weft_last_status();
    case 1: return weft_grid_sort(world, WEFT_TYPE(Crowd));
    case 2: return weft_world_trim(world);
    case 3: return weft_remove(world, rig->hero, WEFT_TYPE(Badge));
    default: return weft_system_enable(world, "jostle", true);
    }
}

static weft_status print_schedule(weft_world *world) {
    FILE *nowhere = fopen("/dev/null", "w");
    CHECK(nowhere, "cannot open /dev/null");
    const weft_status status = weft_schedule_print(world, nowhere);
    fclose(nowhere);
    return status;
}

static weft_status write_out(struct rig *rig, size_t call) {
    weft_world *world = rig->world;
    switch (call) {
    case 0: return print_schedule(world);
    case 1: return weft_save(world, rig->path);
    default: rig->snapshot = weft_snapshot_take(world); return status_of(rig->snapshot);
    }
}

static weft_status read_in(struct rig *rig, size_t call) {
    return call ? weft_snapshot_restore(rig->world, rig->snapshot)
                : weft_load(rig->world, rig->path, &rig->script->load);
}

static weft_status draw(struct rig *rig, size_t call) {
    weft_colour pixels[16 * 16];
    if (call) return weft_draw(rig->world, NULL, &(weft_canvas){pixels, 16, 16});
    return status_of(
        weft_spawn_many(rig->world, 3, WEFT_DEFAULT(weft_transform), WEFT_DEFAULT(weft_renderer)));
}

static weft_status scene_file(struct rig *rig, size_t call) {
    if (call == 0) return weft_json_save(rig->world, rig->path);
    return weft_json_load(rig->world, rig->path, &(weft_json_desc){.overlay = true});
}

static weft_status scene_text(struct rig *rig, size_t call) {
    static const char scene[] =
        "{\"resources\": {\"Note\": {\"stars\": 1, \"@saved\": \"6869\"}}, \"units\": ["
        " {\"name\": \"" HERO "\", \"modules\": {\"Place\": {\"at\": [3, 4.5]}, \"Note\": {}}},"
        " {\"name\": \"page\", \"state\": \"working\"},"
        " {\"modules\": {\"Badge\": {\"text\": \"aide\", \"boss\": \"page\"}, \"Asleep\": {}}}]}";
    (void)call;
    return weft_json_parse(rig->world, scene, strlen(scene),
                           &(weft_json_desc){sample_modules, SAMPLE_MODULES, .overlay = true});
}

static weft_status trace(struct rig *rig, size_t call) {
    return call ? weft_trace_save(rig->world, rig->path) : weft_trace_start(rig->world);
}

static weft_status wind_down(struct rig *rig, size_t call) {
    switch (call) {
    case 0: return weft_state_set(rig->world, rig->hero, "resting");
    case 1: return weft_destroy(rig->world, rig->hero);
    case 2: return weft_system_remove(rig->world, "score");
    default: return weft_destroy_all(rig->world);
    }
}

/* Each failure replays all that came before it, so the slow calls come late. */
static const struct step steps[] = {
    STEP(set_up, 8 + SAMPLE_SYSTEMS, CHANGES_NOTHING),
    STEP(spawn_crowd, 1, CHANGES_NOTHING),
    STEP(make_hero, 8, CHANGES_NOTHING),
    STEP(give_note, 3, CHANGES_NOTHING),
    STEP(run, 4, MAY_CHANGE),
    STEP(observe, 1, MAY_CHANGE),
    STEP(arrange, 5, CHANGES_NOTHING),
    STEP(run, 4, MAY_CHANGE),
    STEP(write_out, 3, CHANGES_NOTHING),
    STEP(run, 2, MAY_CHANGE),
    STEP(read_in, 2, CHANGES_NOTHING),
    STEP(draw, 2, CHANGES_NOTHING),
    STEP(scene_text, 1, MAY_CHANGE),
    STEP(wind_down, 4, MAY_CHANGE),
    STEP(make_hero, 4, CHANGES_NOTHING),
    STEP(give_note, 2, CHANGES_NOTHING),
    STEP(scene_file, 2, CHANGES_NOTHING),
    STEP(trace, 1, CHANGES_NOTHING),
    STEP(run, 3, MAY_CHANGE),
    STEP(trace, 2, CHANGES_NOTHING),
    {0},
};

const struct script sample_script = {steps, {sample_modules, SAMPLE_MODULES}, NULL};

bool rig_is_done(const struct rig *rig) {
    return !rig_step(rig)->name;
}

weft_status rig_call(struct rig *rig) {
    return rig_step(rig)->function(rig, rig->call);
}

void rig_move_on(struct rig *rig) {
    if (++rig->call < rig_step(rig)->calls) return;
    rig->step++;
    rig->call = 0;
}

void rig_run_until(struct rig *rig, size_t step, size_t call) {
    for (; rig->step != step || rig->call != call; rig_move_on(rig))
        CHECK(rig_call(rig) == WEFT_OK, "%s %zu: %s", rig_step(rig)->name, rig->call,
              weft_last_error());
}

void rig_clear(struct rig *rig) {
    weft_world_destroy(rig->world);
    weft_snapshot_destroy(rig->snapshot);
    CHECK(notes_alive() == 0, "%zu notes were never destroyed", notes_alive());
}
