/* .pvd files, which list a file for each time. The list is its own memory: an export keeps the
 * entries that are earlier than it, so a resumed run ends with the series of an unbroken one. */
#include "io/data/number.h"
#include "io/data/writers.h"
#include "io/data/xml.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#define ENTRY "<DataSet timestep=\""

struct series {
    const char *path;
    const struct series_step *step;
    char piece[PATH_MAX];
    FILE *old; /* NULL: there is none */
};

static bool is_framing(const char *line) {
    static const char *const starts[] = {"<?xml ", "<VTKFile type=\"Collection\"", "<Collection>",
                                         "</Collection>", "</VTKFile>"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (span_begins(span_of(line), starts[i])) return !strstr(line, "<DataSet");
    return !*line;
}

/* Checks every line, and copies the earlier entries to `to` unless it is NULL. */
static weft_status copy_entries(const struct series *series, FILE *to) {
    char buffer[8 * NAME_MAX], ending[16];
    snprintf(ending, sizeof ending, "%s\"/>", series->step->ending);
    rewind(series->old);
    for (size_t number = 1; fgets(buffer, sizeof buffer, series->old); number++) {
        char *line = buffer + strspn(buffer, " \t"), *end = line;
        line[strcspn(line, "\r\n")] = '\0';
        if (is_framing(line)) continue;
        const double time =
            span_begins(span_of(line), ENTRY) ? strtod(line + strlen(ENTRY), &end) : 0;
        if (*end != '"' || !path_ends_with(line, ending))
            return error_set(
                WEFT_CORRUPT,
                "line %zu of \"%.500s\" is no entry of a series of %s files, and would "
                "be lost: remove the file, or choose another name",
                number, series->path, series->step->ending);
        if (to && time < series->step->time) fprintf(to, "%s\n", line);
    }
    if (!ferror(series->old)) return WEFT_OK;
    return error_set(WEFT_IO, "cannot read \"%.500s\": %s", series->path, strerror(errno));
}

static const char *name_in(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static weft_status write_list(FILE *file, void *context) {
    const struct series *series = context;
    char time[NUMBER_TEXT];
    weft__number_print(&series->step->time, WEFT_KIND_F64, time);
    weft__vtk_begin(file, "Collection");
    fputs("<Collection>\n", file);
    const weft_status status = series->old ? copy_entries(series, file) : WEFT_OK;
    fprintf(file, ENTRY "%s\" part=\"0\" file=\"", time);
    weft__xml_put_text(file, span_of(name_in(series->piece)));
    fputs("\"/>\n</Collection>\n</VTKFile>\n", file);
    return status;
}

static weft_status open_series(struct series *series) {
    const char *path = series->path;
    const size_t stem = min_size(strlen(path) - strlen(".pvd"), PATH_MAX);
    if (snprintf(series->piece, PATH_MAX, "%.*s_%06" PRIu64 "%s", (int)stem, path,
                 series->step->frame, series->step->ending) >= PATH_MAX)
        return error_set(WEFT_IO, "cannot write \"%.500s\": %s", path, strerror(ENAMETOOLONG));
    if (!weft__xml_can_hold(name_in(path)))
        return error_set(WEFT_INVALID, "XML cannot hold the name of \"%.500s\": give one in UTF-8",
                         path);
    size_t size;
    series->old = weft__file_open(path, &size);
    if (!series->old && errno == ENOENT) return WEFT_OK;
    if (!series->old || size == SIZE_MAX)
        return error_set(WEFT_IO, "cannot continue the series \"%.500s\": %s", path,
                         series->old ? "it is not a regular file" : strerror(errno));
    return copy_entries(series, NULL);
}

/* The piece goes first, so that the list never names a file that is not there. */
weft_status weft__series_add(const char *path, const struct series_step *step) {
    struct series series = {.path = path, .step = step};
    weft_status status = open_series(&series);
    if (status == WEFT_OK) status = weft__file_replace(series.piece, step->write, step->source);
    if (status == WEFT_OK) status = weft__file_replace(path, write_list, &series);
    if (series.old) fclose(series.old);
    return status;
}
