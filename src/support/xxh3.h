/* The one door to xxHash, which is inlined so that users need not link it. */
#ifndef WEFT_SUPPORT_XXH3_H
#define WEFT_SUPPORT_XXH3_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#endif
