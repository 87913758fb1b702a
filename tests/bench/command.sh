#!/bin/sh
# restride-bench as a user runs it, on small rows. Nothing here depends on a speed.
: "${srcdir:?}" "${builddir:?}"
# shellcheck source=tests/support/cases.sh
. "$srcdir/tests/support/cases.sh"

program=$builddir/bench/restride-bench
layouts=$srcdir/tests/bench/layouts.tsv
casts=$srcdir/tests/bench/casts.tsv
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
        prints '^all( +[0-9.]+){4} +11 ' '^plain( +[0-9.]+){4} +2 ' '^scatter( +[0-9.]+){4} +2 ' &&
        ! grep -q '^plain/' "$scratch/out"
}

json_has_the_counters() {
    bench --workloads "$layouts" --benchmark_filter=/flip/ --benchmark_format=json \
        --benchmark_repetitions=2 &&
        prints '"restride": [1-9]' '"limit": [1-9]' '"fraction": [1-9]' 'flip.*_median' \
            '"plan": [1-9]' '"unseen": [1-9]' &&
        [ "$(tail -n 1 "$scratch/out")" = "}" ] && ! grep -q NaN "$scratch/out"
}

# The first row is too large to have the columns plan and unseen.
csv_has_every_column_and_no_formula() {
    printf '%s\t%s\t1\t%s\t1\n' a =1+1 5000000 b @c 10 c -d 10 d +e 10 e f=g 10 |
        cat "$scratch/header" - >"$scratch/odd.tsv"
    bench --workloads "$scratch/odd.tsv" --benchmark_format=csv \
        --benchmark_out="$scratch/file.csv" --benchmark_out_format=csv &&
        prints '^name,.*"plan",.*"unseen"' "^\"'=1\\+1/a/" "^\"'@c/" "^\"'-d/" "^\"'\\+e/" '^"f=g/' &&
        tail -n 6 "$scratch/file.csv" | cmp - "$scratch/out"
}

a_file_goes_before_a_builtin_list() {
    cp "$layouts" "$scratch/sizes" && (cd "$scratch" && counts 14 --workloads sizes)
}

neighbours_come_and_go() {
    bench --suites busy --table --benchmark_filter=contiguous_1M &&
        prints one_thread '^idle/contiguous_1M( +[0-9.]+){3}' '^busy/contiguous_1M( +[0-9.]+){3}'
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

assembling_is_checked() {
    bench --suites assemble --table --benchmark_filter=_200K &&
        prints '^rows/pad_maps_200K ' '^scattered/put_600B_200K ' '^ragged/pack_tiles_200K '
}

compositions_are_checked() {
    bench --suites compose --table '--benchmark_filter=kv_put_128K|batch_96|table_i4_2M|small_pad' &&
        prints '^images/batch_96 ' && prints '^part/small_pad '
}

a_copy_in_place_is_checked() {
    bench --suites in_place --table --benchmark_filter=square_4096 &&
        prints '^swap/square_4096 .* peak extra memory [0-9]{1,3} KiB'
}

quantising_is_checked() {
    bench --suites quantise,packed --table '--benchmark_filter=f32_i4_outer|q4_1_f32' &&
        prints '^groups/f32_i4_outer ' '^blocks/q4_1_f32 '
}

conversion_is_checked() {
    bench --suites convert --table --benchmark_filter=normalise &&
        prints two_passes '^convert/normalise_u8( +[0-9.]+){3}'
}

# Its output is a workload file, whose rows the search and the copy suite both take.
the_search_prints_rows_to_time_again() {
    bench --suites search --count 4 --seed 12 &&
        prints '^# 2 copies, our time over loop: mean [0-9]' '^# 2 conversions, our time over two_calls' \
            '^seed12_3	.*	loop [0-9.]+, two_calls [0-9.]+, [a-z]' &&
        mv "$scratch/out" "$scratch/worst.tsv" && counts 4 --workloads "$scratch/worst.tsv"
}

rows_with_types_are_checked() {
    bench --workloads "$casts" --table && prints '^other/by_index( +[0-9.]+){3}' &&
        bench --workloads "$casts" --suites search --misalign 1 && prints '^# 5 conversions'
}

# Either verdict may come, and a shell must take both.
tuning_ends_with_a_verdict() {
    bench --tune=1 --workloads "$scratch/pair.tsv" && sh -e "$scratch/out" &&
        prints '^# [1-9][0-9]* trials on 1 rows in ' \
            '^(# Keep the present values\.|export RESTRIDE_TUNING=([a-z_]+=[0-9]+[KMG]?,?)*)$'
}

a_layout_is_timed() {
    bench --shape 40,60,3 --type u8 --permute 2,0,1 --to f32 &&
        prints '^layout/40x60x3( +[0-9.]+){7}' 'takes [0-9.]+ us, with the kernel [a-z]'
}

# means SIZES STRIDES OFFSET OPTION...: as NumPy has them, but for the dimension of an index.
means() {
    expected="$1	$2	$3"
    shift 3
    bench --print-workloads --shape 10,20,3 "$@" && prints "^10x20x3	4	$expected	"
}

# script(1) gives it a terminal.
a_terminal_shows_progress() {
    script -qec "'$program' --table --threads 1 --benchmark_min_time=0.0001 --workloads '$layouts'" \
        /dev/null >"$scratch/out" </dev/null && prints 'row 2 of 14: '
}

# Libtool's wrapper is a script, so the preload goes in through its execute mode.
wrong_result_fails() {
    "$builddir/libtool" --mode=execute env LD_PRELOAD="$wrong_copy" "$program" \
        --workloads "$layouts" --threads 1 "$@" >"$scratch/out" 2>&1
    [ $? -eq 1 ] && prints 'restride is wrong at byte 4799 ' dense
}

printf 'name\telem_bytes\tsizes\tsrc_strides\n\na\t4\t2,3\t1\n' >"$scratch/bad.tsv"
printf 'name\tgroup\telem_bytes\tsizes\tsrc_strides\n' >"$scratch/header"
printf '%s\tturned\t4\t64,64\t1,64\n' a b | cat "$scratch/header" - >"$scratch/pair.tsv"
head -n 2 "$scratch/pair.tsv" >"$scratch/single.tsv"

check "the workloads are built in" counts 53
for list in workloads:53 models:79 sizes:72 sweep:87 cliffs:122 slow:15; do
    check "the list ${list%:*} is chosen by name" counts "${list#*:}" --workloads "${list%:*}"
done
check "a file goes before a built-in list" a_file_goes_before_a_builtin_list
for suite in fresh:22 read:20 scale:5 quantise:12 packed:20 assemble:57 compose:17 in_place:10 busy:12; do
    check "the suite ${suite%:*} has its rows" counts "${suite#*:}" --suites "${suite%:*}"
done
check "means follow the file" means_follow_the_file
check "JSON has the counters" json_has_the_counters
check "CSV has every column, and no formula" csv_has_every_column_and_no_formula
check "the busy suite runs" neighbours_come_and_go
check "awkward buffers work" awkward_buffers_work
check "other suites run" other_suites_run
check "assembling is checked" assembling_is_checked
check "compositions are checked" compositions_are_checked
check "a copy in place is checked" a_copy_in_place_is_checked
check "quantising is checked" quantising_is_checked
check "a conversion is checked" conversion_is_checked
check "rows with types are checked" rows_with_types_are_checked
check "the search prints rows to time again" the_search_prints_rows_to_time_again
check "the search runs by itself" refuses "by itself" --suites copy,search
check "tuning ends with a verdict" tuning_ends_with_a_verdict
check "tuning needs rows to confirm on" refuses "two rows" --tune --workloads "$scratch/single.tsv"
check "a bad row is named" refuses "bad.tsv: line 3: src_strides" --workloads "$scratch/bad.tsv"
check "a missing file is named" refuses "cannot read $scratch/no" --workloads "$scratch/no"
check "an unknown suite is refused" refuses 'no suite "cpy"' --suites copy,cpy
check "an unknown instruction set is refused" refuses sse9 --isa sse9
check "0 threads are refused" refuses "from 1 to" --threads 0
check "an empty selection fails" refuses "Failed to match" --benchmark_filter=nothing

check "an unknown peer is refused" refuses 'no peer "egen"' --shape 8,8 --peers egen
if bench --shape 8,8 --peers=hptt; then
    skip "a missing peer is named" "HPTT is here"
else
    check "a missing peer is named" refuses "hptt needs HPTT=DIR" --shape 8,8 --peers=hptt
fi

check "one layout is timed" a_layout_is_timed
check "--permute" means 3,10,20 1,60,3 0 --permute 2,0,1
check "--flip goes before --permute" means 20,10,3 3,-60,-1 542 --permute 1,0,2 --flip 0,2
check "--slice with steps" means 3,10,3 180,6,1 60 --slice 1:9:3,::2
check "--slice from the end" means 4,7,1 60,-9,1 419 --slice -4:99,::-3,-1
check "--slice backwards" means 6,20,3 -60,3,1 480 --slice 8:2:-1,:
check "an empty slice is refused" refuses "nothing of dimension 1" --shape 4,4 --slice :,3:1
check "an index past the end is refused" refuses "--slice 4: " --shape 4,4 --slice 4
check "a step of 0 is refused" refuses START:STOP:STEP --shape 4,4 --slice ::0
check "a repeated dimension is refused" refuses "repeats dimension 1" --shape 4,4 --permute 1,1
check "a huge shape is refused" refuses "more than 64 GiB" --shape 99999999,99999999,99999999
check "an unknown type is refused" refuses 'not "f33"' --shape 4 --to f33
check "a view needs a shape" refuses "need --shape" --flip 0
if script --version 2>/dev/null | grep -q util-linux; then
    check "a terminal shows progress" a_terminal_shows_progress
else
    skip "a terminal shows progress" "it needs util-linux's script"
fi

wrong_copy=$builddir/tests/bench/.libs/wrong_copy.so
if [ ! -f "$wrong_copy" ] || grep -q '^CFLAGS.*sanitize' "$builddir/Makefile"; then
    skip "a wrong result fails the run" "it needs a shared library and no sanitizer"
else
    check "a wrong result fails the run" wrong_result_fails --benchmark_filter=/dense/
    check "a wrong result fails the search" wrong_result_fails --suites search
fi
finish
