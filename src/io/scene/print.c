/* Writing a world as a scene, a unit a line. It streams, so a large world needs little memory. */
#include "io/scene/item.h"
#include "io/scene/plan.h"
#include "io/scene/world_check.h"
#include "types/lists.h"
#include "types/value.h"
#include "world/extension.h"

#include <weft/family.h>
#include <weft/states.h>
#include <weft/unit.h>
#include <weft/world.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A unit that is referred to and has no name. */
struct target {
    weft_unit unit;
    size_t id; /* counted in the order of the scene, so that the text does not depend on real ids */
};

struct printer {
    weft_sink sink;
    struct scene_output out;
    const char *path; /* for messages. NULL: the stream is the caller's */
    weft_world *world;
    struct heap *heap;
    weft_family *everyone;
    weft_status status; /* of the first failure */
    char message[ERROR_CAPACITY];
    ARRAY(const weft_module *) modules; /* of the unit in hand, or the resources */
    ARRAY(weft_value) state_values;
    ARRAY(struct target) targets;
    size_t ids, printed;
};

typedef void unit_action(struct printer *printer, weft_unit unit);

static void note(struct printer *printer, weft_status status) {
    if (status == WEFT_OK || printer->status != WEFT_OK) return;
    printer->status = status;
    snprintf(printer->message, sizeof printer->message, "%s", weft_last_error());
}

/* A look-up that finds nothing replaces the last error, so this sets the first failure again. */
static weft_status outcome(const struct printer *printer) {
    if (printer->status != WEFT_OK) weft__error_format(printer->status, "%s", printer->message);
    return printer->status;
}

static bool has_failed(const struct printer *printer) {
    return printer->status != WEFT_OK || printer->out.error;
}

static void put(struct printer *printer, const char *text) {
    weft__scene_put(&printer->out, text);
}

static void each_unit(struct printer *printer, unit_action *act) {
    for (weft_chunk chunk = {0};
         !has_failed(printer) && weft_family_next(printer->everyone, &chunk);) {
        printer->modules.count = weft_modules(printer->world, chunk.units[0],
                                              printer->modules.items, printer->modules.capacity);
        for (size_t row = 0; row < chunk.count && !has_failed(printer); row++)
            act(printer, chunk.units[row]);
    }
}

static void list_resources(struct printer *printer) {
    printer->modules.count =
        weft_resources(printer->world, printer->modules.items, printer->modules.capacity);
}

/* WEFT_NO_UNIT stands for the world's resources. */
static const char *value_of(const struct printer *printer, weft_unit unit,
                            const weft_module *module) {
    return unit ? weft_peek_raw(printer->world, unit, module)
                : weft_resource_raw(printer->world, module);
}

static weft_unit living_unit(const struct printer *printer, const char *item) {
    weft_unit unit;
    memcpy(&unit, item, sizeof unit);
    return weft_alive(printer->world, unit) ? unit : WEFT_NO_UNIT;
}

static void survey_references(struct printer *printer, const char *items, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof(weft_unit)) {
        const weft_unit unit = living_unit(printer, items + offset);
        if (!unit || weft_name(printer->world, unit)) continue;
        if (array_make_room(printer->heap, &printer->targets))
            array_push(&printer->targets, ((struct target){unit, 0}));
        else
            note(printer, WEFT_NO_MEMORY);
    }
}

static void survey_fields(struct printer *printer, const weft_module *module, const char *value) {
    for (const weft_field *field = module->fields; field && field->name; field++)
        if (field->kind == WEFT_KIND_UNIT)
            survey_references(printer, value + field->offset, field->size);
}

/* Any other field would hold an end as its id, which means another unit once it is loaded. */
static bool ends_are_units(const weft_module *link) {
    for (const weft_field *field = link->fields; field && field->name; field++)
        if (field->offset < link->ends * sizeof(weft_unit) && field->kind != WEFT_KIND_UNIT)
            return false;
    return link->fields != NULL;
}

static void survey(struct printer *printer, weft_unit unit) {
    for (size_t i = 0; i < printer->modules.count; i++) {
        const weft_module *module = printer->modules.items[i];
        if (module->size && module->destroy && !module->fields && !(module->save && module->load))
            note(printer,
                 error_set(WEFT_INVALID,
                           "module " NAME " owns memory, so a scene cannot hold its bytes: "
                           "give it fields, or save and load hooks",
                           module->name));
        if (module->ends && !ends_are_units(module))
            note(printer, error_set(WEFT_INVALID,
                                    "module " NAME " is a link, and a scene cannot hold its ends: "
                                    "list them with WEFT_FIELD_AS and WEFT_KIND_UNIT",
                                    module->name));
        const char *value = value_of(printer, unit, module);
        const struct list *list = module->item ? (const void *)value : &(struct list){0};
        survey_fields(printer, module, value);
        for (size_t k = 0; k < list->count; k++)
            survey_fields(printer, module->item, list->items + k * module->item->size);
    }
}

static int compare_targets(const void *a, const void *b) {
    return COMPARE(((const struct target *)a)->unit, ((const struct target *)b)->unit);
}

/* Among duplicates it always finds the same one. */
static struct target *find_target(const struct printer *printer, weft_unit unit) {
    if (!printer->targets.count) return NULL;
    return bsearch(&(struct target){unit, 0}, printer->targets.items, printer->targets.count,
                   sizeof(struct target), compare_targets);
}

static void number_target(struct printer *printer, weft_unit unit) {
    struct target *target = find_target(printer, unit);
    if (target) target->id = ++printer->ids;
}

/* False, with nothing printed, if it is not UTF-8. */
static bool print_string(struct printer *printer, const char *text) {
    json_t *string;
    if (!weft__scene_make_string(text, &string)) return false;
    weft__scene_put_json(&printer->out, string, 0);
    return true;
}

static void print_name(struct printer *printer, const char *name) {
    if (!print_string(printer, name))
        note(printer, error_set(WEFT_INVALID,
                                "the name " NAME " is not UTF-8, so JSON cannot hold it", name));
}

/* `*members` counts those of the object so far. */
static void print_key(struct printer *printer, size_t *members, const char *key) {
    if ((*members)++) put(printer, ", ");
    print_name(printer, key);
    put(printer, ": ");
}

static void print_reference(struct printer *printer, const char *item) {
    const weft_unit unit = living_unit(printer, item);
    const struct target *target = find_target(printer, unit);
    if (target)
        weft__scene_put_format(&printer->out, "%zu", target->id);
    else if (unit)
        print_name(printer, weft_name(printer->world, unit));
    else
        put(printer, "null");
}

static void print_field(struct printer *printer, const weft_field *field, const char *items) {
    const bool text = field->kind == WEFT_KIND_TEXT;
    if (text && memchr(items, '\0', field->size) && print_string(printer, items)) return;

    const size_t item_size = weft_kind_size(field->kind);
    const bool array = text || field->size > item_size;
    if (array) put(printer, "[");
    for (size_t offset = 0; offset < field->size; offset += item_size) {
        if (offset) put(printer, ", ");
        if (field->kind == WEFT_KIND_UNIT)
            print_reference(printer, items + offset);
        else
            weft__scene_print_item(&printer->out, text ? WEFT_KIND_U8 : field->kind,
                                   items + offset);
    }
    if (array) put(printer, "]");
}

static void print_saved_bytes(weft_sink *sink, const void *bytes, size_t size) {
    weft__scene_print_hex(&CONTAINER_OF(sink, struct printer, sink)->out, bytes, size);
}

static void print_value(struct printer *printer, const weft_module *module, const char *value) {
    if (module->item) {
        const struct list *list = (const void *)value;
        put(printer, "[");
        for (size_t i = 0; i < list->count; i++) {
            if (i) put(printer, ", ");
            print_value(printer, module->item, list->items + i * module->item->size);
        }
        put(printer, "]");
        return;
    }
    if (module->size && !module->fields && !module->save) {
        put(printer, "\"");
        weft__scene_print_hex(&printer->out, value, module->size);
        put(printer, "\"");
        return;
    }
    size_t members = 0;
    put(printer, "{");
    for (const weft_field *field = module->fields; field && field->name; field++) {
        print_key(printer, &members, field->name);
        print_field(printer, field, value + field->offset);
    }
    if (module->size && module->save && module->load) {
        print_key(printer, &members, SCENE_SAVED_KEY);
        put(printer, "\"");
        weft__world_begin_callbacks(printer->world);
        module->save(value, &printer->sink);
        weft__world_end_callbacks(printer->world);
        put(printer, "\"");
    }
    put(printer, "}");
}

/* Those of its state's modules that a unit has lost, and that loading must not give back. */
static void print_removals(struct printer *printer, weft_unit unit, const char *state,
                           size_t *members) {
    const size_t count = weft_state_values(printer->world, state, NULL, 0);
    if (!array_renew(printer->heap, &printer->state_values, count)) {
        note(printer, WEFT_NO_MEMORY);
        return;
    }
    weft_state_values(printer->world, state, printer->state_values.items, count);
    for (size_t i = 0; i < count; i++) {
        const weft_module *module = printer->state_values.items[i].module;
        if (weft_has(printer->world, unit, module)) continue;
        print_key(printer, members, module->name);
        put(printer, "null");
    }
}

static void print_unit(struct printer *printer, weft_unit unit) {
    const char *name = weft_name(printer->world, unit), *state = weft_state(printer->world, unit);
    const struct target *target = find_target(printer, unit);
    size_t members = 0, modules = 0;
    put(printer, printer->printed++ ? ",\n    {" : "\n    {");
    if (name) {
        print_key(printer, &members, "name");
        print_name(printer, name);
    } else if (target) {
        print_key(printer, &members, "id");
        weft__scene_put_format(&printer->out, "%zu", target->id);
    }
    if (state) {
        print_key(printer, &members, "state");
        print_name(printer, state);
    }
    print_key(printer, &members, "modules");
    put(printer, "{");
    for (size_t i = 0; i < printer->modules.count; i++) {
        const weft_module *module = printer->modules.items[i];
        print_key(printer, &modules, module->name);
        print_value(printer, module, value_of(printer, unit, module));
    }
    if (state) print_removals(printer, unit, state, &modules);
    put(printer, "}}");
}

static void print_resources(struct printer *printer) {
    list_resources(printer);
    for (size_t i = 0; i < printer->modules.count; i++) {
        const weft_module *module = printer->modules.items[i];
        put(printer, i ? ",\n    " : "\n    ");
        print_name(printer, module->name);
        put(printer, ": ");
        print_value(printer, module, value_of(printer, WEFT_NO_UNIT, module));
    }
}

static weft_status cannot_write(const struct printer *printer) {
    if (printer->out.error == ENOMEM) return weft__scene_no_memory();
    const char *cause = strerror(printer->out.error);
    if (!printer->path) return error_set(WEFT_IO, "cannot write the scene: %s", cause);
    return error_set(WEFT_IO, "cannot write \"%.900s\": %s", printer->path, cause);
}

static weft_status print_scene(FILE *out, void *context) {
    struct printer *printer = context;
    printer->out.file = out;
    weft__scene_put_format(&printer->out, "{\n  \"version\": %d,\n", SCENE_VERSION);
    if (weft_world_state(printer->world)) {
        put(printer, "  \"state\": ");
        print_name(printer, weft_world_state(printer->world));
        put(printer, ",\n");
    }
    put(printer, "  \"resources\": {");
    print_resources(printer);
    put(printer, "\n  },\n  \"units\": [");
    each_unit(printer, print_unit);
    put(printer, "\n  ]\n}\n");
    weft__scene_flush(&printer->out);
    if (printer->out.error) note(printer, cannot_write(printer));
    return outcome(printer);
}

static weft_status prepare(struct printer *printer) {
    const size_t known = weft_world_modules(printer->world, NULL, 0);
    if (!array_reserve(printer->heap, &printer->modules, max_size(known, 1))) return WEFT_NO_MEMORY;
    weft_world_modules(printer->world, printer->modules.items, known);
    weft_node all = {0};
    for (size_t i = 0; i < known; i++)
        if (module_is_disabled(printer->modules.items[i]))
            all.terms[0] = (weft_term){printer->modules.items[i], WEFT_ACCESS_MAY_READ};
    printer->everyone = weft_family_get(printer->world, &all);
    if (!printer->everyone) return weft_last_status();
    list_resources(printer);
    survey(printer, WEFT_NO_UNIT);
    each_unit(printer, survey);
    if (printer->targets.count) {
        qsort(printer->targets.items, printer->targets.count, sizeof(struct target),
              compare_targets);
        each_unit(printer, number_target);
    }
    return outcome(printer);
}

/* To `path`, or else to `out`. */
static weft_status write_scene(weft_world *world, const char *call, const char *path, FILE *out) {
    weft_status status = scene_check_world(world, call);
    if (status == WEFT_OK && !path && !out)
        status = error_set(WEFT_INVALID, "%s: the file to write to is NULL", call);
    if (status != WEFT_OK) return weft__world_report(world);

    struct printer printer = {
        .sink = {print_saved_bytes}, .path = path, .world = world, .heap = weft__world_heap(world)};
    status = prepare(&printer);
    if (status == WEFT_OK)
        status =
            path ? weft__file_replace(path, print_scene, &printer) : print_scene(out, &printer);
    array_free(printer.heap, &printer.modules);
    array_free(printer.heap, &printer.state_values);
    array_free(printer.heap, &printer.targets);
    return status == WEFT_OK ? WEFT_OK : weft__world_report(world);
}

weft_status weft_json_save(weft_world *world, const char *path) {
    return write_scene(world, __func__, path, NULL);
}

weft_status weft_json_print(weft_world *world, FILE *out) {
    return write_scene(world, __func__, NULL, out);
}
