#include "chunk/reach.h"

static const struct chunk_context *context_of(const weft_chunk *chunk) {
    return chunk->internal[CHUNK_CONTEXT];
}

static bool is_row(const weft_chunk *chunk, weft_unit unit) {
    return chunk->units && find_from_last(chunk->units, chunk->count, unit,
                                          &context_of(chunk)->thread->last_asked[0]) < chunk->count;
}

static bool refuse(const weft_chunk *chunk, const char *call, weft_unit unit, const char *allowed,
                   const char *cure) {
    if (unit == WEFT_NO_UNIT) return false;
    weft__error_format(WEFT_INVALID,
                       "it calls %s for " UNIT ", and with regions it may ask only about %s: %s",
                       call, unit, allowed, cure);
    weft__chunk_fail(context_of(chunk));
    return false;
}

bool weft__reach_row(const weft_chunk *chunk, const char *call, weft_unit unit) {
    return is_row(chunk, unit) ||
           refuse(chunk, call, unit, "the chunk's own rows", "ask in that unit's chunk");
}

bool weft__reach_unit(const weft_chunk *chunk, const char *call, weft_unit unit,
                      struct place *place) {
    const struct chunk_context *context = context_of(chunk);
    if (unit && context->callback->find_end && context->callback->find_end(context, unit, place))
        return true;
    if (!is_row(chunk, unit))
        return refuse(chunk, call, unit, "the chunk's own rows and their ends",
                      "use a link, or a message");
    *place = directory_find(&context->contexts->store->directory, unit)->place;
    return true;
}

void *weft__reach_value(const weft_chunk *chunk, weft_unit unit, const weft_module *module) {
    const struct store *store = context_of(chunk)->contexts->store;
    struct place place;
    if (!weft__reach_unit(chunk, "weft_look_up", unit, &place)) return NULL;
    if (module_owns(module) && !is_row(chunk, unit)) {
        refuse(chunk, "weft_look_up", unit,
               "the lists and other owned memory of the chunk's own rows",
               "copy what it needs into a plain module");
        return NULL;
    }
    if (place.table != BORROWED)
        return table_value(store_table_at(store, place), module, place.row);

    const struct borrowed *borrowed = &store->regions->borrowed;
    const struct borrowed_column *column = borrowed_column(borrowed, module);
    const bool has = borrowed->facts.items[place.row].columns >> (column - borrowed->columns) & 1;
    return has ? column->values.bytes + place.row * module->size : NULL;
}

const struct state *weft__reach_state(const weft_chunk *chunk, weft_unit unit) {
    const struct store *store = context_of(chunk)->contexts->store;
    struct place place;
    if (!weft__reach_unit(chunk, "weft_state_of", unit, &place) || !store->types.state_count)
        return NULL;
    if (place.table != BORROWED) return store_table_at(store, place)->state;
    return state_of_type(
        types_find_key(&store->types, store->regions->borrowed.facts.items[place.row].state));
}
