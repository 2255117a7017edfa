/* The immediate calls on messages. */
#include "world/world.h"

#include <weft/messages.h>

weft_status weft_post(weft_world *world, weft_unit to, weft_value message) {
    const weft_status status = world_admit(world, __func__);
    return status == WEFT_OK ? world_result(world, weft__mail_post(&world->sync.mail, to, message))
                             : status;
}
