/* Picking rows, and running a system on them.
 *
 * The picked rows are dealt into batches. To commands, ids and reductions a batch is one chunk, so
 * there is a bound on those before the rows are known. The system is called for each run of
 * neighbours in it. */
#include "sim/events/picks.h"

#include "jobs/os/clock.h"
#include "schedule/reduce.h"
#include "sim/driven.h"
#include "storage/marks.h"
#include "support/search.h"

enum {
    BATCH_ROWS = 256, /* at least, unless there is a `grain` */
    MOST_BATCHES = 256,
    MESSAGES_A_JOB = 16384,
    AHEAD = 16,
    WORTH_SHARING = 50000 /* nanoseconds */
};

struct picked_run {
    const struct system *system;
    const struct pass *pass;
    const struct job_context *job_context;
    struct store *store;
    struct picks *picks;
    const struct mailbox *mailbox; /* whose recipients are being picked */
    size_t first_word;             /* of the table whose changes are */
    size_t batches;
};

void weft__picks_free(struct heap *heap, struct picks *picks) {
    array_free(heap, &picks->rows);
    array_free(heap, &picks->words);
    array_free(heap, &picks->span_words);
    array_free(heap, &picks->table_words);
    array_free(heap, &picks->found);
    array_free(heap, &picks->region_words);
    array_free(heap, &picks->region_found);
}

#define reserve_zeros(heap, array, wanted)                                                         \
    (array_reserve(heap, array, wanted) &&                                                         \
     ((wanted) <= (array)->count || (memset((array)->items + (array)->count, 0,                    \
                                            ((wanted) - (array)->count) * sizeof *(array)->items), \
                                     (array)->count = (wanted))))

/* With regions each has batches of its own, and how many it fills shows only in the run. Gives how
 * many there are in all, or SIZE_MAX for lack of memory. */
static size_t count_regions(struct callback *callback, struct picks *picks, const struct pass *pass,
                            const struct store *store) {
    const size_t count = callback->regions.count,
                 most = max_size(MOST_BATCHES / store->regions->count, 2);
    if (!array_renew(store->heap, &picks->region_words, count) ||
        !array_renew(store->heap, &picks->region_found, count))
        return SIZE_MAX;
    for (size_t i = 0, span = 0; i < count; i++) {
        while (span < pass->spans.count &&
               pass->spans.items[span].table->region < store->regions->first + i)
            span++;
        picks->region_words.items[i] = picks->span_words.items[span];
        callback->regions.items[i].first =
            i ? min_size(picks->region_words.items[i] - picks->region_words.items[i - 1], most) : 0;
    }
    return sum_region_chunks(callback);
}

weft_status weft__picks_prepare(struct system *system, const struct pass *pass,
                                struct thread_contexts *contexts) {
    struct heap *heap = contexts->store->heap;
    if (weft__meshes_prepare(system, pass, contexts) != WEFT_OK) return weft_last_status();
    struct picks *picks = &system_memory(system)->picks;
    picks->table_words.count = 0;
    if (!array_renew(heap, &picks->span_words, pass->spans.count + 1) ||
        !reserve_zeros(heap, &picks->table_words, contexts->store->tables.count))
        return WEFT_NO_MEMORY;
    size_t words = 0;
    for (size_t i = 0; i < pass->spans.count; i++) {
        picks->span_words.items[i] = words;
        picks->table_words.items[pass->spans.items[i].table->index] = words + 1;
        words += divide_up(pass->spans.items[i].rows, GROUP_ROWS);
    }
    picks->span_words.items[pass->spans.count] = words;
    /* Each batch has a second share of a reduction, for the chunk in hand. */
    const size_t batches = contexts->store->regions
                               ? count_regions(&system->callback, picks, pass, contexts->store)
                               : min_size(words, MOST_BATCHES);
    if (batches == SIZE_MAX) return WEFT_NO_MEMORY;
    system->chunk_count = batches << !!(system->callback.uses.accesses & REDUCES);
    const bool reserved = reserve_zeros(heap, &picks->rows, words) &&
                          reserve_zeros(heap, &picks->words, divide_up(words, 64)) &&
                          array_renew(heap, &picks->found, words);
    return reserved ? WEFT_OK : WEFT_NO_MEMORY;
}

static ALWAYS_INLINE void pick(const struct picks *picks, size_t word, uint64_t rows, bool shared) {
    if (shared) {
        atomic_or_64(&picks->rows.items[word], rows);
        atomic_or_64(&picks->words.items[word / 64], UINT64_C(1) << word % 64);
    } else {
        picks->rows.items[word] |= rows;
        picks->words.items[word / 64] |= UINT64_C(1) << word % 64;
    }
}

static void pick_recipients(void *context, size_t begin, size_t end) {
    const struct picked_run *run = context;
    const weft_unit *recipients = run->mailbox->recipients.items;
    const bool shared = end - begin < run->mailbox->recipients.count;
    for (size_t i = begin; i < end; i++) {
        directory_prefetch(&run->store->directory, recipients[min_size(i + AHEAD, end - 1)]);
        const struct slot *slot = directory_find(&run->store->directory, recipients[i]);
        const size_t first = slot ? run->picks->table_words.items[slot->place.table] : 0;
        if (first)
            pick(run->picks, first - 1 + slot->place.row / GROUP_ROWS,
                 UINT64_C(1) << slot->place.row % GROUP_ROWS, shared);
    }
}

static void pick_group(void *context, size_t group, uint64_t rows) {
    const struct picked_run *run = context;
    pick(run->picks, run->first_word + group, rows, false);
}

/* A system of weft_run has no watch, and has seen nothing. */
static void pick_changed(struct picked_run *run, const weft_module *watch) {
    for (size_t i = 0; i < run->pass->spans.count; i++) {
        struct table *table = run->store->tables.items[run->pass->spans.items[i].table->index];
        run->first_word = run->picks->span_words.items[i];
        if (watch) weft__marks_find(run->store->heap, table, watch, pick_group, run);
        for (size_t row = 0; !watch && row < table->count; row += GROUP_ROWS)
            pick_group(run, row / GROUP_ROWS,
                       UINT64_MAX >> (GROUP_ROWS - min_size(table->count - row, GROUP_ROWS)));
    }
}

/* Gives how many rows it has picked. */
static size_t pick_rows(struct picked_run *run) {
    const struct callback *callback = &run->system->callback;
    for (size_t i = 0; i < callback->uses.count; i++) {
        const unsigned accesses = callback->uses.items[i].accesses;
        if (accesses & ACCESS(WHEN_CHANGED)) pick_changed(run, callback->watches[i]);
        run->mailbox = callback->mailboxes[i];
        if ((accesses & ACCESS(WHEN_RECEIVES)) && run->mailbox)
            weft__workers_split(run->store->workers, "pick recipients",
                                run->mailbox->recipients.count, MESSAGES_A_JOB, pick_recipients,
                                run);
    }
    struct picks *picks = run->picks;
    size_t rows = 0;
    picks->found.count = 0;
    for (size_t i = 0; i < picks->words.count; i++)
        for (uint64_t *bits = &picks->words.items[i]; *bits; *bits &= *bits - 1) {
            const size_t word = 64 * i + (size_t)__builtin_ctzll(*bits);
            array_push(&picks->found, (uint32_t)word);
            rows += (size_t)__builtin_popcountll(picks->rows.items[word]);
        }
    return rows;
}

/* Rows of one table that lie side by side. */
struct neighbours {
    const struct span *span;
    size_t row, count;
};

/* The row of the word's bit 0. */
static struct neighbours locate(const struct picked_run *run, size_t word) {
    ASSERT(run->pass->spans.items);
    const size_t span =
        search_firsts(run->picks->span_words.items, run->pass->spans.count, 1, word);
    return (struct neighbours){&run->pass->spans.items[span],
                               (word - run->picks->span_words.items[span]) * GROUP_ROWS, 0};
}

/* A list's items are fetched in a second step, once its value has come. */
static ALWAYS_INLINE void fetch_row(const struct picked_run *run, const struct span *span,
                                    struct row row, bool items) {
    const struct binding *binding = &run->pass->bindings.items[span->first_binding];
    if (!items) FETCH(row_unit(row, span->table));
    for (const struct access *access = run->pass->accesses.items + binding->first_access;
         access->module; access++) {
        const void *cell = row.block + access->offset + row.index * access->size;
        if (!items) FETCH(cell);
        if (!items || !access->module->item) continue;
        const struct list *list = cell;
        FETCH(list->items);
        FETCH(
            (const void *)((uintptr_t)list->items + list->count * access->module->item->size - 1));
    }
}

/* The first row of each run that the word picks. */
static ALWAYS_INLINE void fetch_word(const struct picked_run *run, size_t word, bool items) {
    const struct neighbours at = locate(run, word);
    if (items && !at.span->table->has_lists) return;
    const uint64_t picked = run->picks->rows.items[word];
    for (uint64_t firsts = picked & ~(picked << 1); firsts; firsts &= firsts - 1)
        fetch_row(run, at.span, table_row(at.span->table, at.row + (size_t)__builtin_ctzll(firsts)),
                  items);
}

static void run_chunk(const struct picked_run *run, struct chunk_context *context,
                      struct neighbours rows) {
    const struct callback *callback = context->callback;
    const bool reduces = callback->uses.accesses & REDUCES;
    weft_chunk chunk = weft__pass_chunk(run->pass, rows.span, context, run->job_context->now,
                                        rows.row, rows.count);
    if (reduces) weft__reduce_begin_chunk(callback, context->share);
    run->system->desc.run(&chunk);
    thread_end_callback(context->thread);
    if (reduces) weft__reduce_merge(callback, context->ordinal, context->share);
    for (size_t i = 0; (callback->uses.accesses & ACCESS(WHEN_CHANGED)) && i < callback->uses.count;
         i++)
        if (callback->watches[i])
            memset(table_value(rows.span->table, callback->watches[i], rows.row), SEEN, rows.count);
}

/* In chunks that end where the system's usual ones do. */
static ALWAYS_INLINE void run_neighbours(const struct picked_run *run,
                                         struct chunk_context *context, struct neighbours rows) {
    while (rows.count) {
        ASSERT(rows.span);
        const size_t longest = (size_t)1 << rows.span->slice_shift;
        const size_t count = min_size(rows.count, longest - (rows.row & (longest - 1)));
        run_chunk(run, context, (struct neighbours){rows.span, rows.row, count});
        rows.row += count;
        rows.count -= count;
    }
}

/* Some of the words that were found. */
struct word_range {
    size_t begin, end;
};

static struct word_range words_of_batch(const struct picked_run *run, size_t batch) {
    const struct callback *callback = &run->system->callback;
    const size_t words = run->picks->found.count;
    if (!callback->regions.count)
        return (struct word_range){share_begin(words, run->batches, batch),
                                   share_begin(words, run->batches, batch + 1)};

    const size_t region = search_runs(&callback->regions, first, batch),
                 index = batch - callback->regions.items[region].first;
    const size_t first = run->picks->region_found.items[region],
                 count = run->picks->region_found.items[region + 1] - first;
    const size_t filled =
        min_size(callback->regions.items[region + 1].first - callback->regions.items[region].first,
                 run->system->desc.grain ? count : divide_up(count, BATCH_ROWS / 4));
    if (index >= filled) return (struct word_range){0, 0};
    return (struct word_range){first + share_begin(count, filled, index),
                               first + share_begin(count, filled, index + 1)};
}

static size_t count_batches(const struct picked_run *run, size_t rows) {
    const struct system *system = run->system;
    const struct picks *picks = run->picks;
    for (size_t i = 0, found = 0; i < system->callback.regions.count; i++) {
        while (found < picks->found.count &&
               picks->found.items[found] < picks->region_words.items[i])
            found++;
        picks->region_found.items[i] = found;
    }
    if (system->callback.regions.count)
        return system->callback.regions.items[system->callback.regions.count - 1].first;
    const size_t batch_rows =
        system->desc.grain ? min_size(system->desc.grain, BATCH_ROWS) : BATCH_ROWS;
    return min_size(min_size(divide_up(rows, batch_rows), picks->found.count), MOST_BATCHES);
}

static void run_batch(void *argument, size_t batch, unsigned thread) {
    const struct picked_run *run = argument;
    const struct picks *picks = run->picks;
    const struct word_range words = words_of_batch(run, batch);
    const size_t begin = words.begin, end = words.end;
    struct journal *journal = NULL;
    struct chunk_context context = context_at(run->system, run->job_context, thread, batch);
    context.journal = &journal;
    context.share = run->batches + batch;
    weft__reduce_begin_chunk(context.callback, batch);
    struct neighbours waiting = {0};
    for (size_t i = begin, fetched = begin; i < end; i++) {
        for (; fetched < min_size(i + AHEAD, end); fetched++)
            fetch_word(run, picks->found.items[fetched], false);
        if (i + AHEAD / 2 < end) fetch_word(run, picks->found.items[i + AHEAD / 2], true);
        const struct neighbours word = locate(run, picks->found.items[i]);
        for (uint64_t *bits = &picks->rows.items[picks->found.items[i]]; *bits;) {
            const uint64_t rest = *bits & (*bits + (*bits & -*bits)); /* without its lowest run */
            const size_t row = word.row + (size_t)__builtin_ctzll(*bits);
            if (word.span != waiting.span || row != waiting.row + waiting.count) {
                run_neighbours(run, &context, waiting);
                waiting = (struct neighbours){word.span, row, 0};
            }
            waiting.count += (size_t)__builtin_popcountll(*bits ^ rest);
            *bits = rest;
        }
    }
    run_neighbours(run, &context, waiting);
}

weft_status weft__picks_run(struct system *system, const struct pass *pass,
                            const struct job_context *job_context) {
    struct store *store = job_context->contexts->store;
    struct picks *picks = &system_memory(system)->picks;
    struct picked_run run = {system, pass, job_context, store, .picks = picks};
    const size_t rows = pick_rows(&run);
    system->chunk_count = run.batches = count_batches(&run, rows);
    for (size_t batch = 0; !rows && batch < run.batches; batch++)
        weft__reduce_begin_chunk(&system->callback, batch);
    if (!rows) return WEFT_OK;
    const bool shared = run.batches > 1 && picks->row_cost * (double)rows >= WORTH_SHARING;
    const uint64_t begin = weft__clock_now();
    weft__run_chunks_loop(system, store->workers,
                          &(struct loop){.jobs = run.batches, .run = run_batch, .context = &run},
                          shared || picks->row_cost == 0);
    const size_t threads = shared ? min_size(store->workers->threads, run.batches) : 1;
    picks->row_cost = (double)((weft__clock_now() - begin) * threads) / (double)rows;
    return WEFT_OK;
}
