/* What an example tells the code that all of them share: options, timing, pictures and files. */
#ifndef WEFT_EXAMPLES_COMMON_EXAMPLE_H
#define WEFT_EXAMPLES_COMMON_EXAMPLE_H

#include "common/options.h"
#include "common/stage.h"

enum { MOST_READINGS = 12, MOST_SETTINGS = 256 /* bytes */ };

typedef struct example {
    const char *name, *summary;
    const option_spec *options; /* its own, ending with {0} */
    const char **file;          /* not NULL: it may be given a FILE too, which goes here */
    uint64_t frames;            /* to run by default */

    /* NULL on failure, once the user has been told why. */
    weft_world *(*create)(const weft_world_desc *desc);
    /* Instead, for a model that takes --regions and runs on ranks: fills an empty world. */
    bool (*set_up)(weft_world *world, unsigned regions);
    /* Optional: stands in for weft_load, to take the checkpoints of earlier releases too. */
    weft_status (*load)(weft_world *world, const char *path);
    /* Optional: a resource that the systems were built around. A checkpoint must agree. */
    const weft_module *settings;

    /* The columns of --csv, and the lines of the summary. The first counts what the world holds. */
    const char *readings[MOST_READINGS];
    weft_status (*measure)(weft_world *world, double readings[MOST_READINGS]);

    /* What --export writes. NULL: every unit, and every field. */
    const weft_node *exported;

    /* Aims the camera, and then adds shapes. NULL: the world's own units are drawn, in the terminal
     * unless there is a --picture. */
    void (*draw)(weft_world *world, stage *on);

    /* Optional: gives the world its inputs, before the first frame and after each. It is called
     * again with `settle` before the world is measured or saved, and must then hold none back. */
    weft_status (*between_frames)(weft_world *world, bool settle);
} example;

/* Gives the exit status: 0, 1 if the run failed, or 2 for a mistake in the options. */
int example_main(const example *program, int argc, char **argv);

#endif
