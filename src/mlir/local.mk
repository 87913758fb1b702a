# A client of librestride's public interface, so that a program has one block cache and one last
# error. It finds that library beside itself, since mlir-runner and LD_PRELOAD load it by path.
lib_LTLIBRARIES += librestride-mlir.la
librestride_mlir_la_SOURCES = \
    src/mlir/abi.h \
    src/mlir/descriptor.c \
    src/mlir/elements.def \
    src/mlir/entry_points.c \
    src/mlir/hooks.c \
    src/mlir/memref_copy.c \
    src/mlir/take.c \
    src/mlir/take.h
librestride_mlir_la_LIBADD = librestride.la
librestride_mlir_la_LDFLAGS = \
    -no-undefined -version-info $(RESTRIDE_LIBTOOL_VERSION) $(RESIDENT_LDFLAGS) $(ORIGIN_LDFLAGS)

pkginclude_HEADERS += include/restride/mlir.h

pkgdata_DATA = src/mlir/restride.mlir
EXTRA_DIST += src/mlir/declarations.awk
CLEANFILES += src/mlir/restride.mlir
src/mlir/restride.mlir: src/mlir/declarations.awk src/mlir/elements.def
	$(AM_V_GEN)$(MKDIR_P) src/mlir && \
	  $(AWK) -f $(srcdir)/src/mlir/declarations.awk $(srcdir)/src/mlir/elements.def >$@.tmp && \
	  mv $@.tmp $@

include src/mlir/passes/local.mk
include src/types/local.mk
include src/cli/local.mk
