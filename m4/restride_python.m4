# RESTRIDE_PYTHON
# Sets NUMPY_PYTHON. With its headers, also PYTHON_CPPFLAGS and the conditional HAVE_PYTHON_HEADERS.
# The library needs neither.
AC_DEFUN([RESTRIDE_PYTHON], [
AC_ARG_VAR([NUMPY_PYTHON], [a Python with NumPy 1.24 or later, for the package and the tests])
AC_MSG_CHECKING([for a Python with NumPy])
AS_IF([test -z "$NUMPY_PYTHON" && test "$cross_compiling" != yes], [
  for restride_python in python3 /usr/bin/python3; do
    AS_IF([$restride_python -c 'from numpy import from_dlpack' >&AS_MESSAGE_LOG_FD 2>&1],
          [NUMPY_PYTHON=$restride_python; break])
  done])
AC_MSG_RESULT([${NUMPY_PYTHON:-no}])
RESTRIDE_SUMMARY([NumPy tests], [${NUMPY_PYTHON:-no (install NumPy: python3-numpy on Debian)}])

AC_MSG_CHECKING([for the headers of Python 3.11 or later])
PYTHON_CPPFLAGS=`"${NUMPY_PYTHON:-false}" -c '
import os, shlex, sys, sysconfig, numpy
headers = sysconfig.get_path("include")
if sys.version_info >= (3, 11) and os.path.exists(headers + "/Python.h"):
    print(shlex.join(("-isystem", headers, "-isystem", numpy.get_include())))
' 2>&AS_MESSAGE_LOG_FD`
AS_IF([test -z "$PYTHON_CPPFLAGS"], [restride_package="no (needs python3-dev on Debian)"],
      [test "$enable_shared" != yes], [restride_package="no (needs shared libraries)"],
      [restride_package=yes])
AC_MSG_RESULT([$restride_package])
AC_SUBST([PYTHON_CPPFLAGS])
AM_CONDITIONAL([HAVE_PYTHON_HEADERS], [test "$restride_package" = yes])
RESTRIDE_SUMMARY([Python package], [$restride_package])
])
