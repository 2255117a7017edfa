/* Sharing a wave's passes among jobs. A thread starts on a contiguous range of the jobs, and should
 * meet the same rows in every pass and every frame.
 *
 * So job j of n takes the j-th n-th of each large pass. If the wave has many passes, most jobs
 * would find nothing in the small ones. Those are cut only into stripes, one for each thread, and
 * the jobs of a stripe divide the passes among them. With two threads, four jobs, and small passes
 * a to d:
 *
 *     job     0        1        2        3
 *     large   1st/4    2nd/4    3rd/4    4th/4
 *     small   a b      c d      a b      c d
 *             first halves      second halves
 *
 * How many jobs there are follows the measured cost, and changes no result. */
#include "schedule/wave.h"

#include "jobs/os/clock.h"
#include "schedule/driver.h"
#include "schedule/reduce.h"

enum {
    JOB_NANOSECONDS = 8000, /* a job is worth about this much, and a wave with less is not shared */
    MAX_JOBS_A_THREAD = 256,
    FEW_PASSES = 8, /* in a wave with no more, they all count as large */
};

struct running {
    const struct wave *wave;
    struct job_context job_context;
    size_t in_turn_jobs;
    uint64_t timed, timed_jobs; /* nanoseconds and jobs of the stepping thread */
};

static bool cost_is_known(const struct wave *wave) {
    return wave->cost && wave->chunks <= wave->cost_chunks + wave->cost_chunks / 8;
}

static bool is_worth_sharing(const struct wave *wave) {
    return !cost_is_known(wave) || wave->cost > JOB_NANOSECONDS;
}

static size_t most_jobs(const struct workers *workers, size_t slices) {
    return workers->threads == 1
               ? 1
               : max_size(min_size(slices, (size_t)workers->threads * MAX_JOBS_A_THREAD), 1);
}

static size_t choose_jobs(const struct wave *wave, const struct workers *workers, size_t slices) {
    if (workers->chaotic || !cost_is_known(wave)) return most_jobs(workers, slices);
    if (!is_worth_sharing(wave)) return 1;
    /* Each job wakes a thread. Once all are awake, they should have as many jobs as each other. */
    const size_t worth = divide_up(wave->cost, JOB_NANOSECONDS);
    const size_t jobs = worth <= workers->threads
                            ? worth
                            : divide_up(worth - 1, workers->threads) * workers->threads;
    return min_size(jobs, most_jobs(workers, slices));
}

static bool reserve_for(struct system *system, const struct store *store) {
    struct callback *callback = &system->callback;
    if ((callback->uses.accesses & REDUCES) &&
        (!weft__reduce_reserve(store->heap, callback, system->chunk_count) ||
         (store->regions && !weft__reduce_reserve_regions(store, callback))))
        return false;
    for (size_t i = 0; (callback->uses.accesses & ACCESS(RECEIVE)) && i < callback->uses.count; i++)
        if (callback->mailboxes[i] &&
            !weft__mailbox_reserve_index(store->heap, callback->mailboxes[i]))
            return false;
    if (store->workers->timeline)
        system->label = weft__timeline_label(store->workers->timeline, callback->name);
    return !store->workers->timeline || system->label;
}

/* The systems of all its passes lie side by side. */
static struct system **first_member(const struct wave *wave) {
    return wave->passes[0]->members;
}

static struct system **end_of_members(const struct wave *wave) {
    const struct pass *last = wave->passes[RUN_EXCLUSIVE] - 1;
    return last->members + last->member_count;
}

static size_t parallel_passes(const struct wave *wave) {
    return (size_t)(wave->passes[RUN_IN_TURN] - wave->passes[RUN_PARALLEL]);
}

static void sort_by_size(struct wave *wave, const struct workers *workers) {
    const size_t count = parallel_passes(wave);
    size_t first_small = count, longest_small = 1;
    wave->large_count = 0;
    for (struct pass *pass = wave->passes[RUN_PARALLEL]; pass < wave->passes[RUN_IN_TURN]; pass++) {
        if (count <= FEW_PASSES || pass->slice_count >= wave->jobs) {
            wave->by_size[wave->large_count++] = pass;
        } else {
            wave->by_size[--first_small] = pass;
            longest_small = max_size(longest_small, pass->slice_count);
        }
    }
    wave->stripes = min_size(min_size(longest_small, workers->threads), max_size(wave->jobs, 1));
    ASSERT(wave->stripes > 0);
    wave->jobs -= wave->jobs % wave->stripes;
}

static weft_status prepare_drivers(const struct pass *pass, struct thread_contexts *contexts) {
    for (size_t i = 0; i < pass->member_count; i++) {
        struct system *system = pass->members[i];
        if (!system->driver || !system->driver->prepare || !system->due) continue;
        const weft_status status = system->driver->prepare(system, pass, contexts);
        if (status != WEFT_OK)
            return error_set(status, "system " NAME ": %s", system->callback.name,
                             system->driver->last_error());
    }
    return WEFT_OK;
}

weft_status weft__wave_prepare(struct wave *wave, struct thread_contexts *contexts) {
    const struct store *store = contexts->store;
    size_t slices = 0;
    for (struct pass *pass = wave->passes[0]; pass < wave->passes[RUN_EXCLUSIVE]; pass++) {
        if (!weft__pass_prepare(pass, store->heap) ||
            (store->regions && !weft__pass_find_regions(pass, store)))
            return WEFT_NO_MEMORY;
        if (prepare_drivers(pass, contexts) != WEFT_OK) return weft_last_status();
        if (pass->mode == RUN_PARALLEL) slices += pass->slice_count;
    }
    wave->chunks = 0;
    for (struct system **member = first_member(wave), **end = end_of_members(wave); member < end;
         member++) {
        if (!reserve_for(*member, store)) return WEFT_NO_MEMORY;
        if ((*member)->due && (*member)->mode != RUN_DRIVEN) wave->chunks += (*member)->chunk_count;
    }
    wave->jobs = slices ? choose_jobs(wave, store->workers, slices) : 0;
    sort_by_size(wave, store->workers);
    return WEFT_OK;
}

/* Piece `piece` of `pieces` of each pass. Each pass rounds differently, so that passes of one slice
 * spread over the pieces. */
static void run_pieces(struct pass *const *passes, size_t count, size_t piece, size_t pieces,
                       const struct job_context *job_context) {
    size_t rounding = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count) weft__pass_fetch_start(passes[i + 1]);
        const size_t slices = passes[i]->slice_count, scaled = slices * piece + rounding;
        weft__pass_run(passes[i], job_context, scaled / pieces, (scaled + slices) / pieces);
        rounding = (rounding + slices) % pieces;
    }
}

static void run_parallel_job(const struct wave *wave, size_t job,
                             const struct job_context *job_context) {
    run_pieces(wave->by_size, wave->large_count, job, wave->jobs, job_context);
    const size_t small = parallel_passes(wave) - wave->large_count;
    const size_t jobs_a_stripe = wave->jobs / wave->stripes;
    const size_t begin = share_begin(small, jobs_a_stripe, job % jobs_a_stripe);
    const size_t end = share_begin(small, jobs_a_stripe, job % jobs_a_stripe + 1);
    run_pieces(wave->by_size + wave->large_count + begin, end - begin, job / jobs_a_stripe,
               wave->stripes, job_context);
}

static void run_job(void *context, size_t job, unsigned thread) {
    struct running *running = context;
    const bool timed = thread == 0 && running->job_context.contexts->count > 1;
    const uint64_t begin = timed ? weft__clock_now() : 0;
    struct job_context job_context = running->job_context;
    job_context.thread = thread;
    if (job < running->in_turn_jobs) {
        const struct pass *pass = running->wave->passes[RUN_IN_TURN] + job;
        weft__pass_run(pass, &job_context, 0, pass->slice_count);
    } else {
        run_parallel_job(running->wave, job - running->in_turn_jobs, &job_context);
    }
    if (!timed) return;
    running->timed += weft__clock_now() - begin;
    running->timed_jobs++;
}

static void run_serial_passes(void *context) {
    const struct running *running = context;
    for (const struct pass *pass = running->wave->passes[RUN_SERIAL];
         pass < running->wave->passes[RUN_DRIVEN]; pass++)
        weft__pass_run(pass, &running->job_context, 0, pass->slice_count);
}

/* A higher cost is believed at once, and a lower one only by degrees. Too high an estimate wastes
 * microseconds on waking workers, but too low a one runs a heavy wave on one thread. */
static void note_cost(struct wave *wave, const struct running *running, size_t jobs) {
    if (!running->timed_jobs) return;
    wave->cost =
        max_size(running->timed * jobs / running->timed_jobs + 1, wave->cost - wave->cost / 4);
    wave->cost_chunks = wave->chunks;
}

/* For a failure of the library's own, which is the last error. The other ranks hear of it at once,
 * since this one leaves out the system's remaining rounds. */
static void fail_system(const struct system *system, struct thread_contexts *contexts,
                        weft_status status) {
    if (contexts->store->regions) contexts->store->ranks->precedence = system->callback.order;
    store_agree(contexts->store, status, "fail");
    weft__chunk_fail(&(struct chunk_context){
        .callback = &system->callback, .contexts = contexts, .thread = contexts->items});
}

static void run_driver(const struct pass *pass, struct thread_contexts *contexts,
                       const struct frame_time *now) {
    struct system *system = pass->members[0];
    struct timeline *timeline = contexts->store->workers->timeline;
    const uint64_t begin = timeline ? weft__clock_now() : 0;
    const weft_status status =
        system->driver->run(system, pass, &(struct job_context){.contexts = contexts, .now = now});
    if (status != WEFT_OK)
        fail_system(system, contexts, error_set(status, "%s", system->driver->last_error()));
    if (timeline) weft__timeline_mark_system(timeline, 0, system->label, begin);
}

static void begin_system(const struct system *system, struct thread_contexts *contexts) {
    if (system->callback.uses.accesses & HOLDS_RESOURCE) weft__reduce_note_reads(&system->callback);
    for (size_t i = 0;
         (system->callback.uses.accesses & ACCESS(RECEIVE)) && i < system->callback.uses.count; i++)
        if (system->callback.mailboxes[i])
            weft__mailbox_build_index(contexts->store->workers, system->callback.mailboxes[i]);
}

static void finish_reductions(const struct system *system, struct thread_contexts *contexts) {
    const bool is_shared = system->callback.regions.count != 0;
    if (is_shared && contexts->store->ranks->failure != WEFT_OK) return;
    const weft_status status =
        is_shared ? store_agree(contexts->store, WEFT_OK, "reduce") : WEFT_OK;
    if (status == WEFT_OK)
        weft__reduce_finish(contexts, &system->callback, system->chunk_count);
    else
        fail_system(system, contexts, status);
}

static void end_system(const struct system *system, struct thread_contexts *contexts) {
    if (system->callback.uses.accesses & REDUCES) finish_reductions(system, contexts);
    for (size_t i = 0;
         (system->callback.uses.accesses & ACCESS(RECEIVE)) && i < system->callback.uses.count; i++)
        if (system->callback.mailboxes[i]) system->callback.mailboxes[i]->recipients.count = 0;
}

void weft__wave_run(struct wave *wave, struct thread_contexts *contexts,
                    const struct frame_time *now) {
    const struct workers *workers = contexts->store->workers;
    struct system **const first = first_member(wave), **const end = end_of_members(wave);
    weft__workers_begin_stages(workers); /* for the inboxes */
    for (struct system **member = first; member < end; member++)
        if ((*member)->due) begin_system(*member, contexts);
    weft__workers_end_stages(workers);

    for (const struct pass *pass = wave->passes[RUN_DRIVEN]; pass < wave->passes[RUN_EXCLUSIVE];
         pass++)
        if (pass->members[0]->due && contexts->store->ranks->failure == WEFT_OK)
            run_driver(pass, contexts, now);
    if (wave->chunks) {
        struct running running = {
            wave,
            {.contexts = contexts, .now = now, .timeline = workers->timeline},
            .in_turn_jobs = (size_t)(wave->passes[RUN_SERIAL] - wave->passes[RUN_IN_TURN])};
        const bool has_serial = wave->passes[RUN_SERIAL] < wave->passes[RUN_DRIVEN];
        const struct loop loop = {running.in_turn_jobs + wave->jobs, run_job, &running,
                                  has_serial ? run_serial_passes : NULL};
        weft__workers_run(workers, "wave", &loop, is_worth_sharing(wave));
        note_cost(wave, &running, loop.jobs);
    }

    for (struct system **member = first; member < end; member++)
        if ((*member)->due) end_system(*member, contexts);
}
