/** @file
 * Node types: which units a system runs on, and all that it touches. */
#ifndef WEFT_NODE_H
#define WEFT_NODE_H

#include <weft/module.h>

WEFT_BEGIN_

typedef enum weft_access {
    WEFT_ACCESS_END = 0,
    WEFT_ACCESS_READ = 1,
    WEFT_ACCESS_WRITE = 2,
    WEFT_ACCESS_MAY_READ = 3,
    WEFT_ACCESS_MAY_WRITE = 4,
    WEFT_ACCESS_WITH = 5,
    WEFT_ACCESS_WITHOUT = 6,
    WEFT_ACCESS_LOOK_UP = 7,
    WEFT_ACCESS_READ_RESOURCE = 8,
    WEFT_ACCESS_WRITE_RESOURCE = 9,
    WEFT_ACCESS_FILL_RESOURCE = 10,
    WEFT_ACCESS_REDUCE = 11,
    WEFT_ACCESS_NEAR = 12,
    WEFT_ACCESS_RECEIVE = 13,
    WEFT_ACCESS_ADD_TO_RESOURCE = 14,
    WEFT_ACCESS_PAIRS = 15,
    WEFT_ACCESS_LINKS = 16,
    WEFT_ACCESS_READ_ENDS = 17,
    WEFT_ACCESS_ADD_TO_ENDS = 18,
    WEFT_ACCESS_DEPOSIT = 19,
    WEFT_ACCESS_SAMPLE = 20,
    WEFT_ACCESS_WHEN_RECEIVES = 21,
    WEFT_ACCESS_WHEN_CHANGED = 22
} weft_access;

typedef struct weft_term {
    const weft_module *module;
    weft_access access;
} weft_term;

#define WEFT_MAX_TERMS 32
typedef struct weft_node {
    weft_term terms[WEFT_MAX_TERMS];
} weft_node;

/* clang-format off */
/** `static const weft_node Mover = WEFT_NODE(WEFT_WRITES(Position), WEFT_READS(Velocity));` */
#define WEFT_NODE(...) {{__VA_ARGS__}}

/** @name Terms that select units
 * @{ */
#define WEFT_READS(T) {WEFT_TYPE(T), WEFT_ACCESS_READ}
#define WEFT_WRITES(T) {WEFT_TYPE(T), WEFT_ACCESS_WRITE}        /**< and reads */
#define WEFT_MAY_READ(T) {WEFT_TYPE(T), WEFT_ACCESS_MAY_READ}   /**< the column may be NULL */
#define WEFT_MAY_WRITE(T) {WEFT_TYPE(T), WEFT_ACCESS_MAY_WRITE} /**< the column may be NULL */
#define WEFT_WITH(T) {WEFT_TYPE(T), WEFT_ACCESS_WITH}
#define WEFT_WITHOUT(T) {WEFT_TYPE(T), WEFT_ACCESS_WITHOUT}
/** @} */

/** @name What else a system touches
 * A tag resource can stand for memory that lives outside the world.
 * @{ */
/** Reads T of any unit. A system that also writes T must be `serial`. */
#define WEFT_LOOKS_UP(T) {WEFT_TYPE(T), WEFT_ACCESS_LOOK_UP}
#define WEFT_READS_RESOURCE(T) {WEFT_TYPE(T), WEFT_ACCESS_READ_RESOURCE}
/** The system's chunks run in turn. */
#define WEFT_WRITES_RESOURCE(T) {WEFT_TYPE(T), WEFT_ACCESS_WRITE_RESOURCE}
/** The chunks run in parallel, and each writes a part of its own. */
#define WEFT_FILLS_RESOURCE(T) {WEFT_TYPE(T), WEFT_ACCESS_FILL_RESOURCE}
/** See weft_partial. */
#define WEFT_REDUCES(T) {WEFT_TYPE(T), WEFT_ACCESS_REDUCE}
/** WEFT_REDUCES, but the total is combined with the resource's value and does not replace it. */
#define WEFT_ADDS_TO_RESOURCE(T) {WEFT_TYPE(T), WEFT_ACCESS_ADD_TO_RESOURCE}
/** See weft_near. */
#define WEFT_NEAR(T) {WEFT_TYPE(T), WEFT_ACCESS_NEAR}
/** See weft_inbox. */
#define WEFT_RECEIVES(T) {WEFT_TYPE(T), WEFT_ACCESS_RECEIVE}
/** @} */
/** @name Terms that pick the rows where something has happened
 * The system runs on the rows that any one of them picks, in NodeList order. Its chunks may have a
 * single row, and are not aligned. It cannot also use pairs, links or deposits.
 * @{ */
/** WEFT_RECEIVES, and picks the units that have a message. */
#define WEFT_WHEN_RECEIVES(T) {WEFT_TYPE(T), WEFT_ACCESS_WHEN_RECEIVES}
/** WEFT_READS, and picks the rows whose T may have been written or added since the system last
 * ran, other than by itself. weft_write counts for a whole chunk, and weft_write_row, weft_get,
 * weft_set and a command for one row. A system that has never run gets every row. */
#define WEFT_WHEN_CHANGED(T) {WEFT_TYPE(T), WEFT_ACCESS_WHEN_CHANGED}
/** @} */
/** @name Pairs, links and meshes
 * @{ */
/** The rows of the chunks are these pairs, and `chunk->units` is NULL. weft_write(chunk, T) gives
 * their values, if any. No term may select units beside it. */
#define WEFT_PAIRS(T) {WEFT_TYPE(T), WEFT_ACCESS_PAIRS}
/** Selects and reads a module with `ends` as WEFT_READS does, and gives the ends too. */
#define WEFT_LINKS(T) {WEFT_TYPE(T), WEFT_ACCESS_LINKS}
/** This and the next select nothing. An end that lacks T, or is WEFT_NO_UNIT, reads as the default
 * value, and what is added to it is dropped. */
#define WEFT_READS_ENDS(T) {WEFT_TYPE(T), WEFT_ACCESS_READ_ENDS}
/** By T's `reduction` or `combine`; with neither, the sum of its fields. */
#define WEFT_ADDS_TO_ENDS(T) {WEFT_TYPE(T), WEFT_ACCESS_ADD_TO_ENDS}
/** See weft_deposit. This and the next also select and read the space's position. */
#define WEFT_DEPOSITS(T) {WEFT_TYPE(T), WEFT_ACCESS_DEPOSIT}
/** See weft_sample. */
#define WEFT_SAMPLES(T) {WEFT_TYPE(T), WEFT_ACCESS_SAMPLE}
/** @} */
/* clang-format on */

WEFT_END_

#endif
