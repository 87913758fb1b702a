"""pack(), unpack(), transpose_inplace(), rearrange() and explain()."""

import tracemalloc

import numpy as np
import pytest
from arrays import arrays, assert_equal, counting, dtypes, in_the_library, shapes, values
from hypothesis import given
from hypothesis import strategies as st

import restride


@given(st.data(), shapes(1, 3).filter(lambda shape: np.prod(shape) < 500))
def test_pack_and_unpack(data, shape):
    x = data.draw(arrays(shape, data.draw(st.sampled_from(["u1", ">i2", "f4", "c16"]))))
    dims = data.draw(st.lists(st.integers(0, x.ndim - 1), min_size=1, unique=True))
    tiles = [data.draw(st.integers(1, 5)) for _ in dims]
    packed = restride.pack(x, dims, tiles, 9)

    counts = [-(-n // tiles[dims.index(k)]) if k in dims else n for k, n in enumerate(shape)]
    expected = np.full((*counts, *tiles), 9, x.dtype)
    for index in np.ndindex(shape):
        outer = [i // tiles[dims.index(k)] if k in dims else i for k, i in enumerate(index)]
        inner = [index[k] % tile for k, tile in zip(dims, tiles, strict=True)]
        expected[(*outer, *inner)] = x[index]
    assert_equal(packed, expected)
    assert_equal(restride.unpack(packed, dims, shape), x)


def test_bad_tilings_are_named():
    x = counting((5, 8))
    with pytest.raises(IndexError, match="axis 2 is out of bounds"):
        restride.pack(x, [2], [4])
    with pytest.raises(ValueError, match="repeated axis"):
        restride.pack(x, [1, -1], [2, 2])
    with pytest.raises(ValueError, match=r"tiles is \(0,\)"):
        restride.pack(x, [1], [0])
    with pytest.raises(ValueError, match=r"\(5, 9\) along \(1,\) does not give shape \(5, 2, 4\)"):
        restride.unpack(restride.pack(x, [1], [4]), [1], (5, 9))


@given(st.data(), shapes(), dtypes)
def test_transpose_inplace(data, shape, dtype):
    orders = st.permutations(range(len(shape)))
    x = values(shape, dtype, 1).transpose(data.draw(orders))
    x = x[::-1] if shape and data.draw(st.booleans()) else x
    axes = data.draw(st.none() | orders)
    expected = x.transpose(axes).copy()
    result = restride.transpose_inplace(x, axes)
    assert_equal(result, expected)
    assert result.flags.c_contiguous
    assert np.shares_memory(result, x) or x.size == 0


def test_transpose_inplace_makes_no_second_array():
    x = counting((2000, 3001), "i4")
    tracemalloc.start()
    with in_the_library():
        result = restride.transpose_inplace(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 100
    assert_equal(result, counting((2000, 3001), "i4").T)
    with pytest.raises(ValueError, match="gaps"):
        restride.transpose_inplace(x[:, ::2])


@pytest.mark.parametrize(
    ("pattern", "sizes"),
    [
        ("b c h w -> b h w c", {}),
        ("b c (h x) (w y) -> b (h w) (x y c)", {"x": 2, "y": 3}),
        ("b ... w -> w 1 (... b)", {}),
        ("b c h w -> (b c) h w", {}),
    ],
)
@given(x=arrays((2, 3, 4, 6)))
def test_rearrange(pattern, sizes, x):
    einops = pytest.importorskip("einops")
    result = restride.rearrange(x, pattern, **sizes)
    assert_equal(result, einops.rearrange(x, pattern, **sizes))
    assert result.flags.c_contiguous


def test_rearrange_copies_once_and_has_einops_errors():
    einops = pytest.importorskip("einops")
    x = counting((4, 6))
    with in_the_library():
        assert_equal(restride.rearrange(x, "a (b c) -> (c a) b", c=2)[4], x[0, 1::2])
    assert_equal(restride.rearrange(list(x), "a b -> b a"), x.T)
    with pytest.raises(einops.EinopsError, match=r"\(4, 6\)"):
        restride.rearrange(x, "a (b c) -> a b c", c=4)


def test_explain():
    x = counting((300, 200))
    assert "needs no copy" in restride.explain(x)
    assert "inner-contiguous" in restride.explain(x[:, :100])
    assert "NumPy" in restride.explain(x.astype(object).T)
    words = restride.explain(x.T)
    assert all(part in words for part in ("(200, 300)", "240,000 bytes", "general", "transpose_"))


def test_rearrange_names_a_bad_size():
    pytest.importorskip("einops")
    x = counting((4, 6))
    with pytest.raises(TypeError, match="size of axis 'c' must be an integer, not ndarray"):
        restride.rearrange(x, "a (b c) -> a b c", c=x)
