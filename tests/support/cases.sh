# shellcheck shell=sh
# For tests written in shell, which report their cases in the Test Anything Protocol.

cases=0
failures=0

# check NAME COMMAND...: a case that passes if the command succeeds.
check() {
    case_name=$1 cases=$((cases + 1))
    shift
    if "$@"; then
        echo "ok - $case_name"
    else
        echo "not ok - $case_name"
        failures=$((failures + 1))
    fi
}

# skip NAME REASON
skip() {
    cases=$((cases + 1))
    echo "ok # SKIP $1: $2"
}

finish() {
    echo "1..$cases"
    exit $((failures > 0))
}
