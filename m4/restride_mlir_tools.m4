# RESTRIDE_MLIR_TOOLS
# The real MLIR tools, which only the passes, the tests and `make bench-mlir` use.
# MLIR_BINDIR and MLIR_LIBDIR are empty without them.
AC_DEFUN([RESTRIDE_MLIR_TOOLS], [
AC_ARG_VAR([LLVM_CONFIG], [llvm-config of an LLVM 22 with MLIR, for the passes and the tests])
AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-22 llvm-config])
restride_mlir="no (install mlir-22-tools, libmlir-22-dev and llvm-22 on Debian)"
AS_IF([test "$cross_compiling" = yes], [restride_mlir="no (cross-compiling)"],
      [test -n "$LLVM_CONFIG" && "$LLVM_CONFIG" --version 2>/dev/null | grep '^22\.' >/dev/null], [
    restride_bindir=`"$LLVM_CONFIG" --bindir`
    restride_libdir=`"$LLVM_CONFIG" --libdir`
    restride_has_llvm=yes restride_found=yes
    for restride_tool in mlir-opt mlir-runner mlir-translate opt llc; do
        test -x "$restride_bindir/$restride_tool" || restride_found=no
    done
    AS_IF([test $restride_found = yes && test -f "$restride_libdir/libmlir_c_runner_utils.so"],
          [restride_mlir=yes MLIR_BINDIR=$restride_bindir MLIR_LIBDIR=$restride_libdir])
])
AC_SUBST([MLIR_BINDIR])
AC_SUBST([MLIR_LIBDIR])
AC_SUBST([cross_compiling])
RESTRIDE_SUMMARY([tests with MLIR], [$restride_mlir])
RESTRIDE_MLIR_PLUGIN
])

# RESTRIDE_MLIR_PLUGIN
# The passes for mlir-opt. MLIR_PLUGIN is where they are installed, and empty if they are not built.
AC_DEFUN([RESTRIDE_MLIR_PLUGIN], [
AC_ARG_ENABLE([mlir-plugin],
              [AS_HELP_STRING([--disable-mlir-plugin], [do not build the passes for mlir-opt])])
restride_plugin=no
AS_IF([test "x$enable_mlir_plugin" = xno], [],
      [test "$enable_shared" != yes], [restride_plugin="no (needs shared libraries)"],
      [test "$restride_has_llvm" = yes], [
  AC_MSG_CHECKING([for the headers of MLIR and LLVM])
  MLIR_CXXFLAGS=`"$LLVM_CONFIG" --cxxflags | sed 's/^-I/-isystem /; s/ -D_GNU_SOURCE / /'`
  test `"$LLVM_CONFIG" --assertion-mode` = ON || MLIR_CXXFLAGS="$MLIR_CXXFLAGS -DNDEBUG"
  restride_saved_cxxflags=$CXXFLAGS
  CXXFLAGS="$CXXFLAGS $MLIR_CXXFLAGS"
  AC_LANG_PUSH([C++])
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <mlir/Support/LLVM.h>]])], [restride_plugin=yes])
  AC_LANG_POP([C++])
  CXXFLAGS=$restride_saved_cxxflags
  AC_MSG_RESULT([$restride_plugin])])

AS_IF([test "$restride_plugin" = yes], [MLIR_PLUGIN='${libdir}/restride/restride-passes.so'],
      [test "$restride_plugin" = no && test "x$enable_mlir_plugin" != xno],
      [restride_plugin="no (install a C++ compiler, libmlir-22-dev and llvm-22-dev on Debian)"])
AS_IF([test "x$enable_mlir_plugin" = xyes && test -z "$MLIR_PLUGIN"],
      [AC_MSG_ERROR([passes for mlir-opt: $restride_plugin])])
AC_SUBST([MLIR_CXXFLAGS])
AC_SUBST([MLIR_PLUGIN])
AM_CONDITIONAL([HAVE_MLIR_PLUGIN], [test -n "$MLIR_PLUGIN"])
RESTRIDE_SUMMARY([MLIR passes], [$restride_plugin])
])
