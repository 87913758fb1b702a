#!/bin/sh
# The plugin for mlir-opt: what it decides, and that routed programs give the right answers.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"
# shellcheck source=tests/mlir/toolchain.sh
. "$srcdir/tests/mlir/toolchain.sh"

if ! can_run_passes; then
    skip passes "it needs the plugin (llvm-22-dev on Debian), MLIR's tools, and no sanitizer"
    finish
fi
libs=$builddir/.libs
runtime=$libs/librestride-mlir.so
decisions=$srcdir/tests/mlir/decisions.mlir
savings=$srcdir/tests/mlir/savings.mlir
work=$(mktemp -d) || exit 99
trap 'rm -r "$work"' EXIT
export OMP_WAIT_POLICY=passive

# passes PIPELINE [FILE]: prints only what the passes do.
passes() {
    with_passes "$1" -o /dev/null "${2:--}" 2>&1
}

# reports FILE PIPELINE GROUP: as the comments say, before the arrow or after it. A dash is no line.
reports() {
    grep -n ' => ' "$1" | sed "s|:.*// \(.*\) => \(.*\)|: \\$3|; /: -$/d" >"$work/expected"
    passes "$2" "$1" | sed '/^total/d; s/^.*\.mlir:\([0-9]*\):[0-9]*/\1/' | diff "$work/expected" -
}

ends_with_the_totals() {
    passes restride-report "$savings" >"$work/out" &&
        awk -F '[:,] ' '$2 == "copy" {
                bytes = $3 + 0; unknown = $3 ~ /\?/
                split($4 " all" (NF > 4 ? " needless" : ""), names, " ")
                for (k in names) { n[names[k]]++; sum[names[k]] += bytes; more[names[k]] += unknown }
            }
            $1 == "total" {
                totals++
                wrong += $3 + 0 != n[$2] || $4 != sum[$2] + 0 (more[$2] ? " + ?" : "") " bytes"
            }
            END { exit wrong || totals != 5 || $1 != "total" }' "$work/out"
}

the_threshold_is_an_option() {
    passes 'restride-route{min-bytes=32}, restride-report' "$decisions" |
        grep -q ' 32 bytes, restride' &&
        passes 'restride-route{min-bytes=16385}, restride-report' "$decisions" |
        grep -q 'mlir:11:3: copy, 16384 bytes, loops'
}

fails_only_on_a_copy() {
    ! passes 'restride-report{fail-on-copy}' "$decisions" >"$work/out" &&
        grep '^error: fail-on-copy' "$work/out" &&
        sed -n '/@reshapes/,$p' "$decisions" |
        passes 'one-shot-bufferize{bufferize-function-boundaries
            function-boundary-type-conversion=identity-layout-map}, restride-report{fail-on-copy}'
}

the_report_changes_nothing() {
    "$MLIR_BINDIR/mlir-opt" "$decisions" >"$work/expected" &&
        "$MLIR_BINDIR/mlir-opt" --load-pass-plugin="$plugin" "$decisions" 2>/dev/null \
            --pass-pipeline='builtin.module(restride-report)' | diff "$work/expected" -
}

for file in "$decisions" "$savings"; do
    check "report on ${file##*/}" reports "$file" restride-report 1
    check "route on ${file##*/}" reports "$file" 'restride-route, restride-report' 2
done
check "route in each function" reports "$decisions" 'func.func(restride-route), restride-report' 2
check "the report ends with the totals" ends_with_the_totals
check "the threshold is an option" the_threshold_is_an_option
check "the report fails only on a copy" fails_only_on_a_copy
check "the report changes nothing" the_report_changes_nothing

# agrees_with_numpy OPTION [MLIR_OPT_FLAG...]: the flags work on what was routed.
agrees_with_numpy() {
    option=$1
    shift
    route "$option" <"$work/random.mlir" | "$MLIR_BINDIR/mlir-opt" "$@" | lower >"$work/lowered" &&
        run_jit "$work/lowered" "$runtime" -O0 | diff "$work/numpy" -
}

if [ -n "${NUMPY_PYTHON:-}" ]; then
    "$NUMPY_PYTHON" "$srcdir/tests/mlir/random_moves.py" "$work/random.mlir" "$work/numpy" || exit 99
    check "random moves, all routed" agrees_with_numpy min-bytes=0
    check "random moves, canonicalized" agrees_with_numpy min-bytes=64 --canonicalize --cse
else
    skip "random moves" "it needs NumPy"
fi

# Each of the 20 runs slices 2048x1536 floats, transposes them into a pad, and joins and packs
# 1538x2556.
model_bytes=$((20 * 4 * (2 * 2048 * 1536 + 2 * 1538 * 2556)))

# gives CHECKSUM COMMAND...: and nearly all of the model's bytes reach the library.
gives() {
    expected=$1
    shift
    [ "$(export RESTRIDE_VERBOSE=1 && "$@" 2>"$work/log")" = "$expected" ] &&
        sed -n 's/^restride:.* bytes=\([0-9]*\).*/\1/p' "$work/log" |
        awk -v all="$model_bytes" '{ ours += $1 }
            END { print ours / all, "of the bytes"; exit ours < 0.99 * all || ours > all }'
}

# The pipeline is the manual's own text.
as_in_the_manual() {
    mkdir -p "$work/pkgconfig" &&
        sed "s|^plugin=.*|plugin=$plugin|; /^Requires/d" "$builddir/restride-mlir.pc" \
            >"$work/pkgconfig/restride-mlir.pc" &&
        awk '/^```/ && inside { exit } inside; /^```sh/ { inside = 1 }' \
            "$srcdir/docs/mlir.md" >"$work/manual.sh" &&
        (cd "$work" && PKG_CONFIG_PATH=pkgconfig PATH="$MLIR_BINDIR:$PATH" sh -e manual.sh)
}

ahead_of_time() {
    compile "$work/lowered.mlir" "$work/model.o" &&
        link_program "$work/model" "$work/model.o" "$runtime" -Wl,-rpath,"$libs" && "$work/model"
}

# prints_its_comments NAME: tests/mlir/NAME.mlir has the numbers that it prints at the ends of lines.
prints_its_comments() {
    cp "$srcdir/tests/mlir/$1.mlir" "$work/model.mlir" && as_in_the_manual &&
        sed -n 's|.* // \([-0-9.]*\)$|\1|p' "$work/model.mlir" >"$work/expected" &&
        run_jit "$work/lowered.mlir" "$runtime" -O0 2>"$work/log" | diff "$work/expected" -
}

check "affine and ordered loops" prints_its_comments loops
check lookups prints_its_comments lookups

tells_each_bad_lookup() {
    printf 'restride: a lookup gives zeros: index %s, and the source has 5 rows\n' '1 is -1' \
        '0 is 4611686018427387904' '2 is -6' | diff - "$work/log"
}

check "a bad index is told" tells_each_bad_lookup

# stops_with WORDS ENTRY_POINT: of the last program. An assertion prints, and aborts without a flush.
stops_with() {
    ! JITDUMPDIR=$work stdbuf -o0 "$MLIR_BINDIR/mlir-runner" -O0 -e "$2" --entry-point-result=void \
        --shared-libs="$runtime,$stock_runtime" "$work/lowered.mlir" >"$work/out" 2>/dev/null &&
        grep "$1" "$work/out"
}

check "a lookup keeps its assertions" stops_with 'index must be smaller' fail_assertion
check "a slice is checked" stops_with 'restride: a slice reaches outside' slice_outside

takes_need_the_module() {
    passes 'one-shot-bufferize{bufferize-function-boundaries}, restride-route, restride-report' \
        "$work/model.mlir" | grep '^total, loops: 0 copies' &&
        passes 'one-shot-bufferize{bufferize-function-boundaries}, func.func(restride-route),
            restride-report' "$work/model.mlir" | grep '^total, loops: 3 copies'
}

check "lookups are routed, but not by a pass on one function" takes_need_the_module

packs_as_stock_does() {
    program packs >"$work/model.mlir" && bufferize <"$work/model.mlir" | lower >"$work/lowered" &&
        run_jit "$work/lowered" '' -O0 >"$work/expected" && as_in_the_manual &&
        RESTRIDE_VERBOSE=1 run_jit "$work/lowered.mlir" "$runtime" -O0 2>"$work/log" |
        diff "$work/expected" - && grep -o ' bytes=[0-9]*' "$work/log" >"$work/out" &&
        printf ' bytes=%s\n' 24576 24576 | diff - "$work/out"
}

check "a pack and an unpack are each fused with a transpose" packs_as_stock_does

# returning TYPE OP: a function of %x and %n that returns the op's result.
returning() {
    echo "func.func @\"$2\"(%x: $1, %n: i64) -> $1 { %y = $2 return %y : $1 }"
}

translates_all_arithmetic() {
    for type in f16 f32 'vector<4xf64>'; do
        for op in absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 \
            floor log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc; do
            returning "$type" "math.$op %x : $type"
        done
        for op in atan2 copysign powf; do
            returning "$type" "math.$op %x, %x : $type"
        done
    done >"$work/model.mlir"
    {
        returning f32 'math.fpowi %x, %n : f32, i64'
        returning i64 'math.ipowi %x, %n : i64'
        returning i64 'arith.ceildivsi %x, %n : i64'
        returning 'complex<f32>' 'complex.exp %x : complex<f32>'
    } >>"$work/model.mlir"
    as_in_the_manual && compile "$work/lowered.mlir" "$work/model.o"
}

check "the manual's pipeline lowers all arithmetic" translates_all_arithmetic

for name in model_static model_dynamic; do
    checksum=$(sed -n "s/^$name //p" "$srcdir/tests/mlir/programs/expected.txt")
    program $name >"$work/model.mlir"
    check "$name is lowered as in the manual" as_in_the_manual
    check "$name in mlir-runner" gives "$checksum" run_jit "$work/lowered.mlir" "$runtime"
    check "$name ahead of time" gives "$checksum" ahead_of_time
done
finish
