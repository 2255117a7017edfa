#include "chunk/workshop.h"

bool workshop_init(struct workshop *workshop, struct store *store, const struct log *log) {
    *workshop = (struct workshop){.store = store,
                                  .log = log,
                                  .lane_count = store->crew->lanes,
                                  .stock.heap = store->heap,
                                  .hook_lock = PTHREAD_MUTEX_INITIALIZER};
    workshop->lanes = heap_allocate(store->heap, workshop->lane_count * sizeof *workshop->lanes);
    return workshop->lanes != NULL;
}

void workshop_free(struct workshop *workshop) {
    page_stock_free(&workshop->stock);
    heap_release(workshop->store->heap, workshop->lanes,
                 workshop->lane_count * sizeof *workshop->lanes);
    pthread_mutex_destroy(&workshop->hook_lock);
}

weft_status workshop_verdict(const struct workshop *workshop) {
    const struct lane *earliest = NULL;
    for (const struct lane *lane = workshop->lanes;
         workshop->used && lane < workshop->lanes + workshop->lane_count; lane++)
        if (lane->status != WEFT_OK && (!earliest || lane->failed_at < earliest->failed_at))
            earliest = lane;
    return earliest ? error_set(earliest->status, "%s", earliest->message) : WEFT_OK;
}

weft_unit workshop_last_spawned(const struct workshop *workshop) {
    weft_unit last = WEFT_NO_UNIT;
    for (size_t i = 0; workshop->used && i < workshop->lane_count; i++)
        last = max_size(last, workshop->lanes[i].last_spawned);
    return last;
}

void workshop_clear(struct workshop *workshop) {
    for (struct lane *lane = workshop->lanes;
         workshop->used && lane < workshop->lanes + workshop->lane_count; lane++) {
        arena_give_back(&lane->records, &workshop->stock);
        arena_give_back(&lane->scratch, &workshop->stock);
        lane->last_spawned = WEFT_NO_UNIT;
        lane->status = WEFT_OK;
        lane->logged = 0;
    }
    workshop->used = 0;
}
