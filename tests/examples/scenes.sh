#!/usr/bin/env bash
# The scene example plays and draws JSON files.
orrery=$(realpath "$(dirname "$0")/../../examples/scene/orrery.json")
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/shell.sh"

says "38;2;255;225;130m" scene "$orrery" # the sun's colour
same "$(reading units scene "$orrery" --pixels 64 --picture before.png --frames 0)" 6
says hash scene "$orrery" --pixels 64 --picture after.png
! cmp -s before.png after.png || fail "nothing moved"
says hash scene "$orrery" --export orrery.vtp
says 'NumberOfPoints="6"' cat orrery.vtp
says "units left" scene --scaling --frames 10

echo '{"units": [{"modules": {"weft_transform": {"size": 2}}}]}' >bad.json
refuses 1 size scene bad.json
refuses 2 'bad.json is given twice' scene bad.json --picture bad.json
refuses 1 missing.json scene missing.json
refuses 2 '"two.json" is not an option' scene one.json two.json
