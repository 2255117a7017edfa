/* weft info */
#include "io/command/command.h"
#include "io/data/number.h"

#include <inttypes.h>

static void print_real(FILE *out, const char *label, double real) {
    char text[NUMBER_TEXT];
    weft__number_print(&real, WEFT_KIND_F64, text);
    fprintf(out, "%-9s%s\n", label, text);
}

static void print_summary(const struct outline *outline, FILE *out) {
    if (weft__outline_check_whole(outline) == WEFT_OK)
        fputs("whole    yes\n", out);
    else
        fprintf(out, "whole    no: %s\n", weft_last_error());
    fprintf(out, "version  %" PRIu64 "\nbytes    %zu\n", outline->version, outline->file.size);
    if (!outline->has_time) return;
    fprintf(out, "frame    %" PRIu64 "\n", outline->frame);
    print_real(out, "time", outline->time);
    print_real(out, "dt", outline->dt);
    fprintf(out, "seed     %" PRIu64 "\nunits    %zu%s\n", outline->seed, outline->unit_count,
            outline->fault ? " or more" : "");
    if (outline->state.size) weft__say(out, "state    %.*s\n", WHOLE(outline->state));

    if (outline->parts) fprintf(out, "regions  %zu\n", outline->parts - 1);
    const weft_space *space = &outline->space;
    if (!space->position) return;
    weft__say(out, "space    %s", space->position->name);
    for (size_t axis = 0; axis < space->dimensions; axis++)
        fprintf(out, "%s %g to %g%s", axis ? "," : ":", space->low[axis], space->high[axis],
                space->wraps[axis] ? " (wraps)" : "");
    fputc('\n', out);
}

static void print_table(const struct outline *outline, const struct saved_table *table, FILE *out) {
    const struct saved_values *columns = table_columns(outline, table);
    size_t size = table->rows * sizeof(weft_unit);
    for (size_t i = 0; i < table->column_count; i++)
        size += table->rows * columns[i].type->module.size + columns[i].extras.size;
    fprintf(out, "%12zu %12zu ", table->rows, size);
    for (size_t i = 0; i < table->column_count; i++)
        weft__say(out, " %s", columns[i].type->module.name);
    if (!table->column_count) fputs(" (no modules)", out);
    if (table->state.size) weft__say(out, ", in state %.*s", WHOLE(table->state));
    if (outline->parts) fprintf(out, ", in region %" PRIu64, table->region);
    fputc('\n', out);
}

static void print_module(const struct described *type, FILE *out) {
    static const char *const kinds[] = {"",    "bool", "i8",  "i16", "i32", "i64",  "u8",
                                        "u16", "u32",  "u64", "f32", "f64", "unit", "text"};
    const weft_module *module = &type->module;
    weft__say(out, "%12zu %12zu  %s", type->units, module->size, module->name);
    if (type->item) weft__say(out, ": a list of %s", type->item->module.name);
    for (const weft_field *field = module->fields; field->name; field++) {
        const size_t item = weft_kind_size(field->kind);
        if (!item) break;
        weft__say(out, "%s %s %s", field == module->fields ? ":" : ",", field->name,
                  kinds[field->kind]);
        if (field->size > item) fprintf(out, "[%zu]", field->size / item);
    }
    fputs(type->has_extras ? " (and bytes that only the program can read)\n" : "\n", out);
}

void weft__command_info(const struct outline *outline, FILE *out) {
    print_summary(outline, out);

    if (outline->tables.count) fprintf(out, "\nTables\n%12s %12s  modules\n", "units", "bytes");
    for (size_t i = 0; i < outline->tables.count; i++)
        print_table(outline, &outline->tables.items[i], out);

    if (outline->modules.count) fprintf(out, "\nModules\n%12s %12s\n", "units", "bytes each");
    for (size_t i = 0; i < outline->modules.count; i++)
        print_module(outline->modules.items[i], out);

    if (outline->resources.count) fputs("\nResources\n", out);
    for (size_t i = 0; i < outline->resources.count; i++)
        weft__say(out, "  %s\n", outline->resources.items[i].type->module.name);

    if (outline->meshes.count) fputs("\nMeshes\n", out);
    for (const struct saved_mesh *mesh = outline->meshes.items; mesh < array_end(&outline->meshes);
         mesh++)
        weft__say(out, "  %s: %zu by %zu by %zu nodes\n", mesh->values.type->module.name,
                  mesh->nodes[0], mesh->nodes[1], mesh->nodes[2]);

    if (outline->totals.count) fprintf(out, "\nSections\n%12s\n", "bytes");
    for (size_t i = 0; i < outline->totals.count; i++) {
        const struct section_total *total = &outline->totals.items[i];
        weft__say(out, "%12zu  %.*s", total->bytes, WHOLE(total->tag));
        fprintf(out, total->count > 1 ? ", in %zu parts\n" : "\n", total->count);
    }
}
