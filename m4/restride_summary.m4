# RESTRIDE_SUMMARY(LABEL, VALUE)
# Adds a line to the summary that ends configure.
AC_DEFUN([RESTRIDE_SUMMARY], [
restride_summary="$restride_summary
`printf '  %-18s %s' "$1:" "$2"`"
])

AC_DEFUN([RESTRIDE_PRINT_SUMMARY], [
AS_ECHO(["
$PACKAGE_STRING will be installed in $prefix
$restride_summary
"])
])
