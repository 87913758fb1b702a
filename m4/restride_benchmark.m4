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

# RESTRIDE_PEER(NAME, LABEL, COMMANDS)
# COMMANDS set restride_found to yes or no. HAVE_NAME is both a macro and an Automake conditional.
AC_DEFUN([RESTRIDE_PEER], [
restride_found=no
AS_IF([test "$restride_benchmark" = yes && test "x$with_peers" != xno], [
  AC_MSG_CHECKING([for $2])
  $3
  AC_MSG_RESULT([$restride_found])])
AS_IF([test "$restride_found" = yes], [
  AC_DEFINE([HAVE_$1], [1], [Define to compare with $2 in restride-bench.])
  restride_peers="${restride_peers:+$restride_peers, }$2"])
AM_CONDITIONAL([HAVE_$1], [test "$restride_found" = yes])
])

# RESTRIDE_PEERS
# The libraries that restride-bench compares with.
AC_DEFUN([RESTRIDE_PEERS], [
AC_ARG_WITH([peers], [AS_HELP_STRING([--without-peers],
            [build restride-bench without Eigen, oneDNN, HPTT and MLIR])])
AC_ARG_WITH([hptt], [AS_HELP_STRING([--with-hptt=DIR],
            [compare with the build of HPTT in DIR/include and DIR/lib])], [], [with_hptt=no])

RESTRIDE_PEER([EIGEN], [Eigen], [
  PKG_CHECK_EXISTS([eigen3 >= 3.4], [
    restride_found=yes
    EIGEN_CXXFLAGS=`$PKG_CONFIG --cflags eigen3 | sed 's/^-I/-isystem /'`])])
AC_SUBST([EIGEN_CXXFLAGS])

dnl With another threading runtime we could not give it our thread count.
RESTRIDE_PEER([ONEDNN], [oneDNN], [
  RESTRIDE_CXX_LINKS([restride_found], [], [-ldnnl], [#include <dnnl.h>],
    [static_assert(DNNL_VERSION_MAJOR >= 2 && DNNL_CPU_RUNTIME == DNNL_RUNTIME_OMP, "");
     dnnl_version();])
  test -n "$OPENMP_CFLAGS" || restride_found=no])

RESTRIDE_PEER([HPTT], [HPTT], [
  AS_IF([test "x$with_hptt" != xno], [
    HPTT_CXXFLAGS="-isystem $with_hptt/include"
    RESTRIDE_CXX_LINKS([restride_found], [$HPTT_CXXFLAGS $OPENMP_CFLAGS], [-L$with_hptt/lib -lhptt],
      [#include <hptt.h>], [sTensorTranspose(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);])
    HPTT_LIBS="-L$with_hptt/lib -R$with_hptt/lib -lhptt"
    AS_IF([test "$restride_found" = no],
          [AC_MSG_ERROR([cannot link HPTT from $with_hptt/include and $with_hptt/lib])])])])
AC_SUBST([HPTT_CXXFLAGS])
AC_SUBST([HPTT_LIBS])

RESTRIDE_PEER([STOCK_MLIR], [MLIR], [
  AS_IF([test -n "$MLIR_LIBDIR"], [
    AC_DEFINE_UNQUOTED([STOCK_MLIR_RUNTIME], ["$MLIR_LIBDIR/libmlir_c_runner_utils.so"],
                       [The library that has MLIR's own memrefCopy.])
    for DLOPEN_LIBS in "" -ldl; do
      RESTRIDE_CXX_LINKS([restride_found], [], [$DLOPEN_LIBS], [#include <dlfcn.h>], [dlopen(0, 0);])
      test "$restride_found" = yes && break
    done])])
AC_SUBST([DLOPEN_LIBS])

RESTRIDE_SUMMARY([benchmark peers], [${restride_peers:-none}])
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
  ], [
    RESTRIDE_CXX_LINKS_C([restride_found])
    test "$restride_found" = yes ||
      restride_benchmark="no (set CXX and CXXFLAGS to match CC and CFLAGS)"])
  AS_IF([test "x$enable_benchmark" = xyes && test "$restride_benchmark" != yes],
        [AC_MSG_ERROR([restride-bench: $restride_benchmark])])])
AM_CONDITIONAL([HAVE_BENCHMARK], [test "$restride_benchmark" = yes])
RESTRIDE_SUMMARY([restride-bench], [$restride_benchmark])
RESTRIDE_PEERS

dnl For the reader of workload files. macOS keeps iconv() out of its C library.
restride_saved_libs=$LIBS
AC_SEARCH_LIBS([iconv_open], [iconv])
AS_CASE([$ac_cv_search_iconv_open], [-l*], [ICONV_LIBS=$ac_cv_search_iconv_open])
LIBS=$restride_saved_libs
AC_SUBST([ICONV_LIBS])

dnl Google Benchmark wants a unit from 1.8, and refuses one before.
PKG_CHECK_EXISTS([benchmark >= 1.8], [restride_time_unit=s], [restride_time_unit=])
AC_DEFINE_UNQUOTED([BENCH_MIN_TIME], ["0.05$restride_time_unit"],
                   [The default of restride-bench for --benchmark_min_time.])
])
