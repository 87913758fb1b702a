"""Random calls on tensors against PyTorch's own: values, strides, aliasing and gradients."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import restride
from restride import _core

torch = pytest.importorskip("torch")
F = torch.nn.functional
dtypes = st.sampled_from([torch.float32, torch.bfloat16, torch.float64, torch.uint8, torch.int64])
MODES = {"constant": "constant", "edge": "replicate", "reflect": "reflect", "wrap": "circular"}


def shapes(least=1, most=5):
    ranks = st.sampled_from([rank for rank in (4, 1, 2, 3, 4, 5) if least <= rank <= most])
    return ranks.flatmap(lambda rank: st.tuples(*[st.sampled_from([2, 3, 4, 5, 1])] * rank))


@st.composite
def tensors(draw, shape, dtype):
    """Row-major, channels-last or in any order; perhaps with steps, or broadcast."""
    rank = len(shape)
    channels_last = [0, *range(2, rank), 1] if rank > 2 else list(range(rank))
    order = draw(st.sampled_from([channels_last, range(rank)]) | st.permutations(range(rank)))
    steps = [draw(st.sampled_from([1, 1, 1, 2])) for _ in shape]
    whole = [shape[k] * steps[k] for k in order]
    seed = torch.Generator().manual_seed(draw(st.integers(0, 9)))
    parent = (torch.rand(whole, generator=seed) * 100).to(dtype)
    view = parent.permute([list(order).index(k) for k in range(rank)])
    view = view[tuple(slice(None, None, step) for step in steps)]
    if draw(st.integers(0, 7)) == 0:
        return view.narrow(draw(st.integers(0, rank - 1)), 0, 1).expand(shape)
    return view


def layout(x):
    return [stride for size, stride in zip(x.shape, x.stride(), strict=True) if size > 1]


def storage(x):
    return x.untyped_storage().data_ptr()


def assert_like_pytorch(ours, theirs, *operands):
    """Both in the library, and by the way that a user's call takes."""
    for is_eager in True, False:
        _core.set_eager(is_eager)
        assert_same_tensor(ours, theirs, *operands)


def assert_same_tensor(ours, theirs, *operands):
    result, expected = ours(*operands), theirs(*operands)
    assert (type(result), result.dtype) == (torch.Tensor, expected.dtype)
    assert torch.equal(result, expected)
    assert layout(result) == layout(expected)
    is_alias = storage(expected) == storage(operands[0])
    assert (storage(result) == storage(operands[0])) == is_alias
    assert is_alias or (result.untyped_storage().resizable() and not result._is_view())
    if operands[0].is_floating_point() and expected.is_floating_point():
        leaves = [x.detach().requires_grad_() for x in operands]
        result, expected = ours(*leaves), theirs(*leaves)
        assert torch.equal(result, expected)
        assert layout(result) == layout(expected)
        weights = (torch.arange(result.numel()) % 4).reshape(result.shape).to(result.dtype)
        gradients = (torch.autograd.grad(y, leaves, weights) for y in (result, expected))
        assert all(map(torch.equal, *gradients))


@given(st.data(), shapes(), dtypes, dtypes)
def test_copies_and_casts(data, shape, source, dtype):
    x = data.draw(tensors(shape, source))
    assert_like_pytorch(restride.ascontiguousarray, torch.Tensor.contiguous, x)
    assert_like_pytorch(lambda x: restride.astype(x, dtype), lambda x: x.to(dtype, copy=True), x)
    assert_like_pytorch(lambda x: restride.astype(x, dtype, copy=False), lambda x: x.to(dtype), x)


@given(st.data(), shapes(), dtypes)
def test_reshape(data, shape, dtype):
    x, cut = data.draw(tensors(shape, dtype)), data.draw(st.integers(0, len(shape)))
    new = data.draw(st.sampled_from([(*shape[:cut], -1), (math.prod(shape[:cut]), *shape[cut:])]))
    assert_like_pytorch(lambda x: restride.reshape(x, new), lambda x: x.reshape(new), x)


@given(st.data(), shapes(), dtypes, st.sampled_from([1, 2, 3, 6]))
def test_joins(data, shape, dtype, count):
    kinds = data.draw(
        st.sampled_from([st.just(dtype), dtypes.filter(lambda t: t.is_floating_point)])
    )
    first = data.draw(tensors(shape, data.draw(kinds)))
    pieces = [first + k for k in range(count)]
    if data.draw(st.booleans()):
        pieces = [first] + [data.draw(tensors(shape, data.draw(kinds))) for _ in pieces[1:]]
    for ours, theirs, rank in (
        (restride.concatenate, torch.cat, len(shape)),
        (restride.stack, torch.stack, len(shape) + 1),
    ):
        k = data.draw(st.integers(-rank, rank - 1))
        assert_like_pytorch(lambda *xs: ours(xs, k), lambda *xs: theirs(xs, k), *pieces)  # noqa: B023


@given(st.data(), shapes(3), dtypes, st.sampled_from(list(MODES)))
def test_pad(data, shape, dtype, mode):
    x = data.draw(tensors(shape, dtype))
    pairs = [data.draw(st.tuples(*[st.integers(0, size - 1)] * 2)) for size in shape[2:]]
    flat = [width for pair in pairs[::-1] for width in pair]
    if any(flat):
        widths = [(0, 0), (0, 0), *pairs]
        assert_like_pytorch(
            lambda x: restride.pad(x, widths, mode), lambda x: F.pad(x, flat, MODES[mode]), x
        )


@given(st.data(), shapes(), dtypes, st.integers(-7, 7))
def test_roll_and_take(data, shape, dtype, shift):
    x, k = data.draw(tensors(shape, dtype)), data.draw(st.integers(0, len(shape) - 1))
    assert_like_pytorch(lambda x: restride.roll(x, shift, k), lambda x: x.roll(shift, k), x)
    assert_like_pytorch(lambda x: restride.roll(x, shift), lambda x: x.roll(shift), x)
    places = data.draw(st.lists(st.integers(0, shape[k] - 1), min_size=1, max_size=5))
    index = torch.tensor(places, dtype=data.draw(st.sampled_from([torch.int32, torch.int64])))
    assert_like_pytorch(lambda x: restride.take(x, index, k), lambda x: x.index_select(k, index), x)


def test_every_result_is_an_ordinary_tensor():
    x = torch.arange(24.0).reshape(4, 6)
    for result in (
        restride.pad(x, 1, "mean"),
        restride.take(x, [9], 0, mode="wrap"),
        restride.take(x, 3),
        restride.rearrange(x, "a (b c) -> (c a) b", c=2),
        restride.quantize(x, 2, dtype=torch.float8_e5m2),
        restride.concatenate([x, x], None),
        restride.stack([x, x.numpy()], then=restride.Convert(torch.bfloat16)),
        restride.ascontiguousarray(torch.ones(1100, 1000).T),
    ):
        assert result.resize_(2_000_000).numel() == 2_000_000
    with torch.inference_mode():
        assert restride.roll(x, 1).is_inference()
    assert not restride.roll(x, 1).is_inference()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("is_eager", [True, False])
def test_other_kinds_of_tensor_go_to_pytorch(is_eager):
    _core.set_eager(is_eager)
    x = torch.arange(24.0).reshape(4, 6)
    quantized = torch.quantize_per_tensor(x, 1, 0, torch.quint8)
    for other, values in (x.to_sparse(), torch.Tensor.to_dense), (quantized, torch.dequantize):
        for count in 2, 6:
            assert torch.equal(values(restride.concatenate([other] * count)), x.repeat(count, 1))
    nested = torch.nested.nested_tensor([x, x[1:]])
    assert torch.equal(restride.astype(nested, torch.float64)[1], x[1:].double())
    assert torch.equal(restride.concatenate([torch.empty(0), x]), x)


@pytest.mark.parametrize("is_eager", [True, False])
def test_bad_input_has_numpys_exception(is_eager):
    _core.set_eager(is_eager)
    x = torch.ones(4, 6)
    for count in 1, 9:
        with pytest.raises(ValueError, match="same shape"):
            restride.stack([x] * count + [x[1:]])
        with pytest.raises(IndexError, match="axis 2 is out of bounds"):
            restride.concatenate([x] * count, 2)
    with pytest.raises(ValueError, match="cannot reshape"):
        restride.reshape(x, 7)
    with pytest.raises(ValueError, match="Unable to avoid"):
        restride.reshape(x.T, -1, copy=False)
    with pytest.raises(IndexError, match="index 4 is out of bounds"):
        restride.take(x, torch.tensor([4]), 0)


def test_a_small_call_keeps_our_rules():
    _core.set_eager(False)
    memory = torch.arange(600.0).numpy()
    restride.copyto(torch.from_numpy(memory[1:]), torch.from_numpy(memory[:-1]))
    assert memory.tolist() == [0, *range(599)]
    x, out = torch.arange(600.0).reshape(6, 100), torch.zeros(6, 100)
    restride.copyto(out, x)
    assert torch.equal(out, x)
    restride.copyto(out[:, :-1], x[:, 1:])
    assert torch.equal(out[:, :-1], x[:, 1:])
    restride.copyto(out[2::2, :-1], out[:4:2, :-1])
    assert torch.equal(out[2::2, :-1], x[:4:2, 1:])
    with pytest.raises(TypeError, match="same_kind"):
        restride.copyto(out.int(), x)
    for index in torch.tensor([4, 1]), torch.tensor([-1, 2]), torch.tensor([[3]]), torch.tensor(2):
        assert torch.equal(restride.take(x, index, 0), x[index])
    for pieces in [x, x.numpy()], [x, x.double()]:
        assert torch.equal(restride.stack(pieces)[1], x)
