#include "common/options.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32, FIRST_CODE = 256 /* clear of the characters that getopt gives */ };

static void print_help(const command *spec, const option_spec *const *options, size_t count) {
    printf("Usage: %s [OPTION]...%s\n%s\n\n", spec->name, spec->file ? " [FILE]" : "",
           spec->summary);
    for (size_t i = 0; i < count; i++) {
        const option_spec *option = options[i];
        int width = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s", 24 - width, "", option->help);
        if (option->count && *option->count) printf(" (%" PRIu64 ")", *option->count);
        if (option->number && *option->number != 0) printf(" (%g)", *option->number);
        putchar('\n');
    }
    printf("  %-22sprint this\n", "--help");
}

/* strtoull alone would take "-1", and refuse "1e6". */
static bool parse_count(const char *text, uint64_t *count) {
    char *end;
    if (*text < '0' || *text > '9') return false;
    errno = 0;
    *count = strtoull(text, &end, 10);
    if (!*end) return errno == 0;
    const double number = strtod(text, &end);
    if (*end || number > 1e15) return false;
    *count = (uint64_t)number;
    return (double)*count == number;
}

static bool parse_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end;
}

static bool apply(const option_spec *option, const char *text) {
    if (option->flag) *option->flag = true;
    if (!option->value) return true;
    if (option->text) {
        *option->text = text;
        if (*text && strncmp(text, "--", 2) != 0) return true; /* or it is the next option */
        warnx("--%s needs a %s, and was given none", option->name, option->value);
        return false;
    }
    if (option->count ? parse_count(text, option->count) : parse_number(text, option->number)) {
        const double value = option->count ? (double)*option->count : *option->number;
        if (value >= option->least && value <= option->most) return true;
    }
    warnx("--%s needs a %s from %.10g to %.10g, not \"%s\"", option->name,
          option->count ? "whole number" : "number", option->least, option->most, text);
    return false;
}

static bool take_file(const command *spec, int left, char **operands) {
    const int most = spec->file != NULL;
    if (left > most)
        warnx("\"%s\" is not an option", operands[most]);
    else if (left && spec->file)
        *spec->file = operands[0];
    return left <= most;
}

parse_result options_parse(const command *spec, int argc, char **argv) {
    const option_spec *options[MOST_OPTIONS];
    struct option known[MOST_OPTIONS + 1] = {{0}};
    size_t count = 0;
    for (size_t t = 0; t < sizeof spec->tables / sizeof *spec->tables; t++)
        for (const option_spec *option = spec->tables[t]; option && option->name; option++) {
            known[count] =
                (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                FIRST_CODE + (int)count};
            options[count++] = option;
        }
    for (int i = 1; i < argc; i++) /* first, while the defaults still stand */
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(spec, options, count);
            return HELPED;
        }
    bool good = true;
    for (int code; good && (code = getopt_long(argc, argv, "", known, NULL)) != -1;)
        good = code >= FIRST_CODE && apply(options[code - FIRST_CODE], optarg);
    if (good && take_file(spec, argc - optind, argv + optind)) return PARSED;
    fprintf(stderr, "Try %s --help\n", spec->name);
    return MISUSED;
}
