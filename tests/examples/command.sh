#!/usr/bin/env bash
# The weft command, on the examples' checkpoints. Usage: command.sh PROGRAMS WEFT
released=$(realpath "$(dirname "$0")/data/lj-1.0.checkpoint")
weft=$2
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/shell.sh"

run=(plasma --electrons 512 --nodes 8 --frames 3)
says hash "${run[@]}" --threads 1 --checkpoint a --export direct.csv
says hash "${run[@]}" --threads 3 --checkpoint b
says hash "${run[@]}" --frames 4 --checkpoint c
for line in 'whole    yes' 'frame    3' 'units    512' 'Stream: velocity f64[2]' 'Field: 8 by 8 by 1'; do
    says "$line" "$weft" info a
done
"$weft" diff a b || fail "equal checkpoints differ"
refuses 1 'unit 1, Electron.at.0: ' "$weft" diff a c
"$weft" export a saved.csv
cmp saved.csv direct.csv
"$weft" export a stream.csv Stream
same "$(head -n 1 stream.csv)" id,Stream.velocity.0,Stream.velocity.1
"$weft" export a field.pvd Field
says 'WholeExtent="0 7 0 7 0 0"' cat field_000003.vti

says hash epidemic --people 400 --frames 5 --checkpoint town --export people.csv
says 'Contacts: a list of Contacts_item' "$weft" info town
"$weft" export town town.csv
cmp town.csv people.csv
says hash asteroids --frames 20 --checkpoint game
says 'weft_parent: unit unit' "$weft" info game
"$weft" diff game game || fail "a game differs from itself"

says 'version  1' "$weft" info "$released"
"$weft" export "$released" released.csv
same "$(wc -l <released.csv)" 109

head -c 2000 a >short
refuses 1 'whole    no' "$weft" info short
refuses 2 'short: it is damaged or cut short' "$weft" diff a short
refuses 2 'short: it is damaged or cut short' "$weft" export short short.csv
refuses 2 'not a Weft checkpoint' "$weft" info direct.csv
refuses 2 'missing: No such file' "$weft" info missing
refuses 2 'no unit has a module "Mass"' "$weft" export a mass.csv Mass
refuses 2 'name one that' "$weft" export a which.vti
refuses 2 'Usage: weft' "$weft" diff a
says 'Usage: weft' "$weft" --help
