#!/usr/bin/env bash
# Usage: openmp.sh PROGRAM. OpenMP's binding does not confine Weft, and taskset's does.
set -euo pipefail
program=$1
unset "${!OMP_@}" "${!GOMP_@}" "${!KMP_@}"
unbound=$("$program")
if [[ $unbound == *" 1" ]]; then
    echo "With one CPU, binding changes nothing."
    exit 77
fi
first=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)

# Usage: expect OUTPUT COMMAND...
expect() {
    local output
    output=$("${@:2}" "$program")
    [[ $output == "$1" ]] || { echo "Under ${*:2}, Weft has \"$output\" CPUs, not \"$1\"" && exit 1; }
}

for setting in OMP_PROC_BIND=true OMP_PROC_BIND=spread OMP_PLACES=threads OMP_PLACES=cores; do
    expect "$unbound" env "$setting"
    expect "1 1" env "$setting" taskset -c "$first"
done
if [[ $(nproc) == "$(getconf _NPROCESSORS_ONLN)" ]]; then
    expect "$unbound" env "OMP_PLACES={$first}"
fi
