/* One rank's side of a town, in the library. */
#ifndef WEFT_TOWN_TOWN_H
#define WEFT_TOWN_TOWN_H

#include "harness/ledger.h"
#include "harness/ranks.h"
#include "town/plan.h"

/* The modules that are no part of a unit. */
enum { TOUCH = PARTS, CLOSE, SIGHT, COUNTS, HAZE, LETTER, ALARM, TOTAL, WARMTH, TOWN_MODULES };

#define TOWN_POSITION "TownSpot" /* its modules' names begin with this */

typedef uint64_t Step;
WEFT_DECLARE_LIST(Trail, Step);

/* What the model cannot know: the order of rows, and the ids of births. */
struct tape {
    size_t room;
    weft_unit *rows[LATE + 1]; /* of each actor, by their index. They end with WEFT_NO_UNIT */
    struct birth {
        uint64_t number;
        weft_unit id;
    } * births;
    atomic_size_t birth_count;
};

struct town {
    const struct plan *plan;
    struct rank *rank;
    weft_pool *pool;
    struct tape *tape; /* may be NULL */
    const char *path;  /* of the file that SAVE writes */

    struct ledger ledger;
    weft_world *world;
    const weft_module *modules[TOWN_MODULES];
    const struct call *call;
    weft_unit failing;        /* the row at which a frame fails */
    uint64_t answer;          /* a digest of what the call has given: the same on all ranks */
    uint64_t heard;           /* by this rank's observer, in the call */
    atomic_size_t complaints; /* to the log */
};

/* Notes that are alive, in the whole process. */
extern atomic_size_t town_notes;

void town_choose_modules(struct town *town);
/* Makes a new world, with systems and no units. If that fails, `world` is NULL. */
weft_status town_build(struct town *town);
weft_status town_add_systems(struct town *town);
weft_status town_set_box(struct town *town, const struct box *box);
weft_status town_call(struct town *town, const struct call *call);
/* The same, for the exclusive system. */
weft_status town_change(struct town *town, const struct call *call);
void town_command(struct town *town, weft_chunk *chunk, const struct call *call);
weft_status town_stamp(struct town *town);
/* Gives positions to the units from `first` on. */
weft_status town_scatter(struct town *town, weft_unit first, size_t count);
weft_status town_measure(struct town *town, uint64_t *total);

/* A column of values to give to the library. */
struct column {
    _Alignas(8) unsigned char bytes[sizeof(uint64_t) * MOST_COPIES * AXES];
};

void town_write(const struct town *town, enum part part, const uint64_t *numbers, void *value);
void town_read(const struct town *town, enum part part, const void *value, uint64_t *numbers);
/* With weft_fetch and the like, so all ranks call it. The id is WEFT_NO_UNIT if it is not alive. */
struct person town_fetch(const struct town *town, weft_unit unit);
/* Calls `visit` for each of this rank's units, which it gives no name or state. */
void town_walk(const struct town *town, void (*visit)(const struct person *person, void *context),
               void *context);
uint64_t person_digest(const struct person *person);
void town_note_birth(struct town *town, uint64_t number, weft_unit id);

extern const char *const town_names[NAMES + 1], *const town_states[STATES + 1];

static inline double real_at(const struct town *town, const void *reals, size_t index) {
    return town->plan->narrow ? ((const float *)reals)[index] : ((const double *)reals)[index];
}

/* A damaged checkpoint may hold any real. */
static inline int64_t whole_at(const struct town *town, const void *reals, size_t index) {
    const double real = real_at(town, reals, index);
    return real > -1e15 && real < 1e15 ? (int64_t)real : 0;
}

static inline void set_real(const struct town *town, void *reals, size_t index, double real) {
    if (town->plan->narrow)
        ((float *)reals)[index] = (float)real;
    else
        ((double *)reals)[index] = real;
}

#endif
