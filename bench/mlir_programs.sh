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

# make_object NAME [use-generic-functions]
make_object() {
    lower "${2:-}" <"$srcdir/tests/mlir/programs/$1.mlir" >"$work/lowered"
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

echo '| Program | Stock, ms | Ours, ms | Ours with the hooks, ms |'
echo '|---|---:|---:|---:|'
while read -r name checksum; do
    make_object "$name"
    link_program "$work/stock" "$work/program.o"
    link_ours ours
    make_object "$name" use-generic-functions
    link_ours hooks
    row="| \`$name\` |"
    for variant in stock ours hooks; do
        row="$row $(best_time $variant "$checksum") |"
    done
    echo "$row"
done <"$srcdir/tests/mlir/programs/expected.txt"
