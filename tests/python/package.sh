#!/bin/sh
# The Python package's own tests, on the extension that make check has built.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

extension=${builddir:?}/python/.libs/_core.so

give_up() {
    skip package "$1"
    finish
}

[ -f "$extension" ] || give_up "needs the headers of Python 3.11, NumPy and shared libraries"
"$NUMPY_PYTHON" -c 'import hypothesis, pytest' 2>/dev/null || give_up "needs pytest and Hypothesis"
if grep -Eq '__(asan_report|tsan_func_entry|msan_warning|ubsan_handle)' "$extension"; then
    give_up "Python cannot load code that was built with a sanitizer"
fi

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" && mkdir restride && cp "$srcdir"/python/restride/*.py "$extension" restride || exit 99
PYTHONPATH=$scratch PYTHONDONTWRITEBYTECODE=1 \
    "$NUMPY_PYTHON" -m pytest -q -p no:cacheprovider "$srcdir/tests/python"
