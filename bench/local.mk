BENCH_LISTS = workloads models sizes sweep cliffs slow
BENCH_DATA_FILES = $(BENCH_LISTS:%=bench/data/%.tsv)
EXTRA_DIST += $(BENCH_DATA_FILES) bench/embed.sh bench/jobs.py bench/python_package.py

if HAVE_BENCHMARK
bin_PROGRAMS += bench/restride-bench
workloadsdir = $(pkgdatadir)
workloads_DATA = $(BENCH_DATA_FILES)
dist_pkgdata_SCRIPTS = bench/chart.py
dist_man_MANS += bench/restride-bench.1

bench_restride_bench_SOURCES = \
	bench/buffers.c bench/buffers.h \
	bench/common.c bench/common.h \
	bench/contest.c bench/contest.h \
	bench/harness.cc bench/harness.h \
	bench/job.c bench/job.h bench/limit.c bench/rivals.c \
	bench/main.c bench/report.c bench/settings.c bench/settings.h \
	bench/nest.c bench/nest.h \
	bench/peers/peer.h bench/peers/peers.c \
	bench/recipe.c bench/recipe.h bench/recipe_job.c \
	bench/reference.c bench/reference.h bench/reference_convert.c bench/elements.h \
	bench/search/layouts.c bench/search/layouts.h bench/search/search.c \
	bench/suites/busy.c bench/suites/copy.c bench/suites/formats.c bench/suites/fresh.c \
	bench/suites/operations.c bench/suites/suite.h \
	bench/tune/descent.c bench/tune/descent.h bench/tune/tune.c \
	bench/workloads.c bench/workloads.h bench/lists.c
nodist_bench_restride_bench_SOURCES = bench/builtin.c
bench_restride_bench_CXXFLAGS = $(AM_CXXFLAGS) $(BENCHMARK_CFLAGS) $(OPENMP_CFLAGS)
# The peers call back into it.
bench_restride_bench_LDFLAGS = -export-dynamic
# libinternal.la has the default tuning. It comes last, so that all that is timed is librestride's.
bench_restride_bench_LDADD = librestride.la librestride-mlir.la libinternal.la \
	$(BENCHMARK_LIBS) $(ICONV_LIBS) $(DLOPEN_LIBS) -lm
endif

CLEANFILES += bench/builtin.c
bench/builtin.c: bench/embed.sh $(BENCH_DATA_FILES) Makefile
	$(AM_V_GEN)$(MKDIR_P) bench && $(SHELL) $(srcdir)/bench/embed.sh '$(peersdir)' \
	    $(BENCH_DATA_FILES:%=$(srcdir)/%) >$@.tmp && mv $@.tmp $@

include bench/peers/local.mk
include tests/bench/local.mk
