# It links to nothing, since mlir-opt has all of MLIR.
if HAVE_MLIR_PLUGIN
pkglib_LTLIBRARIES = src/mlir/passes/restride-passes.la
endif
src_mlir_passes_restride_passes_la_SOURCES = src/mlir/passes/UnifiedSource.cc
EXTRA_DIST += \
    src/mlir/passes/aliasing.h \
    src/mlir/passes/border.h \
    src/mlir/passes/forward.cc \
    src/mlir/passes/indexing.h \
    src/mlir/passes/lifetimes.h \
    src/mlir/passes/moves.h \
    src/mlir/passes/pack.cc \
    src/mlir/passes/passes.h \
    src/mlir/passes/plugin.cc \
    src/mlir/passes/report.cc \
    src/mlir/passes/route.cc \
    src/mlir/passes/take.h \
    src/mlir/passes/views.h
src_mlir_passes_restride_passes_la_CXXFLAGS = $(AM_CXXFLAGS) $(MLIR_CXXFLAGS)
src_mlir_passes_restride_passes_la_LDFLAGS = -module -avoid-version -shared
