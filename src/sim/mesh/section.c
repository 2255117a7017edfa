/* The meshes' nodes. */
#include "section/section.h"
#include "section/difference.h"
#include "sim/mesh/mesh.h"

struct staged_mesh {
    struct mesh *mesh;
    const char *lent;          /* a snapshot's values... */
    struct value_array values; /* ...or a checkpoint's */
};

typedef ARRAY(struct staged_mesh) staged_meshes;

static size_t mesh_count(const weft_world *world) {
    return weft__meshes_of(world) ? weft__meshes_of(world)->count : 0;
}

static void write_all(const weft_world *world, struct writer *writer) {
    for (size_t i = 0; i < mesh_count(world); i++) {
        const struct mesh *mesh = weft__meshes_of(world)->items[i];
        write_text(writer, mesh->module->name);
        for (size_t axis = 0; axis < AXES; axis++) write_number(writer, mesh->nodes[axis]);
        write_module(writer, mesh->module);
        write_values(writer, sequence_of(mesh->module, mesh->values, mesh->node_count));
    }
}

static bool differs(const weft_world *a, const weft_world *b, FILE *out) {
    if (mesh_count(a) != mesh_count(b))
        return weft__say_text(out, "%zu meshes against %zu\n", mesh_count(a), mesh_count(b));
    for (size_t i = 0; i < mesh_count(a); i++) {
        const struct mesh *ours = weft__meshes_of(a)->items[i],
                          *theirs = weft__meshes_of(b)->items[i];
        if (weft__texts_differ(ours->module->name, theirs->module->name) ||
            memcmp(ours->nodes, theirs->nodes, sizeof ours->nodes) != 0)
            return weft__say_text(out, "mesh %s is not in the second world, or has other nodes\n",
                                  ours->module->name);
        struct value_pair pair = {.types = {types_find(&a->store.types, ours->module),
                                            types_find(&b->store.types, theirs->module)}};
        for (size_t node = 0; node < ours->node_count; node++) {
            pair.values[0] = (const uint8_t *)ours->values + node * ours->module->size;
            pair.values[1] = (const uint8_t *)theirs->values + node * theirs->module->size;
            if (weft__values_differ(&pair))
                return weft__say_text(out, "mesh %s, node %zu", ours->module->name, node) &&
                       weft__say_values(out, &pair);
        }
    }
    return false;
}

static void read_mesh(weft_world *world, struct reader *reader, struct staged_mesh *staged) {
    struct text name;
    size_t nodes[AXES];
    const struct type *type =
        weft__types_find_name(&world->store.types, weft__read_name(reader, &name));
    const struct mesh *mesh = staged->mesh = type ? weft__mesh_find(world, type->module) : NULL;
    for (size_t axis = 0; axis < AXES; axis++) nodes[axis] = weft__read_number(reader);
    if (reader_ok(reader) && !mesh) weft__reader_check(reader, weft__mesh_unknown(name.bytes));
    if (!reader_ok(reader) || !mesh) return;
    if (memcmp(nodes, mesh->nodes, sizeof nodes) != 0)
        weft__reader_check(
            reader, error_set(WEFT_INVALID, "mesh %s had %zu by %zu by %zu nodes: add it as it was",
                              name.bytes, nodes[0], nodes[1], nodes[2]));
    const struct saved_module saved = weft__read_module(reader);
    if (!weft__reader_expect(reader, saved.module == mesh->module,
                             "a mesh has values of another module"))
        return;
    if (reader_is_snapshot(reader))
        staged->lent = reader->source->lend(reader);
    else if (weft__reader_need(reader,
                               weft__value_array_reserve(&world->heap, &staged->values,
                                                         mesh->module, 0, mesh->node_count)))
        weft__read_values(reader, &saved,
                          sequence_of(mesh->module, staged->values.bytes, mesh->node_count));
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    staged_meshes *staged = context;
    while (reader_has_more(reader) &&
           weft__reader_need(reader, array_make_room(&world->heap, staged))) {
        array_push(staged, (struct staged_mesh){0});
        read_mesh(world, reader, array_end(staged) - 1);
    }
}

/* A mesh that was not saved gets zeros. */
static void commit(weft_world *world, void *context) {
    const staged_meshes *staged = context;
    for (size_t i = 0; i < mesh_count(world); i++) {
        const struct mesh *mesh = weft__meshes_of(world)->items[i];
        const struct staged_mesh *saved = staged->items;
        while (saved < array_end(staged) && saved->mesh != mesh) saved++;
        if (saved < array_end(staged))
            memcpy(mesh->values, saved->lent ? saved->lent : saved->values.bytes, mesh_bytes(mesh));
        else
            memset(mesh->values, 0, mesh_bytes(mesh));
    }
}

static void release(weft_world *world, void *context) {
    staged_meshes *staged = context;
    for (size_t i = 0; i < staged->count; i++)
        weft__value_array_free(&world->heap, &staged->items[i].values);
    array_free(&world->heap, staged);
}

const struct section weft__meshes_section = {
    "meshes", write_all, write_all,         differs, sizeof(staged_meshes),
    prepare,  commit,    .release = release};
