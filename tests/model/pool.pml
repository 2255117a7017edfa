/* A Spin model of the pool: offering, claiming, stealing, sleeping and shutdown.
 *
 * Over every interleaving it checks that each job runs exactly once, that no thread touches a loop
 * whose caller has returned, and that nothing hangs. A caller may refuse to work until the workers
 * have claimed every job, so a lost wake-up is a hang too.
 *
 * It assumes sequential consistency: the fences are argued in the code. Chaos mode is left out,
 * and so is a child of fork, which has no workers.
 *
 * Each line that begins " * C " lists the synchronising calls of a function in jobs/, in order.
 * in_step.sh fails when the code's differ: change the model to match, and then the line. */

#define MAX_THREADS 3
#define SLOTS 2
#define LOOPS 2
#define NO_LOOP 255
#define ME (1 << _pid)
#define LANE(slot, index) lanes[(slot) * MAX_THREADS + (index)]

typedef Event { byte count; bool flagged; byte sleepers }
typedef Lane { byte begin; byte end; byte offer }
typedef Slot { bool taken; byte unfinished; byte float_flags; Event finished }

byte threads, regulars;
Lane lanes[SLOTS * MAX_THREADS];
Slot slots[SLOTS];
byte slots_used;
bool stopping;
Event offered;

/* What the checks need, and the code does not have. */
byte nesting = NO_LOOP; /* job 1 of this loop runs the next loop */
byte begun[LOOPS], ended[LOOPS]; /* a bit for each job */
bool live[LOOPS], returned[LOOPS];
byte workers_left;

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
 * C spin: event_read(event) atomic_pause
 * C event_wait: spin ck_ec32_wait(count)
 * C os_sleep_on: pthread_mutex_lock(mutex) atomic_load_32(word) pthread_cond_wait(changed) pthread_mutex_unlock(mutex)
 * C os_wake_all: pthread_mutex_lock(mutex) pthread_cond_broadcast(changed) pthread_mutex_unlock(mutex)
 * C os_sleep_on: syscall(SYS_futex)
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

/* A lane's exchange is retried until it succeeds or finds the lane empty, so it is one step.
 * C claim_from: atomic_load_64(range) atomic_try_64(range) atomic_fence_acquire
 * C claim: claim_from
 */
inline claim(own) {
    do
    :: atomic {
           LANE(slot, victim).begin != LANE(slot, victim).end ->
           if
           :: victim == own -> job = LANE(slot, victim).begin; LANE(slot, victim).begin++
           :: else -> LANE(slot, victim).end--; job = LANE(slot, victim).end
           fi;
           claimed = true;
           break
       }
    :: atomic {
           LANE(slot, victim).begin == LANE(slot, victim).end ->
           victim = (victim + 1) % threads;
           if
           :: victim == own -> claimed = false; break
           :: else
           fi
       }
    od
}

/* Promela has no recursion, so a nested caller is a process that the job waits for. */
inline run_job() {
    atomic {
        assert(live[loop] && !(begun[loop] & (1 << job)));
        begun[loop] = begun[loop] | (1 << job);
        if
        :: loop == nesting && job == 1 -> run caller(loop + 1, 2); returned[loop + 1]
        :: else
        fi;
        ended[loop] = ended[loop] | (1 << job);
        raised = raised | (1 << job);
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
 * C help_with: claim atomic_load_ptr(offer) run_job claim atomic_or_32(float_flags) finish_jobs event_signal(finished)
 */
inline help_with() {
    victim = lane;
    claim(lane);
    if
    :: claimed ->
       loop = LANE(slot, victim).offer;
       do
       :: claimed -> run_job(); claim(lane)
       :: else -> break
       od;
       atomic { slots[slot].float_flags = slots[slot].float_flags | raised; raised = 0 }
       finish_jobs();
       if
       :: last -> event_signal(slots[slot].finished)
       :: else
       fi
    :: else
    fi
}

/*
 * C work: event_read(offered) atomic_load_32(stopping) pool_help event_wait(offered)
 * A spare stands by before it helps. That only delays it, as the model may do to any worker.
 * C progress: event_read(offered) atomic_load_32(slots_used) atomic_load_64(range)
 * C pool_help: atomic_load_32(slots_used) help_with
 */
proctype worker(byte lane) {
    byte seen, used, slot, victim, loop, job, done, raised;
    bool claimed, last;
    do
    :: seen = offered.count;
       if
       :: stopping -> break
       :: else
       fi;
       used = slots_used;
       do
       :: slot < used -> help_with(); d_step { slot++; loop = 0; last = false }
       :: else -> d_step { slot = 0; used = 0; victim = 0 } break
       od;
       event_wait(offered)
    od;
    workers_left--
}

/*
 * C take_slot: atomic_load_32(taken) atomic_cas_32(taken) atomic_fence_acquire atomic_load_32(slots_used) atomic_try_32(slots_used)
 */
inline take_slot() {
    do
    :: slot == SLOTS -> break
    :: atomic { slot < SLOTS && slots[slot].taken -> slot++ }
    :: atomic { slot < SLOTS && !slots[slot].taken -> slots[slot].taken = true }
       slots_used = (slots_used > slot -> slots_used : slot + 1);
       break
    od
}

/*
 * C deal_jobs: atomic_store_ptr(offer) atomic_fence_release atomic_store_64(range)
 */
inline deal_jobs() {
    do
    :: victim < regulars ->
       LANE(slot, victim).offer = loop;
       d_step {
           LANE(slot, victim).begin = jobs * victim / regulars;
           LANE(slot, victim).end = jobs * (victim + 1) / regulars;
           victim++
       }
    :: else -> victim = 0; break
    od
}

/*
 * C join: event_read(finished) atomic_load_32(unfinished) event_wait(finished) atomic_fence_acquire
 */
inline join() {
    do
    :: seen = slots[slot].finished.count;
       if
       :: slots[slot].unfinished == 0 -> break
       :: else -> event_wait(slots[slot].finished)
       fi
    od
}

/*
 * C run_in_slot: atomic_store_32(unfinished) atomic_store_32(float_flags) deal_jobs event_signal(offered) run_job claim run_job finish_jobs join atomic_load_32(float_flags)
 */
inline run_in_slot() {
    slots[slot].unfinished = jobs;
    slots[slot].float_flags = 0;
    deal_jobs();
    event_signal(offered);
    if
    :: nesting == NO_LOOP -> begun[loop] == (1 << jobs) - 1 /* a lead that needs the workers */
    :: true
    fi;
    do
    :: claim(0);
       if
       :: claimed -> run_job()
       :: else -> break
       fi
    od;
    if
    :: done -> finish_jobs(); last = false
    :: else
    fi;
    join();
    assert((raised | slots[slot].float_flags) == (1 << jobs) - 1) /* each job raises its own flag */
}

/*
 * C loop_run: take_slot run_in_slot free_slot
 * C free_slot: atomic_fence_release atomic_store_32(taken)
 */
proctype caller(byte loop; byte jobs) {
    byte seen, slot, victim, job, done, raised;
    bool claimed, last;
    live[loop] = true;
    take_slot();
    if
    :: slot < SLOTS -> run_in_slot(); slots[slot].taken = false
    :: else -> ended[loop] = (1 << jobs) - 1 /* it runs alone */
    fi;
    d_step {
        assert(ended[loop] == (1 << jobs) - 1);
        live[loop] = false;
        returned[loop] = true
    }
}

inline start_workers(count) {
    threads = count;
    if
    :: regulars = count
    :: regulars = count - 1 /* one spare */
    fi;
    do
    :: workers_left + 1 < threads -> workers_left++; run worker(workers_left)
    :: else -> break
    od
}

/*
 * C dismantle: stop_workers
 * C stop_workers: atomic_store_32(stopping) event_signal(offered) os_thread_join(handle)
 */
inline dismantle() {
    stopping = true;
    event_signal(offered);
    workers_left == 0
}

init {
    if
    :: atomic { start_workers(3); run caller(0, 3) } /* thieves compete */
       returned[0]
    :: atomic { start_workers(3); run caller(0, 2) } /* a late worker finds the slot reused */
       atomic { returned[0] -> run caller(1, 2) }
       returned[1]
    :: atomic { start_workers(2); run caller(0, 2); run caller(1, 2) } /* two callers at once */
       returned[0] && returned[1]
    :: atomic { start_workers(2); nesting = 0; run caller(0, 2) } /* a loop within a job */
       returned[0]
    fi;
    dismantle()
}
