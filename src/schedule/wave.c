/* Job j of n takes the j-th n-th of every parallel pass. So each system's chunks are in order of
 * job, and a thread meets the same rows in every pass and every frame. How many jobs there are
 * follows the measured cost, and changes no result. */
#include "schedule/wave.h"

#include "jobs/os/clock.h"
#include "schedule/reduce.h"

enum {
    JOB_NANOSECONDS = 8000, /* a job is worth about this much, and a wave with less is not shared */
    MAX_JOBS_A_THREAD = 256,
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
    return min_size(divide_up(wave->cost / JOB_NANOSECONDS, workers->threads) * workers->threads,
                    most_jobs(workers, slices));
}

static bool reserve_journals(struct system *system, struct heap *heap, size_t jobs) {
    if (jobs <= system->journals.capacity) return true;
    if (!array_renew(heap, &system->journals, jobs)) return false;
    memset(system->journals.items, 0, system->journals.capacity * sizeof *system->journals.items);
    return true;
}

static bool reserve_for(struct system *system, const struct store *store, size_t jobs) {
    struct callback *callback = &system->callback;
    if (!reserve_journals(system, store->heap, jobs)) return false;
    if ((callback->uses.accesses & ACCESS(REDUCE)) &&
        !weft__reduce_reserve(store->heap, callback, system->chunk_count))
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

bool weft__wave_prepare(struct wave *wave, const struct store *store) {
    size_t slices = 0;
    for (struct pass *pass = wave->passes[0]; pass < wave->passes[RUN_EXCLUSIVE]; pass++) {
        if (!weft__pass_prepare(pass, store->heap)) return false;
        if (pass->mode == RUN_PARALLEL) slices += pass->slice_count;
    }
    wave->chunks = 0;
    for (struct system **member = first_member(wave), **end = end_of_members(wave); member < end;
         member++) {
        if (!reserve_for(*member, store, most_jobs(store->workers, slices))) return false;
        if ((*member)->due) wave->chunks += (*member)->chunk_count;
    }
    wave->jobs = slices ? choose_jobs(wave, store->workers, slices) : 0;
    for (struct system **member = first_member(wave), **end = end_of_members(wave); member < end;
         member++)
        (*member)->journals.count = (*member)->mode == RUN_PARALLEL ? wave->jobs : 1;
    return true;
}

/* Each pass rounds its shares differently, so that passes of one slice spread over the jobs. */
static void run_shares(const struct wave *wave, const struct job_context *job_context) {
    size_t rounding = 0;
    for (const struct pass *pass = wave->passes[RUN_PARALLEL]; pass < wave->passes[RUN_IN_TURN];
         pass++) {
        const size_t scaled = pass->slice_count * job_context->job + rounding;
        weft__pass_run(pass, job_context, scaled / wave->jobs,
                       (scaled + pass->slice_count) / wave->jobs);
        rounding = (rounding + pass->slice_count) % wave->jobs;
    }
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
        job_context.job = job - running->in_turn_jobs;
        run_shares(running->wave, &job_context);
    }
    if (!timed) return;
    running->timed += weft__clock_now() - begin;
    running->timed_jobs++;
}

static void run_serial_passes(void *context) {
    const struct running *running = context;
    for (const struct pass *pass = running->wave->passes[RUN_SERIAL];
         pass < running->wave->passes[RUN_BUILD]; pass++)
        weft__pass_run(pass, &running->job_context, 0, pass->slice_count);
}

/* The cost falls slowly, since sharing a light wave loses less than keeping a heavy one. */
static void note_cost(struct wave *wave, const struct running *running, size_t jobs) {
    if (!running->timed_jobs) return;
    wave->cost =
        max_size(running->timed * jobs / running->timed_jobs + 1, wave->cost - wave->cost / 4);
    wave->cost_chunks = wave->chunks;
}

static void run_build(const struct system *system, struct thread_contexts *contexts) {
    struct timeline *timeline = contexts->store->workers->timeline;
    const uint64_t begin = timeline ? weft__clock_now() : 0;
    const weft_status status = system->builder->build(system->callback.context);
    if (status != WEFT_OK) {
        weft__error_format(status, "%s", system->builder->last_error());
        weft__chunk_fail(&(struct chunk_context){
            .callback = &system->callback, .contexts = contexts, .thread = contexts->items});
    }
    if (timeline) weft__timeline_mark_system(timeline, 0, system->label, begin);
}

static void begin_system(const struct system *system, struct thread_contexts *contexts) {
    if (system->builder) run_build(system, contexts);
    for (size_t i = 0;
         (system->callback.uses.accesses & ACCESS(RECEIVE)) && i < system->callback.uses.count; i++)
        if (system->callback.mailboxes[i])
            weft__mailbox_build_index(contexts->store->workers, system->callback.mailboxes[i]);
}

static void end_system(const struct system *system, const struct workers *workers) {
    if (system->callback.uses.accesses & ACCESS(REDUCE))
        weft__reduce_finish(workers, &system->callback, system->chunk_count);
    for (size_t i = 0;
         (system->callback.uses.accesses & ACCESS(RECEIVE)) && i < system->callback.uses.count; i++)
        if (system->callback.mailboxes[i]) system->callback.mailboxes[i]->recipients.count = 0;
}

void weft__wave_run(struct wave *wave, struct thread_contexts *contexts,
                    const struct frame_time *now) {
    const struct workers *workers = contexts->store->workers;
    struct system **const first = first_member(wave), **const end = end_of_members(wave);
    for (struct system **member = first; member < end; member++)
        if ((*member)->due) begin_system(*member, contexts);

    if (wave->chunks) {
        struct running running = {
            wave,
            {.contexts = contexts, .now = now, .timeline = workers->timeline},
            .in_turn_jobs = (size_t)(wave->passes[RUN_SERIAL] - wave->passes[RUN_IN_TURN])};
        const bool has_serial = wave->passes[RUN_SERIAL] < wave->passes[RUN_BUILD];
        const struct loop loop = {running.in_turn_jobs + wave->jobs, run_job, &running,
                                  has_serial ? run_serial_passes : NULL};
        weft__workers_run(workers, "wave", &loop, is_worth_sharing(wave));
        note_cost(wave, &running, loop.jobs);
    }

    for (struct system **member = first; member < end; member++)
        if ((*member)->due) end_system(*member, workers);
}
