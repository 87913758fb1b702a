#!/bin/sh
# bench/chart.py draws a group's name as it is, whatever Matplotlib or XML would make of it.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
export MPLCONFIGDIR="$scratch" PYTHONDONTWRITEBYTECODE=1
python=${NUMPY_PYTHON:-python3}

# draws GROUP TEXT_IN_SVG
draws() {
    cat >"$scratch/results.json" <<END
{"threads": 1, "results": [{"name": "row", "group": "$1", "mean": "all",
                            "speeds": {"restride": 2, "limit": 4, "numpy": 1}}]}
END
    "$python" "$srcdir/bench/chart.py" "$scratch/results.json" "$scratch/chart.svg" &&
        grep -Fq ">$2 (1)<" "$scratch/chart.svg"
}

if "$python" -c 'import matplotlib as m; assert m.__version_info__ >= (3, 7)' 2>/dev/null; then
    check "dollar signs are no formula" draws "a_\$1_\$2" "a_\$1_\$2"
    check "markup is escaped" draws "<b>&" "&lt;b&gt;&amp;"
else
    skip "the chart" "$python has no Matplotlib 3.7"
fi
finish
