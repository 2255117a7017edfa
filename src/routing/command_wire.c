#include "routing/command_wire.h"

#include "routing/wire.h"

#include <weft/commands.h>
#include <weft/messages.h>
#include <weft/states.h>

static uint64_t key_of(const struct store *store, const weft_module *module) {
    return types_find(&store->types, module)->key;
}

/* A spawn's last value is its region's tag, which follows from its id. */
static void put_values(const struct store *store, uint32_t to, const struct command *command) {
    const size_t count = command->count - (command->kind == COMMAND_SPAWN);
    parcel_put_number(store->ranks, to, count);
    for (const weft_value *value = command->values; value < command->values + count; value++) {
        const struct type *type = types_find(&store->types, value->module);
        const bool has_data = value->data != NULL;
        parcel_put_number(store->ranks, to, type->key);
        weft__parcel_put(store->ranks, to, &has_data, sizeof has_data);
        if (has_data) weft__wire_put(store->ranks, to, type, value->data);
    }
}

static void put_message(const struct store *store, uint32_t to, const weft_module *type,
                        const void *message) {
    parcel_put_number(store->ranks, to, key_of(store, type));
    weft__parcel_put(store->ranks, to, message, type->size);
}

void weft__command_put(const struct store *store, uint32_t to, const struct segment *segment,
                       const struct command *command, uint32_t sequence) {
    struct ranks *ranks = store->ranks;
    const struct command_head head = {command->unit, sequence, segment->order & 0xffffff,
                                      command->kind};
    weft__parcel_put(ranks, to, &head, sizeof head);
    switch ((enum command_kind)command->kind) {
    case COMMAND_SPAWN:
    case COMMAND_ADD:
    case COMMAND_SET: put_values(store, to, command); break;
    case COMMAND_DESTROY: break;
    case COMMAND_REMOVE:
        parcel_put_number(ranks, to, key_of(store, command_argument(command)));
        break;
    case COMMAND_CLONE: parcel_put_number(ranks, to, (weft_unit)command_argument(command)); break;
    case COMMAND_SEND: put_message(store, to, segment->message_type, command->values); break;
    case COMMAND_SEND_AT: {
        const struct appointment *when = (const void *)command->values;
        parcel_put_number(ranks, to, when->frame);
        put_message(store, to, when->type, when + 1);
        break;
    }
    case COMMAND_RENAME:
    case COMMAND_STATE: {
        const char *name = command->kind == COMMAND_STATE ? state_name(command_argument(command))
                                                          : command_argument(command);
        weft__parcel_put(ranks, to, name ? name : "", name ? strlen(name) + 1 : 1);
    }
    }
}

/* NULL: it has failed. */
static const struct type *take_type(const struct own_commands *own, struct reading *reading) {
    const struct type *type = weft__wire_take_type(reading, &own->context.contexts->store->types);
    if (!type) weft__chunk_fail(&own->context);
    return type;
}

static bool take_value(const struct own_commands *own, struct reading *reading, weft_value *value) {
    const struct type *type = take_type(own, reading);
    if (!type) return false;
    *value = (weft_value){type->module, NULL};
    if (!*reading_take(reading, sizeof(bool))) return true;
    void *data = weft__chunk_scratch(&own->context, type->module->size,
                                     max_size(type->module->align, sizeof data));
    if (!data) return false;
    value->data = data;
    if (weft__wire_take(reading, type, data) == WEFT_OK) return true;
    weft__chunk_fail(&own->context);
    return false;
}

static void take_values(struct own_commands *own, struct reading *reading,
                        struct command_head head) {
    const size_t count = reading_number(reading);
    weft_value *values =
        weft__chunk_scratch(&own->context, (count + 1) * sizeof *values, alignof(weft_value));
    if (!values) return;
    size_t taken = 0;
    while (taken < count && take_value(own, reading, &values[taken])) taken++;

    if (taken < count) {
        while (taken--)
            if (values[taken].data)
                weft__values_destroy(values[taken].module, owned(values[taken].data), 1);
    } else if (head.kind == COMMAND_SPAWN) {
        weft_cmd_spawn_values(&own->chunk, values, count);
    } else {
        (head.kind == COMMAND_ADD ? weft_cmd_add : weft_cmd_set)(&own->chunk, head.unit, values[0]);
    }
    thread_end_callback(own->context.thread);
}

static void take_message(struct own_commands *own, struct reading *reading,
                         struct command_head head) {
    const uint64_t frame = head.kind == COMMAND_SEND_AT ? reading_number(reading) : 0;
    const struct type *type = take_type(own, reading);
    if (!type) return;
    const weft_value message = {type->module, reading_take(reading, type->module->size)};
    if (head.kind == COMMAND_SEND_AT)
        weft_send_at(&own->chunk, frame, head.unit, message);
    else
        weft_send(&own->chunk, head.unit, message);
}

static const char *take_name(struct reading *reading) {
    const char *name = reading_take(reading, strlen(reading->next) + 1);
    return *name ? name : NULL;
}

void weft__command_take(struct own_commands *own, struct reading *reading,
                        struct command_head head) {
    own->context.given_unit = head.unit;
    switch ((enum command_kind)head.kind) {
    case COMMAND_SPAWN:
    case COMMAND_ADD:
    case COMMAND_SET: take_values(own, reading, head); break;
    case COMMAND_DESTROY: weft_cmd_destroy(&own->chunk, head.unit); break;
    case COMMAND_CLONE: weft_cmd_clone(&own->chunk, reading_number(reading)); break;
    case COMMAND_RENAME: weft_cmd_rename(&own->chunk, head.unit, take_name(reading)); break;
    case COMMAND_STATE: weft_cmd_state(&own->chunk, head.unit, take_name(reading)); break;
    case COMMAND_SEND:
    case COMMAND_SEND_AT: take_message(own, reading, head); break;
    case COMMAND_REMOVE: {
        const struct type *type = take_type(own, reading);
        if (type) weft_cmd_remove(&own->chunk, head.unit, type->module);
    }
    }
}
