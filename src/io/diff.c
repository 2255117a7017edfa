/* The first difference between two worlds. Each check gives whether it found one, and prints it. */
#include "io/mail.h"
#include "sim/states.h"
#include "storage/encoding.h"

#include <weft/inspect.h>

/* One value of each world. */
struct pair {
    const struct type *types[2];
    const uint8_t *values[2];
};

static bool say(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
static bool say(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (out) vfprintf(out, format, arguments);
    va_end(arguments);
    return true;
}

static bool texts_differ(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") != 0;
}

static uint8_t byte_at(const struct pair *pair, size_t side, size_t offset) {
    const uint8_t *mask = pair->types[side]->mask;
    return pair->values[side][offset] & (mask ? mask[offset] : 0xff);
}

/* The offset of the first byte that differs, or else the smaller size. */
static size_t first_difference(const struct pair *pair) {
    const size_t size = min_size(pair->types[0]->module->size, pair->types[1]->module->size);
    size_t offset = 0;
    while (offset < size && byte_at(pair, 0, offset) == byte_at(pair, 1, offset)) offset++;
    return offset;
}

static bool values_differ(const struct pair *pair) {
    const weft_module *a = pair->types[0]->module, *b = pair->types[1]->module;
    if (a->size != b->size || first_difference(pair) < a->size) return true;
    return (a->save || b->save) && weft__value_hash(pair->types[0], pair->values[0]) !=
                                       weft__value_hash(pair->types[1], pair->values[1]);
}

static void say_item(FILE *out, weft_kind kind, const uint8_t *bytes) {
    union {
        uint64_t whole;
        float narrow;
        double wide;
    } item = {0};
    const size_t size = weft_kind_size(kind), unused_bits = 64 - 8 * size;
    memcpy(&item, bytes, size);
    if (kind == WEFT_KIND_F32)
        say(out, "%.9g", (double)item.narrow);
    else if (kind == WEFT_KIND_F64)
        say(out, "%.17g", item.wide);
    else if (kind >= WEFT_KIND_I8 && kind <= WEFT_KIND_I64)
        say(out, "%" PRId64, (int64_t)(item.whole << unused_bits) >> unused_bits);
    else
        say(out, "%" PRIu64, item.whole);
}

static bool say_values(FILE *out, const struct pair *pair) {
    const weft_module *module = pair->types[0]->module;
    const size_t offset = first_difference(pair);
    if (module->size != pair->types[1]->module->size)
        return say(out, ": %zu bytes against %zu\n", module->size, pair->types[1]->module->size);
    if (offset == module->size) return say(out, ": what its save hook writes differs\n");
    const weft_field *field = module->fields;
    while (field && field->name && offset - field->offset >= field->size) field++;
    if (!field || !field->name)
        return say(out, ", byte %zu: 0x%02x against 0x%02x\n", offset, byte_at(pair, 0, offset),
                   byte_at(pair, 1, offset));

    const size_t size = weft_kind_size(field->kind), index = (offset - field->offset) / size;
    say(out, ", field %s", field->name);
    if (field->size > size) say(out, "[%zu]", index);
    say(out, ": ");
    say_item(out, field->kind, pair->values[0] + field->offset + index * size);
    say(out, " against ");
    say_item(out, field->kind, pair->values[1] + field->offset + index * size);
    return say(out, "\n");
}

/* Begins a line with the unit, and gives the stream. */
static FILE *about(FILE *out, const struct store *store, weft_unit unit) {
    say(out, UNIT, unit);
    if (names_of(&store->names, unit)) say(out, " (" NAME ")", names_of(&store->names, unit));
    return out;
}

static bool unit_differs(FILE *out, const struct store *a, const struct store *b,
                         const struct table *ours, size_t row) {
    const weft_unit unit = *table_units(ours, row);
    const struct slot *slot = directory_find(&b->directory, unit);
    if (!slot) return say(about(out, a, unit), " is only in the first world\n");
    const struct table *theirs = store_table_at(b, slot->place);
    for (size_t i = 0; i < max_size(ours->column_count, theirs->column_count); i++) {
        const int order = i == ours->column_count     ? 1
                          : i == theirs->column_count ? -1
                                                      : strcmp(ours->columns[i].module->name,
                                                               theirs->columns[i].module->name);
        if (order)
            return say(about(out, a, unit), " has module %s only in the %s world\n",
                       (order < 0 ? ours : theirs)->columns[i].module->name,
                       order < 0 ? "first" : "second");
        const struct pair pair = {{ours->columns[i].type, theirs->columns[i].type},
                                  {table_cell(ours, &ours->columns[i], row),
                                   table_cell(theirs, &theirs->columns[i], slot->place.row)}};
        if (values_differ(&pair))
            return say(about(out, a, unit), ", module %s", ours->columns[i].module->name) &&
                   say_values(out, &pair);
    }
    const char *name = names_of(&b->names, unit);
    if (texts_differ(names_of(&a->names, unit), name))
        return say(about(out, a, unit), " has the name " NAME " in the second world\n",
                   name ? name : "");
    return false;
}

static bool units_differ(FILE *out, const struct store *a, const struct store *b) {
    const struct table_list *first = store_occupied(a), *second = store_occupied(b);
    for (size_t i = 0; i < first->occupied.count; i++)
        for (size_t row = 0; row < first->occupied.items[i].table->count; row++)
            if (unit_differs(out, a, b, first->occupied.items[i].table, row)) return true;
    for (size_t i = 0; i < second->occupied.count; i++)
        for (size_t row = 0; row < second->occupied.items[i].table->count; row++) {
            const weft_unit unit = *table_units(second->occupied.items[i].table, row);
            const struct slot *slot = directory_find(&a->directory, unit);
            if (!slot) return say(about(out, b, unit), " is only in the second world\n");
            if (slot->place.row != row && first->rows == second->rows)
                return say(about(out, b, unit),
                           " is in row %u against row %zu: the order differs\n", slot->place.row,
                           row);
        }
    return false;
}

static bool resources_differ(FILE *out, const struct types *a, const struct types *b,
                             const char *which) {
    for (size_t i = 0; i < a->by_name.count; i++) {
        const struct type *ours = a->by_name.items[i],
                          *theirs = weft__types_find_name(b, ours->module->name);
        if (!ours->held) continue;
        if (!theirs || !theirs->held) {
            if (weft__resource_is_set(ours))
                return say(out, "resource %s is only in the %s world\n", ours->module->name, which);
            continue;
        }
        const struct pair pair = {{ours, theirs}, {ours->resource, theirs->resource}};
        if ((weft__resource_is_set(ours) || weft__resource_is_set(theirs)) && values_differ(&pair))
            return say(out, "resource %s", ours->module->name) && say_values(out, &pair);
    }
    return false;
}

static uint64_t mail_hash(const weft_world *world, const struct mail_walk *walk) {
    struct hasher hasher;
    weft__hasher_init(&hasher);
    weft__mail_hash_one(world, walk, &hasher.sink);
    return weft__hasher_result(&hasher);
}

static bool mail_differs(FILE *out, const weft_world *a, const weft_world *b) {
    for (struct mail_walk first = {0}, second = {0};;) {
        const bool in_first = weft__mail_next(a, &first), in_second = weft__mail_next(b, &second);
        if (!in_first && !in_second) return false;
        const struct mail_walk *walk = in_first ? &first : &second;
        if (in_first != in_second || mail_hash(a, &first) != mail_hash(b, &second))
            return say(out, "the messages of type %s that wait for system " NAME " differ\n",
                       walk->mailbox->type->name, walk->system->desc.name);
    }
}

static bool numbers_differ(FILE *out, const char *what, uint64_t a, uint64_t b) {
    return a != b && say(out, "%s: %" PRIu64 " against %" PRIu64 "\n", what, a, b);
}

static bool worlds_differ(FILE *out, const weft_world *a, const weft_world *b) {
    const char *first = weft__world_state_name(a), *second = weft__world_state_name(b);
    return units_differ(out, &a->store, &b->store) ||
           resources_differ(out, &a->store.types, &b->store.types, "first") ||
           resources_differ(out, &b->store.types, &a->store.types, "second") ||
           mail_differs(out, a, b) ||
           (texts_differ(first, second) &&
            say(out, "the world's state: " NAME " against " NAME "\n", first ? first : "",
                second ? second : "")) ||
           numbers_differ(out, "the frame", a->runner.now.frame, b->runner.now.frame) ||
           numbers_differ(out, "the next id", a->store.next_unit, b->store.next_unit);
}

bool weft_world_diff(const weft_world *a, const weft_world *b, FILE *out) {
    if (world_admit(a, __func__) != WEFT_OK || world_admit(b, __func__) != WEFT_OK) return true;
    weft__world_begin_callbacks(a);
    weft__world_begin_callbacks(b);
    const bool differ = worlds_differ(out, a, b);
    weft__world_end_callbacks(a);
    weft__world_end_callbacks(b);
    return differ;
}
