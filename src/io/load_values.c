#include "io/load_values.h"

#include "io/checkpoint.h"

enum { SMALLEST_FIELD = 4 * sizeof(uint64_t) };

const weft_module *weft__loader_find_module(const struct loader *loader, const char *name) {
    const weft_module *module =
        weft__map_find_named(&loader->listed, name, offsetof(weft_module, name));
    if (module) return module;
    const struct type *type = weft__types_find_name(&loader->world->store.types, name);
    return type && !type->state ? type->module : NULL;
}

weft_status weft__loader_list_modules(struct loader *loader, const weft_load_desc *desc) {
    if (!desc || !desc->count) return WEFT_OK;
    if (!desc->modules) return error_null("weft_load", "the array of modules");
    if (desc->count > WEFT_MAX_MODULES)
        return error_set(WEFT_LIMIT, "%zu modules are listed: the limit is %d", desc->count,
                         WEFT_MAX_MODULES);
    if (!weft__map_reserve(&loader->snapshot->heap, &loader->listed, desc->count))
        return WEFT_NO_MEMORY;
    for (size_t i = 0; i < desc->count; i++) {
        const weft_module *module = desc->modules[i];
        const weft_status status = weft__types_check(&loader->world->store.types, module);
        if (status != WEFT_OK) return status;
        const weft_module *namesake = weft__loader_find_module(loader, module->name);
        if (namesake && namesake != module)
            return error_set(WEFT_DUPLICATE, "two of the listed modules are named %s: list one",
                             module->name);
        if (!namesake)
            weft__map_insert(&loader->listed, weft__map_text_key(module->name), (uintptr_t)module);
    }
    return WEFT_OK;
}

void weft__loader_free(struct loader *loader) {
    struct heap *heap = &loader->snapshot->heap;
    weft__map_free(heap, &loader->listed);
    weft__map_free(heap, &loader->noticed);
    array_free(heap, &loader->dropped);
    array_free(heap, &loader->moves);
    array_free(heap, &loader->columns);
}

static void add_move(struct loader *loader, struct saved_module *saved, struct field_move move) {
    struct field_move *last =
        saved->move_count ? &loader->moves.items[loader->moves.count - 1] : NULL;
    if (last && last->from + last->size == move.from && last->to + last->size == move.to) {
        last->size += move.size;
    } else if (weft__reader_need(&loader->reader,
                                 array_make_room(&loader->snapshot->heap, &loader->moves))) {
        array_push(&loader->moves, move);
        saved->move_count++;
    }
}

static void load_field(struct loader *loader, struct saved_module *saved, bool note_drops) {
    struct reader *reader = &loader->reader;
    struct text name;
    weft__read_name(reader, &name);
    const uint64_t kind = weft__read_number(reader), offset = weft__read_number(reader),
                   size = weft__read_number(reader);
    if (!weft__reader_expect(reader, size <= saved->size && offset <= saved->size - size,
                             "a field lies outside its module"))
        return;

    const weft_field *field = saved->module->fields;
    while (field->name && strcmp(field->name, name.bytes) != 0) field++;
    if (field->name && (field->kind != kind || field->size != size))
        weft__reader_check(reader,
                           error_set(WEFT_INVALID,
                                     "field %s of module %s has changed its kind or size: give "
                                     "it a new name, or change it back",
                                     field->name, saved->module->name));
    else if (field->name)
        add_move(loader, saved, (struct field_move){offset, field->offset, size});
    else if (note_drops &&
             weft__reader_need(reader, array_make_room(&loader->snapshot->heap, &loader->dropped)))
        array_push(&loader->dropped, ((struct dropped_field){saved->module, name}));
}

static weft_status check_match(const struct saved_module *saved, const char *name, bool had_extras,
                               bool had_fields) {
    const weft_module *module = saved->module;
    if (!module)
        return error_set(
            WEFT_NOT_FOUND,
            "it has module %s, which the world does not know: list it in the weft_load_desc", name);
    if (had_extras != (module->load != NULL))
        return error_set(WEFT_INVALID, "module %s was saved %s save and load hooks: change it back",
                         name, had_extras ? "with" : "without");
    if (had_fields != (module->fields && module->fields->name))
        return error_set(WEFT_INVALID, "module %s was saved %s fields: change it back", name,
                         had_fields ? "with" : "without");
    if (!had_fields && !had_extras && saved->size != module->size)
        return error_set(
            WEFT_INVALID,
            "module %s had %zu bytes and now has %zu: only a module with fields can change", name,
            saved->size, module->size);
    return module_check_savable(module);
}

struct saved_module weft__load_module(struct loader *loader) {
    struct reader *reader = &loader->reader;
    struct text name;
    struct saved_module saved = {
        .module = weft__loader_find_module(loader, weft__read_name(reader, &name)),
        .first_move = loader->moves.count};
    saved.size = weft__read_number(reader);
    const bool had_extras = weft__read_number(reader);
    const size_t field_count = weft__read_count(reader, SMALLEST_FIELD);
    if (!weft__reader_expect(reader,
                             saved.size <= WEFT_MAX_MODULE_SIZE && field_count <= WEFT_MAX_FIELDS,
                             "a module is past the limits") ||
        !weft__reader_check(reader, check_match(&saved, name.bytes, had_extras, field_count > 0)) ||
        !saved.module ||
        !weft__reader_need(reader, weft__map_reserve(&loader->snapshot->heap, &loader->noticed, 1)))
        return saved;

    const bool is_new = weft__map_count_up(&loader->noticed, (uintptr_t)saved.module) == 0;
    for (size_t i = 0; i < field_count && reader_ok(reader); i++)
        load_field(loader, &saved, is_new);
    if (!field_count && !had_extras && saved.size)
        add_move(loader, &saved, (struct field_move){0, 0, saved.size});
    return saved;
}

static void convert(const struct loader *loader, const struct saved_module *saved, const char *from,
                    const struct batch *batch) {
    const size_t size = saved->module->size;
    const struct field_move *moves =
        saved->move_count ? loader->moves.items + saved->first_move : NULL;
    if (saved->move_count == 1 && moves->size == size && saved->size == size) {
        memcpy(batch->bytes, from, batch->count * size);
        return;
    }
    for (size_t i = 0; size && i < batch->count; i++, from += saved->size) {
        value_reset(batch->bytes + i * size, saved->module);
        for (size_t m = 0; m < saved->move_count; m++)
            copy_bytes(batch->bytes + i * size + moves[m].to, from + moves[m].from, moves[m].size);
    }
}

void weft__load_values(struct loader *loader, const struct saved_module *saved, size_t count) {
    struct reader *reader = &loader->reader;
    const weft_module *module = saved->module;
    const char *bytes = weft__read_bytes(reader, count, saved->size);
    struct batch *batch = bytes ? weft__snapshot_add_batch(loader->snapshot, module, count) : NULL;
    if (!weft__reader_need(reader, batch != NULL) || !batch) return;
    convert(loader, saved, bytes, batch);

    for (; module->load && batch->owned < count; batch->owned++) {
        const size_t size = weft__read_number(reader);
        const char *extra = weft__read_bytes(reader, size, 1);
        if (!extra) return;
        if (module->load(batch->bytes + batch->owned * module->size, extra, size)) continue;
        weft__reader_check(
            reader,
            error_set(
                WEFT_CORRUPT,
                "the load hook of module %s refused a value: it is damaged, or memory ran out",
                module->name));
        return;
    }
}
