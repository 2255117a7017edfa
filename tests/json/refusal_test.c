/* Each fault gets one message that gives its place, and changes nothing. */
#include "fixture.h"

#include <string.h>
#include <unistd.h>

#define UNIT(text) \
    "{'units': [{'name': 'fine', 'modules': {'Note': {'@saved': '7800'}}}, " text "]}"
#define MODULE(text) UNIT("{'modules': {" text "}}")

static const struct refusal {
    const char *scene;
    weft_status status;
    const char *message;
} refusals[] = {
    {"", WEFT_CORRUPT, "empty"},
    {"{'units': [\n  {},\n]}", WEFT_CORRUPT, "scene:3:1: "},
    {"\xff\xfe{", WEFT_CORRUPT, "save the scene as UTF-8"},
    {"{'units': [], 'units': []}", WEFT_CORRUPT, "duplicate object key"},
    {"{'comment': 'C:\\data'}", WEFT_CORRUPT, "write a backslash as"},
    {"{'comment': 'caf\xe9'}", WEFT_CORRUPT, "scene:1:13: a string is not UTF-8"},
    {"{'comment': 1e999}", WEFT_CORRUPT, "too large for a double"},
    {"{} {}", WEFT_CORRUPT, "scene:1:4: expected the end of the scene"},
    {"{'comm\\u0065nt': {'a': '}\\\\'}, 'st\\u0061te': 1}", WEFT_INVALID, "scene:1:46: state: "},
    {UNIT("{'id': '18446744073709551616'}"), WEFT_INVALID, "at most 64 bits"},
    {MODULE("'Spring': {'ends': [null, '4']}"), WEFT_NOT_FOUND, "id 4, and no unit has that name"},
    {"{'version': 2}", WEFT_CORRUPT, "scene:1:13: version: "},
    {"[]", WEFT_INVALID, "scene:1:1: expected an object, not an array"},
    {"{'unit': []}", WEFT_NOT_FOUND, "unknown key 'unit' (known: version, state, resources, units"},
    {"{'units': {}}", WEFT_INVALID, "units: expected an array of units, not an object"},
    {"{'units': [], 'Units': []}", WEFT_DUPLICATE, "the same key is also given as 'units'"},
    {"{'state': 'resting'}", WEFT_NOT_FOUND, "unknown state 'resting'"},
    {"{'resources': {'Spot': null}}", WEFT_INVALID, "resources.Spot: expected an object, not null"},
    {"{'resources': {'Spot': {'x': 1}}, 'units': [3]}", WEFT_INVALID,
     "1:45: units[0]: expected an"},
    {"{'comment': ['],', {'\\'': 1e3}],\r\n 'units': [{'id': 12}, {},\n"
     "  {'name': '\xc3\xa9', 'modules': {'Spot': {'x': 1.5, 'y': true}}}]}",
     WEFT_INVALID, "scene:3:53: units[2].modules.Spot.y: expected a number, not true"},
    {UNIT("{'name': ''}"), WEFT_INVALID, "units[1].name: expected a name"},
    {UNIT("{'name': 'fine'}"), WEFT_DUPLICATE, "an earlier unit of the scene is named 'fine'"},
    {UNIT("{'name': 'old'}"), WEFT_DUPLICATE, "load with `overlay`"},
    {UNIT("{'id': 1}, {'id': 1.0}"), WEFT_DUPLICATE, "units[2].id: an earlier unit"},
    {UNIT("{'state': 'flying'}"), WEFT_NOT_FOUND, "units[1].state: unknown state 'flying'"},
    {UNIT("{'state': 3}"), WEFT_INVALID, "expected a state"},
    {UNIT("{'modules': ['Spot']}"), WEFT_INVALID, "units[1].modules: expected an object"},
    {MODULE("'Sport': {}"), WEFT_NOT_FOUND, "units[1].modules.Sport: unknown module 'Sport'"},
    {MODULE("'Spot': {'z': 1}"), WEFT_NOT_FOUND, "unknown field 'z' (known: x, y)"},
    {MODULE("'Spot': {'%s%n': 1}"), WEFT_NOT_FOUND, "unknown field '%s%n'"},
    {MODULE("'Spot': {'X': 1, 'x': 2}"), WEFT_DUPLICATE, "the same field"},
    {MODULE("'Spot': [1, 2]"), WEFT_INVALID, "expected an object, not an array"},
    {MODULE("'Spot': {'x': '1'}"), WEFT_INVALID, "expected a number, not the string '1'"},
    {MODULE("'Spot': {'x': 'bits:7f'}"), WEFT_INVALID, "expected a number"},
    {MODULE("'Spot': {'x': NaN}"), WEFT_CORRUPT, "need double quotes"},
    {MODULE("'Spot': {'x': 1e39}"), WEFT_INVALID, "too large for a float"},
    {MODULE("'Asleep': {'x': 1}"), WEFT_NOT_FOUND, "module 'Asleep' has no fields"},
    {MODULE("'Numbers': {'flag': 1}"), WEFT_INVALID, "expected true or false"},
    {MODULE("'Numbers': {'i32': 1.5}"), WEFT_INVALID, "expected a whole number"},
    {MODULE("'Numbers': {'i32': 1e30}"), WEFT_INVALID, "from -2147483648 to 2147483647"},
    {MODULE("'Numbers': {'i8': 128}"), WEFT_INVALID, "from -128 to 127"},
    {MODULE("'Numbers': {'i8': -129}"), WEFT_INVALID, "from -128 to 127"},
    {MODULE("'Numbers': {'u64': -1}"), WEFT_INVALID, "from 0 to 18446744073709551615"},
    {MODULE("'Numbers': {'u64': '18446744073709551616'}"), WEFT_INVALID, "from 0 to"},
    {MODULE("'Numbers': {'u64': 18446744073709551615}"), WEFT_INVALID, "large integer in quotes"},
    {MODULE("'Numbers': {'u64': 1e19}"), WEFT_INVALID, "may have been rounded"},
    {MODULE("'Numbers': {'i64': '12x'}"), WEFT_INVALID, "expected a whole number"},
    {MODULE("'Numbers': {'i16': 1}"), WEFT_INVALID, "expected an array"},
    {MODULE("'Numbers': {'i16': [1, 2, 3]}"), WEFT_INVALID, "expected 2 items, not 3"},
    {MODULE("'Numbers': {'i16': [1, null]}"), WEFT_INVALID, "Numbers.i16[1]: expected a whole"},
    {MODULE("'Label': {'text': 'eight..!'}"), WEFT_INVALID, "has 8 bytes, and the field holds 7"},
    {MODULE("'Label': {'text': 1}"), WEFT_INVALID, "expected a string"},
    {MODULE("'Spring': {'ends': [null, 4]}"), WEFT_NOT_FOUND, "ends[1]: no unit of the scene has"},
    {MODULE("'Spring': {'ends': ['who', null]}"), WEFT_NOT_FOUND, "is named 'who'"},
    {MODULE("'Spring': {'ends': [true, null]}"), WEFT_INVALID, "name or id, or null"},
    {MODULE("'Raw': '0102'"), WEFT_INVALID, "expected 3 bytes"},
    {MODULE("'Raw': '01020g'"), WEFT_INVALID, "expected 3 bytes"},
    {MODULE("'Opaque': '00000000000000001111111111111111'"), WEFT_INVALID, "expected an object"},
    {MODULE("'Note': {'@saved': '78'}"), WEFT_INVALID, "the load hook of module 'Note' refused"},
};

static weft_world *world;
static uint64_t hash;

static void begin(void) {
    world = new_world();
    weft_rename(world, weft_spawn(world, WEFT_VALUE(Handle, note_of(1, "old"))), "old");
    weft_resource_set(world, WEFT_VALUE(Note, note_of(2, "held")));
    hash = weft_world_hash(world);
}

static void end(void) {
    weft_world_destroy(world);
    cr_expect_eq(live_notes, 0);
}

TestSuite(refusal, .init = begin, .fini = end);

static void expect_refusal(weft_status status, weft_status expected, const char *message) {
    cr_expect_eq(status, expected, "%s, for: %s", weft_status_name(status), message);
    expect_in(weft_last_error(), message);
    cr_expect_eq(failures_logged, 1, "%d logged, for: %s", failures_logged, weft_last_error());
    cr_expect(live_notes == 2 && weft_world_hash(world) == hash, "%s", weft_last_error());
    failures_logged = 0;
}

Test(refusal, faults_in_the_scene) {
    const size_t known = weft_world_modules(world, NULL, 0);
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        expect_refusal(add_scene(world, refusals[i].scene), refusals[i].status,
                       refusals[i].message);
    cr_expect_eq(weft_world_modules(world, NULL, 0), known);
}

Test(refusal, a_name_past_the_limit) {
    char scene[512];
    snprintf(scene, sizeof scene, UNIT("{'name': '%0*d'}"), WEFT_MAX_NAME + 1, 0);
    expect_refusal(add_scene(world, scene), WEFT_LIMIT,
                   "units[1].name: a name may have at most 255");
}

Test(refusal, an_overlay_on_a_value_that_cannot_be_copied) {
    expect_refusal(
        overlay_scene(world, UNIT("{'name': 'old', 'modules': {'Handle': {'rank': 2}}}")),
        WEFT_INVALID, "needs a copy hook");
}

static weft_status offer(const weft_module *a, const weft_module *b) {
    const char *scene = "{\"resources\": {\"spot\": {}}}";
    return weft_json_parse(world, scene, strlen(scene),
                           &(weft_json_desc){.modules = (const weft_module *[]){a, b}, .count = 2});
}

Test(refusal, faults_in_the_modules_on_offer) {
    const weft_module loud = {.name = "SPOT"}, twin = {.name = "SPOT"};
    const weft_module small = {
        .name = "Small", .size = 4, .align = 4, .fields = WEFT_TYPE(Spot)->fields};
    expect_refusal(offer(&loud, &loud), WEFT_INVALID, "could be 'Spot' or 'SPOT'");
    expect_refusal(offer(&loud, &twin), WEFT_DUPLICATE, "SPOT");
    expect_refusal(offer(&small, &loud), WEFT_INVALID, "Small");
    expect_refusal(offer(&loud, NULL), WEFT_INVALID, "NULL");
    expect_refusal(weft_json_parse(world, "{}", 2, &(weft_json_desc){.count = 1}), WEFT_INVALID,
                   "NULL");
}

Test(refusal, files_that_cannot_be_scenes) {
    expect_refusal(weft_json_load(world, "no/such.json", NULL), WEFT_IO, "'no/such.json': No such");
    expect_refusal(weft_json_save(world, "no/such.json"), WEFT_IO, "no/such.json");
    expect_refusal(weft_json_load(world, ".", NULL), WEFT_IO, "directory");
    expect_refusal(weft_json_load(world, "/dev/zero", NULL), WEFT_CORRUPT, "/dev/zero:1:");

    char path[] = "scene-XXXXXX";
    const int file = mkstemp(path);
    expect_refusal(weft_json_load(world, path, NULL), WEFT_CORRUPT, "empty");
    cr_assert_eq(ftruncate(file, WEFT_MAX_SCENE_SIZE + 1), 0);
    expect_refusal(weft_json_load(world, path, NULL), WEFT_LIMIT, "at most 536870912 bytes");
    close(file);
    unlink(path);
}

Test(refusal, a_pipe_is_read_no_further_than_the_limit) {
    /* The exit status tells whether all of it could be written. */
    FILE *spaces = popen("yes ' ' | head -c 540000000", "r");
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(spaces));
    expect_refusal(weft_json_load(world, path, NULL), WEFT_LIMIT, "at most 536870912 bytes");
    cr_expect_neq(pclose(spaces), 0);
}

static void load_in_a_frame(weft_world *running, void *context) {
    weft_status *statuses = context;
    statuses[0] = add_scene(running, "{}");
    statuses[1] = weft_json_print(running, stdout);
}

Test(refusal, bad_calls) {
    expect_refusal(weft_json_load(world, NULL, NULL), WEFT_INVALID, "the path is NULL");
    expect_refusal(weft_json_parse(world, NULL, 1, NULL), WEFT_INVALID, "the text is NULL");
    expect_refusal(weft_json_save(world, NULL), WEFT_INVALID, "weft_json_save");
    expect_refusal(weft_json_print(world, NULL), WEFT_INVALID, "weft_json_print");
    cr_expect_eq(weft_json_parse(NULL, "{}", 2, NULL), WEFT_INVALID);

    weft_status statuses[2] = {WEFT_OK, WEFT_OK};
    weft_run(world, &(weft_system_desc){
                        .name = "load", .exclusive = load_in_a_frame, .context = statuses});
    cr_expect(statuses[0] == WEFT_BUSY && statuses[1] == WEFT_BUSY);
}

Test(refusal, each_allocation_may_fail) {
    const char *scene =
        "{'resources': {'Note': {'@saved': '7800'}, 'Spot': {'x': 1}}, 'units': ["
        "{'name': 'old', 'state': 'resting', 'modules': {'Spring': {'ends': [1, 'new']}}},"
        "{'name': 'new', 'modules': {'Note': {'@saved': '7900'}}}, {'id': 1}]}";
    weft_resource_set(world, WEFT_DEFAULT(Spot));
    char before[512];
    snprintf(before, sizeof before, "%s", scene_of(world));
    long refused = 0;
    for (weft_status status;
         failing_allocation = refused + 1, (status = overlay_scene(world, scene));) {
        failing_allocation = 0;
        hash = weft_world_hash(world); /* it has the next id, which discarded commands use up */
        expect_refusal(status, WEFT_NO_MEMORY, "memory");
        cr_assert_str_eq(scene_of(world), before);
        cr_assert(weft_world_validate(world) == WEFT_OK && ++refused < 1000);
    }
    failing_allocation = 0;
    cr_expect(refused > 10 && weft_world_stats(world).units == 3);
    cr_expect_str_eq(weft_resource(world, Note)->text, "x");

    FILE *out = fopen("/dev/null", "w");
    hash = weft_world_hash(world);
    weft_world_trim(world); /* or its spare memory would make up for one refusal */
    weft_status status;
    for (refused = 0; failing_allocation = refused + 1, (status = weft_json_print(world, out));
         refused++)
        cr_assert_eq(status, WEFT_NO_MEMORY, "%s", weft_last_error());
    failing_allocation = 0;
    cr_expect(refused >= 3 && weft_world_hash(world) == hash);
    fclose(out);
}
