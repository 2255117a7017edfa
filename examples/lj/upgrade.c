#include "lj/upgrade.h"

#include "common/model.h"
#include "lj/lj.h"

typedef struct Motion {
    double velocity[3], force[3];
} Motion;
typedef Atom Anchor;

WEFT_STATIC_MODULE(Motion,
                   .fields = WEFT_FIELDS(WEFT_FIELD(Motion, velocity), WEFT_FIELD(Motion, force)));
WEFT_STATIC_MODULE(Anchor, .fields = WEFT_FIELDS(WEFT_FIELD(Anchor, at)));

/* Resources, which hold nothing between frames. */
typedef struct Sums {
    double values[3];
} Sums;
typedef uint64_t Longest;

WEFT_STATIC_MODULE(Sums);
WEFT_STATIC_MODULE(Longest);
WEFT_STATIC_TAG(Lists);

static void split_motions(weft_chunk *chunk) {
    const Motion *motions = weft_read(chunk, Motion);
    for (size_t i = 0; i < chunk->count; i++) {
        weft_cmd_add(chunk, chunk->units[i],
                     (weft_value){WEFT_TYPE(AtomVelocity), motions[i].velocity});
        weft_cmd_add(chunk, chunk->units[i], (weft_value){WEFT_TYPE(AtomForce), motions[i].force});
        weft_cmd_remove(chunk, chunk->units[i], WEFT_TYPE(Motion));
        weft_cmd_remove(chunk, chunk->units[i], WEFT_TYPE(Anchor));
    }
}

weft_status lj_load(weft_world *world, const char *path) {
    static const weft_module *const earlier[] = {WEFT_TYPE(Motion), WEFT_TYPE(Anchor),
                                                 WEFT_TYPE(Sums), WEFT_TYPE(Longest),
                                                 WEFT_TYPE(Lists)};
    static const weft_system_desc split = {
        .name = "split motions", .run = split_motions, .node = WEFT_NODE(WEFT_READS(Motion))};
    const weft_status status =
        weft_load(world, path, &(weft_load_desc){earlier, COUNT_OF(earlier)});
    if (status != WEFT_OK) return status;
    const weft_family *outdated = weft_family_get(world, &split.node);
    if (!outdated) return weft_last_status();
    return weft_family_count(outdated) ? weft_run(world, &split) : WEFT_OK;
}
