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

dlpack_1="-isystem $conda_tools/include"

# Rules out the x86 kernels, which take minutes to compile, for a stage that is not about them.
portable_only=-mno-avx

# The passes for mlir-opt take a minute to compile, so a stage that is about them says so.
export enable_mlir_plugin=no

# foreign_includes ARCHITECTURE: finds SLEEF and cmocka for one of Debian's architectures.
foreign_includes() {
    echo -isystem "$cache/$1/usr/include" -isystem "$cache/$1"/usr/include/*-linux-gnu
}

# Threads that spin would take the cores from the other stages.
export OMP_WAIT_POLICY=passive
export UBSAN_OPTIONS=print_stacktrace=1

# borrow_kernels DIRECTORY: takes them from another build, if it has come that far.
borrow_kernels() {
    [ ! -f "$1/libinternal.la" ] || { cp -a "$1/kernels" . && borrows=yes; }
}

# build_targets MAKE_ARGUMENT...: borrowed kernels are older than config.h, but agree with it.
build_targets() {
    quietly make -j"$jobs" ${borrows:+--old-file=config.h} "$@"
}
