# RESTRIDE_MLIR_TOOLS
# What librestride-mlir needs, and the real MLIR tools, which only tests and benchmarks use.
# MLIR_BINDIR and MLIR_LIBDIR are empty without them.
AC_DEFUN([RESTRIDE_MLIR_TOOLS], [
AC_CONFIG_FILES([restride-mlir.pc])

AC_ARG_VAR([LLVM_CONFIG], [llvm-config of an LLVM 22 with MLIR, for tests and benchmarks])
AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-22 llvm-config])
restride_mlir="no (install mlir-22-tools, libmlir-22-dev and llvm-22 on Debian)"
AS_IF([test "$cross_compiling" = yes], [restride_mlir="no (cross-compiling)"],
      [test -n "$LLVM_CONFIG" && "$LLVM_CONFIG" --version 2>/dev/null | grep '^22\.' >/dev/null], [
    restride_bindir=`"$LLVM_CONFIG" --bindir`
    restride_libdir=`"$LLVM_CONFIG" --libdir`
    restride_found=yes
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
])
