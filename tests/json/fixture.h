/* The modules and helpers that the scene tests share. Scenes in the tests are written with ' for ".
 */
#ifndef WEFT_TESTS_JSON_FIXTURE_H
#define WEFT_TESTS_JSON_FIXTURE_H

#include <weft/json.h>
#include <weft/weft.h>

#include <criterion/criterion.h>

typedef struct Spot {
    float x, y; /* y is 7 by default */
} Spot;

typedef struct Numbers {
    double f64;
    int64_t i64;
    uint64_t u64;
    float f32;
    int32_t i32;
    uint32_t u32;
    int16_t i16[2];
    uint16_t u16;
    int8_t i8;
    uint8_t u8;
    bool flag;
} Numbers;

typedef struct Label {
    char text[8];
} Label;

typedef struct Spring {
    weft_unit ends[2];
} Spring;

typedef struct Raw {
    uint8_t bytes[3];
} Raw;

/* It has every hook. */
typedef struct Note {
    int32_t rank;
    char *text;
} Note;

/* They have only a destroy hook, and Handle has a field. */
typedef Note Handle;
typedef Note Opaque;

WEFT_DECLARE(Spot);
WEFT_DECLARE(Numbers);
WEFT_DECLARE(Label);
WEFT_DECLARE(Spring);
WEFT_DECLARE(Raw);
WEFT_DECLARE(Note);
WEFT_DECLARE(Handle);
WEFT_DECLARE(Opaque);
WEFT_DECLARE(Asleep);

extern int live_notes, failures_logged;
/* The worlds' allocator refuses this request from now, counted from 1. 0: none. */
extern long failing_allocation;

Note note_of(int32_t rank, const char *text);

/* With the unit states "resting" (Asleep, Spot 1 2), "dozing" (the same Spot) and "running"
 * (Spot 3 4), and the world state "paused". */
weft_world *new_world(void);
/* With every module above on offer. */
weft_json_desc all_modules(bool overlay);
weft_status add_scene(weft_world *world, const char *scene);
weft_status overlay_scene(weft_world *world, const char *scene);
/* Good until the next call. */
const char *scene_of(weft_world *world);
/* A new world that has loaded the scene of `world`, and that writes the same text. */
weft_world *reloaded(weft_world *world);
void expect_in(const char *text, const char *part);
void expect_spot(const weft_world *world, const char *name, float x, float y);

#endif
