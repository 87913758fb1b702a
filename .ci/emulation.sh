# shellcheck shell=bash
# What the stages with emulators share.
# shellcheck source=.ci/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The tests that name an instruction set, and those of copies that take the library's choice.
# EXPECT_ISA fails the former if the library picks another.
mapfile -t emulated_tests < <(
    cd "$srcdir"
    grep -lE 'run_for_each_isa\(|_isa\(' tests/{api,compose,convert,copy}/*.c | xargs grep -l '^int main' |
        sed 's/\.c$//'
    echo tests/api/edge_cases
)
export TEST_PERCENT=${TEST_PERCENT:-5}
export srcdir

# cross_configure DIRECTORY HOST ARCHITECTURE OPTION...
cross_configure() {
    local libraries
    libraries=$(echo "$cache/$3"/usr/lib/*-linux-gnu)
    configure_afresh "$1" --build=x86_64-linux-gnu --host="$2" --disable-benchmark --disable-shared \
        CPPFLAGS="$CPPFLAGS $(foreign_includes "$3")" LDFLAGS="-L$libraries" \
        PKG_CONFIG_LIBDIR="$libraries/pkgconfig" "${@:4}"
}

build_for_emulation() {
    build_targets all && build_targets "${emulated_tests[@]}"
}

cmocka_tap=$srcdir/tests/support/cmocka_tap.sh

# in_qemu ISA QEMU_COMMAND...
in_qemu() {
    local program
    for program in "${emulated_tests[@]}"; do
        EXPECT_ISA=$1 "$cmocka_tap" timeout 300 "${@:2}" "$program"
    done
}

# in_foreign_qemu ISA CPU HOST ARCHITECTURE: the cross C library goes first, since this machine's own
# 32-bit one hangs under the cross loader.
in_foreign_qemu() {
    in_qemu "$1" "qemu-$2" -L "/usr/$3" \
        -E LD_LIBRARY_PATH="/usr/$3/lib:$(echo "$cache/$4"/usr/lib/*-linux-gnu)"
}

# emulate NAME COMMAND...: lists the cases that the command runs, with all its output if one failed.
emulate() {
    local log=$1.log started=$SECONDS
    "${@:2}" >"$log" 2>&1 || echo "Bail out! $1 ended with status $?" >>"$log"
    echo "$1, $((SECONDS - started)) s:"
    grep -aE "$passed_case|$skipped_case|$failed_case" "$log" || true
    if ! count_cases "$log"; then
        quote "$log"
        failures=$((failures + 1))
    fi
}
