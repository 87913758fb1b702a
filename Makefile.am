ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)
AM_CFLAGS = $(BASE_CFLAGS) $(OPENMP_CFLAGS)
AM_CXXFLAGS = $(BASE_CXXFLAGS)

# Each file is compiled once. The installed archives get the position-independent objects, so they
# can also go into a user's shared library.
AM_LIBTOOLFLAGS = --tag=disable-static
librestride_la_LIBTOOLFLAGS =
librestride_mlir_la_LIBTOOLFLAGS =

bin_PROGRAMS =
dist_man_MANS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
check_LTLIBRARIES =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = autogen.sh quickstart tools
AM_TESTS_ENVIRONMENT =

pkginclude_HEADERS = include/restride/restride.h include/restride/operation.h include/restride/dlpack.h

# The whole library, with its internal names still visible to the tests and the command.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES =
libinternal_la_LIBADD =

lib_LTLIBRARIES = librestride.la
librestride_la_SOURCES =
librestride_la_LIBADD = libinternal.la
librestride_la_LDFLAGS = -no-undefined -version-info $(RESTRIDE_LIBTOOL_VERSION) $(RESIDENT_LDFLAGS)

# Configure checks these too, but `make CFLAGS=...` goes round it.
BUILT_SOURCES += float-flags
.PHONY: float-flags
float-flags:
	@$(SHELL) $(srcdir)/tools/check-float-flags.sh $(CC) $(CPPFLAGS) $(CFLAGS)

# With SOURCE_DATE_EPOCH and GNU tar, the same sources give the same tarball.
export TAR_OPTIONS = \
    $(SOURCE_DATE_EPOCH:%=--mtime=@% --sort=name --owner=0 --group=0 --numeric-owner --mode=go=rX)
# Automake would distribute it only from a build that installs it.
EXTRA_DIST += bench/restride-bench.1
dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

include src/base/local.mk
include src/layout/local.mk
include src/memory/local.mk
include src/problem/local.mk
include src/schedule/local.mk
include src/loops/local.mk
include src/plan/local.mk
include src/in_place/local.mk
include src/packed/local.mk
include src/solve/local.mk
include src/trace/local.mk
include src/run/local.mk
include src/convert/local.mk
include src/api/local.mk
include src/mlir/local.mk
include src/package/local.mk
include kernels/local.mk
include python/local.mk
include examples/local.mk
include bench/local.mk
include tests/local.mk
include docs/local.mk
