/* Reading values whose module may have changed since they were saved. */
#include "io/checkpoint/format.h"
#include "io/checkpoint/loader.h"

#include <weft/unit.h>

enum { SMALLEST_FIELD = 4 * sizeof(uint64_t), BUFFER_BYTES = 16384 };

const weft_module *weft__loader_find_module(struct reader *reader, const char *name) {
    const struct loader *loader = loader_of(reader);
    const weft_module *module =
        weft__map_find_named(&loader->listed, name, offsetof(weft_module, name));
    if (module) return module;
    const struct type *type = weft__types_find_name(&loader->world->store.types, name);
    return type && !type->is_state ? type->module : NULL;
}

/* No system need mention the hierarchy's two modules, and no load need list them. */
static const weft_module *find_or_built_in(struct reader *reader, const char *name) {
    const weft_module *module = weft__loader_find_module(reader, name);
    if (module) return module;
    if (strcmp(name, WEFT_TYPE(weft_parent)->name) == 0) return WEFT_TYPE(weft_parent);
    return strcmp(name, WEFT_TYPE(weft_disabled)->name) == 0 ? WEFT_TYPE(weft_disabled) : NULL;
}

weft_status weft__loader_list_modules(struct loader *loader, const weft_load_desc *desc) {
    if (!desc || !desc->count) return WEFT_OK;
    if (!desc->modules) return error_null("weft_load", "the array of modules");
    if (desc->count > WEFT_MAX_MODULES)
        return error_set(WEFT_LIMIT, "%zu modules are listed: the limit is %d", desc->count,
                         WEFT_MAX_MODULES);
    if (!weft__map_reserve(&loader->world->heap, &loader->listed, desc->count))
        return WEFT_NO_MEMORY;
    for (size_t i = 0; i < desc->count; i++) {
        const weft_module *module = desc->modules[i];
        const weft_status status = weft__types_check(&loader->world->store.types, module);
        if (status != WEFT_OK) return status;
        const weft_module *namesake = weft__loader_find_module(&loader->reader, module->name);
        if (namesake && namesake != module)
            return error_set(WEFT_DUPLICATE, "two of the listed modules are named %s: list one",
                             module->name);
        if (!namesake)
            weft__map_insert(&loader->listed, weft__map_text_key(module->name), (uintptr_t)module);
    }
    return WEFT_OK;
}

static void add_move(struct loader *loader, struct saved_module *saved, struct field_move move) {
    struct field_move *last =
        saved->move_count ? &loader->moves.items[loader->moves.count - 1] : NULL;
    if (last && last->from + last->size == move.from && last->to + last->size == move.to) {
        last->size += move.size;
    } else if (weft__reader_need(&loader->reader,
                                 array_make_room(&loader->world->heap, &loader->moves))) {
        array_push(&loader->moves, move);
        saved->move_count++;
    }
}

static void load_field(struct loader *loader, struct saved_module *saved, bool note_drops) {
    struct reader *reader = &loader->reader;
    struct text name;
    weft__read_name(reader, &name);
    const uint64_t kind = weft__read_number(reader);
    const uint64_t offset = weft__read_number(reader);
    const uint64_t size = weft__read_number(reader);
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
    else if (note_drops)
        weft__reader_notice(reader, "dropped field %s, which module %s no longer has", name.bytes,
                            saved->module->name);
}

static weft_status check_match(const struct saved_module *saved, const char *name, uint64_t extras,
                               bool had_fields) {
    const weft_module *module = saved->module;
    if (!module)
        return error_set(WEFT_NOT_FOUND,
                         "it has module %s, which the world does not know: list it in the "
                         "weft_load_desc, or call weft_world_learn",
                         name);
    if ((extras == SAVED_LIST) != (module->item != NULL))
        return error_set(WEFT_INVALID, "module %s was saved as %s list: change it back", name,
                         module->item ? "no" : "a");
    const bool had_extras = extras && !module->item;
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

struct saved_module weft__loader_read_module(struct reader *reader) {
    struct loader *loader = loader_of(reader);
    struct text name;
    struct saved_module saved = {.module = find_or_built_in(reader, weft__read_name(reader, &name)),
                                 .first_move = loader->moves.count};
    saved.size = weft__read_number(reader);
    const uint64_t extras = weft__read_number(reader);
    const size_t field_count = weft__read_count(reader, SMALLEST_FIELD);
    if (!weft__reader_expect(reader,
                             saved.size <= WEFT_MAX_MODULE_SIZE && field_count <= WEFT_MAX_FIELDS,
                             "a module is past the limits") ||
        !weft__reader_check(reader, check_match(&saved, name.bytes, extras, field_count > 0)) ||
        !saved.module ||
        !weft__reader_need(reader, weft__map_reserve(&loader->world->heap, &loader->noticed, 1)))
        return saved;

    const bool is_new = weft__map_count_up(&loader->noticed, (uintptr_t)saved.module) == 0;
    for (size_t i = 0; i < field_count && reader_ok(reader); i++)
        load_field(loader, &saved, is_new);
    if (!field_count && !extras && saved.size)
        add_move(loader, &saved, (struct field_move){0, 0, saved.size});
    return saved;
}

/* Whether the saved values are today's, byte for byte. Ids and raw bytes have no moves. */
static bool is_unchanged(const struct loader *loader, const struct saved_module *saved) {
    const weft_module *module = saved->module;
    if (saved->size != module->size) return false;
    if (saved->move_count == 0) return !module->fields && !module->save;
    return saved->move_count == 1 && loader->moves.items[saved->first_move].size == module->size;
}

/* NULL on failure. */
static const char *read_into_buffer(struct loader *loader, size_t size) {
    struct reader *reader = &loader->reader;
    const bool read =
        weft__reader_holds(reader, size, 1) &&
        weft__reader_need(reader, array_renew(&loader->world->heap, &loader->buffer, size + 1)) &&
        weft__read_bytes(reader, loader->buffer.items, size);
    return read ? loader->buffer.items : NULL;
}

static void read_converting(struct loader *loader, const struct saved_module *saved,
                            struct run run) {
    const size_t size = saved->module->size;
    const size_t at_once = divide_up(BUFFER_BYTES, max_size(saved->size, 1));
    for (size_t done = 0; done < run.count;) {
        const size_t count = min_size(run.count - done, at_once);
        const char *from = read_into_buffer(loader, count * saved->size);
        if (!from) return;
        for (size_t i = 0; size && i < count; i++) {
            char *to = run.bytes + (done + i) * size;
            value_reset(to, saved->module);
            for (size_t m = 0; m < saved->move_count; m++) {
                const struct field_move move = loader->moves.items[saved->first_move + m];
                copy_bytes(to + move.to, from + i * saved->size + move.from, move.size);
            }
        }
        done += count;
    }
}

static bool run_load_hook(struct loader *loader, const weft_module *module, void *value) {
    const size_t size = weft__read_number(&loader->reader);
    const char *extra = read_into_buffer(loader, size);
    if (!extra) return false;
    return module->load(value, extra, size) ||
           weft__reader_check(
               &loader->reader,
               error_set(WEFT_CORRUPT,
                         "the load hook of module %s refused a value: it is damaged, or "
                         "memory ran out",
                         module->name));
}

void weft__loader_read_values(struct reader *reader, const struct saved_module *saved,
                              const struct sequence *to) {
    struct loader *loader = loader_of(reader);
    const weft_module *module = saved->module;
    const bool unchanged = is_unchanged(loader, saved);
    EACH_RUN(run, to) {
        if (unchanged)
            weft__read_bytes(reader, run.bytes, run.count * module->size);
        else
            read_converting(loader, saved, run);
    }
    if (!module->load) return;
    size_t loaded = 0;
    EACH_RUN(run, to) {
        for (size_t i = 0; i < run.count && reader_ok(reader); i++)
            loaded += run_load_hook(loader, module, run.bytes + i * module->size);
    }
    if (!reader_ok(reader)) weft__sequence_destroy(to, loaded);
}
