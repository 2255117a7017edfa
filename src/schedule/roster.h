/* A world's systems, by name and by group. */
#ifndef WEFT_SCHEDULE_ROSTER_H
#define WEFT_SCHEDULE_ROSTER_H

#include "schedule/plan.h"

/* The systems of one group, or those of the frame. */
struct group {
    const char *name; /* NULL: the frame */
    size_t member_count;
    struct plan plan;
    bool current; /* the plan is that of the enabled members */
    bool running;
    struct group *next;
};

struct roster {
    struct families *families;
    struct post *post;
    ARRAY(struct system *) systems; /* in order of effect */
    struct map by_name, groups_by_name;
    struct group frame;                    /* the first of a list of all the groups */
    uint64_t added;                        /* systems, ever */
    uint64_t latest_start;                 /* the number of the latest start system */
    struct system *removed, *last_removed; /* that a running plan may still hold */
};

/* From now on it adds the start system of each module type that the store learns. */
void roster_init(struct roster *roster, struct families *families, struct post *post);
/* Releases the systems, in order of effect. */
void roster_free(struct roster *roster);
weft_status roster_trim(struct roster *roster);

/* `builder` may be NULL. NULL: failure. */
struct system *roster_add(struct roster *roster, const weft_system_desc *desc,
                          const struct builder *builder);
/* NULL if there is none. */
struct system *roster_find(const struct roster *roster, const char *name);
struct group *roster_find_group(const struct roster *roster, const char *name);
/* Sets and gives WEFT_NOT_FOUND. */
weft_status system_unknown(const char *name);
void system_set_enabled(struct system *system, bool enabled);
/* It is released by the next roster_release_removed, which no running plan may follow. */
void roster_remove(struct roster *roster, struct system *system);
void roster_release_removed(struct roster *roster);

/* Plans the group's enabled systems. */
bool roster_plan(const struct roster *roster, const struct group *group, struct plan *plan);

#endif
