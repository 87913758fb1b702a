# RESTRIDE_VALGRIND
# With its header, the library takes every result from malloc() when it runs under Valgrind.
AC_DEFUN([RESTRIDE_VALGRIND], [
AC_CHECK_HEADERS([valgrind/valgrind.h], [restride_valgrind=yes],
                 [restride_valgrind="no (it will miss the misuse of a large result)"])
RESTRIDE_SUMMARY([Valgrind], [$restride_valgrind])
])
