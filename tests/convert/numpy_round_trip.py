"""Passes NumPy arrays through DLPack, the library, and back: numpy_round_trip.py BRIDGE CASE."""

import ctypes
import os
import sys

import numpy as np
from numpy.lib.stride_tricks import as_strided

SKIPPED = 77
PLAIN, VERSIONED = b"dltensor", b"dltensor_versioned"
READ, WRITE = 0, 1
# In the order of restride_type. NumPy has no bf16.
TYPES = ["u1", "i1", "u2", "i2", "i4", "i8", "f2", None, "f4", "f8"]

bridge = ctypes.CDLL(sys.argv[1])
bridge.restride_last_error.restype = ctypes.c_char_p
python = ctypes.pythonapi
python.PyCapsule_GetPointer.restype = ctypes.c_void_p
python.PyCapsule_GetPointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
python.PyCapsule_New.restype = ctypes.py_object
python.PyCapsule_New.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p]


class Export:
    """A managed tensor, which numpy.from_dlpack() takes over."""

    def __init__(self, address, name):
        self.capsule = python.PyCapsule_New(address, name, None)

    def __dlpack__(self, **_):
        return self.capsule

    def __dlpack_device__(self):
        return (1, 0)


def through(function, array, *arguments, name=PLAIN):
    capsule = array.__dlpack__(**({"max_version": (1, 0)} if name == VERSIONED else {}))
    function.restype = ctypes.c_void_p
    address = function(ctypes.c_void_p(python.PyCapsule_GetPointer(capsule, name)), *arguments)
    if not address:
        raise ValueError(bridge.restride_last_error().decode())
    return np.from_dlpack(Export(address, name))


def layouts(dtype):
    base = (np.arange(120).reshape(4, 5, 6) + 3).astype(dtype)
    return [
        base,
        base.transpose(2, 0, 1),
        base[::-1, 1:4, ::-2],
        as_strided(base[1], (3, 6, 2), (0, base.itemsize, 0)),
        base[2:3, :, 4],
        base[1, 2, 3, ...],
        base[:, :0],
    ]


def views():
    for dtype in ["u1", "f2", "i4", "u8", "c16"]:
        for array in layouts(dtype):
            view = through(bridge.bridge_view, array)
            assert view.dtype == array.dtype and np.array_equal(view, array)
            assert array.size == 0 or view.ctypes.data == array.ctypes.data


def conversions():
    for source in filter(None, TYPES):
        for array in layouts(source):
            for target in filter(None, TYPES):
                result = through(bridge.bridge_convert, array, TYPES.index(target))
                assert result.dtype == target and np.array_equal(result, array.astype(target))


def rounding():
    seed = int(os.environ.get("TEST_SEED", "0"))
    print(f"TEST_SEED={seed} repeats this run")
    random = np.random.default_rng(seed)
    array = (random.standard_normal((300, 200)) * 10.0 ** random.integers(-9, 4, 200)).T
    expected = {
        "f2": array.astype("f2"),
        "f4": array.astype("f4"),
        "i1": np.rint(array).clip(-128, 127).astype("i1"),
    }
    for target, values in expected.items():
        assert through(bridge.bridge_convert, array, TYPES.index(target)).tobytes() == (
            values.tobytes()
        )


def lifetimes():
    array = layouts("u1")[2]
    references = sys.getrefcount(array)
    result = through(bridge.bridge_convert, array, TYPES.index("f4"))
    row = result[1]
    del result
    assert bridge.bridge_live_blocks() == 1 and np.array_equal(row, array[1])
    del row
    assert bridge.bridge_live_blocks() == 0 and sys.getrefcount(array) == references


def versioned():
    if (
        not hasattr(bridge, "bridge_view_versioned")
        or np.lib.NumpyVersion(np.__version__) < "2.2.5"
    ):
        sys.exit(SKIPPED)
    for array in layouts("f4"):
        view = through(bridge.bridge_view_versioned, array, WRITE, name=VERSIONED)
        assert view.flags.writeable and np.array_equal(view, array)
    fixed = np.broadcast_to(np.arange(3.0), (2, 3))
    view = through(bridge.bridge_view_versioned, fixed, READ, name=VERSIONED)
    assert not view.flags.writeable and np.array_equal(view, fixed)
    with np.testing.assert_raises_regex(ValueError, "read-only"):
        through(bridge.bridge_view_versioned, fixed, WRITE, name=VERSIONED)


globals()[sys.argv[2]]()
assert bridge.bridge_live_blocks() == 0
