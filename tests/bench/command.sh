#!/bin/sh
# restride-bench as a user runs it, on small rows. Nothing here depends on a speed.
: "${srcdir:?}" "${builddir:?}"
# shellcheck source=tests/support/cases.sh
. "$srcdir/tests/support/cases.sh"

program=$builddir/bench/restride-bench
layouts=$srcdir/tests/bench/layouts.tsv
scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT

bench() {
    "$program" --threads 1 --benchmark_min_time=0.0001 "$@" >"$scratch/out" 2>"$scratch/err"
}

# prints PATTERN...
prints() {
    for pattern; do
        grep -Eq -e "$pattern" "$scratch/out" || {
            echo "no line matches $pattern" && cat "$scratch/out" "$scratch/err"
            return 1
        }
    done
}

# refuses MESSAGE ARGUMENT...
refuses() {
    message=$1
    shift
    bench "$@"
    [ $? -eq 1 ] && grep -Fq -e "$message" "$scratch/err"
}

# counts ROWS ARGUMENT...
counts() {
    rows=$1
    shift
    bench --benchmark_list_tests "$@" && [ "$(grep -c /threads:1 "$scratch/out")" -eq "$rows" ]
}

means_follow_the_file() {
    bench --workloads "$layouts" --summary &&
        prints '^all( +[0-9.]+){2} +11 ' '^plain( +[0-9.]+){2} +2 ' '^scatter( +[0-9.]+){2} +2 ' &&
        ! grep -q '^plain/' "$scratch/out"
}

json_has_the_counters() {
    bench --workloads "$layouts" --benchmark_filter=/flip/ --benchmark_format=json \
        --benchmark_repetitions=2 &&
        prints '"restride": [1-9]' '"limit": [1-9]' '"fraction": [1-9]' 'flip.*_median' &&
        [ "$(tail -n 1 "$scratch/out")" = "}" ] && ! grep -q NaN "$scratch/out"
}

awkward_buffers_work() {
    bench --workloads "$layouts" --table --misalign 3 --small-pages --isa portable \
        --threads all --benchmark_enable_random_interleaving --benchmark_repetitions=2 &&
        prints '^scatter/backwards( +[0-9.]+){3}'
}

other_suites_run() {
    bench --suites fresh,read --table --benchmark_filter='/(4K|1M)/' &&
        prints '^fresh_repeated/4K ' '^fresh_first/1M ' '^read_transposed/1M '
}

conversion_is_checked() {
    bench --suites convert --table --benchmark_filter=normalise &&
        prints two_passes '^convert/normalise_u8( +[0-9.]+){3}'
}

peers_give_right_results() {
    bench --workloads "$layouts" --peers --table && prints 'vs peer' 'a peer is ahead'
}

# Libtool's wrapper is a script, so the preload goes in through its execute mode.
wrong_result_fails() {
    "$builddir/libtool" --mode=execute env LD_PRELOAD="$wrong_copy" "$program" \
        --workloads "$layouts" --benchmark_filter=/dense/ >"$scratch/out" 2>&1
    [ $? -eq 1 ] && prints 'dense.*restride is wrong: byte 4799 '
}

printf 'name\telem_bytes\tsizes\tsrc_strides\n\na\t4\t2,3\t1\n' >"$scratch/bad.tsv"

check "the workloads are built in" counts 53
check "sweep.tsv is read" counts 87 --workloads "$srcdir/bench/data/sweep.tsv"
check "cliffs.tsv is read" counts 122 --workloads "$srcdir/bench/data/cliffs.tsv"
check "the scale suite has rows" counts 5 --suites scale
check "means follow the file" means_follow_the_file
check "JSON has the counters" json_has_the_counters
check "awkward buffers work" awkward_buffers_work
check "other suites run" other_suites_run
check "a conversion is checked" conversion_is_checked
check "a bad row is named" refuses "bad.tsv: line 3: src_strides" --workloads "$scratch/bad.tsv"
check "a missing file is named" refuses "cannot read $scratch/no" --workloads "$scratch/no"
check "an unknown suite is refused" refuses 'no suite "cpy"' --suites copy,cpy
check "an unknown instruction set is refused" refuses sse9 --isa sse9
check "0 threads are refused" refuses "from 1 to" --threads 0
check "an empty selection fails" refuses "Failed to match" --benchmark_filter=nothing

if grep -Eq '^#define HAVE_(EIGEN|ONEDNN|HPTT|STOCK_MLIR) ' "$builddir/config.h"; then
    check "peers give right results" peers_give_right_results
else
    skip "peers give right results" "this build has none"
fi

wrong_copy=$builddir/tests/bench/.libs/wrong_copy.so
if [ ! -f "$wrong_copy" ] || grep -q '^CFLAGS.*sanitize' "$builddir/Makefile"; then
    skip "a wrong result fails the run" "it needs a shared library and no sanitizer"
else
    check "a wrong result fails the run" wrong_result_fails
fi
finish
