/* The bytes that stand for values in the hash and in checkpoints. */
#ifndef WEFT_STORAGE_ENCODING_H
#define WEFT_STORAGE_ENCODING_H

#include "storage/types.h"
#include "support/xxh3.h"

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

/* The values, with zeros outside their fields. */
void weft__values_encode_fields(const struct type *type, const void *values, size_t count,
                                weft_sink *sink);
/* For each value, the length and the bytes that the save hook gives, if there is one. */
void weft__values_encode_extras(const struct type *type, const void *values, size_t count,
                                weft_sink *sink);
/* One and then the other. */
void weft__values_encode(const struct type *type, const void *values, size_t count,
                         weft_sink *sink);

uint64_t weft__value_hash(const struct type *type, const void *value);
/* Whether the resource is held, and differs from its default in something that is encoded. */
bool weft__resource_is_set(const struct type *type);

#endif
