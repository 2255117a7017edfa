/* Running a system over pairs, tile by tile. */
#include "jobs/os/clock.h"
#include "schedule/reduce.h"
#include "sim/mesh/deposits.h"
#include "sim/pairs/pairs.h"
#include "types/combine.h"

struct pair_run {
    const struct system *system;
    const struct job_context *job_context;
    const struct pairs *pairs;
    struct pair_list *const *lists;
    size_t list_count, pieces; /* of each list, when the sums are added */
    struct run_memory *memory;
    struct ends_plan plan;
    double shifts[IMAGES][AXES];

    size_t candidates; /* at most, in a chunk */
    bool writes; /* the system is known to change something, so pairs out of range lose their values
                  */
    uint32_t
        deferred; /* a bit for each use that is both read and added to, and so not until the end */
    uint32_t wrote; /* a value or a command; any job sets it */
    bool forgets;   /* the system has run, and only the values of parted pairs are left to reset */
};

/* One thread's work on some tiles, which are one of the system's chunks as ids and reductions see
 * it. */
struct tile_run {
    struct pair_run *run;
    const struct pair_list *list;
    const struct tile *tile;
    struct ends ends;
    struct chunk_context context;
    void *radii;
    char *values;
    bool has_gone; /* some slot's member has */
};

static ALWAYS_INLINE void put_point(void *points, void *radii, size_t slot,
                                    const struct sphere *sphere, const double *shift,
                                    size_t real_size, size_t width) {
    double at[4] = {sphere->at[0], sphere->at[1], sphere->at[2], 0};
    for (size_t axis = 0; shift && axis < AXES; axis++) at[axis] += shift[axis];
    for (size_t axis = 0; axis < width; axis++)
        put_real(points, slot * width + axis, real_size, at[axis]);
    if (radii) put_real(radii, slot, real_size, sphere->radius);
}

static ALWAYS_INLINE void gather_points_as(struct tile_run *work, size_t real_size, size_t width) {
    const struct tile tile = *work->tile;
    const struct sphere *now = work->list->now.items;
    void *points = work->ends.points, *radii = work->radii;
    for (size_t i = 0; i < tile.border.count; i++) __builtin_prefetch(&now[tile.border.items[i]]);
    for (size_t i = 0; i < tile.own; i++)
        put_point(points, radii, i, &now[tile.first + i], NULL, real_size, width);
    for (size_t i = 0; i < tile.border.count; i++)
        put_point(points, radii, tile.own + i, &now[tile.border.items[i]],
                  work->run->shifts[tile.images.items[i]], real_size, width);
}

static void gather_members(struct tile_run *work, weft_unit *units) {
    const struct space *space = work->run->plan.space;
    const struct pair_list *list = work->list;
    const struct tile tile = *work->tile;
    if (space->real_size == sizeof(float))
        gather_points_as(work, sizeof(float), 4);
    else if (space->given.dimensions == 2)
        gather_points_as(work, sizeof(double), 2);
    else
        gather_points_as(work, sizeof(double), 4);
    memcpy(units, list->units.items + tile.first, tile.own * sizeof *units);
    for (size_t i = 0; i < tile.border.count; i++)
        units[tile.own + i] = list->units.items[tile.border.items[i]];
    work->has_gone = false;
    for (size_t slot = 0; list->gone && slot < work->ends.slot_count; slot++)
        if (list->now.items[tile_member(&tile, slot)].radius < 0) {
            units[slot] = WEFT_NO_UNIT;
            work->has_gone = true;
        }
    work->ends.units = units;
}

static struct places own_places(const struct pair_list *list, const struct tile *tile) {
    return (struct places){list->places.items + tile->first, NULL, tile->own};
}

static struct places border_places(const struct pair_list *list, const struct tile *tile) {
    return (struct places){list->places.items, tile->border.items, tile->border.count};
}

static struct place place_of_slot(const struct ends *ends, size_t slot) {
    const struct tile_run *work = CONTAINER_OF(ends, struct tile_run, ends);
    return work->list->places.items[tile_member(work->tile, slot)];
}

/* The slots of all its borders. In an array of sums, the members' own follow them. */
static size_t border_slots(const struct pair_list *list) {
    const struct tile *last = list->tile_count ? &list->tiles.items[list->tile_count - 1] : NULL;
    return last ? last->first_border + last->border.count : 0;
}

static char *sums_of(const struct pair_run *run, const struct pair_list *list, size_t use,
                     size_t slot) {
    return run->memory->sums[use].bytes +
           (list->first_sum + slot) * run->plan.uses->items[use].module->size;
}

static bool gather_uses(struct tile_run *work) {
    const struct pair_run *run = work->run;
    for (size_t i = 0; i < run->plan.uses->count; i++) {
        const struct use *use = &run->plan.uses->items[i];
        const size_t size = use->module->size, bytes = work->ends.slot_count * size;
        if (use->accesses & ACCESS(ADD_TO_ENDS)) {
            work->ends.sums[i] = weft__hold_memory(&work->context, bytes, use->module->align);
            if (!work->ends.sums[i]) return false;
        }
        if (!(use->accesses & ACCESS(READ_ENDS))) continue;
        char *values = weft__hold_memory(&work->context, bytes, use->module->align);
        if (!values) return false;
        weft__ends_gather(run->pairs->store, use->module, own_places(work->list, work->tile),
                          values);
        weft__ends_gather(run->pairs->store, use->module, border_places(work->list, work->tile),
                          values + work->tile->own * size);
        work->ends.reads[i] = values;
    }
    return true;
}

static bool gather(struct tile_run *work) {
    const struct pair_run *run = work->run;
    const weft_module *module = pairs_module(run->pairs);
    const struct chunk_context *context = &work->context;
    struct ends *ends = &work->ends;
    const size_t slots = ends->slot_count = work->tile->own + work->tile->border.count;
    const size_t rows = MOST_CANDIDATES + MOST_LANES,
                 point_bytes = align_up(slots * run->plan.loops->point_size, CACHE_LINE);
    char *memory = weft__hold_memory(
        context, point_bytes + 2 * slots * sizeof(weft_unit) + 3 * rows * sizeof(uint32_t),
        CACHE_LINE);
    work->values =
        memory ? weft__hold_memory(context, run->candidates * module->size, module->align) : NULL;
    if (!work->values || !weft__ends_hold(ends, context, run->candidates, slots) ||
        !gather_uses(work))
        return false;

    uint32_t *words = (uint32_t *)(void *)(memory + point_bytes);
    weft_unit *units = (weft_unit *)(void *)(words + 3 * rows);
    ends->points = memory;
    ends->place_of = place_of_slot;
    ends->slots[0] = ends->rows.slots[0] = words;
    ends->slots[1] = ends->rows.slots[1] = words + rows;
    ends->rows.candidates = module->size ? words + 2 * rows : NULL;
    work->radii = run->pairs->radius ? units + slots : NULL;
    gather_members(work, units);
    return true;
}

static void drop_rows_of_the_gone(struct ends *ends) {
    struct pair_rows *rows = &ends->rows;
    const size_t size = ends->plan->space->real_size;
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const uint32_t a = rows->slots[0][i], b = rows->slots[1][i];
        rows->slots[0][kept] = a;
        rows->slots[1][kept] = b;
        copy_bytes((char *)rows->distance2 + kept * size, (char *)rows->distance2 + i * size, size);
        if (rows->candidates) rows->candidates[kept] = rows->candidates[i];
        kept += ends->units[a] && ends->units[b];
    }
    rows->count = kept;
}

/* It also makes the lower id end 0, so that a value's sense does not change when the lists do. */
static void take_values(struct tile_run *work, const char *values, size_t size) {
    const struct pair_rows rows = work->ends.rows;
    const weft_unit *units = work->ends.units;
    char *taken = work->values;
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t a = rows.slots[0][i], b = rows.slots[1][i];
        const uint32_t swap = (a ^ b) & -(uint32_t)(units[b] < units[a]);
        rows.slots[0][i] = a ^ swap;
        rows.slots[1][i] = b ^ swap;
        copy_bytes(taken + i * size, values + rows.candidates[i] * size, size);
    }
}

static bool any_value_changed(const struct tile_run *work, const char *values, size_t size) {
    for (size_t i = 0; i < work->ends.rows.count; i++)
        if (!values_agree(work->run->pairs->type, work->values + i * size,
                          values + work->ends.rows.candidates[i] * size))
            return true;
    return false;
}

static void put_values(struct tile_run *work, char *values, size_t candidates) {
    const weft_module *module = pairs_module(work->run->pairs);
    const struct pair_rows rows = work->ends.rows;
    const size_t size = module->size;
    const char *taken = work->values;
    if (!work->run->writes) {
        if (!any_value_changed(work, values, size)) return;
        atomic_store_32(&work->run->wrote, 1);
    } else if (module->initial || module->reduction) {
        for (size_t i = 0; i < candidates; i++)
            copy_bytes(values + i * size, work->run->pairs->initial.bytes, size);
    } else {
        memset(values, 0, candidates * size);
    }
    for (size_t i = 0; i < rows.count; i++)
        copy_bytes(values + rows.candidates[i] * size, taken + i * size, size);
}

static void call_system(struct tile_run *work) {
    const struct system *system = work->run->system;
    const weft_module *module = pairs_module(work->run->pairs);
    const struct frame_time *now = work->run->job_context->now;
    struct access accesses[2] = {{module, 0, (uint32_t)module->size, true}};
    weft_chunk chunk = {.count = work->ends.rows.count,
                        .dt = now->dt,
                        .time = now->time,
                        .frame = now->frame,
                        .context = system->callback.context,
                        .internal = {accesses, work->values, NULL, &work->context}};
    const bool reduces = system->callback.uses.accesses & REDUCES;
    if (reduces) weft__reduce_begin_chunk(&system->callback, work->context.share);
    system->desc.run(&chunk);
    thread_end_callback(work->context.thread);
    if (reduces) weft__reduce_merge(&system->callback, work->context.ordinal, work->context.share);
    weft__ends_finish_chunk(&work->ends);
}

static void run_candidates(struct tile_run *work, size_t first, size_t count) {
    const struct pairs *pairs = work->run->pairs;
    const size_t size = pairs_module(pairs)->size;
    char *values = size ? work->tile->values.bytes + first * size : NULL;
    struct ends *ends = &work->ends;
    const struct candidates candidates = {work->tile->candidates.items + first, count, ends->points,
                                          work->radii, pairs->range};
    work->run->plan.loops->filter(&candidates, &ends->rows);
    if (work->has_gone) drop_rows_of_the_gone(ends);
    if (values) take_values(work, values, size);
    ends->has_distances = true;
    if (ends->rows.count && !work->run->forgets) call_system(work);
    if (values) put_values(work, values, count);
}

/* The border's sums wait for their owners. `ends` is NULL if the tile could not be run. */
static void hand_on_sums(const struct pair_run *run, const struct pair_list *list,
                         const struct tile *tile, const struct ends *ends) {
    for (size_t i = 0; i < run->plan.uses->count; i++) {
        if (!(run->plan.uses->items[i].accesses & ACCESS(ADD_TO_ENDS))) continue;
        const weft_module *module = run->plan.uses->items[i].module;
        char *border = sums_of(run, list, i, tile->first_border);
        char *own =
            run->deferred >> i & 1 ? sums_of(run, list, i, border_slots(list) + tile->first) : NULL;
        if (!ends) {
            weft__values_set_identity(module, border, tile->border.count);
            if (own) weft__values_set_identity(module, own, tile->own);
            continue;
        }
        memcpy(border, (const char *)ends->sums[i] + tile->own * module->size,
               tile->border.count * module->size);
        if (own)
            memcpy(own, ends->sums[i], tile->own * module->size);
        else
            weft__ends_add(run->pairs->store, module, own_places(list, tile), ends->sums[i], NULL);
    }
}

static void run_tile(struct tile_run *work) {
    const size_t count = work->tile->candidates.count, step = work->run->candidates;
    const bool gathered = count && gather(work);
    for (size_t first = 0; gathered && first < count; first += step)
        run_candidates(work, first, min_size(step, count - first));
    if (gathered) weft__ends_finish_slots(&work->ends);
    hand_on_sums(work->run, work->list, work->tile, gathered ? &work->ends : NULL);
    weft__arena_rewind(&work->context.thread->held);
}

static void run_tiles(void *context, size_t job, unsigned thread) {
    struct pair_run *run = context;
    const struct system *system = run->system;
    struct journal *journal = NULL;
    struct deposits deposits = weft__deposits_of_chunks(system, job);
    struct tile_run work = {.run = run,
                            .ends.plan = &run->plan,
                            .context = context_at(system, run->job_context, thread, job)};
    work.context.journal = &journal;
    work.context.share = system->chunk_count + job;
    work.context.driven = &(struct driven){&work.ends, &deposits};
    weft__reduce_begin_chunk(&system->callback, job);
    const struct region_chunks all[2] = {{.first = 0}, {.first = system->chunk_count}};
    const size_t index = system->callback.regions.count ? chunk_region_index(&work.context) : 0;
    const struct region_chunks *own =
        system->callback.regions.count ? &system->callback.regions.items[index] : all;
    const size_t chunks = own[1].first - own->first, chunk = job - own->first;
    const struct store *store = run->pairs->store;
    const uint64_t began = store_is_shared(store) ? weft__clock_now() : 0;

    work.list = run->lists[index];
    for (size_t i = share_begin(work.list->tile_count, chunks, chunk);
         i < share_begin(work.list->tile_count, chunks, chunk + 1); i++) {
        work.tile = &work.list->tiles.items[i];
        run_tile(&work);
    }
    if (began)
        atomic_add_64(&store->regions->all[store->regions->first + index].nanoseconds,
                      weft__clock_now() - began);
    if (journal) atomic_store_32(&run->wrote, 1);
}

static void forget_in_tile(void *context, size_t job, unsigned thread) {
    struct pair_run *run = context;
    run_tile(&(struct tile_run){.run = run,
                                .list = *run->lists,
                                .tile = &(*run->lists)->tiles.items[job],
                                .ends.plan = &run->plan,
                                .context = context_at(run->system, run->job_context, thread, 0)});
}

/* For the members of some keys: their own sums if those waited, and then the borders'. */
static void add_to_owners(const struct pair_run *run, const struct pair_list *list, size_t begin,
                          size_t end) {
    const size_t first = list->by_owner.starts.items[begin],
                 count = list->by_owner.starts.items[end] - first;
    const size_t first_member = min_size(begin * MEMBERS_A_KEY, list->anchored),
                 members = min_size(end * MEMBERS_A_KEY, list->anchored) - first_member;
    for (size_t i = 0; i < run->plan.uses->count; i++) {
        if (!(run->plan.uses->items[i].accesses & ACCESS(ADD_TO_ENDS))) continue;
        const weft_module *module = run->plan.uses->items[i].module;
        if (run->deferred >> i & 1)
            weft__ends_add(run->pairs->store, module,
                           (struct places){list->places.items + first_member, NULL, members},
                           sums_of(run, list, i, border_slots(list) + first_member), NULL);
        if (count)
            weft__ends_add(run->pairs->store, module,
                           (struct places){list->places.items, list->owners.items + first, count},
                           sums_of(run, list, i, 0), list->by_owner.order.items + first);
    }
}

static void add_piece(void *context, size_t job, unsigned thread) {
    (void)thread;
    const struct pair_run *run = context;
    const struct pair_list *list = run->lists[job / run->pieces];
    if (!list->anchored) return;
    const size_t keys = list->by_owner.starts.count - 1, piece = job % run->pieces;
    add_to_owners(run, list, share_begin(keys, run->pieces, piece),
                  share_begin(keys, run->pieces, piece + 1));
}

/* They are few, so one thread does it. Every late member's own sum comes before any border's. */
static void add_late_sums(const struct pair_run *run, const struct pair_list *list, size_t use) {
    const weft_module *module = run->plan.uses->items[use].module;

    if (run->deferred >> use & 1)
        weft__ends_add(run->pairs->store, module,
                       (struct places){list->places.items + list->anchored, NULL, list->late.count},
                       sums_of(run, list, use, border_slots(list) + list->anchored), NULL);
    for (const struct tile *tile = list->tiles.items + list->anchored_tiles;
         tile < list->tiles.items + list->tile_count; tile++)
        weft__ends_add(run->pairs->store, module, border_places(list, tile),
                       sums_of(run, list, use, tile->first_border), NULL);
}

static void add_sums(struct pair_run *run) {
    const struct uses *uses = run->plan.uses;
    const size_t members = run->pairs->members->list.rows;
    if (!(uses->accesses & ACCESS(ADD_TO_ENDS)) || !run->list_count) return;
    run->pieces = divide_up(members + 1, 2 * run->list_count * MEMBERS_A_KEY);
    weft__workers_run(
        run->pairs->store->workers, "add to ends",
        &(struct loop){.jobs = run->list_count * run->pieces, .run = add_piece, .context = run},
        members > (size_t)3 * MEMBERS_A_KEY);
    for (size_t i = 0; (*run->lists)->late.count && i < uses->count; i++)
        if (uses->items[i].accesses & ACCESS(ADD_TO_ENDS)) add_late_sums(run, *run->lists, i);
}

static bool reserve_sums(struct pair_run *run) {
    const struct uses *uses = run->plan.uses;
    for (size_t i = 0; i < uses->count; i++)
        if ((uses->items[i].accesses & ACCESS(ADD_TO_ENDS)) &&
            (uses->items[i].accesses & (ACCESS(READ_ENDS) | ACCESS(LOOK_UP))))
            run->deferred |= 1U << i;
    size_t slots = 0;
    for (size_t i = 0; i < run->list_count; i++) {
        run->lists[i]->first_sum = slots;
        slots += border_slots(run->lists[i]) + (run->deferred ? run->lists[i]->units.count : 0);
    }
    for (size_t i = 0; i < uses->count; i++)
        if ((uses->items[i].accesses & ACCESS(ADD_TO_ENDS)) &&
            !weft__value_array_reserve(run->pairs->store->heap, &run->memory->sums[i],
                                       uses->items[i].module, 0, slots))
            return false;
    return true;
}

static void begin_run(struct pair_run *run, const struct list_run *lists, bool writes) {
    const size_t grain = lists->system->desc.grain;
    *run = (struct pair_run){
        lists->system,    lists->job_context,
        lists->pairs,     lists->lists,
        lists->count,     .memory = system_memory(lists->system),
        .writes = writes, .candidates = grain ? min_size(grain, MOST_CANDIDATES) : MOST_CANDIDATES};
    weft__ends_plan_make(&run->plan, lists->system, lists->job_context->contexts, 2);
    list_shifts(run->plan.space->period, run->shifts);
}

bool weft__pairs_run_tiles(const struct list_run *lists, bool *writes) {
    const struct system *system = lists->system;
    struct pair_run run;
    begin_run(&run, lists, *writes);
    if (!reserve_sums(&run)) return false;
    size_t candidates = 0;
    for (size_t i = 0; i < lists->count; i++) candidates += lists->lists[i]->terms.candidates;
    const struct loop loop = {.jobs = system->chunk_count, .run = run_tiles, .context = &run};
    weft__run_chunks_loop(system, lists->pairs->store->workers, &loop,
                          candidates >= (size_t)4 * MOST_CANDIDATES || system->desc.grain);
    add_sums(&run);
    *writes |= run.wrote != 0;
    return true;
}

void weft__pairs_forget_parted(const struct list_run *lists) {
    if (!pairs_module(lists->pairs)->size) return;
    struct pair_run run;
    begin_run(&run, lists, true);
    for (run.forgets = true; run.lists < lists->lists + lists->count; run.lists++)
        weft__workers_run(lists->pairs->store->workers, "forget parted pairs",
                          &(struct loop){.jobs = (*run.lists)->tile_count,
                                         .run = forget_in_tile,
                                         .context = &run},
                          true);
}
