# shellcheck shell=sh
# For tests written in shell. Reports each case as cmocka does, so that one count covers both.

failures=0
passes=0

# check NAME COMMAND...: a case that passes if the command succeeds.
check() {
    case_name=$1
    shift
    if "$@"; then
        echo "[       OK ] $case_name"
        passes=$((passes + 1))
    else
        echo "[  FAILED  ] $case_name"
        failures=$((failures + 1))
    fi
}

# skip NAME REASON
skip() {
    echo "[  SKIPPED ] $1: $2"
}

# Ends the script with Automake's status: 77 if nothing ran.
finish() {
    [ "$failures" -eq 0 ] || exit 1
    [ "$passes" -gt 0 ] || exit 77
    exit 0
}
