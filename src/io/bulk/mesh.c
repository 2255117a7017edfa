#include "sim/mesh/mesh.h"
#include "io/bulk/bulk.h"

const char *weft__mesh_view(const weft_world *world, const weft_module *module, size_t nodes[3]) {
    const struct mesh *mesh = weft__mesh_find(world, module);
    if (!mesh) {
        weft__mesh_unknown(weft__module_name(module));
        return NULL;
    }
    memcpy(nodes, mesh->nodes, sizeof mesh->nodes);
    return mesh->values;
}
