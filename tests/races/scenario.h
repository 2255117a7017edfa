/* A program that runs the one scenario that its argument names, on a new world. */
#ifndef WEFT_RACES_SCENARIO_H
#define WEFT_RACES_SCENARIO_H

#include "harness/check.h"

#include <weft/weft.h>

#include <string.h>

struct scenario {
    const char *name;
    void (*run)(weft_world *world);
};

#define SCENARIO(function) \
    { #function, function }

static inline int scenario_main(int argc, char **argv, const struct scenario *scenarios,
                                size_t count) {
    CHECK(argc == 2, "usage: %s SCENARIO", argv[0]);
    size_t i = 0;
    while (i < count && strcmp(scenarios[i].name, argv[1]) != 0) i++;
    CHECK(i < count, "there is no scenario %s", argv[1]);
    weft_world *world = weft_world_create(NULL);
    CHECK(world, "%s", weft_last_error());
    scenarios[i].run(world);
    weft_world_destroy(world);
    return 0;
}

#endif
