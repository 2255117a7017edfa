#include "storage/names.h"

#include <string.h>

bool weft__names_reserve(struct heap *heap, struct names *names, size_t more) {
    return weft__map_reserve(heap, &names->texts, more) &&
           weft__map_reserve(heap, &names->units, more);
}

void weft__names_assign(struct heap *heap, struct names *names, weft_unit unit, const char *text) {
    const char *old = names_of(names, unit);
    if (old) {
        weft__map_remove(&names->texts, unit, (uintptr_t)old);
        weft__map_remove(&names->units, weft__map_text_key(old), unit);
        weft__heap_release_text(heap, old);
    }
    if (text) {
        ASSERT(!weft__names_find(names, text));
        weft__map_insert(&names->texts, unit, (uintptr_t)text);
        weft__map_insert(&names->units, weft__map_text_key(text), unit);
    }
}

weft_unit weft__names_find(const struct names *names, const char *text) {
    const uint64_t key = weft__map_text_key(text);
    for (size_t probes = 0;;) {
        const weft_unit unit = map_next(&names->units, key, &probes);
        if (!unit || strcmp(names_of(names, unit), text) == 0) return unit;
    }
}

void weft__names_clear(struct heap *heap, struct names *names) {
    for (size_t i = 0; i < names->texts.capacity; i++)
        weft__heap_release_text(heap, (const char *)names->texts.entries[i].value);
    weft__map_clear(&names->texts);
    weft__map_clear(&names->units);
}

void weft__names_free(struct heap *heap, struct names *names) {
    weft__names_clear(heap, names);
    weft__map_free(heap, &names->texts);
    weft__map_free(heap, &names->units);
    array_free(heap, &names->in_order);
}
