#include "io/command/outline.h"

#include "io/checkpoint/format.h"
#include "support/xxh3.h"

enum { NUMBER = sizeof(uint64_t), HEADER = CHECKPOINT_MAGIC_SIZE + NUMBER };

/* After the outline's first fault, every read gives nothing. */
struct cursor {
    struct outline *outline;
    struct span rest;
};

static bool expect(struct cursor *at, bool holds, const char *otherwise) {
    if (!holds && !at->outline->fault) at->outline->fault = otherwise;
    return !at->outline->fault;
}

static bool need(struct cursor *at, bool had) {
    at->outline->out_of_memory |= !had;
    return expect(at, had, "out of memory") && had;
}

#define append(at, array, ...)                             \
    (need(at, array_make_room((at)->outline->heap, array)) \
         ? (void)array_push(array, (__VA_ARGS__))          \
         : (void)0)

static bool has_more(const struct cursor *at) {
    return at->rest.size && !at->outline->fault;
}

static struct span take(struct cursor *at, size_t count, size_t size) {
    const bool fits =
        expect(at, !size || count <= at->rest.size / size, "a part runs past its end");
    const struct span taken = {at->rest.bytes, fits ? count * size : 0};
    at->rest = span_from(at->rest, taken.size);
    return taken;
}

static struct span taken_since(const struct cursor *at, const char *start) {
    return (struct span){start, (size_t)(at->rest.bytes - start)};
}

static uint64_t take_number(struct cursor *at) {
    const struct span bytes = take(at, 1, NUMBER);
    return bytes.size ? number_at(bytes.bytes) : 0;
}

static double take_real(struct cursor *at) {
    const uint64_t bits = take_number(at);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Of things that each take a number's bytes or more. */
static size_t take_count(struct cursor *at) {
    const size_t count = take_number(at);
    return expect(at, count <= at->rest.size / NUMBER, "a list runs past its end") ? count : 0;
}

static struct span take_text(struct cursor *at) {
    const struct span text = take(at, take_number(at), 1);
    const bool sound = text.size <= WEFT_MAX_NAME && !memchr(text.bytes, 0, text.size);
    return expect(at, sound, "a name is malformed") ? text : span_of("");
}

/* NULL on failure. */
static const char *copy_name(struct cursor *at, struct span name) {
    char text[WEFT_MAX_NAME + 1] = "";
    memcpy(text, name.bytes, name.size);
    if (!expect(at, name.size, "a name is empty")) return NULL;
    const char *copy = weft__heap_copy_text(at->outline->heap, text);
    need(at, copy);
    return copy;
}

static int compare_name(const char *name, struct span other) {
    const int order = strncmp(name, other.bytes, other.size);
    return order ? order : name[other.size] != '\0';
}

static size_t place_of_module(const struct outline *outline, struct span name) {
    size_t low = 0;
    for (size_t high = outline->modules.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (compare_name(outline->modules.items[middle]->module.name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct described *weft__outline_module(const struct outline *outline, struct span name) {
    const size_t place = place_of_module(outline, name);
    if (place == outline->modules.count) return NULL;
    struct described *found = outline->modules.items[place];
    return compare_name(found->module.name, name) == 0 ? found : NULL;
}

static size_t described_size(size_t field_count) {
    return sizeof(struct described) + (field_count + 1) * sizeof(weft_field);
}

static void take_field(struct cursor *at, weft_field *field, size_t module_size) {
    field->name = copy_name(at, take_text(at));
    field->kind = (weft_kind)min_size(take_number(at), WEFT_KIND_TEXT + 1);
    field->offset = take_number(at);
    field->size = take_number(at);
    const size_t item = weft_kind_size(field->kind);
    expect(at,
           item && field->size && field->size % item == 0 && field->size <= module_size &&
               field->offset <= module_size - field->size,
           "a field has no kind, or lies outside its module");
}

/* NULL on failure. */
static struct described *take_new_module(struct cursor *at) {
    struct outline *outline = at->outline;
    const char *start = at->rest.bytes;
    const struct span name = take_text(at);
    const size_t size = take_number(at);
    const uint64_t extras = take_number(at);
    const size_t field_count = take_count(at);
    if (!expect(at,
                size <= WEFT_MAX_MODULE_SIZE && field_count <= WEFT_MAX_FIELDS &&
                    outline->modules.count < WEFT_MAX_MODULES,
                "a module is past the limits") ||
        !need(at, array_make_room(outline->heap, &outline->modules)))
        return NULL;
    struct described *type = weft__heap_allocate(outline->heap, described_size(field_count));
    if (!need(at, type)) return NULL;
    weft_field *fields = (void *)(type + 1);
    *type = (struct described){{copy_name(at, name), size, 1, .fields = fields},
                               .is_list = extras == SAVED_LIST,
                               .has_extras = extras && extras != SAVED_LIST,
                               .field_count = field_count};
    if (!type->module.name) {
        weft__heap_release(outline->heap, type, described_size(field_count));
        return NULL;
    }
    const size_t place = place_of_module(outline, name);
    array_insert(&outline->modules, place, type);
    for (size_t i = 0; i < field_count; i++) take_field(at, &fields[i], size);
    type->description = taken_since(at, start);
    return outline->fault ? NULL : type;
}

/* NULL on failure. */
static struct described *take_module(struct cursor *at) {
    struct cursor ahead = *at;
    struct described *known = weft__outline_module(at->outline, take_text(&ahead));
    if (!known) return take_new_module(at);
    const bool same = spans_equal(take(at, known->description.size, 1), known->description);
    return expect(at, same, "a module is described in two ways") ? known : NULL;
}

static struct saved_values take_values(struct cursor *at, struct described *type, size_t count) {
    if (!type) return (struct saved_values){0};
    struct saved_values values = {type, .bytes = take(at, count, type->module.size).bytes};
    const char *start = at->rest.bytes;
    for (size_t i = 0; type->has_extras && i < count && !at->outline->fault; i++)
        take(at, take_number(at), 1);
    values.extras = taken_since(at, start);
    return values;
}

static void take_table(struct cursor *at) {
    struct outline *outline = at->outline;
    const uint64_t region = outline->parts ? take_number(at) : 0;
    struct saved_table table = {take_text(at), .first_column = outline->columns.count,
                                .region = region};
    table.column_count = take_count(at);
    for (const char *before = "";
         outline->columns.count < table.first_column + table.column_count;) {
        struct described *type = take_module(at);
        if (!type || !expect(at, strcmp(before, type->module.name) < 0, "modules are out of order"))
            return;
        append(at, &outline->columns, (struct saved_values){.type = type});
        before = type->module.name;
    }
    table.rows = take_count(at);
    table.ids = take(at, table.rows, NUMBER).bytes;
    for (size_t i = table.first_column; i < outline->columns.count; i++) {
        struct saved_values *column = &outline->columns.items[i];
        *column = take_values(at, column->type, table.rows);
        column->type->units += table.rows;
    }
    outline->unit_count += table.rows;
    if (expect(at, outline->unit_count <= WEFT_MAX_UNITS, "it has too many units"))
        append(at, &outline->tables, table);
}

static void take_resource(struct cursor *at) {
    const struct saved_values value = take_values(at, take_module(at), 1);
    append(at, &at->outline->resources, value);
}

static void take_list_column(struct cursor *at, struct saved_values *column, size_t rows) {
    if (!column->type->is_list) return;
    take_number(at);
    const struct described *type = take_module(at), *item = take_module(at);
    const bool agrees = type == column->type && item && item->module.size &&
                        (!type->item || type->item == item) && take_number(at) == rows;
    if (!expect(at, agrees, "its lists are not those of its units") || !agrees) return;
    column->type->item = item;
    const char *start = at->rest.bytes;
    while (rows && !at->outline->fault) {
        const size_t count = take_count(at);
        if (!expect(at, count && count <= rows, "a count of lists is out of range")) return;
        struct cursor lengths = {at->outline, take(at, count, NUMBER)};
        while (has_more(&lengths)) take(at, take_number(&lengths), item->module.size);
        rows -= count;
    }
    column->extras = taken_since(at, start);
}

/* They are in the order of their part's columns, and then of the resources. */
static void take_lists(struct cursor *at) {
    struct outline *outline = at->outline;
    for (size_t t = outline->first_table; t < outline->tables.count && !outline->fault; t++) {
        const struct saved_table *table = &outline->tables.items[t];
        for (size_t i = 0; i < table->column_count; i++)
            take_list_column(at, &outline->columns.items[table->first_column + i], table->rows);
    }
    for (size_t i = 0; i < outline->resources.count && outline->parts <= 1 && !outline->fault; i++)
        take_list_column(at, &outline->resources.items[i], 1);
}

static bool lists_have_items(const struct saved_values *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i].type && values[i].type->is_list && !values[i].extras.size) return false;
    return true;
}

static void take_mesh(struct cursor *at) {
    const size_t real_size = weft_kind_size(at->outline->space.kind);
    struct saved_mesh mesh = {.count = 1};
    take_text(at);
    for (size_t axis = 0; axis < 3; axis++) {
        mesh.nodes[axis] = take_number(at);
        expect(at, !__builtin_mul_overflow(mesh.count, mesh.nodes[axis], &mesh.count) && mesh.count,
               "a mesh has no nodes, or too many");
    }
    struct described *type = take_module(at);
    if (!type || !expect(at, real_size && type->module.size && type->module.size % real_size == 0,
                         "a mesh does not suit the space"))
        return;
    mesh.values = take_values(at, type, mesh.count);
    append(at, &at->outline->meshes, mesh);
}

static void take_space(struct cursor *at) {
    const struct described *position = take_module(at);
    weft_space space = {.kind = (weft_kind)min_size(take_number(at), WEFT_KIND_TEXT)};
    space.dimensions = (unsigned)min_size(take_number(at), 4);
    for (size_t axis = 0; axis < 3; axis++) {
        space.low[axis] = take_real(at);
        space.high[axis] = take_real(at);
        space.wraps[axis] = take_number(at);
    }
    if (!position ||
        !expect(at,
                (space.kind == WEFT_KIND_F32 || space.kind == WEFT_KIND_F64) &&
                    (space.dimensions == 2 || space.dimensions == 3) &&
                    position->module.size >= space.dimensions * weft_kind_size(space.kind),
                "its space is malformed"))
        return;
    space.position = &position->module;
    at->outline->space = space;
}

static void begin_part(struct cursor *at) {
    at->outline->parts++;
    at->outline->first_table = at->outline->tables.count;
}

static void take_state(struct cursor *at) {
    at->outline->state = take_text(at);
}

static void take_time(struct cursor *at) {
    struct outline *outline = at->outline;
    outline->frame = take_number(at);
    outline->dt = take_real(at);
    outline->seed = take_number(at);
    outline->next_unit = take_number(at);
    if (outline->version == 1) take_state(at);
    for (size_t count = take_count(at); count; count--) {
        const uint64_t system = take_number(at);
        outline->runs += mix64(system + mix64(take_number(at)));
    }
    outline->time = (double)outline->frame * outline->dt;
    if (outline->version > 1 && has_more(at)) outline->runs += mix64(take_number(at));
    if (outline->version > 1 && has_more(at)) {
        const uint64_t frames = outline->frame - take_number(at);
        const double origin = take_real(at);
        outline->time = origin + ((double)frames * outline->dt + take_real(at));
    }
    outline->has_time = !outline->fault;
}

static void take_names(struct cursor *at) {
    size_t count = take_count(at);
    const char *start = at->rest.bytes;
    for (; count; count--) {
        take_number(at);
        take_text(at);
    }
    if (!at->outline->fault) at->outline->names = taken_since(at, start);
}

static void take_mailbox(struct cursor *at) {
    take_text(at);
    struct described *type = take_module(at);
    const size_t count = take_count(at);
    take(at, count, NUMBER);
    take_values(at, type, count);
}

static void note_section(struct cursor *at, struct span tag, struct span bytes) {
    enum { MOST_TAGS = 1024 };
    struct outline *outline = at->outline;
    size_t index = 0;
    while (index < outline->totals.count && !spans_equal(outline->totals.items[index].tag, tag))
        index++;
    if (index == outline->totals.count && expect(at, index < MOST_TAGS, "it has too many sections"))
        append(at, &outline->totals, (struct section_total){.tag = tag});
    if (outline->fault) return;
    struct section_total *total = &outline->totals.items[index];
    const size_t part = outline->parts ? outline->parts - 1 : 0;
    total->bytes += bytes.size;
    if (!expect(at, !total->count || total->last_part < part, "a section stands twice")) return;
    total->count++;
    total->last_part = part;
    append(at, &outline->sections, (struct saved_section){tag, bytes, part});
}

static void take_system_of_version_1(struct cursor *at) {
    take_text(at);
    take_number(at);
    const size_t members = take_count(at);
    if (!members) return;
    const size_t dimensions = take_number(at);
    const size_t point_size = dimensions * take_number(at);
    const bool carries = take_number(at);
    take(at, members, NUMBER);
    take(at, members, point_size);
    if (carries) take_values(at, take_module(at), members);
}

struct part {
    const char *tag;
    void (*take)(struct cursor *at);
    bool repeats;
};

static void take_version_1(struct cursor *at) {
    static const struct part parts[] = {{"time", take_time, false},
                                        {"units", take_table, true},
                                        {"names", take_names, false},
                                        {"resources", take_resource, true},
                                        {"systems", take_system_of_version_1, true},
                                        {"mail", take_mailbox, true}};
    for (const struct part *part = parts; part < parts + sizeof parts / sizeof *parts; part++) {
        size_t count = part->repeats ? take_count(at) : 1;
        const char *start = at->rest.bytes;
        for (; count && !at->outline->fault; count--) part->take(at);
        if (at->rest.bytes != start && !at->outline->fault)
            note_section(at, span_of(part->tag), taken_since(at, start));
    }
}

/* Whatever a later release has added at the end of a section is passed over. */
static void take_section(struct cursor at, struct span tag) {
    static const struct part parts[] = {
        {"time", take_time, false},    {"world state", take_state, false},
        {"units", take_table, true},   {"names", take_names, false},
        {"space", take_space, false},  {"resources", take_resource, true},
        {"meshes", take_mesh, true},   {"lists", take_lists, false},
        {"regions", begin_part, false}};
    for (const struct part *part = parts; part < parts + sizeof parts / sizeof *parts; part++) {
        if (!spans_equal(tag, span_of(part->tag))) continue;
        do part->take(&at);
        while (part->repeats && has_more(&at));
    }
}

static void take_version_2(struct cursor *at) {
    for (struct span tag; (tag = take_text(at)).size;) {
        const size_t size = take_number(at);
        const struct span bytes = take(at, min_size(size, at->rest.size), 1);
        take_section((struct cursor){at->outline, bytes}, tag);
        if (expect(at, bytes.size == size, "a section runs past its end"))
            note_section(at, tag, bytes);
    }
}

weft_status weft__outline_read(struct outline *outline, struct heap *heap, struct span file) {
    *outline = (struct outline){.heap = heap, .file = file, .state = span_of("")};
    if (memcmp(file.bytes, CHECKPOINT_MAGIC, min_size(file.size, CHECKPOINT_MAGIC_SIZE)) != 0)
        return error_set(WEFT_CORRUPT,
                         "it is not a Weft checkpoint: give a file that weft_save wrote");
    if (file.size < HEADER + NUMBER) return error_set(WEFT_CORRUPT, "it is empty or cut short");
    outline->version = number_at(file.bytes + CHECKPOINT_MAGIC_SIZE);
    if (outline->version < 1 || outline->version > CHECKPOINT_VERSION)
        return error_set(WEFT_CORRUPT,
                         "it has format version %llu, and this Weft reads versions 1 to %d: it is "
                         "damaged, or needs a newer Weft",
                         (unsigned long long)outline->version, CHECKPOINT_VERSION);
    const size_t end = file.size - NUMBER;
    outline->checksum_matches = XXH3_64bits(file.bytes, end) == number_at(file.bytes + end);

    struct cursor at = {outline, {file.bytes + HEADER, end - HEADER}};
    (outline->version == 1 ? take_version_1 : take_version_2)(&at);
    expect(&at, !at.rest.size, "bytes follow its last part");
    expect(&at, outline->has_time, "it has no time");
    expect(&at,
           lists_have_items(outline->columns.items, outline->columns.count) &&
               lists_have_items(outline->resources.items, outline->resources.count),
           "its lists have no items");
    return outline->out_of_memory ? WEFT_NO_MEMORY : WEFT_OK;
}

weft_status weft__outline_check_whole(const struct outline *outline) {
    if (outline->checksum_matches && !outline->fault) return WEFT_OK;
    return error_set(WEFT_CORRUPT, "it is damaged or cut short (%s): use an earlier checkpoint",
                     outline->fault ? outline->fault : "its checksum is wrong");
}

void weft__outline_free(struct outline *outline) {
    struct heap *heap = outline->heap;
    for (size_t i = 0; i < outline->modules.count; i++) {
        struct described *type = outline->modules.items[i];
        for (size_t f = 0; f < type->field_count; f++)
            weft__heap_release_text(heap, type->module.fields[f].name);
        weft__heap_release_text(heap, type->module.name);
        weft__heap_release(heap, type, described_size(type->field_count));
    }
    array_free(heap, &outline->sections);
    array_free(heap, &outline->totals);
    array_free(heap, &outline->modules);
    array_free(heap, &outline->tables);
    array_free(heap, &outline->columns);
    array_free(heap, &outline->resources);
    array_free(heap, &outline->meshes);
}
