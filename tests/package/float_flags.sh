#!/bin/sh
# make refuses the flags that would change a conversion's result, and no others.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

make_with() {
    MAKEFLAGS='' "${MAKE:-make}" -C "${builddir:?}" float-flags CFLAGS="-O2 $1 -g" 2>&1
}

is_refused() {
    ! output=$(make_with "$1") && echo "$output" | grep -e "^$1 would change"
}

for flag in -Ofast -funsafe-math-optimizations -ffinite-math-only -ffp-contract=fast -mfpmath=387; do
    check "refuses $flag" is_refused "$flag"
done
check "takes harmless flags" make_with "-O3 -march=native -fno-math-errno -fno-trapping-math"
finish
