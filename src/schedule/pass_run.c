/* Calling a pass's systems on a range of its slices. This is the hottest loop of the library. */
#include "jobs/clock.h"
#include "schedule/pass.h"
#include "schedule/reduce.h"

enum {
    TRACED_SLICES = 16
}; /* a trace runs each system on this many slices between clock readings */

/* The chunk that a thread hands to one system after another. */
struct cursor {
    weft_chunk chunk;
    struct visit visit;
    const struct shift *shift;
    uint64_t lap; /* when the last traced system ended */
};

static ALWAYS_INLINE void turn_to(struct cursor *cursor, struct system *system) {
    cursor->visit.actor = &system->actor;
    cursor->visit.journal = &system->journals.items[cursor->shift->job];
    cursor->chunk.context = system->actor.context;
}

static ALWAYS_INLINE void call(struct cursor *cursor, const struct system *system, size_t ordinal) {
    cursor->visit.ordinal = ordinal;
    cursor->visit.spawned = 0;
    if (system->actor.uses.accesses & ACCESS(REDUCE)) reduce_begin_chunk(&system->actor, ordinal);
    system->desc.run(&cursor->chunk);
    lane_end_callback(cursor->visit.lane);
}

static void end_lap(struct cursor *cursor, const struct system *system) {
    cursor->lap = timeline_mark_system(cursor->shift->timeline, cursor->shift->lane, system->label,
                                       cursor->lap);
}

static ALWAYS_INLINE void run_binding(const struct pass *pass, const struct span *span,
                                      const struct binding *binding, struct cursor *cursor,
                                      size_t begin, size_t end) {
    weft_chunk *chunk = &cursor->chunk;
    const size_t chunk_rows = (size_t)1 << binding->shift,
                 block_mask = ((size_t)1 << span->block_shift) - 1;
    turn_to(cursor, binding->system);
    chunk->internal[CHUNK_ACCESSES] = pass->accesses.items + binding->first_access;
    for (size_t row = begin; row < end; row += chunk_rows) {
        char *block = row <= block_mask ? span->first_block : table_block(span->table, row)->memory;
        chunk->count = min_size(chunk_rows, end - row);
        chunk->units = (const weft_unit *)(void *)(block + span->ids_offset) + (row & block_mask);
        chunk->first = binding->first_row + row;
        chunk->internal[CHUNK_MEMORY] = block;
        chunk->internal[CHUNK_ROW] = (void *)(row & block_mask);
        call(cursor, binding->system, binding->first_chunk + (row >> binding->shift));
    }
}

static void run_span(const struct pass *pass, const struct span *span, struct cursor *cursor,
                     size_t begin, size_t end) {
    const struct binding *first = pass->bindings.items + span->first_binding,
                         *last = first + span->binding_count;
    const bool traced = cursor->shift->timeline != NULL;
    const size_t stride = (size_t)(traced ? TRACED_SLICES : 1) << span->slice_shift;
    cursor->visit.table = span->table;
    for (size_t row = begin; row < end; row += stride)
        for (const struct binding *binding = first; binding < last; binding++) {
            if (!binding->system->due) continue;
            run_binding(pass, span, binding, cursor, row, min_size(row + stride, end));
            if (UNLIKELY(traced)) end_lap(cursor, binding->system);
        }
}

static const struct span *span_at(const struct pass *pass, size_t slice) {
    const struct span *span = pass->spans.items;
    for (size_t count = pass->spans.count; count > 1; count -= count / 2)
        if (span[count / 2].first_slice <= slice) span += count / 2;
    return span;
}

static void run_spans(const struct pass *pass, struct cursor *cursor, size_t slice,
                      size_t end_slice) {
    const struct span *last = pass->spans.items + pass->spans.count;
    for (const struct span *span = span_at(pass, slice);
         span < last && span->first_slice < end_slice; span++) {
        const size_t begin = (max_size(slice, span->first_slice) - span->first_slice)
                             << span->slice_shift;
        run_span(pass, span, cursor, begin,
                 min_size((end_slice - span->first_slice) << span->slice_shift, span->rows));
    }
}

static void run_without_units(struct system *system, struct cursor *cursor) {
    if (!system->due) return;
    turn_to(cursor, system);
    call(cursor, system, 0);
    if (cursor->shift->timeline) end_lap(cursor, system);
}

void pass_run(const struct pass *pass, const struct shift *shift, size_t begin_slice,
              size_t end_slice) {
    if (begin_slice == end_slice) return;
    const uint64_t begin = shift->timeline ? clock_now() : 0;
    struct cursor cursor = {
        .chunk = {.dt = shift->tick->dt, .time = shift->tick->time, .frame = shift->tick->frame},
        .visit = {.workshop = shift->workshop, .lane = &shift->workshop->lanes[shift->lane]},
        .shift = shift,
        .lap = begin,
    };
    cursor.chunk.internal[CHUNK_VISIT] = &cursor.visit;
    if (pass->members[0]->family)
        run_spans(pass, &cursor, begin_slice, end_slice);
    else
        run_without_units(pass->members[0], &cursor);
    if (shift->timeline)
        timeline_mark(shift->timeline, shift->lane, ACTIVITY_PASS, pass->members[0]->label->text,
                      begin);
}
