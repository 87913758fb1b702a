#!/bin/sh
# Each peer takes the rows that it is known for, and restride-bench checks every result. That takes
# a while, so `make check` leaves this out: make check TESTS=tests/bench/peers.sh
# Only a peer that is not installed is skipped. One that does not load or run is a failure.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT

bench() {
    "${builddir:?}/bench/restride-bench" --threads 1 --benchmark_min_time=0.0001 "$@"
}

# run_rows PEER FILTER
run_rows() {
    for rows in "$srcdir/tests/bench/layouts.tsv" "$srcdir/tests/bench/casts.tsv"; do
        bench --peers="$1" --workloads "$rows" || return
    done
    bench --peers="$1" --workloads sizes --suites copy,convert,packed --benchmark_filter="$2"
}

# takes PEER ROW...
takes() {
    peer=$1
    shift
    if ! run_rows "$peer" "^l1/|/($(echo "$@" | tr ' ' '|'))/" >"$scratch/out" 2>"$scratch/err"; then
        tail -n 20 "$scratch/err"
        return 1
    fi
    for row; do
        grep -q "/$row/threads.* $peer=[0-9]" "$scratch/out" || { echo "it left out $row" && return 1; }
    done
}

is_built() {
    grep -q "^PEER_MODULES.*-$1.la" "$builddir/Makefile"
}

python_has() {
    "$(sed -n 's/^#define PEER_PYTHON "\(.*\)"/\1/p' "$builddir/config.h")" -c \
        'import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))' "$1"
}

# check_peer PEER ROW...
check_peer() {
    if case $1 in numpy | torch | jax) is_built python && python_has "$1" ;; *) is_built "$1" ;; esac then
        check "$1" takes "$@"
    else
        skip "$1" "configure did not find it"
    fi
}

check "the benchmark runs" bench --shape 2 --peers
check_peer eigen transpose_4_l1 crop_rgb_l1 flip_l1 permute_4_l1
check_peer onednn transpose_2_l1 nchw2nhwc_l1 normalise_u8
check_peer hptt transpose_8_l1 permute_4_l1
check_peer mlir rotate_bgr2rgb_l1
check_peer opencv transpose_1_l1 rotate_rgb_l1 flip_l1 hwc2chw_l1 join_planes_l1 bgr2rgb_l1 \
    step_2_l1 normalise_u8 table_256
check_peer libyuv transpose_1_l1 rotate_rgba_l1 mirror_rgb_l1 chw2hwc_l1 rgba2rgb_l1
check_peer libxsmm transpose_4_l1 head_merge_l1
check_peer numpy rotate_bgr2rgb_l1 normalise_u8
check_peer torch flip_l1 normalise_u8
check_peer jax rotate_rgb_l1 normalise_u8
finish
