#include "section/difference.h"

#include "types/encoding.h"

#include <inttypes.h>

bool weft__say_text(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (out) vfprintf(out, format, arguments);
    va_end(arguments);
    return true;
}

bool weft__texts_differ(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") != 0;
}

static uint8_t byte_at(const struct value_pair *pair, size_t side, size_t offset) {
    const uint8_t *mask = pair->types[side]->mask;
    return pair->values[side][offset] & (mask ? mask[offset] : 0xff);
}

/* The offset of the first byte that differs, or else the smaller size. */
static size_t first_difference(const struct value_pair *pair) {
    const size_t size = min_size(pair->types[0]->module->size, pair->types[1]->module->size);
    size_t offset = 0;
    while (offset < size && byte_at(pair, 0, offset) == byte_at(pair, 1, offset)) offset++;
    return offset;
}

bool weft__values_differ(const struct value_pair *pair) {
    const weft_module *a = pair->types[0]->module, *b = pair->types[1]->module;
    if (a->size != b->size || first_difference(pair) < a->size) return true;
    return (a->save || b->save || a->item || b->item) &&
           weft__value_hash(pair->types[0], pair->values[0]) !=
               weft__value_hash(pair->types[1], pair->values[1]);
}

static void say_item(FILE *out, weft_kind kind, const uint8_t *bytes) {
    union {
        uint64_t whole;
        float narrow;
        double wide;
    } item = {0};
    const size_t size = weft_kind_size(kind), unused_bits = 64 - 8 * size;
    memcpy(&item, bytes, size);
    if (kind == WEFT_KIND_F32)
        weft__say_text(out, "%.9g", (double)item.narrow);
    else if (kind == WEFT_KIND_F64)
        weft__say_text(out, "%.17g", item.wide);
    else if (kind >= WEFT_KIND_I8 && kind <= WEFT_KIND_I64)
        weft__say_text(out, "%" PRId64, (int64_t)(item.whole << unused_bits) >> unused_bits);
    else
        weft__say_text(out, "%" PRIu64, item.whole);
}

bool weft__say_values(FILE *out, const struct value_pair *pair) {
    const weft_module *module = pair->types[0]->module;
    const size_t offset = first_difference(pair);
    if (module->size != pair->types[1]->module->size)
        return weft__say_text(out, ": %zu bytes against %zu\n", module->size,
                              pair->types[1]->module->size);
    if (module->item) return weft__say_text(out, ": its items differ\n");
    if (offset == module->size) return weft__say_text(out, ": what its save hook writes differs\n");
    const weft_field *field = module->fields;
    while (field && field->name && offset - field->offset >= field->size) field++;
    if (!field || !field->name)
        return weft__say_text(out, ", byte %zu: 0x%02x against 0x%02x%s\n", offset,
                              byte_at(pair, 0, offset), byte_at(pair, 1, offset),
                              module->fields || module->align < 2
                                  ? ""
                                  : ". If that is padding, give the module fields");

    const size_t size = weft_kind_size(field->kind), index = (offset - field->offset) / size;
    weft__say_text(out, ", field %s", field->name);
    if (field->size > size) weft__say_text(out, "[%zu]", index);
    weft__say_text(out, ": ");
    say_item(out, field->kind, pair->values[0] + field->offset + index * size);
    weft__say_text(out, " against ");
    say_item(out, field->kind, pair->values[1] + field->offset + index * size);
    return weft__say_text(out, "\n");
}
