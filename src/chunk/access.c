/* Reading and writing through a chunk. */
#include "chunk/chunk_context.h"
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

/* A column that is optional and absent, or undeclared, or of a chunk that has no accesses. */
static __attribute__((noinline)) void *find_column(const weft_chunk *chunk,
                                                   const weft_module *module, bool writing) {
    const struct chunk_context *context =
        chunk_context(chunk, writing ? "weft_write" : "weft_read");
    if (!context) return NULL;
    if (!chunk_may(context, module, writing ? WRITES_ROWS : TOUCHES_ROWS))
        return weft__chunk_refuse(context, writing ? "writes" : "reads", module,
                                  writing ? WEFT_ACCESS_WRITE : WEFT_ACCESS_READ);
    if (writing && context->callback->role != ROLE_SYSTEM && module->ends)
        context->contexts->links_written = true;
    const struct table *table =
        context->callback->role == ROLE_SYSTEM ? NULL : table_of(chunk, context);
    if (!table) return NULL;
    const uint32_t row = (uint32_t)(uintptr_t)chunk->internal[CHUNK_ROW];
    return found_or_noticed(context, module, table_value(table, module, row));
}

static ALWAYS_INLINE void *column_of(const weft_chunk *chunk, const weft_module *module,
                                     bool writing) {
    if (UNLIKELY(!chunk || !chunk->internal[CHUNK_ACCESSES]))
        return find_column(chunk, module, writing);
    for (const struct access *access = chunk->internal[CHUNK_ACCESSES]; access->module; access++)
        if (access->module == module && (access->writable || !writing))
            return (char *)chunk->internal[CHUNK_MEMORY] + access->offset +
                   (uintptr_t)chunk->internal[CHUNK_ROW] * access->size;
    return find_column(chunk, module, writing);
}

const void *weft_read_raw(const weft_chunk *chunk, const weft_module *module) {
    return column_of(chunk, module, false);
}

void *weft_write_raw(weft_chunk *chunk, const weft_module *module) {
    return column_of(chunk, module, true);
}

const void *weft_look_up_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *module) {
    const struct chunk_context *context = chunk_context(chunk, "weft_look_up");
    if (!context) return NULL;
    if (!chunk_may(context, module, ACCESS(LOOK_UP)))
        return weft__chunk_refuse(context, "looks up", module, WEFT_ACCESS_LOOK_UP);
    void *value = store_value(context->contexts->store, unit, module);
    return value || context->callback->role == ROLE_SYSTEM
               ? value
               : found_or_noticed(context, module, value);
}

static void *resource_of(const struct chunk_context *context, const weft_module *module,
                         unsigned accesses, const char *verb, weft_access cure) {
    if (!context) return NULL;
    const struct use *use = uses_find(&context->callback->uses, module, accesses);
    if (use) return use->resource->value;
    if (!chunk_may(context, module, accesses))
        return weft__chunk_refuse(context, verb, module, cure);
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
    return context && directory_find(&context->contexts->store->directory, unit);
}

const char *weft_name_of(const weft_chunk *chunk, weft_unit unit) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    return context ? names_of(&context->contexts->store->names, unit) : NULL;
}

const char *weft_state_of(const weft_chunk *chunk, weft_unit unit) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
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
