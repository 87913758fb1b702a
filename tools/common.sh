# shellcheck shell=sh
# What ./quickstart and the CI scripts share. The caller sets srcdir to the top of the source tree.

jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)

# Indents output, so that test cases quoted in it are not counted again.
quote() {
    sed 's/^/    /'
}

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
    quiet_output=$("$@" 2>&1) && return
    printf 'This failed: %s\n' "$*" >&2
    printf '%s\n' "$quiet_output" | quote >&2
    return 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    else
        sudo "$@"
    fi
}

can_install() {
    command -v apt-get >/dev/null && { [ "$(id -u)" -eq 0 ] || command -v sudo >/dev/null; }
}

# install_packages PACKAGE...
install_packages() {
    echo "Installing $*"
    # One unreachable source fails the update, though the others may have all that we need.
    quietly as_root apt-get update || true
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "$@"
}

# configure_in DIRECTORY OPTION...: leaves the shell in the directory.
configure_in() {
    [ -x "${srcdir:?}/configure" ] || quietly "$srcdir/autogen.sh" || return
    mkdir -p "$1" && cd "$1" && shift && quietly "$srcdir/configure" "$@"
}

# How a line that reports a case begins: in the Test Anything Protocol, or from Automake's driver.
passed_case='^(ok - |PASS: )'
skipped_case='^(ok # SKIP|SKIP: )'
failed_case='^(not ok|Bail out!|FAIL: |ERROR: )'

# count_cases LOG...: fails if a case did, or if none passed.
count_cases() {
    passed=$(cat "$@" | grep -cE "$passed_case") || true
    failed=$(cat "$@" | grep -cE "$failed_case") || true
    skipped=$(cat "$@" | grep -cE "$skipped_case") || true
    echo "$passed passed, $failed failed, $skipped skipped" | sed 's/, 0 skipped//'
    [ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
}

# run_tests [MAKE_ARGUMENT...]: `make check` in the current directory. Lists the cases, shows the
# logs of those that failed, and ends with the count.
run_tests() {
    quietly make -j"$jobs" check "$@" TESTS= || return
    find tests -name '*.log' -exec rm {} +
    tests_status=0
    make -j"$jobs" check "$@" >check.log 2>&1 || tests_status=1

    find tests -name '*.log' | sort | xargs grep -ahE '^(PASS|SKIP|FAIL|ERROR): ' | tee cases.log
    find tests -name '*.log' -exec grep -qE "$failed_case" {} \; -print -exec sed 's/^/    /' {} \;
    count_cases cases.log && return $tests_status
}
