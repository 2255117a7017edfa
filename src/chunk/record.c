/* Recording commands and messages through a chunk. */
#include "chunk/record.h"

#include "commands/mail.h"

#include <weft/commands.h>
#include <weft/messages.h>
#include <weft/states.h>

enum { FEW_ROWS = 16 }; /* so few are not worth a segment of their own */
/* A command on its way into a journal. */
struct draft {
    struct recorder recorder;
    struct segment *segment;
    struct command *command;
};

static __attribute__((noinline)) bool open_journal(const struct chunk_context *context) {
    if (!context->thread) {
        weft__error_format(WEFT_INVALID, "the chunk takes no commands or messages: use weft_run");
        return false;
    }
    contexts_note_use(context->contexts, context->thread);
    struct journal *journal = arena_take(&context->thread->records, &context->contexts->pages,
                                         sizeof *journal, alignof(struct journal));
    if (!journal) return false;
    *journal = (struct journal){.position = chunk_position(context)};
    *context->journal = journal;
    if (context->callback->role != ROLE_SYSTEM && !chunk_is_confined(context)) return true;
    journal->everywhere = chunk_is_confined(context) && chunk_region(context) == NO_REGION;
    journal->next = context->thread->journals;
    journal->sequence = journal->next ? journal->next->sequence + 1 : 0;
    context->thread->journals = journal;
    return true;
}

/* Systems of one pass may share `context->journal`, so the journal there may be another's. */
static ALWAYS_INLINE bool has_journal(const struct chunk_context *context) {
    return context->thread && *context->journal &&
           (*context->journal)->position >> 32 == context->callback->order;
}

static ALWAYS_INLINE bool draft_open(struct draft *draft, const struct chunk_context *context) {
    if (UNLIKELY(!has_journal(context)) && !open_journal(context)) return false;
    ASSERT(context->thread && *context->journal);
    draft->recorder = (struct recorder){*context->journal, &context->thread->records,
                                        &context->contexts->pages, &context->contexts->store->lists,
                                        (size_t)(context->thread - context->contexts->items)};
    return true;
}

static ALWAYS_INLINE bool draft_begin(struct draft *draft, const struct chunk_context *context,
                                      const weft_module *message_type, enum command_kind kind,
                                      weft_unit unit, size_t extra) {
    if (!draft_open(draft, context)) return false;
    draft->segment = journal_segment(&draft->recorder, message_type);
    if (!draft->segment) return false;
    if (!message_type && kind != COMMAND_SPAWN)
        draft->segment->last_named = max_size(draft->segment->last_named, unit);
    draft->command = command_create(&draft->recorder, kind, unit, extra);
    return draft->command != NULL;
}

/* It takes one row of the values, if they are arrays. Gives the segment that took the command, or
 * NULL. */
static ALWAYS_INLINE struct segment *record_values(const struct chunk_context *context,
                                                   enum command_kind kind, weft_unit unit,
                                                   const weft_value *values, size_t count,
                                                   size_t row) {
    struct draft draft;
    const struct regions *regions =
        kind == COMMAND_SPAWN ? context->contexts->store->regions : NULL;
    if (!draft_begin(&draft, context, NULL, kind, unit,
                     (count + (regions != NULL)) * sizeof *values))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(!module_is_sound(values[i].module)) &&
            weft__module_check(values[i].module) != WEFT_OK)
            return NULL;
        if (!command_add_value(&draft.recorder, draft.segment, draft.command,
                               value_in_row(values[i], row)))
            return NULL;
    }
    if (UNLIKELY(regions))
        draft.command->values[draft.command->count++] =
            (weft_value){&regions->all[weft__birth_region(regions, unit)].tag, NULL};
    segment_append(draft.segment, draft.command);
    return draft.segment;
}

static COLD bool has_met(const struct types *types, const weft_module *module) {
    const struct type *type = types_find(types, module);
    if (type && type->announced) return true;
    if (weft__types_check(types, module) == WEFT_OK)
        weft__error_format(WEFT_NOT_FOUND,
                           "it names module %s, which the world has not met, so other ranks could "
                           "not know it: with regions, call weft_world_learn first",
                           weft__module_name(module));
    return false;
}

/* A rank finds a module by its name, so with regions no command may be the first to name one. */
static ALWAYS_INLINE bool may_name(const struct chunk_context *context, const weft_value *values,
                                   size_t count) {
    const struct store *store = context->contexts->store;
    for (size_t i = 0; UNLIKELY(store->regions) && i < count; i++)
        if (!has_met(&store->types, values[i].module)) return false;
    return true;
}

/* A command takes its values even if it fails. Each is put in a dummy command, so that the stepping
 * thread destroys it with the failed frame's others. Failing that, it is destroyed here. */
static COLD void drop_values(const struct chunk_context *context, const weft_value *values,
                             size_t count, size_t first_row, size_t end_row) {
    for (const weft_value *value = values; value && value < values + count; value++) {
        if (!module_is_sound(value->module) || !value->module->destroy || !value->data) continue;
        for (size_t row = first_row; row < end_row; row++) {
            if (context->thread && record_values(context, COMMAND_ADD, WEFT_NO_UNIT, value, 1, row))
                continue;
            os_mutex_lock(&context->contexts->lock);
            value->module->destroy(owned(value_in_row(*value, row).data));
            os_mutex_unlock(&context->contexts->lock);
        }
    }
}

static COLD void fail_with_values(const struct chunk_context *context, const weft_value *values,
                                  size_t count) {
    weft__chunk_fail(context);
    drop_values(context, values, count, 0, 1);
}

static weft_status check_spawn(const struct chunk_context *context, const char *call,
                               const weft_value *values, size_t count) {
    if (!context->callback->spawns)
        return error_set(
            WEFT_UNDECLARED,
            "it calls %s but does not declare it: set .spawns = true in its description", call);
    if (count && !values) return error_null(call, "the array of values");
    return may_name(context, values, count) ? WEFT_OK : weft_last_status();
}

/* Chunks take turns at runs of ids, so none needs to know what the others spawn. */
static weft_unit next_id(const struct chunk_context *context) {
    const struct callback *callback = context->callback;
    if (callback->role != ROLE_SYSTEM)
        return context->given_unit
                   ? context->given_unit
                   : *store_counter(context->contexts->store, chunk_region(context));
    struct region_chunks turns = {0, callback->first_spawn, callback->spawn_stride};
    if (UNLIKELY(callback->regions.count))
        turns = callback->regions.items[chunk_region_index(context)];
    const size_t k = context->spawned;
    return turns.first_spawn + k / SPAWN_RUN * turns.spawn_stride +
           SPAWN_RUN * (context->ordinal - turns.first) + k % SPAWN_RUN;
}

static ALWAYS_INLINE weft_unit count_spawn(struct chunk_context *context, struct segment *segment,
                                           weft_unit unit) {
    segment->least_spawned = segment->spawns ? min_size(segment->least_spawned, unit) : unit;
    segment->spawns++;
    context->spawned++;
    if (context->callback->role == ROLE_SYSTEM)
        context->thread->last_spawned = max_size(context->thread->last_spawned, unit);
    else if (!context->given_unit)
        ++*store_counter(context->contexts->store, chunk_region(context));
    return unit;
}

weft_unit weft_cmd_spawn_values(weft_chunk *chunk, const weft_value *values, size_t count) {
    struct chunk_context *context = chunk_context(chunk, "weft_cmd_spawn");
    if (!context) return WEFT_NO_UNIT;
    if (UNLIKELY(check_module_count(count) != WEFT_OK)) {
        weft__chunk_fail(context);
        return WEFT_NO_UNIT;
    }
    const weft_unit unit = next_id(context);
    struct segment *segment = check_spawn(context, "weft_cmd_spawn", values, count) == WEFT_OK
                                  ? record_values(context, COMMAND_SPAWN, unit, values, count, 0)
                                  : NULL;
    if (!segment) {
        fail_with_values(context, values, count);
        return WEFT_NO_UNIT;
    }
    return count_spawn(context, segment, unit);
}

/* Whether the values are no more than their bytes, and mean nothing to the sync point. */
static bool are_plain(const weft_value *columns, size_t count) {
    for (const weft_value *column = columns; column < columns + count; column++)
        if (!module_is_sound(column->module) || module_owns(column->module) ||
            column->module->copy || column->module->ends)
            return false;
    return true;
}

static bool copy_columns(const struct draft *draft, const weft_value *columns, size_t count,
                         size_t first, size_t rows) {
    for (size_t i = 0; i < count; i++) {
        const weft_value column = value_in_row(columns[i], first);
        const size_t bytes = column.data ? rows * column.module->size : 0;
        void *copy = bytes ? recorder_take(&draft->recorder, bytes, 8) : NULL;
        if (bytes && !copy) return false;
        draft->command->values[draft->command->count++] =
            (weft_value){column.module, copy ? memcpy(copy, column.data, bytes) : NULL};
    }
    return true;
}

/* Records a segment of rows, and gives their ids. NULL: no memory. */
static const weft_unit *record_rows(struct chunk_context *context, const weft_value *columns,
                                    size_t count, size_t first, size_t rows) {
    struct draft draft;
    if (!draft_open(&draft, context)) return NULL;
    weft_unit *units = recorder_take(&draft.recorder, rows * sizeof *units, alignof(weft_unit));
    draft.command =
        command_create(&draft.recorder, COMMAND_SPAWN, next_id(context), count * sizeof *columns);
    if (!units || !draft.command || !copy_columns(&draft, columns, count, first, rows)) return NULL;
    draft.segment = weft__journal_add_closed(&draft.recorder);
    if (!draft.segment) return NULL;
    segment_append(draft.segment, draft.command);
    for (size_t i = 0; i < rows; i++)
        units[i] = count_spawn(context, draft.segment, next_id(context));
    draft.segment->rows = units;
    return units;
}

/* Gives how many it recorded, which is fewer only after a failure. */
static size_t spawn_rows(struct chunk_context *context, size_t copies, const weft_value *columns,
                         size_t count, weft_unit *units) {
    size_t row = 0;
    while (copies - row > FEW_ROWS && !context->contexts->store->regions &&
           are_plain(columns, count)) {
        const size_t rows = min_size(copies - row, SEGMENT_COMMANDS);
        const weft_unit *ids = record_rows(context, columns, count, row, rows);
        if (!ids) return row;
        if (units) memcpy(units + row, ids, rows * sizeof *ids);
        row += rows;
    }
    for (; row < copies; row++) {
        const weft_unit unit = next_id(context);
        struct segment *segment = record_values(context, COMMAND_SPAWN, unit, columns, count, row);
        if (!segment) break;
        count_spawn(context, segment, unit);
        if (units) units[row] = unit;
    }
    return row;
}

static weft_status check_copies(size_t copies) {
    if (copies <= WEFT_MAX_UNITS) return WEFT_OK;
    return error_set(WEFT_LIMIT, "it spawns %zu units, which is too many: the limit is %u", copies,
                     WEFT_MAX_UNITS);
}

void weft_cmd_spawn_rows(weft_chunk *chunk, size_t copies, const weft_value *columns, size_t count,
                         weft_unit *units) {
    struct chunk_context *context = chunk_context(chunk, __func__);
    if (!context) return;
    if (check_copies(copies) != WEFT_OK || check_module_count(count) != WEFT_OK) {
        weft__chunk_fail(context);
        return;
    }
    const bool allowed = check_spawn(context, __func__, columns, count) == WEFT_OK;
    const size_t recorded = allowed ? spawn_rows(context, copies, columns, count, units) : 0;
    if (allowed && recorded == copies) return;
    weft__chunk_fail(context);
    drop_values(context, columns, count, recorded, copies);
    for (size_t row = recorded; units && row < copies; row++) units[row] = WEFT_NO_UNIT;
}

void weft_cmd_destroy(weft_chunk *chunk, weft_unit unit) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (!context) return;
    struct segment *segment = record_values(context, COMMAND_DESTROY, unit, NULL, 0, 0);
    if (segment)
        segment->destroys = true;
    else
        weft__chunk_fail(context);
}

void weft_cmd_add(weft_chunk *chunk, weft_unit unit, weft_value value) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context &&
        !(may_name(context, &value, 1) && record_values(context, COMMAND_ADD, unit, &value, 1, 0)))
        fail_with_values(context, &value, 1);
}

void weft_cmd_set(weft_chunk *chunk, weft_unit unit, weft_value value) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    if (context &&
        !(may_name(context, &value, 1) && record_values(context, COMMAND_SET, unit, &value, 1, 0)))
        fail_with_values(context, &value, 1);
}

static void draft_finish(const struct draft *draft, const void *argument) {
    draft->command->values[draft->command->count].data = argument;
    segment_append(draft->segment, draft->command);
}

weft_unit weft_cmd_clone(weft_chunk *chunk, weft_unit original) {
    struct chunk_context *context = chunk_context(chunk, __func__);
    struct draft draft;
    if (!context) return WEFT_NO_UNIT;
    if (check_spawn(context, __func__, NULL, 0) != WEFT_OK ||
        !draft_begin(&draft, context, NULL, COMMAND_CLONE, next_id(context), sizeof(weft_value))) {
        weft__chunk_fail(context);
        return WEFT_NO_UNIT;
    }
    draft.segment->clones = true;
    draft_finish(&draft, (const void *)original);
    return count_spawn(context, draft.segment, draft.command->unit);
}

void weft_cmd_remove(weft_chunk *chunk, weft_unit unit, const weft_module *module) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    struct draft draft;
    if (!context) return;
    if ((module || weft__module_check(module) == WEFT_OK) &&
        may_name(context, &(weft_value){module, NULL}, 1) &&
        draft_begin(&draft, context, NULL, COMMAND_REMOVE, unit, sizeof(weft_value)))
        draft_finish(&draft, module);
    else
        weft__chunk_fail(context);
}

void weft_cmd_rename(weft_chunk *chunk, weft_unit unit, const char *name) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    struct draft draft;
    if (!context) return;
    const size_t size = name ? strnlen(name, WEFT_MAX_NAME) + 1 : 0;
    if ((name && weft__check_name(name, "a unit") != WEFT_OK) ||
        !draft_begin(&draft, context, NULL, COMMAND_RENAME, unit, sizeof(weft_value) + size)) {
        weft__chunk_fail(context);
        return;
    }
    draft.segment->renames = true;
    draft_finish(&draft, name ? memcpy(&draft.command->values[1], name, size) : NULL);
}

void weft__chunk_record_state(struct chunk_context *context, weft_unit unit,
                              const struct state *state) {
    const size_t count = state ? state->values.count : 0;
    struct draft draft;
    bool recorded =
        draft_begin(&draft, context, NULL, COMMAND_STATE, unit, (count + 1) * sizeof(weft_value));
    for (size_t i = 0; recorded && i < count; i++)
        recorded = command_add_value(&draft.recorder, draft.segment, draft.command,
                                     state->values.items[i].value);
    if (!recorded) {
        weft__chunk_fail(context);
        return;
    }
    draft.command->borrowed = true;
    draft_finish(&draft, state);
}

void weft_cmd_state(weft_chunk *chunk, weft_unit unit, const char *name) {
    struct chunk_context *context = chunk_context(chunk, __func__);
    if (!context) return;
    const struct state *state =
        name ? weft__state_find(&context->contexts->store->types, name) : NULL;
    if (state || !name) {
        weft__chunk_record_state(context, unit, state);
    } else {
        weft__state_unknown(name);
        weft__chunk_fail(context);
    }
}

void weft_send(weft_chunk *chunk, weft_unit to, weft_value message) {
    const struct chunk_context *context = chunk_context(chunk, __func__);
    struct draft draft;
    if (!context) return;
    if (weft__message_check(message.module) != WEFT_OK || !may_name(context, &message, 1) ||
        !draft_begin(&draft, context, message.module, COMMAND_SEND, to, message.module->size)) {
        weft__chunk_fail(context);
        return;
    }
    value_write(draft.command->values, message);
    segment_append(draft.segment, draft.command);
}

void weft_send_at(weft_chunk *chunk, uint64_t frame, weft_unit to, weft_value message) {
    static const weft_module any_type = {.name = "later"}; /* they share segments of their own */
    const struct chunk_context *context = chunk_context(chunk, __func__);
    struct draft draft;
    if (!context) return;
    if (contexts_frame_has_begun(context->contexts, chunk->frame, frame)) {
        weft_send(chunk, to, message);
        return;
    }
    if (weft__message_check(message.module) != WEFT_OK || !may_name(context, &message, 1) ||
        !draft_begin(&draft, context, &any_type, COMMAND_SEND_AT, to,
                     sizeof(struct appointment) + message.module->size)) {
        weft__chunk_fail(context);
        return;
    }
    struct appointment *when = (struct appointment *)(void *)draft.command->values;
    *when = (struct appointment){frame, message.module};
    value_write(when + 1, message);
    segment_append(draft.segment, draft.command);
}

void weft__own_commands_begin(struct own_commands *own, struct thread_contexts *contexts,
                              const char *name) {
    own->callback = (struct callback){.role = ROLE_CALL, .name = name};
    own->journal = NULL;
    own->context = (struct chunk_context){.callback = &own->callback,
                                          .contexts = contexts,
                                          .thread = contexts->items,
                                          .journal = &own->journal};
    own->chunk = (weft_chunk){.internal[CHUNK_CONTEXT] = &own->context};
}
