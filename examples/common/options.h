/* Command-line options, from tables that also give the help. */
#ifndef WEFT_EXAMPLES_COMMON_OPTIONS_H
#define WEFT_EXAMPLES_COMMON_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Its value goes to whichever one of `count`, `number` and `text` is given. What that holds
 * beforehand is the default, which the help shows unless it is 0. */
typedef struct option_spec {
    const char *name, *value, *help; /* --name VALUE  help */
    bool *flag;                      /* optional: set if the user gives the option */
    uint64_t *count;
    double *number;
    const char **text;
    double least, most; /* of a count or a number */
} option_spec;

typedef struct command {
    const char *name, *summary;
    const option_spec *tables[3]; /* each ends with {0}, and may be NULL */
    const char **file;            /* not NULL: it may be given a FILE too, which goes here */
} command;

typedef enum parse_result { PARSED, HELPED, MISUSED } parse_result;

/* Prints the help or the mistake. */
parse_result options_parse(const command *spec, int argc, char **argv);

#endif
