if HAVE_CMOCKA
check_PROGRAMS += tests/bench/workloads tests/bench/copies
TESTS += tests/bench/workloads tests/bench/copies

tests_bench_workloads_SOURCES = tests/bench/workloads.c bench/common.c bench/workloads.c
nodist_tests_bench_workloads_SOURCES = bench/builtin.c
tests_bench_workloads_LDADD = $(TEST_LIBS) $(ICONV_LIBS)

tests_bench_copies_SOURCES = tests/bench/copies.c bench/limit.c bench/reference.c
tests_bench_copies_LDADD = $(TEST_LIBS)
endif

if HAVE_BENCHMARK
TESTS += tests/bench/command.sh
# -rpath makes Libtool build a shared library that is never installed.
check_LTLIBRARIES += tests/bench/wrong_copy.la
tests_bench_wrong_copy_la_SOURCES = tests/bench/wrong_copy.c
tests_bench_wrong_copy_la_LDFLAGS = -module -avoid-version -rpath /nowhere
endif

TESTS += tests/bench/chart.sh
EXTRA_DIST += tests/bench/chart.sh tests/bench/command.sh tests/bench/layouts.tsv
