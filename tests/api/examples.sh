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

check transpose prints '^1 4 2 5 3 6 $' "$builddir/examples/transpose"
check image_pipeline prints ': 0 wrong values $' "$builddir/examples/image_pipeline"
check runtime prints '^4 of 4 steps right' "$builddir/examples/runtime"
check quickstart prints \
    '87x63648.*a copy.*class inner-contiguous.*a view.*class contiguous.*a copy.*class general' \
    "$builddir/examples/quickstart"
finish
