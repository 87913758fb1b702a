if HAVE_CMOCKA
bench_tests = \
    tests/bench/copies tests/bench/decisions tests/bench/descent tests/bench/search \
    tests/bench/workloads
check_PROGRAMS += $(bench_tests)
TESTS += $(bench_tests)

tests_bench_workloads_SOURCES = tests/bench/workloads.c bench/common.c bench/workloads.c
nodist_tests_bench_workloads_SOURCES = bench/builtin.c
tests_bench_workloads_LDADD = $(TEST_LIBS) $(ICONV_LIBS)

tests_bench_copies_SOURCES = \
    tests/bench/copies.c bench/common.c bench/limit.c bench/nest.c bench/reference.c \
    bench/reference_convert.c bench/workloads.c
tests_bench_copies_LDADD = $(TEST_LIBS) $(ICONV_LIBS) -lm

tests_bench_decisions_SOURCES = tests/bench/decisions.c bench/common.c bench/workloads.c
nodist_tests_bench_decisions_SOURCES = bench/builtin.c
tests_bench_decisions_LDADD = $(TEST_LIBS) $(ICONV_LIBS)

tests_bench_descent_SOURCES = tests/bench/descent.c bench/tune/descent.c
tests_bench_descent_LDADD = $(TEST_LIBS) -lm

tests_bench_search_SOURCES = \
    tests/bench/search.c bench/common.c bench/search/layouts.c bench/workloads.c
tests_bench_search_LDADD = $(TEST_LIBS) $(ICONV_LIBS)
endif

if HAVE_BENCHMARK
TESTS += tests/bench/command.sh
# -rpath makes Libtool build a shared library that is never installed.
check_LTLIBRARIES += tests/bench/wrong_copy.la
tests_bench_wrong_copy_la_SOURCES = tests/bench/wrong_copy.c
tests_bench_wrong_copy_la_LDFLAGS = -module -avoid-version -rpath /nowhere
endif

TESTS += tests/bench/chart.sh
EXTRA_DIST += tests/bench/casts.tsv tests/bench/chart.sh tests/bench/command.sh \
    tests/bench/layouts.tsv tests/bench/peers.sh tests/data/decisions
