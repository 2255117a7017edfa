/* Job j of n takes the j-th n-th of every parallel pass. So each system's chunks are in order of
 * job, and a thread meets the same rows in every pass and every frame. How many jobs there are
 * follows the measured cost, and changes no result. */
#include "schedule/wave.h"

#include "jobs/clock.h"
#include "schedule/reduce.h"

enum {
    JOB_NANOSECONDS = 8000, /* a job is worth about this much, and a wave with less is not shared */
    MAX_JOBS_A_LANE = 256,
};

struct running {
    const struct wave *wave;
    struct seat seat;
    size_t in_turn_jobs;
    uint64_t timed, timed_jobs; /* nanoseconds and jobs of the stepping thread */
};

static bool cost_is_known(const struct wave *wave) {
    return wave->cost && wave->chunks <= wave->cost_chunks + wave->cost_chunks / 8;
}

static bool is_worth_sharing(const struct wave *wave) {
    return !cost_is_known(wave) || wave->cost > JOB_NANOSECONDS;
}

static size_t most_jobs(const struct crew *crew, size_t slices) {
    return crew->lanes == 1 ? 1
                            : max_size(min_size(slices, (size_t)crew->lanes * MAX_JOBS_A_LANE), 1);
}

static size_t choose_jobs(const struct wave *wave, const struct crew *crew, size_t slices) {
    if (crew->chaotic || !cost_is_known(wave)) return most_jobs(crew, slices);
    if (!is_worth_sharing(wave)) return 1;
    return min_size(divide_up(wave->cost / JOB_NANOSECONDS, crew->lanes) * crew->lanes,
                    most_jobs(crew, slices));
}

static bool reserve_journals(struct system *system, struct heap *heap, size_t jobs) {
    if (jobs <= system->journals.capacity) return true;
    if (!array_renew(heap, &system->journals, jobs)) return false;
    memset(system->journals.items, 0, system->journals.capacity * sizeof *system->journals.items);
    return true;
}

static bool reserve_for(struct system *system, const struct store *store, size_t jobs) {
    struct actor *actor = &system->actor;
    if (!reserve_journals(system, store->heap, jobs)) return false;
    if ((actor->uses.accesses & ACCESS(REDUCE)) &&
        !reduce_reserve(store->heap, actor, system->chunk_count))
        return false;
    for (size_t i = 0; (actor->uses.accesses & ACCESS(RECEIVE)) && i < actor->uses.count; i++)
        if (actor->mailboxes[i] && !mailbox_reserve_index(store->heap, actor->mailboxes[i]))
            return false;
    if (store->crew->timeline) system->label = timeline_label(store->crew->timeline, actor->name);
    return !store->crew->timeline || system->label;
}

/* The systems of all its passes lie side by side. */
static struct system **first_member(const struct wave *wave) {
    return wave->passes[0]->members;
}

static struct system **end_of_members(const struct wave *wave) {
    const struct pass *last = wave->passes[MANNER_EXCLUSIVE] - 1;
    return last->members + last->member_count;
}

bool wave_prepare(struct wave *wave, const struct store *store) {
    size_t slices = 0;
    for (struct pass *pass = wave->passes[0]; pass < wave->passes[MANNER_EXCLUSIVE]; pass++) {
        if (!pass_prepare(pass, store->heap)) return false;
        if (pass->manner == MANNER_PARALLEL) slices += pass->slice_count;
    }
    wave->chunks = 0;
    for (struct system **member = first_member(wave), **end = end_of_members(wave); member < end;
         member++) {
        if (!reserve_for(*member, store, most_jobs(store->crew, slices))) return false;
        if ((*member)->due) wave->chunks += (*member)->chunk_count;
    }
    wave->jobs = slices ? choose_jobs(wave, store->crew, slices) : 0;
    for (struct system **member = first_member(wave), **end = end_of_members(wave); member < end;
         member++)
        (*member)->journals.count = (*member)->manner == MANNER_PARALLEL ? wave->jobs : 1;
    return true;
}

/* Each pass rounds its shares differently, so that passes of one slice spread over the jobs. */
static void run_shares(const struct wave *wave, const struct seat *seat) {
    size_t rounding = 0;
    for (const struct pass *pass = wave->passes[MANNER_PARALLEL];
         pass < wave->passes[MANNER_IN_TURN]; pass++) {
        const size_t scaled = pass->slice_count * seat->job + rounding;
        pass_run(pass, seat, scaled / wave->jobs, (scaled + pass->slice_count) / wave->jobs);
        rounding = (rounding + pass->slice_count) % wave->jobs;
    }
}

static void run_job(void *context, size_t job, unsigned lane) {
    struct running *running = context;
    const bool timed = lane == 0 && running->seat.workshop->lane_count > 1;
    const uint64_t begin = timed ? clock_now() : 0;
    struct seat seat = running->seat;
    seat.lane = lane;
    if (job < running->in_turn_jobs) {
        const struct pass *pass = running->wave->passes[MANNER_IN_TURN] + job;
        pass_run(pass, &seat, 0, pass->slice_count);
    } else {
        seat.job = job - running->in_turn_jobs;
        run_shares(running->wave, &seat);
    }
    if (!timed) return;
    running->timed += clock_now() - begin;
    running->timed_jobs++;
}

static void run_serial_passes(void *context) {
    const struct running *running = context;
    for (const struct pass *pass = running->wave->passes[MANNER_SERIAL];
         pass < running->wave->passes[MANNER_BUILD]; pass++)
        pass_run(pass, &running->seat, 0, pass->slice_count);
}

/* The cost falls slowly, since sharing a light wave loses less than keeping a heavy one. */
static void note_cost(struct wave *wave, const struct running *running, size_t jobs) {
    if (!running->timed_jobs) return;
    wave->cost =
        max_size(running->timed * jobs / running->timed_jobs + 1, wave->cost - wave->cost / 4);
    wave->cost_chunks = wave->chunks;
}

static void run_build(const struct system *system, struct workshop *workshop) {
    struct timeline *timeline = workshop->store->crew->timeline;
    const uint64_t begin = timeline ? clock_now() : 0;
    if (system->builder->build(system->actor.context) != WEFT_OK)
        visit_fail(&(struct visit){
            .actor = &system->actor, .workshop = workshop, .lane = workshop->lanes});
    if (timeline) timeline_mark_system(timeline, 0, system->label, begin);
}

static void begin_system(const struct system *system, struct workshop *workshop) {
    if (system->builder) run_build(system, workshop);
    for (size_t i = 0;
         (system->actor.uses.accesses & ACCESS(RECEIVE)) && i < system->actor.uses.count; i++)
        if (system->actor.mailboxes[i])
            mailbox_build_index(workshop->store->crew, system->actor.mailboxes[i]);
}

static void end_system(const struct system *system, const struct crew *crew) {
    if (system->actor.uses.accesses & ACCESS(REDUCE))
        reduce_finish(crew, &system->actor, system->chunk_count);
    for (size_t i = 0;
         (system->actor.uses.accesses & ACCESS(RECEIVE)) && i < system->actor.uses.count; i++)
        if (system->actor.mailboxes[i]) system->actor.mailboxes[i]->recipients.count = 0;
}

void wave_run(struct wave *wave, struct workshop *workshop, const struct tick *tick) {
    const struct crew *crew = workshop->store->crew;
    struct system **const first = first_member(wave), **const end = end_of_members(wave);
    for (struct system **member = first; member < end; member++)
        if ((*member)->due) begin_system(*member, workshop);

    if (wave->chunks) {
        struct running running = {
            wave,
            {.workshop = workshop, .tick = tick, .timeline = crew->timeline},
            .in_turn_jobs = (size_t)(wave->passes[MANNER_SERIAL] - wave->passes[MANNER_IN_TURN])};
        const bool has_serial = wave->passes[MANNER_SERIAL] < wave->passes[MANNER_BUILD];
        const struct loop loop = {running.in_turn_jobs + wave->jobs, run_job, &running,
                                  has_serial ? run_serial_passes : NULL};
        crew_run(crew, "wave", &loop, is_worth_sharing(wave));
        note_cost(wave, &running, loop.jobs);
    }

    for (struct system **member = first; member < end; member++)
        if ((*member)->due) end_system(*member, crew);
}
