#!/bin/sh
# RESTRIDE_TRACE, as a user's program meets it.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

if [ "${cross_compiling:?}" = yes ]; then
    skip trace "the probe is for another machine"
    finish
fi
scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99

# trace FILE ARGUMENT...
trace() {
    file=$1
    shift
    RESTRIDE_TRACE=$file "${builddir:?}/tests/host/trace_probe" "$@" 2>errors
}

has_the_everyday_rows() {
    [ ! -s errors ] && tr -d '\r' <"$1" | sed 1d | sed 's/_[0-9a-f]\{12\}//' | tr '\t' '|' >rows &&
        diff - rows <<'END'
2x3|copy|1|2,3|1,2|3,1||||
2x3|convert|1|2,3|1,2|3,1|u8|f32||
2x3|convert|1|2,3|1,2|3,1|i8|f32||
# left out for 4-bit elements: 2x3|convert|0|2,3|3,1|3,1|i4|f32||
2x3|convert|1|2,3|1,2|3,1|u8|f32|0|timed without its function and flags
2x3|copy|4|2,3|3,-1|3,-1||||
END
}

records_everyday_rows() {
    trace "$1" everyday && has_the_everyday_rows "$1"
}

# The probe runs each in parts and whole. That makes two reports, and one row.
shows_every_operation() {
    others="fill pad concat split take put pack unpack"
    RESTRIDE_VERBOSE=1 trace operations.tsv operations &&
        [ "$(sed 1d operations.tsv | cut -f2 | xargs)" = "copy $others convert $others" ] &&
        [ "$(cut -f8 operations.tsv | grep -c f32)" -eq 9 ] &&
        [ "$(sed 's/^restride: .* operation=//' errors | uniq -d | xargs)" = "copy $others convert $others" ] &&
        [ "$(wc -l <errors)" -eq 36 ]
}

# the_benchmark_times FILE COUNT
the_benchmark_times() {
    "$builddir/bench/restride-bench" --workloads "$1" --threads 1 \
        --benchmark_min_time=0.0001 >timed && [ "$(grep -c /threads:1/ timed)" -eq "$2" ]
}

processes_share_a_file() {
    trace shared.tsv many 1 200 &
    trace shared.tsv many 101 200 && wait $! &&
        [ "$(sed 1d shared.tsv | cut -f4 | sort -t, -k2n)" = "$(seq -f 1,%g 300)" ]
}

# is_left_alone FILE CAUSE: the program goes on, after one line.
is_left_alone() {
    before=$(cksum "$1" 2>&1)
    trace "$1" everyday && [ "$(grep -c "cannot trace to $1: .*$2" errors)" -eq 1 ] &&
        [ "$(cksum "$1" 2>&1)" = "$before" ]
}

stops_at_the_formats_limit() {
    { head -n 1 first.tsv && seq 9999; } >long.tsv &&
        trace long.tsv everyday && grep 10,000 errors && [ "$(wc -l <long.tsv)" -eq 10001 ]
}

writes_no_half_row() {
    (trap '' XFSZ && ulimit -f 1 && trace full.tsv many 1 100) && grep 'too large' errors &&
        [ -z "$(tail -c 1 full.tsv)" ] && awk -F '\t' 'NF != 10 { exit 1 }' full.tsv
}

check "each distinct copy is a row" records_everyday_rows first.tsv
check "a second run adds nothing" records_everyday_rows first.tsv
printf '\357\273\277%s' "$(head -n 3 first.tsv | awk '{ printf "%s\r\n", $0 }')" >edited.tsv
check "an edited trace is continued" records_everyday_rows edited.tsv
check "every operation is traced and reported" shows_every_operation
if [ -x "$builddir/bench/restride-bench" ]; then
    check "the benchmark times the rows" the_benchmark_times first.tsv 5
    check "the benchmark times every operation" the_benchmark_times operations.tsv 18
else
    skip "the benchmark times the rows" "it was not built"
    skip "the benchmark times every operation" "it was not built"
fi
check "threads and processes share a file" processes_share_a_file
echo "a user's notes" >notes.txt
check "another file is left alone" is_left_alone notes.txt "other than a trace"
check "a missing directory is named" is_left_alone nowhere/trace.tsv "No such file"
check "it stops at the format's limit" stops_at_the_formats_limit
check "a full disk leaves no half row" writes_no_half_row
finish
