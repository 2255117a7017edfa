#include "schedule/reduce.h"

#include "types/combine.h"

enum { BYTES_A_JOB = 32 << 10, MIN_SHARE_COST = 16 /* as bytes, for the call */ };

struct shares {
    const weft_module *module;
    char *bytes;
};

static bool reduces(const struct callback *callback, size_t use) {
    return callback->uses.items[use].accesses & REDUCES;
}

bool weft__reduce_reserve(struct heap *heap, struct callback *callback, size_t chunks) {
    chunks = max_size(chunks, 1); /* for the total of none */
    for (size_t i = 0; i < callback->uses.count; i++)
        if (reduces(callback, i) &&
            !weft__value_array_reserve(heap, &callback->shares[i], callback->uses.items[i].module,
                                       0, chunks))
            return false;
    return true;
}

void weft__reduce_begin_chunk(const struct callback *callback, size_t ordinal) {
    for (size_t i = 0; i < callback->uses.count; i++) {
        const weft_module *module = callback->uses.items[i].module;
        if (reduces(callback, i))
            weft__values_set_identity(module, callback->shares[i].bytes + ordinal * module->size,
                                      1);
    }
}

void weft__reduce_merge(const struct callback *callback, size_t into, size_t from) {
    for (size_t i = 0; i < callback->uses.count; i++) {
        const weft_module *module = callback->uses.items[i].module;
        char *shares = callback->shares[i].bytes;
        if (reduces(callback, i))
            weft__value_combine(module, shares + into * module->size, shares + from * module->size);
    }
}

/* The levels of the tree from `width` up, which leave their total in the first share. */
static void combine_levels(const struct shares *shares, size_t begin, size_t end, size_t width) {
    const size_t size = shares->module->size;
    for (; begin + width < end; width *= 2)
        for (size_t i = begin; i + width < end; i += 2 * width)
            weft__value_combine(shares->module, shares->bytes + i * size,
                                shares->bytes + (i + width) * size);
}

static void combine_subtree(void *context, size_t begin, size_t end) {
    combine_levels(context, begin, end, 1);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): they are written through the struct */
void weft__reduce_shares(const struct workers *workers, const weft_module *module, char *shares,
                         size_t count) {
    struct shares all = {module, shares};
    const size_t subtree =
        (size_t)1 << max_size(log2_floor(BYTES_A_JOB / max_size(module->size, MIN_SHARE_COST)), 4);
    weft__workers_split(workers, "combine shares", count, subtree, combine_subtree, &all);
    combine_levels(&all, 0, count, subtree);
}

void weft__reduce_note_reads(const struct callback *callback) {
    for (const struct use *use = callback->uses.items;
         use < callback->uses.items + callback->uses.count; use++)
        if (use->accesses & (ACCESS(READ_RESOURCE) | CHANGES_RESOURCE))
            use->resource->unread_in = 0;
}

static void replace_total(const struct thread_contexts *contexts, const struct callback *callback,
                          struct resource *resource, const void *total, bool of_any_rows) {
    if (resource->unread_in == contexts->epoch && !resource->loss_noticed) {
        resource->loss_noticed = true;
        weft__log_notice(
            contexts->log,
            "system " NAME " replaces another system's total of %s before anything has read "
            "it: reduce into two modules, or use WEFT_ADDS_TO_RESOURCE in the later system",
            callback->name, resource->type->module->name);
    }
    weft__resource_replace(resource, total);
    resource->unread_in = of_any_rows ? contexts->epoch : 0;
}

void weft__reduce_finish(const struct thread_contexts *contexts, const struct callback *callback,
                         size_t chunks) {
    const struct store *store = contexts->store;
    if (chunks == 0) weft__reduce_begin_chunk(callback, 0);
    for (size_t i = 0; i < callback->uses.count; i++) {
        if (!reduces(callback, i)) continue;
        const struct use *use = &callback->uses.items[i];
        char *shares = callback->shares[i].bytes;
        bool of_any_rows = chunks > 0;
        if (callback->regions.count)
            of_any_rows = weft__reduce_over_regions(store, callback, i);
        else
            weft__reduce_shares(store->workers, use->module, shares, chunks);

        if (use->module == callback->measured) continue;
        if (use->accesses & ACCESS(REDUCE))
            replace_total(contexts, callback, use->resource, shares, of_any_rows);
        else if (of_any_rows)
            weft__value_combine(use->module, use->resource->value, shares);
    }
}
