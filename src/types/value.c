#include "types/value.h"

#include "types/combine.h"
#include "types/lists.h"
#include <weft/unit.h>

WEFT_TAG(weft_disabled);
WEFT_MODULE(weft_parent, .fields = WEFT_FIELDS(WEFT_FIELD_AS(weft_parent, unit, WEFT_KIND_UNIT)),
            .ends = 1, .cascades = true);

size_t weft_kind_size(weft_kind kind) {
    switch (kind) {
    case WEFT_KIND_BOOL:
    case WEFT_KIND_I8:
    case WEFT_KIND_U8:
    case WEFT_KIND_TEXT: return 1;
    case WEFT_KIND_I16:
    case WEFT_KIND_U16: return 2;
    case WEFT_KIND_I32:
    case WEFT_KIND_U32:
    case WEFT_KIND_F32: return 4;
    case WEFT_KIND_I64:
    case WEFT_KIND_U64:
    case WEFT_KIND_F64:
    case WEFT_KIND_UNIT: return 8;
    }
    return 0;
}

const char *weft__module_name(const weft_module *module) {
    return module && module->name ? module->name : "(null)";
}

static weft_status check_field(const weft_module *module, const weft_field *field) {
    if (field - module->fields == WEFT_MAX_FIELDS)
        return error_set(WEFT_LIMIT, "it has too many fields: the limit is %d", WEFT_MAX_FIELDS);
    const weft_status status = weft__check_name(field->name, "a field");
    if (status != WEFT_OK) return status;
    const size_t item = weft_kind_size(field->kind);
    if (!item)
        return error_set(WEFT_INVALID, "field %s has no kind: give it a weft_kind", field->name);
    if (!field->size || field->size % item)
        return error_set(WEFT_INVALID, "field %s has %zu bytes: its kind needs a multiple of %zu",
                         field->name, field->size, item);
    if (field->size > module->size || field->offset > module->size - field->size)
        return error_set(WEFT_INVALID, "field %s lies outside the value: check its offset and size",
                         field->name);
    for (const weft_field *other = module->fields; other < field; other++)
        if (strcmp(other->name, field->name) == 0)
            return error_set(WEFT_INVALID, "two fields are named %s: list each once", field->name);
    return WEFT_OK;
}

static weft_status check_reduction(const weft_module *module) {
    if (!module->reduction) return WEFT_OK;
    if ((unsigned)module->reduction > WEFT_MAX)
        return error_set(WEFT_INVALID,
                         "its reduction is unknown: give WEFT_SUM, WEFT_MIN or WEFT_MAX");
    if (module->combine)
        return error_set(WEFT_INVALID, "it has both reduction and combine: give one");
    return weft__module_check_summable(module);
}

static weft_status check_ends(const weft_module *module) {
    const size_t size = module->ends * sizeof(weft_unit);
    if (module->ends > WEFT_MAX_ENDS)
        return error_set(WEFT_LIMIT, "it has %u ends: the limit is %d", module->ends,
                         WEFT_MAX_ENDS);
    if (module->cascades && !module->ends)
        return error_set(WEFT_INVALID, "it cascades and is no link: give it ends");
    if (module->size < size)
        return error_set(WEFT_INVALID,
                         "it is too small for %u ends: begin it with that many weft_units",
                         module->ends);
    if (size && (module->fields || module->save) && !weft__module_begins_with(module, 0, size))
        return error_set(WEFT_INVALID,
                         "its fields do not begin with its ends: put them first, and list "
                         "them with WEFT_FIELD_AS and WEFT_KIND_UNIT");
    return WEFT_OK;
}

static bool is_plain(const weft_module *module) {
    return !module->destroy && !module->copy && !module->save && !module->start && !module->ends;
}

static weft_status check_list(const weft_module *module) {
    const weft_module *item = module->item;
    if (!item) return WEFT_OK;
    if (module->size != sizeof(struct list) || !is_plain(module) || module->fields ||
        module->initial || module->combine)
        return error_set(WEFT_INVALID, "it has an item, and is no plain list: use WEFT_LIST");
    if (!item->size || item->item || !is_plain(item))
        return error_set(WEFT_INVALID, "its items may have only fields: move the rest to a module");
    return weft__module_check(item);
}

static weft_status check_description(const weft_module *module) {
    if (module->size > WEFT_MAX_MODULE_SIZE)
        return error_set(WEFT_LIMIT, "it has %zu bytes: the limit is %d", module->size,
                         WEFT_MAX_MODULE_SIZE);
    if (module->align > WEFT_MAX_ALIGN)
        return error_set(WEFT_LIMIT, "it is aligned to %zu: the limit is %d", module->align,
                         WEFT_MAX_ALIGN);
    if (!module_is_sound(module) ||
        (module->size && (!module->align || module->size % module->align)))
        return error_set(WEFT_INVALID,
                         "it is aligned to %zu: give a power of two that divides its size, %zu",
                         module->align, module->size);
    if (!module->save != !module->load)
        return error_set(WEFT_INVALID, "it has only one of save and load: give both or neither");
    if (module->start_desc && !module->start)
        return error_set(WEFT_INVALID, "it has start_desc and no start: give it a start function");

    weft_status status = WEFT_OK;
    for (const weft_field *field = module->fields; status == WEFT_OK && field && field->name;
         field++)
        status = check_field(module, field);
    if (status == WEFT_OK) status = check_reduction(module);
    if (status == WEFT_OK) status = check_list(module);
    return status == WEFT_OK ? check_ends(module) : status;
}

weft_status weft__module_check(const weft_module *module) {
    if (!module)
        return error_set(
            WEFT_INVALID,
            "the module type is NULL: name one with WEFT_TYPE, WEFT_VALUE or WEFT_DEFAULT");
    weft_status status = weft__check_name(module->name, "a module type");
    if (status != WEFT_OK) return status;
    status = check_description(module);
    if (status != WEFT_OK) weft__error_explain("module %s", module->name);
    return status;
}

weft_status weft__module_check_copyable(const weft_module *module) {
    if (!module->destroy || module->copy) return WEFT_OK;
    return error_set(
        WEFT_INVALID,
        "module %s has destroy and no copy, so its values cannot be copied: give it a copy hook",
        module->name);
}

weft_status weft__values_copy(const weft_module *module, void *to, const void *from, size_t stride,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        void *copy = (char *)to + i * module->size;
        const void *original = (const char *)from + i * stride;
        copy_bytes(copy, original, module->size);
        if (!module->copy || module->copy(copy, original)) continue;
        weft__values_destroy(module, to, i);
        return error_set(WEFT_NO_MEMORY, "the copy hook of module %s failed", module->name);
    }
    return WEFT_OK;
}

void weft__values_destroy(const weft_module *module, void *values, size_t count) {
    for (size_t i = 0; module->destroy && i < count; i++)
        module->destroy((char *)values + i * module->size);
}

bool weft__value_array_reserve(struct heap *heap, struct value_array *array,
                               const weft_module *module, size_t kept, size_t wanted) {
    const size_t needed = wanted * module->size, align = max_size(module->align, CACHE_LINE);
    if (array->bytes && needed <= array->size && align <= array->align) return true;
    size_t size = max_size(needed + needed / 8, kept ? array->size + array->size / 2 : 0);
    char *bytes = weft__heap_allocate_with_slack(heap, &size, needed, align);
    if (!bytes) return false;
    if (array->bytes) memcpy(bytes, array->bytes, kept * module->size);
    weft__value_array_free(heap, array);
    *array = (struct value_array){bytes, size, align};
    return true;
}

void weft__value_array_free(struct heap *heap, struct value_array *array) {
    weft__heap_release_aligned(heap, array->bytes, array->size, array->align);
    *array = (struct value_array){0};
}
