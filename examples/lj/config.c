#include "lj/config.h"

#include "common/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void read_preamble(table *file, lj_desc *desc) {
    static const table_layout edges = {{"lx", "ly", "lz"}, .required = 3};
    static const table_layout count = {{"atoms|count"}, .required = 1};
    double values[MOST_COLUMNS];
    desc->count = 0;
    if (table_next(file, &edges, values)) {
        memcpy(desc->box, values, sizeof desc->box);
        for (size_t k = 0; k < 3; k++)
            if (values[k] <= 0 || values[k] > 1e9)
                table_reject(file, "an edge of the box is %g: it must be above 0, and at most 1e9",
                             values[k]);
    }
    if (!table_next(file, &count, values))
        table_reject(file, "it must begin with the box's three edges, and then the count of atoms");
    else if (values[0] < 1 || values[0] > MOST_ATOMS || values[0] != floor(values[0]))
        table_reject(file, "the count of atoms must be a whole number from 1 to %d", MOST_ATOMS);
    else
        desc->count = (size_t)values[0];
}

static int compare_places(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Atom));
}

/* The force between two atoms in one place has no direction. Most often a line is there twice,
 * or an atom is on both of two opposite faces. */
static void reject_twins(table *file, const double *positions, size_t count, const double box[3]) {
    Atom *sorted = malloc(count * sizeof *sorted);
    if (!sorted) {
        table_reject(file, "out of memory");
        return;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 3; k++) {
            const double at = remainder(positions[3 * i + k], box[k]);
            sorted[i].at[k] = at == -box[k] / 2 ? -at : at + 0.0; /* which makes -0 into 0 */
        }
    qsort(sorted, count, sizeof *sorted, compare_places);
    for (size_t i = 1; i < count; i++)
        if (compare_places(&sorted[i - 1], &sorted[i]) == 0)
            table_reject(file,
                         "two atoms are at (%g, %g, %g), or at its images in the periodic box",
                         sorted[i].at[0], sorted[i].at[1], sorted[i].at[2]);
    free(sorted);
}

double *config_read(const char *path, lj_desc *desc) {
    static const table_layout atom = {{"index|id|i|n|no|atom", "x", "y", "z"}, .required = 4};
    table *file = table_open(path);
    if (!file) return NULL;
    read_preamble(file, desc);
    double *positions = desc->count ? calloc(desc->count, sizeof(Atom)) : NULL;
    if (!positions) table_reject(file, "out of memory");
    size_t count = 0;
    for (double values[MOST_COLUMNS]; positions && table_next(file, &atom, values); count++) {
        if (count == desc->count)
            table_reject(file, "the count of atoms is %zu, and here is one more", count);
        else if (fmax(fabs(values[1]), fmax(fabs(values[2]), fabs(values[3]))) > 1e9)
            table_reject(file, "a coordinate is beyond 1e9");
        else
            memcpy(&positions[3 * count], &values[1], sizeof(Atom));
    }
    if (count != desc->count)
        table_reject(file, "the count of atoms is %zu, but the file ends after %zu", desc->count,
                     count);
    else if (count > 0)
        reject_twins(file, positions, count, desc->box);
    if (table_close(file)) return positions;
    free(positions);
    return NULL;
}
