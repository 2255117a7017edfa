#!/usr/bin/env bash
# Usage: symbols.sh COMPILER FILE... Fails if a library or an object takes a function from libm
# whose result IEEE 754 leaves open.
set -euo pipefail
export LC_ALL=C

# fmin and fmax may give either of +0 and -0 for the two, so no result may hang on that sign.
exact='(sqrt|fabs|copysign|floor|ceil|trunc|l?l?round|l?l?rint|nearbyint|fmin|fmax|fmod|remainder'
exact+='|frexp|ilogb|ldexp|scalbn|nextafter)f?|fe(get|set|clear|test|raise).*'

names() {
    nm --portability "$@" | sed 's/[@ ].*//' | sort -u
}

libm=$(names --dynamic --defined-only "$("$1" -print-file-name=libm.so.6)")
grep -qx cos <<<"$libm" || { echo "The names in libm could not be read." && exit 1; }
status=0
for file in "${@:2}"; do
    wanted=$(names --undefined-only "$file")
    for name in $(comm -12 <(echo "$libm") <(echo "$wanted") | grep -vxE "$exact"); do
        echo "${file##*/} calls $name, which differs between machines: use <weft/math.h>"
        status=1
    done
done
exit $status
