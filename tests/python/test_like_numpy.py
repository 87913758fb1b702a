"""The functions that have NumPy's names, against NumPy."""

import sys
import weakref
from contextlib import nullcontext

import numpy as np
import pytest
from arrays import (
    NUMBERS,
    RECORD,
    SWAPPED,
    arrays,
    assert_equal,
    assert_same_answer,
    counting,
    dtypes,
    in_the_library,
    numbers,
    shapes,
    values,
)
from hypothesis import assume, given
from hypothesis import strategies as st

import restride
from restride import _core

IS_NUMPY_2 = np.lib.NumpyVersion(np.__version__) >= "2.1.0"
axes = st.sampled_from([0, 0, 1, 1, -1, -1, 2, -2, 3, 5, None])


@pytest.mark.parametrize("name", ["ascontiguousarray", "asfortranarray"])
@given(x=arrays(), dtype=st.none() | st.none() | dtypes, by_name=st.booleans())
def test_dense_copies(name, x, dtype, by_name):
    ours, numpys = getattr(restride, name), getattr(np, name)
    if by_name:
        assert_same_answer(ours, numpys, x, dtype=dtype)
    else:
        assert_same_answer(ours, numpys, x, *[] if dtype is None else [dtype])


def test_a_dense_array_is_returned_itself():
    x = counting((3, 4))
    assert restride.ascontiguousarray(x) is x
    assert restride.ascontiguousarray(a=x, dtype="f4") is x
    assert restride.astype(x, "f4", copy=False) is x


@given(st.data(), arrays(), st.sampled_from("CCFA"), st.sampled_from([None, None, True, False]))
def test_reshape(data, x, order, copy):
    shape, left = [], x.size
    while left > 1 and data.draw(st.integers(0, 3)):
        shape.append(data.draw(st.sampled_from([n for n in range(1, left + 1) if left % n == 0])))
        left //= shape[-1]
    shape.insert(data.draw(st.integers(0, len(shape))), data.draw(st.sampled_from([left, -1, 11])))
    keywords = {"copy": copy} if IS_NUMPY_2 else {}
    assert_same_answer(restride.reshape, np.reshape, x, shape, order, **keywords)


@pytest.mark.parametrize("shape", [12, np.int8(-1), np.array([2, 6]), [1.5], "a", (1,) * 99, {12}])
def test_reshape_reads_a_shape_as_numpy_does(shape):
    assert_same_answer(restride.reshape, np.reshape, counting((3, 4)).T, shape)


def test_reshape_copies_as_it_is_told():
    x = counting((3, 4))
    assert not np.shares_memory(restride.reshape(x, 12, copy=True), x)
    assert np.shares_memory(restride.reshape(x.T, (2, 2, 3), copy=False), x)
    with pytest.raises(ValueError, match="Unable to avoid creating a copy"):
        restride.reshape(x.T, 12, copy=False)


@given(
    arrays(),
    numbers | dtypes,
    st.sampled_from("KKCFA"),
    st.sampled_from(["unsafe", "unsafe", "same_kind", "safe", "no"]),
    st.booleans(),
)
def test_astype(x, dtype, order, casting, copy):
    keywords = {"order": order, "casting": casting, "copy": copy}
    assert_same_answer(restride.astype, np.ndarray.astype, x, dtype, **keywords)


def test_astype_between_all_numbers():
    for source in map(np.dtype, NUMBERS + SWAPPED):
        x = values((70, 33), source, 1).T
        for dtype in NUMBERS + SWAPPED:
            overflows = source.kind in "iu" and np.dtype(dtype).char == "e"
            with nullcontext() if overflows else in_the_library():
                assert_same_answer(restride.astype, np.ndarray.astype, x, dtype)


def owner_of(x):
    return x if x.base is None else x.base


@given(st.data(), shapes(), st.sampled_from(["same_kind", "unsafe", "unsafe", "safe"]))
def test_copyto(data, shape, casting):
    dst = data.draw(arrays(shape, writable=True))
    broadcast = tuple(data.draw(st.sampled_from([size] * 8 + [1, 2])) for size in shape)
    dtype = data.draw(st.just(dst.dtype) | numbers)
    src = data.draw(arrays(broadcast[data.draw(st.integers(0, 1)) :], dtype))
    before = owner_of(dst).copy()

    def through(function):
        def run(source):
            owner_of(dst)[...] = before
            function(dst, source, casting)
            return owner_of(dst).copy()

        return run

    assert_same_answer(through(restride.copyto), through(np.copyto), src)


def test_copyto_with_overlap_a_mask_and_a_scalar():
    x = counting((50, 50))
    with in_the_library():
        restride.copyto(x, x.T[::-1])
    assert_equal(x, counting((50, 50)).T[::-1])
    restride.copyto(x, 7, where=x > 7)
    assert x.max() == 7


def test_copyto_leaves_the_other_fields_of_a_view():
    dst, src = np.zeros(9, "i4,i4,i4"), counting((9,), "i4,i4,i4")
    restride.copyto(dst[["f0", "f2"]], src[["f0", "f2"]])
    assert dst.tolist() == [(k, 0, k) for k in range(1, 10)]
    nested = np.dtype([("pair", dst[["f0", "f2"]].dtype, 3)])
    restride.copyto(dst.view(nested), src[::-1].copy().view(nested))
    assert dst.tolist() == [(k, 0, k) for k in range(9, 0, -1)]


def test_a_read_only_array_is_never_written():
    x, frozen = counting((4, 4)), counting((4, 4)) + 1
    frozen.flags.writeable = False
    for write in (
        lambda: restride.copyto(frozen, x),
        lambda: restride.concatenate([x[:1], x[1:]], out=frozen),
        lambda: restride.stack(list(x), out=frozen),
        lambda: restride.take(x, [3, 2, 1, 0], 0, frozen),
        lambda: restride.convert(x, "f4", out=frozen),
        lambda: restride.transpose_inplace(frozen),
    ):
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert_equal(frozen, x + 1)


@pytest.mark.parametrize("dtype", ["O", "i4,O"])
def test_objects_are_counted(dtype):
    item = object()
    x = np.empty((40, 40), dtype)
    x[...] = item if dtype == "O" else (1, item)
    before = sys.getrefcount(item)
    with in_the_library(0):
        results = [
            restride.ascontiguousarray(x.T),
            restride.reshape(x.T, -1),
            restride.roll(x, 3, 1),
            restride.pad(x, 1, "edge"),
            restride.stack([x, x]),
            restride.take(x, [1, 2], 1),
        ]
    assert sys.getrefcount(item) - before == sum(result.size for result in results)
    with pytest.raises(TypeError, match="plain bytes"):
        restride.pack(x, [0], [4])


@given(st.data(), arrays(), st.sampled_from(["constant", "edge", "reflect", "symmetric", "wrap"]))
def test_pad(data, x, mode):
    # NumPy 1 repeats the wrong elements in a border that is wider than the array.
    width = st.integers(0, 9 if IS_NUMPY_2 else max(min(x.shape, default=1) - 1, 0))
    pair = st.tuples(width, width)
    widths = data.draw(width | pair | st.tuples(*[pair] * x.ndim) | st.just(((1, -1), (1, 1))))
    keywords = {}
    if mode == "constant" and data.draw(st.booleans()):
        keywords["constant_values"] = data.draw(st.sampled_from([7, 2.5, [3], (1, 2)]))
    assert_same_answer(restride.pad, np.pad, x, widths, mode, **keywords)


@given(arrays(), st.integers(-70, 70) | st.tuples(st.integers(-9, 9), st.integers()), st.data())
def test_roll(x, shift, data):
    axis = data.draw(axes | st.tuples(st.integers(-2, 1), st.integers(-2, 1)))
    assert_same_answer(restride.roll, np.roll, x, shift, axis)


@pytest.mark.parametrize("name", ["concatenate", "stack"])
@given(data=st.data(), shape=shapes(most=3), dtype=dtypes, axis=axes, is_eager=st.booleans())
def test_joining(name, data, shape, dtype, axis, is_eager):
    _core.set_eager(is_eager)
    pieces = []
    for _ in range(data.draw(st.integers(1, 4))):
        sizes = list(shape)
        if name == "concatenate" and axis is not None and -len(shape) <= axis < len(shape):
            sizes[axis] = data.draw(st.integers(0, 5))
        is_odd = data.draw(st.integers(0, 15)) == 15
        pieces.append(data.draw(arrays() if is_odd else arrays(tuple(sizes), dtype)))
    assert_same_answer(getattr(restride, name), getattr(np, name), pieces, axis)


def test_joining_into_an_array():
    x, out = counting((3, 4)), np.zeros((8, 3), "f4").T
    with in_the_library():
        assert restride.concatenate((x, x[::-1]), 1, out) is out
    assert_equal(out, np.concatenate((x, x[::-1]), 1))


@pytest.mark.parametrize("size", [10, 1_000_000])
def test_joining_over_the_pieces(size):
    _core.set_eager(False)
    results = []
    for module in restride, np:
        a, b = counting((size,)), counting((2, size))
        module.concatenate([a[size // 2 :], a[: size // 2]], out=a)
        module.stack([b[1], b[0, ::-1]], out=b)
        results.append(np.vstack([a, b]))
    assert_equal(*results)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_joining_more_pieces_than_a_batch(axis):
    pieces = list(counting((1300, 2, 3)).transpose(0, 2, 1))
    with in_the_library():
        assert_same_answer(restride.stack, np.stack, pieces, axis)
    pieces[600:1200] = [np.take(pieces[0], [], axis)] * 600
    with in_the_library():
        assert_same_answer(restride.concatenate, np.concatenate, pieces, axis)


def test_a_bad_piece_in_a_late_batch_leaves_out_as_it_was():
    out = np.zeros((1001, 3))
    with pytest.raises(ValueError, match="same shape"):
        restride.stack([np.ones(3)] * 1000 + [np.ones(4)], out=out)
    assert not out.any()


@given(st.data(), arrays(), axes, st.sampled_from(["raise"] * 4 + ["wrap", "clip"]))
def test_take(data, x, axis, mode):
    size = x.shape[axis] if axis is not None and -x.ndim <= axis < x.ndim else 3
    assume(size or mode != "wrap")  # NumPy may never return from that
    shape = data.draw(shapes(most=2))
    reach = size + (data.draw(st.integers(0, 9)) == 9)
    indices = np.random.default_rng(size).integers(-reach, reach or 1, shape)
    indices = data.draw(st.sampled_from([indices, indices.T.astype(">i2"), indices.tolist()]))
    assert_same_answer(restride.take, np.take, x, indices, axis, None, mode)


def test_the_least_index_is_out_of_bounds():
    assert_same_answer(restride.take, np.take, counting((3, 4)), [0, -(2**63)], 0)


CALLS = {
    "ascontiguousarray": lambda module, x: module.ascontiguousarray(x),
    "asfortranarray": lambda module, x: module.asfortranarray(x),
    "reshape": lambda module, x: module.reshape(x, -1),
    "pad": lambda module, x: module.pad(x, ((1, 2), (3, 0), (0, 0)), "reflect"),
    "roll": lambda module, x: module.roll(x, (5, -7), (0, 1)),
    "concatenate": lambda module, x: module.concatenate([x, x[::-1]], 1),
    "stack": lambda module, x: module.stack([x, x[::-1]], -1),
    "take": lambda module, x: module.take(x, [2, 1, 0], 2),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_large_result_is_an_ordinary_array_from_the_library(name):
    _core.set_eager(False)
    x = counting((900, 3, 1000), "i4").transpose(2, 0, 1)
    with in_the_library():
        result = CALLS[name](restride, x)
    assert_equal(result, CALLS[name](np, x))
    handler_of = (np._core if IS_NUMPY_2 else np.core).multiarray.get_handler_name
    assert result.flags.writeable
    assert handler_of(owner_of(result)) == "restride"
    assert handler_of() == "default_allocator"


def test_a_result_lives_as_long_as_its_views_and_can_be_resized():
    x = counting((3000, 3000))
    result = restride.ascontiguousarray(x.T)
    address, view, alive = result.ctypes.data, result[5], weakref.ref(result)
    del result
    assert restride.ascontiguousarray(x[::-1]).ctypes.data != address
    assert_equal(view, x[:, 5])
    del view
    assert alive() is None
    result = restride.ascontiguousarray(x.T)
    result.resize((3001, 3000), refcheck=False)
    assert_equal(result, np.pad(np.ascontiguousarray(x.T), ((0, 1), (0, 0))))


def test_too_large_a_result_is_a_memory_error():
    with pytest.raises(MemoryError):
        restride.ascontiguousarray(np.broadcast_to(np.float32(1), (2**28, 2**28)))


def test_calls_keep_no_references():
    x, record = counting((6, 5, 4)).T, np.dtype(RECORD.descr)
    records = counting((6, 5, 4), record).T
    watched = x, records, record, x.dtype

    def run():
        for call in CALLS.values():
            call(restride, x)
            call(restride, records)
        restride.astype(records, record)
        restride.copyto(x, x[::-1])
        restride.dequantize(restride.quantize(x, 2, dtype="i1"), 2)

    run()
    before = [sys.getrefcount(each) for each in watched]
    run()
    assert [sys.getrefcount(each) for each in watched] == before
