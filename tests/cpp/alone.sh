#!/usr/bin/env bash
# The game, copied out, builds and runs against an installed Weft.
# Usage: alone.sh PROGRAMS BUILD_FOLDER COMPILER
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/examples/shell.sh
source "$(dirname "$0")/../examples/shell.sh"

cmake --install "$2" --prefix "$PWD/installed" >/dev/null
packages=$(dirname "$(find "$PWD/installed" -name weft.pc)")
read -ra flags < <(PKG_CONFIG_PATH=$packages pkg-config --cflags --libs weft)

cp "$root"/examples/asteroids/{model.cpp,asteroids.hpp} .
cat >>model.cpp <<'PROGRAM'
int main() {
    const weft::world world = asteroids::create({}, 2, 3);
    world.step();
    return asteroids::measure(world).ships != 2;
}
PROGRAM
"$3" -std=c++20 -Wall -Werror model.cpp "${flags[@]}" -Wl,-rpath,"$packages/.." -o program
./program || fail "asteroids does not run alone"
