#!/usr/bin/env bash
# The options that the examples share.
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/shell.sh"

says "Scene: u1 is at (22.5, 33.4), and covers (22, 32.9) to (23, 33.9)" scene
says "-0.169087605" nbody --solar --frames 1e3

for example in "nbody --disc 200" "lj --cells 4" "flock --birds 500" "wolves --animals 500" \
    "dam --drops 200" "grains --grains 200" "plasma --electrons 512 --nodes 8" \
    "epidemic --people 400 --spread 4" "polymer --chains 4 --stiffness 1 --pressure 4"; do
    read -ra run <<<"$example --frames 5 --pixels 64"
    says "--checkpoint FILE" "${run[0]}" --help
    hash=$(reading hash "${run[@]}" --threads 1 --picture 1.png --csv 1.csv --sample 2 --export 1.pvd)
    same "$(reading hash "${run[@]}" --threads 8 --picture 8.png --export 8.vtp)" "$hash" "$example"
    same "$(head -c 4 1.png | tail -c 3)" PNG
    cmp 1.png 8.png
    cmp 1_000005.vtp 8.vtp
    same "$(grep -o '1_[0-9]*' 1.pvd | xargs)" "1_000000 1_000002 1_000004 1_000005"
    same "$(cut -d, -f1 1.csv | xargs)" "frame 0 2 4 5"
done

says "$hash" "${run[@]}" --scaling --threads 3
same "$(grep -c "$hash" output)" 3 "a row for each thread count"
says "3 frames in" nbody --solar --realtime --frames 3

refuses 2 '--threads needs a whole number from 1 to 1024, not "0"' nbody --threads 0
refuses 2 'not "-1"' nbody --frames -1
refuses 2 'not "1.5"' nbody --frames 1.5
refuses 2 'not "99999999999999999999"' nbody --seed 99999999999999999999
refuses 2 '--dt needs a number' nbody --dt nan
refuses 2 '--birds needs a whole number' flock --birds 1e12
refuses 2 '--colour' nbody --colour
refuses 2 '--picture' nbody --picture
refuses 2 '--csv needs a FILE' nbody --csv --solar
refuses 2 '"planets.txt" is not an option' nbody planets.txt
refuses 2 '--export needs a FILE that ends with' nbody --export bodies.xlsx
refuses 1 'cannot write no/such.npy' nbody --solar --frames 1e15 --export no/such.npy
refuses 2 '--watch needs a terminal' flock --watch
refuses 2 'leave out --realtime' nbody --scaling --realtime
refuses 1 'choose one of' nbody --solar --disc 9
refuses 1 'leave out --cells' lj --config atoms.txt --cells 4
refuses 1 'raise --chains' polymer --chains 1
says 'no longer needed' lj --cells 3 --frames 1 --rebuild 5
for option in --picture --csv --checkpoint; do
    refuses 1 'cannot write no/such' nbody --solar --frames 1e15 "$option" no/such
    refuses 1 'cannot write .' nbody --solar --frames 1e15 "$option" .
    refuses 1 'cannot write new/' nbody --solar --frames 1e15 "$option" new/
done
echo '1 0 0 0 0 0 0' >mine.csv
refuses 2 'mine.csv is given twice' nbody --bodies mine.csv --csv ./mine.csv
refuses 2 'mine.csv is given twice' lj --config mine.csv --checkpoint mine.csv
refuses 2 'mine.csv is given twice' nbody --solar --resume mine.csv --picture mine.csv
refuses 2 'mine.csv is given twice' nbody --bodies mine.csv --export mine.csv
refuses 2 'new is given twice' nbody --solar --csv new --checkpoint new
same "$(cat mine.csv)" '1 0 0 0 0 0 0'
says hash nbody --solar --pixels 2 --csv /dev/null --picture /dev/null
says hash nbody --solar --checkpoint again
says hash nbody --solar --checkpoint again --resume again
refuses 1 'dt is too long' lj --cells 6 --dt 0.1
same "$(wc -l <output)" 1 "a failure is told once"

# script gives them a terminal.
says "▀" script -qec "flock --birds 200 --watch --frames 2" /dev/null </dev/null
says " left. Ctrl-C stops" script -qec "nbody --solar --realtime --frames 30" /dev/null </dev/null
