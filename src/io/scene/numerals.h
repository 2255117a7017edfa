/* A scene's numbers must not depend on the calling thread's locale, rounding mode or treatment of
 * denormals, nor spring its floating-point traps. So they are converted between these two calls. */
#ifndef WEFT_IO_SCENE_NUMERALS_H
#define WEFT_IO_SCENE_NUMERALS_H

#include "jobs/os/floats.h"

#include <locale.h>

/* What the thread had. */
struct scene_numerals {
    locale_t locale;
    os_float_state floats;
};

void weft__scene_numerals_begin(struct scene_numerals *saved);
void weft__scene_numerals_end(const struct scene_numerals *saved);

#endif
