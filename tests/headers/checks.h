/* What the C and the C++ halves of the macro test share. */
#ifndef WEFT_TESTS_HEADERS_CHECKS_H
#define WEFT_TESTS_HEADERS_CHECKS_H

#include <weft/weft.h>

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)   \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

typedef struct Place {
    float x, y;
} Place;
/* C++ defines these, and both languages use them. */
WEFT_DECLARE(Place);
WEFT_DECLARE(Marked);

/* Each gives the hash of the world that it built. */
WEFT_BEGIN_
uint64_t check_macros_in_c(void);
uint64_t check_macros_in_cpp(void);
WEFT_END_

#endif
