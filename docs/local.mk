# The manual keeps its directory, so that the links from the README hold.
dist_doc_DATA = NEWS README.md
manualdir = $(docdir)/docs
dist_manual_DATA = \
    docs/api.md \
    docs/architecture.md \
    docs/assembling.md \
    docs/benchmark.md \
    docs/composing.md \
    docs/contributing.md \
    docs/conversion.md \
    docs/dlpack.md \
    docs/installing.md \
    docs/kernels.md \
    docs/limits.md \
    docs/memory.md \
    docs/memref-types.md \
    docs/mlir-passes.md \
    docs/mlir.md \
    docs/performance.md \
    docs/performance.svg \
    docs/python.md \
    docs/quantisation.md \
    docs/threads.md \
    docs/tuning.md
