# RESTRIDE_MLIR_TOOLS
# The real MLIR tools, which only tests and benchmarks use.
AC_DEFUN([RESTRIDE_MLIR_TOOLS], [
])
