#include "common/ranks.h"

void ranks_begin(void) {}

void ranks_end(void) {}

unsigned ranks_count(void) {
    return 1;
}

bool ranks_is_first(void) {
    return true;
}

weft_world *ranks_create_world(const weft_world_desc *desc) {
    return weft_world_create(desc);
}

bool ranks_all(bool yes) {
    return yes;
}

int ranks_follow_first(int value) {
    return value;
}
