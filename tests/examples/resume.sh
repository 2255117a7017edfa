#!/usr/bin/env bash
# A run that is killed or interrupted, and then resumed, ends as an unbroken one does.
released=$(realpath "$(dirname "$0")/data/lj-1.0.checkpoint")
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/shell.sh"

# stop_and_resume SIGNAL STATUS COMMAND...
stop_and_resume() {
    local run=("${@:3}" --sample 3) status=0 frame
    rm -f saved
    "${run[@]}" --frames 1e15 --threads 2 --csv broken.csv --checkpoint saved --save-every 0.02 >stopped &
    until [[ -e saved ]]; do
        kill -0 $! || fail "${run[*]} ended without a checkpoint"
        sleep 0.02
    done
    kill "-$1" $!
    wait $! || status=$?
    same "$status" "$2" "the exit status after SIG$1"
    frame=$(reading frame "${run[@]}" --resume saved --frames 0)
    ((frame > 0)) || fail "the checkpoint is from before the first frame"
    [[ $1 == KILL ]] || same "$(reading frame cat stopped)" "$frame" "it saves where it stops"

    run+=(--frames $((frame + 25)))
    same "$(reading hash "${run[@]}" --threads 3 --csv broken.csv --resume saved)" \
        "$(reading hash "${run[@]}" --threads 1 --csv unbroken.csv)" "${run[*]}"
    cmp broken.csv unbroken.csv
}

stop_and_resume KILL 137 wolves --animals 5000
stop_and_resume INT 0 nbody --disc 200
stop_and_resume TERM 0 lj --cells 4
stop_and_resume INT 0 dam --drops 200
stop_and_resume INT 0 grains --grains 200
stop_and_resume INT 0 plasma --electrons 512 --nodes 8
stop_and_resume INT 0 polymer --chains 4 --stiffness 1 --pressure 4
stop_and_resume INT 0 epidemic --people 400 --spread 4
stop_and_resume INT 0 flock --birds 500

series=(nbody --solar --sample 2 --export run.pvd)
says hash "${series[@]}" --frames 6
mv run.pvd unbroken.pvd
says hash "${series[@]}" --frames 2 --checkpoint early
says hash "${series[@]}" --frames 4 --resume early
says hash "${series[@]}" --frames 6 --resume early
cmp run.pvd unbroken.pvd

# Replicas share a checkpoint's past. With its seed, one has its future too.
town=(epidemic --people 2500 --spread 2 --frames 120)
says hash "${town[@]}" --frames 20 --checkpoint outbreak
hash=$(reading hash "${town[@]}")
same "$(reading hash "${town[@]}" --from outbreak)" "$hash" "a replica with the same seed"
[[ $(reading hash "${town[@]}" --from outbreak --seed 2) != "$hash" ]] || fail "a replica's seed does nothing"

refuses 1 saved flock --birds 600 --resume saved
refuses 1 "saved seems to be another program's" nbody --solar --resume saved
refuses 1 missing flock --birds 500 --resume missing
! grep -q another output || fail "a missing file is not another program's"
head -c 1000 saved >short
refuses 1 short flock --birds 500 --resume short

# Weft 1.0 wrote this one, by lj --cells 3 --frames 10. It goes on as that run did.
same "$(reading temperature lj --cells 3 --frames 30 --resume "$released")" 0.718407314
same "$(reading pair_energy lj --cells 3 --frames 30 --resume "$released" --checkpoint upgraded)" -616.56875
says "0 frames in" lj --cells 3 --frames 10 --resume "$released"
same "$(reading temperature lj --cells 3 --frames 40 --resume upgraded)" 0.685358687
refuses 1 'differs in "edge"' lj --cells 4 --resume "$released"
