# shellcheck shell=sh
# What ./quickstart and the CI scripts share. The caller sets srcdir to the top of the source tree.

jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)

# Indents output, so that test cases quoted in it are not counted again.
quote() {
    sed 's/^/    /' "$@"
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

# count_cases LOG...
count_cases() {
    awk -f "$srcdir/tools/count.awk" "$@"
}

# run_tests [MAKE_ARGUMENT...]: `make check` in the current directory. Shows what failed and what
# was skipped, and ends with the count.
run_tests() {
    find . -name '*.trs' -exec rm {} +
    quietly make -j"$jobs" check "$@" TESTS= || return
    tests_status=0
    make -j"$jobs" check "$@" >check.log 2>&1 || tests_status=1

    set --
    while read -r result; do
        log=${result%.trs}.log
        if grep -Eq '^:global-test-result: (FAIL|ERROR)' "$result"; then
            echo "$log:" && quote "$log"
        else
            sed -n "/listed below/d; s|^\[  SKIPPED \] |Skipped in $log: |p" "$log" | sort -u
        fi
        set -- "$@" "$log"
    done <<EOF
$(find tests examples -name '*.trs' | sort)
EOF
    count_cases "$@" && return $tests_status
}
