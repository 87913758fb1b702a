#!/bin/sh
# The restride command: its words, its streams and its exit status.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

if [ "${cross_compiling:?}" = yes ]; then
    skip command "it was built for another machine"
    finish
fi
work=$(mktemp -d) || exit 99
trap 'rm -r "$work"' EXIT

restride() {
    "${builddir:?}/src/cli/restride" "$@"
}

# prints ARGUMENT...: succeeds, and prints exactly what standard input holds.
prints() {
    restride "$@" >"$work/out" 2>"$work/err" && [ ! -s "$work/err" ] && diff - "$work/out"
}

# refuses WORDS ARGUMENT...: exits with 1, and prints those words to standard error alone.
refuses() {
    words=$1
    shift
    restride "$@" >"$work/out" 2>"$work/err"
    [ $? -eq 1 ] && [ ! -s "$work/out" ] && grep -F -e "$words" "$work/err"
}

# examples_hold FILE: each "$ restride ..." in it prints the lines that follow it.
examples_hold() {
    awk '/^\$ restride (collapse|expand|reshape) / { on = 1 } /^(```|$)/ { on = 0 } on' \
        "$1" >"$work/shown"
    grep '^\$ ' "$work/shown" | while IFS= read -r line; do
        printf '%s\n' "$line"
        eval "${line#?}" 2>&1
    done >"$work/real"
    [ -s "$work/shown" ] && diff "$work/shown" "$work/real"
}

info_follows_the_environment() (
    export RESTRIDE_ISA=portable OMP_NUM_THREADS=1
    [ "$(restride info | grep -c -E -e '^version: +[0-9]+\.' -e '^instruction set: +portable$' \
        -e '^threads: +1$' -e ' cache: +[1-9][0-9]* KiB$')" = 6 ]
)

reports_a_full_disk() {
    ! restride info 2>"$work/err" >/dev/full && grep 'cannot write' "$work/err"
}

restride --help | sed -n 's/^  //p' >"$work/help"
check help_examples examples_hold "$work/help"
check manual_examples examples_hold "$srcdir/docs/mlir.md"
check info info_follows_the_environment
[ ! -w /dev/full ] || check full_disk reports_a_full_disk

check pasted_output_shape prints expand \
    "$(printf 'memref<?xf32,\r\n  offset: 0, strides: [2]>\r\n')" '[ [0,1] ]' '[%dim_0, 4]' <<'END'
view memref<?x4xf32, strided<[8, 2]>>
END
check rank_0 prints collapse 'memref<1xf32, strided<[5], offset: 1>>' '[]' <<'END'
view memref<f32, strided<[], offset: 1>>
END
check empty prints collapse 'memref<0x2xf32, strided<[8, 1]>>' '[[0, 1]]' <<'END'
copy memref<0xf32>
  dimensions 0 and 1 do not merge: stride 8 is not 2 * 1
  a view exists: there are no elements
END
check degenerate prints collapse 'memref<?x2xf32, strided<[1, 3]>>' '[[0, 1]]' <<'END'
copy memref<?xf32>
  dimensions 0 and 1 do not merge: stride 1 is not 2 * 3
  a view may exist at run time, but only if a dynamic size is 0 or 1
END
check trailing_size_1 prints collapse 'tensor<6x1xf32>' '[[0, 1]]' <<'END'
copy memref<6xf32>
  the tensor is taken as a function argument, whose buffer is memref<6x1xf32, strided<[?, ?], offset: ?>>
  dimension 1 has size 1, but MLIR does not merge it into dimension 0, whose size or stride is ?
  a view exists, whatever the values at run time
  memref.collapse_shape gives memref<6xf32, strided<[?], offset: ?>>, with no check at run time
  a buffer with the identity layout, as a new allocation has, would give a view
END
check only_an_offset prints reshape 'memref<?xf32, strided<[1], offset: ?>>' '*' <<'END'
copy memref<*xf32>
  tensor.reshape copies every source whose layout is not the identity
  a view exists, whatever the values at run time
END
check no_view prints reshape 'memref<3x2xf32, strided<[1, 3]>>' '[6]' 'tensor<1xi32>' <<'END'
copy memref<6xf32>
  tensor.reshape copies every source whose layout is not the identity
  dimensions 0 and 1 do not merge: stride 1 is not 2 * 3
END
check unranked_source prints reshape 'tensor<*xf32>' '[2, 3]' <<'END'
view memref<2x3xf32>
  the tensor is taken as a function argument, whose buffer is memref<*xf32>
  an unranked source is never copied
  its offset and strides are discarded: the result is wrong unless they are 0 and row-major
END
permuted='memref<4x8xf32, affine_map<(d0, d1) -> (d1, d0)>>'
check permuted_collapse prints collapse "$permuted" '[[0, 1]]' <<'END'
copy memref<32xf32>
  the layout has no strides, so nothing merges
END
check permuted_reshape prints reshape "$permuted" '[2, 16]' <<'END'
copy memref<2x16xf32>
  tensor.reshape copies every source whose layout is not the identity
END
check permuted_expand refuses 'has no strides' expand "$permuted" '[[0, 1], [2]]' '[2, 2, 8]'

# A byte order mark, CR LF, a name in a comment and a string, and one that is declared already.
printf '\357\273\277' >"$work/program"
printf '%s\r\n' '// func.func @restride_view_i1_i32' 'module attributes {a = "\" func.func"} {' \
    'func.func @f() { @restride_reshape_i8_i64 @restride_reshape_i8_i32x }' \
    'func.func @g() { @restride_view_i1_i32 @restride_view_i1_i32 }' \
    'func.func private @restride_reshape_i8_i64() }' | tee "$work/plain" >>"$work/program"
declaration=$(grep -F '@restride_view_i1_i32(' "$builddir/src/mlir/restride.mlir")
sed "4s/^/$declaration /" "$work/plain" >"$work/declared"
check declare prints declare "$work/program" <"$work/declared"
check declare_empty prints declare /dev/null </dev/null
check declare_missing refuses 'No such file' declare "$work/missing"
check declare_folder refuses 'Is a directory' declare "$work"
printf 'ML\357R\0\1' >"$work/bytecode"
check declare_bytecode refuses 'not UTF-8 text' declare "$work/bytecode"

check no_arguments refuses Usage
check unknown_command refuses "unknown command 'flatten'" flatten
check too_few refuses 'takes 2 arguments, not 1' collapse 'memref<4xf32>'
check too_many refuses 'takes no arguments' info now
check bad_groups refuses 'GROUPS, column 2' collapse 'memref<4xf32>' '[0]'
check huge_index refuses 'GROUPS, column 3' collapse 'memref<4xf32>' '[[4294967296]]'
check empty_group refuses 'no group may be empty' collapse 'memref<4xf32>' '[[]]'
check negative_size refuses 'SIZES, column 5' reshape 'memref<4xf32>' '[2, -1]'
check unranked_expand refuses 'result is unranked' expand 'memref<4xf32>' '[[0]]' '*'
check element_counts refuses '(24 elements) to 5x5 (25)' reshape 'memref<4x6xf32>' '[5, 5]'
check shape_length refuses 'dynamic length' reshape 'memref<4xf32>' '[4]' 'tensor<?xi64>'
check long_text refuses 'longer than 8192 bytes' collapse "$(printf '%9000s' '')" '[]'
finish
