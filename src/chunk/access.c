/* Reading and writing through a chunk. */
#include "chunk/chunk_context.h"
#include "chunk/reach.h"
#include "storage/marks.h"
#include "types/notices.h"
#include "types/state.h"

#include <weft/messages.h>
#include <weft/states.h>

/* NULL if it has no rows, or is stale. */
static const struct table *table_of(const weft_chunk *chunk, const struct chunk_context *context) {
    if (context->callback->role == ROLE_SYSTEM) return context->table;
    if (!weft__chunk_is_stale(chunk))
        return context->contexts->store->tables
            .items[(uint32_t)(uintptr_t)chunk->internal[CHUNK_MEMORY]];
    weft__error_format(WEFT_BUSY,
                       "the chunk is used after a structural change: use weft_run and commands");
    weft__chunk_fail(context);
    return NULL;
}

/* Gives `found`. If NULL, the module may be a second one of its name, which gets a notice. */
static void *found_or_noticed(const struct chunk_context *context, const weft_module *module,
                              void *found) {
    if (!found) weft__notice_twin(&context->contexts->store->types, module, BY_CHUNK);
    return found;
}

/* NULL if the chunk lacks it. */
static const struct access *access_of(const weft_chunk *chunk, const weft_module *module) {
    const struct access *access = chunk->internal[CHUNK_ACCESSES];
    while (access && access->module && access->module != module) access++;
    return access && access->module ? access : NULL;
}

static ALWAYS_INLINE char *cells_of(const weft_chunk *chunk, const struct access *access) {
    return (char *)chunk->internal[CHUNK_MEMORY] + access->offset +
           (uintptr_t)chunk->internal[CHUNK_ROW] * access->size;
}

/* With every check. NULL if it is optional and absent, or undeclared. */
static char *find_column(const weft_chunk *chunk, const weft_module *module, bool writing) {
    const struct chunk_context *context =
        chunk_context(chunk, writing ? "weft_write" : "weft_read");
    if (!context) return NULL;
    if (!chunk_may(context, module, writing ? WRITES_ROWS : TOUCHES_ROWS))
        return weft__chunk_refuse(context, writing ? "writes" : "reads", module,
                                  writing ? WEFT_ACCESS_WRITE : WEFT_ACCESS_READ);
    if (context->callback->role == ROLE_SYSTEM) {
        const struct access *access = access_of(chunk, module);
        return access ? cells_of(chunk, access) : NULL;
    }
    if (writing && module->ends) context->contexts->links_written = true;
    if (writing) store_note_write(context->contexts->store, module);
    const struct table *table = table_of(chunk, context);
    if (!table) return NULL;
    const uint32_t row = (uint32_t)(uintptr_t)chunk->internal[CHUNK_ROW];
    return found_or_noticed(context, module, table_value(table, module, row));
}

/* For WEFT_WHEN_CHANGED. */
static void mark_written(const weft_chunk *chunk, const weft_module *module, size_t first,
                         size_t count) {
    const struct chunk_context *context = chunk->internal[CHUNK_CONTEXT];
    const struct store *store = context->contexts->store;
    if (!store->watched || !chunk->units) return;
    const size_t run = context->gathered ? 1 : count;
    for (size_t i = first; i < first + count; i += run) {
        const struct place place = directory_find(&store->directory, chunk->units[i])->place;
        const struct table *table = store_table_at(store, place);
        weft__marks_write(table, table_column(table, module)->type, place.row, run);
    }
}

static __attribute__((noinline)) void *slow_column(const weft_chunk *chunk,
                                                   const weft_module *module, bool writing) {
    char *column = find_column(chunk, module, writing);
    if (column && writing) mark_written(chunk, module, 0, chunk->count);
    return column;
}

static ALWAYS_INLINE void *column_of(const weft_chunk *chunk, const weft_module *module,
                                     bool writing) {
    if (UNLIKELY(!chunk || !chunk->internal[CHUNK_ACCESSES]))
        return slow_column(chunk, module, writing);
    for (const struct access *access = chunk->internal[CHUNK_ACCESSES]; access->module; access++)
        if (access->module == module && (access->writable || !writing))
            return cells_of(chunk, access);
    return slow_column(chunk, module, writing);
}

const void *weft_read_raw(const weft_chunk *chunk, const weft_module *module) {
    return column_of(chunk, module, false);
}

void *weft_write_raw(weft_chunk *chunk, const weft_module *module) {
    return column_of(chunk, module, true);
}

void *weft_write_row_raw(weft_chunk *chunk, size_t row, const weft_module *module) {
    const struct access *access = chunk ? access_of(chunk, module) : NULL;
    if (access && access->writable && row < chunk->count)
        return cells_of(chunk, access) + row * access->size;
    char *column = find_column(chunk, module, true);
    if (!column) return NULL;
    if (row >= chunk->count) {
        weft__error_format(WEFT_INVALID,
                           "it writes row %zu of %s, and the chunk has %zu: count them from 0", row,
                           module->name, chunk->count);
        weft__chunk_fail(chunk->internal[CHUNK_CONTEXT]);
        return NULL;
    }
    mark_written(chunk, module, row, 1);
    return column + row * module->size;
}

bool weft_list_resize(weft_chunk *chunk, const weft_module *module, void *list, size_t count) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (!context) return false;
    if (!chunk_may(context, module, WRITES_ROWS | ACCESS(WRITE_RESOURCE)))
        return weft__chunk_refuse(context, "resizes", module, WEFT_ACCESS_WRITE);
    struct thread_contexts *contexts = context->contexts;
    const size_t thread = context->thread ? (size_t)(context->thread - contexts->items) : 0;
    if (!list)
        (void)error_null(__func__, "the list");
    else if (!module->item)
        weft__error_format(WEFT_INVALID,
                           "it resizes %.255s, which is no list: define it with WEFT_LIST",
                           weft__module_name(module));
    else if (weft__list_resize(&contexts->store->lists, thread, module, list, count))
        return true;
    weft__chunk_fail(context);
    return false;
}

static __attribute__((noinline)) const void *look_up_fully(const weft_chunk *chunk, weft_unit unit,
                                                           const weft_module *module) {
    const struct chunk_context *context = chunk_context(chunk, "weft_look_up");
    if (!context) return NULL;
    if (!chunk_may(context, module, ACCESS(LOOK_UP)))
        return weft__chunk_refuse(context, "looks up", module, WEFT_ACCESS_LOOK_UP);
    if (chunk_is_confined(context)) return weft__reach_value(chunk, unit, module);
    void *value = store_value(context->contexts->store, unit, module);
    return value || context->callback->role == ROLE_SYSTEM
               ? value
               : found_or_noticed(context, module, value);
}

const void *weft_look_up_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *module) {
    const struct chunk_context *context = chunk ? chunk->internal[CHUNK_CONTEXT] : NULL;
    const void *value = context && !context->contexts->store->regions &&
                                uses_find(&context->callback->uses, module, ACCESS(LOOK_UP))
                            ? store_value_quickly(context->contexts->store, unit, module)
                            : NULL;
    return UNLIKELY(!value) ? look_up_fully(chunk, unit, module) : value;
}

void weft_look_up_many(const weft_chunk *chunk, const weft_unit *units, size_t count,
                       const weft_module *module, const void **out) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context && count && (!units || !out)) {
        (void)error_null(__func__, units ? "the array of results" : "the array of units");
        weft__chunk_fail(context);
    } else if (context && !chunk_may(context, module, ACCESS(LOOK_UP))) {
        weft__chunk_refuse(context, "looks up", module, WEFT_ACCESS_LOOK_UP);
    } else if (context && chunk_is_confined(context)) {
        for (size_t i = 0; i < count; i++) out[i] = weft__reach_value(chunk, units[i], module);
        return;
    } else if (context) {
        const bool all = weft__store_values(context->contexts->store, units, count, module, out);
        if (!all && context->callback->role != ROLE_SYSTEM) found_or_noticed(context, module, NULL);
        return;
    }
    for (size_t i = 0; out && i < count; i++) out[i] = NULL;
}

static void *resource_of(const struct chunk_context *context, const weft_module *module,
                         unsigned accesses, const char *verb, weft_access cure) {
    if (!context) return NULL;
    const struct use *use = uses_find(&context->callback->uses, module, accesses);
    if (use) return use->resource->value;
    if (!chunk_may(context, module, accesses))
        return weft__chunk_refuse(context, verb, module, cure);
    if (chunk_is_confined(context) && module->size && cure == WEFT_ACCESS_WRITE_RESOURCE) {
        weft__error_format(WEFT_INVALID,
                           "it writes resource %.255s, which with regions would change on one rank "
                           "alone: send a message to WEFT_EVERYONE, or reduce in a system",
                           weft__module_name(module));
        weft__chunk_fail(context);
        return NULL;
    }
    struct resource *resource = resources_find(&context->contexts->store->resources, module);
    if (resource) resource->unread_in = 0;
    return found_or_noticed(context, module, resource && resource->held ? resource->value : NULL);
}

const void *weft_read_resource_raw(const weft_chunk *chunk, const weft_module *module) {
    return resource_of(chunk_context(chunk, "weft_read_resource"), module,
                       ACCESS(READ_RESOURCE) | CHANGES_RESOURCE, "reads resource",
                       WEFT_ACCESS_READ_RESOURCE);
}

void *weft_write_resource_raw(weft_chunk *chunk, const weft_module *module) {
    return resource_of(chunk_context(chunk, "weft_write_resource"), module, CHANGES_RESOURCE,
                       "writes resource", WEFT_ACCESS_WRITE_RESOURCE);
}

void *weft_partial_raw(weft_chunk *chunk, const weft_module *module) {
    const struct chunk_context *context = chunk_context(chunk, "weft_partial");
    if (!context) return NULL;
    const struct callback *callback = context->callback;
    const struct use *use = uses_find(&callback->uses, module, REDUCES);
    if (!use) return weft__chunk_refuse(context, "reduces", module, WEFT_ACCESS_REDUCE);
    return callback->shares[use - callback->uses.items].bytes + context->share * module->size;
}

const void *weft_inbox_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *type,
                           size_t *count) {
    size_t unwanted;
    if (!count) count = &unwanted;
    *count = 0;
    const struct chunk_context *context = chunk_context(chunk, "weft_inbox");
    if (!context) return NULL;
    const struct callback *callback = context->callback;
    const struct use *use = uses_find(&callback->uses, type, ACCESS(RECEIVE));
    if (!use)
        return weft__chunk_refuse(context, "reads messages of type", type, WEFT_ACCESS_RECEIVE);
    if (chunk_is_confined(context) && unit != WEFT_EVERYONE &&
        !weft__reach_row(chunk, "weft_inbox", unit))
        return NULL;
    const struct mailbox *mailbox = callback->mailboxes[use - callback->uses.items];
    return mailbox ? weft__mailbox_inbox(mailbox, unit, count) : NULL;
}

size_t weft_inbox_count_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *type) {
    size_t count;
    weft_inbox_raw(chunk, unit, type, &count);
    return count;
}

bool weft_chunk_has(const weft_chunk *chunk, const weft_module *module) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context && !module && weft__module_check(module) != WEFT_OK) weft__chunk_fail(context);
    const struct table *table = context ? table_of(chunk, context) : NULL;
    if (!table || table_column(table, module)) return table != NULL;
    weft__notice_twin(&context->contexts->store->types, module, BY_CHUNK);
    return false;
}

bool weft_exists(const weft_chunk *chunk, weft_unit unit) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context && chunk_is_confined(context))
        return weft__reach_unit(chunk, __func__, unit, &(struct place){0});
    return context && directory_find(&context->contexts->store->directory, unit);
}

const char *weft_name_of(const weft_chunk *chunk, weft_unit unit) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context && chunk_is_confined(context) &&
        !weft__reach_unit(chunk, __func__, unit, &(struct place){0}))
        return NULL;
    return context ? names_of(&context->contexts->store->names, unit) : NULL;
}

const char *weft_state_of(const weft_chunk *chunk, weft_unit unit) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context && chunk_is_confined(context)) return state_name(weft__reach_state(chunk, unit));
    const struct table *table = context ? store_table_of(context->contexts->store, unit) : NULL;
    return table ? state_name(table->state) : NULL;
}

void *weft_scratch(weft_chunk *chunk, size_t size) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    return context ? weft__chunk_scratch(context, size, CACHE_LINE) : NULL;
}

void weft_fail(weft_chunk *chunk, const char *message) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (!context) return;
    weft__error_format(WEFT_FAILED, "%s", message ? message : "it called weft_fail");
    weft__chunk_fail(context);
}
