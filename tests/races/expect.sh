#!/bin/sh
# Runs a program under chaos, with several seeds and thread counts. Each run must end in a
# sanitizer's report whose summary matches REPORT, or succeed if that is "nothing".
# Usage: expect.sh REPORT RUNS PROGRAM [ARGUMENT...]
set -eu
report=$1 runs=$2
shift 2
export ASAN_OPTIONS=abort_on_error=0 TSAN_OPTIONS=halt_on_error=1

for run in $(seq "$runs"); do
    export WEFT_CHAOS="$run" WEFT_THREADS=$((2 + run % 3 * (run % 4)))
    if output=$("$@" 2>&1); then
        [ "$report" = nothing ] && continue
    else
        echo "$output" | grep -q "^SUMMARY: .*$report" && continue
    fi
    echo "$output"
    echo "Expected $report from: WEFT_CHAOS=$WEFT_CHAOS WEFT_THREADS=$WEFT_THREADS $*"
    exit 1
done
