"""While PyTorch records a call, it gives the answer that NumPy gives, or is refused."""

import inspect

import numpy as np
import pytest

import restride
from restride import _core

torch = pytest.importorskip("torch")
forward_ad = torch.autograd.forward_ad
pytestmark = pytest.mark.filterwarnings(
    "ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning", "ignore::FutureWarning"
)
SHAPE = (2, 3, 4)


def copied(module, x):
    out = x * 0
    module.copyto(out[:, 1:], x[:, :1])
    module.copyto(out[:1], x[1:], where=np.arange(4) > 1)
    return out


def stacked_into(module, x):
    return module.stack([x[1], x[0]], out=x * 0)


def rearranged(module, x):
    module = pytest.importorskip("einops") if module is np else module
    return module.rearrange(x, "a b (c d) -> (d a) b c", d=2)


def packed(module, x):
    if module is restride:
        return restride.pack(x, [1], [2])
    return np.pad(x, [(0, 0), (0, 1), (0, 0)]).reshape(2, 2, 2, 4).swapaxes(2, 3)


def unpacked(module, x):
    if module is restride:
        return restride.unpack(x, [0], (7, 3))
    return x.swapaxes(1, 2).reshape(8, 3)[:7]


# Each only moves elements, so its derivative is the same call.
CALLS = {
    "ascontiguousarray": lambda module, x: module.ascontiguousarray(x.swapaxes(0, 2)),
    "asfortranarray": lambda module, x: module.asfortranarray(x),
    "astype": lambda module, x: module.astype(x, "f8"),
    "reshape": lambda module, x: module.reshape(x.swapaxes(0, 1), (4, -1)),
    "reshape F": lambda module, x: module.reshape(x, (4, -1), "F"),
    "pad constant": lambda module, x: module.pad(x, ((0, 1), (2, 0), (1, 3))),
    "pad edge": lambda module, x: module.pad(x, (1, 2), "edge"),
    "pad reflect": lambda module, x: module.pad(x[:1], (5, 2), "reflect"),
    "pad symmetric": lambda module, x: module.pad(x, 5, "symmetric"),
    "pad wrap": lambda module, x: module.pad(x, [[3, 7]], "wrap"),
    "roll": lambda module, x: module.roll(x, 5),
    "roll axes": lambda module, x: module.roll(x, -1, (1, 2)),
    "concatenate": lambda module, x: module.concatenate([x, x[:, 1:]], 1),
    "concatenate flat": lambda module, x: module.concatenate([x, x[0]], None),
    "stack": lambda module, x: module.stack([x, x * 2], -1),
    "take": lambda module, x: module.take(x, [[2, -1], [0, -3]], -2),
    "take flat": lambda module, x: module.take(x, [-1, 30], mode="wrap"),
    "take clip": lambda module, x: module.take(x, -1, 2, mode="clip"),
    "rearrange": rearranged,
    "pack": packed,
    "unpack": unpacked,
    "stack out": stacked_into,
    "copyto": copied,
}
LIBRARY_ONLY = {
    "a scale": lambda x: torch.from_numpy(restride.convert(np.ones(4), "f8", scale=x[0, 0])),
    "transpose_inplace": lambda x: restride.transpose_inplace(x * 1),
    "pad maximum": lambda x: restride.pad(x, 1, "maximum"),
}


def sample(seed):
    return torch.randint(1, 100, SHAPE, generator=torch.Generator().manual_seed(seed)).float()


def traced(function, x):
    return torch.jit.trace(function, sample(0), check_trace=False)(x)


def made_into_a_graph(function, x, **keywords):
    from torch.fx.experimental.proxy_tensor import make_fx

    return make_fx(lambda x: function(x), **keywords)(sample(0))(x)


def tangent(function, x):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(function(forward_ad.make_dual(sample(0), x))).tangent


def by_gradients(function, x):
    return torch.autograd.functional.jvp(function, sample(0), x)[1]


RECORDERS = {
    "autograd": by_gradients,
    "forward AD": tangent,
    "jit.trace": traced,
    "make_fx": made_into_a_graph,
    "make_fx before dispatch": lambda f, x: made_into_a_graph(f, x, pre_dispatch=True),
    "vmap": lambda function, x: torch.vmap(function)(torch.stack([sample(0), x]))[1],
}


def assert_like_numpy(name, result, x):
    expected = CALLS[name](np, x.numpy())
    assert result.numpy().dtype == expected.dtype
    assert np.array_equal(result.numpy(), expected), name


@pytest.mark.parametrize("is_eager", [True, False])
@pytest.mark.parametrize("recorder", RECORDERS)
def test_pytorch_records_its_own_functions(recorder, is_eager):
    _core.set_eager(is_eager)
    for name, call in CALLS.items():
        result = RECORDERS[recorder](lambda x, call=call: call(restride, x), sample(1))
        assert_like_numpy(name, result, sample(1))


def test_a_trace_takes_negative_indices():
    _core.set_eager(False)
    x, index = torch.arange(800.0).reshape(20, 40), torch.arange(30)
    take = torch.jit.trace(lambda x, index: restride.take(x, index, 1), (x, index))
    assert torch.equal(take(x, -index), x[:, -index])
    assert torch.equal(restride.take(x, -index, 1), x[:, -index])
    assert torch.equal(restride.take(x, index * 7 % 40, 1), x[:, index * 7 % 40])


def test_a_plain_tensor_needs_no_shortcut(monkeypatch):
    for name in restride.__all__:
        monkeypatch.setattr(restride, name, inspect.unwrap(getattr(restride, name)))
    for name, call in CALLS.items():
        assert_like_numpy(name, call(restride, sample(1)), sample(1))


@pytest.mark.parametrize("recorder", RECORDERS)
def test_the_other_functions_are_refused(recorder):
    for call in LIBRARY_ONLY.values():
        with pytest.raises(RuntimeError, match=r"requires grad|has a tangent|PyTorch is tracing"):
            RECORDERS[recorder](call, sample(1))


@pytest.mark.filterwarnings("ignore:Dynamo does not know")
def test_compiling():
    pytest.importorskip("einops")
    whole = [name for name in CALLS if name != "copyto"]  # its mask is an array

    def everything(x):
        return [CALLS[name](restride, x) for name in whole]

    compiled = torch.compile(everything, backend="eager", fullgraph=True)
    for x in sample(0), sample(1):
        for name, result in zip(whole, compiled(x), strict=True):
            assert_like_numpy(name, result, x)

    def with_breaks(x):
        narrow = restride.reshape(x.bfloat16().transpose(0, 1), -1)
        others = [call(x) for call in LIBRARY_ONLY.values()]
        return restride.convert(narrow, torch.bfloat16, scale=2), copied(restride, x), *others

    compiled = torch.compile(with_breaks, backend="eager")
    for x in sample(0), sample(1):
        assert all(map(torch.equal, compiled(x), with_breaks(x)))


def test_compiling_a_public_function_itself():
    pieces = [sample(0), sample(1)]
    stack = torch.compile(restride.stack, backend="eager", fullgraph=True)
    assert torch.equal(stack(pieces, axis=1), torch.stack(pieces, 1))


@pytest.mark.filterwarnings("ignore:Dynamo")
def test_compiling_a_function_of_arrays():
    x = sample(1).numpy()
    for call in CALLS["reshape"], CALLS["pad edge"], CALLS["stack"], rearranged:
        torch.compiler.reset()
        assert np.array_equal(torch.compile(call, backend="eager")(restride, x), call(np, x))


def test_a_symbolic_trace_is_refused():
    with pytest.raises(RuntimeError, match="symbolic_trace"):
        torch.fx.symbolic_trace(lambda x: restride.roll(x, 1))


class Marked(torch.Tensor):
    pass


def test_subclasses_and_other_devices():
    x = sample(1)
    for name, call in CALLS.items():
        result = call(restride, x.as_subclass(Marked))
        assert type(result) is Marked
        assert_like_numpy(name, result, x)
        on_meta = call(restride, x.to("meta"))
        assert (on_meta.is_meta, on_meta.shape) == (True, result.shape)
    assert torch.equal(restride.convert(x.as_subclass(Marked), "f4", scale=2), x * 2)


def test_the_default_device_does_not_count():
    x = sample(1)
    for name, call in CALLS.items():
        for given in x, x.as_subclass(Marked):
            with torch.device("meta"):
                result = call(restride, given)
            assert_like_numpy(name, result, x)


def test_an_index_out_of_range_is_refused():
    for index in 2, -3:
        with pytest.raises((IndexError, RuntimeError), match="out of"):
            restride.take(sample(0).requires_grad_(), [index], 0)
