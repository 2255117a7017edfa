/* A Spin model of the pool: offering, calling workers, claiming, stealing, sleeping and shutdown.
 *
 * Over every interleaving it checks that each job runs exactly once, that no thread touches a loop
 * whose caller has returned, and that nothing hangs. In some cases a loop cannot end without the
 * workers, so a lost call is a hang too.
 *
 * It assumes sequential consistency: the fences are argued in the code. Chaos mode is left out,
 * and so is a child of fork, which has no workers. A thread wakes one worker here, not four, so that
 * three threads are enough for a call to be passed on.
 *
 * Each line that begins " * C " lists the synchronising calls of a function in jobs/, in order.
 * in_step.sh fails when the code's differ: change the model to match, and then the line. */

#define MAX_THREADS 3
#define SLOTS 2
#define LOOPS 2
#define NONE 255
#define ME (1 << _pid)
#define BIT(index) (1 << (index))
#define ALL(count) (BIT(count) - 1)
#define FIRST(set) ((set) & BIT(1) -> 1 : ((set) & BIT(2) -> 2 : NONE))
#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define RANGE(slot, thread) ranges[(slot) * MAX_THREADS + (thread)]

typedef Event { byte count; bool flagged; byte sleepers }
typedef Range { byte begin; byte end; byte offer }
typedef Slot {
    bool taken; byte unfinished; byte float_flags; Event finished; byte stocked;
    bool staged; byte staying
}

byte threads, actives;
bool has_host;
Range ranges[SLOTS * MAX_THREADS];
Slot slots[SLOTS];
byte slots_used;
bool stopping;
byte idle, idle_spares;

/* The code keeps counts, and asks whether they have moved since it read them. Here a bit for each
 * worker says so, which makes fewer states. The sleep behind `called` is that of event_wait. */
byte called, offered, next_stage;
byte onward[MAX_THREADS];

/* What the checks need, and the code does not have. */
mtype = { LED, MEETING, NESTING, STAGED, BOUND };
mtype kinds[LOOPS]; /* 0: a plain loop */
byte begun[LOOPS], ended[LOOPS]; /* a bit for each job */
bool live[LOOPS], returned[LOOPS];
byte running; /* workers, or a host's tasks */

/* ck_ec's increment: it clears the sleepers' flag and wakes them, if the flag was up.
 * C event_signal: atomic_fence_release ck_ec32_inc(count)
 */
inline event_signal(event) {
    if
    :: atomic { event.flagged -> event.count++ }
       event.flagged = false;
       event.sleepers = 0
    :: atomic { !event.flagged -> event.count++ }
    fi
}

/* ck_ec's wait: it raises the flag, and sleeps if the word is still as it left it. The futex makes
 * that test and the sleep one step, and so does the mutex where there is no futex.
 * Spinning first only reads the count, as the first branch here does.
 * C event_spin: event_read(event) atomic_pause
 * C event_wait: event_spin(event) ck_ec32_wait(count)
 * C os_sleep_on: pthread_mutex_lock(mutex) atomic_load_32(word) pthread_cond_wait(changed) pthread_mutex_unlock(mutex)
 * C os_sleep_on: syscall(SYS_futex)
 * C os_wake_all: pthread_mutex_lock(mutex) pthread_cond_broadcast(changed) pthread_mutex_unlock(mutex)
 * C os_wake_all: syscall(SYS_futex)
 */
inline event_wait(event) {
    do
    :: atomic { event.count != seen -> seen = 0; break }
    :: atomic { event.count == seen -> event.flagged = true }
       d_step {
           if
           :: event.count == seen && event.flagged -> event.sleepers = event.sleepers | ME
           :: else
           fi
       }
       !(event.sleepers & ME)
    od
}

/* A range's exchange is retried until it succeeds or finds the range empty, so it is one step.
 * C claim_from: atomic_load_64(range) atomic_try_64(range) atomic_fence_acquire thread_set_remove(stocked)
 * C claim: claim_from thread_set_next_nearest(stocked)
 */
#define STOCKED_AT(distance) (slots[slot].stocked & BIT(own ^ (distance)))
inline claim() {
    do
    :: atomic {
           RANGE(slot, victim).begin != RANGE(slot, victim).end ->
           if
           :: victim == own -> job = RANGE(slot, victim).begin; RANGE(slot, victim).begin++
           :: else -> RANGE(slot, victim).end--; job = RANGE(slot, victim).end
           fi;
           claimed = true;
           last = RANGE(slot, victim).begin == RANGE(slot, victim).end
       }
       if
       :: last -> d_step { slots[slot].stocked = slots[slot].stocked & ~BIT(victim); last = false }
       :: else
       fi;
       break
    :: RANGE(slot, victim).begin == RANGE(slot, victim).end ->
       atomic {
           if
           :: (own ^ victim) < 1 && STOCKED_AT(1) -> victim = own ^ 1
           :: else ->
              if
              :: (own ^ victim) < 2 && STOCKED_AT(2) -> victim = own ^ 2
              :: else ->
                 if
                 :: (own ^ victim) < 3 && STOCKED_AT(3) -> victim = own ^ 3
                 :: else -> victim = 0; claimed = false; break
                 fi
              fi
           fi
       }
    od
}

/* Promela has no recursion, so a nested caller is a process that the job waits for. */
inline run_job(thread) {
    atomic {
        assert(live[loop] && !(begun[loop] & BIT(job)));
        begun[loop] = begun[loop] | BIT(job);
        if
        :: kinds[loop] == NESTING && job == 1 -> run caller(loop + 1, 2); returned[loop + 1]
        :: kinds[loop] == MEETING -> begun[loop] == ALL(threads)
        :: kinds[loop] == BOUND -> assert(thread == job || kinds[1])
        :: else
        fi;
        ended[loop] = ended[loop] | BIT(job);
        raised = raised | BIT(job);
        job = 0;
        done++
    }
}

/*
 * C finish_jobs: atomic_fence_release atomic_fetch_add_32(unfinished)
 */
inline finish_jobs() {
    d_step {
        assert(slots[slot].unfinished >= done);
        slots[slot].unfinished = slots[slot].unfinished - done;
        last = slots[slot].unfinished == 0;
        done = 0
    }
}

/*
 * C slot_help: claim atomic_load_ptr(offer) run_job claim atomic_or_32(float_flags) finish_jobs event_signal(finished)
 */
inline slot_help() {
    victim = own;
    claim();
    if
    :: claimed ->
       loop = RANGE(slot, victim).offer;
       do
       :: claimed -> run_job(own); claim()
       :: else -> break
       od;
       atomic { slots[slot].float_flags = slots[slot].float_flags | raised; raised = 0; loop = 0 }
       finish_jobs();
       if
       :: last -> last = false; event_signal(slots[slot].finished)
       :: else
       fi
    :: else
    fi
}

/* Finding the lowest and removing it are retried together, so they are one step.
 * C call_if_idle: thread_set_remove(idle) atomic_fence_acquire atomic_store_32(onward) event_signal(called)
 * C call_workers: thread_set_first(idle) call_if_idle
 * C worker_call: call_if_idle
 */
inline call_one_of(candidates, further) {
    d_step {
        victim = FIRST(idle & (candidates));
        idle = (victim == NONE -> idle : idle & ~BIT(victim))
    }
    d_step {
        if
        :: victim != NONE -> onward[victim] = further; called = called | BIT(victim)
        :: else
        fi;
        victim = 0
    }
}

/*
 * C call_spare: thread_set_first(idle_spares) event_signal(called)
 */
inline call_spare() {
    victim = FIRST(idle_spares);
    d_step { called = (victim == NONE -> called : called | BIT(victim)); victim = 0 }
}

/* A worker may give up spinning at any time.
 * C stay_for_stages: atomic_add_32(staying) event_read(next_stage) slot_help atomic_load_32(staged) event_spin(next_stage) atomic_sub_32(staying)
 */
inline stay_for_stages() {
    slots[slot].staying++;
    do
    :: next_stage = next_stage & ~BIT(own);
       slot_help();
       if
       :: slots[slot].staged && (next_stage & BIT(own))
       :: break
       fi
    od;
    slots[slot].staying--
}

/*
 * C help_all: atomic_load_32(slots_used) atomic_load_32(staged) stay_for_stages slot_help
 */
inline help_all() {
    used = slots_used;
    do
    :: slot < used ->
       if
       :: own < actives && slots[slot].staged -> stay_for_stages()
       :: else -> slot_help()
       fi;
       slot++
    :: else -> d_step { slot = 0; used = 0 } break
    od
}

/* It reads the slots one by one, but takes a slot that fills meanwhile to be announced anew.
 * C has_jobs_to_steal: atomic_load_32(slots_used) slot_has_jobs_to_steal
 */
#define HAS_JOBS_TO_STEAL (slots[0].stocked || slots[1].stocked)

/*
 * C await_call: atomic_fence_release thread_set_add(idle) atomic_fence_change_load atomic_load_32(offers) thread_set_remove(idle) event_wait(called) atomic_load_32(onward) has_jobs_to_steal call_workers
 */
inline await_call() {
    idle = idle | BIT(own);
    if
    :: atomic { (offered & BIT(own)) && (idle & BIT(own)) -> idle = idle & ~BIT(own) }
    :: else ->
       called & BIT(own);
       if
       :: onward[own] && HAS_JOBS_TO_STEAL -> call_one_of(ALL(actives), 0)
       :: else
       fi
    fi
}

/*
 * C work_when_called: event_read(called) atomic_load_32(stopping) atomic_load_32(offers) atomic_fence_acquire help_all await_call
 */
proctype worker(byte own) {
    byte used, slot, victim, loop, job, done, raised;
    bool claimed, last;
    do
    :: called = called & ~BIT(own);
       if
       :: stopping -> break
       :: else
       fi;
       offered = offered & ~BIT(own);
       help_all();
       await_call()
    od;
    running--
}

/* Watching only delays a spare, as the model may do to any thread.
 * C work_as_spare: event_read(called) atomic_load_32(stopping) thread_set_add(idle_spares) atomic_fence_change_load has_jobs_to_steal event_wait(called) has_jobs_to_steal thread_set_remove(idle_spares) atomic_fence_change_load call_spare help_all
 * C progress: atomic_load_32(offers) atomic_load_32(slots_used) atomic_load_64(range)
 */
proctype spare(byte own) {
    byte used, slot, victim, loop, job, done, raised;
    bool claimed, last;
    do
    :: called = called & ~BIT(own);
       if
       :: stopping -> break
       :: else
       fi;
       idle_spares = idle_spares | BIT(own);
       if
       :: HAS_JOBS_TO_STEAL
       :: else -> called & BIT(own)
       fi;
       if
       :: HAS_JOBS_TO_STEAL -> idle_spares = idle_spares & ~BIT(own); call_spare(); help_all()
       :: else
       fi
    od;
    running--
}

/* It may run at any time until it is finished, which covers late tasks and inline ones.
 * C run_task: slot_has_jobs_to_steal slot_help
 */
proctype task(byte slot; byte own) {
    byte victim, loop, job, done, raised;
    bool claimed, last;
    if
    :: slots[slot].stocked -> slot_help()
    :: else
    fi;
    running--
}

/*
 * C slot_take: atomic_load_32(taken) atomic_cas_32(taken) atomic_fence_acquire atomic_load_32(slots_used) atomic_try_32(slots_used)
 */
inline slot_take() {
    do
    :: atomic { slots[slot].taken -> slot++ }
    :: atomic { !slots[slot].taken -> slots[slot].taken = true }
       slots_used = (slots_used > slot -> slots_used : slot + 1);
       break
    od
}

/* Each job of a bound loop has a range, and none is stocked.
 * C expect_jobs: atomic_store_32(unfinished) atomic_store_32(float_flags)
 * C deal_range: atomic_store_ptr(offer) atomic_fence_release atomic_store_64(range)
 * C slot_deal: expect_jobs thread_set_fill(stocked) deal_range
 * C slot_deal_bound: expect_jobs deal_range
 */
inline slot_deal() {
    d_step { slots[slot].unfinished = jobs; slots[slot].float_flags = 0 }
    slots[slot].stocked = (kinds[loop] == BOUND -> 0 : ALL(team));
    do
    :: atomic { victim < team -> RANGE(slot, victim).offer = loop }
       d_step {
           RANGE(slot, victim).begin = jobs * victim / team;
           RANGE(slot, victim).end = jobs * (victim + 1) / team;
           victim++
       }
    :: atomic { victim == team -> victim = 0; break }
    od
}

/*
 * C get_help: host_enqueue worker_announce atomic_load_32(staged) atomic_load_32(staying) event_signal(next_stage) worker_call_any
 * C host_enqueue: slot_has_jobs_to_steal atomic_store_ptr(handle)
 * C worker_announce: atomic_fence_release atomic_add_32(offers) atomic_fence_change_load
 * C worker_call_any: call_workers call_spare
 */
inline get_help() {
    if
    :: has_host ->
       do
       :: atomic { job + 1 < team && slots[slot].stocked -> job++; running++; run task(slot, job) }
       :: else -> job = 0; break
       od
    :: else ->
       d_step { offered = ALL(actives) & ~1; job = team - 1 }
       if
       :: slots[slot].staged ->
          job = job - MIN(slots[slot].staying, job);
          next_stage = ALL(actives) & ~1
       :: else
       fi;
       if
       :: job -> call_one_of(ALL(actives), job - 1); job = 0
       :: else
       fi;
       if
       :: threads > actives -> call_spare()
       :: else
       fi
    fi
}

/*
 * C slot_work: claim run_job finish_jobs
 */
inline slot_work() {
    victim = own;
    do
    :: claim();
       if
       :: claimed -> run_job(0)
       :: else -> break
       fi
    od;
    if
    :: done -> finish_jobs(); last = false
    :: else
    fi
}

/*
 * C slot_join: event_read(finished) atomic_load_32(unfinished) event_wait(finished) atomic_fence_acquire atomic_load_32(float_flags)
 */
inline slot_join() {
    do
    :: seen = slots[slot].finished.count;
       if
       :: slots[slot].unfinished == 0 -> break
       :: else -> event_wait(slots[slot].finished)
       fi
    od;
    atomic {
        assert(ended[loop] == ALL(jobs));
        assert((raised | slots[slot].float_flags) == ALL(jobs)); /* each job raises its own flag */
        live[loop] = false;
        raised = 0;
        seen = 0
    }
}

/*
 * C run_in_slot: slot_deal get_help run_job slot_work host_finish slot_join
 * C host_finish: atomic_load_ptr(handle) atomic_store_ptr(handle)
 * C let_helpers_go_first: host_finish
 */
inline run_in_slot() {
    atomic { live[loop] = true; team = MIN(jobs, actives) }
    slot_deal();
    get_help();
    if
    :: kinds[loop] == LED || kinds[loop] == STAGED -> begun[loop] == ALL(jobs) /* a lead that waits */
    :: else
    fi;
    slot_work();
    !has_host || running == 0;
    slot_join()
}

/*
 * C run_bound_in_slot: slot_deal_bound worker_announce worker_call slot_work atomic_load_32(unfinished) slot_has_rivals slot_work slot_join
 * C slot_has_rivals: atomic_load_32(slots_used) atomic_load_32(unfinished)
 */
inline run_bound_in_slot() {
    atomic { live[loop] = true; team = jobs }
    slot_deal();
    offered = ALL(actives) & ~1;
    call_one_of(BIT(1), 0);
    slot_work();
    slots[slot].unfinished == 0 || slots[1 - slot].unfinished;
    own = 1;
    slot_work();
    slot_join()
}

/* A staged loop has both of the model's loops as its stages.
 * C loop_run: slot_take run_in_slot slot_free
 * C loop_run_stage: slot_take atomic_store_32(staged) run_in_slot
 * C loop_end_stages: atomic_store_32(staged) event_signal(next_stage) slot_free
 * C loop_run_bound: slot_take run_bound_in_slot slot_free
 * C slot_free: atomic_fence_release atomic_store_32(taken)
 */
proctype caller(byte loop; byte jobs) {
    byte own, team, seen, slot, victim, job, done, raised;
    bool claimed, last;
    slot_take();
    if
    :: kinds[loop] == BOUND -> run_bound_in_slot()
    :: else ->
       slots[slot].staged = kinds[loop] == STAGED;
       do
       :: run_in_slot();
          if
          :: kinds[loop] == STAGED && loop == 0 -> loop++
          :: else -> break
          fi
       od;
       if
       :: slots[slot].staged -> slots[slot].staged = false; next_stage = ALL(actives) & ~1
       :: else
       fi
    fi;
    atomic { slots[slot].taken = false; returned[loop] = true }
}

/* `run` stands for starting a thread and waiting until it says so, which is its first step.
 * C start_workers: stop_workers atomic_load_32(started)
 * C worker_main: atomic_store_32(started)
 */
inline start_workers(count, spares) {
    threads = count;
    actives = count - spares;
    do
    :: running + 1 < actives -> running++; run worker(running)
    :: running + 1 >= actives && running + 1 < threads -> running++; run spare(running)
    :: else -> break
    od
}

/*
 * C weft_pool_destroy: stop_workers
 * C stop_workers: atomic_store_32(stopping) event_signal(called) os_thread_join(handle)
 */
inline stop_workers() {
    stopping = true;
    called = called | BIT(1);
    called = called | BIT(2);
    running == 0
}

inline start_two_threads() {
    if
    :: start_workers(2, 0)
    :: start_workers(2, 1)
    fi
}

init {
    if
    :: atomic { start_workers(3, 0); run caller(0, 3) } /* thieves compete */
       returned[0]
    :: atomic { /* every thread is needed */
           if
           :: start_workers(3, 0)
           :: start_workers(3, 1)
           :: start_workers(3, 2)
           fi;
           kinds[0] = MEETING;
           run caller(0, 3)
       }
       returned[0]
    :: atomic { start_workers(3, 0); kinds[1] = LED; run caller(0, 2) } /* the slot is reused */
       atomic { returned[0] -> run caller(1, 2) }
       returned[1]
    :: atomic { start_two_threads(); kinds[1] = LED; run caller(0, 2); run caller(1, 2) } /* two callers */
       returned[0] && returned[1]
    :: atomic { start_two_threads(); kinds[0] = NESTING; run caller(0, 2) } /* a loop within a job */
       returned[0]
    :: atomic { start_workers(2, 0); kinds[0] = STAGED; kinds[1] = STAGED; run caller(0, 2) }
       returned[1]
    :: atomic { start_workers(2, 0); kinds[0] = BOUND; run caller(0, 2) }
       returned[0]
    :: atomic { start_workers(2, 0); kinds[0] = BOUND; kinds[1] = LED; run caller(0, 2); run caller(1, 2) }
       returned[0] && returned[1]
    :: atomic { threads = 3; actives = 3; has_host = true; run caller(0, 3) }
       returned[0]
    fi;
    stop_workers()
}
