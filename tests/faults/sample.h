/* A small simulation that uses every feature which holds state. Its systems do no harm whatever
 * values they meet, since the fuzzer loads arbitrary ones. */
#ifndef WEFT_FAULTS_SAMPLE_H
#define WEFT_FAULTS_SAMPLE_H

#include <weft/weft.h>

typedef struct Place {
    float at[2];
} Place;

typedef struct Badge {
    char text[6];
    bool shown;
    int16_t rank;
    weft_unit boss;
} Badge;

/* Owns a copy of a text, or nothing. */
typedef struct Note {
    uint32_t stars;
    char *text;
} Note;

typedef uint32_t Age;   /* has a start function */
typedef uint64_t Score; /* a message, and a resource that is reduced */

WEFT_DECLARE(Place);
WEFT_DECLARE(Badge);
WEFT_DECLARE(Note);
WEFT_DECLARE(Age);
WEFT_DECLARE(Score);
WEFT_DECLARE(Asleep);
WEFT_DECLARE(Crowd); /* the grid */

enum { SAMPLE_MODULES = 7, SAMPLE_SYSTEMS = 6 };
extern const weft_module *const sample_modules[SAMPLE_MODULES];
extern const weft_system_desc sample_systems[SAMPLE_SYSTEMS];
extern const weft_grid_desc sample_grid;
extern const weft_observer_desc sample_observer;

Note note_make(const char *text);
/* The notes that hold memory. */
size_t notes_alive(void);
/* Asked before each copy or load of a note. False: that runs out of memory. May be NULL. */
extern bool (*note_may_allocate)(void);

#endif
