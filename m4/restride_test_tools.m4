# RESTRIDE_TEST_TOOLS
# cmocka. The library builds and installs without it.
AC_DEFUN([RESTRIDE_TEST_TOOLS], [
PKG_CHECK_MODULES([CMOCKA], [cmocka], [restride_tests=yes],
                  [restride_tests="no (install cmocka: libcmocka-dev on Debian)"])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$restride_tests" = yes])
RESTRIDE_SUMMARY([tests], [$restride_tests])
])
