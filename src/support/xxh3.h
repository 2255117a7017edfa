/* The one place that includes xxHash. It is inlined, so that users need not link it. */
#ifndef WEFT_SUPPORT_XXH3_H
#define WEFT_SUPPORT_XXH3_H

#define XXH_INLINE_ALL
#include <xxhash.h>
#if XXH_VERSION_NUMBER < 800
#error "Weft needs xxHash 0.8 or later: earlier ones give other hashes and checksums"
#endif

#endif
