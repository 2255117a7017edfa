/* Recording commands and messages through a chunk. */
#include "chunk/record.h"

#include "commands/post.h"

#include <weft/commands.h>
#include <weft/messages.h>
#include <weft/states.h>

/* A command on its way into a journal. */
struct draft {
    struct recorder recorder;
    struct segment *segment;
    struct command *command;
};

static __attribute__((noinline)) bool open_journal(const struct visit *visit) {
    if (!visit->lane) {
        error_format(WEFT_INVALID, "the chunk takes no commands or messages: use weft_run");
        return false;
    }
    workshop_note_use(visit->workshop);
    struct journal *journal = arena_take(&visit->lane->records, &visit->workshop->stock,
                                         sizeof *journal, alignof(struct journal));
    if (journal) *journal = (struct journal){0};
    *visit->journal = journal;
    return journal != NULL;
}

static ALWAYS_INLINE bool draft_begin(struct draft *draft, const struct visit *visit,
                                      const weft_module *message_type, enum command_kind kind,
                                      weft_unit unit, size_t extra) {
    if (UNLIKELY(!visit->lane || !*visit->journal) && !open_journal(visit)) return false;
    draft->recorder =
        (struct recorder){*visit->journal, &visit->lane->records, &visit->workshop->stock};
    draft->segment = journal_segment(&draft->recorder, message_type);
    draft->command = draft->segment ? command_create(&draft->recorder, kind, unit, extra) : NULL;
    return draft->command != NULL;
}

/* The segment that took the command, or NULL. */
static ALWAYS_INLINE struct segment *record_values(const struct visit *visit,
                                                   enum command_kind kind, weft_unit unit,
                                                   const weft_value *values, size_t count) {
    struct draft draft;
    if (!draft_begin(&draft, visit, NULL, kind, unit, count * sizeof *values)) return NULL;
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(!module_is_sound(values[i].module)) &&
            module_check(values[i].module) != WEFT_OK)
            return NULL;
        if (!command_add_value(&draft.recorder, draft.segment, draft.command, values[i]))
            return NULL;
    }
    segment_append(draft.segment, draft.command);
    return draft.segment;
}

/* A command always takes its values. These go in one that the failed frame will discard, or else,
 * with no memory even for that, are destroyed here. */
static COLD void fail_with_values(const struct visit *visit, const weft_value *values,
                                  size_t count) {
    visit_fail(visit);
    for (const weft_value *value = values; value && value < values + count; value++) {
        if (!module_is_sound(value->module) || !value->module->destroy || !value->data) continue;
        if (visit->lane && record_values(visit, COMMAND_ADD, WEFT_NO_UNIT, value, 1)) continue;
        pthread_mutex_lock(&visit->workshop->hook_lock);
        value->module->destroy((void *)value->data);
        pthread_mutex_unlock(&visit->workshop->hook_lock);
    }
}

static weft_status check_spawn(const struct visit *visit, const weft_value *values, size_t count) {
    if (!visit->actor->spawns)
        return error_set(WEFT_UNDECLARED, "it calls weft_cmd_spawn but does not declare it: set "
                                          ".spawns = true in its description");
    if (count && !values) return error_null("weft_cmd_spawn", "the array of values");
    return WEFT_OK;
}

/* Chunks take turns at runs of ids, so none needs to know what the others spawn. */
static weft_unit next_id(struct visit *visit) {
    const struct actor *actor = visit->actor;
    if (actor->role != ROLE_SYSTEM) return visit->workshop->store->next_unit;
    const size_t k = visit->spawned;
    return actor->first_spawn + k / SPAWN_RUN * actor->spawn_stride + SPAWN_RUN * visit->ordinal +
           k % SPAWN_RUN;
}

weft_unit weft_cmd_spawn_values(weft_chunk *chunk, const weft_value *values, size_t count) {
    struct visit *visit = chunk_visit(chunk, "weft_cmd_spawn");
    if (!visit) return WEFT_NO_UNIT;
    if (UNLIKELY(check_module_count(count) != WEFT_OK)) {
        visit_fail(visit);
        return WEFT_NO_UNIT;
    }
    const weft_unit unit = next_id(visit);
    struct segment *segment = check_spawn(visit, values, count) == WEFT_OK
                                  ? record_values(visit, COMMAND_SPAWN, unit, values, count)
                                  : NULL;
    if (!segment) {
        fail_with_values(visit, values, count);
        return WEFT_NO_UNIT;
    }
    segment->least_spawned = segment->spawns++ ? min_size(segment->least_spawned, unit) : unit;
    visit->spawned++;
    if (visit->actor->role == ROLE_SYSTEM)
        visit->lane->last_spawned = max_size(visit->lane->last_spawned, unit);
    else
        visit->workshop->store->next_unit++;
    return unit;
}

void weft_cmd_destroy(weft_chunk *chunk, weft_unit unit) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    if (visit && !record_values(visit, COMMAND_DESTROY, unit, NULL, 0)) visit_fail(visit);
}

void weft_cmd_add(weft_chunk *chunk, weft_unit unit, weft_value value) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    if (visit && !record_values(visit, COMMAND_ADD, unit, &value, 1))
        fail_with_values(visit, &value, 1);
}

void weft_cmd_set(weft_chunk *chunk, weft_unit unit, weft_value value) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    if (visit && !record_values(visit, COMMAND_SET, unit, &value, 1))
        fail_with_values(visit, &value, 1);
}

static void draft_finish(const struct draft *draft, const void *argument) {
    draft->command->values[draft->command->count].data = argument;
    segment_append(draft->segment, draft->command);
}

void weft_cmd_remove(weft_chunk *chunk, weft_unit unit, const weft_module *module) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    struct draft draft;
    if (!visit) return;
    if ((module || module_check(module) == WEFT_OK) &&
        draft_begin(&draft, visit, NULL, COMMAND_REMOVE, unit, sizeof(weft_value)))
        draft_finish(&draft, module);
    else
        visit_fail(visit);
}

void weft_cmd_rename(weft_chunk *chunk, weft_unit unit, const char *name) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    struct draft draft;
    if (!visit) return;
    const size_t size = name ? strnlen(name, WEFT_MAX_NAME) + 1 : 0;
    if ((name && check_name(name, "a unit") != WEFT_OK) ||
        !draft_begin(&draft, visit, NULL, COMMAND_RENAME, unit, sizeof(weft_value) + size)) {
        visit_fail(visit);
        return;
    }
    draft.segment->renames = true;
    draft_finish(&draft, name ? memcpy(&draft.command->values[1], name, size) : NULL);
}

void visit_record_state(struct visit *visit, weft_unit unit, const struct state *state) {
    const size_t count = state ? state->values.count : 0;
    struct draft draft;
    bool recorded =
        draft_begin(&draft, visit, NULL, COMMAND_STATE, unit, (count + 1) * sizeof(weft_value));
    for (size_t i = 0; recorded && i < count; i++)
        recorded = command_add_value(&draft.recorder, draft.segment, draft.command,
                                     state->values.items[i].value);
    if (!recorded) {
        visit_fail(visit);
        return;
    }
    draft.command->borrowed = true;
    draft_finish(&draft, state);
}

void weft_cmd_state(weft_chunk *chunk, weft_unit unit, const char *name) {
    struct visit *visit = chunk_visit(chunk, __func__);
    if (!visit) return;
    const struct state *state = name ? state_find(&visit->workshop->store->types, name) : NULL;
    if (state || !name) {
        visit_record_state(visit, unit, state);
    } else {
        state_unknown(name);
        visit_fail(visit);
    }
}

void weft_send(weft_chunk *chunk, weft_unit to, weft_value message) {
    const struct visit *visit = chunk_visit(chunk, __func__);
    struct draft draft;
    if (!visit) return;
    if (message_check(message.module) != WEFT_OK ||
        !draft_begin(&draft, visit, message.module, COMMAND_SEND, to, message.module->size)) {
        visit_fail(visit);
        return;
    }
    value_write(draft.command->values, message);
    segment_append(draft.segment, draft.command);
}
