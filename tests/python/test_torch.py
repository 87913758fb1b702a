"""PyTorch's tensors, against PyTorch."""

import io
import warnings

import numpy as np
import pytest
from arrays import in_the_library

import restride
from restride import _core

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


CAST_TYPES = [*DTYPES, "int8", "int16", "uint16", "int32", "int64", "float16", "float64"]
CAST_TYPES += ["float8_e5m2fnuz"]
HARD_VALUES = [-1, -0.0, 127.9, 128, 255.5, 256, 463, 464, 465, 500, -1e4, 61439, 61440, 65520]
HARD_VALUES += [1 + 2**-11 + 2**-30, 2**24 + 2**16 + 1, 2**31, 1e-8, 1e30, -np.inf, np.nan]


def assert_same_values(ours, theirs):
    assert ours.dtype == theirs.dtype
    ours, theirs = (x.to(torch.complex128).numpy() for x in (ours, theirs))
    assert np.array_equal(ours, theirs, equal_nan=True)
    assert np.array_equal(np.signbit(ours.real[ours == 0]), np.signbit(theirs.real[theirs == 0]))


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Casting complex")
@pytest.mark.parametrize("source", CAST_TYPES)
def test_a_cast_is_pytorchs(source):
    """Each hard value comes alone, since one would send all the others to PyTorch."""
    for value in HARD_VALUES:
        x = torch.tensor([0, 1.5, 2.5, 99, value, 7], dtype=torch.float64)
        x = x.to(getattr(torch, source))
        for dtype in (getattr(torch, name) for name in CAST_TYPES):
            assert_same_values(restride.astype(x, dtype), x.to(dtype))


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "uint8", "bfloat16"])
def test_every_way_to_cast(name):
    dtype = getattr(torch, name)
    with in_the_library(1):
        assert_equal(restride.astype(tensor(), dtype), tensor().to(dtype))
    x = torch.tensor([[1, 500], [-1e4, 1e9]])
    expected = x.to(dtype)
    assert_same_values(restride.ascontiguousarray(x, dtype), expected)
    assert_same_values(restride.asfortranarray(x, dtype), expected)
    assert_same_values(restride.stack(list(x), dtype=dtype, casting="unsafe"), expected)
    for write in (
        lambda out: restride.copyto(out, x, "unsafe"),
        lambda out: restride.copyto(out, x.numpy(), "unsafe"),
        lambda out: restride.copyto(out, x, "unsafe", where=np.True_),
        lambda out: restride.concatenate([x[:1], x[1:]], out=out, casting="unsafe"),
    ):
        write(out := torch.zeros(2, 2, dtype=dtype))
        assert_same_values(out, expected)
    if dtype.is_floating_point:
        assert_same_values(restride.pad(expected, 1, constant_values=500)[0, 0], expected[0, 1])


def test_take_casts_to_its_out():
    x, out = tensor(torch.float8_e4m3fn), torch.zeros(2, 6, 5, dtype=torch.float8_e5m2)
    assert restride.take(x, [3, 1], 0, out) is out
    assert_equal(out, x.float()[[3, 1]].to(out.dtype))
    assert np.array_equal(restride.take(x, [3, 1], 0, np.zeros((2, 6, 5))), x.double()[[3, 1]])


@pytest.mark.parametrize(
    ("source", "target", "strictest"),
    [
        ("bfloat16", "bfloat16", "no"),
        ("bfloat16", "float32", "safe"),
        ("bfloat16", "float16", "same_kind"),
        ("float16", "bfloat16", "same_kind"),
        ("float8_e4m3fn", "float16", "safe"),
        ("float8_e4m3fn", "float8_e5m2", "same_kind"),
        ("uint8", "bfloat16", "safe"),
        ("uint8", "float8_e4m3fn", "same_kind"),
        ("int8", "uint8", "unsafe"),
        ("bfloat16", "int32", "unsafe"),
    ],
)
def test_casting_rules(source, target, strictest):
    x, dtype = tensor(getattr(torch, source)), getattr(torch, target)
    rules = ["no", "equiv", "safe", "same_kind", "unsafe"]
    calls = [
        lambda rule: restride.astype(x, dtype, casting=rule),
        lambda rule: restride.copyto(torch.zeros(x.shape, dtype=dtype), x, rule),
        lambda rule: restride.stack([x, x], dtype=dtype, casting=rule),
    ]
    if hasattr(np, target):
        calls.append(lambda rule: restride.copyto(np.zeros(x.shape, target), x, rule))
    for call in calls:
        for rule in rules[: rules.index(strictest)]:
            with pytest.raises(TypeError, match=rule):
                call(rule)
        call(strictest)


def test_a_number_is_written_if_the_tensor_holds_its_kind():
    x = torch.zeros(3, dtype=torch.uint8)
    restride.copyto(x, 200)
    with pytest.raises(OverflowError):
        restride.copyto(x, 300)
    with pytest.raises(TypeError, match="same_kind"):
        restride.copyto(x, 2.5)
    assert x.tolist() == [200] * 3
    restride.copyto(y := x.double(), 0.1)
    assert y.tolist() == [0.1] * 3


def test_bfloat16_where_numpy_does_the_work():
    x = tensor(torch.bfloat16)
    assert_equal(restride.concatenate([x, x.double()]), torch.cat([x, x.double()]))
    assert_equal(restride.concatenate([x.int(), x]), torch.cat([x.int(), x]))
    assert_equal(restride.stack([x, x], dtype=torch.float32), torch.stack([x, x]).float())
    assert_equal(restride.pad(x[0, 0], 1, "maximum")[0], x[0, 0].max())
    assert_equal(restride.take(x, 7), x.flatten()[7])
    out = torch.zeros(8, 6, 5, dtype=torch.bfloat16)
    assert restride.concatenate([x, x], out=out) is out
    restride.copyto(out, 2.5, where=out > 2.5)
    assert_equal(out, torch.cat([x, x]).clamp(max=2.5))
    with pytest.raises(TypeError, match=r"from torch\.bfloat16 to torch\.int32"):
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
    assert restride.reshape(x.conj(), (4, 30), copy=False).data_ptr() == x.data_ptr()
    with pytest.raises(ValueError, match="gaps"):
        restride.transpose_inplace(x.conj().imag)
    restride.convert(tensor(), torch.float32, scale=3, out=x.conj().imag)
    assert_equal(x.imag, tensor() * -3)


def test_refusals():
    with pytest.raises(TypeError, match="not meta"):
        restride.transpose_inplace(tensor().to("meta"))
    with pytest.raises(TypeError, match="sparse"):
        restride.convert(tensor().to_sparse(), "f4")
    emptied = tensor()
    emptied.untyped_storage().resize_(0)
    with pytest.raises(RuntimeError):
        restride.roll(emptied, 1)
    _core.set_eager(False)
    emptied = torch.ones(4, 6)
    emptied.untyped_storage().resize_(0)
    with pytest.raises(RuntimeError):
        restride.copyto(torch.ones(4, 6), emptied)


@pytest.mark.parametrize("is_eager", [True, False])
@pytest.mark.parametrize("requires_grad", [False, True])
@pytest.mark.parametrize("start", [0, 3000])
def test_a_freed_storage_is_refused(start, requires_grad, is_eager):
    """Sharded training frees parameters so. Many of PyTorch's own functions crash on them."""
    _core.set_eager(is_eager)
    x = torch.ones(start + 4, 100)[start:].requires_grad_(requires_grad)
    sliced, turned = x[:, 1:], x.T
    index, mask = x.view(torch.int32)[0], x.view(torch.bool)[:, :100]
    x.untyped_storage().resize_(0)
    sound, weight = torch.ones(4, 100), torch.ones(4, 100, requires_grad=True)
    for call in (
        lambda: restride.ascontiguousarray(sliced),
        lambda: restride.asfortranarray(x),
        lambda: restride.astype(x, torch.float64),
        lambda: restride.astype(x, torch.complex64),
        lambda: restride.reshape(turned, -1),
        lambda: restride.reshape(x, -1, copy=True),
        lambda: restride.copyto(sound, x),
        lambda: restride.copyto(x, sound),
        lambda: restride.copyto(x, 1),
        lambda: restride.copyto(sound, x, where=sound > 0),
        lambda: restride.copyto(x, sound, where=sound > 0),
        lambda: restride.copyto(sound, 2, where=mask),
        lambda: restride.concatenate([x, sound]),
        lambda: restride.concatenate([sound, x], None),
        lambda: restride.concatenate([sound.numpy(), x]),
        lambda: restride.concatenate([weight, x], dtype=torch.float32),
        lambda: restride.stack([sound] * 50 + [x]),
        lambda: restride.stack([sound, x], then=restride.Convert("f8")),
        lambda: restride.stack(list(sound), out=x),
        lambda: restride.take(x, torch.arange(40), 1),
        lambda: restride.take(sound, index, 1),
        lambda: restride.take(weight, index, 1),
        lambda: restride.pad(x, 1),
        lambda: restride.roll(x, 1, 1),
        lambda: restride.pack(x, [0], [2]),
        lambda: restride.convert(x, "f8"),
    ):
        with pytest.raises(RuntimeError, match="storage was freed"):
            call()


def test_zeros_without_memory_are_not_freed():
    zeros = torch._efficientzerotensor(2, 3)
    assert torch.equal(restride.roll(zeros, 1), torch.zeros(2, 3))


@pytest.mark.parametrize("name", ["int4", "uint4", "uint2", "bits8", "qint8"])
def test_no_result_has_a_dtype_that_pytorch_cannot_use(name):
    with pytest.raises(TypeError, match=name):
        restride.quantize(tensor(), 2, dtype=getattr(torch, name))
    with pytest.raises(TypeError, match=name):
        restride.convert(tensor(), getattr(torch, name))


def test_a_result_can_be_saved():
    q, file = restride.quantize(tensor(), 2, dtype=torch.float8_e5m2), io.BytesIO()
    torch.save(q, file)
    assert_equal(torch.load(io.BytesIO(file.getvalue())), q)


VIEWS = {
    "reshape": lambda x: restride.reshape(x, -1),
    "reshape in F order": lambda x: restride.reshape(x.T, -1, "F"),
    "rearrange": lambda x: restride.rearrange(x, "a b -> (a b)"),
    "ascontiguousarray": lambda x: restride.ascontiguousarray(x[0, 0]),
    "astype": lambda x: restride.astype(x, x.dtype, copy=False),
    "transpose_inplace": lambda x: restride.transpose_inplace(x, (0, 1)),
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("name", VIEWS)
def test_a_view_shares_the_storage_and_the_version(name, dtype):
    base = torch.arange(24).reshape(4, 6).to(dtype)[1:]
    view = VIEWS[name](base)
    base.share_memory_()
    assert view.data_ptr() == base.data_ptr()
    assert view.flatten().tolist() == list(range(6, 6 + view.numel()))
    for saved, changed in (view, base), (base, view):
        total = (saved * torch.ones(1, requires_grad=True)).sum()
        changed.add_(1)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            total.backward()


def test_a_call_changes_nothing_about_its_operands():
    x, out = torch.ones(4, 6), torch.ones(4, 6)
    index, scale = torch.tensor([1, 2]), torch.tensor([2.0])
    for source in x, np.ones((4, 6), "f4"):
        restride.pad(source, index, constant_values=scale)
        restride.pad(source, 1, "linear_ramp", end_values=scale)
        restride.roll(source, index, (0, 1))
        restride.take(source, index, 1)
        restride.stack([source, x])
        restride.convert([x, x], "f4", scale=[scale])
        restride.convert(source, "f4", scale=scale, out=out)
        restride.dequantize(restride.quantize(source, scale, index[:1], dtype="i1"), scale)
    restride.copyto(np.ones((4, 6)), x)
    restride.explain(x)
    assert x._version == 0
    for each in x, out, index, scale:
        assert each.resize_(100).numel() == 100


WRITES = {
    "copyto": lambda out: restride.copyto(out, torch.ones(2, 2)),
    "copyto a number": lambda out: restride.copyto(out, 1),
    "copyto an array": lambda out: restride.copyto(out, np.float32(1)),
    "stack": lambda out: restride.stack([np.ones(2, "f4")] * 2, out=out),
    "take": lambda out: restride.take(torch.ones(3, 2), [0, 2], 0, out),
    "convert": lambda out: restride.convert(np.ones((2, 2)), torch.float32, out=out),
    "transpose_inplace": restride.transpose_inplace,
}


@pytest.mark.parametrize("name", WRITES)
def test_a_write_follows_pytorchs_rules(name):
    write, before = WRITES[name], [[2.0, 3.0], [4.0, 5.0]]
    x = torch.tensor(before)
    total = (x * torch.ones(1, requires_grad=True)).sum()
    write(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()

    with torch.inference_mode():
        inferred = torch.tensor(before)
    weight = torch.nn.Parameter(torch.tensor(before))
    for kept, words, mode in (
        (inferred, "inference tensor", torch.inference_mode),
        (weight, "requires grad", torch.no_grad),
    ):
        with pytest.raises(RuntimeError, match=words):
            write(kept)
        assert kept.tolist() == before
        with mode():
            write(kept)
        assert kept.tolist() == x.tolist() != before


@pytest.mark.parametrize("size", [10, 1_000_000])
def test_joining_over_the_pieces_reads_them_first(size):
    _core.set_eager(False)
    x = torch.arange(size)
    restride.concatenate([x[3:], x[:3]], out=x)
    assert_equal(x, torch.arange(size).roll(-3))


@pytest.mark.parametrize("name", DTYPES)
def test_without_the_exchange_api(name, request):
    from restride._torch import HOOKS

    request.addfinalizer(lambda: _core.use_pytorch(HOOKS))
    _core.use_pytorch(HOOKS | {"exchange_api": None})
    x = tensor(getattr(torch, name))[1:]
    with in_the_library(), warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_equal(restride.ascontiguousarray(x), x)
        assert_equal(restride.roll(x[:0], 1, 1), x[:0])
    assert x.untyped_storage().resizable()
    _core.set_eager(False)
    assert_equal(restride.stack(list(x)), x)
    assert_equal(torch.vmap(lambda each: restride.stack([each, each])[1])(x), x)
    assert_equal(restride.reshape(x, -1), x.reshape(-1))
    with pytest.raises(TypeError, match="same_kind"):
        restride.copyto(torch.zeros(3, dtype=torch.int16), torch.ones(3, dtype=torch.bfloat16))
    x.untyped_storage().resize_(0)
    with pytest.raises(RuntimeError):
        restride.stack([x, x])
