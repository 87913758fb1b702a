#!/bin/sh
# Runs the examples, which check their own results.
set -u
: "${srcdir:?}" "${builddir:?}"
# shellcheck source=tests/support/cases.sh
. "$srcdir/tests/support/cases.sh"

# prints PATTERN COMMAND...: the command succeeds, and its whole output matches.
prints() {
    pattern=$1
    shift
    output=$("$@") || return 1
    echo "$output"
    echo "$output" | tr '\n' ' ' | grep -q "$pattern"
}

find_numpy() {
    for python in "${PYTHON:-python3}" /usr/bin/python3; do
        "$python" -c 'import numpy.typing' 2>/dev/null && return
    done
    return 1
}

check transpose prints '^1 4 2 5 3 6 $' "$builddir/examples/transpose"
check runtime prints '^4 of 4 steps right' "$builddir/examples/runtime"
check quickstart prints \
    '87x63648.*a copy.*class inner-contiguous.*a view.*class contiguous.*a copy.*class general' \
    "$builddir/examples/quickstart"

library=$builddir/.libs/librestride.so
if [ ! -e "$library" ]; then
    skip numpy_binding "there is no shared library"
elif echo "${CC:-} ${CFLAGS:-}" | grep -q -e -fsanitize=; then
    skip numpy_binding "Python cannot load a library that is built with a sanitizer"
elif find_numpy; then
    check numpy_binding prints 'agree with NumPy' \
        "$python" "$srcdir/examples/numpy_binding.py" "$library"
else
    skip numpy_binding "NumPy is missing"
fi
finish
