#!/bin/sh
# bench/chart.py, on results whose means are known.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99
export MPLCONFIGDIR="$scratch" PYTHONDONTWRITEBYTECODE=1
python=${NUMPY_PYTHON:-python3}

chart() {
    "$python" "$srcdir/bench/chart.py" "$@"
}

# shows TITLE TEXT_IN_SVG...
shows() {
    chart run.json chart.svg --title "$1" && shift || return
    for text; do
        grep -Fq ">$text<" chart.svg || return
    done
}

# refuses MESSAGE ARGUMENT...
refuses() {
    message=$1
    shift
    ! chart "$@" 2>errors && grep -q "$message" errors
}

# row NAME BYTES RESTRIDE BEST_PEER
row() {
    printf '{"run_name": "%s/threads:1/manual_time", "run_type": "iteration", "limit": 100,
             "bytes": %s, "restride": %s, "best_peer": %s}' "$@"
}

echo "{\"benchmarks\": [$(row a 100 9 4), $(row b 200 49 16), $(row c 1e8 77 33),
    $(row no_peer 300 1 -1), $(row no_copy -1 1 1)]}" >run.json
head -c 50 run.json >cut.json

if "$python" -c 'import matplotlib as m; assert m.__version_info__ >= (3, 7)' 2>/dev/null; then
    check "bars are geometric means by size" shows "" 0.21 0.08 "2 layouts" 0.77 0.33 "1 layout"
    check "a title stays text" shows "<b>& \$1_\$2" "&lt;b&gt;&amp; \$1_\$2"
    check "half a file is refused" refuses "whole JSON" cut.json chart.svg
    check "a run is never overwritten" refuses "comes last" run.json cut.json
else
    skip "the chart" "$python has no Matplotlib 3.7"
fi
finish
