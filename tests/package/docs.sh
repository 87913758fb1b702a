#!/bin/sh
# The blocks of C in the README and the manual run, their links hold, and the index is complete.
set -u
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99

# Each goes to PAGE-LINE.c, and the compiler's messages point into the page.
extract_blocks() {
    awk '
        /^ *```/ { file = "" }
        file { print > file }
        /^ *```c$/ {
            parts = split(FILENAME, path, "/")
            file = path[parts] "-" FNR ".c"
            printf "#line %d \"%s\"\n", FNR + 1, FILENAME > file
        }' "$1"
}

compile() {
    # shellcheck disable=SC2086 # these hold several words
    $CC $CFLAGS $DLPACK_CFLAGS -I"$srcdir/include" "$@"
}

runs() {
    # shellcheck disable=SC2086
    compile -Wall -Wextra -Werror -c -o block.o "$1" &&
        "${builddir:?}/libtool" --quiet --tag=CC --mode=link $CC $CFLAGS $LDFLAGS -no-install \
            -o block block.o "$builddir/librestride-mlir.la" "$builddir/librestride.la" \
            -pthread -lm &&
        ./block >/dev/null
}

needs_sleef() {
    grep -Eq 'RESTRIDE_(EXP|LOG|TANH|SIGMOID|SILU|GELU|SIN|COS)' "$1"
}

# What a header declares before its implementation, if it has one, less the types of callbacks.
declared_functions() {
    for header in "$srcdir"/include/restride/*.h; do
        sed '/-- The implementation/q' "$header"
    done | grep -v '^#\|^ *\(/\*\|\*\)' | sed 's,/\*.*,,' |
        grep -Eo '(restride_|_mlir_|memrefCopy)[a-z0-9_]*\(' | tr -d '(' | sort -u
}

index_is_complete() {
    sed -n '/^## Index of functions/,$p' "$srcdir/docs/api.md" | grep '^| `' | cut -d'|' -f2 |
        tr -cs 'A-Za-z0-9_' '\n' | grep . | sort >indexed &&
        declared_functions | diff - indexed
}

prose_of() {
    awk '/^```/ { in_block = !in_block } !in_block' "$1"
}

anchors_of() {
    prose_of "$1" | sed -n 's/^##* //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

links_hold() {
    ! prose_of "$1" | grep -o '\]([^):]*)' | tr -d '])(' |
        while IFS='#' read -r file anchor; do
            target=${1%/*}/${file:-${1##*/}}
            [ -e "$target" ] && { [ -z "$anchor" ] || anchors_of "$target" | grep -qx "$anchor"; } ||
                echo "no such place: $file#$anchor"
        done | grep .
}

check "the index has each function once" index_is_complete
for page in "$srcdir"/README.md "$srcdir"/docs/*.md; do
    check "the links of ${page##*/}" links_hold "$page"
    extract_blocks "$page"
done
for block in *.c; do
    if grep -Eq '<(ggml|ISO_Fortran_binding).h>' "$block"; then
        continue # tests/views has those that need another library
    elif grep -q '<restride/dlpack.h>' "$block" && ! compile -E "$block" >/dev/null 2>&1; then
        skip "${block%.c}" "DLPack's header is missing"
    elif needs_sleef "$block" && ! grep -q 'define HAVE_SLEEF' "$builddir/config.h"; then
        skip "${block%.c}" "it needs SLEEF"
    else
        check "${block%.c}" runs "$block"
    fi
done
finish
