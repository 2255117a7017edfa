#!/usr/bin/env bash
# The transport, creating a world, and a user's program against an installed weft::mpi.
# shellcheck source=tests/mpi/shell.sh
source "$(dirname "$0")/shell.sh"
build=$(dirname "$1")

for ranks in 2 3 4 7; do on $ranks "$build/tests/mpi/mpi_rounds"; done
on 3 "$build/tests/mpi/mpi_creation"
on 2 "$build/tests/mpi/mpi_creation" single

# The program is the manual's.
cmake --install "$build" --prefix "$PWD/installed" >/dev/null
block() {
    awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' "$root/docs/clusters.md"
}
block c >walk.c
block cmake >CMakeLists.txt
cmake -G Ninja -B by-cmake -DCMAKE_PREFIX_PATH="$PWD/installed" >/dev/null
cmake --build by-cmake >output || fail "$(cat output)"
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$PWD/installed" -name weft.pc)") pkg-config --cflags --libs weft-mpi)
mpicc -std=c11 -Wall -Wextra -Werror walk.c "${flags[@]}" -o walk
same "$(reading hash on 3 by-cmake/walk)" "$(rm walk.weft && reading hash on 1 ./walk)" "the manual's program"
