/* The calls that a system makes on the ends of its chunk. Each array is made when it is asked for.
 */
#include "chunk/reach.h"
#include "sim/ends/ends.h"
#include "types/combine.h"

#include <weft/pairs.h>

static bool can_push(const struct space *space, const weft_module *module) {
    const size_t size = space->given.dimensions * space->real_size;
    return module->reduction <= WEFT_SUM &&
           weft__module_may_begin_with(module, space->given.kind, size);
}

void weft__ends_plan_make(struct ends_plan *plan, const struct system *system,
                          const struct thread_contexts *contexts, unsigned end_count) {
    const struct space *space = weft__space_of(contexts->world);
    const struct uses *uses = &system->callback.uses;
    *plan = (struct ends_plan){.uses = uses, .space = space, .end_count = end_count};
    if (!space) return;
    plan->loops = space->given.kind == WEFT_KIND_F32
                      ? &contexts->kernels->floats
                      : &contexts->kernels->doubles[space->given.dimensions - 2];
    for (size_t i = 0; end_count > 1 && i < uses->count; i++)
        if ((uses->items[i].accesses & ACCESS(ADD_TO_ENDS)) &&
            can_push(space, uses->items[i].module))
            plan->pushable |= 1U << i;
}

bool weft__ends_hold(struct ends *ends, const struct chunk_context *context, size_t rows,
                     size_t slots) {
    const struct ends_plan *plan = ends->plan;
    if (!plan->space) return true;
    /* An odd number of cache lines keeps the arrays out of each other's cache sets. */
    const size_t column =
        align_up((rows + MOST_LANES) * plan->space->real_size, 2 * CACHE_LINE) + CACHE_LINE;
    const size_t push_sums = align_up(slots * plan->loops->point_size, CACHE_LINE);
    const size_t pushable = (size_t)__builtin_popcount(plan->pushable);
    char *memory = weft__hold_memory(
        context, (2 + plan->end_count * AXES + pushable) * column + pushable * push_sums,
        CACHE_LINE);
    if (!memory) return false;
    ends->rows.distance2 = memory;
    ends->roots = memory + column;
    memory += 2 * column;
    for (size_t end = 0; end < plan->end_count; end++)
        for (size_t axis = 0; axis < AXES; axis++, memory += column)
            ends->offsets[end][axis] = memory;
    for (uint32_t left = plan->pushable; left; left &= left - 1, memory += column + push_sums) {
        ends->pushes[__builtin_ctz(left)] = memory;
        ends->push_sums[__builtin_ctz(left)] = memory + column;
    }
    return true;
}

void weft__ends_finish_chunk(struct ends *ends) {
    for (; ends->has_pushes; ends->has_pushes &= ends->has_pushes - 1) {
        const int use = __builtin_ctz(ends->has_pushes);
        ends->plan->loops->push(ends->points, &ends->rows, ends->pushes[use], ends->push_sums[use]);
    }
    ends->has_offsets = 0;
    ends->has_distances = ends->has_roots = false;
}

static void *sums_of(struct ends *ends, size_t use) {
    if (!(ends->summed >> use & 1))
        weft__values_set_identity(ends->plan->uses->items[use].module, ends->sums[use],
                                  ends->slot_count);
    ends->summed |= 1U << use;
    return ends->sums[use];
}

#define ADD_PUSHES(T, dimensions, width)                                \
    for (size_t slot = 0; slot < count; slot++) {                       \
        T vector[dimensions];                                           \
        memcpy(vector, sums + slot * size, sizeof vector);              \
        for (size_t axis = 0; axis < (dimensions); axis++)              \
            vector[axis] += ((const T *)pushed)[slot * (width) + axis]; \
        memcpy(sums + slot * size, vector, sizeof vector);              \
    }

static void add_pushes(const struct space *space, char *sums, size_t size, const void *pushed,
                       size_t count) {
    const bool narrow = space->given.kind == WEFT_KIND_F32, flat = space->given.dimensions == 2;
    if (narrow && flat) ADD_PUSHES(float, 2, 4)
    if (narrow && !flat) ADD_PUSHES(float, 3, 4)
    if (!narrow && flat) ADD_PUSHES(double, 2, 2)
    if (!narrow && !flat) ADD_PUSHES(double, 3, 4)
}

/* For sums that are just a vector, and have had nothing but pushes. */
static void copy_pushes(char *sums, size_t size, const char *pushed, size_t count) {
    if (size == 16) memcpy(sums, pushed, count * size);
    for (size_t i = 0; size == 8 && i < count; i++) memcpy(sums + 8 * i, pushed + 16 * i, 8);
    for (size_t i = 0; size == 12 && i < count; i++) memcpy(sums + 12 * i, pushed + 16 * i, 12);
    for (size_t i = 0; size == 24 && i < count; i++) memcpy(sums + 24 * i, pushed + 32 * i, 24);
}

void weft__ends_finish_slots(struct ends *ends) {
    const struct uses *uses = ends->plan->uses;
    for (size_t i = 0; i < uses->count; i++) {
        if (!(uses->items[i].accesses & ACCESS(ADD_TO_ENDS))) continue;
        const size_t size = uses->items[i].module->size;
        const struct space *space = ends->plan->space;
        if (((ends->pushed & ~ends->summed) >> i & 1) &&
            size == space->given.dimensions * space->real_size) {
            copy_pushes(ends->sums[i], size, ends->push_sums[i], ends->slot_count);
            continue;
        }
        char *sums = sums_of(ends, i);
        if (ends->pushed >> i & 1)
            add_pushes(space, sums, size, ends->push_sums[i], ends->slot_count);
    }
    ends->summed = ends->pushed = 0;
}

static struct ends *ends_of(const struct chunk_context *context) {
    return ((const struct driven *)context->driven)->ends;
}

bool weft__ends_find(const struct chunk_context *context, weft_unit unit, struct place *place) {
    const struct ends *ends = ends_of(context);
    const size_t slot =
        find_from_last(ends->units, ends->slot_count, unit, &context->thread->last_asked[1]);
    if (slot == ends->slot_count) return false;
    *place = ends->place_of(ends, slot);
    return !is_nowhere(*place);
}

/* NULL, which has failed the frame, unless the system's rows have that end. */
static struct chunk_context *context_with_end(const weft_chunk *chunk, const char *call,
                                              unsigned end) {
    struct chunk_context *context = chunk_context(chunk, call);
    if (!context) return NULL;
    if (!(context->callback->uses.accesses & HAS_ENDS))
        weft__error_format(
            WEFT_UNDECLARED,
            "it calls %s, and its rows have no ends: use a system with WEFT_PAIRS or WEFT_LINKS",
            call);
    else if (end >= ends_of(context)->plan->end_count)
        weft__error_format(WEFT_INVALID,
                           "it calls %s for end %u, and its rows have %u: count them from 0", call,
                           end, ends_of(context)->plan->end_count);
    else
        return context;
    weft__chunk_fail(context);
    return NULL;
}

/* The same, and its points are ready. */
static struct ends *ends_with_points(const weft_chunk *chunk, const char *call, unsigned end) {
    const struct chunk_context *context = context_with_end(chunk, call, end);
    if (!context) return NULL;
    struct ends *ends = ends_of(context);
    if (!ends->plan->space) {
        weft__space_missing(call);
        weft__chunk_fail(context);
        return NULL;
    }
    if (ends->find_points) ends->find_points(ends, context);
    ends->find_points = NULL;
    return ends;
}

const uint32_t *weft_end(weft_chunk *chunk, unsigned end) {
    const struct chunk_context *context = context_with_end(chunk, __func__, end);
    return context ? ends_of(context)->slots[end] : NULL;
}

const weft_unit *weft_end_units(weft_chunk *chunk) {
    const struct chunk_context *context = context_with_end(chunk, __func__, 0);
    return context ? ends_of(context)->units : NULL;
}

const void *weft_read_ends_raw(weft_chunk *chunk, const weft_module *module) {
    size_t use;
    const struct chunk_context *context =
        weft__chunk_with_use(chunk, "reads the ends'", module, WEFT_ACCESS_READ_ENDS, &use);
    return context ? ends_of(context)->reads[use] : NULL;
}

void *weft_add_to_ends_raw(weft_chunk *chunk, const weft_module *module) {
    size_t use;
    const struct chunk_context *context =
        weft__chunk_with_use(chunk, "adds to the ends'", module, WEFT_ACCESS_ADD_TO_ENDS, &use);
    return context ? sums_of(ends_of(context), use) : NULL;
}

const void *weft_offset(weft_chunk *chunk, unsigned end, unsigned axis) {
    struct ends *ends = ends_with_points(chunk, __func__, end);
    if (!ends) return NULL;
    if (axis >= ends->plan->space->given.dimensions) {
        weft__error_format(
            WEFT_INVALID,
            "it calls weft_offset for axis %u, and the space has %u: count them from 0", axis,
            ends->plan->space->given.dimensions);
        weft__chunk_fail(chunk_context(chunk, __func__));
        return NULL;
    }
    if (!(ends->has_offsets >> end & 1))
        ends->plan->loops->offsets(ends->points, ends->slots[0], ends->slots[end], ends->rows.count,
                                   ends->offsets[end]);
    ends->has_offsets |= 1U << end;
    return ends->offsets[end][axis];
}

static const void *squared_distances(struct ends *ends) {
    if (!ends->has_distances) ends->plan->loops->distances(ends->points, &ends->rows);
    ends->has_distances = true;
    return ends->rows.distance2;
}

const void *weft_distance2(weft_chunk *chunk) {
    struct ends *ends = ends_with_points(chunk, __func__, 1);
    return ends ? squared_distances(ends) : NULL;
}

const void *weft_distance(weft_chunk *chunk) {
    struct ends *ends = ends_with_points(chunk, __func__, 1);
    if (!ends) return NULL;
    if (!ends->has_roots)
        ends->plan->loops->roots(squared_distances(ends), ends->rows.count, ends->roots);
    ends->has_roots = true;
    return ends->roots;
}

void *weft_push_raw(weft_chunk *chunk, const weft_module *module) {
    size_t use;
    const struct chunk_context *context =
        weft__chunk_with_use(chunk, "pushes the ends'", module, WEFT_ACCESS_ADD_TO_ENDS, &use);
    struct ends *ends = context ? ends_with_points(chunk, "weft_push", 1) : NULL;
    if (!ends) return NULL;
    const struct ends_plan *plan = ends->plan;
    if (!(plan->pushable >> use & 1)) {
        weft__error_format(WEFT_INVALID,
                           "it pushes %s, which does not begin with %u numbers of the space's kind "
                           "that are summed: use weft_add_to_ends",
                           module->name, plan->space->given.dimensions);
        weft__chunk_fail(context);
        return NULL;
    }
    if (!(ends->pushed >> use & 1))
        memset(ends->push_sums[use], 0, ends->slot_count * plan->loops->point_size);
    if (!(ends->has_pushes >> use & 1))
        memset(ends->pushes[use], 0, ends->rows.count * plan->space->real_size);
    ends->pushed |= 1U << use;
    ends->has_pushes |= 1U << use;
    return ends->pushes[use];
}

const weft_unit *weft_linked_raw(const weft_chunk *chunk, weft_unit unit, const weft_module *module,
                                 size_t *count) {
    size_t use, unwanted;
    if (!count) count = &unwanted;
    *count = 0;
    const struct chunk_context *context =
        weft__chunk_with_use(chunk, "asks what is linked by", module, WEFT_ACCESS_LOOK_UP, &use);
    if (!context) return NULL;
    if (chunk_is_confined(context) && !weft__reach_row(chunk, "weft_linked", unit)) return NULL;
    const struct link_type *type = weft__links_find(&context->contexts->world->links, module);
    if (type) return weft__mailbox_inbox(&type->by_end, unit, count);
    weft__error_format(WEFT_INVALID, "it calls weft_linked for %s, which is no link: give it .ends",
                       module->name);
    weft__chunk_fail(context);
    return NULL;
}
