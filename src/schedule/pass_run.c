/* Calling a pass's systems on a range of its slices. This is the hottest loop of the library. */
#include "jobs/os/clock.h"
#include "schedule/pass.h"
#include "schedule/reduce.h"
#include "support/search.h"

enum {
    SLICES_AHEAD = 2,   /* how far ahead columns are fetched */
    OPEN_JOURNALS = 16, /* systems this far apart in a pass take turns with one */
    TRACED_SLICES = 32  /* a trace runs each system on this many slices between clock readings */
};

/* Rows that lie in one block. */
struct rows {
    char *block;
    size_t first, count;
};

/* The chunk that a thread hands to one system after another. */
struct cursor {
    weft_chunk chunk;
    struct chunk_context context;
    const struct job_context *job_context;
    uint64_t traced_until;                   /* when the last system ended */
    struct journal *journals[OPEN_JOURNALS]; /* by a system's index in the pass */
};

static ALWAYS_INLINE void call(struct cursor *cursor, struct system *system, size_t member,
                               size_t ordinal) {
    cursor->chunk.context = system->callback.context;
    cursor->context.callback = &system->callback;
    cursor->context.journal = &cursor->journals[member % OPEN_JOURNALS];
    cursor->context.ordinal = cursor->context.share = ordinal;
    cursor->context.spawned = 0;
    if (UNLIKELY(system->callback.uses.accesses & REDUCES))
        weft__reduce_begin_chunk(&system->callback, ordinal);
    system->desc.run(&cursor->chunk);
    thread_end_callback(cursor->context.thread);
}

static void trace_system(struct cursor *cursor, const struct system *system) {
    cursor->traced_until =
        weft__timeline_mark_system(cursor->job_context->timeline, cursor->job_context->thread,
                                   system->label, cursor->traced_until);
}

static ALWAYS_INLINE struct rows rows_at(const struct span *span, size_t row, size_t count) {
    const size_t in_block = row & (((size_t)1 << span->block_shift) - 1);
    return (struct rows){row == in_block ? span->first_block
                                         : table_block(span->table, row)->memory,
                         in_block, count};
}

static ALWAYS_INLINE void point_at(weft_chunk *chunk, const struct span *span, struct rows rows) {
    chunk->count = rows.count;
    chunk->units = (const weft_unit *)(void *)(rows.block + span->ids_offset) + rows.first;
    chunk->internal[CHUNK_MEMORY] = rows.block;
    chunk->internal[CHUNK_ROW] = (void *)rows.first;
}

static ALWAYS_INLINE void run_chunk(const struct pass *pass, const struct binding *binding,
                                    struct cursor *cursor, size_t row) {
    cursor->chunk.first = binding->first_row + row;
    cursor->chunk.internal[CHUNK_ACCESSES] = pass->accesses.items + binding->first_access;
    call(cursor, binding->system, binding->member, binding->first_chunk + (row >> binding->shift));
}

/* Each system fetches the columns that it is the first to touch, which spreads the requests over
 * the time that the slice takes. */
static ALWAYS_INLINE void fetch(const struct access *access, size_t count, struct rows ahead) {
    for (const struct access *last = access + count; access < last; access++) {
        const char *line = ahead.block + access->offset + ahead.first * access->size;
        for (const char *end = line + ahead.count * access->size; line < end; line += CACHE_LINE)
            FETCH(line);
    }
}

/* Every system has one chunk in each slice. */
static void run_even_span(const struct pass *pass, const struct span *span, struct cursor *cursor,
                          size_t begin, size_t end) {
    const struct binding *first = pass->bindings.items + span->first_binding,
                         *last = first + span->binding_count;
    const size_t slice = (size_t)1 << span->slice_shift, lead = SLICES_AHEAD * slice;
    for (size_t row = begin; row < end; row += slice) {
        const struct rows rows = rows_at(span, row, min_size(slice, end - row));
        const bool fetching = span->streams && row + lead < span->rows;
        const struct rows ahead = fetching ? rows_at(span, row + lead, slice) : rows;
        for (const struct binding *binding = first; binding < last; binding++) {
            if (UNLIKELY(!binding->system->due)) continue;
            if (fetching)
                fetch(pass->accesses.items + binding->first_access, binding->fetches, ahead);
            point_at(&cursor->chunk, span, rows);
            run_chunk(pass, binding, cursor, row);
        }
        if (fetching && cursor->context.thread->records.current) /* commands name their units */
            fetch(&(struct access){.offset = span->ids_offset, .size = sizeof(weft_unit)}, 1,
                  ahead);
    }
}

/* Chunks of several sizes, or a trace. */
static void run_uneven_span(const struct pass *pass, const struct span *span, struct cursor *cursor,
                            size_t begin, size_t end) {
    const struct binding *first = pass->bindings.items + span->first_binding,
                         *last = first + span->binding_count;
    const bool traced = cursor->job_context->timeline != NULL;
    const size_t stride = (size_t)(traced ? TRACED_SLICES : 1) << span->slice_shift;
    for (; begin < end; begin += stride)
        for (const struct binding *binding = first; binding < last; binding++) {
            if (!binding->system->due) continue;
            const size_t stop = min_size(begin + stride, end),
                         chunk_rows = (size_t)1 << binding->shift;
            for (size_t row = begin; row < stop; row += chunk_rows) {
                point_at(&cursor->chunk, span,
                         rows_at(span, row, min_size(chunk_rows, stop - row)));
                run_chunk(pass, binding, cursor, row);
            }
            if (traced) trace_system(cursor, binding->system);
        }
}

/* The hardware cannot guess where the next of many small tables lies. */
static void fetch_small_span(const struct pass *pass, const struct span *span) {
    const struct binding *first = pass->bindings.items + span->first_binding;
    for (const struct binding *binding = first;
         span->small && binding < first + span->binding_count; binding++)
        fetch(pass->accesses.items + binding->first_access, binding->fetches,
              (struct rows){span->first_block, 0, span->rows});
}

static void run_spans(const struct pass *pass, struct cursor *cursor, size_t slice,
                      size_t end_slice) {
    const struct span *last = pass->spans.items + pass->spans.count;
    const struct store *store = cursor->context.contexts->store;
    const bool timed = store_is_shared(store); /* for balancing */
    for (const struct span *span =
             pass->spans.items + search_runs(&pass->spans, first_slice, slice);
         span < last && span->first_slice < end_slice; span++) {
        const size_t begin = (max_size(slice, span->first_slice) - span->first_slice)
                             << span->slice_shift;
        const size_t end =
            min_size((end_slice - span->first_slice) << span->slice_shift, span->rows);
        cursor->context.table = span->table;
        if (span + 1 < last) fetch_small_span(pass, span + 1);
        const uint64_t began = timed ? weft__clock_now() : 0;
        if (span->even && !cursor->job_context->timeline)
            run_even_span(pass, span, cursor, begin, end);
        else
            run_uneven_span(pass, span, cursor, begin, end);
        if (timed)
            atomic_add_64(&store->regions->all[span->table->region].nanoseconds,
                          weft__clock_now() - began);
    }
}

static void run_without_units(struct system *system, struct cursor *cursor) {
    if (!system->due) return;

    call(cursor, system, 0, 0);
    if (cursor->job_context->timeline) trace_system(cursor, system);
}

void weft__pass_fetch_start(const struct pass *pass) {
    const struct system *system = pass->members[0];
    const void *const needed[] = {&system->callback,    &system->callback.uses, &system->desc.run,
                                  &system->family,      &system->due,           pass->spans.items,
                                  pass->bindings.items, pass->accesses.items};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) FETCH(needed[i]);
}

void weft__pass_run(const struct pass *pass, const struct job_context *job_context,
                    size_t begin_slice, size_t end_slice) {
    if (begin_slice == end_slice) return;
    const uint64_t begin = job_context->timeline ? weft__clock_now() : 0;
    struct cursor cursor = {
        .chunk = {.dt = job_context->now->dt,
                  .time = job_context->now->time,
                  .frame = job_context->now->frame},
        .context = {.contexts = job_context->contexts,
                    .driven = job_context->driven,
                    .thread = &job_context->contexts->items[job_context->thread]},
        .job_context = job_context,
        .traced_until = begin,
    };
    cursor.chunk.internal[CHUNK_CONTEXT] = &cursor.context;
    if (pass->members[0]->family)
        run_spans(pass, &cursor, begin_slice, end_slice);
    else
        run_without_units(pass->members[0], &cursor);
    if (job_context->timeline)
        weft__timeline_mark(job_context->timeline, job_context->thread, ACTIVITY_PASS,
                            pass->members[0]->label->text, begin);
}

weft_chunk weft__pass_chunk(const struct pass *pass, const struct span *span,
                            struct chunk_context *context, const struct frame_time *now, size_t row,
                            size_t count) {
    const struct binding *binding = &pass->bindings.items[span->first_binding];
    weft_chunk chunk = {
        .first = binding->first_row + row,
        .dt = now->dt,
        .time = now->time,
        .frame = now->frame,
        .context = context->callback->context,
        .internal = {[CHUNK_ACCESSES] = pass->accesses.items + binding->first_access,
                     [CHUNK_CONTEXT] = context}};
    context->table = span->table;
    point_at(&chunk, span, rows_at(span, row, count));
    return chunk;
}

void weft__pass_fetch(const struct pass *pass, const struct span *span, size_t row, size_t count) {
    const struct binding *binding = &pass->bindings.items[span->first_binding];
    fetch(pass->accesses.items + binding->first_access, binding->fetches,
          rows_at(span, row, count));
}
