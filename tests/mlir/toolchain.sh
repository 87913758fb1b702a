# shellcheck shell=sh
# Lowers, compiles and runs MLIR programs whose entry point is @run. The caller sets srcdir,
# builddir, MLIR_BINDIR, MLIR_LIBDIR and CC, and may set CFLAGS and LDFLAGS.

stock_runtime=${MLIR_LIBDIR?}/libmlir_c_runner_utils.so
plugin=${builddir:?}/src/mlir/passes/.libs/restride-passes.so

# program NAME: prints one of those in programs/, whole.
program() {
    cat "${srcdir:?}/tests/mlir/programs/$1.mlir" "$srcdir/tests/mlir/programs/data.mlir"
}

can_run_passes() {
    [ -n "$MLIR_BINDIR" ] && [ -f "$plugin" ] && ! echo "$CC ${CFLAGS:-}" | grep -q sanitize
}

# with_passes PIPELINE [MLIR_OPT_ARGUMENT...]
with_passes() {
    pipeline=$1
    shift
    "$MLIR_BINDIR/mlir-opt" --load-pass-plugin="$plugin" --pass-pipeline="builtin.module($pipeline)" "$@"
}

# These go from standard input to standard output. First MLIR's own way to buffers, or ours.
bufferize() {
    "$MLIR_BINDIR/mlir-opt" \
        --transform-preload-library=transform-library-paths="$srcdir/tests/mlir/lower_packs.mlir" \
        --transform-interpreter --one-shot-bufferize=bufferize-function-boundaries
}

# route [OPTION]
route() {
    with_passes "one-shot-bufferize{bufferize-function-boundaries}, restride-route{${1:-}}"
}

# lower [use-generic-functions]: from buffers to the LLVM dialect.
lower() {
    "$MLIR_BINDIR/mlir-opt" --buffer-deallocation-pipeline | lower_as_it_is "$@"
}

# The same for a program that frees its own buffers.
lower_as_it_is() {
    "$MLIR_BINDIR/mlir-opt" --convert-bufferization-to-memref \
        --convert-linalg-to-loops --expand-strided-metadata --lower-affine \
        --convert-scf-to-cf --convert-vector-to-llvm --convert-complex-to-llvm \
        --finalize-memref-to-llvm="${1:-}" \
        --convert-func-to-llvm --convert-arith-to-llvm --convert-index-to-llvm \
        --convert-cf-to-llvm --convert-ub-to-llvm --reconcile-unrealized-casts
}

# run_jit LOWERED [LIBRARY [LEVEL]]: LIBRARY goes before the stock runtime. The dump that mlir-runner
# writes for perf goes beside LOWERED, and not to the home directory.
run_jit() {
    JITDUMPDIR=$(dirname "$1") "$MLIR_BINDIR/mlir-runner" "${3:--O3}" -e run \
        --entry-point-result=void --shared-libs="${2:+$2,}$stock_runtime" "$1"
}

# compile LOWERED OBJECT [LEVEL]
compile() {
    "$MLIR_BINDIR/mlir-translate" --mlir-to-llvmir "$1" -o "$2.ll" &&
        "$MLIR_BINDIR/opt" "${3:--O3}" "$2.ll" |
        "$MLIR_BINDIR/llc" "${3:--O3}" -relocation-model=pic -filetype=obj -o "$2"
}

# link_program PROGRAM OBJECT [LIBRARY_OR_FLAG...]: the libraries go before the stock runtime.
# The last flag saves the linker from reading all of LLVM, which that runtime needs.
link_program() {
    echo 'void run(void); int main(void) { run(); return 0; }' >"$1.c"
    linked=$1
    shift
    # shellcheck disable=SC2086 # These are lists of words.
    $CC ${CFLAGS:-} ${LDFLAGS:-} -o "$linked" "$linked.c" "$@" "$stock_runtime" -lm \
        -Wl,-rpath,"$MLIR_LIBDIR" -Wl,--allow-shlib-undefined
}
