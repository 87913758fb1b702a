#!/bin/sh
# A child of fork() is the first to load the library.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

library=${builddir:?}/.libs/librestride.so
if [ "${cross_compiling:?}" = yes ] || [ ! -f /proc/self/stat ]; then
    skip late_load "it needs Linux, and a native build"
    finish
elif [ ! -f "$library" ] || [ -z "${OPENMP_CFLAGS:-}" ] || echo "$CC $CFLAGS" | grep -q sanitize; then
    skip late_load "it needs shared libraries with OpenMP, and no sanitizer"
    finish
fi
work=$(mktemp -d) || exit 99
trap 'rm -r "$work"' EXIT
export OMP_NUM_THREADS=2 RESTRIDE_VERBOSE=1

# child_gets THREADS [FLAG]. The program's name looks like the fields that follow it in /proc.
child_gets() {
    # shellcheck disable=SC2086 # the flags are lists
    $CC $CFLAGS ${2:-} -I"$srcdir/include" -o "$work/a) 0 0 0 0 0" "$srcdir/tests/host/late_load.c" -ldl &&
        "$work/a) 0 0 0 0 0" "$library" 2>"$work/log" && grep -w "threads=$1" "$work/log"
}

check "after the parent used OpenMP, the child copies alone" child_gets 1 "$OPENMP_CFLAGS"
check "after a parent without OpenMP, it has a team" child_gets 2
finish
