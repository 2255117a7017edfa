#include "chunk/visit.h"

static const struct access no_accesses;

weft_chunk chunk_open(struct visit *visit, const struct tick *tick,
                      const struct listed_table *listed, size_t row, size_t count) {
    const uint64_t stamped_row = visit->workshop->store->everything.version << 32 | row;
    return (weft_chunk){
        .count = count,
        .units = table_units(listed->table, row),
        .first = listed->first + row,
        .dt = tick->dt,
        .time = tick->time,
        .frame = tick->frame,
        .context = visit->actor->context,
        .internal = {(void *)&no_accesses, listed->table, (void *)stamped_row, visit}};
}

bool chunk_is_stale(const weft_chunk *chunk) {
    const struct visit *visit = chunk->internal[CHUNK_VISIT];
    return (uintptr_t)chunk->internal[CHUNK_ROW] >> 32 !=
           (uint32_t)visit->workshop->store->everything.version;
}

static void name_actor(const struct actor *actor) {
    if (actor->role == ROLE_CALL)
        error_explain("%s", actor->name);
    else if (actor->role == ROLE_OBSERVER && !*actor->name)
        error_explain("an observer");
    else
        error_explain("%s " NAME, actor->role == ROLE_SYSTEM ? "system" : "observer", actor->name);
}

/* A mistake in a loop over rows is logged once a chunk, and on stderr once a thread. */
static void record_failure(const struct visit *visit) {
    struct lane *lane = visit->lane;
    const struct log *log = visit->workshop->log;
    if (!lane) {
        log_failure(log);
        return;
    }
    workshop_note_use(visit->workshop);
    const uint64_t position = (uint64_t)visit->actor->order << 32 | visit->ordinal;
    if (lane->status == WEFT_OK || position < lane->failed_at) {
        lane->status = weft_last_status();
        lane->failed_at = position;
        memcpy(lane->message, weft_last_error(), strlen(weft_last_error()) + 1);
    }
    const uint64_t digest = map_text_key(weft_last_error()) + (log->hear ? position : 0);
    if (digest != lane->logged) log_failure(log);
    lane->logged = digest;
}

void visit_fail(const struct visit *visit) {
    name_actor(visit->actor);
    record_failure(visit);
}

void *visit_refuse(const struct visit *visit, const char *verb, const weft_module *module,
                   weft_access cure) {
    const struct actor *actor = visit->actor;
    if (module && actor->role == ROLE_SYSTEM) {
        error_format(
            WEFT_UNDECLARED,
            "system " NAME " %s %.255s but does not declare it: add %s(%.255s) to its node type",
            actor->name, verb, module_name(module), access_macro(cure), module_name(module));
        record_failure(visit);
        return NULL;
    }
    if (module)
        error_format(WEFT_UNDECLARED,
                     "it %s %.255s, which only a system with %s may do: use a system", verb,
                     module_name(module), access_macro(cure));
    else
        module_check(module);
    visit_fail(visit);
    return NULL;
}

void *visit_missing(const char *call) {
    error_format(
        WEFT_INVALID,
        "%s: the chunk is NULL or blank: pass the one that the callback or weft_family_next gave",
        call);
    log_failure(NULL);
    return NULL;
}

void *visit_scratch(const struct visit *visit, size_t size, size_t align) {
    void *memory = NULL;
    workshop_note_use(visit->workshop);
    if (visit->lane)
        memory = arena_take(&visit->lane->scratch, &visit->workshop->stock, size, align);
    else
        error_format(WEFT_INVALID,
                     "there is no scratch memory, and so no neighbour search: use weft_run");
    if (!memory) visit_fail(visit);
    return memory;
}
