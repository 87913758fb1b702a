BENCH_LISTS = workloads sizes sweep cliffs slow
BENCH_DATA_FILES = $(BENCH_LISTS:%=bench/data/%.tsv)
EXTRA_DIST += $(BENCH_DATA_FILES) bench/chart.py bench/make_cliffs.py bench/peers.py \
	bench/python_package.py \
	bench/python_peers/__init__.py \
	bench/python_peers/jobs.py \
	bench/python_peers/results.py \
	bench/python_peers/timing.py \
	bench/python_peers/with_jax.py \
	bench/python_peers/with_numpy.py \
	bench/python_peers/with_restride.py \
	bench/python_peers/with_torch.py

if HAVE_BENCHMARK
bin_PROGRAMS += bench/restride-bench
workloadsdir = $(pkgdatadir)
workloads_DATA = $(BENCH_DATA_FILES)

bench_restride_bench_SOURCES = \
	bench/assembly.c bench/assembly.h \
	bench/buffers.c bench/buffers.h \
	bench/builtin.h \
	bench/cast.h \
	bench/common.c bench/common.h \
	bench/contest.c bench/contest.h \
	bench/elements.h \
	bench/harness.cc bench/harness.h \
	bench/job.c bench/job.h \
	bench/limit.c bench/limit.h \
	bench/lists.c bench/lists.h \
	bench/main.c \
	bench/nest.c bench/nest.h \
	bench/peers/peers.c bench/peers/peers.h \
	bench/peers/shapes.c bench/peers/shapes.h \
	bench/planning.c bench/planning.h \
	bench/random.h \
	bench/reading.c bench/reading.h \
	bench/reference.c bench/reference.h \
	bench/reference_convert.c \
	bench/report.c bench/report.h \
	bench/search/layouts.c bench/search/layouts.h \
	bench/search/rivals.c bench/search/rivals.h \
	bench/search/search.c bench/search/search.h \
	bench/settings.c bench/settings.h \
	bench/suites/assemble.c \
	bench/suites/busy.c \
	bench/suites/convert.c \
	bench/suites/copy.c \
	bench/suites/fresh.c \
	bench/suites/in_place.c \
	bench/suites/quantise.c \
	bench/suites/read.c \
	bench/suites/scale.c \
	bench/suites/suite.h \
	bench/tune/descent.c bench/tune/descent.h \
	bench/tune/race.c bench/tune/race.h \
	bench/tune/tune.c bench/tune/tune.h \
	bench/values.c bench/values.h \
	bench/workloads.c bench/workloads.h
nodist_bench_restride_bench_SOURCES = bench/builtin.c
bench_restride_bench_CXXFLAGS = $(AM_CXXFLAGS) $(BENCHMARK_CFLAGS) $(HPTT_CXXFLAGS) $(OPENMP_CFLAGS)
bench_restride_bench_LDADD = librestride.la $(BENCHMARK_LIBS) $(ICONV_LIBS) -lm

if HAVE_EIGEN
# Its own library, so that its flags go nowhere else. It links after our objects, whose copies of
# shared inline functions win and run on any CPU.
noinst_LTLIBRARIES += bench/libeigen.la
bench_libeigen_la_SOURCES = bench/peers/eigen.cc
bench_libeigen_la_CXXFLAGS = $(AM_CXXFLAGS) $(EIGEN_CXXFLAGS) $(AVX2_CFLAGS) -DNDEBUG
bench_libeigen_la_LIBTOOLFLAGS = --tag=disable-shared
bench_restride_bench_LDADD += bench/libeigen.la
endif
if HAVE_HPTT
bench_restride_bench_SOURCES += bench/peers/hptt.cc
bench_restride_bench_LDADD += $(HPTT_LIBS)
endif
if HAVE_ONEDNN
bench_restride_bench_SOURCES += bench/peers/onednn.cc
bench_restride_bench_LDADD += -ldnnl
endif
if HAVE_STOCK_MLIR
bench_restride_bench_SOURCES += bench/peers/mlir.c
bench_restride_bench_LDADD += librestride-mlir.la $(DLOPEN_LIBS)
endif
# For the default tuning. It comes last, so that all that is timed is still librestride's.
bench_restride_bench_LDADD += libinternal.la
endif

CLEANFILES += bench/builtin.c
bench/builtin.c: $(BENCH_DATA_FILES)
	$(AM_V_GEN)$(MKDIR_P) bench && { \
	  echo '#include "bench/builtin.h"'; \
	  for list in $(BENCH_LISTS); do \
	    echo "static const unsigned char $$list[] = {"; \
	    od -An -v -tu1 $(srcdir)/bench/data/$$list.tsv | sed 's/[0-9][0-9]*/&,/g'; \
	    echo '};'; \
	  done; \
	  echo 'const struct builtin_list builtin_lists[] = {'; \
	  for list in $(BENCH_LISTS); do echo "{\"$$list\", $$list, sizeof $$list},"; done; \
	  echo '{NULL, NULL, 0}};'; \
	} >$@.tmp && mv $@.tmp $@

include tests/bench/local.mk
