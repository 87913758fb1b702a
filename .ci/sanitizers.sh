# shellcheck shell=bash
# One build with AddressSanitizer and UndefinedBehaviorSanitizer serves the tests and the fuzzers.
# shellcheck source=.ci/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

configure_sanitized() {
    local isa=avx2 flags="-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all"
    ! host_has avx512bw || isa=avx512
    configure_afresh "$build" --enable-strict --enable-checks --with-isa=$isa CC=clang CXX=clang++ \
        CFLAGS="$flags" CXXFLAGS="$flags" LDFLAGS=-fuse-ld=lld DLPACK_CFLAGS="$dlpack_1" "$@"
    # They share their C with the portable kernels, and UBSan would triple the time to compile them.
    add_flags -fno-sanitize=undefined kernels/avx%.lo
    # The code in which a fuzzer has branches to find.
    add_flags -fsanitize=fuzzer-no-link src/%.lo tests/fuzz/%.o bench/workloads.o
    # These take far longer to optimise than to run, and Python cannot even load a sanitized module.
    add_flags -O0 %convert.lo kernels/portable/%.lo python/%.lo
}

# fuzz_each_target SECONDS: what they find outlives the build.
fuzz_each_target() {
    local source name findings=$srcdir/build-ci/findings
    for source in "$srcdir"/tests/fuzz/*.c; do
        name=$(basename "$source" .c)
        build_targets "tests/fuzz/$name"
        mkdir -p "$findings/$name"
        check "fuzz $name" quietly "tests/fuzz/$name" -seed=1 -max_total_time="$1" \
            -artifact_prefix="$findings/$name-" "$findings/$name" "$srcdir/tests/fuzz/seeds/$name"
    done
}
