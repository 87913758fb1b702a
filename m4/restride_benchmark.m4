# RESTRIDE_BENCHMARK
# Google Benchmark and the optional peers.
AC_DEFUN([RESTRIDE_BENCHMARK], [
])
