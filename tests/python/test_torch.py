"""PyTorch's tensors, against PyTorch."""

import numpy as np
import pytest
from arrays import in_the_library

import restride

torch = pytest.importorskip("torch")
DTYPES = ["float32", "uint8", "bool", "complex64", "bfloat16", "float8_e4m3fn", "float8_e5m2"]


def tensor(dtype=torch.float32):
    return (torch.arange(6 * 5 * 4).reshape(6, 5, 4) % 13 * 0.75).to(dtype).permute(2, 0, 1)


def assert_equal(ours, theirs):
    assert (type(ours), ours.dtype, ours.shape) == (torch.Tensor, theirs.dtype, theirs.shape)
    assert torch.equal(ours.to(torch.complex128), theirs.to(torch.complex128))


@pytest.mark.parametrize("name", DTYPES)
def test_a_tensor_gives_a_tensor(name):
    x = tensor(getattr(torch, name))
    wide = x.to(torch.complex64)
    index = torch.tensor([3, 0])
    padded = torch.nn.functional.pad(wide, [1] * 6, value=2)
    for call, expected in [
        (lambda: restride.ascontiguousarray(x), wide),
        (lambda: restride.asfortranarray(x), wide),
        (lambda: restride.reshape(x, -1), wide.reshape(-1)),
        (lambda: restride.pad(x, 1, constant_values=2), padded),
        (lambda: restride.roll(x, 2, 1), wide.roll(2, 1)),
        (lambda: restride.concatenate([x, x], 1), torch.cat([wide, wide], 1)),
        (lambda: restride.stack([x, x], -1), torch.stack([wide, wide], -1)),
        (lambda: restride.take(x, index, 2), wide.index_select(2, index)),
        (lambda: restride.pack(x, [1], [3]), wide.reshape(4, 2, 3, 5).transpose(2, 3)),
    ]:
        with in_the_library():
            assert_equal(call(), expected.real.to(x.dtype))
    dense = restride.ascontiguousarray(x)
    assert dense.is_contiguous()
    assert restride.ascontiguousarray(dense) is dense
    assert restride.reshape(dense, -1).data_ptr() == dense.data_ptr()
    assert_equal(restride.transpose_inplace(dense), x.permute(2, 1, 0))


@pytest.mark.parametrize("source", [*DTYPES[:3], *DTYPES[4:], "float64", "int64"])
def test_casts(source):
    x = tensor(getattr(torch, source))
    for name in (*DTYPES, "float16", "float64", "int32"):
        dtype = getattr(torch, name)
        assert_equal(restride.astype(x, dtype), x.to(dtype))
        assert_equal(restride.ascontiguousarray(x, dtype), x.to(dtype))
        out = torch.zeros(x.shape, dtype=dtype)
        restride.copyto(out, x, "unsafe")
        assert_equal(out, x.to(dtype))


def test_bfloat16_where_numpy_does_the_work():
    x = tensor(torch.bfloat16)
    assert_equal(restride.concatenate([x, x.double()]), torch.cat([x, x.double()]))
    assert_equal(restride.stack([x, x], dtype=torch.float32), torch.stack([x, x]).float())
    assert_equal(restride.pad(x[0, 0], 1, "maximum")[0], x[0, 0].max())
    assert_equal(restride.take(x, 7), x.flatten()[7])
    out = torch.zeros(8, 6, 5, dtype=torch.bfloat16)
    assert restride.concatenate([x, x], out=out) is out
    restride.copyto(out, 2.5, where=out > 2.5)
    assert_equal(out, torch.cat([x, x]).clamp(max=2.5))
    with pytest.raises(TypeError, match="from bfloat16 to int32"):
        restride.copyto(torch.zeros(x.shape, dtype=torch.int32), x)


def test_converting_and_quantising():
    x, scale = tensor(), torch.tensor([[[2.0]], [[0.5]]], dtype=torch.bfloat16)
    spread = scale.float().repeat_interleave(2, 0)
    assert_equal(restride.convert(x, torch.bfloat16, scale=spread), (x * spread).bfloat16())
    q = restride.quantize(x, scale, dtype=torch.float8_e4m3fn, block=(2, 6, 5))
    assert_equal(q, (x / spread).to(q.dtype))
    assert_equal(restride.dequantize(q, scale, block=(2, 6, 5)), (q.float() * spread).bfloat16())


def test_lazy_tensors_give_their_values():
    x = tensor(torch.complex64) * (1 + 2j)
    for lazy in x.conj(), x.conj().imag:
        assert lazy.is_conj() or lazy.is_neg()
        expected = lazy.clone()
        assert_equal(restride.ascontiguousarray(lazy), expected)
        assert_equal(restride.stack([lazy, lazy])[1], expected)
        restride.copyto(lazy, expected * 2)
        assert_equal(lazy, expected * 2)
    assert_equal(restride.transpose_inplace(x.clone().conj()), x.conj().permute(2, 1, 0))


def test_refusals():
    for dtype in torch.float32, torch.bfloat16:
        with pytest.raises(RuntimeError, match="requires grad"):
            restride.ascontiguousarray(tensor(dtype).requires_grad_())
    with pytest.raises(TypeError, match="not meta"):
        restride.roll(tensor().to("meta"), 1)
    with pytest.raises(TypeError, match="sparse"):
        restride.convert(tensor().to_sparse(), "f4")


def test_autograd_notices_a_write():
    x, weight = tensor(), torch.ones(1, requires_grad=True)
    total = (x * weight).sum()
    restride.copyto(x, np.float32(0))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()
