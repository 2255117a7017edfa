/* A world's meshes. */
#include "sim/mesh/mesh.h"

#include "types/combine.h"

static size_t folded_bytes(const struct mesh *mesh, size_t axis) {
    return (MESH_MARGIN + mesh->nodes[axis] + MOST_WIDTH) * sizeof(size_t);
}

static size_t values_align(const struct mesh *mesh) {
    return max_size(mesh->module->align, CACHE_LINE);
}

static void destroy(struct heap *heap, struct mesh *mesh) {
    for (size_t axis = 0; axis < AXES; axis++)
        if (mesh->folded[axis])
            weft__heap_release(heap, mesh->folded[axis] - MESH_MARGIN, folded_bytes(mesh, axis));
    weft__heap_release_aligned(heap, mesh->values, mesh_bytes(mesh), values_align(mesh));
    weft__heap_release(heap, mesh->partial, mesh_bytes(mesh));
    weft__heap_release(heap, mesh->touched, block_count(mesh));
    weft__heap_release(heap, mesh, sizeof *mesh);
}

static void release_meshes(weft_world *world, void *state) {
    meshes *all = state;
    for (size_t i = 0; i < all->count; i++) destroy(&world->heap, all->items[i]);
    array_free(&world->heap, all);
}

static const struct attachment_kind kind = {"meshes", sizeof(meshes), .release = release_meshes};

meshes *weft__meshes_of(const weft_world *world) {
    return world_attachment(world, &kind);
}

struct mesh *weft__mesh_find(const weft_world *world, const weft_module *module) {
    const meshes *all = weft__meshes_of(world);
    for (size_t i = 0; all && i < all->count; i++)
        if (all->items[i]->module == module) return all->items[i];
    return NULL;
}

static weft_status describe(const struct space *space, const weft_mesh_desc *desc,
                            struct mesh *mesh) {
    const weft_module *module = desc->mesh;
    if (!weft__module_is_all(module, space->given.kind) || module->destroy || module->copy ||
        module->save)
        return error_set(WEFT_INVALID,
                         "that module is not just numbers of the space's kind, %s: use one that "
                         "is, with no hooks",
                         real_name(space));
    if (desc->width > MOST_WIDTH)
        return error_set(WEFT_INVALID, "its width is %u: give 1, 2 or 3", desc->width);
    *mesh = (struct mesh){module,
                          {1, 1, 1},
                          1,
                          desc->width ? desc->width : 2,
                          space->given.dimensions,
                          space->real_size,
                          .components = module->size / space->real_size};
    for (unsigned i = 0; i < AXES; i++) {
        const size_t nodes = desc->nodes[i];
        if (i < mesh->dimensions ? nodes == 0 : nodes > 1)
            return error_set(
                WEFT_INVALID,
                "nodes[%u] is %zu: give at least 1 on each of the space's %u axes, and no others",
                i, nodes, mesh->dimensions);
        if (i >= mesh->dimensions) break;
        if (nodes > WEFT_MAX_MESH_NODES)
            return error_set(WEFT_LIMIT, "nodes[%u] is %zu: the limit is %d", i, nodes,
                             WEFT_MAX_MESH_NODES);
        if (mesh->node_count > ((size_t)1 << 48) / module->size / nodes)
            return error_set(WEFT_NO_MEMORY,
                             "out of memory: no machine has room for that many nodes");
        mesh->nodes[i] = nodes;
        mesh->node_count *= nodes;
    }
    return weft__mesh_check_box(space);
}

weft_status weft__mesh_check_box(const struct space *space) {
    for (unsigned i = 0; i < space->given.dimensions; i++)
        if (!isnormal(space->given.high[i] - space->given.low[i]))
            return error_set(WEFT_INVALID,
                             "the space's box has no length on axis %u: give it low and high for "
                             "the nodes to lie between",
                             i);
    return WEFT_OK;
}

static bool fold_axes(struct heap *heap, const struct space *space, struct mesh *mesh) {
    size_t stride = 1;
    for (size_t axis = 0; axis < AXES; stride *= mesh->nodes[axis++]) {
        size_t *folded = weft__heap_allocate(heap, folded_bytes(mesh, axis));
        if (!folded) return false;
        mesh->folded[axis] = folded + MESH_MARGIN;
        const int64_t count = (int64_t)mesh->nodes[axis];
        for (int64_t node = -MESH_MARGIN; node < count + MOST_WIDTH; node++) {
            const int64_t at_edge = node < 0 ? 0 : node < count ? node : count - 1;
            mesh->folded[axis][node] =
                stride *
                (size_t)(space->period[axis] > 0 ? (node + MESH_MARGIN * count) % count : at_edge);
        }
    }
    return true;
}

static weft_status add_mesh(weft_world *world, const weft_mesh_desc *desc) {
    struct heap *heap = &world->heap;
    const struct space *space = weft__space_of(world);
    struct mesh described;
    if (!space) return weft__space_missing("it");
    if (weft__mesh_find(world, desc->mesh))
        return error_set(WEFT_DUPLICATE,
                         "the world has it already: name another by another module");
    if (!weft__types_declare(&world->store.types, desc->mesh) ||
        describe(space, desc, &described) != WEFT_OK)
        return weft_last_status();

    meshes *all = weft__world_attach(world, &kind);
    struct mesh *mesh =
        all && array_make_room(heap, all) ? weft__heap_allocate(heap, sizeof *mesh) : NULL;
    if (!mesh) return WEFT_NO_MEMORY;
    *mesh = described;
    mesh->values = weft__heap_allocate_aligned(heap, mesh_bytes(mesh), values_align(mesh));
    if (!mesh->values || !fold_axes(heap, space, mesh)) {
        destroy(heap, mesh);
        return WEFT_NO_MEMORY;
    }
    memset(mesh->values, 0, mesh_bytes(mesh));
    size_t index = all->count;
    while (index && strcmp(all->items[index - 1]->module->name, mesh->module->name) > 0) index--;
    array_insert(all, index, mesh);
    return WEFT_OK;
}

/* For one that another rank has failed to add. */
static void remove_mesh(weft_world *world, const weft_module *module) {
    meshes *all = weft__meshes_of(world);
    size_t index = 0;
    while (all->items[index]->module != module) index++;
    destroy(&world->heap, all->items[index]);
    array_remove(all, index);
}

weft_status weft_mesh_add(weft_world *world, const weft_mesh_desc *desc) {
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (!desc || !desc->mesh)
        return world_null(world, desc ? "the mesh's module" : "the description");
    const weft_status own = add_mesh(world, desc);
    if (own != WEFT_OK) weft__error_explain("mesh %.255s", weft__module_name(desc->mesh));
    const uint64_t digest =
        mix64(mix64(mix64(module_name_key(desc->mesh) + desc->nodes[0]) + desc->nodes[1]) +
              desc->nodes[2]) +
        desc->width;
    const weft_status agreed = world_agree(world, own, __func__, digest);
    if (own == WEFT_OK && agreed != WEFT_OK) remove_mesh(world, desc->mesh);
    return agreed;
}

weft_status weft__mesh_unknown(const char *name) {
    return error_set(WEFT_NOT_FOUND, "there is no mesh %.255s: add it with weft_mesh_add", name);
}

void *weft_mesh_raw(weft_world *world, const weft_module *mesh) {
    if (world_admit(world, "weft_mesh") != WEFT_OK) return NULL;
    const struct mesh *found = weft__mesh_find(world, mesh);
    if (!found)
        world_result(world,
                     mesh ? weft__mesh_unknown(weft__module_name(mesh)) : weft__module_check(mesh));
    return found ? found->values : NULL;
}
