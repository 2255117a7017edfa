#include "types/notices.h"

#include "jobs/ck/atomics.h"

/* Bits of a type's `noticed`. The lowest have one for each module_search. */
enum { UNHASHED = 1 << SEARCHES, UNSAVED = 2 << SEARCHES };

static bool is_first(struct type *type, uint32_t notice) {
    uint32_t given = atomic_load_32(&type->noticed);
    while (!(given & notice))
        if (atomic_try_32(&type->noticed, given, given | notice, &given)) return true;
    return false;
}

void weft__notice_twin(const struct types *types, const weft_module *module,
                       enum module_search search) {
    static const char *const searchers[SEARCHES] = {"weft_get or weft_peek", "weft_has",
                                                    "weft_resource", "a removal", "a chunk's call"};
    if (!module || types_find(types, module) || !module->name) return;
    struct type *known = weft__types_find_name(types, module->name);
    if (known && is_first(known, 1U << search))
        weft__log_notice(
            types->log,
            "%s found nothing, as it was given a second module type named %s: define the "
            "module once, and use WEFT_DECLARE elsewhere",
            searchers[search], module->name);
}

void weft__notice_unhashed(const struct types *types, const struct sequence *values) {
    const weft_module *module = values->module;
    if (!module->size || !module->destroy || module->fields || module->save) return;
    if (is_first(types_find(types, module), UNHASHED))
        weft__log_notice(
            types->log,
            "the hash sees nothing of module %s, which has a destroy hook and neither fields "
            "nor a save hook: give it one of them",
            module->name);
}

/* Such a field is named like "inner.x". Padding may then come before a member of any size. */
static bool has_inner_struct(const weft_module *module) {
    for (const weft_field *field = module->fields; field->name; field++)
        if (strchr(field->name, '.')) return true;
    return false;
}

/* The most that a compiler could have aligned what begins at `offset` to. */
static size_t widest_alignment(const weft_module *module, size_t offset) {
    size_t widest = offset == 0 ? 1 : min_size(module->align, offset & -offset);
    if (module->align > sizeof(double) || has_inner_struct(module)) return widest;
    for (const weft_field *field = module->fields; field->name; field++)
        if (field->offset == offset && field->size == weft_kind_size(field->kind))
            widest = min_size(widest, field->size);
    return widest;
}

static bool any_differs_from_default(const struct sequence *values, size_t offset) {
    const char *initial = values->module->initial;
    const int usual = initial ? initial[offset] : 0;
    EACH_RUN(run, values) {
        for (size_t i = 0; i < run.count; i++)
            if (run.bytes[i * values->module->size + offset] != usual) return true;
    }
    return false;
}

/* A gap between fields that is too wide to be padding holds a member. Gives the first byte of
 * such a gap that some value uses, or else the module's size. */
static size_t first_lost_byte(const struct type *type, const struct sequence *values) {
    const size_t size = type->module->size;
    for (size_t begin = 0, end; begin < size; begin = end + 1) {
        for (end = begin; end < size && !type->mask[end];) end++;
        if (end == begin || end - begin < widest_alignment(type->module, end)) continue;
        for (size_t offset = begin; offset < end; offset++)
            if (any_differs_from_default(values, offset)) return offset;
    }
    return size;
}

/* A load hook or a start function may be there to work the other members out. */
void weft__notice_unsaved(const struct types *types, const struct sequence *values) {
    const weft_module *module = values->module;
    struct type *type = types_find(types, module);
    if (!type || !type->mask || !module->fields || module->load || module->start ||
        (type->noticed & UNSAVED))
        return;
    const size_t lost = first_lost_byte(type, values);
    if (lost < module->size && is_first(type, UNSAVED))
        weft__log_notice(
            types->log,
            "module %s has a member near byte %zu that is not among its fields, so the "
            "checkpoint does not keep it: add it to WEFT_FIELDS",
            module->name, lost);
}
