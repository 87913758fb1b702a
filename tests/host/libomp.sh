#!/bin/sh
# In mlir-runner, a copy in a loop that LLVM's OpenMP runs stays on the calling thread.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

runtime=${builddir:?}/.libs/librestride-mlir.so
libomp=$($CC -print-file-name=libomp.so.5)
if [ -z "${MLIR_BINDIR:-}" ] || [ ! -f "$libomp" ]; then
    skip libomp "it needs MLIR 22 and libomp (libomp-dev on Debian)"
    finish
elif [ ! -f "$runtime" ] || [ -z "${OPENMP_CFLAGS:-}" ] || echo "$CC $CFLAGS" | grep -q sanitize; then
    skip libomp "it needs shared libraries with OpenMP, and no sanitizer"
    finish
fi
# shellcheck source=tests/mlir/toolchain.sh
. "$srcdir/tests/mlir/toolchain.sh"
work=$(mktemp -d) || exit 99
trap 'rm -r "$work"' EXIT
export OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive RESTRIDE_VERBOSE=1

"$MLIR_BINDIR/mlir-opt" --convert-scf-to-openmp --convert-to-llvm --reconcile-unrealized-casts \
    "$srcdir/tests/host/parallel_copies.mlir" >"$work/lowered"

only_the_first_copy_has_a_team() {
    run_jit "$work/lowered" "$1" 2>"$work/log" && cat "$work/log" &&
        [ "$(sed -n 's/^restride:.* threads=\([0-9]*\).*/\1/p' "$work/log" | xargs)" = "4 1 1 1 1" ]
}

check "restride before libomp" only_the_first_copy_has_a_team "$runtime,$libomp"
check "libomp before restride" only_the_first_copy_has_a_team "$libomp,$runtime"
finish
