/* Takes the place of file.c where weft::json is not built. */
#include "scene/file.h"

#include <err.h>

int play_scene_file(int argc, char **argv) {
    (void)argc, (void)argv;
    warnx("this build cannot read scene files: install libjansson-dev, and build weft::json");
    return 2;
}
