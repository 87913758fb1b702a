#!/bin/sh
# Whole-program times of the MLIR programs, compiled ahead of time: on MLIR alone, on our runtime,
# with the passes too, and with the allocation hooks as well. `make bench-mlir` runs it.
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

if [ ! -f "$plugin" ]; then
    echo "This needs the passes for mlir-opt: install llvm-22-dev, and run configure again." >&2
    exit 1
fi

# make_object NAME bufferize|route [use-generic-functions]
make_object() {
    program "$1" | "$2" | lower "${3:-}" >"$work/lowered"
    compile "$work/lowered" "$work/program.o"
}

link_ours() {
    link_program "$work/$1" "$work/program.o" "$libs/librestride-mlir.so" -Wl,-rpath,"$libs"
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

echo '| Program | Stock, ms | Our runtime, ms | And the passes, ms | And the hooks, ms | Gain |'
echo '|---|---:|---:|---:|---:|---:|'
while read -r name checksum; do
    make_object "$name" bufferize
    link_program "$work/stock" "$work/program.o"
    link_ours runtime
    make_object "$name" route
    link_ours passes
    make_object "$name" route use-generic-functions
    link_ours hooks
    times=
    for variant in stock runtime passes hooks; do
        times="$times $(best_time $variant "$checksum")"
    done
    echo "$name$times" |
        awk '{ printf "| `%s` | %d | %d | %d | %d | %.1f |\n", $1, $2, $3, $4, $5, $2 / $5 }'
done <"$srcdir/tests/mlir/programs/expected.txt"
