# The manual keeps its directory, so that the links from the README hold.
dist_doc_DATA = NEWS README.md
manualdir = $(docdir)/docs
dist_manual_DATA = \
    docs/api.md \
    docs/architecture.md \
    docs/assembling.md \
    docs/benchmark.md \
    docs/contributing.md \
    docs/conversion.md \
    docs/installing.md \
    docs/interop.md \
    docs/kernels.md \
    docs/limits.md \
    docs/mlir.md \
    docs/performance.md \
    docs/performance.svg \
    docs/python.md
