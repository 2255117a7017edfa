/* weft export: a checkpoint as the source of an export. */
#include "io/command/command.h"
#include "io/command/units.h"
#include "io/data/source.h"

struct file_source {
    struct unit_source source;
    const struct outline *outline;
    saved_units units;
    size_t next;
    ARRAY(bool) selected; /* for each table */
    ARRAY(const weft_module *) modules;
    ARRAY(bool) optional;
};

static struct file_source *file_source_of(struct unit_source *source) {
    return CONTAINER_OF(source, struct file_source, source);
}

static const char *value_of(const struct outline *outline, const struct saved_unit *unit,
                            const weft_module *module) {
    const struct saved_values *column = weft__saved_column(outline, unit->table, module->name);
    return column ? value_at(column, unit->row) : NULL;
}

static void rewind_units(struct unit_source *source) {
    file_source_of(source)->next = 0;
}

static void next_units(struct unit_source *source, const weft_module *const *modules, size_t count,
                       struct unit_batch *batch) {
    struct file_source *from = file_source_of(source);
    for (batch->count = 0; batch->count < batch->capacity && from->next < from->units.count;) {
        const struct saved_unit *unit = &from->units.items[from->next++];
        if (!from->selected.items[unit->table]) continue;
        for (size_t m = 0; m < count; m++)
            batch->values[m * batch->capacity + batch->count] =
                value_of(from->outline, unit, modules[m]);
        batch->units[batch->count++] = unit->id;
    }
}

static const char *find_value(struct unit_source *source, weft_unit id, const weft_module *module) {
    const struct file_source *from = file_source_of(source);
    const struct saved_unit *unit = weft__saved_units_find(&from->units, id);
    return unit ? value_of(from->outline, unit, module) : NULL;
}

/* A checkpoint does not say which modules are links, but their first fields show it. */
static bool has_two_ends(const weft_module *module) {
    size_t size = 0;
    for (const weft_field *field = module->fields;
         field->name && field->kind == WEFT_KIND_UNIT && field->offset == size; field++)
        size += field->size;
    return size == 2 * sizeof(weft_unit);
}

static bool lacks_fields(const struct described *type) {
    return type->module.size && !type->field_count;
}

static void add_module(struct file_source *from, const struct described *type, bool optional) {
    for (size_t i = 0; i < from->modules.count; i++)
        if (from->modules.items[i] == &type->module) return;
    array_push(&from->modules, &type->module);
    array_push(&from->optional, optional);
}

static weft_status select_by(struct file_source *from, const char *name) {
    const struct outline *outline = from->outline;
    const struct described *type = weft__outline_module(outline, span_of(name));
    if (!type || !type->units)
        return error_set(WEFT_NOT_FOUND,
                         "no unit has a module " NAME
                         ": `weft info` lists them. A mesh is exported alone",
                         name);
    if (type->is_list)
        return error_set(WEFT_INVALID, "module " NAME " is a list, and lists are not exported",
                         name);
    if (lacks_fields(type))
        return error_set(WEFT_INVALID,
                         "module " NAME " has no fields to export: give it .fields, and save again",
                         name);
    add_module(from, type, false);
    if (!from->source.link && has_two_ends(&type->module)) from->source.link = &type->module;
    for (size_t t = 0; t < outline->tables.count; t++)
        from->selected.items[t] &= weft__saved_column(outline, t, name) != NULL;
    return WEFT_OK;
}

static weft_status export_units(struct file_source *from, const char *path,
                                const char *const *names, size_t count) {
    const struct outline *outline = from->outline;
    if (!weft__saved_units_list(outline, &from->units) ||
        !array_renew(outline->heap, &from->selected, outline->tables.count) ||
        !array_reserve(outline->heap, &from->modules, outline->modules.count) ||
        !array_reserve(outline->heap, &from->optional, outline->modules.count))
        return WEFT_NO_MEMORY;
    for (size_t t = 0; t < outline->tables.count; t++) from->selected.items[t] = true;
    for (size_t i = 0; i < count; i++) {
        const weft_status status = select_by(from, names[i]);
        if (status != WEFT_OK) return status;
    }
    for (size_t i = 0; !count && i < outline->modules.count; i++) {
        const struct described *type = outline->modules.items[i];
        if (type->units && !lacks_fields(type))
            add_module(from, type, type->units < outline->unit_count);
    }
    for (size_t t = 0; t < outline->tables.count; t++)
        if (from->selected.items[t]) from->source.count += outline->tables.items[t].rows;
    from->source.module_count = from->modules.count;
    from->source.modules = from->modules.items;
    from->source.optional = from->optional.items;
    return weft__export_units(&from->source, path);
}

/* The one that is named, or for a .vti file the only one. NULL: none is meant. */
static const struct saved_mesh *mesh_meant(const struct outline *outline, const char *path,
                                           const char *const *names, size_t count) {
    if (!count && outline->meshes.count == 1 && path_ends_with(path, ".vti"))
        return outline->meshes.items;
    for (size_t i = 0; count == 1 && i < outline->meshes.count; i++)
        if (strcmp(outline->meshes.items[i].values.type->module.name, names[0]) == 0)
            return &outline->meshes.items[i];
    return NULL;
}

weft_status weft__command_export(const struct outline *outline, const char *path,
                                 const char *const *names, size_t count) {
    const struct saved_mesh *mesh = mesh_meant(outline, path, names, count);
    if (mesh) {
        const struct mesh_source source = {outline->heap,
                                           &mesh->values.type->module,
                                           {mesh->nodes[0], mesh->nodes[1], mesh->nodes[2]},
                                           mesh->values.bytes,
                                           outline->space,
                                           outline->frame,
                                           outline->time};
        return weft__export_mesh(&source, path);
    }
    if (path_ends_with(path, ".vti"))
        return error_set(WEFT_NOT_FOUND,
                         "a .vti file is of one mesh: name one that `weft info` lists");

    struct file_source from = {.source = {.heap = outline->heap,
                                          .space = outline->space,
                                          .frame = outline->frame,
                                          .time = outline->time,
                                          .rewind = rewind_units,
                                          .next = next_units,
                                          .find = find_value},
                               .outline = outline};
    const weft_status status = export_units(&from, path, names, count);
    array_free(outline->heap, &from.units);
    array_free(outline->heap, &from.selected);
    array_free(outline->heap, &from.modules);
    array_free(outline->heap, &from.optional);
    return status;
}
