#!/usr/bin/env bash
# Each example prints and writes the same with no MPI as on any number of ranks and threads.
# shellcheck source=tests/mpi/shell.sh
source "$(dirname "$0")/shell.sh"

# run_in FOLDER COMMAND...
run_in() {
    mkdir "$1"
    "${@:2}" --sample 10 --csv "$1/readings.csv" --checkpoint "$1/saved" --export "$1/units.vtp" \
        --picture "$1/picture.png" --pixels 200 | grep -v ' frames in ' >"$1/printed"
}

while read -r name options; do
    read -ra options <<<"$options"
    run_in "$name" "$name" "${options[@]}" --threads 1
    for ranks_threads in 1,2 2,1 3,2 5,1; do
        ranks=${ranks_threads%,*}
        run_in "$name-$ranks" on "$ranks" "$name-mpi" "${options[@]}" --threads "${ranks_threads#*,}"
        diff -rq "$name" "$name-$ranks" || fail "$name differs on $ranks ranks"
    done
    printf '%-10s%s\n' "$name" "$(reading hash cat "$name/printed")"
done <<'EXAMPLES'
lj --cells 7 --regions 3 --frames 60
flock --birds 2000 --regions 4 --frames 40
wolves --animals 3000 --regions 4 --frames 40
dam --drops 800 --surge 1 --regions 5 --frames 200
grains --grains 600 --regions 3 --frames 300
plasma --electrons 8192 --nodes 16 --regions 3 --frames 30
polymer --chains 30 --length 50 --stiffness 1 --pressure 4 --regions 3 --frames 60
epidemic --people 10000 --spread 3 --regions 4 --frames 100
EXAMPLES

# told_once STATUS TEXT COMMAND...
told_once() {
    refuses "$1" "$2" on 3 "${@:3}"
    same "$(grep -cF -- "$2" output)" 1 "${*:3} should say it once"
}
told_once 2 'add --regions' lj-mpi
told_once 2 '--cells needs a whole number' lj-mpi --regions 2 --cells none
told_once 1 'cannot write no/such' lj-mpi --regions 2 --cells 4 --csv no/such
told_once 1 'dt is too long' lj-mpi --regions 2 --cells 6 --dt 0.1
told_once 1 regions lj-mpi --regions 2 --cells 7 --resume lj/saved
