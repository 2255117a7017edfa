#include "contestants/contestant.h"

const struct adapter adapters[CONTESTANT_COUNT] = {
    [WEFT] = {"Weft", enter_weft, BENCH_WEFT_VERSION},
    [FLAT] = {"flat", enter_flat, "arrays with OpenMP"},
    [FUSED] = {"flat fused", enter_fused, NULL},
    [MEMCPY] = {"memcpy", enter_memcpy, NULL},
#ifdef BENCH_TBB
    [TBB] = {"oneTBB", enter_tbb, version_of_tbb},
#else
    [TBB] = {"oneTBB", NULL, "not installed"},
#endif
#ifdef BENCH_FLECS
    [FLECS] = {"flecs", enter_flecs, version_of_flecs},
    [FLECS_SPARSE] = {"flecs sparse", enter_flecs_sparse, NULL},
#else
    [FLECS] = {"flecs", NULL, "not installed"},
    [FLECS_SPARSE] = {"flecs sparse", NULL, NULL},
#endif
#ifdef BENCH_ENTT
    [ENTT] = {"EnTT", enter_entt, version_of_entt},
#else
    [ENTT] = {"EnTT", NULL, "not installed"},
#endif
};
