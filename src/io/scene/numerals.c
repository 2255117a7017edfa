#include "io/scene/numerals.h"

void weft__scene_numerals_begin(struct scene_numerals *saved) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    saved->locale = plain ? uselocale(plain) : (locale_t)0;
    os_float_state_reset(&saved->floats);
}

void weft__scene_numerals_end(const struct scene_numerals *saved) {
    os_float_state_restore(&saved->floats);
    if (saved->locale) freelocale(uselocale(saved->locale));
}
