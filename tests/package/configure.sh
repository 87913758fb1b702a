#!/bin/sh
# Where configure cannot go on, it stops and says why.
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

# refuses MESSAGE OPTION...
refuses() {
    message=$1
    shift
    ! ./configure "$@" CC="$CC" >/dev/null 2>log && grep "$message" log
}

check "configure refuses a system without POSIX's mappings" \
    refuses 'mingw32 is not supported' --host=x86_64-w64-mingw32 CPPFLAGS=-I.
for name in sse9 '' 'avx2 neon'; do
    check "configure refuses the instruction set '$name'" \
        refuses "'$name' is none of portable, avx2" --with-isa="portable,$name"
done
finish
