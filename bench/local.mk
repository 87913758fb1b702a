BENCH_DATA_FILES = bench/data/workloads.tsv bench/data/sweep.tsv bench/data/cliffs.tsv
EXTRA_DIST += $(BENCH_DATA_FILES) bench/make_cliffs.py

if HAVE_BENCHMARK
bin_PROGRAMS += bench/restride-bench
workloadsdir = $(pkgdatadir)
workloads_DATA = $(BENCH_DATA_FILES)

bench_restride_bench_SOURCES = \
	bench/buffers.c bench/buffers.h \
	bench/common.c bench/common.h \
	bench/contest.c bench/contest.h \
	bench/harness.cc bench/harness.h \
	bench/job.c bench/job.h \
	bench/limit.c bench/limit.h \
	bench/main.c \
	bench/reference.c bench/reference.h \
	bench/report.c bench/report.h \
	bench/settings.c bench/settings.h \
	bench/suites/copy.c \
	bench/suites/suite.h \
	bench/workloads.c bench/workloads.h
nodist_bench_restride_bench_SOURCES = bench/builtin_workloads.c
bench_restride_bench_CXXFLAGS = $(BENCHMARK_CFLAGS) $(OPENMP_CFLAGS)
bench_restride_bench_LDADD = librestride.la $(BENCHMARK_LIBS) -lm
endif

CLEANFILES += bench/builtin_workloads.c
bench/builtin_workloads.c: bench/data/workloads.tsv
	$(AM_V_GEN)$(MKDIR_P) bench && { \
	  echo '#include "bench/workloads.h"'; \
	  echo 'const unsigned char builtin_workloads[] = {'; \
	  od -An -v -tu1 $(srcdir)/bench/data/workloads.tsv | sed 's/[0-9][0-9]*/&,/g'; \
	  echo '};'; \
	  echo 'const size_t builtin_workloads_size = sizeof builtin_workloads;'; \
	} >$@.tmp && mv $@.tmp $@
