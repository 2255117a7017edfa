#include "world/world.h"

#include <math.h>

#define DEFAULT_DT 0.016

static weft_status check_description(const weft_world_desc *desc) {
    if (!(desc->dt >= 0) || isinf(desc->dt))
        return error_set(WEFT_INVALID, "dt is %g: give a positive number of seconds, or 0 for %g",
                         desc->dt, DEFAULT_DT);
    if (desc->pool && desc->threads && desc->threads != weft_pool_threads(desc->pool))
        return error_set(
            WEFT_INVALID,
            "threads is %u, but the pool to share has %u: give only one of threads and pool",
            desc->threads, weft_pool_threads(desc->pool));
    return desc->name && *desc->name ? check_name(desc->name, "a world") : WEFT_OK;
}

/* Whether or not it succeeds, dismantle can follow. */
static bool assemble(weft_world *world, const weft_world_desc *desc) {
    const bool has_store = store_init(&world->store, &world->heap, &world->crew);
    const bool has_workshop = workshop_init(&world->workshop, &world->store, &world->log);
    families_init(&world->families, &world->store);
    sync_init(&world->sync, &world->store);
    roster_init(&world->roster, &world->families, &world->sync.post);
    world->observers = (struct observers){.workshop = &world->workshop,
                                          .sync = &world->sync,
                                          .tick = &world->runner.tick,
                                          .seed = &world->runner.seed};
    world->runner = (struct runner){.roster = &world->roster,
                                    .observers = &world->observers,
                                    .workshop = &world->workshop,
                                    .world = world,
                                    .seed = desc->seed};
    runner_set_time(&world->runner, 0, desc->dt > 0 ? desc->dt : DEFAULT_DT);
    world->loop_actor =
        (struct actor){.role = ROLE_CALL, .spawns = true, .name = "weft_family_next"};
    world->loop_visit = (struct visit){.actor = &world->loop_actor, .workshop = &world->workshop};
    world->name = heap_copy_text(&world->heap, desc->name ? desc->name : "");
    return has_store && has_workshop && world->name;
}

static void dismantle(weft_world *world) {
    observers_free(&world->observers);
    roster_free(&world->roster);
    runner_free(&world->runner);
    workshop_free(&world->workshop);
    sync_free(&world->sync);
    families_free(&world->families);
    store_free(&world->store);
    for (struct attachment *attachment; (attachment = world->attachments);) {
        world->attachments = attachment->next;
        attachment->destroy(world, attachment);
    }
    timeline_destroy(world->crew.timeline);
    if (world->owns_pool) weft_pool_destroy(world->crew.pool);
    heap_release_text(&world->heap, world->name);
    heap_release(&world->heap, world, sizeof *world);
}

static weft_world *create(const weft_world_desc *desc) {
    struct heap heap;
    if (check_description(desc) != WEFT_OK || heap_init(&heap, &desc->allocator) != WEFT_OK)
        return NULL;
    weft_world *world = heap_allocate(&heap, sizeof *world);
    if (!world) return NULL;
    weft_pool *pool = desc->pool ? desc->pool
                                 : weft_pool_create(&(weft_pool_desc){
                                       .threads = desc->threads, .allocator = desc->allocator});
    if (!pool) {
        heap_release(&heap, world, sizeof *world);
        return NULL;
    }
    world->heap = heap;
    world->log = (struct log){desc->log, desc->log_context};
    world->owns_pool = !desc->pool;
    crew_init(&world->crew, pool);
    if (assemble(world, desc)) return world;
    dismantle(world);
    return NULL;
}

weft_world *weft_world_create(const weft_world_desc *desc) {
    const weft_world_desc given = desc ? *desc : (weft_world_desc){0};
    weft_world *world = create(&given);
    if (!world) log_failure(&(struct log){given.log, given.log_context});
    return world;
}

void weft_world_destroy(weft_world *world) {
    if (!world || world_admit_between_frames(world, __func__) != WEFT_OK) return;
    if (world->playing) {
        error_format(WEFT_BUSY, "weft_world_destroy is not allowed while the world is played: call "
                                "weft_stop, and destroy it when weft_play returns");
        world_report(world);
        return;
    }
    world_begin_callbacks(world);
    observers_tell_of_end(&world->observers);
    observers_discard(&world->observers);
    store_clear(&world->store);
    dismantle(world);
}

weft_status weft_world_trim(weft_world *world) {
    const weft_status status = world_admit_between_frames(world, __func__);
    if (status != WEFT_OK) return status;
    runner_trim(&world->runner);
    sync_trim(&world->sync);
    page_stock_free(&world->workshop.stock);
    if (roster_trim(&world->roster) != WEFT_OK) return world_report(world);
    return world_result(world, store_trim(&world->store));
}

static bool is_given(const weft_world *world, const char *call) {
    if (!world) world_refuse(world, call);
    return world != NULL;
}

const char *weft_world_name(const weft_world *world) {
    return is_given(world, __func__) ? world->name : NULL;
}

weft_pool *weft_world_pool(weft_world *world) {
    return is_given(world, __func__) ? world->crew.pool : NULL;
}

double weft_world_dt(const weft_world *world) {
    return is_given(world, __func__) ? world->runner.tick.dt : 0;
}

weft_stats weft_world_stats(const weft_world *world) {
    if (!is_given(world, __func__)) return (weft_stats){0};
    return (weft_stats){.frames = world->runner.tick.frame,
                        .time = world->runner.tick.time,
                        .units = store_unit_count(&world->store),
                        .bytes = heap_bytes(&world->heap),
                        .commands_applied = world->sync.applied,
                        .commands_skipped = world->sync.skipped,
                        .frames_dropped = world->frames_dropped};
}

void world_attach(weft_world *world, struct attachment *attachment) {
    attachment->next = world->attachments;
    world->attachments = attachment;
}

struct attachment *world_attachment(const weft_world *world,
                                    void (*destroy)(weft_world *world,
                                                    struct attachment *attachment)) {
    struct attachment *attachment = world->attachments;
    while (attachment && attachment->destroy != destroy) attachment = attachment->next;
    return attachment;
}
