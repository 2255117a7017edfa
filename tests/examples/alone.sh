#!/usr/bin/env bash
# A model that is copied out with its header builds and runs against an installed Weft, and is no
# longer than its twin in flat C. Usage: alone.sh PROGRAMS BUILD_FOLDER COMPILER
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/shell.sh"

cmake --install "$2" --prefix "$PWD/installed" >/dev/null
packages=$(dirname "$(find "$PWD/installed" -name weft.pc)")
read -ra flags < <(PKG_CONFIG_PATH=$packages pkg-config --cflags --libs weft fftw3)

while read -r name settings; do
    mkdir "$name"
    cp "$root/examples/$name"/{model.c,"$name.h"} "$name"
    cat >"$name/main.c" <<PROGRAM
#include "$name.h"
int main(void) {
    weft_world *world = ${name}_create(&(${name}_desc){$settings});
    ${name}_report report;
    return !world || weft_step(world) != WEFT_OK || ${name}_measure(world, &report) != WEFT_OK;
}
PROGRAM
    "$3" -std=c11 -Wall -Werror "$name"/*.c "${flags[@]}" -lm -Wl,-rpath,"$packages/.." -o program
    ./program || fail "$name does not run alone"
    (($(wc -l <"$name/model.c") <= $(wc -l <"$root/bench/twins/$name.c"))) ||
        fail "$name's model is longer than its twin"
done <<'MODELS'
lj .cells = 3
dam .drops = 200
epidemic .people = 400
grains .grains = 200
plasma .electrons = 512, .nodes = 8
polymer .melt = {.chains = 4, .length = 100}
MODELS
