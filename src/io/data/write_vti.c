/* .vti files: a mesh's nodes as the points of an image. */
#include "io/data/writers.h"
#include "io/data/xml.h"

struct vti {
    struct array_writer out;
    char gathered[3 * BASE64_TRIPLES];
};

static void put_extent(FILE *file, const struct mesh_source *mesh) {
    fprintf(file, "Extent=\"0 %zu 0 %zu 0 %zu\"", mesh->nodes[0] - 1, mesh->nodes[1] - 1,
            mesh->nodes[2] - 1);
}

static void put_geometry(FILE *file, const struct mesh_source *mesh) {
    const weft_space *space = &mesh->space;
    double origin[3] = {0, 0, 0}, spacing[3] = {1, 1, 1};
    for (size_t axis = 0; axis < min_size(space->dimensions, 3); axis++) {
        origin[axis] = space->low[axis];
        spacing[axis] = (space->high[axis] - space->low[axis]) / (double)mesh->nodes[axis];
    }
    fputs("<ImageData Whole", file);
    put_extent(file, mesh);
    fprintf(file, " Origin=\"%.17g %.17g %.17g\" Spacing=\"%.17g %.17g %.17g\">\n<Piece ",
            origin[0], origin[1], origin[2], spacing[0], spacing[1], spacing[2]);
    put_extent(file, mesh);
    fputs(">\n", file);
}

static void put_field(struct vti *vti, const struct mesh_source *mesh,
                      const struct export_column *column) {
    const size_t count = mesh_node_count(mesh), stride = mesh->module->size;
    const size_t at_once = column->size == stride ? count : sizeof vti->gathered / column->size;
    weft__array_begin(&vti->out,
                      (struct array_desc){column->name, column->kind, column->items, count});
    for (size_t done = 0; done < count; done += max_size(at_once, 1)) {
        const size_t piece = min_size(count - done, max_size(at_once, 1));
        const char *from = mesh->values + done * stride + column->offset;
        if (piece > 1 && column->size != stride) {
            for (size_t i = 0; i < piece; i++)
                memcpy(vti->gathered + i * column->size, from + i * stride, column->size);
            from = vti->gathered;
        }
        weft__array_put(&vti->out, from, piece * column->size);
    }
    weft__array_end(&vti->out);
}

static void put_fields(struct vti *vti, const struct mesh_source *mesh) {
    const weft_module *module = mesh->module;
    const weft_kind kind = mesh->space.kind;
    if (!has_fields(module)) {
        struct export_column whole = {
            .kind = kind, .size = module->size, .items = module->size / weft_kind_size(kind)};
        snprintf(whole.name, sizeof whole.name, "%s", module->name);
        put_field(vti, mesh, &whole);
        return;
    }
    const struct unit_source fields = {.module_count = 1, .modules = &module};
    for (struct export_column column = {0}; weft__next_column(&fields, &column);)
        put_field(vti, mesh, &column);
}

weft_status weft__write_vti(FILE *file, void *context) {
    const struct mesh_source *mesh = context;
    struct vti *vti = weft__heap_allocate(mesh->heap, sizeof *vti);
    if (!vti) return WEFT_NO_MEMORY;
    weft__array_writer_init(&vti->out, file);
    weft__vtk_begin(file, "ImageData");
    put_geometry(file, mesh);
    fputs("<PointData>\n", file);
    put_fields(vti, mesh);
    fputs("</PointData>\n</Piece>\n</ImageData>\n</VTKFile>\n", file);
    weft__heap_release(mesh->heap, vti, sizeof *vti);
    return WEFT_OK;
}
