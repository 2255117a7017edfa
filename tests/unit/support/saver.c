/* saver PATH FRAMES [BYTES]
 *
 * Runs a village of 600 on one thread, saves it and exits. With BYTES, it is killed when it has
 * written that much of the file. */
#include "village.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static void die(int number) {
    (void)number;
    raise(SIGKILL);
}

static void die_after_writing(rlim_t bytes) {
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = die}, NULL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
}

int main(int argc, char **argv) {
    if (argc < 3) return EXIT_FAILURE;
    weft_world *world = weft_world_create(&(weft_world_desc){.threads = 1, .seed = 5, .dt = 0.05});
    const weft_play_desc play = {.frames = strtoull(argv[2], NULL, 10), .unpaced = true};
    bool done = village_add_rules(world) && village_populate(world, 600) &&
                weft_play(world, &play) == WEFT_OK;
    if (argc > 3) die_after_writing(strtoull(argv[3], NULL, 10));
    done = done && weft_save(world, argv[1]) == WEFT_OK;
    weft_world_destroy(world);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
