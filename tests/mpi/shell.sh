# shellcheck shell=bash
# What the tests on ranks share. Their argument is the folder that holds the examples.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/examples/shell.sh
source "$root/tests/examples/shell.sh"

# A rank that waits gives way, since there may be more ranks than CPUs.
mpirun=("$root/scripts/isolated" mpirun --bind-to none --mca mpi_yield_when_idle 1 --timeout 120
    --mca odls_base_sigkill_timeout 0)

# on RANKS COMMAND...
on() {
    "${mpirun[@]}" -np "$@" </dev/null
}
