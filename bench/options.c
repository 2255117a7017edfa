#include "options.h"

#include "measure/race.h"
#include "support.h"

#include <weft/base.h>

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS ",; "

enum { CHECK_UNITS = 2500, MOST_UNITS = 1 << 30, MOST_SECONDS = 3600 };

static const char usage[] =
    "Times Weft and its peers on the same scenes, at each thread count.\n\n"
    "  --scene A,B      only these scenes (default: all)\n"
    "  --threads 1,2,4  thread counts (default: powers of two, up to the CPUs)\n"
    "  --peers A,B      only these of flat, oneTBB, flecs, EnTT and memcpy, or none\n"
    "  --units N        units in every scene, such as 50000, 128K or 4M (default: its own)\n"
    "  --seconds S      of timed rounds a scene, in all its runs (default: 2)\n"
    "  --runs N         of each scene, from its start (default: 5)\n"
    "  --out FOLDER     write results.csv, results.md and scaling.svg there\n"
    "  --check          time nothing: compare the results, at a small size\n"
    "  --list           list the scenes\n"
    "  --help           show this\n";

static void list_scenes(void) {
    for (size_t i = 0; i < scene_count; i++)
        printf("%-13s %9zu  %s\n", scenes[i].name, scenes[i].units, scenes[i].summary);
}

static void parse_scenes(struct options *options, char *list) {
    if (!list[strspn(list, SEPARATORS)]) fail("--scene is empty: --list shows the scenes");
    for (const char *name = strtok(list, SEPARATORS); name; name = strtok(NULL, SEPARATORS)) {
        const struct scene *scene = scene_find(name);
        if (!scene) fail("there is no scene \"%s\": --list shows those there are", name);
        options->scenes |= UINT64_C(1) << (scene - scenes);
    }
}

/* A name stands for all of that peer's forms. */
static unsigned peers_named(const char *name) {
    const size_t length = strlen(name);
    unsigned peers = 0;
    for (unsigned peer = 0; peer < CONTESTANT_COUNT; peer++) {
        const char *full = adapters[peer].name;
        if (strncasecmp(full, name, length) == 0 && strchr(" ", full[length])) peers |= BIT(peer);
    }
    if (!peers && strcasecmp(name, "none") != 0)
        fail("there is no peer \"%s\": --help names those there are", name);
    return peers;
}

static void parse_peers(struct options *options, char *list) {
    options->left_out = ~BIT(WEFT);
    for (const char *name = strtok(list, SEPARATORS); name; name = strtok(NULL, SEPARATORS))
        options->left_out &= ~peers_named(name);
}

static void add_thread_count(struct options *options, unsigned threads) {
    size_t place = 0;
    while (place < options->thread_counts && options->threads[place] < threads) place++;
    if (place < options->thread_counts && options->threads[place] == threads) return;
    if (options->thread_counts == MAX_THREAD_COUNTS)
        fail("--threads has too many counts: the limit is %d", MAX_THREAD_COUNTS);
    memmove(&options->threads[place + 1], &options->threads[place],
            (options->thread_counts++ - place) * sizeof *options->threads);
    options->threads[place] = threads;
}

static void parse_threads(struct options *options, char *list) {
    if (!list[strspn(list, SEPARATORS)]) fail("--threads is empty: give counts such as 1,2,4");
    for (const char *item = strtok(list, SEPARATORS); item; item = strtok(NULL, SEPARATORS)) {
        char *end;
        const long threads = strtol(item, &end, 10);
        if (*end || threads < 1 || threads > WEFT_MAX_THREADS)
            fail("--threads has \"%s\": give whole numbers from 1 to %d, such as 1,2,4", item,
                 WEFT_MAX_THREADS);
        add_thread_count(options, (unsigned)threads);
    }
}

static size_t parse_units(const char *text) {
    char *end;
    double units = strtod(text, &end);
    const int suffix = toupper((unsigned char)*end);
    if (suffix == 'K' || suffix == 'M') {
        units = round(ldexp(units, suffix == 'K' ? 10 : 20));
        end++;
    }
    if (*end || units != floor(units) || units < SCENE_MIN_UNITS || units > MOST_UNITS)
        fail("--units is \"%s\": give a whole number from %d to %dM, such as 50000 or 128K", text,
             SCENE_MIN_UNITS, MOST_UNITS >> 20);
    return (size_t)units;
}

static double parse_seconds(const char *text) {
    char *end;
    const double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= MOST_SECONDS))
        fail("--seconds is \"%s\": give a number above 0 and up to %d, such as 2.5", text,
             MOST_SECONDS);
    return seconds;
}

static size_t parse_runs(const char *text) {
    char *end;
    const long runs = strtol(text, &end, 10);
    if (*end || runs < 1 || runs > MAX_SAMPLES)
        fail("--runs is \"%s\": give a whole number from 1 to %d", text, MAX_SAMPLES);
    return (size_t)runs;
}

static void fill_defaults(struct options *options, unsigned cpus) {
    if (!options->scenes) options->scenes = UINT64_MAX;
    if (options->check) {
        options->seconds = 0;
        if (!options->units) options->units = CHECK_UNITS;
    }
    if (options->thread_counts) return;
    const unsigned most = options->check ? 3 : (unsigned)smaller(cpus, WEFT_MAX_THREADS);
    for (unsigned threads = 1; threads < most; threads *= 2) add_thread_count(options, threads);
    add_thread_count(options, most);
    options->by_default = !options->check && CROWDING * cpus <= WEFT_MAX_THREADS;
}

struct options options_parse(int count, char **arguments, unsigned cpus) {
    static const struct option known[] = {{"scene", required_argument, NULL, 's'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"peers", required_argument, NULL, 'p'},
                                          {"units", required_argument, NULL, 'u'},
                                          {"seconds", required_argument, NULL, 'S'},
                                          {"out", required_argument, NULL, 'o'},
                                          {"check", no_argument, NULL, 'c'},
                                          {"list", no_argument, NULL, 'l'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"runs", required_argument, NULL, 'r'},
                                          {0}};
    struct options options = {.seconds = 2, .runs = 5};
    for (int option; (option = getopt_long(count, arguments, "h", known, NULL)) != -1;) {
        switch (option) {
        case 's': parse_scenes(&options, optarg); break;
        case 't': parse_threads(&options, optarg); break;
        case 'p': parse_peers(&options, optarg); break;
        case 'u': options.units = parse_units(optarg); break;
        case 'S': options.seconds = parse_seconds(optarg); break;
        case 'r': options.runs = parse_runs(optarg); break;
        case 'o': options.out = optarg; break;
        case 'c': options.check = true; break;
        case 'l': list_scenes(); exit(EXIT_SUCCESS);
        case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
        default: fail("--help lists the options");
        }
    }
    if (optind < count)
        fail("\"%s\" belongs to no option: to run one scene, give --scene NAME", arguments[optind]);
    fill_defaults(&options, cpus);
    return options;
}
