#include "routing/wire.h"

struct parcel_sink {
    weft_sink sink;
    struct ranks *ranks;
    uint32_t to;
};

static void put_bytes(weft_sink *sink, const void *bytes, size_t size) {
    const struct parcel_sink *target = CONTAINER_OF(sink, struct parcel_sink, sink);
    weft__parcel_put(target->ranks, target->to, bytes, size);
}

/* The length is filled in afterwards, so the hook runs once. */
static void put_saved(struct ranks *ranks, uint32_t to, const weft_module *module,
                      const void *value) {
    const parcel *bytes = &ranks->outgoing[to];
    parcel_put_number(ranks, to, 0);
    const size_t begin = bytes->count;
    module->save(value, &(&(struct parcel_sink){{put_bytes}, ranks, to})->sink);
    const uint64_t size = bytes->count - begin;
    if (!ranks->short_of_memory) memcpy(bytes->items + begin - sizeof size, &size, sizeof size);
}

void weft__wire_put(struct ranks *ranks, uint32_t to, const struct type *type, const void *value) {
    const weft_module *module = type->module;
    if (module->item) {
        const struct list *list = value;
        parcel_put_number(ranks, to, list->count);
        weft__parcel_put(ranks, to, list->items, list->count * module->item->size);
        return;
    }
    weft__parcel_put(ranks, to, value, module->size);
    if (module->save) put_saved(ranks, to, module, value);
}

/* The hook gets what it would from a checkpoint: the default, with the fields filled in. */
static weft_status take_saved(struct reading *reading, const struct type *type, const char *bytes,
                              char *value) {
    const weft_module *module = type->module;
    value_reset(value, module);
    for (size_t i = 0; i < module->size; i++)
        if (!type->mask || type->mask[i]) value[i] = bytes[i];
    const size_t size = reading_number(reading);
    if (module->load(value, reading_take(reading, size), size)) return WEFT_OK;
    return error_set(WEFT_NO_MEMORY, "the load hook of module %s refused a value from another rank",
                     module->name);
}

weft_status weft__wire_take(struct reading *reading, const struct type *type, void *value) {
    const weft_module *module = type->module;
    if (module->item) {
        const size_t count = reading_number(reading);
        *(struct list *)value =
            (struct list){owned(reading_take(reading, count * module->item->size)), count};
        return WEFT_OK;
    }
    const char *bytes = reading_take(reading, module->size);
    if (module->save) return take_saved(reading, type, bytes, value);
    copy_bytes(value, bytes, module->size);
    return WEFT_OK;
}

const struct type *weft__wire_take_type(struct reading *reading, const struct types *types) {
    const struct type *type = types_find_key(types, reading_number(reading));
    if (!type)
        weft__error_format(WEFT_INVALID, "one rank has met a module or a state that another has "
                                         "not: make the same calls on all");
    return type;
}
