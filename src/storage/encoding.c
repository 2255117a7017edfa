#include "storage/encoding.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");

struct measurer {
    weft_sink sink;
    uint64_t size;
};

static void hash_bytes(weft_sink *sink, const void *bytes, size_t size) {
    if (size) XXH3_64bits_update(&CONTAINER_OF(sink, struct hasher, sink)->state, bytes, size);
}

void weft__hasher_init(struct hasher *hasher) {
    *hasher = (struct hasher){.sink.write = hash_bytes};
    XXH3_64bits_reset(&hasher->state);
}

uint64_t weft__hasher_result(const struct hasher *hasher) {
    return XXH3_64bits_digest(&hasher->state);
}

void weft__sink_number(weft_sink *sink, uint64_t number) {
    sink->write(sink, &number, sizeof number);
}

void weft__sink_text(weft_sink *sink, const char *text) {
    const size_t length = text ? strlen(text) : 0;
    weft__sink_number(sink, length);
    if (length) sink->write(sink, text, length);
}

static void encode_masked(const struct type *type, const uint8_t *bytes, size_t left,
                          weft_sink *sink) {
    uint8_t buffer[4096];
    for (size_t offset = 0; left;) {
        const size_t length = min_size(left, sizeof buffer);
        for (size_t i = 0; i < length; i++) {
            buffer[i] = *bytes++ & type->mask[offset];
            if (++offset == type->module->size) offset = 0;
        }
        sink->write(sink, buffer, length);
        left -= length;
    }
}

void weft__values_encode_fields(const struct type *type, const void *values, size_t count,
                                weft_sink *sink) {
    const size_t size = count * type->module->size;
    if (type->mask)
        encode_masked(type, values, size, sink);
    else if (size)
        sink->write(sink, values, size);
}

static void measure(weft_sink *sink, const void *bytes, size_t size) {
    (void)bytes;
    CONTAINER_OF(sink, struct measurer, sink)->size += size;
}

void weft__values_encode_extras(const struct type *type, const void *values, size_t count,
                                weft_sink *sink) {
    const weft_module *module = type->module;
    for (size_t i = 0; module->save && i < count; i++) {
        const void *value = (const char *)values + i * module->size;
        struct measurer measurer = {.sink.write = measure};
        module->save(value, &measurer.sink);
        weft__sink_number(sink, measurer.size);
        module->save(value, sink);
    }
}

void weft__values_encode(const struct type *type, const void *values, size_t count,
                         weft_sink *sink) {
    weft__values_encode_fields(type, values, count, sink);
    weft__values_encode_extras(type, values, count, sink);
}

uint64_t weft__value_hash(const struct type *type, const void *value) {
    struct hasher hasher;
    weft__hasher_init(&hasher);
    weft__values_encode(type, value, 1, &hasher.sink);
    return weft__hasher_result(&hasher);
}

bool weft__resource_is_set(const struct type *type) {
    if (!type->held) return false;
    const uint8_t *value = type->resource, *initial = type->module->initial, *mask = type->mask;
    if (type->module->save)
        return weft__value_hash(type, value) != weft__value_hash(type, value + type->module->size);
    for (size_t i = 0; i < type->module->size; i++)
        if ((value[i] ^ (initial ? initial[i] : 0)) & (mask ? mask[i] : 0xff)) return true;
    return false;
}
