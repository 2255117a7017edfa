/* A shared library, built with -fvisibility=hidden, that defines one module and uses another. */
#include <weft/module.h>

typedef int Charge;
WEFT_MODULE(Charge);

WEFT_DECLARE(OfTheProgram);
WEFT_TAG(Marker);

__attribute__((visibility("default"))) const weft_module *const seen_by_library[] = {
    WEFT_TYPE(Charge), WEFT_TYPE(Marker), WEFT_TYPE(OfTheProgram)};
