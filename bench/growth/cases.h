/* The cases of the growth check. Each builds its worlds, runs them and destroys them. */
#ifndef WEFT_GROWTH_CASES_H
#define WEFT_GROWTH_CASES_H

#include <weft/weft.h>

struct growth_case {
    const char *name, *scaled; /* what there are `size` of */
    void (*run)(size_t size, weft_allocator allocator);
    size_t size; /* the smaller of the two that are run */
    /* The most that is fair at ten times the size: 10, or 1 for what should not grow at all. */
    double time_growth, memory_growth;
};

/* The last has no name. */
extern const struct growth_case growth_cases[];

#endif
