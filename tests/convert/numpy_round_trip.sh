#!/bin/sh
# Runs each case of numpy_round_trip.py.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

bridge=${builddir:?}/tests/convert/.libs/numpy_bridge.so

give_up() {
    skip numpy_round_trip "$1"
    finish
}

[ -n "${NUMPY_PYTHON:-}" ] || give_up "needs a Python with NumPy, and a native build"
[ -f "$bridge" ] || give_up "needs DLPack's header and shared libraries"
if grep -Eq '__(asan_report|tsan_func_entry|msan_warning|ubsan_handle)' "$bridge"; then
    give_up "Python cannot load code that was built with a sanitizer"
fi

for name in views conversions rounding lifetimes versioned; do
    "$NUMPY_PYTHON" "$srcdir/tests/convert/numpy_round_trip.py" "$bridge" "$name"
    status=$?
    if [ "$status" -eq 77 ]; then
        skip "numpy_$name" "needs DLPack 1.x and NumPy 2.2.5"
    else
        check "numpy_$name" [ "$status" -eq 0 ]
    fi
done
finish
