#include "section/writer.h"

#include "types/notices.h"

void weft__writer_encode_values(struct writer *writer, const struct sequence *values) {
    const struct type *type = types_find(writer->types, values->module);
    weft__sequence_encode(values, type ? type->mask : NULL, &writer->sink);
}

static void hash_bytes(weft_sink *sink, const void *bytes, size_t size) {
    weft_sink *hasher = &CONTAINER_OF(sink, struct hash_writer, writer.sink)->hasher.sink;
    hasher->write(hasher, bytes, size);
}

static void hash_module(struct writer *writer, const weft_module *module) {
    write_text(writer, module->name);
}

static void hash_values(struct writer *writer, const struct sequence *values) {
    weft__notice_unhashed(writer->types, values);
    weft__writer_encode_values(writer, values);
}

void weft__hash_writer_init(struct hash_writer *hashing, const struct types *types) {
    hashing->writer = (struct writer){{hash_bytes}, types, hash_module, .values = hash_values};
    weft__hasher_init(&hashing->hasher);
}
