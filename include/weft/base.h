/** @file
 * The version, and the names that the other headers share. */
#ifndef WEFT_BASE_H
#define WEFT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_VERSION_MAJOR 1
#define WEFT_VERSION_MINOR 1
#define WEFT_VERSION_PATCH 0
/** For comparisons: 1.2.3 is 10203. */
#define WEFT_VERSION (WEFT_VERSION_MAJOR * 10000 + WEFT_VERSION_MINOR * 100 + WEFT_VERSION_PATCH)

/** @cond */
#ifdef __cplusplus
#define WEFT_BEGIN_ _Pragma("GCC visibility push(default)") extern "C" {
#define WEFT_END_ \
    }             \
    _Pragma("GCC visibility pop")
#else
#define WEFT_BEGIN_ _Pragma("GCC visibility push(default)")
#define WEFT_END_ _Pragma("GCC visibility pop")
#endif
/** @endcond */

/** @name Limits
 * A call that would pass one returns WEFT_LIMIT.
 * @{ */
#define WEFT_MAX_THREADS 1024
#define WEFT_MAX_MODULES 8192         /**< module types and unit states in a world */
#define WEFT_MAX_MODULE_SIZE 16777216 /**< bytes */
#define WEFT_MAX_ALIGN 4096           /**< bytes */
#define WEFT_MAX_FIELDS 1024          /**< of a module */
#define WEFT_MAX_ENDS 8               /**< of a link */
#define WEFT_MAX_UNITS 2147483648U    /**< alive at once */
#define WEFT_MAX_SYSTEMS 8192         /**< in a world */
#define WEFT_MAX_REGIONS 65535        /**< of a space */
#define WEFT_MAX_NAME 255             /**< bytes, without the terminator */
#define WEFT_MAX_ROUNDS 64            /**< of observers' commands at one sync point */
#define WEFT_MAX_DEPTH 64             /**< runs nested through exclusive systems */
/** @} */

WEFT_BEGIN_
/** The WEFT_VERSION that the library was built as. */
unsigned weft_version(void);
WEFT_END_

typedef struct weft_world weft_world;
typedef struct weft_chunk weft_chunk;
typedef struct weft_system_desc weft_system_desc;

/** A unit's id, the same on every run at any thread count. It is not reused, except that a load or
 * a restore takes the next id back with the rest: the ids given since are then given again. */
typedef uint64_t weft_unit;
#define WEFT_NO_UNIT UINT64_C(0)

#endif
