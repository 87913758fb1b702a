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

# RESTRIDE_PEER(NAME, HEADER, CPPFLAGS, LIBS, [CONDITION])
# Sets PEER_NAME_CPPFLAGS and PEER_NAME_LIBS, and adds to PEER_MODULES if they work. The header is
# only looked for, since some take seconds to read.
AC_DEFUN([RESTRIDE_PEER], [
m4_pushdef([PREFIX], [PEER_]m4_toupper([$1]))
restride_found=no
AS_IF([echo " $restride_wanted " | grep " $1 " >/dev/null], [
  AC_MSG_CHECKING([for the peer $1])
  AS_IF([m4_default([$5], [:])], [
    PREFIX[]_CPPFLAGS="$3"
    PREFIX[]_LIBS="$4"
    RESTRIDE_CXX_LINKS([restride_found], [$]PREFIX[_CPPFLAGS], [$]PREFIX[_LIBS], [
@%:@if !__has_include(<$2>)
@%:@error
@%:@endif])])
  AC_MSG_RESULT([$restride_found])
  AS_IF([test $restride_found = yes],
        [PEER_MODULES="$PEER_MODULES restride-peer-$1.la" restride_built="${restride_built}$1 "],
        [test -n "$PEERS"], [AC_MSG_ERROR([PEERS has $1, which was not found])])])
AC_SUBST(PREFIX[_CPPFLAGS])
AC_SUBST(PREFIX[_LIBS])
m4_popdef([PREFIX])
])

# RESTRIDE_PEERS
# The other libraries that restride-bench can time.
AC_DEFUN([RESTRIDE_PEERS], [
AC_ARG_VAR([PEERS], [which peers of restride-bench to build, of eigen hptt libxsmm libyuv mlir
                     onednn opencv python; empty for none @<:@all that are found@:>@])
AC_ARG_VAR([HPTT], [a build of HPTT, with include and lib, for restride-bench])
AC_ARG_VAR([PYTHON], [the Python whose NumPy, PyTorch and JAX restride-bench times
                      @<:@NUMPY_PYTHON@:>@])
restride_peers="eigen hptt libxsmm libyuv mlir onednn opencv python"
restride_wanted=${PEERS-$restride_peers}
for restride_peer in $restride_wanted; do
  echo " $restride_peers " | grep -F " $restride_peer " >/dev/null ||
    AC_MSG_ERROR([PEERS has $restride_peer, which is none of: $restride_peers])
done
test "$restride_benchmark$enable_shared" = yesyes || restride_wanted=
PEER_MODULES= restride_built=

restride_headers_of() {
  $PKG_CONFIG --silence-errors --cflags-only-I "$[]1" | sed 's/-I/-isystem /g'
}
restride_ask_python() {
  "${PYTHON:-$NUMPY_PYTHON}" -c "import sys, sysconfig
print('$[]1'.format(**sysconfig.get_config_vars(), executable=sys.executable))" 2>&AS_MESSAGE_LOG_FD
}

dnl Eigen chooses its vectors when it is compiled.
AS_CASE([$host_cpu], [x86_64], [restride_vectors="-mavx2 -mfma -mf16c"], [restride_vectors=])
RESTRIDE_PEER([eigen], [unsupported/Eigen/CXX11/Tensor],
              [$(restride_headers_of eigen3) $restride_vectors], [-pthread])
RESTRIDE_PEER([hptt], [hptt.h], [-isystem $HPTT/include $OPENMP_CFLAGS],
              [-L$HPTT/lib -Wl,-rpath,$HPTT/lib -lhptt $OPENMP_CFLAGS], [test -n "$HPTT"])
RESTRIDE_PEER([libxsmm], [libxsmm.h], [], [-lxsmm -lxsmmnoblas -pthread $DLOPEN_LIBS])
RESTRIDE_PEER([libyuv], [libyuv.h], [], [-lyuv])
RESTRIDE_PEER([mlir], [dlfcn.h], [], [$DLOPEN_LIBS], [test -n "$MLIR_LIBDIR"])
RESTRIDE_PEER([onednn], [dnnl.hpp], [], [-ldnnl])
dnl Debian has opencv4.pc only with all of OpenCV.
RESTRIDE_PEER([opencv], [opencv2/imgproc.hpp],
              [$(restride_headers_of opencv4) -isystem /usr/include/opencv4],
              [$($PKG_CONFIG --silence-errors --libs-only-L opencv4) -lopencv_imgproc -lopencv_core])
RESTRIDE_PEER([python], [Python.h], [$(restride_ask_python '-isystem {INCLUDEPY}')],
              [$(restride_ask_python '-L{LIBDIR} -Wl,-rpath,{LIBDIR} -lpython{LDVERSION}') $DLOPEN_LIBS],
              [restride_python=$(restride_ask_python '{executable}')])
AM_CONDITIONAL([HAVE_PEER_PYTHON], [test $restride_found = yes])
AC_DEFINE_UNQUOTED([PEER_PYTHON], ["$restride_python"], [The Python that restride-bench embeds.])
AC_DEFINE_UNQUOTED([PEER_MLIR_RUNTIME], ["$MLIR_LIBDIR/libmlir_c_runner_utils.so"],
                   [The library with the stock memrefCopy.])
AC_SUBST([PEER_MODULES])
RESTRIDE_SUMMARY([its peers], [${restride_built:-none}])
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

RESTRIDE_PEERS

dnl Google Benchmark wants a unit from 1.8, and refuses one before.
PKG_CHECK_EXISTS([benchmark >= 1.8], [restride_time_unit=s], [restride_time_unit=])
AC_DEFINE_UNQUOTED([BENCH_MIN_TIME], ["0.05$restride_time_unit"],
                   [The default of restride-bench for --benchmark_min_time.])
])
