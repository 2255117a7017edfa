/* A naive serial model of a world: one array of units, and one thing done at a time. It calls
 * nothing in the library, and takes only the names of statuses and accesses from its headers. */
#ifndef WEFT_STRESS_MODEL_MODEL_H
#define WEFT_STRESS_MODEL_MODEL_H

#include "plan/behaviour.h"

#include <weft/status.h>

#define LIST(T)                 \
    struct {                    \
        T *items;               \
        size_t count, capacity; \
    }
#define list_push(list, ...)                                                                 \
    ((list)->items =                                                                         \
         list_grown((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items), \
     (list)->items[(list)->count++] = (__VA_ARGS__))
void *list_grown(void *items, size_t count, size_t *capacity, size_t item_size);

struct body {
    bool alive;
    unsigned name, state;
    uint32_t types;
    uint64_t numbers[UNIT_TYPES];
};

struct unit {
    weft_unit id;
    struct body now, next; /* they differ only while a change is being worked out */
    bool touched;
    uint64_t met; /* the last walk over a NodeList that met it */
    size_t rank;  /* in the NodeList of all units, when last compared. New units: SIZE_MAX */
};

struct letter {
    weft_unit to;
    unsigned type;
    uint64_t number;
};

struct member {
    weft_unit id;
    uint64_t place, carried;
};

struct seat {
    uint64_t added; /* when. 0: it is not in the world */
    bool enabled;
    LIST(struct letter) inbox;
};

struct model {
    const struct plan *plan;
    const struct scene *scene;
    struct tape *tape;

    LIST(struct unit) units;
    uint32_t *index; /* a hash table of positions in `units`, plus 1 */
    size_t index_size;
    size_t population;
    weft_unit highest; /* as of the last sync point */
    weft_unit named[NAMES];
    uint64_t resources[TYPES];
    LIST(struct member) grid;
    struct seat seats[ACTORS];
    unsigned world_state;
    uint64_t frame;
    double dt; /* of what is running */

    LIST(struct action) commands;
    LIST(size_t) touched; /* positions in `units` */
    uint64_t clock;       /* numbers the walks and the additions */

    /* In this turn. */
    size_t applied, skipped, unmatched;
    unsigned exclusive_runs;
    bool shuffled; /* some row has left its table, or rows were sorted */
};

/* units.c */
void model_open(struct model *model);
void model_close(struct model *model);
/* Forgets the dead, and the counts of the last turn. */
void model_begin_turn(struct model *model);
/* NULL if it is unknown; it may be dead. */
struct unit *model_find(const struct model *model, weft_unit id);
struct unit *model_bear(struct model *model, weft_unit id);
struct body *model_touch(struct model *model, struct unit *unit);

/* changes.c */
/* Works a change out in the unit's `next`. A spawn's unit is the id that the library gave. */
weft_status model_edit(struct model *model, const struct action *action);
void model_deliver(struct model *model, const struct action *action);
/* Makes the edits real, and then the commands, until the observers record no more. */
void model_sync(struct model *model);
/* Shows a new observer the present members. */
void model_introduce(struct model *model, const struct actor *observer);

/* rows.c */
/* Runs the actor on `count` rows from the tape, checking that each is one that `belongs` allows,
 * and is met once. Returns false if it failed the frame. */
typedef bool row_filter(const struct actor *actor, const struct unit *unit);
bool model_visit(struct model *model, const struct actor *actor, enum event event, size_t count,
                 row_filter *belongs);
row_filter model_is_member;
size_t model_count_members(const struct model *model, const struct actor *actor);

/* systems.c */
weft_status model_run(struct model *model, uint32_t systems, double dt);
weft_status model_run_group(struct model *model, unsigned group, double dt);
weft_status model_step(struct model *model);

/* calls.c. It follows the call, and checks the library's result. */
void model_call(struct model *model, const struct action *action);

#endif
