/* Finding many units' values at once. Each takes two cache misses, for its slot and then its value.
 * A loop that does little else has dozens of them under way at a time. */
#include "storage/store.h"

enum { BATCH = 128 };

bool weft__store_values(const struct store *store, const weft_unit *units, size_t count,
                        const weft_module *module, const void **values) {
    const struct directory directory = store->directory;
    const struct table *table = NULL;
    const struct column *column = NULL;
    bool found_all = true;
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t end = min_size(first + BATCH, count);
        for (size_t i = first; i < end; i++) directory_prefetch(&directory, units[i]);
        for (size_t i = first; i < end; i++) {
            const struct slot *slot = directory_find(&directory, units[i]);
            if (slot && (!table || table->index != slot->place.table)) {
                table = store_table_at(store, slot->place);
                column = table_column(table, module);
            }
            values[i] = slot && column ? table_cell(table, column, slot->place.row) : NULL;
            found_all &= values[i] != NULL;
            FETCH(values[i]);
        }
    }
    return found_all;
}
