BENCH_LISTS = workloads models sizes sweep cliffs slow
BENCH_DATA_FILES = $(BENCH_LISTS:%=bench/data/%.tsv)
# restride-bench carries these, and compiles a peer when it is first asked for.
PEER_FILES = \
	bench/assembly.h \
	bench/peers/eigen.cc \
	bench/peers/hptt.cc \
	bench/peers/libxsmm.cc \
	bench/peers/libyuv.cc \
	bench/peers/mlir.cc \
	bench/peers/modules.mk \
	bench/peers/onednn.cc \
	bench/peers/opencv.cc \
	bench/peers/peer.h \
	bench/peers/pictures.hh \
	bench/peers/python.cc \
	bench/peers/python_peers/__init__.py \
	bench/peers/python_peers/jobs.py \
	bench/peers/python_peers/with_jax.py \
	bench/peers/python_peers/with_numpy.py \
	bench/peers/python_peers/with_torch.py \
	bench/peers/shapes.hh \
	include/restride/mlir.h \
	include/restride/operation.h \
	include/restride/restride.h
EXTRA_DIST += $(BENCH_DATA_FILES) $(PEER_FILES) bench/embed.sh bench/python_package.py

if HAVE_BENCHMARK
bin_PROGRAMS += bench/restride-bench
workloadsdir = $(pkgdatadir)
workloads_DATA = $(BENCH_DATA_FILES)
dist_pkgdata_SCRIPTS = bench/chart.py
dist_man_MANS += bench/restride-bench.1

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
	bench/layout.c bench/layout.h \
	bench/limit.c bench/limit.h \
	bench/lists.c bench/lists.h \
	bench/main.c \
	bench/nest.c bench/nest.h \
	bench/peers/modules.c bench/peers/modules.h \
	bench/peers/peers.c bench/peers/peers.h \
	bench/planning.c bench/planning.h \
	bench/random.h \
	bench/reading.c bench/reading.h \
	bench/reference.c bench/reference.h \
	bench/reference_convert.c \
	bench/report.c bench/report.h \
	bench/rivals.c bench/rivals.h \
	bench/search/layouts.c bench/search/layouts.h \
	bench/search/search.c bench/search/search.h \
	bench/settings.c bench/settings.h \
	bench/suites/assemble.c \
	bench/suites/busy.c \
	bench/suites/compose.c \
	bench/suites/convert.c \
	bench/suites/copy.c \
	bench/suites/fresh.c \
	bench/suites/in_place.c \
	bench/suites/packed.c \
	bench/suites/quantise.c \
	bench/suites/read.c \
	bench/suites/scale.c \
	bench/suites/suite.h \
	bench/tune/descent.c bench/tune/descent.h \
	bench/tune/race.c bench/tune/race.h \
	bench/tune/tune.c bench/tune/tune.h \
	bench/values.c bench/values.h \
	bench/workloads.c bench/workloads.h
nodist_bench_restride_bench_SOURCES = bench/builtin.c bench/peer_sources.c
bench_restride_bench_CXXFLAGS = $(AM_CXXFLAGS) $(BENCHMARK_CFLAGS) $(OPENMP_CFLAGS)
# libinternal.la has the default tuning. It comes last, so that all that is timed is librestride's.
bench_restride_bench_LDADD = librestride.la librestride-mlir.la libinternal.la \
	$(BENCHMARK_LIBS) $(ICONV_LIBS) $(DLOPEN_LIBS) -lm
endif

EMBED = $(AM_V_GEN)$(MKDIR_P) bench && $(SHELL) $(srcdir)/bench/embed.sh
CLEANFILES += bench/builtin.c bench/peer_sources.c
bench/builtin.c: bench/embed.sh $(BENCH_DATA_FILES)
	$(EMBED) builtin_lists $(srcdir)/bench/data .tsv $(BENCH_LISTS) >$@.tmp && mv $@.tmp $@
bench/peer_sources.c: bench/embed.sh $(PEER_FILES)
	$(EMBED) peer_sources $(srcdir) '' $(PEER_FILES) >$@.tmp && mv $@.tmp $@

include tests/bench/local.mk
