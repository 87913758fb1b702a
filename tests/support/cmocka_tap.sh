#!/bin/sh
# usage: cmocka_tap.sh COMMAND...
#
# Runs cmocka programs, and mends their TAP. cmocka gives each group a plan and numbers of its own,
# and before 1.1.6 it calls a skipped case "not ok".
{ CMOCKA_MESSAGE_OUTPUT=TAP "$@" || echo "Bail out! $* ended with status $?"; } | awk '
    /^1\.\.[0-9]+$/ { planned += substr($0, 4); next }
    /^(not )?ok [0-9]/ { sub(/ [0-9]+/, ""); sub(/^not ok # SKIP/, "ok # SKIP") }
    { print; fflush() }
    END { print "1.." planned + 0 }'
