/* Running a system over links. Each end of each row has a slot of its own, so the chunks are the
 * system's ordinary ones, and nothing is built but a list of where the ends are. A system with
 * `parents_first` is run in the same way, but has the chunks of depths.h. */
#include "schedule/reduce.h"
#include "sim/ends/ends.h"
#include "sim/ends/link_halo.h"
#include "sim/mesh/deposits.h"

enum { ENDS_A_KEY = 2048, MOST_KEYS = 1024 };

struct link_run {
    const struct system *system;
    const struct pass *pass;
    const struct job_context *job_context;
    const struct store *store;
    const struct link_type *type;     /* NULL: weft_parent, which the world has not met */
    const struct depth_order *depths; /* NULL unless it has `parents_first` */
    size_t first_slice;               /* of the depth in hand */
    struct run_memory *memory;
    struct ends_plan plan;
    size_t key_count;
    bool gathers_first; /* for all chunks, as the system writes what it reads of the ends */
    bool adds_at_once;  /* after each chunk, as they run in order and nothing reads what is added to
                         */
};

/* The ends of one chunk. */
struct link_ends {
    struct ends ends;
    const struct link_run *run;
    const struct place *places;
};

static const struct use *link_use(const struct uses *uses) {
    const struct use *use = uses->items;
    while (!(use->accesses & ACCESS(LINKS))) use++;
    return use;
}

static struct slice slice_at(const struct link_run *run, size_t index) {
    if (!run->depths) return weft__pass_slice(run->pass, index);
    const struct depth_chunk chunk = run->depths->chunks.items[index];
    return (struct slice){.count = chunk.count, .first = chunk.first};
}

static const weft_unit *ends_of_slice(const struct link_run *run, struct slice slice) {
    return run->depths ? run->depths->parents.items + slice.first
                       : table_value(slice.table, run->type->noticed, slice.row);
}

/* Neighbouring rows of a table share a key, and so a job adds to them. */
static uint32_t owner_key(const struct link_run *run, struct place place) {
    return (uint32_t)((place.table * UINT64_C(97) + place.row / ENDS_A_KEY) & (run->key_count - 1));
}

static void place_ends(void *context, size_t begin, size_t end) {
    const struct link_run *run = context;
    for (size_t index = begin; index < end; index++) {
        const struct slice slice = slice_at(run, index);
        const weft_unit *units = ends_of_slice(run, slice);
        const size_t first = slice.first * run->plan.end_count;
        for (size_t i = 0; i < slice.count * run->plan.end_count; i++) {
            const struct slot *slot = directory_find(&run->store->directory, units[i]);
            run->memory->places.items[first + i] = slot ? slot->place : NOWHERE;
        }
    }
}

static void key_ends(void *context, size_t begin, size_t end) {
    const struct link_run *run = context;
    for (size_t i = begin; i < end; i++)
        run->memory->by_owner.keys.items[i] = owner_key(run, run->memory->places.items[i]);
}

/* A tree lies in one region. */
static bool has_halo(const struct link_run *run) {
    return run->store->regions && !run->depths;
}

static weft_status find_places(struct link_run *run, struct locator *locator) {
    struct run_memory *memory = run->memory;
    const size_t count = run->system->family->list.rows * run->plan.end_count;
    const bool sorts = (run->plan.uses->accesses & ACCESS(ADD_TO_ENDS)) && !run->adds_at_once;
    const uint64_t changes = run->store->everything->version + (run->type ? run->type->version : 0);
    const uint64_t version = 4 * changes + (run->depths ? 2 : 0) + sorts;
    if (sorts) run->key_count = min_size((size_t)1 << log2_ceil(count / ENDS_A_KEY), MOST_KEYS);
    bool outdated = memory->placed_family != run->system->family ||
                    memory->placed_link != run->type || memory->placed_version != version;
    if (has_halo(run) && ranks_any(run->store->ranks, "check ends", &outdated) != WEFT_OK)
        return weft_last_status();
    if (!outdated) return WEFT_OK;

    memory->placed_family = NULL;
    if (!array_renew(run->store->heap, &memory->places, count) ||
        (sorts && count &&
         !weft__bucket_sort_reserve(run->store->heap, &memory->by_owner, count, run->key_count)))
        return WEFT_NO_MEMORY;
    weft__workers_split(run->store->workers, "find ends", run->system->chunk_count, 4, place_ends,
                        run);
    if (has_halo(run) && weft__link_halo_make(run->system, run->type, locator) != WEFT_OK)
        return weft_last_status();
    if (sorts && count) {
        weft__workers_split(run->store->workers, "key ends", count, (size_t)4 * ENDS_A_KEY,
                            key_ends, run);
        weft__bucket_sort_run(run->store->workers, &memory->by_owner);
    }
    memory->placed_family = run->system->family;
    memory->placed_link = run->type;
    memory->placed_version = version;
    return WEFT_OK;
}

static ALWAYS_INLINE void write_point(struct point_form form, void *points, size_t slot,
                                      const double at[AXES]) {
    const size_t width = form.real_size == sizeof(double) && form.dimensions == 2 ? 2 : 4;
    for (size_t axis = 0; axis < width; axis++)
        put_real(points, slot * width + axis, form.real_size,
                 axis < form.dimensions ? at[axis] : 0);
}

/* Each end is brought to its image that is nearest to end 0. */
static ALWAYS_INLINE void find_points_as(struct point_form form, struct link_ends *own,
                                         const struct chunk_context *context) {
    static const double zeros[AXES];
    const struct space space = *own->ends.plan->space;
    const void *initial = space.given.position->initial ? space.given.position->initial : zeros;
    const double inverse[AXES] = {inverse_period(space.period[0]), inverse_period(space.period[1]),
                                  inverse_period(space.period[2])};
    const struct places places = {own->places, NULL, own->ends.slot_count};
    const size_t end_count = own->ends.plan->end_count;
    void *points = own->ends.points;
    struct column_cache positions;
    weft__column_cache_init(&positions, own->run->store, space.given.position);
    double origin[AXES] = {0};
    struct cells cells;
    for (size_t first = 0, end = 0; first < places.count; first += cells.count) {
        weft__cells_find(&positions, places, first, &cells);
        char *run = cells.run;
        for (size_t i = 0, count = cells.count; i < count;
             i++, end = end + 1 < end_count ? end + 1 : 0) {
            const char *cell = cell_of(&cells, run, i, space.given.position->size);
            double at[AXES] = {0};
            for (size_t axis = 0; axis < form.dimensions; axis++)
                at[axis] = read_number_at(cell ? cell : initial, axis, form.real_size);
            if (UNLIKELY(!is_finite_point(at))) {
                weft__space_not_finite(context->contexts->world, own->ends.units[first + i]);
                weft__chunk_fail(context);
                at[0] = at[1] = at[2] = 0;
            }
            for (size_t axis = 0; form.wraps && axis < form.dimensions; axis++) {
                if (end == 0)
                    origin[axis] = at[axis];
                else
                    at[axis] = image_near_quickly(at[axis], origin[axis], space.period[axis],
                                                  inverse[axis]);
            }
            write_point(form, points, first + i, at);
        }
    }
}

static void find_points(struct ends *ends, const struct chunk_context *context) {
    WITH_POINT_FORM(ends->plan->space, find_points_as, CONTAINER_OF(ends, struct link_ends, ends),
                    context);
}

static struct place place_of_slot(const struct ends *ends, size_t slot) {
    return CONTAINER_OF(ends, struct link_ends, ends)->places[slot];
}

static void point_at_slice(struct link_ends *own, const struct link_run *run, struct slice slice) {
    const struct run_memory *memory = run->memory;
    const struct uses *uses = run->plan.uses;
    const size_t first = slice.first * run->plan.end_count;
    struct ends *ends = &own->ends;
    own->run = run;
    own->places = memory->places.items + first;
    ends->plan = &run->plan;
    ends->place_of = place_of_slot;
    ends->slot_count = slice.count * run->plan.end_count;
    ends->units = ends_of_slice(run, slice);
    ends->rows.count = slice.count;
    if (run->plan.space && run->gathers_first)
        ends->points = memory->points.items + first * run->plan.loops->point_size;
    for (size_t i = 0; i < uses->count; i++) {
        const size_t offset = first * uses->items[i].module->size;
        if ((uses->items[i].accesses & ACCESS(READ_ENDS)) && run->gathers_first)
            ends->reads[i] = memory->reads[i].bytes + offset;
        if (uses->items[i].accesses & ACCESS(ADD_TO_ENDS))
            ends->sums[i] = memory->sums[i].bytes + offset;
    }
}

static void gather_reads(const struct link_ends *own) {
    const struct uses *uses = own->ends.plan->uses;
    const struct places places = {own->places, NULL, own->ends.slot_count};
    for (size_t i = 0; i < uses->count; i++)
        if (uses->items[i].accesses & ACCESS(READ_ENDS))
            weft__ends_gather(own->run->store, uses->items[i].module, places,
                              owned(own->ends.reads[i]));
}

/* Into the thread's own memory, which stays in cache from one chunk to the next. */
static bool hold_reads(struct link_ends *own, const struct chunk_context *at) {
    const struct uses *uses = own->ends.plan->uses;
    for (size_t i = 0; i < uses->count; i++) {
        const weft_module *module = uses->items[i].module;
        if (!(uses->items[i].accesses & ACCESS(READ_ENDS))) continue;
        own->ends.reads[i] = weft__hold_memory(at, own->ends.slot_count * module->size,
                                               max_size(module->align, CACHE_LINE));
        if (!own->ends.reads[i]) return false;
    }
    gather_reads(own);
    return true;
}

static void gather_slice(void *context, size_t index, unsigned thread) {
    const struct link_run *run = context;
    struct link_ends own = {0};
    point_at_slice(&own, run, weft__pass_slice(run->pass, index));
    gather_reads(&own);
    const struct chunk_context at = context_at(run->system, run->job_context, thread, index);
    if (run->plan.space) find_points(&own.ends, &at);
}

static bool hold_slots(struct ends *ends, const struct link_run *run,
                       const struct chunk_context *at) {
    const size_t rows = ends->rows.count, end_count = run->plan.end_count;
    uint32_t *slots = weft__hold_memory(at, ends->slot_count * sizeof *slots, CACHE_LINE);
    if (!slots) return false;
    for (size_t end = 0; end < end_count; end++) {
        for (size_t row = 0; row < rows; row++)
            slots[end * rows + row] = (uint32_t)(row * end_count + end);
        ends->slots[end] = slots + end * rows;
    }
    ends->rows.slots[0] = slots;
    ends->rows.slots[1] = slots + rows;
    if (!run->plan.space || run->gathers_first) return true;
    ends->find_points = find_points;
    ends->points =
        weft__hold_memory(at, ends->slot_count * run->plan.loops->point_size, CACHE_LINE);
    return ends->points != NULL;
}

static void add_sums(const struct link_run *run, struct places places, const uint32_t *indices,
                     size_t first) {
    const struct uses *uses = run->plan.uses;
    for (size_t i = 0; i < uses->count; i++)
        if (uses->items[i].accesses & ACCESS(ADD_TO_ENDS))
            weft__ends_add(run->store, uses->items[i].module, places,
                           run->memory->sums[i].bytes + first * uses->items[i].module->size,
                           indices);
}

/* The next slice is likely to be this thread's, and about as long. */
static void fetch_next_places(const struct link_ends *own) {
    const struct place *next = own->places + own->ends.slot_count;
    const size_t count =
        min_size(own->ends.slot_count, (size_t)(array_end(&own->run->memory->places) - next));
    for (size_t i = 0; i < count; i += CACHE_LINE / sizeof *next) FETCH(next + i);
}

static void run_slice(void *context, size_t job, unsigned thread) {
    const struct link_run *run = context;
    const size_t index = run->first_slice + job;
    const struct chunk_context at = context_at(run->system, run->job_context, thread, index);
    const struct slice slice = slice_at(run, index);
    struct link_ends own = {0};
    point_at_slice(&own, run, slice);
    fetch_next_places(&own);

    struct deposits deposits = weft__deposits_of_chunks(run->system, index);
    struct job_context job_context = *run->job_context;
    job_context.thread = thread;
    job_context.driven = &(struct driven){&own.ends, &deposits};
    if (!(run->gathers_first || hold_reads(&own, &at)) || !hold_slots(&own.ends, run, &at) ||
        !weft__ends_hold(&own.ends, &at, slice.count, own.ends.slot_count))
        weft__reduce_begin_chunk(&run->system->callback, index);
    else if (run->depths)
        weft__depths_run_chunk(run->depths, run->pass, &job_context, index);
    else
        weft__pass_run(run->pass, &job_context, index, index + 1);
    weft__ends_finish_chunk(&own.ends);
    weft__ends_finish_slots(&own.ends);
    if (run->adds_at_once)
        add_sums(run, (struct places){own.places, NULL, own.ends.slot_count}, NULL,
                 slice.first * run->plan.end_count);
    weft__arena_rewind(&at.thread->held);
}

static void add_by_owner(void *context, size_t begin, size_t end) {
    const struct link_run *run = context;
    const struct bucket_sort *sort = &run->memory->by_owner;
    const uint32_t *slots = sort->order.items + sort->starts.items[begin];
    const size_t count = sort->starts.items[end] - sort->starts.items[begin];
    add_sums(run, (struct places){run->memory->places.items, slots, count}, slots, 0);
}

/* Whether the system has the first access to some module that it reads of the ends. */
static bool changes_what_it_reads(const struct ends_plan *plan, unsigned changes, unsigned reads) {
    for (const struct use *use = plan->uses->items; use < plan->uses->items + plan->uses->count;
         use++) {
        const bool is_read =
            (use->accesses & reads) || (plan->space && use->module == plan->space->given.position);
        if (is_read && (use->accesses & changes)) return true;
    }
    return false;
}

static struct link_run plan_run(const struct system *system, const struct pass *pass,
                                const struct thread_contexts *contexts) {
    const struct uses *uses = &system->callback.uses;
    const struct links *links = &contexts->world->links;
    const bool by_depth = system->desc.parents_first;
    struct link_run run = {.system = system,
                           .pass = pass,
                           .store = contexts->store,
                           .type = by_depth ? links->hierarchy
                                            : weft__links_find(links, link_use(uses)->module),
                           .depths = by_depth ? &system_memory(system)->depths : NULL,
                           .memory = system_memory(system)};
    weft__ends_plan_make(&run.plan, system, contexts, by_depth ? 1 : run.type->module->ends);
    run.gathers_first =
        !by_depth && changes_what_it_reads(&run.plan, WRITES_ROWS, ACCESS(READ_ENDS));
    run.adds_at_once = contexts->count == 1 &&
                       !changes_what_it_reads(&run.plan, ACCESS(ADD_TO_ENDS),
                                              TOUCHES_ROWS | ACCESS(READ_ENDS) | ACCESS(LOOK_UP));
    return run;
}

weft_status weft__links_prepare(struct system *system, const struct pass *pass,
                                struct thread_contexts *contexts) {
    struct heap *heap = contexts->store->heap;
    if (weft__meshes_prepare(system, pass, contexts) != WEFT_OK) return weft_last_status();
    struct link_run run = plan_run(system, pass, contexts);
    const size_t count = system->family->list.rows * run.plan.end_count;
    if (count > UINT32_MAX)
        return error_set(WEFT_LIMIT, "its links have %zu ends in all: the limit is %u", count,
                         UINT32_MAX);
    if (run.depths && !weft__depths_update(&run.memory->depths, system, pass, contexts))
        return WEFT_NO_MEMORY;
    if (run.depths) system->chunk_count = run.depths->chunks.count;
    if (run.depths && run.store->regions) weft__depths_count_regions(run.depths, system, pass);
    system->callback.find_end = weft__ends_find;
    if (count == 0 && !has_halo(&run)) return WEFT_OK;

    if (find_places(&run, &contexts->world->routing.locator) != WEFT_OK) return weft_last_status();
    bool reserved = true;
    for (size_t i = 0; reserved && i < run.plan.uses->count; i++) {
        const struct use *use = &run.plan.uses->items[i];
        reserved =
            (!(use->accesses & ACCESS(READ_ENDS)) || !run.gathers_first ||
             weft__value_array_reserve(heap, &run.memory->reads[i], use->module, 0, count)) &&
            (!(use->accesses & ACCESS(ADD_TO_ENDS)) ||
             weft__value_array_reserve(heap, &run.memory->sums[i], use->module, 0, count));
    }
    if (reserved && run.gathers_first && run.plan.space)
        reserved = array_renew(heap, &run.memory->points, count * run.plan.loops->point_size);
    return reserved ? WEFT_OK : WEFT_NO_MEMORY;
}

static void run_slices(struct link_run run) {
    const struct system *system = run.system;
    const struct workers *workers = run.store->workers;
    const size_t slices = system->chunk_count;
    const bool large = run.memory->places.count >= ENDS_A_KEY || system->desc.grain;
    if (run.gathers_first)
        weft__workers_run(workers, "gather ends",
                          &(struct loop){.jobs = slices, .run = gather_slice, .context = &run},
                          large);
    for (size_t level = 1; level < (run.depths ? run.depths->levels.count : 2); level++) {
        const size_t end = run.depths ? run.depths->levels.items[level] : slices;
        const struct loop loop = {.jobs = end - run.first_slice, .run = run_slice, .context = &run};
        weft__run_chunks_loop(system, workers, &loop,
                              large && (!run.depths || system->desc.grain || loop.jobs >= 4));
        run.first_slice = end;
    }
    if ((run.plan.uses->accesses & ACCESS(ADD_TO_ENDS)) && !run.adds_at_once)
        weft__workers_split(workers, "add to ends", run.memory->by_owner.starts.count - 1, 1,
                            add_by_owner, &run);
}

weft_status weft__links_run(struct system *system, const struct pass *pass,
                            const struct job_context *job_context) {
    struct link_run run = plan_run(system, pass, job_context->contexts);
    run.job_context = job_context;
    const struct halo *halo = &run.memory->halo;
    const weft_module *const position[2] = {run.plan.space ? run.plan.space->given.position : NULL};
    if (has_halo(&run) &&
        weft__halo_borrow(run.store, halo, run.plan.uses, position, NULL) != WEFT_OK)
        return weft_last_status();
    if (system->chunk_count) run_slices(run);
    if (has_halo(&run) && (run.plan.uses->accesses & ACCESS(ADD_TO_ENDS)) &&
        weft__halo_return(run.store, halo, NULL) != WEFT_OK)
        return weft_last_status();
    return weft__deposits_finish(system, run.store);
}
