#include "types/sequence.h"

const weft_module weft__id_module = {
    .name = "id", .size = sizeof(weft_unit), .align = _Alignof(weft_unit)};
const weft_module weft__byte_module = {.name = "byte", .size = 1, .align = 1};

static struct run next_strided(const struct sequence *sequence, size_t *cursor) {
    const size_t index = *cursor;
    if (index == sequence->count) return (struct run){0};
    *cursor = sequence->stride == sequence->module->size ? sequence->count : index + 1;
    return (struct run){sequence->bytes + index * sequence->stride, *cursor - index};
}

struct sequence weft__sequence_strided(const weft_module *module, void *bytes, size_t count,
                                       size_t stride) {
    return (struct sequence){module, count, next_strided, .bytes = bytes, .stride = stride};
}

void weft__sequence_gather(const struct sequence *sequence, char *to) {
    if (sequence->gather) {
        sequence->gather(sequence, to);
        return;
    }
    EACH_RUN(run, sequence) {
        memcpy(to, run.bytes, run.count * sequence->module->size);
        to += run.count * sequence->module->size;
    }
}

void weft__sequence_destroy(const struct sequence *sequence, size_t count) {
    EACH_RUN(run, sequence) {
        weft__values_destroy(sequence->module, run.bytes, min_size(run.count, count));
        count -= min_size(run.count, count);
    }
}
