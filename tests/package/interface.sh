#!/bin/sh
# The public headers compile alone, and agree with the libraries and the manual.
set -u
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
libs=${builddir:?}/.libs

# compiles HEADER COMPILER...: twice over, which tests its guard.
compiles() {
    included=$1
    shift
    # shellcheck disable=SC2086 # it holds several words
    printf '#include <%s>\n' "$included" "$included" |
        "$@" $DLPACK_CFLAGS -I"$srcdir/include" -Wall -Wextra -Wpedantic -Werror -fsyntax-only -
}

declared_in_c() {
    grep -hv '^#\|^ *\(/\*\|\*\)' "$srcdir"/include/restride/*.h | tr '\n' ' ' |
        sed 's/RESTRIDE_[A-Z_]*([^)]*)//g' | grep -o 'RESTRIDE_API [^(]*(' |
        sed 's/.*[ *]\(.*\)(/\1/' | sort -u
}

# The manual names these by their pattern.
declared_in_mlir() {
    sed -n 's/^func.func private @\([A-Za-z0-9_]*\).*/_mlir_ciface_\1/p' \
        "$builddir/src/mlir/restride.mlir"
}

# defined_symbols NM_ARGUMENT...: without those that a sanitizer or a profiler adds.
defined_symbols() {
    $NM -g --defined-only "$@" |
        awk 'NF == 3 && $3 !~ /^(__|_end$|_edata$|_init$|_fini$|mangle_path$)/ {print $3}'
}

exports_are_the_declared_symbols() {
    defined_symbols -D "$libs"/librestride*.so | sort | diff "$scratch/declared" -
}

# A static link sees the internal names too.
archives_keep_to_their_prefix() {
    defined_symbols "$libs"/librestride*.a >"$scratch/defined" &&
        grep -q '^rsd_' "$scratch/defined" &&
        ! grep -v '^rsd_' "$scratch/defined" | grep -vxFf "$scratch/declared"
}

manual_names_every_symbol() {
    cat "$srcdir"/docs/*.md | tr -cs 'A-Za-z0-9_' '\n' | sort -u >"$scratch/words"
    ! declared_in_c | comm -23 - "$scratch/words" | sed 's/^/not in docs: /' | grep .
}

for path in "$srcdir"/include/restride/*.h; do
    header=restride/${path##*/}
    # shellcheck disable=SC2086
    if grep -q '<dlpack/' "$path" && ! compiles dlpack/dlpack.h $CC -w -x c 2>/dev/null; then
        skip "$header" "DLPack's header is missing"
        continue
    fi
    # shellcheck disable=SC2086
    check "$header is C99" compiles "$header" $CC -std=c99 -x c
    # shellcheck disable=SC2086
    if compiles stddef.h $CXX -x c++ 2>/dev/null; then
        check "$header is C++11" compiles "$header" $CXX -std=c++11 -x c++
    else
        skip "$header is C++11" "there is no C++ compiler"
    fi
done

# beside_mlir FIRST SECOND: both headers' memrefCopy is the one symbol.
beside_mlir() {
    # shellcheck disable=SC2086
    printf '%s\n' "#include <$1>" "#include <$2>" \
        'void ours(restride_unranked_memref *m) { memrefCopy(4, m, m); }' \
        'void theirs(UnrankedMemRefType<char> *m) { memrefCopy(4, m, m); }' |
        $CXX -std=c++17 -I"$srcdir/include" -isystem "$MLIR_LIBDIR/../include" -Wall -Werror \
            -x c++ -c -o "$scratch/both.o" - &&
        [ "$($NM -u "$scratch/both.o" | grep -o '[^ ]*memrefCopy.*')" = memrefCopy ]
}

runner_utils=mlir/ExecutionEngine/CRunnerUtils.h
# shellcheck disable=SC2086
if [ -f "$MLIR_LIBDIR/../include/$runner_utils" ] && compiles stddef.h $CXX -x c++ 2>/dev/null; then
    check "mlir.h before MLIR's header" beside_mlir restride/mlir.h $runner_utils
    check "mlir.h after MLIR's header" beside_mlir $runner_utils restride/mlir.h
else
    skip "mlir.h beside MLIR's header" "it needs libmlir-22-dev and a C++ compiler"
fi

{ declared_in_c && declared_in_mlir; } | sort >"$scratch/declared"
check "the manual names every symbol" manual_names_every_symbol
if [ -f "$libs/librestride.so" ]; then
    check "exactly the declared symbols are exported" exports_are_the_declared_symbols
else
    skip "exactly the declared symbols are exported" "there are no shared libraries"
fi
if [ -f "$libs/librestride.a" ]; then
    check "the archives keep to their prefix" archives_keep_to_their_prefix
else
    skip "the archives keep to their prefix" "there are no static libraries"
fi
finish
