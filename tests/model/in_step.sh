#!/bin/sh
# Fails if the pool's functions do not synchronise as the model says that they do.
set -eu
cd "$(dirname "$0")"

# For each function, its atomics, events and locks with the field that each is given, and its calls
# of the protocol's other steps.
steps_in_code() {
    sed s/weft__//g ../../jobs/loop.c ../../jobs/pool.c ../../jobs/ck/event.c ../../jobs/os/sleep.c | awk '
        /^[a-z].*[a-z_]\(/ && !/;$/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name); next }
        /^}/ { if (steps) print name ":" steps; steps = "" }
        /^ / {
            while (match($0, /[a-z_0-9]+\(/)) {
                call = substr($0, RSTART, RLENGTH - 1)
                $0 = substr($0, RSTART + RLENGTH)
                field = $0; sub(/[,)].*/, "", field); sub(/.*[&>.]/, "", field)
                if (call ~ /^(atomic_|os_thread_join|ck_ec32_(inc|wait)|event_(read|wait|signal)|syscall)/ ||
                    call ~ /^pthread_(join|(mutex|cond)_(lock|unlock|wait|broadcast|signal))/)
                    steps = steps " " call (field ? "(" field ")" : "")
                else if (call ~ /^(claim|claim_from|run_job|finish_jobs|help_with|pool_help|deal_jobs)$/ ||
                         call ~ /^(take_slot|free_slot|run_in_slot|join|spin|stop_workers)$/)
                    steps = steps " " call
            }
        }'
}

code=$(steps_in_code | sort)
model=$(sed -n 's/^ \* C //p' pool.pml | sort)
[ "$code" = "$model" ] && exit 0
echo "The pool's protocol has changed. Bring tests/model/pool.pml into step with:"
echo "$code" | grep -vxF "$model" || true
echo "which it has as:"
echo "$model" | grep -vxF "$code" || true
exit 1
