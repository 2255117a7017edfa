/* An import streams the file's rows into blocks beside the world, and then commits them all. */
#include "io/bulk/bulk.h"
#include "io/data/rows.h"
#include "io/data/terms.h"
#include "io/scene/numerals.h"

enum { BLOCK_BYTES = 1 << 20, VALUE_ALIGN = 16 };

struct import {
    weft_world *world;
    weft_rows *rows;
    size_t named_count;
    struct named_module named[WEFT_MAX_TERMS];
    struct packed_rows packed;
    ARRAY(char) defaults; /* a packed row */
};

static size_t block_size(const struct packed_rows *packed) {
    return packed->rows_a_block * packed->size;
}

static weft_status add_module(struct import *import, struct named_module named) {
    weft_rows *rows = import->rows;
    struct packed_rows *packed = &import->packed;
    const weft_module *module = named.module;
    const struct target like = {module->name, .offset = packed->size, .positional = true,
                                .may_be_blank = !named.is_required};
    packed->modules[packed->module_count] = module;
    packed->offsets[packed->module_count++] = packed->size;
    packed->size += module->size;
    weft_status status = WEFT_OK;
    for (const weft_field *field = module->fields;
         named.is_read && field && field->name && status == WEFT_OK; field++)
        status = weft__targets_add(rows->heap, &rows->targets, field, like);
    return status;
}

static weft_status lay_out(struct import *import, const weft_node *node) {
    weft_rows *rows = import->rows;
    struct packed_rows *packed = &import->packed;
    import->named_count = named_modules(node, import->named);
    for (size_t i = 0; i < import->named_count; i++) {
        const weft_module *module = import->named[i].module;
        packed->size = align_up(packed->size, min_size(max_size(module->align, 1), VALUE_ALIGN));
        const weft_status status = add_module(import, import->named[i]);
        if (status != WEFT_OK) return status;
    }
    if (!rows->targets.all.count || !packed->size)
        return error_set(WEFT_INVALID, "the node type reads no module that has fields: name one "
                                       "with WEFT_WRITES, and give it .fields");
    rows->targets.row_size = packed->size;
    packed->rows_a_block = divide_up(min_size(BLOCK_BYTES, rows->file_size) + 1, packed->size);
    if (!array_renew(rows->heap, &import->defaults, packed->size)) return WEFT_NO_MEMORY;
    memset(import->defaults.items, 0, packed->size);
    for (size_t m = 0; m < packed->module_count; m++)
        weft__world_reset_value(import->defaults.items + packed->offsets[m], packed->modules[m]);
    return WEFT_OK;
}

static weft_status keep_row(struct import *import, const char *row) {
    struct packed_rows *packed = &import->packed;
    struct heap *heap = import->rows->heap;
    if (!weft__keeps_row(import->world, packed->count + packed->passed_over)) {
        packed->passed_over++;
        return WEFT_OK;
    }
    if (packed->count == packed->blocks.count * packed->rows_a_block) {
        char *block = array_make_room(heap, &packed->blocks)
                          ? weft__heap_allocate_aligned(heap, block_size(packed), CACHE_LINE)
                          : NULL;
        if (!block) return WEFT_NO_MEMORY;
        array_push(&packed->blocks, block);
    }
    memcpy(packed_row(packed, packed->count), row, packed->size);
    packed->count++;
    return WEFT_OK;
}

static weft_status read_rows(struct import *import, const weft_node *node) {
    weft_rows *rows = import->rows;
    if (rows->status == WEFT_OK && weft__rows_check(rows, lay_out(import, node)))
        weft__rows_aim(rows);
    while (weft__rows_read(rows, import->defaults.items))
        weft__rows_check(rows, keep_row(import, rows->row.items));
    if (rows->status == WEFT_OK && !rows->is_npy && !rows->count && !rows->text.table.header.line &&
        weft__check_headings(rows))
        weft__rows_check(rows, error_set(WEFT_INVALID, "it has neither a header nor a row"));
    return weft__rows_finish(rows);
}

static bool is_filled(const struct targets *targets, const weft_module *module) {
    for (size_t i = 0; i < targets->all.count; i++)
        if (targets->all.items[i].module == module->name && targets->all.items[i].filled)
            return true;
    return false;
}

/* The units get an optional module only if the file has a column for it. */
static void drop_absent_modules(struct import *import) {
    struct packed_rows *packed = &import->packed;
    packed->module_count = 0;
    for (size_t m = 0; m < import->named_count; m++) {
        if (!import->named[m].is_required && !is_filled(&import->rows->targets, packed->modules[m]))
            continue;
        packed->modules[packed->module_count] = packed->modules[m];
        packed->offsets[packed->module_count++] = packed->offsets[m];
    }
}

static void log_left_overs(const weft_rows *rows) {
    struct name_list fields = {0};
    struct target_name name;
    bool has_units = false;
    for (const struct target *target = rows->targets.all.items;
         target < array_end(&rows->targets.all); target++) {
        has_units |= target->filled && target->kind == WEFT_KIND_UNIT;
        if (!target->filled && !target->may_be_blank)
            weft__name_list_add(&fields, span_of(weft__target_name(target, &name)));
    }
    weft__rows_log_doubts(rows);
    if (rows->unused_columns.count)
        weft__rows_notice(rows, "no field takes these columns: %s", rows->unused_columns.text);
    if (fields.count)
        weft__rows_notice(rows, "these fields have no column, and keep their defaults: %s",
                          fields.text);
    if (rows->has_id_column && has_units)
        weft__rows_notice(rows, "the units have new ids, not those of column \"id\", and the "
                                "fields that hold units have the file's numbers");
}

static weft_status run(struct import *import, weft_world *world, const weft_node *node,
                       weft_unit *first) {
    struct scene_numerals numerals;
    weft__scene_numerals_begin(&numerals);
    weft_status status = read_rows(import, node);
    weft__scene_numerals_end(&numerals);
    status = weft__world_agree(world, status, "weft_import", NULL);
    if (status != WEFT_OK) return status;
    drop_absent_modules(import);
    if (import->packed.count + import->packed.passed_over)
        status = weft__spawn_packed_rows(world, &import->packed, first);
    if (status == WEFT_OK) log_left_overs(import->rows);
    return status;
}

weft_status weft_import(weft_world *world, const weft_node *node, const char *path,
                        weft_unit *first, size_t *count) {
    if (first) *first = WEFT_NO_UNIT;
    if (count) *count = 0;
    weft_status status = weft__world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!node || !path) {
        weft__error_format(WEFT_INVALID, "weft_import: the %s is NULL",
                           node ? "path" : "node type");
        return weft__world_report(world);
    }
    if (!weft_family_get(world, node)) return weft_last_status();
    struct import import = {.world = world, .rows = weft__rows_open(world, path)};
    if (!import.rows) return weft__world_agree(world, weft_last_status(), __func__, NULL);

    weft_unit made = WEFT_NO_UNIT;
    status = run(&import, world, node, &made);
    if (first) *first = made;
    if (count && made) *count = import.packed.count + import.packed.passed_over;

    struct heap *heap = weft__world_heap(world);
    for (size_t i = 0; i < import.packed.blocks.count; i++)
        weft__heap_release(heap, import.packed.blocks.items[i], block_size(&import.packed));
    array_free(heap, &import.packed.blocks);
    array_free(heap, &import.defaults);
    weft__rows_free(import.rows);
    return status;
}
