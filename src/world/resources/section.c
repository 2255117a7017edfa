/* The resources. One that has its default value is saved, but hashes like one that is not there. */
#include "section/difference.h"
#include "types/notices.h"
#include "world/sections.h"

struct staged_resource {
    struct resource *resource;
    struct value_array value;
    bool owns;
};

typedef ARRAY(struct staged_resource) staged_resources;

static void write_one(const struct resource *resource, struct writer *writer) {
    write_module(writer, resource->type->module);
    write_values(writer, sequence_of(resource->type->module, resource->value, 1));
}

static void write_all(const weft_world *world, struct writer *writer) {
    const struct resource *resource;
    for (size_t position = 0;
         (resource = weft__resources_next(&world->store.resources, &position));)
        write_one(resource, writer);
}

static void hash(const weft_world *world, struct writer *writer) {
    const struct resource *resource;
    for (size_t position = 0;
         (resource = weft__resources_next(&world->store.resources, &position));) {
        const struct sequence value = sequence_of(resource->type->module, resource->value, 1);
        weft__notice_unhashed(writer->types, &value);
        if (weft__resource_is_set(resource)) write_one(resource, writer);
    }
    write_text(writer, NULL);
}

static bool any_differs(const struct store *a, const struct store *b, const char *which,
                        FILE *out) {
    const struct resource *ours;
    for (size_t position = 0; (ours = weft__resources_next(&a->resources, &position));) {
        const char *name = ours->type->module->name;
        const struct type *type = weft__types_find_name(&b->types, name);
        const struct resource *theirs = type ? resources_find(&b->resources, type->module) : NULL;
        if (!theirs || !theirs->held) {
            if (weft__resource_is_set(ours))
                return weft__say_text(out, "resource %s is only in the %s world\n", name, which);
            continue;
        }
        const struct value_pair pair = {{ours->type, type}, {ours->value, theirs->value}};
        if ((weft__resource_is_set(ours) || weft__resource_is_set(theirs)) &&
            weft__values_differ(&pair))
            return weft__say_text(out, "resource %s", name) && weft__say_values(out, &pair);
    }
    return false;
}

static bool differs(const weft_world *a, const weft_world *b, FILE *out) {
    return any_differs(&a->store, &b->store, "first", out) ||
           any_differs(&b->store, &a->store, "second", out);
}

static void read_one(struct store *store, struct reader *reader, struct staged_resource *staged) {
    const struct saved_module saved = weft__read_module(reader);
    if (!saved.module || !weft__reader_holds(reader, 1, saved.size)) return;
    const struct type *type = weft__types_learn(&store->types, saved.module);
    if (!weft__reader_check(reader, type ? WEFT_OK : weft_last_status())) return;
    staged->resource = weft__resources_reserve(&store->resources, type);
    staged->owns =
        weft__reader_need(reader,
                          staged->resource && weft__value_array_reserve(store->heap, &staged->value,
                                                                        saved.module, 0, 1)) &&
        weft__read_values(reader, &saved, sequence_of(saved.module, staged->value.bytes, 1));
}

static void prepare(weft_world *world, struct reader *reader, void *context) {
    staged_resources *staged = context;
    while (reader_has_more(reader) &&
           weft__reader_need(reader, array_make_room(&world->heap, staged))) {
        array_push(staged, (struct staged_resource){0});
        read_one(&world->store, reader, array_end(staged) - 1);
    }
}

static void commit(weft_world *world, void *context) {
    staged_resources *staged = context;
    struct resource *resource;
    for (size_t position = 0;
         (resource = weft__resources_next(&world->store.resources, &position));)
        weft__resource_drop(resource);
    for (struct staged_resource *one = staged->items; one < array_end(staged); one++) {
        weft__resource_replace(one->resource, one->value.bytes);
        one->owns = false;
    }
}

static void release(weft_world *world, void *context) {
    staged_resources *staged = context;
    for (struct staged_resource *one = staged->items; one < array_end(staged); one++) {
        if (one->owns) weft__values_destroy(one->resource->type->module, one->value.bytes, 1);
        weft__value_array_free(&world->heap, &one->value);
    }
    array_free(&world->heap, staged);
}

const struct section weft__resources_section = {
    "resources", write_all,         hash, differs, sizeof(staged_resources), prepare,
    commit,      .release = release};
