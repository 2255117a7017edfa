/* Reading a checkpoint's bytes, which are not to be trusted. After the first failure every read
 * gives nothing, so that callers need check only where they would act on a value. */
#ifndef WEFT_IO_READER_H
#define WEFT_IO_READER_H

#include "support/log.h"

struct reader {
    const char *next, *end;
    weft_status status;
};

struct text {
    char bytes[WEFT_MAX_NAME + 1];
};

/* Keeps the first failure, whose message must be the last error. Gives whether all is well. */
bool weft__reader_check(struct reader *reader, weft_status status);
/* Fails with WEFT_CORRUPT unless `holds`. */
bool weft__reader_expect(struct reader *reader, bool holds, const char *otherwise);
/* Fails with WEFT_NO_MEMORY unless `had`. */
bool weft__reader_need(struct reader *reader, bool had);

/* NULL on failure. They are unaligned. */
const char *weft__read_bytes(struct reader *reader, size_t count, size_t size);
uint64_t weft__read_number(struct reader *reader);
/* Of things that take at least `size` bytes each, so that no count outruns the file. */
size_t weft__read_count(struct reader *reader, size_t size);
/* Gives the text's bytes, which may be "". */
const char *weft__read_text(struct reader *reader, struct text *text);
/* The same, but "" is a failure. */
const char *weft__read_name(struct reader *reader, struct text *text);

static inline bool reader_ok(const struct reader *reader) {
    return reader->status == WEFT_OK;
}

#endif
