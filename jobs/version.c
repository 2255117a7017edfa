#include <weft/base.h>

unsigned weft_version(void) {
    return WEFT_VERSION;
}
