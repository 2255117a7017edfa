#include "vectors/kernels.h"

#include <stdlib.h>
#include <strings.h>

enum { PORTABLE, SSE2, AVX2, AVX512, VERSIONS };

static const struct kernels *best_up_to(size_t cap) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (cap >= AVX512 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl"))
        return &weft__avx512_kernels;
    if (cap >= AVX2 && __builtin_cpu_supports("avx2")) return &weft__avx2_kernels;
    if (cap >= SSE2) return &weft__sse2_kernels;
#endif
    (void)cap;
    return &weft__portable_kernels;
}

const struct kernels *weft__kernels_choose(void) {
    static const char *const names[VERSIONS] = {"portable", "sse2", "avx2", "avx512"};
    const char *wanted = getenv("WEFT_VECTORS");
    if (!wanted || !*wanted) return best_up_to(AVX512);
    for (size_t cap = 0; cap < VERSIONS; cap++)
        if (strcasecmp(wanted, names[cap]) == 0) return best_up_to(cap);
    weft__error_format(
        WEFT_INVALID,
        "$WEFT_VECTORS is " NAME ": set it to portable, sse2, avx2 or avx512, or unset it", wanted);
    return NULL;
}
