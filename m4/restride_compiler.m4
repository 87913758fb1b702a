# RESTRIDE_ADD_FLAG(VARIABLE, FLAG)
# Appends FLAG to VARIABLE if the C compiler takes it. CFLAGS stays the user's.
AC_DEFUN([RESTRIDE_ADD_FLAG], [
AC_MSG_CHECKING([whether $CC takes $2])
restride_saved_cflags=$CFLAGS
CFLAGS="$CFLAGS -Werror $2"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int probe;]])],
                  [AC_MSG_RESULT([yes]); $1="$$1 $2"],
                  [AC_MSG_RESULT([no])])
CFLAGS=$restride_saved_cflags
])

# RESTRIDE_COMPILER
# Sets BASE_CFLAGS, which every C file gets, and BASE_CXXFLAGS.
AC_DEFUN([RESTRIDE_COMPILER], [
AS_IF([$SHELL "$srcdir/tools/check-float-flags.sh" $CC $CPPFLAGS $CFLAGS], [],
      [AC_MSG_ERROR([the compiler flags must keep IEEE arithmetic])])
RESTRIDE_ADD_FLAG([BASE_CFLAGS], [-std=c11])
RESTRIDE_ADD_FLAG([BASE_CFLAGS], [-fvisibility=hidden])
RESTRIDE_ADD_FLAG([BASE_CFLAGS], [-ffp-contract=off])
dnl With -std=c11 alone, GCC for s390x computes floats as doubles, which no float vector takes.
RESTRIDE_ADD_FLAG([BASE_CFLAGS], [-fexcess-precision=fast])
dnl The x87 rounds to its own precision first, and quiets each NaN that passes through it.
AC_CHECK_DECL([__i386__], [BASE_CFLAGS="$BASE_CFLAGS -msse2 -mfpmath=sse"])
RESTRIDE_ADD_FLAG([BASE_CFLAGS], [-Wall])
RESTRIDE_ADD_FLAG([BASE_CFLAGS], [-Wextra])
dnl With -g, following each variable through a kernel's unrolled loops takes as long as all the rest.
RESTRIDE_ADD_FLAG([KERNEL_CFLAGS],
                  [-fno-var-tracking -fno-var-tracking-assignments -gno-statement-frontiers])

AC_ARG_ENABLE([strict], [AS_HELP_STRING([--enable-strict],
              [turn on many more warnings, and make them errors (GCC and Clang)])])
AS_IF([test "x$enable_strict" = xyes], [
  restride_strict="-Wpedantic -Wshadow -Wconversion -Wvla -Wundef -Werror"
  BASE_CFLAGS="$BASE_CFLAGS $restride_strict -Wstrict-prototypes -Wmissing-prototypes"
  BASE_CXXFLAGS="-Wall -Wextra $restride_strict"])

AC_ARG_ENABLE([checks], [AS_HELP_STRING([--enable-checks],
              [abort where an invariant of the planner fails, for testing])])
AS_IF([test "x$enable_checks" = xyes],
      [AC_DEFINE([RESTRIDE_CHECKS], [1], [Define to assert the invariants.])])
AC_SUBST([BASE_CFLAGS])
AC_SUBST([KERNEL_CFLAGS])
AC_SUBST([BASE_CXXFLAGS])
RESTRIDE_SUMMARY([compiler], [$CC $CFLAGS])
RESTRIDE_SUMMARY([libraries], [shared $enable_shared, static $enable_static])
])
