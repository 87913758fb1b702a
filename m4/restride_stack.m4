# RESTRIDE_STACK
# A copy's frames are larger than a guard page, so each must touch its pages in order as it grows.
AC_DEFUN([RESTRIDE_STACK], [
RESTRIDE_ADD_FLAG([STACK_CFLAGS], [-fstack-clash-protection])
AS_IF([test -n "$STACK_CFLAGS"], [
  dnl For AArch64, GCC counts on a guard of 64 KiB unless it is told otherwise.
  RESTRIDE_ADD_FLAG([STACK_CFLAGS], [--param=stack-clash-protection-guard-size=12])
  AC_DEFINE([HAVE_STACK_PROBES], [1], [Define if a large frame cannot jump a stack's guard.])
  RESTRIDE_SUMMARY([stack probes], [yes])
], [
  RESTRIDE_SUMMARY([stack probes], [no (too small a stack may go unnoticed)])])
BASE_CFLAGS="$BASE_CFLAGS$STACK_CFLAGS"
])
