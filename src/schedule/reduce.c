#include "schedule/reduce.h"

enum { BYTES_A_JOB = 32 << 10, MIN_SHARE_COST = 16 /* as bytes, for the call */ };

struct shares {
    const weft_module *module;
    char *bytes;
};

static bool reduces(const struct actor *actor, size_t use) {
    return actor->uses.items[use].accesses & ACCESS(REDUCE);
}

bool reduce_reserve(struct heap *heap, struct actor *actor, size_t chunks) {
    for (size_t i = 0; i < actor->uses.count; i++)
        if (reduces(actor, i) &&
            !value_array_reserve(heap, &actor->shares[i], actor->uses.items[i].module, 0, chunks))
            return false;
    return true;
}

void reduce_begin_chunk(const struct actor *actor, size_t ordinal) {
    for (size_t i = 0; i < actor->uses.count; i++) {
        const weft_module *module = actor->uses.items[i].module;
        if (reduces(actor, i)) value_reset(actor->shares[i].bytes + ordinal * module->size, module);
    }
}

/* The levels of the tree from `width` up, which leave their total in the first share. */
static void combine_levels(const struct shares *shares, size_t begin, size_t end, size_t width) {
    const size_t size = shares->module->size;
    for (; begin + width < end; width *= 2)
        for (size_t i = begin; i + width < end; i += 2 * width)
            shares->module->combine(shares->bytes + i * size, shares->bytes + (i + width) * size);
}

static void combine_subtree(void *context, size_t begin, size_t end) {
    combine_levels(context, begin, end, 1);
}

void reduce_finish(const struct crew *crew, const struct actor *actor, size_t chunks) {
    for (size_t i = 0; i < actor->uses.count; i++) {
        if (!reduces(actor, i)) continue;
        struct shares shares = {actor->uses.items[i].module, actor->shares[i].bytes};
        const size_t subtree =
            (size_t)1 << max_size(
                log2_floor(BYTES_A_JOB / max_size(shares.module->size, MIN_SHARE_COST)), 4);
        crew_split(crew, "combine shares", chunks, subtree, combine_subtree, &shares);
        combine_levels(&shares, 0, chunks, subtree);
        resource_replace(actor->uses.items[i].type, chunks ? shares.bytes : NULL);
    }
}
