/* What a section reads from: a snapshot, or a checkpoint, whose bytes are not to be trusted. After
 * the first failure every read gives nothing, so a section checks only before it uses a value. */
#ifndef WEFT_SECTION_READER_H
#define WEFT_SECTION_READER_H

#include "storage/directory.h"
#include "types/sequence.h"

struct text {
    char bytes[WEFT_MAX_NAME + 1];
};

/* A module of the running program, and how to convert its saved values. */
struct saved_module {
    const weft_module *module;
    size_t size;                   /* of a saved value */
    size_t first_move, move_count; /* the checkpoint loader's field_moves */
};

struct reader;

/* None is called after the reader has failed. */
struct reader_source {
    void (*bytes)(struct reader *reader, void *to, size_t size);
    struct saved_module (*module)(struct reader *reader);
    void (*values)(struct reader *reader, const struct saved_module *saved,
                   const struct sequence *to);
    /* A snapshot's next values, in place of `values`. No hook has copied them. NULL for a file. */
    char *(*lend)(struct reader *reader);
    /* A file's module of this name, which the world may not have met. NULL for a snapshot. */
    const weft_module *(*find_module)(struct reader *reader, const char *name);
    /* Keeps a line for the log, should the load succeed. NULL for a snapshot. */
    void (*notice)(struct reader *reader, const char *message);
};

struct reader {
    const struct reader_source *source;
    weft_status status;
    size_t left; /* bytes of the section. A snapshot's values are not among them. */

    /* What earlier sections have read, for later ones to check against. */
    weft_unit next_unit;
    const struct directory *units;
    uint32_t first_region, end_region; /* that this rank is to hold */
    const weft_unit *next_in_region;   /* of those */
};

static inline bool reader_ok(const struct reader *reader) {
    return reader->status == WEFT_OK;
}

static inline bool reader_is_snapshot(const struct reader *reader) {
    return reader->source->lend != NULL;
}

/* Whether the section goes on. One that a checkpoint lacks is empty. */
static inline bool reader_has_more(const struct reader *reader) {
    return reader_ok(reader) && reader->left > 0;
}

/* Keeps the first failure, whose message must be the last error. Gives reader_ok. */
bool weft__reader_check(struct reader *reader, weft_status status);
/* Fails with WEFT_CORRUPT unless `holds`. */
bool weft__reader_expect(struct reader *reader, bool holds, const char *otherwise);
/* Fails with WEFT_NO_MEMORY unless `had`. */
bool weft__reader_need(struct reader *reader, bool had);
/* Fails unless `count` values of `size` bytes fit in what is left. Call it before allocating. */
bool weft__reader_holds(struct reader *reader, size_t count, size_t size);
/* Tells the user what a checkpoint had, and the world will not. */
void weft__reader_notice(struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

/* One of those that this rank is to hold. */
uint32_t weft__read_region(struct reader *reader);
bool weft__read_bytes(struct reader *reader, void *to, size_t size);
uint64_t weft__read_number(struct reader *reader);
double weft__read_real(struct reader *reader);
/* Of things that take at least `size` bytes each, so that no count outruns the file. */
size_t weft__read_count(struct reader *reader, size_t size);
/* Gives the text's bytes, which may be "". */
const char *weft__read_text(struct reader *reader, struct text *text);
/* The same, but "" is a failure. */
const char *weft__read_name(struct reader *reader, struct text *text);
/* `module` is NULL on failure. The world may not have met it. */
struct saved_module weft__read_module(struct reader *reader);
/* The same for values that may own nothing, such as messages. */
struct saved_module weft__read_plain_module(struct reader *reader);
/* What write_module_hint gave. NULL if a checkpoint names a module that the program lacks. */
const weft_module *weft__read_module_hint(struct reader *reader, const char *name);
/* The caller then owns all of the values, or on failure none. */
bool weft__read_values(struct reader *reader, const struct saved_module *saved, struct sequence to);
/* For ids or bytes, which were written with no module before them. */
bool weft__read_raw_values(struct reader *reader, struct sequence to);

/* Passes over what one write_values wrote, with what a save hook added if it `has_extras`. */
void weft__skip_values(struct reader *reader, size_t count, size_t size, bool has_extras);

#endif
