"""A graph holds each conversion as a custom op, and gives the bits of the plain call."""

import subprocess
import sys

import numpy as np
import pytest
from test_recording import RECORDERS, sample

import restride
from restride import Convert, Dequantize, Quantize

torch = pytest.importorskip("torch")
pytest.importorskip("einops")
pytestmark = pytest.mark.filterwarnings(
    "ignore::torch.jit.TracerWarning",
    "ignore::DeprecationWarning",
    "ignore::FutureWarning",
    "ignore:There is a performance drop",
)
NORMALISE = Convert(np.float32, scale=np.array([0.1, 0.2, 0.3, 0.4]), bias=-1, axis=-1)
HALVE = Convert(np.dtype("f2"), scale=np.float32(0.5))
STEPS = torch.tensor([[[0.5, 2]]], dtype=torch.bfloat16)
CALLS = {
    "convert": lambda x: restride.convert(x.mT, torch.bfloat16, scale=255.0, divide=True),
    "convert out": lambda x: restride.convert(
        x, "f4", bias=[1, 2, 3, -50], function="relu", out=x * 0
    ),
    "quantize": lambda x: restride.quantize(x, STEPS, 3, dtype=torch.int8, block=(9, 9, 2)),
    "dequantize": lambda x: restride.dequantize(x.byte(), STEPS, block=(9, 9, 2)),
    "stack": lambda x: restride.stack([x, x * 2], 1, then=NORMALISE),
    "concatenate": lambda x: restride.concatenate([x, x[:1]], then=Quantize(2, dtype=torch.uint8)),
    "pad": lambda x: restride.pad(x.char(), (1, 2), constant_values=7, then=Dequantize(0.25, 1)),
    "pad edge": lambda x: restride.pad(x, [(0, 1), (2, 0), (0, 0)], "edge", then=NORMALISE),
    "roll": lambda x: restride.roll(x, (1, 2), (0, 2), then=NORMALISE),
    "roll flat": lambda x: restride.roll(x, 5, then=NORMALISE),
    "take": lambda x: restride.take(x, [[2, -1], [0, 0]], 1, then=NORMALISE),
    "rearrange": lambda x: restride.rearrange(x, "a b (c d) -> (a b) (d c)", d=2, then=NORMALISE),
    "pack": lambda x: restride.pack(x, [1], [4], 9, then=NORMALISE),
    "unpack": lambda x: restride.unpack(x, [1], (2, 11), then=HALVE),
}


def everything(x):
    return [call(x) for call in CALLS.values()]


def assert_same(results, x):
    for name, result, expected in zip(CALLS, results, everything(x), strict=True):
        assert (result.dtype, result.stride()) == (expected.dtype, expected.stride()), name
        assert torch.equal(result, expected), name


class Everything(torch.nn.Module):
    def forward(self, x):
        return everything(x)


@pytest.mark.parametrize("recorder", ["jit.trace", "make_fx", "make_fx before dispatch", "vmap"])
def test_recording(recorder):
    assert_same([RECORDERS[recorder](call, sample(1)) for call in CALLS.values()], sample(1))


@pytest.mark.parametrize("recorder", ["autograd", "forward AD"])
def test_a_derivative_is_refused(recorder):
    for name in "convert", "quantize", "stack", "take":
        with pytest.raises(RuntimeError, match=r"has no (gradient|derivative); use tensor\.detach"):
            RECORDERS[recorder](CALLS[name], sample(1))


def test_a_gradient_is_refused_in_a_graph():
    weight = sample(0).requires_grad_()
    for call in CALLS["stack"], lambda x: restride.convert(x.detach(), "f4", scale=x[0, 0]):
        with pytest.raises(RuntimeError, match="has no gradient"):
            RECORDERS["make_fx"](lambda x, call=call: call(x * weight), sample(1))
    with pytest.raises(RuntimeError, match="has no gradient"):
        torch.func.grad(lambda x: CALLS["convert"](x).sum())(sample(0))


def test_compiling_one_graph():
    compiled = torch.compile(everything, backend="aot_eager", fullgraph=True)
    for x in sample(0), sample(1):
        assert_same(compiled(x), x)


def test_exporting_one_op_for_each_call():
    program = torch.export.export(Everything(), (sample(0),))
    assert sum("restride" in str(node.target) for node in program.graph.nodes) == len(CALLS)
    assert_same(program.module()(sample(1)), sample(1))


def test_a_batch_of_any_size():
    class Batch(torch.nn.Module):
        def forward(self, x):
            return restride.pad(x, [(0, x.shape[0]), (1, 1), (0, 0)], then=NORMALISE)

    batch = ({0: torch.export.Dim("batch")},)
    program, x = (
        torch.export.export(Batch(), (sample(0),), dynamic_shapes=batch),
        torch.rand(5, 3, 4),
    )
    assert torch.equal(program.module()(x), Batch()(x))


def test_the_meta_device_gives_shapes():
    for name in "convert", "stack", "pad", "unpack":
        result, expected = CALLS[name](sample(0).to("meta")), CALLS[name](sample(0))
        assert result.is_meta
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)


def test_opcheck():
    import restride.torch_ops  # noqa: F401

    x, ops = sample(0).mT, torch.ops.restride
    convert = torch.float16, torch.tensor([1.0, 2, 3]), None, 2, "relu", False
    quantize = torch.int8, torch.tensor(2.0), torch.tensor(1), None
    dequantize = torch.float32, STEPS, None, [9, 9, 2], None, -STEPS
    for op, arguments in {
        ops.convert: (x, *convert),
        ops.quantize: (x, *quantize),
        ops.dequantize: (x.char(), *dequantize),
        ops.then_convert: ("concatenate", [x, x], [1], "", 0, *convert),
        ops.then_quantize: ("pad", [x], [0, 0, 1, 2, 1, 0], "constant", 5, *quantize),
        ops.then_dequantize: (
            "take",
            [x.char(), torch.tensor([1, 0])],
            [1],
            "raise",
            0,
            *dequantize,
        ),
    }.items():
        assert set(torch.library.opcheck(op.default, arguments).values()) == {"SUCCESS"}


def test_the_first_tensor_comes_while_compiling():
    script = """
import restride, torch
def call(x):
    return restride.convert(restride.reshape(x.T, -1), torch.float32, scale=2)
x = torch.arange(6).reshape(2, 3).bfloat16()
assert torch.compile(call, backend="eager", fullgraph=True)(x).tolist() == [0, 6, 2, 8, 4, 10]
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)


def test_a_conversion_made_while_compiling_any_size():
    def batch_of(images, deviation, size):
        normalise = Convert(torch.float32, scale=1 / deviation, bias=0.5, axis=1)
        crops = [image[:size, 1:].permute(2, 0, 1) for image in images]
        return restride.reshape(restride.stack(crops, then=normalise).mT, (len(images), -1))

    compiled = torch.compile(batch_of, backend="aot_eager", fullgraph=True, dynamic=True)
    for size in 4, 6:
        arguments = list((torch.rand(2, 9, size + 3, 3) * 255).byte()), torch.rand(3) + 1, size
        assert torch.equal(compiled(*arguments), batch_of(*arguments))
