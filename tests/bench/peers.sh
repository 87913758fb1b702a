#!/bin/sh
# Each peer takes the rows that it is known for, and restride-bench checks every result. The peers
# take a minute to compile, so `make check` leaves this out: make check TESTS=tests/bench/peers.sh
# Only a peer that is not installed is skipped. One that does not build, load or run is a failure.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME="$scratch/a cache"

bench() {
    "${builddir:?}/bench/restride-bench" --threads 1 --benchmark_min_time=0.0001 "$@"
}

run_rows() {
    for rows in "$srcdir/tests/bench/layouts.tsv" "$srcdir/tests/bench/casts.tsv" sizes; do
        bench --peers="$1" --workloads "$rows" --benchmark_filter='-^l[23]/' || return
    done
    bench --peers="$1" --suites assemble,in_place,convert \
        --benchmark_filter='_200K|square_4096|normalise'
}

# takes PEER ROW...
takes() {
    peer=$1
    shift
    if ! run_rows "$peer" >"$scratch/out" 2>"$scratch/err"; then
        grep ERROR "$scratch/out"
        tail -n 20 "$scratch/err"
        find "$XDG_CACHE_HOME" -name '*.log' -exec tail -n 20 {} +
        return 1
    fi
    for row; do
        grep -q "/$row/threads.* $peer=" "$scratch/out" || { echo "it left out $row" && return 1; }
    done
}

# preprocesses LINE [FLAG...]
preprocesses() {
    line=$1
    shift
    # shellcheck disable=SC2086 # both are lists
    echo "$line" | ${CXX:-c++} ${CXXFLAGS:-} "$@" -E -x c++ - >/dev/null
}

# has_header NAME [FLAG...]. It does not read the header, which may fail for other reasons.
has_header() {
    header=$1
    shift
    preprocesses "$(printf '#if !__has_include(<%s>)\n#error\n#endif' "$header")" "$@"
}

# Asks neither restride-bench nor the peer, so that no failure of theirs can pass for an absence.
is_installed() {
    # shellcheck disable=SC2046 # a list of flags
    case $1 in
    eigen) has_header Eigen/Core $(pkg-config --cflags eigen3) ;;
    onednn) has_header dnnl.hpp ;;
    hptt) [ -n "${HPTT:-}" ] || grep -q '^#define DEFAULT_HPTT' "$builddir/config.h" ;;
    mlir) [ -f "$(${LLVM_CONFIG:-llvm-config-22} --libdir)/libmlir_c_runner_utils.so" ] ;;
    opencv) has_header opencv2/imgproc.hpp -I/usr/include/opencv4 $(pkg-config --cflags opencv4) ;;
    libyuv | libxsmm) has_header "$1.h" ;;
    *)
        ${PYTHON:-python3} -c 'import importlib.util, os, sys, sysconfig
has_headers = os.path.exists(sysconfig.get_config_var("INCLUDEPY") + "/Python.h")
sys.exit(not (has_headers and importlib.util.find_spec(sys.argv[1])))' "$1"
        ;;
    esac
}

# check_peer PEER ROW...
check_peer() {
    if is_installed "$1" 2>/dev/null; then
        check "$1" takes "$@"
    else
        skip "$1" "it is not installed"
    fi
}

check "the benchmark runs" bench --shape 2
check "there is a C++ compiler" preprocesses '#include <vector>'
[ "$failures" -eq 0 ] || finish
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
