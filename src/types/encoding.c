#include "types/encoding.h"
#include "types/lists.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");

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

static void count_bytes(weft_sink *sink, const void *bytes, size_t size) {
    (void)bytes;
    CONTAINER_OF(sink, struct byte_counter, sink)->size += size;
}

struct byte_counter weft__byte_counter_start(void) {
    return (struct byte_counter){.sink.write = count_bytes};
}

static void encode_masked(struct run run, size_t size, const uint8_t *mask, weft_sink *sink) {
    const uint8_t *bytes = (const uint8_t *)run.bytes;
    uint8_t buffer[4096];
    for (size_t offset = 0, left = run.count * size; left;) {
        const size_t length = min_size(left, sizeof buffer);
        for (size_t i = 0; i < length; i++) {
            buffer[i] = *bytes++ & mask[offset];
            if (++offset == size) offset = 0;
        }
        sink->write(sink, buffer, length);
        left -= length;
    }
}

static uint64_t saved_size(const weft_module *module, const void *value) {
    struct byte_counter counter = weft__byte_counter_start();
    module->save(value, &counter.sink);
    return counter.size;
}

void weft__sequence_encode(const struct sequence *values, const uint8_t *mask, weft_sink *sink) {
    const weft_module *module = values->module;
    EACH_RUN(run, values) {
        if (mask)
            encode_masked(run, module->size, mask, sink);
        else if (module->size)
            sink->write(sink, run.bytes, run.count * module->size);
    }
    if (!module->save) return;
    EACH_RUN(run, values) {
        for (size_t i = 0; i < run.count; i++) {
            weft__sink_number(sink, saved_size(module, run.bytes + i * module->size));
            module->save(run.bytes + i * module->size, sink);
        }
    }
}

uint64_t weft__sequence_encoded_size(const struct sequence *values) {
    const weft_module *module = values->module;
    uint64_t size = values->count * module->size;
    if (!module->save) return size;
    EACH_RUN(run, values) {
        for (size_t i = 0; i < run.count; i++)
            size += sizeof(uint64_t) + saved_size(module, run.bytes + i * module->size);
    }
    return size;
}

uint64_t weft__value_hash(const struct type *type, const void *value) {
    const struct sequence one = sequence_of(type->module, owned(value), 1);
    struct hasher hasher;
    weft__hasher_init(&hasher);
    weft__sequence_encode(&one, type->mask, &hasher.sink);
    if (type->item) {
        const struct list *list = value;
        const struct sequence items = sequence_of(type->item->module, list->items, list->count);
        weft__sequence_encode(&items, type->item->mask, &hasher.sink);
    }
    return weft__hasher_result(&hasher);
}
