#!/bin/sh
# Runs each case of oracles.py, with the best instruction set and with the portable one.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

library=${builddir:?}/.libs/librestride.so

give_up() {
    skip oracles "$1"
    finish
}

"${NUMPY_PYTHON:-false}" -c 'import ml_dtypes, onnx' 2>/dev/null ||
    give_up "needs a Python with ml_dtypes and onnx 1.21, and a native build"
[ -f "$library" ] || give_up "needs shared libraries"
if grep -Eq '__(asan_report|tsan_func_entry|msan_warning|ubsan_handle)' "$library"; then
    give_up "Python cannot load code that was built with a sanitizer"
fi

for name in small_types boundaries onnx_nodes onnx_reference; do
    check "$name" "$NUMPY_PYTHON" "$srcdir/tests/convert/oracles.py" "$library" "$name"
    check "${name}_portable" env RESTRIDE_ISA=portable \
        "$NUMPY_PYTHON" "$srcdir/tests/convert/oracles.py" "$library" "$name"
done
finish
