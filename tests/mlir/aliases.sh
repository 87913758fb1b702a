#!/bin/sh
# Random programs on buffers print the same with restride-route as with MLIR alone.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"
# shellcheck source=tests/mlir/toolchain.sh
. "$srcdir/tests/mlir/toolchain.sh"

if ! can_run_passes || [ -z "${NUMPY_PYTHON:-}" ]; then
    skip aliases "it needs the plugin (llvm-22-dev on Debian), MLIR's tools, Python and no sanitizer"
    finish
fi
work=$(mktemp -d) || exit 99
trap 'rm -r "$work"' EXIT
echo "TEST_SEED=${TEST_SEED:-0} repeats this run"
libs=$builddir/.libs

# execute LOWERING [LIBRARY_OR_FLAG...]: the program on standard input. glibc spoils what it frees.
execute() {
    "$1" >"$work/lowered" && shift && compile "$work/lowered" "$work/program.o" -O0 &&
        link_program "$work/linked" "$work/program.o" "$@" &&
        GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=90 "$work/linked"
}

# agrees_with_stock LOWERING
agrees_with_stock() {
    execute "$1" <"$work/program" >"$work/expected" && test -s "$work/expected" &&
        with_passes 'restride-report, restride-route{min-bytes=0}' <"$work/program" \
            2>"$work/report" >"$work/routed" &&
        execute "$1" "$libs/librestride-mlir.so" -Wl,-rpath,"$libs" <"$work/routed" >"$work/out" &&
        diff "$work/expected" "$work/out"
}

takes_every_way() {
    grep -c 'could be a view' "$work/report" && grep -c 'could be fused' "$work/report" &&
        grep -c 'call @restride_take' "$work/routed"
}

for way in manual:lower_as_it_is automatic:lower; do
    "$NUMPY_PYTHON" "$srcdir/tests/mlir/random_aliases.py" "${way%:*}" >"$work/program" || exit 99
    check "${way%:*} deallocation gives the stock checksums" agrees_with_stock "${way#*:}"
    check "${way%:*} deallocation has views, fusions and takes" takes_every_way
done
finish
