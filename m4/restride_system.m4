# RESTRIDE_SYSTEM
# Stops on a system without POSIX's processes and mappings, such as Windows with MinGW.
AC_DEFUN([RESTRIDE_SYSTEM], [
AC_MSG_CHECKING([for a POSIX system])
AC_LINK_IFELSE(
  [AC_LANG_PROGRAM([[#include <sys/mman.h>
                     #include <sys/resource.h>
                     #include <unistd.h>]], [[return munmap(0, 0) + fork();]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([$host_os is not supported: restride needs a POSIX system, such as Linux, macOS or
FreeBSD. On Windows, use WSL.])])
])
