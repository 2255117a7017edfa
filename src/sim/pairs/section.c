/* What is kept of each set of pairs: the values, which are hashed, and the anchors, which are not.
 * The lists are built from those again when they are next needed. */
#include "section/section.h"
#include "section/difference.h"
#include "sim/pairs/pairs.h"

struct staged_pairs {
    struct pairs *pairs;
    struct pair_list list;
    struct map writers;
};

typedef ARRAY(struct staged_pairs) staged_sets;

static const weft_module sphere_module = {
    .name = "sphere", .size = sizeof(struct sphere), .align = alignof(struct sphere)};

static size_t set_count(const weft_world *world) {
    return weft__pair_sets_of(world) ? weft__pair_sets_of(world)->count : 0;
}

void weft__history_write(const struct history_view *view, struct writer *writer) {
    write_module(writer, pairs_module(view->pairs));
    write_number(writer, view->count);
    for (size_t column = 0; view->count && column < 3; column++)
        write_values(writer, weft__history_column(view, column));
}

static void hash_one(const struct pairs *pairs, struct writer *writer) {
    const struct history_view view = weft__history_view(pairs, pairs->kept);
    if (view.count) weft__history_write(&view, writer);
}

static void hash(const weft_world *world, struct writer *writer) {
    for (size_t i = 0; i < set_count(world); i++)
        hash_one(weft__pair_sets_of(world)->items[i], writer);
}

void weft__anchors_write(const struct pair_list *list, size_t first, size_t count,
                         struct writer *writer) {
    write_number(writer, count);
    write_values(writer,
                 sequence_of(&weft__id_module, count ? list->units.items + first : NULL, count));
    write_values(writer,
                 sequence_of(&sphere_module, count ? list->anchors.items + first : NULL, count));
}

static void write_writers(const struct map *writers, struct writer *writer) {
    write_number(writer, writers->count);
    for (size_t i = 0; i < writers->capacity; i++)
        if (writers->entries[i].value) write_number(writer, writers->entries[i].key);
}

static void write_all(const weft_world *world, struct writer *writer) {
    for (size_t i = 0; i < set_count(world); i++) {
        const struct pairs *pairs = weft__pair_sets_of(world)->items[i];
        const struct pair_list *list = pairs->kept;
        const struct history_view view = weft__history_view(pairs, list);
        write_text(writer, pairs_module(pairs)->name);
        write_real(writer, pairs->range);
        writer->sink.write(&writer->sink, &list->terms, sizeof list->terms);
        write_writers(&pairs->writers, writer);
        weft__anchors_write(list, 0, list->anchored, writer);
        write_number(writer, view.count > 0);
        if (view.count) weft__history_write(&view, writer);
    }
}

/* The next of a world's sets whose pairs have values. */
static bool next_with_values(const weft_world *world, size_t *index, struct history_view *view) {
    for (view->count = 0; !view->count && *index < set_count(world); ++*index) {
        const struct pairs *pairs = weft__pair_sets_of(world)->items[*index];
        *view = weft__history_view(pairs, pairs->kept);
    }
    return view->count > 0;
}

/* Walks the three columns of a history side by side. */
struct history_walk {
    struct sequence columns[3];
    size_t cursors[3];
    struct run runs[3];
};

static const void *step_column(struct history_walk *walk, size_t column) {
    struct run *run = &walk->runs[column];
    if (!run->count)
        *run = walk->columns[column].next(&walk->columns[column], &walk->cursors[column]);
    const void *item = run->bytes;
    run->bytes += walk->columns[column].module->size;
    run->count--;
    return item;
}

static bool histories_differ(const struct history_view views[2], FILE *out) {
    const char *name = pairs_module(views[0].pairs)->name;
    if (weft__texts_differ(name, pairs_module(views[1].pairs)->name) ||
        views[0].count != views[1].count)
        return weft__say_text(out, "%zu pairs of %s have values, against %zu of %s\n",
                              views[0].count, name, views[1].count,
                              pairs_module(views[1].pairs)->name);
    struct history_walk walks[2] = {0};
    for (size_t side = 0; side < 2; side++)
        for (size_t column = 0; column < 3; column++)
            walks[side].columns[column] = weft__history_column(&views[side], column);
    for (size_t i = 0; i < views[0].count; i++) {
        weft_unit ends[2][2];
        struct value_pair values = {.types = {views[0].pairs->type, views[1].pairs->type}};
        for (size_t side = 0; side < 2; side++) {
            for (size_t end = 0; end < 2; end++)
                memcpy(&ends[side][end], step_column(&walks[side], end), sizeof(weft_unit));
            values.values[side] = step_column(&walks[side], 2);
        }
        const bool same_ends = memcmp(ends[0], ends[1], sizeof ends[0]) == 0;
        if (same_ends && !weft__values_differ(&values)) continue;
        weft__say_text(out, "the pair of " UNIT " and " UNIT ", module %s", ends[0][0], ends[0][1],
                       name);
        return same_ends
                   ? weft__say_values(out, &values)
                   : weft__say_text(out, ": the second world has another pair in its place\n");
    }
    return false;
}

static bool differs(const weft_world *a, const weft_world *b, FILE *out) {
    struct history_view views[2];
    for (size_t first = 0, second = 0;;) {
        const bool in_first = next_with_values(a, &first, &views[0]);
        const bool in_second = next_with_values(b, &second, &views[1]);
        if (!in_first && !in_second) return false;
        if (in_first != in_second)
            return weft__say_text(out, "pairs of %s have values only in the %s world\n",
                                  pairs_module(views[in_second].pairs)->name,
                                  in_first ? "first" : "second");
        if (histories_differ(views, out)) return true;
    }
}

static bool terms_are_sound(const struct list_terms *terms) {
    bool sound = isfinite(terms->wanted_skin) && isgreaterequal(terms->skin, 0) &&
                 terms->skin <= terms->wanted_skin && terms->runs < LAST_UNIT &&
                 terms->debt < LAST_UNIT && isgreaterequal(terms->drift, 0);
    for (size_t axis = 0; axis < AXES; axis++)
        sound = sound && isfinite(terms->low[axis]) && isfinite(terms->period[axis]) &&
                terms->period[axis] >= 0;
    return sound;
}

static void read_writers(struct heap *heap, struct reader *reader, struct map *writers) {
    size_t count = weft__read_count(reader, sizeof(uint64_t));
    weft__reader_need(reader, weft__map_reserve(heap, writers, count));
    for (; count && reader_ok(reader); count--)
        weft__map_replace(writers, weft__read_number(reader), 1);
}

static bool has_twice(struct heap *heap, struct reader *reader, const struct pair_list *list) {
    struct directory seen = {0};
    const struct id_run run = {list->units.items, list->anchored, {0, 0}};
    const struct workers alone = {.threads = 1};
    const bool twice =
        weft__reader_need(reader, weft__directory_build(heap, &alone, &seen, &run, 1)) &&
        weft__directory_count(&seen) != list->anchored;
    weft__directory_free(heap, &seen);
    return twice;
}

size_t weft__anchors_read(struct heap *heap, struct reader *reader, struct pair_list *list) {
    const size_t first = list->units.count,
                 count = weft__read_count(reader, sizeof(weft_unit) + sizeof(struct sphere));
    if (!weft__reader_expect(reader, first + count <= WEFT_MAX_UNITS,
                             "pairs have too many members") ||
        !weft__reader_need(reader, array_reserve(heap, &list->units, first + count) &&
                                       array_reserve(heap, &list->anchors, first + count)))
        return 0;
    list->units.count = list->anchors.count = first + count;
    weft__read_raw_values(
        reader, sequence_of(&weft__id_module, count ? list->units.items + first : NULL, count));
    weft__read_raw_values(
        reader, sequence_of(&sphere_module, count ? list->anchors.items + first : NULL, count));
    for (size_t i = first; i < first + count && reader_ok(reader); i++) {
        const struct sphere *anchor = &list->anchors.items[i];
        if (weft__reader_expect(reader,
                                list->units.items[i] && is_finite_point(anchor->at) &&
                                    isfinite(anchor->radius) && anchor->radius >= 0,
                                "a member of pairs has no id or no place"))
            note_largest(list->largest_radius, anchor->radius);
    }
    return count;
}

void weft__anchored_read(struct heap *heap, struct reader *reader, struct pair_list *list) {
    list->anchored = weft__anchors_read(heap, reader, list);
    if (list->anchored && reader_ok(reader) && !reader_is_snapshot(reader))
        weft__reader_expect(reader, !has_twice(heap, reader, list),
                            "a member of pairs stands twice");
}

void weft__history_read(struct reader *reader, const char *name, const struct pairs *pairs,
                        struct history *history) {
    if (reader_ok(reader) && !pairs)
        weft__reader_check(
            reader,
            error_set(
                WEFT_NOT_FOUND,
                "pairs %s have values, and the world does not have them: call weft_pairs_add first",
                name));
    const struct saved_module saved = weft__read_module(reader);
    const size_t count = weft__read_count(reader, 2 * sizeof(weft_unit) + saved.size);
    if (!pairs ||
        !weft__reader_expect(reader,
                             count && saved.module == pairs_module(pairs) && saved.module->size,
                             "pairs have values of another module") ||
        !weft__reader_need(reader, weft__history_reserve(pairs, history, count)))
        return;
    for (size_t end = 0; end < 2; end++) {
        history->ends[end].count = count;
        weft__read_raw_values(reader,
                              sequence_of(&weft__id_module, history->ends[end].items, count));
    }
    weft__read_values(reader, &saved, sequence_of(saved.module, history->values.bytes, count));
}

static void read_set(weft_world *world, struct reader *reader, struct staged_pairs *staged) {
    struct text name;
    const struct type *type =
        weft__types_find_name(&world->store.types, weft__read_name(reader, &name));
    staged->pairs = type ? weft__pairs_find(world, type->module) : NULL;
    const double range = weft__read_real(reader);
    if (staged->pairs && range != staged->pairs->range)
        weft__reader_notice(reader,
                            "pairs %s had a range of %.17g, and now have %.17g, so the run will "
                            "not continue as it would have: add them as they were",
                            name.bytes, range, staged->pairs->range);
    if (weft__read_bytes(reader, &staged->list.terms, sizeof staged->list.terms))
        weft__reader_expect(reader, terms_are_sound(&staged->list.terms),
                            "a skin or a box is out of range");
    read_writers(&world->heap, reader, &staged->writers);
    weft__anchored_read(&world->heap, reader, &staged->list);
    /* Regions would have borrowed too few members. */
    if (staged->pairs && staged->pairs->regional && range != staged->pairs->range)
        staged->list.terms = (struct list_terms){0};
    if (weft__read_number(reader))
        weft__history_read(reader, name.bytes, staged->pairs, &staged->list.history);
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    staged_sets *staged = context;
    while (reader_has_more(reader) &&
           weft__reader_need(reader, array_make_room(&world->heap, staged))) {
        array_push(staged, (struct staged_pairs){0});
        read_set(world, reader, array_end(staged) - 1);
    }
}

/* The tiles keep their memory. */
static void take_over(struct pairs *pairs, struct staged_pairs *staged) {
    struct pair_list *kept = pairs->kept, *list = &staged->list;
    kept->terms = list->terms;
    memcpy(kept->largest_radius, list->largest_radius, sizeof list->largest_radius);
    kept->anchored = list->anchored;
    kept->version = kept->places.count = kept->now.count = 0;
    kept->built = false;
    SWAP(__typeof__(kept->units), kept->units, list->units);
    SWAP(__typeof__(kept->anchors), kept->anchors, list->anchors);
    SWAP(struct history, kept->history, list->history);
    SWAP(struct map, pairs->writers, staged->writers);
}

static void free_staged(struct heap *heap, struct staged_pairs *staged) {
    weft__pair_list_free(heap, &staged->list);
    weft__map_free(heap, &staged->writers);
}

static void commit(weft_world *world, void *context) {
    staged_sets *staged = context;
    for (size_t i = 0; i < set_count(world); i++) {
        struct staged_pairs empty = {0};
        take_over(weft__pair_sets_of(world)->items[i], &empty);
        free_staged(&world->heap, &empty);
    }
    for (struct staged_pairs *one = staged->items; one < array_end(staged); one++)
        if (one->pairs) take_over(one->pairs, one);
}

static void release(weft_world *world, void *context) {
    staged_sets *staged = context;
    for (size_t i = 0; i < staged->count; i++) free_staged(&world->heap, &staged->items[i]);
    array_free(&world->heap, staged);
}

const struct section weft__pairs_section = {
    "pairs", write_all, hash, differs, sizeof(staged_sets), prepare, commit, .release = release};
