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

# RESTRIDE_CXX_LINKS_C(VARIABLE)
# Sets VARIABLE to yes or no. It is no where the two compilers need different runtimes, as GCC and
# Clang do for OpenMP, or where only CFLAGS asks for a sanitizer.
AC_DEFUN([RESTRIDE_CXX_LINKS_C], [
AC_MSG_CHECKING([whether $CXX links what $CC compiles])
restride_saved_cflags=$CFLAGS
CFLAGS="$CFLAGS $OPENMP_CFLAGS"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[void probe(int *value);
                                    void probe(int *value) {
                                    #ifdef _OPENMP
                                    #pragma omp parallel
                                    #endif
                                    ++*value; }]])],
                  [cp conftest.$ac_objext conftest_c.$ac_objext])
CFLAGS=$restride_saved_cflags
RESTRIDE_CXX_LINKS([$1], [$OPENMP_CFLAGS], [conftest_c.$ac_objext],
                   [extern "C" void probe(int *);], [probe(0);])
rm -f conftest_c.$ac_objext
AC_MSG_RESULT([$$1])
])

# RESTRIDE_LIBS_FOR(VARIABLE, FUNCTION, LIBRARY)
# Sets VARIABLE to -lLIBRARY if the C library lacks the function.
AC_DEFUN([RESTRIDE_LIBS_FOR], [
restride_saved_libs=$LIBS
AC_SEARCH_LIBS([$2], [$3])
AS_CASE([$ac_cv_search_$2], [-l*], [$1=$ac_cv_search_$2])
LIBS=$restride_saved_libs
AC_SUBST([$1])
])

# RESTRIDE_BENCHMARK
# The library builds and installs without Google Benchmark.
AC_DEFUN([RESTRIDE_BENCHMARK], [
AC_ARG_ENABLE([benchmark], [AS_HELP_STRING([--disable-benchmark], [do not build restride-bench])])
restride_benchmark=no
AS_IF([test "x$enable_benchmark" != xno], [
  PKG_CHECK_MODULES([BENCHMARK], [benchmark >= 1.7], [
    RESTRIDE_CXX_LINKS([restride_benchmark], [$BENCHMARK_CFLAGS], [$BENCHMARK_LIBS],
                       [#include <benchmark/benchmark.h>], [benchmark::Shutdown();])], [:])
  AS_IF([test "$restride_benchmark" = no], [
    restride_benchmark="no (install a C++ compiler and Google Benchmark: libbenchmark-dev on Debian)"
  ], [
    RESTRIDE_CXX_LINKS_C([restride_found])
    test "$restride_found" = yes ||
      restride_benchmark="no (set CXX and CXXFLAGS to match CC and CFLAGS)"])
  AS_IF([test "x$enable_benchmark" = xyes && test "$restride_benchmark" != yes],
        [AC_MSG_ERROR([restride-bench: $restride_benchmark])])])
AM_CONDITIONAL([HAVE_BENCHMARK], [test "$restride_benchmark" = yes])
RESTRIDE_SUMMARY([restride-bench], [$restride_benchmark])
RESTRIDE_LIBS_FOR([ICONV_LIBS], [iconv_open], [iconv])
RESTRIDE_LIBS_FOR([DLOPEN_LIBS], [dlopen], [dl])

dnl restride-bench finds its peers when it runs. These two options are from release 1.0.
AC_ARG_WITH([peers], [AS_HELP_STRING([--without-peers], [has no effect])])
AC_ARG_WITH([hptt], [AS_HELP_STRING([--with-hptt=DIR], [the default of HPTT for restride-bench])],
            [AC_DEFINE_UNQUOTED([DEFAULT_HPTT], ["$withval"], [Where restride-bench looks for HPTT.])])

dnl Google Benchmark wants a unit from 1.8, and refuses one before.
PKG_CHECK_EXISTS([benchmark >= 1.8], [restride_time_unit=s], [restride_time_unit=])
AC_DEFINE_UNQUOTED([BENCH_MIN_TIME], ["0.05$restride_time_unit"],
                   [The default of restride-bench for --benchmark_min_time.])
])
