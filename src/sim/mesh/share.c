/* Deposits in a world with regions. Only the blocks of nodes that a region has touched are sent. */
#include "sim/driven.h"
#include "sim/mesh/deposits.h"

static void put_touched(struct ranks *ranks, const struct mesh *mesh, size_t use) {
    const size_t blocks = block_count(mesh), size = mesh->module->size;
    for (const uint8_t *next = mesh->touched;
         (next = memchr(next, true, blocks - (size_t)(next - mesh->touched)));) {
        const size_t first_block = (size_t)(next - mesh->touched);
        size_t end_block = first_block;
        while (end_block < blocks && mesh->touched[end_block]) mesh->touched[end_block++] = false;
        const size_t first = first_block << block_shift(mesh),
                     count = min_size(end_block << block_shift(mesh), mesh->node_count) - first;
        weft__parcel_put(ranks, ranks->own, (uint64_t[]){use, first, count}, 3 * sizeof(uint64_t));
        weft__parcel_put(ranks, ranks->own, mesh->partial + first * size, count * size);
        memset(mesh->partial + first * size, 0, count * size);
        next = mesh->touched + end_block;
    }
}

void weft__deposits_end_region(const struct system *system, struct ranks *ranks) {
    const struct uses *uses = &system->callback.uses;
    for (size_t i = 0; i < uses->count; i++)
        if (uses->items[i].accesses & ACCESS(DEPOSIT))
            put_touched(ranks, system_memory(system)->meshes[i], i);
}

static ALWAYS_INLINE void add_numbers(char *restrict totals, const char *restrict amounts,
                                      size_t count, size_t real_size) {
    for (size_t i = 0; i < count; i++)
        add_real(totals, i, real_size, read_number_at(amounts, i, real_size));
}

weft_status weft__deposits_share(const struct system *system, struct ranks *ranks) {
    weft__parcel_to_all(ranks);
    if (weft__ranks_agree(ranks, weft__ranks_exchange(ranks, "share deposits", NULL),
                          "add deposits", NULL) != WEFT_OK)
        return weft_last_status();
    WHILE_ARRIVED(reading, ranks) {
        const struct mesh *mesh = system_memory(system)->meshes[reading_number(&reading)];
        char *totals = mesh->values + reading_number(&reading) * mesh->module->size;
        const size_t count = reading_number(&reading) * mesh->components;
        const char *amounts = reading_take(&reading, count * mesh->real_size);
        if (mesh->real_size == sizeof(float))
            add_numbers(totals, amounts, count, sizeof(float));
        else
            add_numbers(totals, amounts, count, sizeof(double));
    }
    return WEFT_OK;
}

weft_status weft__deposits_finish(const struct system *system, const struct store *store) {
    const struct callback *callback = &system->callback;
    if (!(callback->uses.accesses & ACCESS(DEPOSIT))) return WEFT_OK;
    if (!store->regions) {
        weft__deposits_apply(system, store->workers, 0, system->chunk_count);
        return WEFT_OK;
    }
    for (size_t i = 0; i + 1 < callback->regions.count; i++) {
        weft__deposits_apply(system, store->workers, callback->regions.items[i].first,
                             callback->regions.items[i + 1].first);
        weft__deposits_end_region(system, store->ranks);
    }
    return weft__deposits_share(system, store->ranks);
}
