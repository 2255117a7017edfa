#!/bin/sh
# Fails if the pool's functions do not synchronise as the model says that they do.
set -eu
model=$(sed -n 's/^ \* C //p' "$(dirname "$0")/pool.pml" | sort)
cd "$(dirname "$0")/../../jobs"

# For each function, its atomics, events and locks with the field that each is given, and its calls
# of the protocol's other steps.
steps_in_code() {
    sed s/weft__//g host.c loop.c pool.c slot.c worker.c ck/event.c os/sleep.c | awk '
        /^[a-z].*[a-z_]\(/ && !/;$/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name); next }
        /^}/ { if (steps) print name ":" steps; steps = "" }
        /^ / {
            while (match($0, /[a-z_0-9]+\(/)) {
                call = substr($0, RSTART, RLENGTH - 1)
                $0 = substr($0, RSTART + RLENGTH)
                field = $0; sub(/[,)].*/, "", field); sub(/.*[&>.]/, "", field)
                if (call ~ /^(atomic_|os_thread_join|ck_ec32_(inc|wait)|event_(read|spin|wait|signal)|syscall)/ ||
                    call ~ /^thread_set_/ ||
                    call ~ /^pthread_(join|(mutex|cond)_(lock|unlock|wait|broadcast|signal))/)
                    steps = steps " " call (field ? "(" field ")" : "")
                else if (call ~ /^(slot_|worker_|host_(enqueue|finish)$|call_|claim(_from)?$|run_(bound_)?in_slot)/ ||
                         call ~ /^(run_job|finish_jobs|expect_jobs|deal_range|get_help|help_all|await_call)$/ ||
                         call ~ /^(has_jobs_to_steal|stay_for_stages|stop_workers)$/)
                    steps = steps " " call
            }
        }'
}

code=$(steps_in_code | sort)
[ "$code" = "$model" ] && exit 0
echo "The pool's protocol has changed. Bring tests/model/pool.pml into step with:"
echo "$code" | grep -vxF "$model" || true
echo "which it has as:"
echo "$model" | grep -vxF "$code" || true
exit 1
