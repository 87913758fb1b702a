#!/bin/sh
# A program that only copies links with the two archives, without SLEEF and without MLIR.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

libs=${builddir:?}/.libs
program=$(mktemp) || exit 99
trap 'rm -f "$program"' EXIT

links() {
    # shellcheck disable=SC2086 # These are lists of words.
    $CC $CFLAGS $LDFLAGS -I"$srcdir/include" -o "$program" "$srcdir/tests/mlir/copy_only.c" \
        "$libs/librestride-mlir.a" "$libs/librestride.a" $OPENMP_CFLAGS -pthread
}

if [ ! -f "$libs/librestride-mlir.a" ]; then
    skip links "static libraries were not built"
    finish
fi
check links links
if [ "${cross_compiling:?}" = yes ]; then
    skip copies "the program is for another machine"
else
    check copies test "$("$program")" = 0,1,3,4
fi
finish
