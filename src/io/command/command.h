/* The `weft` command, which looks into checkpoints with none of the program's code. */
#ifndef WEFT_IO_COMMAND_COMMAND_H
#define WEFT_IO_COMMAND_COMMAND_H

#include "io/command/outline.h"

#include <stdio.h>

/* It may be damaged. */
void weft__command_info(const struct outline *outline, FILE *out);

/* These need whole ones. They set the last error, and log nothing. */
weft_status weft__command_diff(const struct outline *a, const struct outline *b, FILE *out,
                               bool *differ);
/* The units that have all of these modules, or the mesh of this name. With none, all units. */
weft_status weft__command_export(const struct outline *outline, const char *path,
                                 const char *const *names, size_t count);

/* Like fprintf, but control characters other than a last newline become '?', so that a name from a
 * file cannot command the terminal. It gives true. */
bool weft__say(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* For "%.*s". */
#define WHOLE(span) (int)(span).size, (span).size ? (span).bytes : ""

#endif
