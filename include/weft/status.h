/** @file
 * How calls fail. */
#ifndef WEFT_STATUS_H
#define WEFT_STATUS_H

#include <weft/base.h>

WEFT_BEGIN_

/** A call that fails returns one of these, NULL or WEFT_NO_UNIT. Unless it ran callbacks (see
 * weft_step), it has changed nothing. */
typedef enum weft_status {
    WEFT_OK,
    WEFT_INVALID,    /**< a bad argument or description */
    WEFT_NOT_FOUND,  /**< no such unit, module, resource, system, state or name */
    WEFT_DUPLICATE,  /**< the unit has that module already, or the name is taken */
    WEFT_BUSY,       /**< not allowed while a frame runs */
    WEFT_UNDECLARED, /**< a system did something that its description does not declare */
    WEFT_FAILED,     /**< a system called weft_fail */
    WEFT_EMPTY,      /**< nothing to play */
    WEFT_LIMIT,      /**< past a documented limit */
    WEFT_NO_MEMORY,  /**< memory or threads could not be had */
    WEFT_IO,         /**< a file could not be read or written */
    WEFT_CORRUPT     /**< a file is damaged, cut short or of another kind */
} weft_status;

/** The constant's name, such as "WEFT_BUSY". */
const char *weft_status_name(weft_status status);

/** The status of the calling thread's latest failure. Success does not clear it. */
weft_status weft_last_status(void);
/** Its message, which names the cause and the unit, module or system. */
const char *weft_last_error(void);

WEFT_END_

#endif
