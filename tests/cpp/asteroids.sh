#!/usr/bin/env bash
# The program ends with one hash at any lag and thread count, and when it is resumed.
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/../examples/shell.sh"

game=(asteroids --frames 60)
on_time=$(reading hash "${game[@]}" --lag 0 --threads 1)
same "$(reading hash "${game[@]}" --lag 12 --threads 3 --picture game.png --pixels 64)" "$on_time"
(($(reading rollbacks "${game[@]}") > 0)) || fail "no input was late"
[[ -s game.png ]] || fail "there is no picture"

says "35 frames" asteroids --frames 35 --checkpoint saved --csv rows.csv
same "$(reading hash "${game[@]}" --resume saved --csv rows.csv)" "$on_time" "resumed"
refuses 1 'differs in "players"' "${game[@]}" --resume saved --players 3
says "state hash" asteroids --scaling --frames 10 --threads 2
