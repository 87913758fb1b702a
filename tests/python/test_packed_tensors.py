"""Packed data in tensors, PyTorch's pairs of e2m1, and the example that packs a checkpoint."""

import runpy
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from test_packed import E2M1, MOVES, naive, noise
from test_recording import RECORDERS, sample

import restride
from restride import Convert, Dequantize, packed

torch = pytest.importorskip("torch")
PAIRS = torch.float4_e2m1fn_x2
pytestmark = pytest.mark.filterwarnings(
    "ignore::torch.jit.TracerWarning",
    "ignore::DeprecationWarning",
    "ignore::FutureWarning",
    "ignore:There is a performance drop",
)


def bytes_of(*values):
    return torch.tensor(values, dtype=torch.uint8)


def assert_tensor(result, expected):
    assert type(result) is torch.Tensor
    assert result.tolist() == np.asarray(expected).tolist()


def test_known_answers():
    pairs, reals = bytes_of(0x21, 0xF7).view(PAIRS), torch.tensor([0.5, 1, 6, -6])
    for result in (
        restride.convert(reals, PAIRS),
        restride.astype(reals, PAIRS),
        restride.quantize(reals * 2, 2, dtype=PAIRS),
        restride.convert(reals, PAIRS, out=torch.empty(2, dtype=PAIRS)),
    ):
        assert (result.dtype, result.view(torch.uint8).tolist()) == (PAIRS, [0x21, 0xF7])
    e8m0, e4m3 = bytes_of(128).view(torch.float8_e8m0fnu), bytes_of(0x44).view(torch.float8_e4m3fn)
    assert_tensor(restride.dequantize(pairs, e8m0), [1, 2, 12, -12])
    assert_tensor(restride.dequantize(pairs, e4m3), [1.5, 3, 18, -18])
    for dtype in torch.bfloat16, torch.float32, torch.int8:
        assert torch.equal(restride.astype(pairs, dtype), reals.to(dtype))


def test_e8m0_rounds_up_unless_it_is_a_cast():
    reals, e8m0 = torch.tensor([1, 1.25, 4]), torch.float8_e8m0fnu
    assert restride.convert(reals, e8m0).view(torch.uint8).tolist() == [127, 128, 129]
    assert restride.astype(reals, e8m0).float().tolist() == reals.to(e8m0).float().tolist()


@pytest.mark.parametrize("order", ["little", "big"])
def test_a_view_of_a_tensor_gives_tensors(order):
    data = noise(3, 6)
    x, expected = packed(torch.tensor(data), "uint4", bitorder=order), naive(data, "uint4", order)
    assert_tensor(restride.astype(x, torch.bfloat16), expected)
    assert_tensor(restride.astype(x.transpose(), torch.complex64), expected.T)
    assert_tensor(restride.lookup(x, torch.tensor(E2M1).bfloat16()), E2M1[expected])
    assert_tensor(restride.block_range(x, (1, 12))[1], expected.max(1, keepdims=True))
    for move in MOVES.values():
        assert type(move(restride, x).data) is torch.Tensor
        assert_tensor(restride.convert(move(restride, x), torch.int8), move(np, expected))
        assert_tensor(move(restride, x, then=Convert(torch.half)), move(np, expected))


def test_pairs_are_moved_whole():
    data = noise(3, 5)
    pairs, then = torch.tensor(data).view(PAIRS), Dequantize(2)
    for name, move in MOVES.items():
        # The code of 3 is 5.
        moved = (
            np.pad(data, ((1, 0), (3, 1)), constant_values=0x55)
            if name == "pad"
            else move(np, data)
        )
        assert_tensor(move(restride, pairs).view(torch.uint8), moved)
        assert_tensor(move(restride, pairs, then=then), 2 * naive(moved, "float4_e2m1fn"))


def test_a_view_follows_its_tensor():
    data, weight = torch.zeros(2, 3, dtype=torch.uint8), torch.ones(2, 3, requires_grad=True)
    view, product = packed(data, "uint12"), (weight * data).sum()
    data.share_memory_()
    restride.convert(torch.full((2, 2), 0xFFF), "uint12", out=view)
    assert data.eq(255).all()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()
    data.resize_(1, 3)
    with pytest.raises(ValueError, match="changed its shape"):
        restride.astype(view, torch.int32)


def test_refusals():
    with pytest.raises(ValueError, match="even length"):
        restride.convert(torch.ones(3), PAIRS)
    with pytest.raises(ValueError, match="without gaps"):
        restride.convert(torch.tensor(noise(2, 2)).view(PAIRS).T, torch.float32)
    weight = torch.ones(4, requires_grad=True)
    with pytest.raises(RuntimeError, match="has no gradient"):
        restride.block_range(weight, [2])
    with pytest.raises(RuntimeError, match="has no gradient"):
        restride.convert(weight, "int4", out=packed(bytes_of(0, 0), "int4"))


TABLE = torch.linspace(-1, 1, 256)
RECORDED = [
    lambda x: restride.dequantize(restride.convert(x, PAIRS, scale=0.2), 2, bias=1),
    lambda x: restride.astype(restride.astype(x / 4, PAIRS), torch.float32),
    lambda x: restride.stack([x.byte()] * 2, then=Dequantize(2, table=TABLE, bias=[1, 2, 3, 4])),
    lambda x: restride.lookup(x.byte(), TABLE),
]
NOT_RECORDED = [
    lambda x: restride.block_range(x, (1, 2, 2))[1],
    lambda x: restride.astype(packed(x.byte(), "int4")[1:], torch.float32),
    lambda x: restride.pad(packed(x.byte(), "int4"), 1, then=Convert(torch.float32)),
    lambda x: restride.convert(x, "int8", out=packed(x.byte(), "int8")).data,
]


@pytest.mark.parametrize("recorder", ["jit.trace", "make_fx"])
def test_recording(recorder):
    for call in RECORDED:
        assert torch.equal(RECORDERS[recorder](call, sample(1)), call(sample(1)))
    for call in NOT_RECORDED:
        with pytest.raises(RuntimeError, match="no such function to record"):
            RECORDERS[recorder](call, sample(1))


@pytest.mark.parametrize("calls", [RECORDED, NOT_RECORDED], ids=["one graph", "outside"])
def test_compiling(calls):
    def everything(x):
        return [call(x) for call in calls]

    compiled = torch.compile(everything, backend="aot_eager", fullgraph=calls is RECORDED)
    for x in sample(0), sample(1):
        assert all(map(torch.equal, compiled(x), everything(x)))


def test_a_table_has_a_gradient():
    table = TABLE.clone().requires_grad_()
    restride.lookup(bytes_of(3, 3, 9), table).sum().backward()
    assert (table.grad[[3, 9]].tolist(), table.grad.sum()) == ([2, 1], 3)


def test_the_example_packs_a_checkpoint(tmp_path, monkeypatch, capsys, request):
    files = pytest.importorskip("safetensors.torch")
    source, result = str(tmp_path / "source"), str(tmp_path / "result")
    weight = torch.randn(9, 96, generator=torch.Generator().manual_seed(1)).bfloat16()
    weight[2, :32] = 0
    files.save_file({"weight": weight, "bias": torch.arange(9.0)}, source)
    monkeypatch.setattr(sys, "argv", ["int4_checkpoint.py", source, result, "--compare"])
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    runpy.run_path(str(Path(__file__).parents[2] / "examples/int4_checkpoint.py"), None, "__main__")
    assert "The same bytes" in capsys.readouterr().out
    stored = files.load_file(result)
    assert stored["bias"].tolist() == list(range(9))
    scales = stored["weight.scales"].float().numpy().repeat(32, 1)
    codes = naive(stored["weight.int4"].numpy(), "int4")
    assert (abs(codes * scales - weight.float().numpy()) <= scales / 2).all()
    assert (abs(codes.reshape(-1, 32)).max(1) == 7).sum() == 26
