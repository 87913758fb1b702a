#!/bin/sh
# AddressSanitizer and Valgrind catch the misuse of a result, however the library was built.
set -u
: "${srcdir:?}" "${builddir:?}" "${CC:=cc}" "${CFLAGS:=}" "${LDFLAGS:=}"
# shellcheck source=tests/support/cases.sh
. "$srcdir/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
small=1000
large=34000000

# build NAME FLAG...
build() {
    program=$scratch/$1
    shift
    # shellcheck disable=SC2086 # these hold several words
    "$builddir/libtool" --quiet --tag=CC --mode=link $CC $CFLAGS $LDFLAGS "$@" -no-install \
        -I"$srcdir/include" -o "$program" "$srcdir/tests/api/release_probe.c" \
        "$builddir/librestride.la"
}

# works FLAG RUNNER...: whether an empty program builds with the flag, and runs.
works() {
    flag=$1
    shift
    echo 'int main(void) { return 0; }' >"$scratch/empty.c"
    # shellcheck disable=SC2086
    $CC $CFLAGS $LDFLAGS "$flag" -o "$scratch/empty" "$scratch/empty.c" >/dev/null 2>&1 &&
        "$@" "$scratch/empty" >/dev/null 2>&1
}

# reports TEXT COMMAND...
reports() {
    text=$1
    shift
    ! "$@" >"$scratch/log" 2>&1 && grep -q "$text" "$scratch/log"
}

memcheck() {
    valgrind --quiet --error-exitcode=9 --leak-check=full "$@"
}

if works -fsanitize=address env; then
    for linking in shared static; do
        flag=
        [ $linking = static ] && flag=-static
        check "asan_${linking}_builds" build $linking -fsanitize=address $flag
        for size in $small $large; do
            check "asan_${linking}_${size}_clean" "$program" clean "$size"
            check "asan_${linking}_${size}_after_release" \
                reports heap-use-after-free "$program" after-release "$size"
            check "asan_${linking}_${size}_overrun" \
                reports heap-buffer-overflow "$program" overrun "$size"
        done
    done
else
    skip asan "this build cannot run AddressSanitizer programs"
fi

case "$CC $CFLAGS" in
*-fsanitize=*) skip valgrind "the library is built with a sanitizer" ;;
*)
    if grep -q 'define HAVE_VALGRIND' "$builddir/config.h" && works -g memcheck; then
        check valgrind_builds build plain
        check valgrind_clean memcheck "$program" clean $large
        for size in $small $large; do
            check "valgrind_${size}_after_release" \
                reports "Invalid write" memcheck "$program" after-release "$size"
        done
    else
        skip valgrind "configure did not find it, or it cannot run this compiler's programs"
    fi
    ;;
esac
finish
