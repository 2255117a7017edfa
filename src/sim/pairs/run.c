/* Running a system over pairs, tile by tile. */
#include "schedule/reduce.h"
#include "sim/mesh/deposits.h"
#include "sim/pairs/pairs.h"
#include "types/combine.h"

struct pair_run {
    const struct system *system;
    const struct job_context *job_context;
    const struct pairs *pairs;
    const struct pair_list *list;
    struct run_memory *memory;
    struct ends_plan plan;
    double shifts[IMAGES][AXES];
    size_t
        borders; /* the slots of all the borders. In a sum's array, the members' own follow them. */
    size_t candidates; /* at most, in a chunk */
    bool writes; /* the system is known to change something, so pairs out of range lose their values
                  */
    uint32_t
        deferred; /* a bit for each use that is both read and added to, and so not until the end */
    uint32_t wrote; /* a value or a command; any job sets it */
};

/* One thread's work on some tiles, which are one of the system's chunks as ids and reductions see
 * it. */
struct tile_run {
    struct pair_run *run;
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
    const struct sphere *now = work->run->list->now.items;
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
    const struct pair_list *list = work->run->list;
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
        if (is_nowhere(list->places.items[tile_member(&tile, slot)])) {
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
        weft__ends_gather(run->pairs->store, use->module, own_places(run->list, work->tile),
                          values);
        weft__ends_gather(run->pairs->store, use->module, border_places(run->list, work->tile),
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
    if (ends->rows.count) call_system(work);
    if (values) put_values(work, values, count);
}

/* The border's sums wait for their owners. `ends` is NULL if the tile could not be run. */
static void hand_on_sums(const struct pair_run *run, const struct tile *tile,
                         const struct ends *ends) {
    for (size_t i = 0; i < run->plan.uses->count; i++) {
        if (!(run->plan.uses->items[i].accesses & ACCESS(ADD_TO_ENDS))) continue;
        const weft_module *module = run->plan.uses->items[i].module;
        char *border = run->memory->sums[i].bytes + tile->first_border * module->size;
        char *own = run->deferred >> i & 1
                        ? run->memory->sums[i].bytes + (run->borders + tile->first) * module->size
                        : NULL;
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
            weft__ends_add(run->pairs->store, module, own_places(run->list, tile), ends->sums[i],
                           NULL);
    }
}

static void run_tile(struct tile_run *work) {
    const size_t count = work->tile->candidates.count, step = work->run->candidates;
    const bool gathered = count && gather(work);
    for (size_t first = 0; gathered && first < count; first += step)
        run_candidates(work, first, min_size(step, count - first));
    if (gathered) weft__ends_finish_slots(&work->ends);
    hand_on_sums(work->run, work->tile, gathered ? &work->ends : NULL);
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
    for (size_t i = share_begin(run->list->tile_count, system->chunk_count, job);
         i < share_begin(run->list->tile_count, system->chunk_count, job + 1); i++) {
        work.tile = &run->list->tiles.items[i];
        run_tile(&work);
    }
    if (journal) atomic_store_32(&run->wrote, 1);
}

/* For the anchored members of some keys: their own sums if those waited, and then the borders'. */
static void add_to_owners(void *context, size_t begin, size_t end) {
    const struct pair_run *run = context;
    const struct pair_list *list = run->list;
    const size_t first = list->by_owner.starts.items[begin],
                 count = list->by_owner.starts.items[end] - first;
    const size_t first_member = begin * MEMBERS_A_KEY,
                 members = min_size(end * MEMBERS_A_KEY, list->anchored) - first_member;
    for (size_t i = 0; i < run->plan.uses->count; i++) {
        if (!(run->plan.uses->items[i].accesses & ACCESS(ADD_TO_ENDS))) continue;
        const weft_module *module = run->plan.uses->items[i].module;
        const char *sums = run->memory->sums[i].bytes;
        if (run->deferred >> i & 1)
            weft__ends_add(run->pairs->store, module,
                           (struct places){list->places.items + first_member, NULL, members},
                           sums + (run->borders + first_member) * module->size, NULL);
        if (count)
            weft__ends_add(run->pairs->store, module,
                           (struct places){list->places.items, list->owners.items + first, count},
                           sums, list->by_owner.order.items + first);
    }
}

/* They are few, so one thread does it. Every late member's own sum comes before any border's. */
static void add_late_sums(const struct pair_run *run, size_t use) {
    const struct pair_list *list = run->list;
    const weft_module *module = run->plan.uses->items[use].module;
    const char *sums = run->memory->sums[use].bytes;
    if (run->deferred >> use & 1)
        weft__ends_add(run->pairs->store, module,
                       (struct places){list->places.items + list->anchored, NULL, list->late.count},
                       sums + (run->borders + list->anchored) * module->size, NULL);
    for (const struct tile *tile = list->tiles.items + list->anchored_tiles;
         tile < list->tiles.items + list->tile_count; tile++)
        weft__ends_add(run->pairs->store, module, border_places(list, tile),
                       sums + tile->first_border * module->size, NULL);
}

static void add_sums(struct pair_run *run) {
    const struct uses *uses = run->plan.uses;
    if (!(uses->accesses & ACCESS(ADD_TO_ENDS)) || !run->list->anchored) return;
    weft__workers_split(run->pairs->store->workers, "add to ends",
                        run->list->by_owner.starts.count - 1, 2, add_to_owners, run);
    for (size_t i = 0; i < uses->count; i++)
        if (uses->items[i].accesses & ACCESS(ADD_TO_ENDS)) add_late_sums(run, i);
}

static bool reserve_sums(struct pair_run *run) {
    const struct pair_list *list = run->list;
    const struct tile *last = list->tile_count ? &list->tiles.items[list->tile_count - 1] : NULL;
    run->borders = last ? last->first_border + last->border.count : 0;
    for (size_t i = 0; i < run->plan.uses->count; i++) {
        const struct use *use = &run->plan.uses->items[i];
        if (!(use->accesses & ACCESS(ADD_TO_ENDS))) continue;
        const bool deferred = use->accesses & (ACCESS(READ_ENDS) | ACCESS(LOOK_UP));
        run->deferred |= (uint32_t)deferred << i;
        if (!weft__value_array_reserve(run->pairs->store->heap, &run->memory->sums[i], use->module,
                                       0, run->borders + (deferred ? list->units.count : 0)))
            return false;
    }
    return true;
}

bool weft__pairs_run_tiles(const struct system *system, const struct job_context *job_context,
                           const struct pairs *pairs, const struct pair_list *list, bool *writes) {
    const size_t grain = system->desc.grain;
    struct pair_run run = {system,
                           job_context,
                           pairs,
                           list,
                           system_memory(system),
                           .writes = *writes,
                           .candidates =
                               grain ? min_size(grain, MOST_CANDIDATES) : MOST_CANDIDATES};
    weft__ends_plan_make(&run.plan, system, job_context->contexts, 2);
    list_shifts(run.plan.space->period, run.shifts);
    if (!reserve_sums(&run)) return false;
    const struct loop loop = {.jobs = system->chunk_count, .run = run_tiles, .context = &run};
    weft__run_chunks_loop(system, pairs->store->workers, &loop,
                          list->terms.candidates >= (size_t)4 * MOST_CANDIDATES || grain);
    add_sums(&run);
    weft__deposits_apply(system, pairs->store->workers, system->chunk_count);
    *writes |= run.wrote != 0;
    return true;
}
