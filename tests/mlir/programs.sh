#!/bin/sh
# Real MLIR programs on librestride-mlir: in mlir-runner and ahead of time, with and without the
# allocation hooks.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

libs=${builddir:?}/.libs
runtime=$libs/librestride-mlir.so
if [ -z "${MLIR_BINDIR:-}" ]; then
    skip programs "configure found no MLIR 22 tools, or is cross-compiling"
    finish
elif [ ! -f "$runtime" ]; then
    skip programs "shared libraries were not built"
    finish
fi
# shellcheck source=tests/mlir/toolchain.sh
. "$srcdir/tests/mlir/toolchain.sh"
work=$(mktemp -d) || exit 99
trap 'rm -r "$work"' EXIT
# Spinning threads would slow the tests that run beside this one.
export OMP_WAIT_POLICY=passive
case "$CC $CFLAGS" in
*-fsanitize*) sanitized=true ;;
*) sanitized=false ;;
esac

# Prints the right answer, and shows that the copies were ours. One program makes a million, which
# take long to log. So the log's pipe closes, and that program runs again without it.
runs_on_ours() {
    rm -f "$work/finished"
    (export RESTRIDE_VERBOSE=1 && "$@" 2>&1 >"$work/out" && : >"$work/finished") |
        head -n 10000 >"$work/log"
    if [ "$(wc -l <"$work/log")" -eq 10000 ]; then
        "$@" >"$work/out" && : >"$work/finished"
    fi
    test -f "$work/finished" && diff "$work/expected" "$work/out" &&
        head -n 1 "$work/log" | grep -v fallback | grep '^restride:'
}

runs_ahead_of_time() {
    compile "$work/lowered" "$work/program.o" &&
        link_program "$work/program" "$work/program.o" "$runtime" -Wl,-rpath,"$libs" &&
        runs_on_ours "$work/program"
}

runs_preloaded() {
    link_program "$work/stock" "$work/program.o" &&
        runs_on_ours env LD_PRELOAD="$runtime" "$work/stock"
}

# On one thread, since OpenMP's workers are never freed.
leaks_nothing() (
    stock_runtime=$srcdir/tests/mlir/prints.c &&
        link_program "$work/lean" "$work/program.o" "$runtime" -Wl,-rpath,"$libs" &&
        OMP_NUM_THREADS=1 valgrind -q --leak-check=full --errors-for-leak-kinds=definite,indirect \
            --error-exitcode=1 "$work/lean" >"$work/out" && diff "$work/expected" "$work/out"
)

# mlir-runner closes its libraries as it exits, while OpenMP's threads may still be spinning.
stays_loaded() {
    (export LD_DEBUG=files && run_jit "$work/lowered" "$runtime") >/dev/null 2>"$work/log" &&
        grep -q librestride "$work/log" && ! grep 'librestride.*destroying link map' "$work/log"
}

# Sanitizer runtimes must come with the executable.
check_unless_sanitized() {
    if $sanitized; then
        skip "$1" "a sanitized library cannot be loaded into another program"
    else
        check "$@"
    fi
}

# check_program NAME SOURCE [use-generic-functions]
check_program() {
    bufferize <"$2" | lower "${3:-}" >"$work/lowered"
    [ -z "${3:-}" ] || check "$1_calls_them" grep -q _mlir_memref_to_llvm_free "$work/lowered"
    check_unless_sanitized "$1_in_mlir_runner" runs_on_ours run_jit "$work/lowered" "$runtime"
    check "$1_ahead_of_time" runs_ahead_of_time
}

# The checksums are those of MLIR alone, which `make bench-mlir` confirms.
[ -s "$srcdir/tests/mlir/programs/expected.txt" ] || exit 99
while read -r name checksum; do
    case $name in model_*) continue ;; esac # they need the passes: see passes.sh
    echo "$checksum" >"$work/expected"
    source=$work/$name.mlir
    program "$name" >"$source"
    check_program "${name}_with_hooks" "$source" use-generic-functions
    check_program "$name" "$source"
    [ "$name" != transpose_copy ] || check_unless_sanitized "${name}_preloaded" runs_preloaded
done <"$srcdir/tests/mlir/programs/expected.txt"

tells_the_cause() {
    "$work/program" 2>&1 >/dev/null | grep "^restride: .*$1"
}

# check_reshapes NAME WORDS: tests/mlir/NAME.mlir ends with a bad shape, whose message has the words.
check_reshapes() {
    for hooks in '' use-generic-functions; do
        name=$1${hooks:+_with_hooks}
        check_program "$name" "$work/$1.mlir" "$hooks"
        check "${name}_tells_the_cause" tells_the_cause "$2"
        if command -v valgrind >/dev/null; then
            check_unless_sanitized "${name}_leaks_nothing" leaks_nothing
        else
            skip "${name}_leaks_nothing" "valgrind is not installed"
        fi
    done
}

# The sums are of 7, 9, 11, 19, 21, 23 and of 0 to 524287, each element times its place.
printf '%s\n' '3, 2, 377' '2, 3, 377' '512, 1024, 48038396025110528' '0, 0, 0' >"$work/expected"
cat "$builddir/src/mlir/restride.mlir" "$srcdir/tests/mlir/reshape.mlir" >"$work/reshape.mlir"
check_reshapes reshape '24 elements'

printf '%s\n' '0, 6' 10.5 '1, 8' 10.5 '0, 0' >"$work/expected"
"$builddir/src/cli/restride" declare "$srcdir/tests/mlir/view.mlir" >"$work/view.mlir"
check_reshapes view '(8 elements) to 1x3x3'
check_unless_sanitized stays_loaded stays_loaded
finish
