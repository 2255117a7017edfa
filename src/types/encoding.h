/* The bytes that stand for values in the hash and in checkpoints. */
#ifndef WEFT_TYPES_ENCODING_H
#define WEFT_TYPES_ENCODING_H

#include "support/xxh3.h"
#include "types/sequence.h"
#include "types/types.h"

/* A sink that hashes what it is given. */
struct hasher {
    weft_sink sink;
    XXH3_state_t state;
};

void weft__hasher_init(struct hasher *hasher);
uint64_t weft__hasher_result(const struct hasher *hasher);

void weft__sink_number(weft_sink *sink, uint64_t number);
/* Its length, then its bytes. NULL is like "". */
void weft__sink_text(weft_sink *sink, const char *text);

/* A sink that only counts. */
struct byte_counter {
    weft_sink sink;
    uint64_t size;
};

struct byte_counter weft__byte_counter_start(void);

/* The values, with zeros outside their fields. Then, if the module has a save hook, the length and
 * the bytes that it gives for each. `mask` is that of the module's type. */
void weft__sequence_encode(const struct sequence *values, const uint8_t *mask, weft_sink *sink);
/* How many bytes that would be. */
uint64_t weft__sequence_encoded_size(const struct sequence *values);
uint64_t weft__value_hash(const struct type *type, const void *value);

#endif
