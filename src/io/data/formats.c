/* Choosing an export's format by the ending of its path. */
#include "io/data/writers.h"
#include "io/scene/numerals.h"

struct format {
    const char *ending;
    write_function *write;
};

/* `step` is what a .pvd series would get. */
static weft_status export_as(const struct format *formats, const char *endings,
                             const struct series_step *step, const char *path) {
    if (!path) return error_set(WEFT_INVALID, "the path is NULL: name the file to write");
    while (formats->ending && !path_ends_with(path, formats->ending)) formats++;
    if (!formats->ending && !path_ends_with(path, ".pvd"))
        return error_set(WEFT_INVALID, "cannot export to \"%.500s\": end its name with %s or .pvd",
                         path, endings);
    struct scene_numerals numerals;
    weft__scene_numerals_begin(&numerals);
    const weft_status status = formats->ending
                                   ? weft__file_replace(path, formats->write, step->source)
                                   : weft__series_add(path, step);
    weft__scene_numerals_end(&numerals);
    return status;
}

/* A file must not take the old one's place if its source has failed. */
static weft_status write_units(write_function *write, FILE *file, struct unit_source *source) {
    const weft_status status = write(file, source);
    return source->status && *source->status != WEFT_OK ? *source->status : status;
}

static weft_status write_npy(FILE *file, void *source) {
    return write_units(weft__write_npy, file, source);
}

static weft_status write_csv(FILE *file, void *source) {
    return write_units(weft__write_csv, file, source);
}

static weft_status write_vtp(FILE *file, void *source) {
    return write_units(weft__write_vtp, file, source);
}

weft_status weft__export_units(struct unit_source *source, const char *path) {
    static const struct format formats[] = {
        {".npy", write_npy}, {".csv", write_csv}, {".vtp", write_vtp}, {0}};
    for (size_t i = 0; i < source->module_count; i++)
        if (source->modules[i]->size && !has_fields(source->modules[i]))
            return error_set(WEFT_INVALID,
                             "module %s has no fields to export: give it .fields, or select by it "
                             "with WEFT_WITH",
                             source->modules[i]->name);
    const struct series_step step = {".vtp", write_vtp, source, source->frame, source->time};
    return export_as(formats, ".npy, .csv, .vtp", &step, path);
}

weft_status weft__export_mesh(const struct mesh_source *source, const char *path) {
    static const struct format formats[] = {
        {".npy", weft__write_mesh_npy}, {".vti", weft__write_vti}, {0}};
    struct mesh_source mesh = *source;
    const struct series_step step = {".vti", weft__write_vti, &mesh, mesh.frame, mesh.time};
    return export_as(formats, ".npy, .vti", &step, path);
}
