# RESTRIDE_CXX_LINKS(VARIABLE, CXXFLAGS, LIBS, PROLOGUE, STATEMENTS)
# Sets VARIABLE to yes or no. pkg-config alone would not notice a missing C++ compiler.
AC_DEFUN([RESTRIDE_CXX_LINKS], [
restride_saved_cxxflags=$CXXFLAGS
restride_saved_libs=$LIBS
CXXFLAGS="$CXXFLAGS $2"
LIBS="$3 $LIBS"
AC_LANG_PUSH([C++])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[$4]], [[$5]])], [$1=yes], [$1=no])
AC_LANG_POP([C++])
CXXFLAGS=$restride_saved_cxxflags
LIBS=$restride_saved_libs
])

# RESTRIDE_BENCHMARK
# Google Benchmark and the optional peers. The library builds and installs without them.
AC_DEFUN([RESTRIDE_BENCHMARK], [
AC_ARG_ENABLE([benchmark], [AS_HELP_STRING([--disable-benchmark], [do not build restride-bench])])
restride_benchmark=no
AS_IF([test "x$enable_benchmark" != xno], [
  PKG_CHECK_MODULES([BENCHMARK], [benchmark >= 1.7], [
    RESTRIDE_CXX_LINKS([restride_benchmark], [$BENCHMARK_CFLAGS], [$BENCHMARK_LIBS],
                       [#include <benchmark/benchmark.h>], [benchmark::Shutdown();])], [:])
  AS_IF([test "$restride_benchmark" = no], [
    restride_benchmark="no (install a C++ compiler and Google Benchmark: libbenchmark-dev on Debian)"
    AS_IF([test "x$enable_benchmark" = xyes], [AC_MSG_ERROR([restride-bench: $restride_benchmark])])])])
AM_CONDITIONAL([HAVE_BENCHMARK], [test "$restride_benchmark" = yes])
RESTRIDE_SUMMARY([restride-bench], [$restride_benchmark])

dnl Google Benchmark wants a unit from 1.8, and refuses one before.
PKG_CHECK_EXISTS([benchmark >= 1.8], [restride_time_unit=s], [restride_time_unit=])
AC_DEFINE_UNQUOTED([BENCH_MIN_TIME], ["0.06$restride_time_unit"],
                   [The default of restride-bench for --benchmark_min_time.])
])
