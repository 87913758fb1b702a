#!/bin/sh
# Each peer takes the rows that it is known for, and restride-bench checks every result. The peers
# take a minute to compile, so `make check` leaves this out: make check TESTS=tests/bench/peers.sh
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME="$scratch/a cache"

bench() {
    "${builddir:?}/bench/restride-bench" --threads 1 --benchmark_min_time=0.0001 "$@"
}

# takes PEER ROW...
takes() {
    peer=$1
    shift
    for rows in "$srcdir/tests/bench/layouts.tsv" "$srcdir/tests/bench/casts.tsv" sizes; do
        bench --peers="$peer" --workloads "$rows" --benchmark_filter='-^l[23]/' || return
    done >"$scratch/out" 2>"$scratch/err"
    bench --peers="$peer" --suites assemble,in_place,convert \
        --benchmark_filter='_200K|square_4096|normalise' >>"$scratch/out" 2>"$scratch/err" || return
    for row; do
        grep -q "/$row/threads.* $peer=" "$scratch/out" || { echo "it left out $row" && return 1; }
    done
}

# check_peer PEER ROW...
check_peer() {
    if bench --peers="$1" --shape 2 >/dev/null 2>"$scratch/err"; then
        check "$1" takes "$@"
    else
        skip "$1" "$(cat "$scratch/err")"
    fi
}

check_peer eigen transpose_4_l1 crop_rgb_l1 flip_l1 permute_4_l1
check_peer onednn transpose_2_l1 nchw2nhwc_l1 normalise_u8
check_peer hptt transpose_8_l1 permute_4_l1
check_peer mlir rotate_bgr2rgb_l1
check_peer opencv transpose_1_l1 rotate_rgb_l1 flip_l1 hwc2chw_l1 join_planes_l1 bgr2rgb_l1 \
    step_2_l1 pad_maps_200K pad_reflect_rgb_200K rgb_to_rgba_200K square_4096 normalise_u8
check_peer libyuv transpose_1_l1 rotate_rgba_l1 mirror_rgb_l1 chw2hwc_l1 rgba2rgb_l1 \
    rgba_to_bgra_200K join_planes_200K split_planes_200K
check_peer libxsmm transpose_4_l1 head_merge_l1 square_4096
check_peer numpy rotate_bgr2rgb_l1 normalise_u8
check_peer torch flip_l1 normalise_u8
check_peer jax rotate_rgb_l1 normalise_u8
finish
