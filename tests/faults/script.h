/* A script builds a world and then makes calls on it. It goes one call at a time, so that any of
 * them can be made to fail. */
#ifndef WEFT_FAULTS_SCRIPT_H
#define WEFT_FAULTS_SCRIPT_H

#include "faults/sample.h"

struct rig {
    const struct script *script;
    weft_world_desc desc;
    size_t units;     /* to spawn */
    const char *path; /* of a file that the script may write */

    size_t step, call; /* what comes next */
    weft_world *world;
    weft_family *sleepers;
    weft_snapshot *snapshot;
    weft_unit hero;
    bool stamped; /* the lattice's pairs have been marked */
};

enum failure {
    CHANGES_NOTHING,
    MAY_CHANGE,   /* the call runs systems or observers */
    IS_NOT_FAILED /* it only prepares or checks another */
};

struct step {
    const char *name;
    weft_status (*function)(struct rig *rig, size_t call);
    size_t calls;
    enum failure failure;
};

#define STEP(function, calls, failure) \
    { #function, function, calls, failure }

struct script {
    const struct step *steps; /* the last has no name */
    weft_load_desc load;
    void (*check)(const struct rig *rig); /* what must hold after any failure. May be NULL */
};

/* Every kind of call, on the sample world. */
extern const struct script sample_script;
/* Before the first of these steps the world has its systems and no units. Before the second it has
 * run, and has something of everything. */
enum { SCRIPT_EMPTY = 1, SCRIPT_FULL = 5 };

static inline weft_status status_of(bool succeeded) {
    return succeeded ? WEFT_OK : weft_last_status();
}

static inline const struct step *rig_step(const struct rig *rig) {
    return &rig->script->steps[rig->step];
}

bool rig_is_done(const struct rig *rig);
/* Makes the next call, and stays at it. */
weft_status rig_call(struct rig *rig);
void rig_move_on(struct rig *rig);
/* The calls before that one must succeed. */
void rig_run_until(struct rig *rig, size_t step, size_t call);
/* Destroys what the rig holds, and checks that no note is left. */
void rig_clear(struct rig *rig);

#endif
