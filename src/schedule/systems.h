/* A world's systems, by name and by group. */
#ifndef WEFT_SCHEDULE_SYSTEMS_H
#define WEFT_SCHEDULE_SYSTEMS_H

#include "schedule/plan.h"

typedef ARRAY(struct system *) system_array; /* in order of effect */

/* The systems of one group, or those of the frame. */
struct group {
    const char *name; /* NULL: the frame */
    system_array members;
    struct plan plan;
    bool current; /* the plan is that of the enabled members */
    bool running;
    struct group *next;
};

struct systems {
    const weft_world *world; /* for the drivers */
    struct families *families;
    struct mail *mail;
    system_array all;
    struct map by_name, groups_by_name;
    struct group frame;                    /* the first of a list of all the groups */
    uint64_t added;                        /* systems, ever */
    uint64_t latest_start;                 /* the number of the latest start system */
    struct system *removed, *last_removed; /* that a running plan may still hold */
};

/* For a module type that the world has just met. It does nothing unless that has `start`. */
weft_status weft__systems_add_start(struct systems *systems, const weft_module *module);
/* Releases the systems, in order of effect. */
void weft__systems_free(struct systems *systems);
void weft__systems_trim(struct systems *systems);

/* `driver` is that of a system of the library's own, with no callback, or else NULL. NULL: failure.
 */
struct system *weft__systems_add(struct systems *systems, const weft_system_desc *desc,
                                 const struct driver *driver);
/* NULL if there is none. */
struct system *weft__systems_find(const struct systems *systems, const char *name);
struct group *weft__systems_find_group(const struct systems *systems, const char *name);
/* Sets and gives WEFT_NOT_FOUND. */
weft_status weft__system_unknown(const char *name);
void weft__system_set_enabled(struct system *system, bool enabled);
/* It is released by the next weft__systems_release_removed, which no running plan may follow. */
void weft__systems_remove(struct systems *systems, struct system *system);
void weft__systems_release_removed(struct systems *systems);

/* Plans the group's enabled systems. */
bool weft__systems_plan(const struct systems *systems, const struct group *group,
                        struct plan *plan);

#endif
