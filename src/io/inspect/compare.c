/* The state hash, and the first difference in what it covers. It holds nothing of the world's
 * history, such as empty tables or known types. */
#include "io/sections.h"
#include "section/difference.h"
#include "world/sections.h"

#include <weft/inspect.h>

static uint64_t hash_part(const weft_world *world, struct world_part part, size_t begin,
                          size_t end) {
    struct hash_writer hashing;
    weft__hash_writer_init(&hashing, &world->store.types);
    hashing.writer.part = part;
    for (size_t i = begin; i < end; i++)
        if (weft__sections[i]->hash && section_has_part(weft__sections[i], part))
            weft__sections[i]->hash(world, &hashing.writer);
    return weft__hasher_result(&hashing.hasher);
}

/* The regions' hashes are summed, so each rank needs only its own. 0: a failure, which is logged.
 */
static uint64_t hash_regions(const weft_world *world, size_t begin, size_t end) {
    const struct regions *regions = world->store.regions;
    const bool arranged = weft__sections_arrange(world);
    const uint64_t common = hash_part(world, (struct world_part){.kind = COMMON_PART}, begin, end);
    struct tally all = {.maxima = {common, ~common}};
    for (uint32_t region = regions->first; arranged && region < regions->end; region++)
        all.sums[0] +=
            mix64(hash_part(world, (struct world_part){REGION_PART, region}, begin, end) + region);
    world_announce(world, "weft_world_hash", 0);
    const weft_status status = world_result(world, arranged ? WEFT_OK : WEFT_NO_MEMORY);
    if (weft__runner_conclude(&world->runner, status, &all) != WEFT_OK) return 0;
    if (all.maxima[0] == ~all.maxima[1]) return mix64(all.sums[0]) + common;
    world_result(world, error_set(WEFT_INVALID,
                                  "the world has no one hash, since its resources or meshes differ "
                                  "between ranks: write the same values to them on every rank"));
    return 0;
}

static uint64_t hash_sections(const weft_world *world, size_t begin, size_t end) {
    return world->store.regions
               ? hash_regions(world, begin, end)
               : hash_part(world, (struct world_part){.kind = WHOLE_RANK}, begin, end);
}

uint64_t weft_world_hash(const weft_world *world) {
    if (world_admit(world, __func__) != WEFT_OK) return 0;
    weft__world_begin_callbacks(world);
    const uint64_t hash = hash_sections(world, 0, weft__section_count);
    weft__world_end_callbacks(world);
    return hash;
}

static bool section_differs(const weft_world *a, const weft_world *b, size_t index, FILE *out) {
    const struct section *section = weft__sections[index];
    if (section->regional && (a->store.regions || b->store.regions)) {
        /* A rank can say more only of what it holds in both. */
        if (hash_sections(a, index, index + 1) == hash_sections(b, index, index + 1)) return false;
        const bool is_all_here = !store_is_shared(&a->store) && !store_is_shared(&b->store);
        return (is_all_here && section->differs && section->differs(a, b, out)) ||
               weft__say_text(out, "the worlds differ in their %s\n", section->tag);
    }
    if (section->differs) return section->differs(a, b, out);
    return hash_sections(a, index, index + 1) != hash_sections(b, index, index + 1) &&
           weft__say_text(out, "the worlds differ in their %s\n", section->tag);
}

/* The units come first and the earlier sections last, since a unit says most about the cause. */
static bool worlds_differ(const weft_world *a, const weft_world *b, FILE *out) {
    size_t units = 0;
    while (weft__sections[units] != &weft__units_section) units++;
    for (size_t i = 0; i < weft__section_count; i++)
        if (section_differs(a, b, (units + i) % weft__section_count, out)) return true;
    return false;
}

bool weft_world_diff(const weft_world *a, const weft_world *b, FILE *out) {
    if (world_admit(a, __func__) != WEFT_OK || world_admit(b, __func__) != WEFT_OK) return true;
    weft__world_begin_callbacks(a);
    if (b != a) weft__world_begin_callbacks(b);
    const bool differ = worlds_differ(a, b, out);
    weft__world_end_callbacks(a);
    weft__world_end_callbacks(b);
    return differ;
}
