#include "harness/seeds.h"

#include "harness/check.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 10, DEFAULT_PATIENCE = 300, USAGE_ERROR = 2 };

static const char usage[] =
    "  --seconds N   try seeds for this long (default 10)\n"
    "  --seed S      the first seed (default: from the clock). Alone, the only one.\n"
    "  --seeds N     try this many\n"
    "  --patience N  a seed that takes this many seconds has hung (default 300)\n";

struct request {
    uint64_t seconds, first, seeds, patience; /* seconds or seeds 0: no bound */
};

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static uint64_t whole_number(const char *option, const char *text) {
    char *end;
    errno = 0;
    const uint64_t number = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno) return number;
    fprintf(stderr, "--%s needs a whole number, not \"%s\"\n", option, text);
    exit(USAGE_ERROR);
}

static struct request parse(int argc, char **argv) {
    enum { SECONDS, SEED, SEEDS, PATIENCE, HELP };
    static const struct option options[] = {{"seconds", required_argument, NULL, SECONDS},
                                            {"seed", required_argument, NULL, SEED},
                                            {"seeds", required_argument, NULL, SEEDS},
                                            {"patience", required_argument, NULL, PATIENCE},
                                            {"help", no_argument, NULL, HELP},
                                            {0}};
    struct request request = {.first = (uint64_t)time(NULL) * 1000 + 1,
                              .patience = DEFAULT_PATIENCE};
    uint64_t *const numbers[] = {&request.seconds, &request.first, &request.seeds,
                                 &request.patience};
    bool seeded = false;
    int option;
    while ((option = getopt_long(argc, argv, "", options, NULL)) >= 0 && option < HELP) {
        *numbers[option] = whole_number(options[option].name, optarg);
        seeded |= option == SEED;
    }
    if (option != -1 || optind < argc) {
        fprintf(option == HELP ? stdout : stderr, "usage: %s [options]\n%s", argv[0], usage);
        exit(option == HELP ? EXIT_SUCCESS : USAGE_ERROR);
    }
    if (!request.seconds && !request.seeds) {
        request.seeds = seeded;
        request.seconds = seeded ? 0 : DEFAULT_SECONDS;
    }
    return request;
}

static bool passes(void (*test)(uint64_t seed), uint64_t seed, uint64_t patience) {
    fflush(NULL);
    const pid_t child = fork();
    CHECK(child >= 0, "fork: %s", strerror(errno));
    if (child == 0) {
        alarm((unsigned)patience);
        test(seed);
        exit(EXIT_SUCCESS); /* sanitizers give their verdict on the way out */
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child, "waitpid: %s", strerror(errno));
    if (WIFSIGNALED(status))
        fprintf(stderr, "%s\n", WTERMSIG(status) == SIGALRM ? "Hung" : strsignal(WTERMSIG(status)));
    return status == 0;
}

int seeds_main(int argc, char **argv, void (*test)(uint64_t seed)) {
    const struct request request = parse(argc, argv);
    const double start = seconds_now();
    uint64_t tried = 0;
    do {
        const uint64_t seed = request.first + tried;
        if (isatty(STDERR_FILENO)) fprintf(stderr, "seed %" PRIu64 "\r", seed);
        if (!passes(test, seed, request.patience)) {
            const char *command = getenv("WEFT_REPEAT");
            fprintf(stderr, "Failed. To repeat it: %s --seed %" PRIu64 "\n",
                    command ? command : argv[0], seed);
            return EXIT_FAILURE;
        }
    } while (++tried != request.seeds &&
             (!request.seconds || seconds_now() - start < (double)request.seconds));
    printf("%s: seeds %" PRIu64 " to %" PRIu64 " passed, in %.1f s\n", basename(argv[0]),
           request.first, request.first + tried - 1, seconds_now() - start);
    return EXIT_SUCCESS;
}
