/* Under -fvisibility=hidden, a program and its shared library see the same modules. */
#include "harness/check.h"

#include <weft/module.h>

WEFT_DECLARE(Charge);
WEFT_DECLARE(Marker);
WEFT_TAG(OfTheProgram);

extern const weft_module *const seen_by_library[3];

int main(void) {
    const weft_module *const seen[] = {WEFT_TYPE(Charge), WEFT_TYPE(Marker),
                                       WEFT_TYPE(OfTheProgram)};
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        CHECK(seen[i] == seen_by_library[i], "there are two of %s", seen[i]->name);
    return 0;
}
