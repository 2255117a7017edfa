#include "fixture.h"

#include <stdlib.h>
#include <string.h>

int live_notes, failures_logged;
long failing_allocation;

Note note_of(int32_t rank, const char *text) {
    live_notes += text != NULL;
    return (Note){rank, text ? strdup(text) : NULL};
}

static void destroy_note(void *value) {
    Note *note = value;
    live_notes -= note->text != NULL;
    free(note->text);
}

static bool copy_note(void *to, const void *from) {
    const Note *original = from;
    *(Note *)to = note_of(original->rank, original->text);
    return true;
}

static void save_note(const void *value, weft_sink *sink) {
    const Note *note = value;
    if (note->text) sink->write(sink, note->text, strlen(note->text) + 1);
}

static bool load_note(void *value, const void *bytes, size_t size) {
    Note *note = value;
    const char *text = bytes;
    if (size && text[size - 1]) return false;
    *note = note_of(note->rank, size ? text : NULL);
    return true;
}

WEFT_MODULE(Spot, .initial = &(const Spot){0, 7},
            .fields = WEFT_FIELDS(WEFT_FIELD(Spot, x), WEFT_FIELD(Spot, y)));
WEFT_MODULE(Numbers, .fields = WEFT_FIELDS(WEFT_FIELD(Numbers, f64), WEFT_FIELD(Numbers, i64),
                                           WEFT_FIELD(Numbers, u64), WEFT_FIELD(Numbers, f32),
                                           WEFT_FIELD(Numbers, i32), WEFT_FIELD(Numbers, u32),
                                           WEFT_FIELD(Numbers, i16), WEFT_FIELD(Numbers, u16),
                                           WEFT_FIELD(Numbers, i8), WEFT_FIELD(Numbers, u8),
                                           WEFT_FIELD(Numbers, flag)));
WEFT_MODULE(Label, .fields = WEFT_FIELDS(WEFT_FIELD(Label, text)));
WEFT_MODULE(Spring, .fields = WEFT_FIELDS(WEFT_FIELD_AS(Spring, ends, WEFT_KIND_UNIT)));
WEFT_MODULE(Raw);
WEFT_MODULE(Note, .fields = WEFT_FIELDS(WEFT_FIELD(Note, rank)), .destroy = destroy_note,
            .copy = copy_note, .save = save_note, .load = load_note);
WEFT_MODULE(Handle, .fields = WEFT_FIELDS(WEFT_FIELD(Handle, rank)), .destroy = destroy_note);
WEFT_MODULE(Opaque, .destroy = destroy_note);
WEFT_TAG(Asleep);

static void count_failure(weft_status status, const char *message, void *context) {
    (void)message, (void)context;
    failures_logged += status != WEFT_OK;
}

static void *allocate(void *context, size_t size, size_t align) {
    (void)context;
    if (failing_allocation && --failing_allocation == 0) return NULL;
    return aligned_alloc(align, (size + align - 1) / align * align);
}

static void release(void *context, void *memory, size_t size, size_t align) {
    (void)context, (void)size, (void)align;
    free(memory);
}

static void do_nothing(weft_chunk *chunk) {
    (void)chunk;
}

weft_world *new_world(void) {
    weft_world *world = weft_world_create(&(weft_world_desc){
        .threads = 1, .allocator = {allocate, release, NULL}, .log = count_failure});
    weft_state_add(world, "resting", WEFT_DEFAULT(Asleep), WEFT_VALUE(Spot, {1, 2}));
    weft_state_add(world, "dozing", WEFT_VALUE(Spot, {1, 2}));
    weft_state_add(world, "running", WEFT_VALUE(Spot, {3, 4}));
    weft_system_add(world, &(weft_system_desc){.name = "menu", .run = do_nothing});
    cr_assert_eq(weft_world_state_add(world, "paused", (const char *[]){"menu"}, 1), WEFT_OK);
    return world;
}

weft_json_desc all_modules(bool overlay) {
    static const weft_module *const modules[] = {
        WEFT_TYPE(Spot), WEFT_TYPE(Numbers), WEFT_TYPE(Label),  WEFT_TYPE(Spring), WEFT_TYPE(Raw),
        WEFT_TYPE(Note), WEFT_TYPE(Handle),  WEFT_TYPE(Opaque), WEFT_TYPE(Asleep)};
    return (weft_json_desc){modules, sizeof modules / sizeof *modules, overlay};
}

static char *with_quotes(const char *scene) {
    char *text = strdup(scene);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    return text;
}

static weft_status parse(weft_world *world, const char *scene, weft_json_desc desc) {
    char *text = with_quotes(scene);
    const weft_status status = weft_json_parse(world, text, strlen(text), &desc);
    free(text);
    return status;
}

weft_status add_scene(weft_world *world, const char *scene) {
    return parse(world, scene, all_modules(false));
}

weft_status overlay_scene(weft_world *world, const char *scene) {
    return parse(world, scene, all_modules(true));
}

const char *scene_of(weft_world *world) {
    static char *text;
    size_t size;
    free(text);
    FILE *out = open_memstream(&text, &size);
    cr_assert_eq(weft_json_print(world, out), WEFT_OK, "%s", weft_last_error());
    fclose(out);
    return text;
}

weft_world *reloaded(weft_world *world) {
    char *text = strdup(scene_of(world));
    weft_world *copy = new_world();
    const weft_json_desc desc = all_modules(false);
    cr_assert_eq(weft_json_parse(copy, text, strlen(text), &desc), WEFT_OK, "%s",
                 weft_last_error());
    cr_assert_eq(strcmp(scene_of(copy), text), 0, "%.2000s", text);
    free(text);
    return copy;
}

void expect_in(const char *text, const char *part) {
    char *wanted = with_quotes(part);
    cr_expect(strstr(text, wanted), "%s is not in: %s", wanted, text);
    free(wanted);
}

void expect_spot(const weft_world *world, const char *name, float x, float y) {
    const Spot *spot = weft_peek(world, weft_find(world, name), Spot);
    cr_assert(spot, "%s has no Spot", name);
    cr_expect(spot->x == x && spot->y == y, "%s is at %g, %g", name, spot->x, spot->y);
}
