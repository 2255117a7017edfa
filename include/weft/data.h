/** @file
 * Data in and out: files for numpy, pandas, ParaView and OVITO, and users' tables. Link weft::data.
 *
 * Exports and imports are immediate calls. An export replaces its file in one step, changes nothing
 * in the world, and has the same bytes at any thread count. */
#ifndef WEFT_DATA_H
#define WEFT_DATA_H

#include <weft/node.h>
#include <weft/status.h>

WEFT_BEGIN_

/** @name Limits of a file that is read
 * More is WEFT_LIMIT.
 * @{ */
#define WEFT_MAX_DATA_ROWS 268435456
#define WEFT_MAX_DATA_COLUMNS 16384    /**< each item of an array is one */
#define WEFT_MAX_DATA_LINE 1048576     /**< bytes of a line of text, or of a .npy file's header */
#define WEFT_MAX_DATA_TEXT 68719476736 /**< bytes of a text file */
/** @} */

/** Writes the units that `node` selects, in order of id, with the fields of the modules that it
 * reads. NULL: every unit, and every field. The columns are `id` and `Module.field`. The path's
 * ending chooses the format:
 *
 * - `.npy`: a structured array, in which an array field is a subarray.
 * - `.csv`: an array field is `Module.field.0` and so on. The digits read back exactly.
 * - `.vtp`: points at the space's positions or, if `node` requires a link with two ends, lines.
 * - `.pvd`: one more .vtp of a series, with its time. A resumed run continues the series. */
weft_status weft_export(weft_world *world, const weft_node *node, const char *path);
/** Writes a mesh's nodes as `.npy`, as `.vti`, or as one more .vti of a `.pvd` series. */
weft_status weft_export_mesh(weft_world *world, const weft_module *mesh, const char *path);

/** Makes a unit for each row of a .npy file or a text table, with the modules that `node` names and
 * consecutive ids. A column is `Module.field`, or `field` where only one module has it. With no
 * header, a row is all the fields in order. The log hears of columns and fields that are left over,
 * and of any line that was passed over and could be a row. `first` and `count` may be NULL.
 *
 * All or nothing. A value that does not fit its field is WEFT_INVALID, a header that is not
 * understood WEFT_NOT_FOUND, and a file of another kind WEFT_CORRUPT. The message gives the line
 * and the column. If an observer of the change fails, the change stands and the call returns that
 * failure. */
weft_status weft_import(weft_world *world, const weft_node *node, const char *path,
                        weft_unit *first, size_t *count);

/** The reader behind weft_import, for rows that the program must check, or that are not units. */
typedef struct weft_rows weft_rows;

/** What a row holds. */
typedef struct weft_rows_desc {
    /** Of the struct that a row fills. A name may list several, as in "mass|m". */
    const weft_field *fields;
    /** How many of the last fields a file may lack or leave blank. With no header, a row is the
     * others, in order. */
    size_t optional;
    bool finite; /**< NaN and infinity are refused */
    /** The file's format fixes the order, so a line that names no column is a title, even where
     * it could be a header. */
    bool fixed_order;
} weft_rows_desc;

/** `world` gives the allocator and the log, and may be NULL. NULL on failure. */
weft_rows *weft_rows_open(weft_world *world, const char *path);
/** Fills in the fields that the next row has. False at the end of the file, and after a failure.
 * A `desc` is known by its address, and must last until another is given. That begins a new table
 * in a text file, which may have a title and a header of its own. */
bool weft_rows_next(weft_rows *rows, const weft_rows_desc *desc, void *value);
/** Fails the file with WEFT_INVALID at the row last read, unless it has failed already. */
void weft_rows_reject(weft_rows *rows, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/** Frees it, and gives its first failure. Use no row until this gives WEFT_OK, since only the whole
 * file shows what the comma in 1,234 means. For NULL it gives weft_last_status(). */
weft_status weft_rows_close(weft_rows *rows);

WEFT_END_

#endif
