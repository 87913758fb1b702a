# RESTRIDE_SLEEF
# Required, unless --without-sleef. Sets SLEEF_CFLAGS, SLEEF_LIBS and HAVE_SLEEF, which is both a
# macro and an Automake conditional.
AC_DEFUN([RESTRIDE_SLEEF], [
AC_ARG_WITH([sleef],
  [AS_HELP_STRING([--without-sleef], [convert without exp, tanh, gelu and the other functions])],
  [], [with_sleef=yes])
AS_CASE([$with_sleef],
  [no], [
    SLEEF_CFLAGS= SLEEF_LIBS=
    RESTRIDE_SUMMARY([SLEEF], [no (conversion has no function but relu)])],
  [yes], [
    PKG_CHECK_MODULES([SLEEF], [sleef], [], [SLEEF_LIBS=${SLEEF_LIBS:--lsleef}])
    restride_saved_cppflags=$CPPFLAGS restride_saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $SLEEF_CFLAGS" LIBS="$SLEEF_LIBS $LIBS"
    AC_MSG_CHECKING([whether SLEEF links])
    AC_LINK_IFELSE(
      [AC_LANG_PROGRAM([[#include <sleef.h>
                         volatile float x;]], [[x = Sleef_exp2f1_u35purec(x);]])],
      [AC_MSG_RESULT([yes])],
      [AC_MSG_RESULT([no])
       AC_MSG_ERROR([SLEEF 3.5 or later is missing. Install it (libsleef-dev on Debian), set
SLEEF_CFLAGS and SLEEF_LIBS, or configure --without-sleef.])])
    CPPFLAGS=$restride_saved_cppflags LIBS=$restride_saved_libs
    AC_DEFINE([HAVE_SLEEF], [1], [Define to take exp, tanh and the other functions from SLEEF.])
    RESTRIDE_SUMMARY([SLEEF], [yes])],
  [AC_MSG_ERROR([--with-sleef takes no path: set PKG_CONFIG_PATH, or SLEEF_CFLAGS and SLEEF_LIBS])])
AM_CONDITIONAL([HAVE_SLEEF], [test "$with_sleef" = yes])
])

# RESTRIDE_DLPACK_TESTS
# DLPack's header, which the library does not need.
AC_DEFUN([RESTRIDE_DLPACK_TESTS], [
AC_ARG_VAR([DLPACK_CFLAGS], [C compiler flags that find dlpack/dlpack.h, for the tests])
restride_saved_cppflags=$CPPFLAGS
CPPFLAGS="$DLPACK_CFLAGS $CPPFLAGS"
AC_CHECK_HEADERS([dlpack/dlpack.h],
  [AC_CHECK_DECL([DLPACK_MAJOR_VERSION], [restride_dlpack="yes (1.x)"],
                 [restride_dlpack="yes (0.x, without versioned tensors)"],
                 [#include <dlpack/dlpack.h>])],
  [restride_dlpack="no (install DLPack: libdlpack-dev on Debian)"])
CPPFLAGS=$restride_saved_cppflags
AM_CONDITIONAL([HAVE_DLPACK], [test "$ac_cv_header_dlpack_dlpack_h" = yes])
RESTRIDE_SUMMARY([DLPack tests], [$restride_dlpack])
])

AC_DEFUN([RESTRIDE_CONVERSION], [
RESTRIDE_SLEEF
RESTRIDE_DLPACK_TESTS
])
