/* The values of pairs, as they pass from one build of the lists to the next, and into checkpoints.
 * Only those that are not the default are kept, so a pair that is not found has the default. */
#include "sim/pairs/pairs.h"

enum { BATCH = 256, FILTER_SPARSENESS = 16 };

static bool is_default(const struct pairs *pairs, const void *value) {
    return values_agree(pairs->type, value, pairs->initial.bytes);
}

static char *tile_value(const struct pairs *pairs, const struct tile *tile, size_t candidate) {
    return tile->values.bytes + candidate * pairs_module(pairs)->size;
}

static char *history_value(const struct pairs *pairs, const struct history *history, size_t entry) {
    return history->values.bytes + entry * pairs_module(pairs)->size;
}

/* Column 0 is the lower id. */
static weft_unit *end_of(const struct pair_list *list, const struct tile *tile, size_t candidate,
                         size_t column) {
    const uint32_t word = tile->candidates.items[candidate];
    weft_unit *a = &list->units.items[tile_member(tile, end_0(word))],
              *b = &list->units.items[tile_member(tile, end_1(word))];
    return (*a < *b) == (column == 0) ? a : b;
}

static size_t tiles_with_values(const struct pairs *pairs, const struct pair_list *list) {
    return list->built && pairs_module(pairs)->size ? list->anchored_tiles : 0;
}

/* The cursor is a tile:24 and a candidate:40. The list's own history counts as one more tile. */
static struct run next_in_history(const struct sequence *sequence, size_t *cursor) {
    const struct history_view *view = sequence->source;
    const struct pair_list *list = view->list;
    const size_t tiles = tiles_with_values(view->pairs, list), tile_step = (size_t)1 << 40;
    for (; *cursor / tile_step < tiles; *cursor = (*cursor / tile_step + 1) * tile_step) {
        const struct tile *tile = &list->tiles.items[*cursor / tile_step];
        for (size_t i = *cursor % tile_step; i < tile->candidates.count; i++) {
            if (is_default(view->pairs, tile_value(view->pairs, tile, i))) continue;
            *cursor += i + 1 - *cursor % tile_step;
            return (struct run){sequence->column == 2
                                    ? tile_value(view->pairs, tile, i)
                                    : (char *)end_of(list, tile, i, sequence->column),
                                1};
        }
    }
    if ((*cursor)++ % tile_step) return (struct run){0};
    const struct history *history = &list->history;
    return (struct run){sequence->column == 2 ? history->values.bytes
                                              : (char *)history->ends[sequence->column].items,
                        history->ends[0].count};
}

struct sequence weft__history_column(const struct history_view *view, size_t column) {
    return (struct sequence){column == 2 ? pairs_module(view->pairs) : &weft__id_module,
                             view->count, next_in_history, view, .column = column};
}

struct history_view weft__history_view(const struct pairs *pairs, const struct pair_list *list) {
    struct history_view view = {pairs, list, 0};
    const struct sequence values = weft__history_column(&view, 2);
    EACH_RUN(run, &values) view.count += run.count;
    return view;
}

bool weft__history_reserve(const struct pairs *pairs, struct history *history, size_t count) {
    struct heap *heap = pairs->store->heap;
    return array_reserve(heap, &history->ends[0], count) &&
           array_reserve(heap, &history->ends[1], count) &&
           weft__value_array_reserve(heap, &history->values, pairs_module(pairs),
                                     history->ends[0].count, count);
}

void weft__history_free(struct heap *heap, struct history *history) {
    array_free(heap, &history->ends[0]);
    array_free(heap, &history->ends[1]);
    weft__value_array_free(heap, &history->values);
    array_free(heap, &history->taken);
    array_free(heap, &history->indexed);
    array_free(heap, &history->filter);
    weft__map_free(heap, &history->index);
}

static void put_entry(const struct pairs *pairs, struct history *history, size_t entry,
                      weft_unit lower, weft_unit higher, const void *value) {
    ASSERT(entry < history->ends[0].capacity);
    history->ends[0].items[entry] = lower;
    history->ends[1].items[entry] = higher;
    copy_bytes(history_value(pairs, history, entry), value, pairs_module(pairs)->size);
}

/* Into the entries from `count` on. Gives where they end. */
static size_t put_tiles(const struct pairs *pairs, const struct pair_list *list, size_t begin,
                        size_t end, struct history *history, size_t count) {
    for (size_t index = begin; index < end; index++) {
        const struct tile *tile = &list->tiles.items[index];
        for (size_t i = 0; i < tile->candidates.count; i++)
            if (!is_default(pairs, tile_value(pairs, tile, i)))
                put_entry(pairs, history, count++, *end_of(list, tile, i, 0),
                          *end_of(list, tile, i, 1), tile_value(pairs, tile, i));
    }
    return count;
}

static void set_count(struct history *history, size_t count) {
    history->ends[0].count = history->ends[1].count = count;
}

bool weft__history_collect(const struct pairs *pairs, const struct pair_list *from,
                           struct pair_list *to) {
    const size_t count = weft__history_view(pairs, from).count, loose = from->history.ends[0].count;
    if (count && !weft__history_reserve(pairs, &to->history, count)) return false;
    for (size_t i = loose; i--;) /* from the last, as they may be moving up in place */
        put_entry(pairs, &to->history, count - loose + i, from->history.ends[0].items[i],
                  from->history.ends[1].items[i], history_value(pairs, &from->history, i));
    put_tiles(pairs, from, 0, tiles_with_values(pairs, from), &to->history, 0);
    set_count(&to->history, count);
    to->built = false;
    return true;
}

bool weft__history_append(const struct pairs *pairs, struct history *history, weft_unit lower,
                          weft_unit higher, const void *value) {
    const size_t count = history->ends[0].count;
    if (!weft__history_reserve(pairs, history, count + 1)) return false;
    put_entry(pairs, history, count, lower, higher, value);
    set_count(history, count + 1);
    return true;
}

bool weft__history_append_list(const struct pairs *pairs, struct history *history,
                               const struct pair_list *list) {
    const struct history *loose = &list->history;
    for (size_t i = 0; i < tiles_with_values(pairs, list); i++) {
        const size_t count = history->ends[0].count;
        if (!weft__history_reserve(pairs, history,
                                   count + list->tiles.items[i].candidates.count + 1))
            return false;
        set_count(history, put_tiles(pairs, list, i, i + 1, history, count));
    }
    for (size_t i = 0; i < loose->ends[0].count; i++)
        if (!weft__history_append(pairs, history, loose->ends[0].items[i], loose->ends[1].items[i],
                                  history_value(pairs, loose, i)))
            return false;
    return true;
}

static uint64_t key_of(weft_unit lower, weft_unit higher) {
    return mix64(lower) + higher;
}

/* The ends may come in either order. */
static size_t filter_index(const struct history *history, weft_unit a, weft_unit b) {
    return ((a * b + (a ^ b)) * GOLDEN_RATIO >> 32) & (history->filter.count - 1);
}

bool weft__history_index(const struct pairs *pairs, struct history *history) {
    struct heap *heap = pairs->store->heap;
    const size_t count = history->ends[0].count;
    if (history->index.count <
        history->index.capacity / 64) /* the few of late tiles, in a map sized for a build */
        for (size_t i = history->index.count; i--;)
            weft__map_remove(&history->index, history->indexed.items[i], i + 1);
    weft__map_clear(&history->index);
    history->filter.count = 0;
    if (count == 0) return true;
    if (!weft__map_reserve(heap, &history->index, count) ||
        !array_renew(heap, &history->taken, count) ||
        !array_renew(heap, &history->indexed, count) ||
        !array_renew(heap, &history->filter, (size_t)1 << log2_ceil(FILTER_SPARSENESS * count)))
        return false;
    memset(history->filter.items, false, history->filter.count);
    memset(history->taken.items, false, count);
    for (size_t i = 0; i < count; i++) {
        const weft_unit lower = history->ends[0].items[i], higher = history->ends[1].items[i];
        history->filter.items[filter_index(history, lower, higher)] = true;
        history->indexed.items[i] = key_of(lower, higher);
        weft__map_insert(&history->index, history->indexed.items[i], i + 1);
    }
    return true;
}

/* 1 + the index of the entry, or 0. */
static size_t find_entry(const struct history *history, weft_unit lower, weft_unit higher) {
    for (size_t probes = 0;;) {
        const size_t found = map_next(&history->index, key_of(lower, higher), &probes);
        if (!found || (history->ends[0].items[found - 1] == lower &&
                       history->ends[1].items[found - 1] == higher))
            return found;
    }
}

/* Most candidates have no value. The filter finds the others, with no branch to mispredict. */
static void give_batch(const struct pairs *pairs, const struct pair_list *list,
                       const struct tile *tile, struct history *history, size_t first) {
    uint32_t likely[BATCH] = {0};
    size_t count = 0;
    for (size_t i = first; i < min_size(first + BATCH, tile->candidates.count); i++) {
        const uint32_t word = tile->candidates.items[i];
        likely[count] = (uint32_t)i;
        count += history->filter
                     .items[filter_index(history, list->units.items[tile_member(tile, end_0(word))],
                                         list->units.items[tile_member(tile, end_1(word))])];
    }
    for (const uint32_t *i = likely; i < likely + count; i++) {
        const size_t found =
            find_entry(history, *end_of(list, tile, *i, 0), *end_of(list, tile, *i, 1));
        if (!found) continue;
        history->taken.items[found - 1] = true;
        copy_bytes(tile_value(pairs, tile, *i), history_value(pairs, history, found - 1),
                   pairs_module(pairs)->size);
    }
}

bool weft__history_give(const struct pairs *pairs, struct pair_list *list, struct tile *tile) {
    const weft_module *module = pairs_module(pairs);
    struct history *history = list->pool ? list->pool : &list->history;
    if (!module->size) return true;
    if (!weft__value_array_reserve(pairs->store->heap, &tile->values, module, 0,
                                   tile->candidates.capacity))
        return false;
    for (size_t i = 0; i < tile->candidates.count; i++)
        copy_bytes(tile_value(pairs, tile, i), pairs->initial.bytes, module->size);
    for (size_t i = 0; history->filter.count && i < tile->candidates.count; i += BATCH)
        give_batch(pairs, list, tile, history, i);
    return true;
}

void weft__history_drop_taken(const struct pairs *pairs, struct history *history) {
    size_t kept = 0;
    for (size_t i = 0; i < history->ends[0].count; i++)
        if (!history->taken.items[i])
            put_entry(pairs, history, kept++, history->ends[0].items[i], history->ends[1].items[i],
                      history_value(pairs, history, i));
    set_count(history, kept);
}

void weft__history_take_late(const struct pairs *pairs, struct pair_list *list) {
    if (pairs_module(pairs)->size)
        set_count(&list->history, put_tiles(pairs, list, list->anchored_tiles, list->tile_count,
                                            &list->history, 0));
}
