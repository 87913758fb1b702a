#!/bin/sh
# On a system without POSIX's mappings, as MinGW is, configure stops and says why.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99

# A copy, since configure refuses a source tree that is configured already.
mkdir -p include/restride sys &&
    cp -R "$srcdir/configure" "$srcdir/build-aux" . &&
    cp "$srcdir/include/restride/restride.h" include/restride &&
    echo '#error no such header' >sys/mman.h || exit 99

is_refused() {
    ! ./configure --host=x86_64-w64-mingw32 CC="$CC" CPPFLAGS=-I. >/dev/null 2>log &&
        grep 'mingw32 is not supported' log
}

check "configure refuses MinGW" is_refused
finish
