/* weft diff: a line for the first difference in each part of two checkpoints. */
#include "io/command/command.h"
#include "io/command/units.h"
#include "io/data/number.h"

#include <inttypes.h>

/* One of the two checkpoints. */
struct side {
    const struct outline *outline;
    saved_units units;
    ARRAY(struct span) extras; /* for each row of each column that has extras */
    ARRAY(size_t) first_extra; /* of each column */
};

/* A value on each side, and what to call it. */
struct pair {
    const struct described *types[2];
    const char *values[2];
    struct span extras[2];
    const char *noun; /* with `number`, as in "unit 7". NULL: it is a resource */
    uint64_t number;
    const struct described *list; /* if they are items of one, at `index` */
    size_t index;
};

static const char *ordinal(size_t side) {
    return side ? "second" : "first";
}

static bool say_pair(FILE *out, const struct pair *pair) {
    const char *module = (pair->list ? pair->list : pair->types[0])->module.name;
    if (pair->noun)
        weft__say(out, "%s %" PRIu64 ", %s", pair->noun, pair->number, module);
    else
        weft__say(out, "resource %s", module);
    if (pair->list) fprintf(out, "[%zu]", pair->index);
    return true;
}

static const weft_field *find_field(const weft_module *module, const weft_field *like, size_t guess,
                                    size_t count) {
    if (guess < count && strcmp(module->fields[guess].name, like->name) == 0)
        return &module->fields[guess];
    for (const weft_field *field = module->fields; field->name; field++)
        if (strcmp(field->name, like->name) == 0) return field;
    return NULL;
}

static bool field_differs(FILE *out, const struct pair *pair, const weft_field *ours,
                          const weft_field *theirs) {
    const char *a = pair->values[0] + ours->offset, *b = pair->values[1] + theirs->offset;
    if (ours->kind != theirs->kind || ours->size != theirs->size)
        return say_pair(out, pair) && weft__say(out, ".%s: its kind or size differs\n", ours->name);
    if (memcmp(a, b, ours->size) == 0) return false;

    size_t at = 0;
    while (a[at] == b[at]) at++;
    const size_t item = weft_kind_size(ours->kind), index = at / item;
    const int shown = (int)min_size(ours->size, 200);
    say_pair(out, pair);
    weft__say(out, ".%s", ours->name);
    if (ours->kind == WEFT_KIND_TEXT)
        return weft__say(out, ", at byte %zu: \"%.*s\" against \"%.*s\"\n", at, shown, a, shown, b);
    char first[NUMBER_TEXT], second[NUMBER_TEXT];
    weft__number_print(a + index * item, ours->kind, first);
    weft__number_print(b + index * item, ours->kind, second);
    if (ours->size > item) fprintf(out, ".%zu", index);
    return weft__say(out, ": %s against %s%s\n", first, second,
                     strcmp(first, second) == 0 ? ", in other bits" : "");
}

static bool fields_differ(FILE *out, const struct pair *pair) {
    for (size_t side = 0; side < 2; side++) {
        const struct described *ours = pair->types[side], *theirs = pair->types[!side];
        for (size_t i = 0; i < ours->field_count; i++) {
            const weft_field *field = &ours->module.fields[i];
            const weft_field *other = find_field(&theirs->module, field, i, theirs->field_count);
            if (!other)
                return say_pair(out, pair) &&
                       weft__say(out, ".%s is only in the %s\n", field->name, ordinal(side));
            if (side == 0 && field_differs(out, pair, field, other)) return true;
        }
    }
    return false;
}

static bool bytes_differ(FILE *out, const struct pair *pair, const char *what, struct span a,
                         struct span b) {
    if (spans_equal(a, b)) return false;
    size_t at = 0;
    while (at < a.size && at < b.size && a.bytes[at] == b.bytes[at]) at++;
    if (pair) say_pair(out, pair);
    weft__say(out, "%s: differs at byte %zu", what, at);
    if (a.size != b.size) fprintf(out, ", and has %zu bytes against %zu", a.size, b.size);
    return weft__say(out, "\n");
}

static bool plain_values_differ(FILE *out, const struct pair *pair) {
    const struct span a = {pair->values[0], pair->types[0]->module.size},
                      b = {pair->values[1], pair->types[1]->module.size};
    const bool is_raw = !pair->types[0]->field_count && !pair->types[0]->has_extras;
    return fields_differ(out, pair) || (is_raw && bytes_differ(out, pair, "", a, b)) ||
           bytes_differ(out, pair, ", in what its save hook wrote", pair->extras[0],
                        pair->extras[1]);
}

static bool values_differ(FILE *out, const struct pair *pair) {
    const struct described *a = pair->types[0]->item, *b = pair->types[1]->item;
    if (!a && !b) return plain_values_differ(out, pair);
    if (!a || !b)
        return say_pair(out, pair) && weft__say(out, " is a list only in the %s\n", ordinal(!a));
    const size_t counts[] = {pair->extras[0].size / a->module.size,
                             pair->extras[1].size / b->module.size};
    if (counts[0] != counts[1])
        return say_pair(out, pair) &&
               weft__say(out, ": %zu items against %zu\n", counts[0], counts[1]);
    struct pair items = {
        {a, b}, .noun = pair->noun, .number = pair->number, .list = pair->types[0]};
    for (; items.index < counts[0]; items.index++) {
        items.values[0] = pair->extras[0].bytes + items.index * a->module.size;
        items.values[1] = pair->extras[1].bytes + items.index * b->module.size;
        if (plain_values_differ(out, &items)) return true;
    }
    return false;
}

/* Over the extras of some values, which have been checked. Lists come a few at a time: their count,
 * their lengths, and their items. */
struct extra_walk {
    const struct described *item;
    struct span rest, lengths;
};

static struct span next_extra(struct extra_walk *walk) {
    enum { NUMBER = sizeof(uint64_t) };
    if (!walk->item) return take_counted(&walk->rest);
    if (!walk->lengths.size) {
        walk->lengths =
            (struct span){walk->rest.bytes + NUMBER, number_at(walk->rest.bytes) * NUMBER};
        walk->rest = span_from(walk->rest, NUMBER + walk->lengths.size);
    }
    const struct span items = {walk->rest.bytes,
                               number_at(walk->lengths.bytes) * walk->item->module.size};
    walk->lengths = span_from(walk->lengths, NUMBER);
    walk->rest = span_from(walk->rest, items.size);
    return items;
}

static struct extra_walk extras_of(const struct saved_values *values) {
    return (struct extra_walk){values->type->item, .rest = values->extras};
}

static bool index_side(struct side *side) {
    const struct outline *outline = side->outline;
    if (!weft__saved_units_list(outline, &side->units) ||
        !array_renew(outline->heap, &side->first_extra, outline->columns.count))
        return false;
    for (size_t i = 0; i < outline->columns.count; i++) {
        side->first_extra.items[i] = side->extras.count;
        for (struct extra_walk walk = extras_of(&outline->columns.items[i]);
             walk.rest.size || walk.lengths.size;) {
            if (!array_make_room(outline->heap, &side->extras)) return false;
            array_push(&side->extras, next_extra(&walk));
        }
    }
    return true;
}

static void aim(struct pair *pair, size_t which, const struct side *side,
                const struct saved_values *column, size_t row) {
    pair->types[which] = column->type;
    pair->values[which] = value_at(column, row);
    if (!column->extras.size) return;
    const size_t first = side->first_extra.items[column - side->outline->columns.items];
    pair->extras[which] = side->extras.items[first + row];
}

static bool unit_differs(FILE *out, const struct side sides[2], const struct saved_unit units[2]) {
    const struct saved_table *tables[] = {&sides[0].outline->tables.items[units[0].table],
                                          &sides[1].outline->tables.items[units[1].table]};
    if (!spans_equal(tables[0]->state, tables[1]->state))
        return weft__say(out, "unit %" PRIu64 ": state \"%.*s\" against \"%.*s\"\n", units->id,
                         WHOLE(tables[0]->state), WHOLE(tables[1]->state));
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < tables[side]->column_count; i++) {
            const struct saved_values *ours = &table_columns(sides[side].outline, tables[side])[i];
            const char *name = ours->type->module.name;
            const struct saved_values *theirs =
                weft__saved_column(sides[!side].outline, units[!side].table, name);
            if (!theirs)
                return weft__say(out, "unit %" PRIu64 " has %s only in the %s\n", units->id, name,
                                 ordinal(side));
            if (side == 1) continue;
            struct pair pair = {.noun = "unit", .number = units->id};
            aim(&pair, 0, &sides[0], ours, units[0].row);
            aim(&pair, 1, &sides[1], theirs, units[1].row);
            if (values_differ(out, &pair)) return true;
        }
    return false;
}

/* Of the same units. Where one lies follows from values, so these say more and come first. */
static bool places_differ(FILE *out, const struct side sides[2]) {
    const saved_units *a = &sides[0].units, *b = &sides[1].units;
    for (size_t i = 0; i < a->count; i++) {
        const uint64_t ours = sides[0].outline->tables.items[a->items[i].table].region,
                       theirs = sides[1].outline->tables.items[b->items[i].table].region;
        if (ours != theirs)
            return weft__say(out,
                             "unit %" PRIu64 ": region %" PRIu64 " against region %" PRIu64 "\n",
                             a->items[i].id, ours, theirs);
    }
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].row != b->items[i].row)
            return weft__say(
                out, "unit %" PRIu64 ": row %" PRIu32 " of its table against row %" PRIu32 "\n",
                a->items[i].id, a->items[i].row, b->items[i].row);
    return false;
}

static bool units_differ(FILE *out, const struct side sides[2]) {
    const saved_units *a = &sides[0].units, *b = &sides[1].units;
    for (size_t i = 0; i < a->count || i < b->count; i++) {
        const bool only_a = i == b->count || (i < a->count && a->items[i].id < b->items[i].id);
        if (only_a || i == a->count || b->items[i].id < a->items[i].id)
            return weft__say(out, "unit %" PRIu64 " is only in the %s\n",
                             (only_a ? a : b)->items[i].id, ordinal(!only_a));
        if (unit_differs(out, sides, (struct saved_unit[]){a->items[i], b->items[i]})) return true;
    }
    return places_differ(out, sides);
}

/* They are in the order of the rows. */
static bool names_differ(FILE *out, struct span a, struct span b) {
    while (a.size || b.size) {
        const weft_unit ours = a.size ? number_at(a.bytes) : UINT64_MAX,
                        theirs = b.size ? number_at(b.bytes) : UINT64_MAX;
        if (!a.size || !b.size || ours != theirs)
            return weft__say(out,
                             "unit %" PRIu64 ": it is named in only one, or in another order\n",
                             ours < theirs ? ours : theirs);
        a = span_from(a, sizeof ours);
        b = span_from(b, sizeof ours);
        const struct span first = take_counted(&a), second = take_counted(&b);
        if (!spans_equal(first, second))
            return weft__say(out, "unit %" PRIu64 ": name \"%.*s\" against \"%.*s\"\n", ours,
                             WHOLE(first), WHOLE(second));
    }
    return false;
}

/* Of two lists in order of name, at the first place where they may differ. NULL is past the end. */
static bool is_on_one_side(FILE *out, const char *noun, const struct saved_values *a,
                           const struct saved_values *b) {
    const int order = !a ? 1 : !b ? -1 : strcmp(a->type->module.name, b->type->module.name);
    const struct saved_values *alone = order < 0 ? a : b;
    return order && alone &&
           weft__say(out, "%s %s is only in the %s\n", noun, alone->type->module.name,
                     ordinal(order > 0));
}

static bool resources_differ(FILE *out, const struct outline *a, const struct outline *b) {
    for (size_t i = 0; i < a->resources.count || i < b->resources.count; i++) {
        const struct saved_values *ours = i < a->resources.count ? &a->resources.items[i] : NULL,
                                  *theirs = i < b->resources.count ? &b->resources.items[i] : NULL;
        if (is_on_one_side(out, "resource", ours, theirs) || !ours || !theirs) return true;
        struct pair pair = {{ours->type, theirs->type}, .values = {ours->bytes, theirs->bytes}};
        struct extra_walk extras[] = {extras_of(ours), extras_of(theirs)};
        for (size_t side = 0; side < 2; side++)
            if (extras[side].rest.size) pair.extras[side] = next_extra(&extras[side]);
        if (values_differ(out, &pair)) return true;
    }
    return false;
}

static bool meshes_differ(FILE *out, const struct outline *a, const struct outline *b) {
    for (size_t i = 0; i < a->meshes.count || i < b->meshes.count; i++) {
        const struct saved_values *ours = i < a->meshes.count ? &a->meshes.items[i].values : NULL,
                                  *theirs = i < b->meshes.count ? &b->meshes.items[i].values : NULL;
        if (is_on_one_side(out, "mesh", ours, theirs) || !ours || !theirs) return true;
        const struct saved_mesh *mesh = &a->meshes.items[i];
        if (memcmp(mesh->nodes, b->meshes.items[i].nodes, sizeof mesh->nodes) != 0)
            return weft__say(out, "mesh %s has other nodes\n", ours->type->module.name);
        for (size_t node = 0; node < mesh->count; node++) {
            const struct pair pair = {{ours->type, theirs->type},
                                      {value_at(ours, node), value_at(theirs, node)},
                                      .noun = "node",
                                      .number = node};
            if (values_differ(out, &pair)) return true;
        }
    }
    return false;
}

static bool number_differs(FILE *out, const char *what, weft_kind kind, const void *a,
                           const void *b) {
    char first[NUMBER_TEXT], second[NUMBER_TEXT];
    weft__number_print(a, kind, first);
    weft__number_print(b, kind, second);
    return strcmp(first, second) != 0 && weft__say(out, "%s: %s against %s\n", what, first, second);
}

static bool times_differ(FILE *out, const struct outline *a, const struct outline *b) {
    return number_differs(out, "frame", WEFT_KIND_U64, &a->frame, &b->frame) ||
           number_differs(out, "time", WEFT_KIND_F64, &a->time, &b->time) ||
           number_differs(out, "dt", WEFT_KIND_F64, &a->dt, &b->dt) ||
           number_differs(out, "seed", WEFT_KIND_U64, &a->seed, &b->seed) ||
           number_differs(out, "next id", WEFT_KIND_U64, &a->next_unit, &b->next_unit) ||
           (a->runs != b->runs && weft__say(out, "other systems have run since the last frame\n"));
}

/* They are in order of part. */
static const struct saved_section *find_section(const struct outline *outline,
                                                const struct saved_section *like) {
    const struct saved_section *sections = outline->sections.items;
    size_t low = 0;
    for (size_t high = outline->sections.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (sections[middle].part < like->part)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < outline->sections.count && sections[low].part == like->part; low++)
        if (spans_equal(sections[low].tag, like->tag)) return &sections[low];
    return NULL;
}

/* Byte by byte, which serves for sections that are not known here too. */
static bool section_differs(FILE *out, const struct outline *const outlines[2], size_t side,
                            const struct saved_section *ours) {
    const bool versions_differ = outlines[0]->version != outlines[1]->version;
    if (weft__text_is_one_of(ours->tag, "time|world state|units|names|resources|meshes|lists") ||
        (versions_differ && weft__text_is_one_of(ours->tag, "systems|grids|grid shapes")))
        return false;
    const struct saved_section *theirs = find_section(outlines[!side], ours);
    char what[WEFT_MAX_NAME + 48];
    snprintf(what, sizeof what, ours->part ? "section \"%.*s\" of region %zu" : "section \"%.*s\"",
             WHOLE(ours->tag), ours->part - 1);
    if (!theirs) return weft__say(out, "%s is only in the %s\n", what, ordinal(side));
    return side == 0 && bytes_differ(out, NULL, what, ours->bytes, theirs->bytes);
}

/* Of the regions, only the first that differs is told of. */
static bool sections_differ(FILE *out, const struct outline *const outlines[2], size_t side) {
    size_t last_part = SIZE_MAX;
    bool differ = false;
    for (size_t i = 0; i < outlines[side]->sections.count; i++) {
        const struct saved_section *section = &outlines[side]->sections.items[i];
        if (section->part > last_part || !section_differs(out, outlines, side, section)) continue;
        differ = true;
        if (section->part) last_part = section->part;
    }
    return differ;
}

static bool any_differs(FILE *out, const struct side sides[2]) {
    const struct outline *a = sides[0].outline, *b = sides[1].outline;
    const struct outline *const outlines[] = {a, b};
    bool differ = times_differ(out, a, b);
    if (!spans_equal(a->state, b->state))
        differ =
            weft__say(out, "state: \"%.*s\" against \"%.*s\"\n", WHOLE(a->state), WHOLE(b->state));
    differ |= units_differ(out, sides) || names_differ(out, a->names, b->names);
    differ |= resources_differ(out, a, b);
    differ |= meshes_differ(out, a, b);
    for (size_t side = 0; side < 2; side++) differ |= sections_differ(out, outlines, side);
    if (a->version != b->version)
        weft__say(out, "Their versions differ, so their systems and grids were not compared.\n");
    return differ;
}

weft_status weft__command_diff(const struct outline *a, const struct outline *b, FILE *out,
                               bool *differ) {
    struct side sides[] = {{.outline = a}, {.outline = b}};
    const bool indexed = index_side(&sides[0]) && index_side(&sides[1]);
    *differ = indexed && any_differs(out, sides);
    for (size_t i = 0; i < 2; i++) {
        array_free(sides[i].outline->heap, &sides[i].units);
        array_free(sides[i].outline->heap, &sides[i].extras);
        array_free(sides[i].outline->heap, &sides[i].first_extra);
    }
    return indexed ? WEFT_OK : WEFT_NO_MEMORY;
}
