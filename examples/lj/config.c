#include "lj/config.h"

#include <weft/data.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every row is at most four numbers. */
#define NUMBER(index, names) \
    { names, WEFT_KIND_F64, (index) * sizeof(double), sizeof(double) }
#define ROW_OF(...) \
    { (const weft_field[]){__VA_ARGS__, {0}}, .finite = true, .fixed_order = true }

static const weft_rows_desc box_row = ROW_OF(NUMBER(0, "lx"), NUMBER(1, "ly"), NUMBER(2, "lz"));
static const weft_rows_desc count_row = ROW_OF(NUMBER(0, "atoms|count"));
static const weft_rows_desc atom_row =
    ROW_OF(NUMBER(0, "index|id|i|n|no|atom"), NUMBER(1, "x"), NUMBER(2, "y"), NUMBER(3, "z"));

static void read_preamble(weft_rows *file, lj_desc *desc) {
    double count = 0;
    desc->count = 0;
    if (weft_rows_next(file, &box_row, desc->box))
        for (size_t k = 0; k < 3; k++)
            if (desc->box[k] <= 0 || desc->box[k] > 1e9)
                weft_rows_reject(file,
                                 "an edge of the box is %g: it must be above 0, and at most 1e9",
                                 desc->box[k]);
    if (!weft_rows_next(file, &count_row, &count))
        weft_rows_reject(file,
                         "it must begin with the box's three edges, and then the count of atoms");
    else if (count < 1 || count > MOST_ATOMS || count != floor(count))
        weft_rows_reject(file, "the count of atoms must be a whole number from 1 to %d",
                         MOST_ATOMS);
    else
        desc->count = (size_t)count;
}

static int compare_places(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Atom));
}

/* The force between two atoms in one place has no direction. Most often a line is there twice,
 * or an atom is on both of two opposite faces. */
static void reject_twins(weft_rows *file, const double *positions, size_t count,
                         const double box[3]) {
    Atom *sorted = malloc(count * sizeof *sorted);
    if (!sorted) {
        weft_rows_reject(file, "out of memory");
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
            weft_rows_reject(file,
                             "two atoms are at (%g, %g, %g), or at its images in the periodic box",
                             sorted[i].at[0], sorted[i].at[1], sorted[i].at[2]);
    free(sorted);
}

double *config_read(const char *path, lj_desc *desc) {
    weft_rows *file = weft_rows_open(NULL, path);
    if (!file) return NULL;
    read_preamble(file, desc);
    double *positions = desc->count ? calloc(desc->count, sizeof(Atom)) : NULL;
    if (!positions) weft_rows_reject(file, "out of memory");
    size_t count = 0;
    for (double values[4] = {0}; positions && weft_rows_next(file, &atom_row, values); count++) {
        if (count == desc->count)
            weft_rows_reject(file, "the count of atoms is %zu, and here is one more", count);
        else if (fmax(fabs(values[1]), fmax(fabs(values[2]), fabs(values[3]))) > 1e9)
            weft_rows_reject(file, "a coordinate is beyond 1e9");
        else
            memcpy(&positions[3 * count], &values[1], sizeof(Atom));
    }
    if (count != desc->count)
        weft_rows_reject(file, "the count of atoms is %zu, but the file ends after %zu",
                         desc->count, count);
    else if (count > 0)
        reject_twins(file, positions, count, desc->box);
    if (weft_rows_close(file) == WEFT_OK) return positions;
    free(positions);
    return NULL;
}
