#!/usr/bin/env bash
# A run that loses one of 3 ranks resumes on 2, and ends as an unbroken one with no MPI does.
# shellcheck source=tests/mpi/shell.sh
source "$(dirname "$0")/shell.sh"
ulimit -c 0

between_saves() {
    kill -KILL "${!#}"
}

# A write past this limit ends its process, so the save is sure to be under way.
during_a_save() {
    for rank; do prlimit --pid "$rank" --fsize=$(($(stat -c %s saved) / 2)); done
}

# kill_and_resume HOW NAME OPTION...
kill_and_resume() {
    local name=$2 options=("${@:3}" --threads 1 --sample 20) launcher ranks frame
    rm -f saved saved.*.tmp
    "${mpirun[@]}" -np 3 "$name-mpi" "${options[@]}" --frames 1e15 --csv broken.csv \
        --checkpoint saved --save-every 0.05 </dev/null &>stopped &
    launcher=$!
    until [[ -e saved ]]; do
        kill -0 "$launcher" || fail "$name ended without a checkpoint: $(cat stopped)"
        sleep 0.02
    done
    mapfile -t ranks < <(pgrep --parent "$launcher")
    same "${#ranks[@]}" 3 "mpirun's children"
    "$1" "${ranks[@]}"
    ! wait "$launcher" || fail "$name was not killed"
    [[ $1 != during_a_save ]] || compgen -G 'saved.*.tmp' >/dev/null || fail "no save was cut: $(cat stopped)"

    frame=$(reading frame "$name" "${options[@]}" --resume saved --frames 0)
    ((frame > 0)) || fail "the checkpoint is from before the first frame"
    options+=(--frames $((frame + 25)))
    same "$(reading hash on 2 "$name-mpi" "${options[@]}" --csv broken.csv --resume saved --checkpoint resumed)" \
        "$(reading hash "$name" "${options[@]}" --csv unbroken.csv --checkpoint unbroken)" "$*"
    cmp broken.csv unbroken.csv
    cmp resumed unbroken
}

kill_and_resume between_saves wolves --animals 5000 --regions 4
kill_and_resume between_saves grains --grains 600 --regions 3
kill_and_resume between_saves epidemic --people 10000 --spread 1.5 --regions 4
kill_and_resume during_a_save lj --cells 7 --regions 3
kill_and_resume during_a_save polymer --chains 30 --length 50 --stiffness 1 --pressure 4 --regions 3
