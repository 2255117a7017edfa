#include "world/world.h"
#include "storage/list_space.h"

#include <math.h>

#define DEFAULT_DT 0.016

/* Any thread may call it, whenever an allocation fails. */
static void give_back_spare_memory(struct heap *heap) {
    weft_world *world = CONTAINER_OF(heap, weft_world, heap);
    weft__page_pool_free_spare(&world->contexts.pages);
    weft__page_pool_free_spare(&world->store.lists.pages);
    if (!atomic_cas_32(&world->sync_point.busy, 0, 1)) return;
    atomic_fence_acquire(); /* partner: below, on another thread */
    tsan_acquire(&world->sync_point.busy);
    weft__sync_trim(&world->sync);
    weft__observers_trim(&world->observers);
    tsan_release(&world->sync_point.busy);
    atomic_fence_release();
    atomic_store_32(&world->sync_point.busy, 0);
}

static weft_status check_description(const weft_world_desc *desc) {
    if (!(desc->dt >= 0) || isinf(desc->dt))
        return error_set(WEFT_INVALID, "dt is %g: give a positive number of seconds, or 0 for %g",
                         desc->dt, DEFAULT_DT);
    if (desc->pool && desc->threads && desc->threads != weft_pool_threads(desc->pool))
        return error_set(
            WEFT_INVALID,
            "threads is %u, but the pool to share has %u: give only one of threads and pool",
            desc->threads, weft_pool_threads(desc->pool));
    return desc->name && *desc->name ? weft__check_name(desc->name, "a world") : WEFT_OK;
}

static weft_status meet_module(void *context, const weft_module *module) {
    weft_world *world = context;
    return weft__links_learn(&world->links, module)
               ? weft__systems_add_start(&world->systems, module)
               : WEFT_NO_MEMORY;
}

/* Whether or not it succeeds, dismantle can follow. */
static bool assemble(weft_world *world, struct transport *transport, const weft_world_desc *desc) {
    const bool has_ranks =
        weft__ranks_init(&world->ranks, transport, &world->heap, &world->workers);
    const bool has_store = weft__store_init(&world->store, &world->heap, &world->workers);
    const bool has_contexts = weft__contexts_init(&world->contexts, &world->store, &world->log);
    weft__families_init(&world->families, &world->store);
    world->store.ranks = &world->ranks;
    world->routing = (struct routing){&world->sync, &world->contexts,
                                      .locator = {&world->store, .stamp = CENSUS_STAMP}};
    weft__sync_init(&world->sync, &world->store);
    world->links = (struct links){.families = &world->families,
                                  .contexts = &world->contexts,
                                  .skipped = &world->sync.skipped,
                                  .locator = &world->routing.locator};
    world->systems =
        (struct systems){.world = world, .families = &world->families, .mail = &world->sync.mail};
    world->store.types.learned = meet_module;
    world->store.types.last_error = weft_last_error;
    world->store.types.context = world;
    world->contexts.kernels = weft__kernels_choose();
    world->observers = (struct observers){.contexts = &world->contexts,
                                          .sync = &world->sync,
                                          .now = &world->runner.now,
                                          .seed = &world->runner.seed};
    world->store.types.log = &world->log;
    world->contexts.world = world;
    world->sync_point = (struct sync_point){&world->contexts, &world->sync, &world->observers,
                                            .links = &world->links, .routing = &world->routing};
    world->runner = (struct runner){.systems = &world->systems,
                                    .sync_point = &world->sync_point,
                                    .contexts = &world->contexts,
                                    .seed = desc->seed,
                                    .in_callback = weft__heap_allocate(&world->heap, sizeof(bool))};
    weft__runner_set_time(&world->runner, 0, desc->dt > 0 ? desc->dt : DEFAULT_DT);
    world->walk_callback =
        (struct callback){.role = ROLE_CALL, .spawns = true, .name = "weft_family_next"};
    world->walk_context =
        (struct chunk_context){.callback = &world->walk_callback, .contexts = &world->contexts};
    world->name = weft__heap_copy_text(&world->heap, desc->name ? desc->name : "");
    return world->contexts.kernels && has_ranks && has_store && has_contexts && world->name &&
           world->runner.in_callback;
}

static void dismantle(weft_world *world) {
    weft__observers_free(&world->observers);
    weft__systems_free(&world->systems);
    weft__runner_free(&world->runner);
    weft__contexts_free(&world->contexts);
    weft__links_free(&world->links);
    weft__routing_free(&world->routing);
    weft__sync_free(&world->sync);
    weft__families_free(&world->families);
    weft__store_free(&world->store);
    for (size_t i = world->attachments.count; i--;) { /* a later one may use an earlier */
        const struct attachment *attachment = &world->attachments.items[i];
        attachment->kind->release(world, attachment->state);
        weft__heap_release(&world->heap, attachment->state, attachment->kind->size);
    }
    array_free(&world->heap, &world->attachments);
    weft__ranks_free(&world->ranks);
    weft__heap_release(&world->heap, world->runner.in_callback, sizeof(bool));
    weft__timeline_destroy(world->workers.timeline);
    if (world->owns_pool) weft_pool_destroy(world->workers.pool);
    weft__heap_release_text(&world->heap, world->name);
    weft__heap_release(&world->heap, world, sizeof *world);
}

static weft_world *create(struct transport *transport, const weft_world_desc *desc) {
    struct heap heap;
    if (check_description(desc) != WEFT_OK || weft__heap_init(&heap, &desc->allocator) != WEFT_OK)
        return NULL;
    weft_world *world = weft__heap_allocate(&heap, sizeof *world);
    if (!world) return NULL;
    weft_pool *pool = desc->pool ? desc->pool
                                 : weft_pool_create(&(weft_pool_desc){
                                       .threads = desc->threads, .allocator = desc->allocator});
    if (!pool) {
        weft__heap_release(&heap, world, sizeof *world);
        return NULL;
    }
    world->heap = heap;
    world->log = (struct log){desc->log, desc->log_context};
    world->owns_pool = !desc->pool;
    weft__workers_init(&world->workers, pool);
    if (!assemble(world, transport, desc)) {
        dismantle(world);
        return NULL;
    }
    world->heap.give_back = give_back_spare_memory;
    return world;
}

weft_world *weft_world_create(const weft_world_desc *desc) {
    const weft_world_desc given = desc ? *desc : (weft_world_desc){0};
    weft_world *world = create(NULL, &given);
    if (!world) weft__log_failure(&(struct log){given.log, given.log_context});
    return world;
}

/* With ranks of its own, since a rank that has failed has no world. */
static weft_status agree_on_creation(struct transport *transport, const weft_world *world,
                                     const weft_world_desc *desc) {
    struct ranks ranks = {transport,
                          transport->rank,
                          transport->ranks,
                          .workers = &(struct workers){.threads = 1},
                          .call = "weft_mpi_world_create",
                          .purpose = mix64(desc->seed) + mix64(bits_of_real(desc->dt) + 1)};
    if (ranks.count > MOST_RANKS)
        return error_set(WEFT_LIMIT, "%u ranks are too many: the limit is %d", ranks.count,
                         MOST_RANKS);
    return weft__ranks_conclude(&ranks, world ? WEFT_OK : weft_last_status(), NULL);
}

weft_world *weft__world_create_on(struct transport *transport, const weft_world_desc *desc) {
    const weft_world_desc given = desc ? *desc : (weft_world_desc){0};
    weft_world *world = create(transport, &given);
    if (agree_on_creation(transport, world, &given) == WEFT_OK) return world;
    weft__log_failure(&(struct log){given.log, given.log_context});
    if (world) dismantle(world);
    transport->release(transport);
    return NULL;
}

void weft_world_destroy(weft_world *world) {
    if (!world || weft__world_admit_between_frames(world, __func__) != WEFT_OK) return;
    if (world->playing) {
        weft__error_format(WEFT_BUSY,
                           "weft_world_destroy is not allowed while the world is played: call "
                           "weft_stop, and destroy it when weft_play returns");
        weft__world_report(world);
        return;
    }
    world_announce(world, __func__, 0);
    if (!world->ranks.parted) weft__world_destroy_children(world);
    if (!world->ranks.parted) world_conclude(world, WEFT_OK);
    weft__world_begin_callbacks(world);
    weft__observers_notify_end(&world->observers);
    weft__sync_point_discard(&world->sync_point);
    weft__store_clear(&world->store);
    struct transport *transport = world->ranks.transport;
    dismantle(world);
    if (transport) transport->release(transport);
}

static weft_status trim(weft_world *world) {
    weft__ranks_trim(&world->ranks);
    weft__routing_trim(&world->routing);
    weft__runner_trim(&world->runner);
    weft__sync_trim(&world->sync);
    weft__calendar_trim(&world->heap, &world->sync.mail.later);
    weft__store_trim_lists(&world->store);
    weft__page_pool_free_spare(&world->contexts.pages);
    weft__systems_trim(&world->systems);
    weft__observers_trim(&world->observers);
    weft__links_trim(&world->links);
    weft__families_trim(&world->families);
    for (const struct attachment *attachment = world->attachments.items;
         attachment < array_end(&world->attachments); attachment++)
        /* Its own message may lie with another copy of the library. */
        if (attachment->kind->trim && attachment->kind->trim(world, attachment->state) != WEFT_OK)
            return error_set(WEFT_NO_MEMORY, "out of memory while trimming the %s",
                             attachment->kind->name);
    return weft__store_trim(&world->store);
}

weft_status weft_world_trim(weft_world *world) {
    const weft_status status = weft__world_admit_between_frames(world, __func__);
    return status == WEFT_OK ? world_agree(world, trim(world), __func__, 0) : status;
}

static bool is_given(const weft_world *world, const char *call) {
    if (!world) weft__world_refuse(world, call);
    return world != NULL;
}

const char *weft_world_name(const weft_world *world) {
    return is_given(world, __func__) ? world->name : NULL;
}

weft_pool *weft_world_pool(weft_world *world) {
    return is_given(world, __func__) ? world->workers.pool : NULL;
}

double weft_world_dt(const weft_world *world) {
    return is_given(world, __func__) ? world->runner.now.dt : 0;
}

unsigned weft_world_ranks(const weft_world *world) {
    return is_given(world, __func__) ? world->ranks.count : 0;
}

unsigned weft_world_rank(const weft_world *world) {
    return is_given(world, __func__) ? world->ranks.own : 0;
}

uint64_t weft_world_seed(const weft_world *world) {
    return is_given(world, __func__) ? world->runner.seed : 0;
}

const char *weft_world_vectors(const weft_world *world) {
    return is_given(world, __func__) ? world->contexts.kernels->name : NULL;
}

weft_stats weft_world_stats(const weft_world *world) {
    if (!is_given(world, __func__)) return (weft_stats){0};
    const struct counts elsewhere = world->routing.elsewhere;
    return (weft_stats){.frames = world->runner.now.frame,
                        .time = world->runner.now.time,
                        .units = store_unit_count(&world->store) + elsewhere.units,
                        .bytes = weft__heap_bytes(&world->heap),
                        .commands_applied = world->sync.applied + elsewhere.applied,
                        .commands_skipped = world->sync.skipped + elsewhere.skipped,
                        .frames_dropped = world->frames_dropped,
                        .messages_unmatched = world->sync.mail.unmatched + elsewhere.unmatched};
}

void *weft__world_attach(weft_world *world, const struct attachment_kind *kind) {
    void *state = world_attachment(world, kind);
    if (state || !array_make_room(&world->heap, &world->attachments)) return state;
    state = weft__heap_allocate(&world->heap, kind->size);
    if (state) array_push(&world->attachments, ((struct attachment){kind, state}));
    return state;
}
