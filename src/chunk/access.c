/* Reading and writing through a chunk. */
#include "chunk/visit.h"
#include "storage/state.h"

#include <weft/messages.h>
#include <weft/states.h>

/* NULL if it has no rows, or is stale. */
static const struct table *table_of(const weft_chunk *chunk, const struct visit *visit) {
    if (visit->actor->role == ROLE_SYSTEM) return visit->table;
    if (!chunk_is_stale(chunk)) return chunk->internal[CHUNK_MEMORY];
    error_format(WEFT_BUSY,
                 "the chunk is used after a structural change: use weft_run and commands");
    visit_fail(visit);
    return NULL;
}

/* A column that is optional and absent, or undeclared, or of a chunk that has no accesses. */
static __attribute__((noinline)) void *find_column(const weft_chunk *chunk,
                                                   const weft_module *module, bool writing) {
    const struct visit *visit = chunk_visit(chunk, writing ? "weft_write" : "weft_read");
    if (!visit) return NULL;
    if (!visit_may(visit, module, writing ? WRITES_ROWS : TOUCHES_ROWS))
        return visit_refuse(visit, writing ? "writes" : "reads", module,
                            writing ? WEFT_ACCESS_WRITE : WEFT_ACCESS_READ);
    const struct table *table = visit->actor->role == ROLE_SYSTEM ? NULL : table_of(chunk, visit);
    return table ? table_value(table, module, (uint32_t)(uintptr_t)chunk->internal[CHUNK_ROW])
                 : NULL;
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
    const struct visit *visit = chunk_visit(chunk, "weft_look_up");
    if (!visit) return NULL;
    if (!visit_may(visit, module, ACCESS(LOOK_UP)))
        return visit_refuse(visit, "looks up", module, WEFT_ACCESS_LOOK_UP);
    return store_value(visit->workshop->store, unit, module);
}

static void *resource_of(const struct visit *visit, const weft_module *module, unsigned accesses,
                         const char *verb, weft_access cure) {
    if (!visit) return NULL;
    const struct use *use = uses_find(&visit->actor->uses, module, accesses);
    if (use) return use->type->resource;
    if (!visit_may(visit, module, accesses)) return visit_refuse(visit, verb, module, cure);
    return resource_find(&visit->workshop->store->types, module);
}

const void *weft_read_resource_raw(const weft_chunk *chunk, const weft_module *module) {
    return resource_of(chunk_visit(chunk, "weft_read_resource"), module,
                       ACCESS(READ_RESOURCE) | CHANGES_RESOURCE, "reads resource",
                       WEFT_ACCESS_READ_RESOURCE);
}

void *weft_write_resource_raw(weft_chunk *chunk, const weft_module *module) {
    return resource_of(chunk_visit(chunk, "weft_write_resource"), module, CHANGES_RESOURCE,
                       "writes resource", WEFT_ACCESS_WRITE_RESOURCE);
}

void *weft_partial_raw(weft_chunk *chunk, const weft_module *module) {
    const struct visit *visit = chunk_visit(chunk, "weft_partial");
    if (!visit) return NULL;
    const struct actor *actor = visit->actor;
    const struct use *use = uses_find(&actor->uses, module, ACCESS(REDUCE));
    if (!use) return visit_refuse(visit, "reduces", module, WEFT_ACCESS_REDUCE);
    return actor->shares[use - actor->uses.items].bytes + visit->ordinal * module->size;
}

const void *weft_inbox_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *type,
                           size_t *count) {
    size_t unwanted;
    if (!count) count = &unwanted;
    *count = 0;
    const struct visit *visit = chunk_visit(chunk, "weft_inbox");
    if (!visit) return NULL;
    const struct actor *actor = visit->actor;
    const struct use *use = uses_find(&actor->uses, type, ACCESS(RECEIVE));
    if (!use) return visit_refuse(visit, "reads messages of type", type, WEFT_ACCESS_RECEIVE);
    const struct mailbox *mailbox = actor->mailboxes[use - actor->uses.items];
    return mailbox ? mailbox_inbox(mailbox, unit, count) : NULL;
}

size_t weft_inbox_count_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *type) {
    size_t count;
    weft_inbox_raw(chunk, unit, type, &count);
    return count;
}

bool weft_chunk_has(const weft_chunk *chunk, const weft_module *module) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    if (visit && !module && module_check(module) != WEFT_OK) visit_fail(visit);
    const struct table *table = visit ? table_of(chunk, visit) : NULL;
    return table && table_column(table, module);
}

bool weft_exists(const weft_chunk *chunk, weft_unit unit) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    return visit && directory_find(&visit->workshop->store->directory, unit);
}

const char *weft_name_of(const weft_chunk *chunk, weft_unit unit) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    return visit ? names_of(&visit->workshop->store->names, unit) : NULL;
}

const char *weft_state_of(const weft_chunk *chunk, weft_unit unit) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    const struct table *table = visit ? store_table_of(visit->workshop->store, unit) : NULL;
    return table ? state_name(table->state) : NULL;
}

void *weft_scratch(weft_chunk *chunk, size_t size) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    return visit ? visit_scratch(visit, size, CACHE_LINE) : NULL;
}

void weft_fail(weft_chunk *chunk, const char *message) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    if (!visit) return;
    error_format(WEFT_FAILED, "%s", message ? message : "it called weft_fail");
    visit_fail(visit);
}
