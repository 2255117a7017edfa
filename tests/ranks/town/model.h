/* A town's model: one array of units, with no regions, that does one thing at a time and finds
 * pairs by trying all. It shares no code with the library. */
#ifndef WEFT_TOWN_MODEL_H
#define WEFT_TOWN_MODEL_H

#include "town/town.h"

#define LIST(T)             \
    struct {                \
        T *items;           \
        size_t count, room; \
    }
#define APPEND(list, ...)                                                                     \
    do {                                                                                      \
        if ((list).count == (list).room) {                                                    \
            (list).room = 2 * (list).room + 16;                                               \
            (list).items = checked_realloc((list).items, (list).room * sizeof *(list).items); \
        }                                                                                     \
        (list).items[(list).count++] = __VA_ARGS__;                                           \
    } while (0)
#define EACH(T, item, list) \
    for (T *item = (list).items; item && item < (list).items + (list).count; item++)

struct citizen {
    struct person person;
    bool dead;    /* and not yet swept away */
    bool changed; /* its gauge has, since the watch */
    bool was_shy; /* as far as the observer knows */
    bool adopted; /* it has its parent since the last sync point, so it may be in another region */
};

struct mail {
    weft_unit to;
    uint64_t value, due; /* due 0: at once */
    bool is_alarm;
};

struct touch {
    weft_unit lower, higher;
    uint64_t value;
};

struct model {
    const struct plan *plan;
    const struct tape *tape;
    struct box box;
    uint64_t frame, total, answer, heard;
    LIST(struct citizen) citizens; /* in order of id */
    LIST(struct mail) sent;
    LIST(struct mail) delivered;
    LIST(struct mail) waiting;
    LIST(struct touch) touches; /* in order of ids */
    LIST(struct person) found;  /* in the library after the call, for the ids of copies */
    uint64_t counts[MOST_NODES * MOST_NODES * MOST_NODES];
};

/* NULL unless it is alive. */
struct citizen *model_find(const struct model *model, weft_unit id);
/* Gives the status that the library should have. */
weft_status model_call(struct model *model, const struct call *call);
weft_status model_change(struct model *model, const struct call *call);
void model_command(struct model *model, const struct call *command);
void model_clone(struct model *model, weft_unit original, uint64_t number, size_t index);
void model_stamp(struct model *model);
void model_sync(struct model *model);
void model_step(struct model *model, const struct call *step);
void model_run_errands(struct model *model, const struct call *call);
uint64_t model_measure(const struct model *model);
void model_free(struct model *model);

#endif
