# shellcheck shell=bash
# What the stages with emulators share.
# shellcheck source=.ci/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The programs that test each instruction set. EXPECT_ISA fails them if the library picks another.
mapfile -t emulated_tests < <(
    cd "$srcdir" && grep -l 'return run_for_each_isa' tests/*/*.c | sed 's/\.c$//'
    echo tests/convert/numerics
)
export TEST_PERCENT=${TEST_PERCENT:-10}

# in_qemu ISA QEMU_COMMAND...: each program's output ends with a verdict like Automake's.
in_qemu() {
    local program status verdict
    for program in "${emulated_tests[@]}"; do
        status=0 verdict=PASS
        EXPECT_ISA=$1 "${@:2}" "$program" || status=$? verdict=FAIL
        echo "$verdict $program (exit status: $status)"
    done
}

# emulate NAME COMMAND...: counts the cases that the command runs, and shows them if one failed.
emulate() {
    local log=$1.log started=$SECONDS status=0
    "${@:2}" >"$log" 2>&1 || status=$?
    echo "$1, $((SECONDS - started)) s:"
    if ! count_cases "$log" || [ $status -ne 0 ]; then
        quote "$log"
        failures=$((failures + 1))
    fi
}
