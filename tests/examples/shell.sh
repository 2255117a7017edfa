# shellcheck shell=bash
# What the tests of the programs share. Their argument is the folder that holds the programs.
set -euo pipefail
PATH=$1:$PATH
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill -KILL; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "failed: $*" >&2
    exit 1
}

# says TEXT COMMAND...: it succeeds, and prints the text.
says() {
    "${@:2}" >output 2>&1 || fail "${*:2}: $(cat output)"
    grep -qF -- "$1" output || fail "${*:2} should say '$1', and said: $(cat output)"
}

# refuses STATUS TEXT COMMAND...
refuses() {
    local status=0
    "${@:3}" >output 2>&1 || status=$?
    if ((status != $1)) || ! grep -qF -- "$2" output; then
        fail "${*:3} should give $1 and '$2', and gave $status: $(cat output)"
    fi
}

# reading NAME COMMAND...: one line of its summary.
reading() {
    "${@:2}" | awk -v name="$1" '$1 == name { print $2; found = 1 } END { exit !found }'
}

same() {
    [[ -n $1 && $1 == "$2" ]] || fail "'$1' is not '$2': ${3:-}"
}
