#include "sim/ends/halo.h"

#include "sim/ends/ends.h"
#include "types/combine.h"

enum { ROWS_A_JOB = 2048 };

void weft__halo_free(struct heap *heap, struct halo *halo) {
    weft__query_free(heap, &halo->query);
    array_free(heap, &halo->lent);
}

void weft__halo_find_lent(const struct store *store, struct halo *halo,
                          const weft_family *members) {
    const struct table *member_table = NULL;
    halo->missing = 0;
    for (size_t i = 0; i < halo->lent.count; i++) {
        const struct question asked = halo->query.asked.items[i];
        const struct slot *slot = directory_find(&store->directory, asked.unit);
        const struct table *table = slot ? store_table_at(store, slot->place) : NULL;
        const bool found =
            table && table->region == asked.detail &&
            (table == member_table || !members || weft__family_matches(members, table));
        if (found) member_table = table;
        halo->lent.items[i] = found ? slot->place : NOWHERE;
        halo->missing += !found;
    }
}

weft_status weft__halo_subscribe(const struct store *store, struct halo *halo,
                                 const weft_family *members) {
    halo->lent.count = 0;
    if (weft__query_send(&halo->query, store->ranks, "subscribe to ends", NULL) != WEFT_OK)
        return weft_last_status();
    if (!array_renew(store->heap, &halo->lent, halo->query.asked.count)) return WEFT_NO_MEMORY;
    weft__halo_find_lent(store, halo, members);
    return WEFT_OK;
}

static bool add_column(struct heap *heap, struct borrowed *borrowed, const weft_module *module,
                       bool is_summed, size_t rows) {
    struct borrowed_column *column = owned(borrowed_column(borrowed, module));
    if (!column) {
        column = &borrowed->columns[borrowed->column_count++];
        column->module = module;
        column->is_read = column->is_summed = false;
    }
    struct value_array *array = is_summed ? &column->sums : &column->values;
    if (!weft__value_array_reserve(heap, array, module, 0, rows)) return false;
    column->blocks[is_summed].memory = array->bytes;
    column->is_summed |= is_summed;
    column->is_read |= !is_summed;
    if (is_summed) weft__values_set_identity(module, array->bytes, rows);
    return true;
}

static bool choose_columns(const struct store *store, size_t rows, const struct uses *uses,
                           const weft_module *const also[2]) {
    struct borrowed *borrowed = &store->regions->borrowed;
    bool added = true;
    borrowed->column_count = 0;
    for (size_t i = 0; added && i < 2; i++)
        added = !also[i] || add_column(store->heap, borrowed, also[i], false, rows);
    for (const struct use *use = uses->items; added && use < uses->items + uses->count; use++) {
        if ((use->accesses & (ACCESS(READ_ENDS) | ACCESS(LOOK_UP))) && !module_owns(use->module))
            added = add_column(store->heap, borrowed, use->module, false, rows);
        if (added && (use->accesses & ACCESS(ADD_TO_ENDS)))
            added = add_column(store->heap, borrowed, use->module, true, rows);
    }
    return added;
}

struct lending {
    const struct store *store;
    const struct place *places;
    const weft_module *module;
    char *values;
};

static void gather_rows(void *context, size_t begin, size_t end) {
    const struct lending *lending = context;
    weft__ends_gather(lending->store, lending->module,
                      (struct places){lending->places + begin, NULL, end - begin},
                      lending->values + begin * lending->module->size);
}

static void write_facts(const struct store *store, const struct place *places, size_t count,
                        char *to) {
    const struct borrowed *borrowed = &store->regions->borrowed;
    struct borrowed_facts facts = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || places[i].table != places[i - 1].table) {
            const struct table *table =
                is_nowhere(places[i]) ? NULL : store_table_at(store, places[i]);
            facts = (struct borrowed_facts){
                .state =
                    table && table->state ? types_find(&store->types, &table->state->tag)->key : 0};
            for (size_t k = 0; table && k < borrowed->column_count; k++)
                facts.columns |=
                    (uint64_t)(table_column(table, borrowed->columns[k].module) != NULL) << k;
        }
        memcpy(to + i * sizeof facts, &facts, sizeof facts);
    }
}

/* What one rank has asked for. This rank's own go straight to their rows, which begin at `own_row`.
 */
static void lend(const struct store *store, const struct halo *halo, const struct peer *asker,
                 size_t own_row, bool with_facts) {
    const struct borrowed *borrowed = &store->regions->borrowed;
    const bool is_own = asker->rank == store->ranks->own;
    const struct place *places = halo->lent.items + asker->first;
    for (const struct borrowed_column *column = borrowed->columns;
         column < borrowed->columns + borrowed->column_count; column++) {
        const size_t size = column->module->size;
        if (!column->is_read || !size) continue;
        struct lending lending = {
            store, places, column->module,
            is_own ? column->values.bytes + own_row * size
                   : weft__parcel_extend(store->ranks, asker->rank, asker->count * size)};
        if (lending.values)
            weft__workers_split(store->workers, "lend ends", asker->count, ROWS_A_JOB, gather_rows,
                                &lending);
    }
    if (!with_facts) return;
    char *facts = is_own ? (char *)(borrowed->facts.items + own_row)
                         : weft__parcel_extend(store->ranks, asker->rank,
                                               asker->count * sizeof(struct borrowed_facts));
    if (facts) write_facts(store, places, asker->count, facts);
}

/* NULL if the rank is not among them. */
static const struct peer *peer_of(const struct peer *peers, size_t count, uint32_t rank) {
    for (size_t i = 0; i < count; i++)
        if (peers[i].rank == rank) return &peers[i];
    return NULL;
}

static void take_values(const struct ranks *ranks, const struct borrowed *borrowed,
                        const struct peer *lender, bool with_facts) {
    const char *next = ranks->arrived[lender->rank].items;
    for (const struct borrowed_column *column = borrowed->columns;
         column < borrowed->columns + borrowed->column_count; column++) {
        const size_t size = column->module->size;
        if (!column->is_read || !size) continue;
        memcpy(column->values.bytes + lender->first * size, next, lender->count * size);
        next += lender->count * size;
    }
    if (with_facts)
        memcpy(borrowed->facts.items + lender->first, next,
               lender->count * sizeof(struct borrowed_facts));
}

/* It lends to itself while its parcels are on their way. */
weft_status weft__halo_borrow(const struct store *store, const struct halo *halo,
                              const struct uses *uses, const weft_module *const also[2],
                              struct tally *tally) {
    const struct query *query = &halo->query;
    struct ranks *ranks = store->ranks;
    struct borrowed *borrowed = &store->regions->borrowed;
    const bool with_facts = (uses->accesses & ACCESS(LOOK_UP)) || store->types.state_count;
    if (!choose_columns(store, query->rows.count, uses, also) ||
        (with_facts && !array_renew(store->heap, &borrowed->facts, query->rows.count)))
        return WEFT_NO_MEMORY;

    for (const struct peer *asker = query->askers.items; asker < array_end(&query->askers); asker++)
        if (asker->rank != ranks->own) lend(store, halo, asker, 0, with_facts);
    weft__ranks_begin_exchange(ranks);
    const struct peer *own = peer_of(query->answerers.items, query->answerers.count, ranks->own);
    if (own)
        lend(store, halo, peer_of(query->askers.items, query->askers.count, ranks->own), own->first,
             with_facts);
    if (weft__ranks_end_exchange(ranks, "borrow ends", tally) != WEFT_OK) return weft_last_status();

    for (const struct peer *lender = query->answerers.items; lender < array_end(&query->answerers);
         lender++)
        if (lender != own) take_values(ranks, borrowed, lender, with_facts);
    return WEFT_OK;
}

static bool add_returned(const struct store *store, const struct halo *halo,
                         const struct peer *asker) {
    struct borrowed *borrowed = &store->regions->borrowed;
    const struct query *query = &halo->query;
    const struct peer *own =
        asker->rank == store->ranks->own
            ? peer_of(query->answerers.items, query->answerers.count, asker->rank)
            : NULL;
    size_t offset = 0;
    for (const struct borrowed_column *column = borrowed->columns;
         column < borrowed->columns + borrowed->column_count; column++) {
        const size_t bytes = asker->count * column->module->size;
        if (!column->is_summed || !bytes) continue;
        const char *sums = own ? column->sums.bytes + own->first * column->module->size
                               : store->ranks->arrived[asker->rank].items + offset;
        offset += bytes;
        if ((uintptr_t)sums % module_align(column->module)) {
            if (!weft__value_array_reserve(store->heap, &borrowed->returned, column->module, 0,
                                           asker->count))
                return false;
            sums = memcpy(borrowed->returned.bytes, sums, bytes);
        }
        weft__ends_add(store, column->module,
                       (struct places){halo->lent.items + asker->first, NULL, asker->count}, sums,
                       NULL);
    }
    return true;
}

weft_status weft__halo_return(const struct store *store, const struct halo *halo,
                              struct tally *tally) {
    const struct query *query = &halo->query;
    const struct borrowed *borrowed = &store->regions->borrowed;
    for (const struct peer *lender = query->answerers.items; lender < array_end(&query->answerers);
         lender++)
        for (const struct borrowed_column *column = borrowed->columns;
             lender->rank != store->ranks->own &&
             column < borrowed->columns + borrowed->column_count;
             column++)
            if (column->is_summed)
                weft__parcel_put(store->ranks, lender->rank,
                                 column->sums.bytes + lender->first * column->module->size,
                                 lender->count * column->module->size);
    if (weft__ranks_exchange(store->ranks, "return sums", tally) != WEFT_OK)
        return weft_last_status();
    for (const struct peer *asker = query->askers.items; asker < array_end(&query->askers); asker++)
        if (!add_returned(store, halo, asker)) return WEFT_NO_MEMORY;
    return WEFT_OK;
}
