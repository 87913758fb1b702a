# RESTRIDE_LOADABLE_FLAGS
# Sets RESIDENT_LDFLAGS, for a library that dlclose() must not unload: OpenMP's idle threads crash if
# libgomp goes from under them. That includes a plugin with our archive in it, so pkg-config has the
# flag too. ORIGIN_LDFLAGS is for a library that finds its dependencies beside itself. Under /usr
# the loader finds them anyway.
AC_DEFUN([RESTRIDE_LOADABLE_FLAGS], [
AC_MSG_CHECKING([whether the linker takes -z origin and -z nodelete])
restride_saved_ldflags=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,-z,origin -Wl,-z,nodelete -Wl,-rpath,/"
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [])],
               [AC_MSG_RESULT([yes])
                RESIDENT_LDFLAGS=-Wl,-z,nodelete
                test "x$prefix" = x/usr || ORIGIN_LDFLAGS="-Wl,-z,origin '-Wl,-rpath,\$\$ORIGIN'"],
               [AC_MSG_RESULT([no])])
LDFLAGS=$restride_saved_ldflags
AC_SUBST([RESIDENT_LDFLAGS])
AC_SUBST([ORIGIN_LDFLAGS])
])
