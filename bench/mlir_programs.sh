#!/bin/sh
# Whole-program times of the MLIR programs, compiled ahead of time: on the stock runtime, on ours,
# and on ours with the allocation hooks. `make bench-mlir` runs it.
set -eu

if [ -z "${MLIR_BINDIR:-}" ]; then
    echo "This needs mlir-22-tools, libmlir-22-dev and llvm-22; then run 'make bench-mlir'." >&2
    exit 1
fi
# shellcheck source=tests/mlir/toolchain.sh
. "${srcdir:?}/tests/mlir/toolchain.sh"
libs=${builddir:?}/.libs
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# build PROGRAM SOURCE HOOKS [LIBRARY...]
build() {
    lower "$3" <"$2" >"$work/lowered"
    compile "$work/lowered" "$work/program.o"
    program=$work/$1
    shift 3
    link_program "$program" "$work/program.o" "$@" -Wl,-rpath,"$libs"
}

# best_time PROGRAM CHECKSUM: milliseconds, the least of three runs.
best_time() {
    best=
    for _ in 1 2 3; do
        start=$(date +%s%N)
        answer=$("$work/$1")
        elapsed=$((($(date +%s%N) - start) / 1000000))
        if [ "$answer" != "$2" ]; then
            echo "$1 printed $answer, not $2" >&2
            exit 1
        fi
        [ -n "$best" ] && [ "$best" -le "$elapsed" ] || best=$elapsed
    done
    echo "$best"
}

echo '| Program | Stock, ms | Ours, ms | Ours with the hooks, ms |'
echo '|---|---:|---:|---:|'
while read -r name checksum; do
    source=$srcdir/tests/mlir/programs/$name.mlir
    build stock "$source" ''
    build ours "$source" '' "$libs/librestride-mlir.so"
    build hooks "$source" use-generic-functions "$libs/librestride-mlir.so"
    row="| \`$name\` |"
    for variant in stock ours hooks; do
        row="$row $(best_time $variant "$checksum") |"
    done
    echo "$row"
done <"$srcdir/tests/mlir/programs/expected.txt"
