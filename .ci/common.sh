# shellcheck shell=bash disable=SC2034 # the stages use these variables
# What the stages share. Each starts at the top of the source tree, and builds in build-ci/STAGE.
set -euo pipefail
srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$srcdir/build-ci/$(basename "$0")
# shellcheck source=tools/common.sh
. "$srcdir/tools/common.sh"
# shellcheck source=tests/support/cases.sh
. "$srcdir/tests/support/cases.sh"

# What .ci/setup fetches.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/restride
conda_tools=$cache/tools
python_hosts=$cache/python
ggml=$cache/ggml
zig=$cache/zig/ziglang/zig
export ZIG_GLOBAL_CACHE_DIR=$cache/zig/runtimes

dlpack_1="-isystem $conda_tools/include"

# Stages with the same flags share their objects, and a second run compiles only what has changed.
# So each build starts afresh. With -MD, ccache need not run the preprocessor as well.
export PATH=/usr/lib/ccache:$PATH CCACHE_DEPEND=1 CPPFLAGS=-MD enable_dependency_tracking=no
# Libtool takes half the time that it does in Bash.
export CONFIG_SHELL=/bin/dash
# The passes for mlir-opt and the benchmark's peers take minutes to compile, so a stage that is about
# them says so.
export enable_mlir_plugin=no PEERS=

# The options of the one optimised build of everything. Debugging information would double the
# time, and so would optimising the C++.
choose_the_full_build() {
    export CFLAGS=-O2 CXXFLAGS=-O0 enable_strict=yes enable_mlir_plugin=yes
    export PYTHON=$python_hosts/bin/python
    unset PEERS
}

# foreign_includes ARCHITECTURE: finds SLEEF and cmocka for one of Debian's architectures.
foreign_includes() {
    echo -isystem "$cache/$1/usr/include" -isystem "$cache/$1"/usr/include/*-linux-gnu
}

# Threads that spin would take the cores from the other stages.
export OMP_WAIT_POLICY=passive
export UBSAN_OPTIONS=print_stacktrace=1

# host_has FLAG: as /proc/cpuinfo names it.
host_has() {
    grep -qw "$1" /proc/cpuinfo
}

# configure_afresh DIRECTORY OPTION...: leaves the shell in the directory.
configure_afresh() {
    rm -rf "$1" && configure_in "$@"
}

# add_flags FLAGS PATTERN...: for the objects that match, in the build that the shell is in.
add_flags() {
    [ -f GNUmakefile ] || echo 'include Makefile' >GNUmakefile
    echo "${*:2}: CFLAGS += $1" >>GNUmakefile
}

# build_targets MAKE_ARGUMENT...
build_targets() {
    quietly make -j"$jobs" "$@"
}

# All tests but the benchmark's command, which is slow, and those that no option of a build bears on.
# The quickstart stage runs these.
run_tests_of_this_build() {
    local others="tests/views/% tests/package/configure.sh tests/package/float_flags.sh"
    others+=" tests/package/docs.sh tests/bench/command.sh"
    run_tests TESTS="$(make -s --eval "list: ; @echo \$(filter-out $others,\$(TESTS))" list)"
}
