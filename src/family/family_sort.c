/* Sorting a family's tables by a module, and shuffling them. */
#include "family/family.h"
#include "storage/reorder.h"
#include "support/merge_sort.h"

struct ordering {
    const struct table *table;
    const struct column *column;
    compare_function *compare;
    void *context;
};

static bool precedes(const void *context, uint32_t a, uint32_t b) {
    const struct ordering *by = context;
    return by->compare(table_cell(by->table, by->column, b), table_cell(by->table, by->column, a),
                       by->context) > 0;
}

weft_status weft__family_sort(weft_family *family, const weft_module *module,
                              compare_function *compare, void *context) {
    struct store *store = family->families->store;
    struct table_list *list = &family->list;
    weft__table_list_update(list);
    const size_t order_bytes = 3 * list->rows * sizeof(uint32_t);
    const size_t bytes = order_bytes + weft__table_reorder_bytes(list);
    void *memory = weft__heap_allocate_aligned(store->heap, bytes, CACHE_LINE);
    if (store_agree(store, memory ? WEFT_OK : WEFT_NO_MEMORY, "sort") != WEFT_OK || !memory) {
        weft__heap_release(store->heap, memory, bytes);
        return weft_last_status();
    }

    for (size_t i = 0; i < list->occupied.count; i++) {
        const struct table *table = list->occupied.items[i].table;
        const struct ordering by = {table, table_column(table, module), compare, context};
        weft__table_reorder(store, table,
                            weft__merge_sort(store->workers, memory, table->count, precedes, &by),
                            (char *)memory + order_bytes);
    }
    weft__heap_release(store->heap, memory, bytes);
    return WEFT_OK;
}

/* Fisher and Yates's, on a SplitMix64 stream. Its bias is below 2^-33. */
static void permute(uint32_t *order, size_t count, uint64_t key) {
    for (uint32_t i = 0; i < count; i++) {
        key += GOLDEN_RATIO;
        const size_t other = mix64(key) % (i + 1);
        order[i] = i;
        SWAP(uint32_t, order[i], order[other]);
    }
}

weft_status weft__family_shuffle(weft_family *family, uint64_t key) {
    struct store *store = family->families->store;
    struct table_list *list = &family->list;
    weft__table_list_update(list);
    const size_t order_bytes = list->rows * sizeof(uint32_t);
    const size_t bytes = order_bytes + weft__table_reorder_bytes(list);
    const bool reserved = array_renew(store->heap, &family->families->shuffling, bytes + 1);
    if (store_agree(store, reserved ? WEFT_OK : WEFT_NO_MEMORY, "shuffle") != WEFT_OK)
        return weft_last_status();
    char *memory = family->families->shuffling.items;
    uint32_t *order = (uint32_t *)(void *)memory;
    for (size_t i = 0, number = 0; i < list->occupied.count; i++, number++) {
        const struct table *table = list->occupied.items[i].table;
        if (store->regions && number >> 32 != table->region) number = (size_t)table->region << 32;
        permute(order, table->count, mix64(key + mix64(number)));
        weft__table_reorder(store, table, order, memory + order_bytes);
    }
    return WEFT_OK;
}
