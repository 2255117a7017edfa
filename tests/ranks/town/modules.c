/* A town's modules, and their values as the model's numbers. */
#include "town/town.h"

#include <stdlib.h>
#include <string.h>

atomic_size_t town_notes;
const char *const town_names[NAMES + 1] = {
    NULL, "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "the longest name"};
const char *const town_states[STATES + 1] = {NULL, "calm", "wild"};

typedef struct Note {
    uint64_t number;
    unsigned char *text; /* follows from the number */
} Note;

static size_t length_of(const Note *note) {
    return 1 + note->number % 40;
}

static void fill_note(Note *note, const void *text) {
    note->text = checked_calloc(length_of(note), 1);
    for (size_t i = 0; i < length_of(note); i++) note->text[i] = (unsigned char)(note->number + i);
    if (text) memcpy(note->text, text, length_of(note));
    count_up(&town_notes, 1);
}

static void destroy_note(void *value) {
    Note *note = value;
    if (note->text) count_down(&town_notes, 1);
    free(note->text);
}

static bool copy_note(void *to, const void *from) {
    if (((const Note *)from)->text) fill_note(to, ((const Note *)from)->text);
    return true;
}

static void save_note(const void *value, weft_sink *sink) {
    const Note *note = value;
    if (note->text) sink->write(sink, note->text, length_of(note));
}

static bool load_note(void *value, const void *bytes, size_t size) {
    if (size != length_of(value)) return size == 0;
    fill_note(value, bytes);
    return true;
}

WEFT_STATIC_MODULE(Note, .fields = WEFT_FIELDS(WEFT_FIELD(Note, number)), .destroy = destroy_note,
                   .copy = copy_note, .save = save_note, .load = load_note);
WEFT_DEFINE_LIST(Trail, Step);

#define NUMBERS(T, type, count, ...) \
    typedef struct T {               \
        type numbers[count];         \
    } T;                             \
    WEFT_STATIC_MODULE(T, .fields = WEFT_FIELDS(WEFT_FIELD(T, numbers)), __VA_ARGS__)
#define REALS(T, count)                      \
    NUMBERS(T##32, float, count, .ends = 0); \
    NUMBERS(T##64, double, count, .ends = 0)
#define LINK(T, count, ...)                                                              \
    typedef struct T {                                                                   \
        weft_unit ends[count];                                                           \
    } T;                                                                                 \
    WEFT_STATIC_MODULE(T, .fields = WEFT_FIELDS(WEFT_FIELD_AS(T, ends, WEFT_KIND_UNIT)), \
                       .ends = count, __VA_ARGS__)

static const uint64_t untouched = UNTOUCHED;

NUMBERS(Self, uint64_t, 2, .ends = 0);
NUMBERS(Mind, uint64_t, 1, .ends = 0);
NUMBERS(Sum, uint64_t, 1, .reduction = WEFT_SUM);
NUMBERS(Lineage, uint64_t, 1, .ends = 0);
NUMBERS(Gauge, uint64_t, 1, .ends = 0);
NUMBERS(Mood, uint64_t, 1, .ends = 0);
NUMBERS(Touch, uint64_t, 1, .initial = &untouched);
NUMBERS(Letter, uint64_t, 1, .ends = 0);
NUMBERS(Alarm, uint64_t, 1, .ends = 0);
NUMBERS(Total, uint64_t, 1, .reduction = WEFT_SUM);
NUMBERS(Warmth, double, 1, .reduction = WEFT_SUM);
REALS(Noise, AXES);
REALS(TownSpot, AXES);
REALS(Radius, 1);
REALS(Counts, 1);
REALS(Haze, 1);
LINK(Tie, 2, .cascades = false);
LINK(Hinge, 3, .cascades = true);
WEFT_STATIC_TAG(Shy);
WEFT_STATIC_TAG(Close);
WEFT_STATIC_TAG(Sight);

void town_choose_modules(struct town *town) {
#define OF_KIND(T) (town->plan->narrow ? WEFT_TYPE(T##32) : WEFT_TYPE(T##64))
    const weft_module *const modules[TOWN_MODULES] = {
        WEFT_TYPE(Self),        WEFT_TYPE(Mind),   WEFT_TYPE(Sum),           WEFT_TYPE(Lineage),
        OF_KIND(Noise),         OF_KIND(TownSpot), OF_KIND(Radius),          WEFT_TYPE(Gauge),
        WEFT_TYPE(Trail),       WEFT_TYPE(Note),   WEFT_TYPE(Tie),           WEFT_TYPE(Hinge),
        WEFT_TYPE(weft_parent), WEFT_TYPE(Shy),    WEFT_TYPE(weft_disabled), WEFT_TYPE(Mood),
        WEFT_TYPE(Touch),       WEFT_TYPE(Close),  WEFT_TYPE(Sight),         OF_KIND(Counts),
        OF_KIND(Haze),          WEFT_TYPE(Letter), WEFT_TYPE(Alarm),         WEFT_TYPE(Total),
        WEFT_TYPE(Warmth)};
    memcpy(town->modules, modules, sizeof modules);
}

static size_t reals_in(enum part part) {
    return part == SPOT || part == NOISE ? AXES : part == RADIUS;
}

void town_write(const struct town *town, enum part part, const uint64_t *numbers, void *value) {
    static Step steps[LONGEST_TRAIL] = {0, 1, 2, 3, 4}; /* only read */
    if (part == TRAIL) {
        *(Trail *)value = (Trail){steps, numbers[0]};
    } else if (part == NOTE) {
        *(Note *)value = (Note){.number = numbers[0]};
        fill_note(value, NULL);
    } else if (!reals_in(part)) {
        memcpy(value, numbers, town->modules[part]->size);
    }
    for (size_t i = 0; i < reals_in(part); i++)
        set_real(town, value, i, (double)(int64_t)numbers[i]);
}

static uint64_t read_note(const Note *note) {
    for (size_t i = 0; i < length_of(note); i++)
        CHECK(note->text[i] == (unsigned char)(note->number + i), "a note's text is wrong");
    return note->number;
}

void town_read(const struct town *town, enum part part, const void *value, uint64_t *numbers) {
    if (part == TRAIL) {
        const Trail *trail = value;
        numbers[0] = trail->count;
        for (size_t i = 0; i < trail->count; i++) numbers[1] = fold(numbers[1], trail->items[i]);
    } else if (part == NOTE) {
        numbers[0] = read_note(value);
    } else if (!reals_in(part)) {
        memcpy(numbers, value, town->modules[part]->size);
    }
    for (size_t i = 0; part != NOISE && i < reals_in(part); i++)
        numbers[i] = (uint64_t)whole_at(town, value, i);
}

static unsigned index_among(const char *const *texts, unsigned last, const char *text) {
    while (last && (!text || strcmp(texts[last], text) != 0)) last--;
    CHECK(last || !text, "\"%s\" was never given", text);
    return last;
}

struct person town_fetch(const struct town *town, weft_unit unit) {
    if (!weft_alive(town->world, unit)) return (struct person){0};
    struct person person = {.id = unit};
    person.name = index_among(town_names, NAMES, weft_name(town->world, unit));
    person.state = index_among(town_states, STATES, weft_state(town->world, unit));
    size_t parts = 0;
    for (enum part part = SELF; part < PARTS; part++) {
        const weft_module *module = town->modules[part];
        person.has[part] = weft_has(town->world, unit, module);
        parts += person.has[part];
        if (!person.has[part] || !module->size) continue;
        struct column value;
        CHECK_OK(weft_fetch(town->world, unit, module, &value));
        town_read(town, part, &value, person.values[part]);
        if (part == NOTE) destroy_note(&value);
    }
    CHECK(weft_modules(town->world, unit, NULL, 0) == parts,
          "weft_modules disagrees with weft_has");
    return person;
}

void town_walk(const struct town *town, void (*visit)(const struct person *person, void *context),
               void *context) {
    weft_family *all =
        weft_family_get(town->world, &(weft_node)WEFT_NODE(WEFT_MAY_READ(weft_disabled)));
    CHECK(all, "%s", weft_last_error());
    for (weft_chunk chunk = {0}; weft_family_next(all, &chunk);)
        for (size_t i = 0; i < chunk.count; i++) {
            struct person person = {.id = chunk.units[i]};
            for (enum part part = SELF; part < PARTS; part++) {
                const weft_module *module = town->modules[part];
                person.has[part] = weft_chunk_has(&chunk, module);
                if (person.has[part] && module->size)
                    town_read(town, part, weft_peek_raw(town->world, person.id, module),
                              person.values[part]);
            }
            visit(&person, context);
        }
}

uint64_t person_digest(const struct person *person) {
    uint64_t digest = fold(fold(person->id, person->name), person->state);
    for (enum part part = SELF; part < PARTS; part++)
        for (size_t i = 0; person->has[part] && i < AXES; i++)
            digest = fold(digest + part, person->values[part][i]);
    return digest;
}
