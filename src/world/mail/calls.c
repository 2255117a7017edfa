/* The immediate calls on messages. */
#include "world/together.h"
#include "world/world.h"

#include <weft/messages.h>

weft_status weft_post(weft_world *world, weft_unit to, weft_value message) {
    if (world_calls_together(world)) return weft__post_together(world, NULL, to, message);
    const weft_status status = world_admit(world, __func__);
    return status == WEFT_OK ? world_result(world, weft__mail_post(&world->sync.mail, to, message))
                             : status;
}

weft_status weft_post_at(weft_world *world, uint64_t frame, weft_unit to, weft_value message) {
    if (world_calls_together(world)) return weft__post_together(world, &frame, to, message);
    const weft_status status = world_admit(world, __func__);
    if (status != WEFT_OK) return status;
    if (contexts_frame_has_begun(&world->contexts, world->runner.now.frame, frame))
        return weft_post(world, to, message);
    return world_result(world, weft__mail_post_at(&world->sync.mail, frame, to, message));
}
