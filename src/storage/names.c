#include "storage/names.h"

#include <string.h>

bool names_reserve(struct heap *heap, struct names *names, size_t more) {
    return map_reserve(heap, &names->texts, more) && map_reserve(heap, &names->units, more);
}

void names_assign(struct heap *heap, struct names *names, weft_unit unit, const char *text) {
    const char *old = names_of(names, unit);
    if (old) {
        map_remove(&names->texts, unit, (uintptr_t)old);
        map_remove(&names->units, map_text_key(old), unit);
        heap_release_text(heap, old);
    }
    if (text) {
        map_insert(&names->texts, unit, (uintptr_t)text);
        map_insert(&names->units, map_text_key(text), unit);
    }
}

weft_unit names_find(const struct names *names, const char *text) {
    const uint64_t key = map_text_key(text);
    for (size_t probes = 0;;) {
        const weft_unit unit = map_next(&names->units, key, &probes);
        if (!unit || strcmp(names_of(names, unit), text) == 0) return unit;
    }
}

void names_clear(struct heap *heap, struct names *names) {
    for (size_t i = 0; i < names->texts.capacity; i++)
        heap_release_text(heap, (const char *)names->texts.entries[i].value);
    map_clear(&names->texts);
    map_clear(&names->units);
}

void names_free(struct heap *heap, struct names *names) {
    names_clear(heap, names);
    map_free(heap, &names->texts);
    map_free(heap, &names->units);
}
