#include "chunk/chunk_context.h"

weft_chunk weft__chunk_open(struct chunk_context *context, const struct frame_time *now,
                            const struct listed_table *listed, size_t row, size_t count) {
    ASSERT(table_run(listed->table, row, row + count) == count);
    const uint64_t stamped_row = context->contexts->store->everything->version << 32 | row;
    return (weft_chunk){
        .count = count,
        .units = table_units(listed->table, row),
        .first = listed->first + row,
        .dt = now->dt,
        .time = now->time,
        .frame = now->frame,
        .context = context->callback->context,
        .internal = {NULL, (void *)(uintptr_t)listed->table->index, (void *)stamped_row, context}};
}

bool weft__chunk_is_stale(const weft_chunk *chunk) {
    const struct chunk_context *context = chunk->internal[CHUNK_CONTEXT];
    return (uintptr_t)chunk->internal[CHUNK_ROW] >> 32 !=
           (uint32_t)context->contexts->store->everything->version;
}

static void name_callback(const struct callback *callback) {
    if (callback->role == ROLE_CALL)
        weft__error_explain("%s", callback->name);
    else if (callback->role == ROLE_OBSERVER && !*callback->name)
        weft__error_explain("an observer");
    else
        weft__error_explain("%s " NAME, callback->role == ROLE_SYSTEM ? "system" : "observer",
                            callback->name);
}

/* A mistake in a loop over rows is logged once a chunk, and on stderr once a thread. */
static void record_failure(const struct chunk_context *context) {
    struct thread_context *thread = context->thread;
    const struct log *log = context->contexts->log;
    if (!thread) {
        weft__log_failure(log);
        return;
    }
    contexts_note_use(context->contexts, thread);
    const uint64_t position = chunk_position(context);
    if (thread->status == WEFT_OK || position < thread->failed_at) {
        thread->status = weft_last_status();
        thread->failed_at = position;
        memcpy(thread->message, weft_last_error(), strlen(weft_last_error()) + 1);
    }
    const uint64_t digest = weft__map_text_key(weft_last_error()) + (log->listener ? position : 0);
    if (digest != thread->logged) weft__log_failure(log);
    thread->logged = digest;
}

void weft__chunk_fail(const struct chunk_context *context) {
    name_callback(context->callback);
    record_failure(context);
}

void *weft__chunk_refuse(const struct chunk_context *context, const char *verb,
                         const weft_module *module, weft_access cure) {
    const struct callback *callback = context->callback;
    if (module && callback->role == ROLE_SYSTEM) {
        if (callback->uses.accesses & ACCESS(PAIRS)) /* its rows are not units */
            cure = cure == WEFT_ACCESS_READ    ? WEFT_ACCESS_READ_ENDS
                   : cure == WEFT_ACCESS_WRITE ? WEFT_ACCESS_ADD_TO_ENDS
                                               : cure;
        weft__error_format(WEFT_UNDECLARED,
                           "system " NAME
                           " %s %.255s but does not declare it: add %s(%.255s) to its node type",
                           callback->name, verb, weft__module_name(module),
                           weft__access_macro(cure), weft__module_name(module));
        record_failure(context);
        return NULL;
    }
    if (module)
        weft__error_format(WEFT_UNDECLARED,
                           "it %s %.255s, which only a system with %s may do: use a system", verb,
                           weft__module_name(module), weft__access_macro(cure));
    else
        weft__module_check(module);
    weft__chunk_fail(context);
    return NULL;
}

void weft__chunk_missing(const char *call) {
    weft__error_format(
        WEFT_INVALID,
        "%s: the chunk is NULL or blank: pass the one that the callback or weft_family_next gave",
        call);
    weft__log_failure(NULL);
}

void *weft__chunk_scratch(const struct chunk_context *context, size_t size, size_t align) {
    void *memory = NULL;
    if (context->thread) {
        contexts_note_use(context->contexts, context->thread);
        memory = arena_take(&context->thread->scratch, &context->contexts->pages, size, align);
    } else {
        weft__error_format(WEFT_INVALID,
                           "there is no scratch memory, and so no neighbour search: use weft_run");
    }
    if (!memory) weft__chunk_fail(context);
    return memory;
}
