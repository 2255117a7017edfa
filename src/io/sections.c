#include "io/sections.h"

#include "world/sections.h"

extern const struct section weft__world_state_section, weft__grids_section,
    weft__grid_shapes_section, weft__space_section, weft__pairs_section, weft__meshes_section,
    weft__regions_section, weft__regional_pairs_section;

/* Add new ones at the end, since the order is the hash's. A region's part of a checkpoint begins
 * with the regions' own section, which also tells the later ones what to expect. */
const struct section *const weft__sections[] = {
    &weft__regions_section,     &weft__time_section,           &weft__world_state_section,
    &weft__units_section,       &weft__names_section,          &weft__resources_section,
    &weft__systems_section,     &weft__mail_section,           &weft__grids_section,
    &weft__grid_shapes_section, &weft__space_section,          &weft__pairs_section,
    &weft__meshes_section,      &weft__timed_mail_section,     &weft__changes_section,
    &weft__lists_section,       &weft__regional_pairs_section,
};

enum { SECTIONS = sizeof weft__sections / sizeof *weft__sections };
const size_t weft__section_count = SECTIONS;

bool weft__sections_arrange(const weft_world *world) {
    for (size_t i = 0; world->store.regions && i < SECTIONS; i++)
        if (weft__sections[i]->arrange && !weft__sections[i]->arrange(owned(world))) return false;
    return true;
}

weft_status weft__sections_restore(weft_world *world, struct reader *reader, open_function *open) {
    ASSERT(*world->runner.in_callback);
    size_t offsets[SECTIONS + 1] = {0};
    for (size_t i = 0; i < SECTIONS; i++)
        offsets[i + 1] = offsets[i] + align_up(weft__sections[i]->staged_size, CACHE_LINE);
    char *staged = weft__heap_allocate(&world->heap, offsets[SECTIONS]);
    if (!staged) return WEFT_NO_MEMORY;

    for (size_t i = 0; i < SECTIONS && reader_ok(reader); i++) {
        open(reader, i);
        weft__sections[i]->prepare(world, reader, staged + offsets[i]);
        weft__reader_expect(reader, reader->left == 0, "bytes follow the end of a section");
    }
    reader->status = store_agree(&world->store, reader->status, "restore");
    for (size_t i = 0; i < SECTIONS && reader_ok(reader); i++)
        if (weft__sections[i]->commit) weft__sections[i]->commit(world, staged + offsets[i]);
    for (size_t i = 0; i < SECTIONS; i++)
        if (weft__sections[i]->release) weft__sections[i]->release(world, staged + offsets[i]);
    weft__heap_release(&world->heap, staged, offsets[SECTIONS]);
    if (reader_ok(reader)) weft__routing_recount(&world->routing);
    return reader->status;
}
