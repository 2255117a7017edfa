/* The long run of drowsy.h: falling_asleep LOOPS SHUTDOWNS */
#include "drowsy.h"

#include "harness/check.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    CHECK(argc == 3, "usage: %s LOOPS SHUTDOWNS", argv[0]);
    /* With more threads than CPUs the workers hardly spin, and so fall asleep most often. */
    const unsigned threads = weft_cpu_count() + 1;
    struct dice dice = {1};
    offer_to_drowsy_workers(&dice, threads, strtoul(argv[1], NULL, 10));
    shut_down_drowsy_workers(&dice, threads, strtoul(argv[2], NULL, 10));
    return EXIT_SUCCESS;
}
