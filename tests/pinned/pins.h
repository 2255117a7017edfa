/* Each scene, with the hash that it has after PIN_FRAMES frames. */
#ifndef WEFT_PINNED_PINS_H
#define WEFT_PINNED_PINS_H

#include <weft/weft.h>

enum { PIN_FRAMES = 12 };

struct pin {
    const char *name; /* NULL after the last */
    void (*build)(weft_world *world);
    uint64_t hash;
};

extern const struct pin pins[];

weft_world_desc pin_desc(weft_pool *pool);
weft_world *pin_build(const struct pin *pin, weft_pool *pool);
/* Steps the world, prints its hash if that is not the pinned one, and destroys it. */
bool pin_holds(const struct pin *pin, weft_world *world, int frames_left);
/* Every scene, from its start. */
bool pins_hold(weft_pool *pool);

#endif
