/* What the random systems and observers do. It is the user code of the test, and runs on both
 * sides: the library and the model. */
#ifndef WEFT_STRESS_PLAN_BEHAVIOUR_H
#define WEFT_STRESS_PLAN_BEHAVIOUR_H

#include "plan/action.h"
#include "plan/tape.h"

struct visit;

/* Where a row looks, beyond itself. */
struct probe {
    weft_unit other;
    /* The model searches by brute force, so in a large world few rows do what follows. */
    bool searches;
    weft_unit addressee; /* whose inbox to read */
    uint64_t place;      /* the number of a point to look around */
    int64_t radius;      /* in steps */
};

/* What a side lets a row do. Digests are made with the functions below. */
struct side {
    /* A digest of what needs no declaration: the time, and the names and states of two units. */
    uint64_t (*survey)(const struct visit *visit, const struct probe *probe);
    /* A digest of what the term lets it read. */
    uint64_t (*sense)(const struct visit *visit, struct term term, const struct probe *probe);
    /* Writes what the term lets it write. */
    void (*affect)(const struct visit *visit, struct term term, uint64_t number);
    /* Gives the unit that a spawn will make. */
    weft_unit (*command)(const struct visit *visit, const struct action *action, unsigned slot);
    void (*fail)(const struct visit *visit);
};

/* One row's turn. Each side keeps it at the head of a struct of its own. */
struct visit {
    const struct side *side;
    const struct scene *scene;
    const struct actor *actor;
    struct record *record; /* with the unit, the index and the random number filled in */
    size_t population;
};

/* Reads all that the row may, and then writes and records commands by what it read. Returns a
 * digest of what it read. */
uint64_t behave(const struct visit *visit);

/* The dice of an exclusive system's `run`th run in this turn, and how many calls it makes. */
struct dice exclusive_dice(const struct scene *scene, unsigned run);
enum { EXCLUSIVE_CALLS = 3 };

/* The byte of BOARD that is this row's to fill, or 8 or more if none is. */
size_t board_cell(size_t index);

#define ABSENT UINT64_C(0xab5e17) /* in place of a number */
uint64_t digest_time(uint64_t frame, double time, double dt);
uint64_t digest_unit(bool alive, unsigned name, unsigned state);
/* Neighbours' digests are summed, since their order is unspecified. */
uint64_t digest_neighbour(weft_unit unit, const int64_t offset[AXES], int64_t distance2,
                          uint64_t carried);

#endif
