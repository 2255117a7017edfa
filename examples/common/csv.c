#include "common/csv.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINE_CAPACITY = 64 * MOST_READINGS };

/* The bytes of the header and of the whole rows before `first_frame`. */
static long bytes_to_keep(const char *path, const char *header, uint64_t first_frame) {
    struct stat about; /* reading a pipe or a terminal would wait for ever */
    if (!first_frame || stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return 0;
    FILE *file = fopen(path, "r");
    if (!file) return 0;
    char line[LINE_CAPACITY];
    long kept = 0;
    while (fgets(line, sizeof line, file) && strchr(line, '\n') &&
           (kept ? strtoull(line, NULL, 10) < first_frame : strcmp(line, header) == 0))
        kept = ftell(file);
    fclose(file);
    return kept;
}

FILE *csv_open(const example *program, const char *path, uint64_t first_frame) {
    char header[LINE_CAPACITY] = "frame,time";
    size_t length = strlen(header);
    for (const char *const *name = program->readings; *name; name++)
        length += (size_t)snprintf(header + length, sizeof header - length, ",%s", *name);
    header[length] = '\n';

    const long kept = bytes_to_keep(path, header, first_frame);
    if (kept > 0) return truncate(path, kept) == 0 ? fopen(path, "a") : NULL;
    FILE *file = fopen(path, "w");
    if (file) fputs(header, file);
    return file;
}

void csv_write(FILE *file, const example *program, weft_stats stats, const double *readings) {
    fprintf(file, "%" PRIu64 ",%.15g", stats.frames, stats.time);
    for (size_t i = 0; program->readings[i]; i++) fprintf(file, ",%.15g", readings[i]);
    fputc('\n', file);
}
