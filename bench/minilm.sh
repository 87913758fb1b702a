#!/bin/sh
# A real model through the manual's pipeline: Xenova/all-MiniLM-L6-v2, on 128 tokens. It prints
# what is copied and the times, and fails unless each result has the bits of MLIR's own.
# `make bench-minilm` runs it. It keeps what it downloads and compiles in minilm/, so remove that
# after a change to the passes.
set -eu

# shellcheck source=tests/mlir/toolchain.sh
. "${srcdir:?}/tests/mlir/toolchain.sh"
if ! can_run_passes || ! command -v torch-mlir-opt >/dev/null; then
    echo "This needs the passes for mlir-opt, and: pip install torch-mlir onnx huggingface_hub" >&2
    exit 1
fi
libs=${builddir:?}/.libs
mkdir -p "$builddir/minilm"
cd "$builddir/minilm"

import_model() {
    python3 - <<'END'
import onnx
from huggingface_hub import hf_hub_download

model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
for value in [*model.graph.input, *model.graph.output]:
    batch, tokens = value.type.tensor_type.shape.dim[:2]
    batch.dim_value, tokens.dim_value = 1, 128
onnx.save(model, "model.onnx")
END
    torch-mlir-import-onnx model.onnx --opset-version 17 -o torch.mlir
    torch-mlir-opt torch.mlir -o linalg.mlir --pass-pipeline='builtin.module(
        torch-onnx-to-torch-backend-pipeline, torch-backend-to-linalg-on-tensors-backend-pipeline)'
    sed 's/^  func.func @torch_jit/func.func @nothing() { return } &/' linalg.mlir |
        with_passes 'func.func(llvm-request-c-wrappers)' -o whole.mlir
    rm model.onnx torch.mlir linalg.mlir
}

# Each matmul keeps the first term of its sums, so that its operands are still needed.
cut_matmuls() {
    map='affine_map<(b, m, n) ->'
    sed "s/linalg.batch_matmul \(ins.*\) ->/linalg.generic {indexing_maps = [$map (b, m, 0)>, \
        $map (b, 0, n)>, $map (b, m, n)>], iterator_types = [\"parallel\", \"parallel\", \"parallel\"]} \
        \1 { ^bb0(%x: f32, %y: f32, %z: f32): %xy = arith.mulf %x, %y : f32 \
        %xyz = arith.addf %xy, %z : f32 linalg.yield %xyz : f32 } ->/"
}

# build MODEL stock|hooks|passes
build() {
    case $2 in
    stock) unwanted='s/restride-route,//; s/{use-generic-functions}//' ;;
    hooks) unwanted='s/restride-route,//' ;;
    passes) unwanted= ;;
    esac
    if [ ! -f "$1-$2.o" ]; then
        with_passes "$(sed -n "/--pass-pipeline='builtin.module($/,/)'/p" "$srcdir/docs/mlir.md" |
            sed "1d; s/)'.*//; $unwanted")" "$1.mlir" -o lowered.mlir
        # mlir-translate would take minutes to print the weights.
        JITDUMPDIR=$PWD "$MLIR_BINDIR/mlir-runner" -O3 -e nothing --entry-point-result=void \
            --shared-libs="$libs/librestride-mlir.so" --dump-object-file \
            --object-filename="$1-$2.o" lowered.mlir
        rm lowered.mlir
    fi
    ours="-DRELEASE=_mlir_memref_to_llvm_free $libs/librestride-mlir.so -Wl,-rpath,$libs"
    [ "$2" != stock ] || ours=
    # shellcheck disable=SC2086 # These are lists of words.
    $CC $CFLAGS -no-pie -I"$srcdir/include" -o "$1-$2" "$srcdir/bench/minilm.c" "$1-$2.o" $ours \
        "$stock_runtime" -lm -Wl,-rpath,"$MLIR_LIBDIR"
}

# measure MODEL RUNS: for each variant, the median of five turns.
measure() {
    for _ in 1 2 3 4 5; do
        for variant in stock hooks passes; do
            "./$1-$variant" "$2" "$1-$variant.out" >>"$variant.times"
            cmp "$1-stock.out" "$1-$variant.out"
        done
    done
    for variant in stock hooks passes; do
        printf ' %s |' "$(sort -n "$variant.times" | sed -n 3p)"
    done
    echo
}

[ -f whole.mlir ] || import_model
[ -f cut.mlir ] || cut_matmuls <whole.mlir >cut.mlir
for model in whole cut; do
    for variant in stock hooks passes; do
        build $model $variant
    done
done

for route in '' 'restride-route,'; do
    echo "After one-shot-bufferize, $route"
    with_passes "one-shot-bufferize{bufferize-function-boundaries}, $route restride-report" \
        whole.mlir --emit-bytecode -o /dev/null 2>&1 | grep '^total'
done
echo '| Milliseconds | MLIR alone | Our runtime and hooks | And the passes |'
echo '|---|---:|---:|---:|'
rm -f ./*.times && printf '| The whole model |' && measure whole 1
rm -f ./*.times && printf '| Without its matmuls |' && measure cut 41
