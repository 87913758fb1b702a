# RESTRIDE_THREADS
# POSIX threads, which guard the block cache, and OpenMP unless --disable-openmp.
AC_DEFUN([RESTRIDE_THREADS], [
AC_SEARCH_LIBS([pthread_create], [pthread], [], [AC_MSG_ERROR([POSIX threads are required])])
AC_SEARCH_LIBS([dlsym], [dl])
AC_OPENMP
AS_IF([test -n "$OPENMP_CFLAGS"], [restride_openmp=yes],
      [test "x$enable_openmp" = xyes], [AC_MSG_ERROR([$CC cannot link OpenMP programs])],
      [restride_openmp="no (copies run on one thread)"])
RESTRIDE_SUMMARY([OpenMP], [$restride_openmp])
])
