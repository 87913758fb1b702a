AC_PREREQ([2.69])
AC_INIT([restride],
        m4_esyscmd_s([sed -n 's/^#define RESTRIDE_VERSION "\(.*\)"/\1/p' include/restride/restride.h]))
AC_CONFIG_SRCDIR([include/restride/restride.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])
dnl A wheel is built from files whose times may be any.
AM_MAINTAINER_MODE([enable])

dnl current:revision:age. A release that adds to the interface raises current and age together.
AC_SUBST([RESTRIDE_LIBTOOL_VERSION], [3:0:2])

RESTRIDE_ISA_OPTION
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_CANONICAL_HOST
RESTRIDE_SYSTEM
AC_PROG_CXX
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

RESTRIDE_COMPILER
RESTRIDE_STACK
RESTRIDE_THREADS
RESTRIDE_VALGRIND
RESTRIDE_LOADABLE_FLAGS
RESTRIDE_INSTRUCTION_SETS
RESTRIDE_CONVERSION
RESTRIDE_PYTHON
RESTRIDE_MLIR_TOOLS
RESTRIDE_TEST_TOOLS
RESTRIDE_BENCHMARK

dnl For the CMake package.
AC_COMPUTE_INT([POINTER_BYTES], [sizeof(void *)])
AC_SUBST([POINTER_BYTES])

AC_CONFIG_FILES([Makefile])
m4_foreach_w([file], [restride.pc restride-mlir.pc restrideConfig.cmake restrideConfigVersion.cmake],
             [AC_CONFIG_FILES(file[:src/package/]file[.in])])
AC_OUTPUT
RESTRIDE_PRINT_SUMMARY
