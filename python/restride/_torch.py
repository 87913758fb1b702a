"""PyTorch's tensors as NumPy arrays, and back, and when that is allowed.

An array on a tensor's memory lasts for one call. It would not follow the tensor to a new storage.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from . import _core
from ._dtypes import Array, DType, as_dtype, is_stand_in, name_of, stand_in

Tensor = Any

IN_NUMPY = (
    *("bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
STAND_INS = (
    *("bfloat16", "complex32", "float4_e2m1fn_x2", "float8_e8m0fnu"),
    *("float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz"),
)
# The others, such as torch.int4, are names for which PyTorch has no operations.
BY_NAME = {name: getattr(torch, name) for name in IN_NUMPY + STAND_INS if hasattr(torch, name)}
DTYPES: dict[Any, DType] = {
    dtype: np.dtype(name) if name in IN_NUMPY else stand_in(name, dtype.itemsize)
    for name, dtype in BY_NAME.items()
}
BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
PLAIN_CLASSES = (torch.Tensor, torch.nn.Parameter)
EXCHANGE_API = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
PRE_DISPATCH = torch._C.DispatchKey.PreDispatch


def torch_dtype(dtype: Any) -> Any:
    if isinstance(dtype, torch.dtype):
        return dtype
    dtype = as_dtype(dtype)
    name = name_of(dtype) if dtype.names else dtype.name  # torch.compile warns of a cache
    if not dtype.isnative or name not in BY_NAME:
        raise TypeError(f"a tensor cannot have the dtype {dtype}")
    return BY_NAME[name]


def numpy_dtype(dtype: Any) -> DType:
    if (dtype := torch_dtype(dtype)) not in DTYPES:
        raise TypeError(f"PyTorch has no operations for {dtype}, so restride makes no such tensor")
    return DTYPES[dtype]


def uncompiled(function: Callable[..., Any]) -> Any:
    """torch.compile ends its graph there, and runs the function as it is."""
    return torch.compiler.disable(function) if is_dynamo_compiling() else function


def _is_recording() -> bool:
    """Whether something takes note of PyTorch's operations, and would miss the library's."""
    return bool(
        torch._C._is_tracing()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._dispatch_tls_is_dispatch_key_included(PRE_DISPATCH)
    )


def _refusal(tensor: Tensor) -> Exception | None:
    """Why the library must not work on this tensor's memory."""
    if tensor.requires_grad and torch.is_grad_enabled():
        return RuntimeError(
            "the tensor requires grad, and this call has no gradient; use tensor.detach()"
        )
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None:
        return RuntimeError(
            "the tensor has a tangent, and this call has no derivative; use tensor.detach()"
        )
    if not tensor.is_cpu:
        return TypeError(f"this call needs a tensor on the CPU, not {tensor.device}")
    if tensor.layout is not torch.strided or tensor.is_quantized or tensor.is_nested:
        return TypeError("this call cannot take a sparse, quantized or nested tensor")
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return TypeError(f"this call cannot reach the memory of a {type(tensor).__name__}")
    if tensor.dtype not in DTYPES:
        return TypeError(f"this call cannot take a tensor of {tensor.dtype}")
    return None


def _is_lazy(tensor: Tensor) -> bool:
    """Whether its memory holds other values than it stands for."""
    return bool(tensor.is_conj() or tensor.is_neg())


def _view(tensor: Tensor) -> Array:
    """Unlike tensor.numpy(), this leaves the tensor free to grow."""
    dtype = DTYPES[tensor.dtype]
    array = _core.view_tensor(tensor, dtype, EXCHANGE_API)
    if array is None:
        bits = tensor.detach().view(BITS[dtype.itemsize]) if dtype.names else tensor.detach()
        array = _core.view_tensor(tensor, dtype, torch.utils.dlpack.to_dlpack(bits))
        assert array is not None
    return array


def plain_arrays(tensors: Iterable[Tensor]) -> list[Array] | None:
    """Return views, or None where only PyTorch's own functions would follow all its rules."""
    if is_dynamo_compiling() or _is_recording():
        return None
    arrays = []
    for tensor in tensors:
        if type(tensor) not in PLAIN_CLASSES or _refusal(tensor) or _is_lazy(tensor):
            return None
        arrays.append(_view(tensor))
    return arrays


def plain_array(tensor: Tensor) -> Array | None:
    arrays = plain_arrays((tensor,))
    return None if arrays is None else arrays[0]


def _to_array(tensor: Tensor) -> Array:
    if _is_recording():
        raise RuntimeError(
            "PyTorch is tracing or transforming this call, and has no such function to record"
        )
    if refusal := _refusal(tensor):
        raise refusal
    return _view(tensor.resolve_conj().resolve_neg() if _is_lazy(tensor) else tensor)


def to_array(tensor: Tensor) -> Array:
    """Return a view, or a copy of a lazy tensor, for a call that PyTorch cannot do."""
    array: Array = uncompiled(_to_array)(tensor)
    return array


def to_numpys(tensor: Tensor) -> Array:
    """The same, but a dtype that NumPy lacks is widened to one that it has."""
    if tensor.dtype in DTYPES and DTYPES[tensor.dtype].names:
        tensor = tensor.to(torch.complex64 if tensor.is_complex() else torch.float32)
    return to_array(tensor)


def to_tensor(result: Any) -> Tensor:
    """Take over a fresh array."""
    array = np.asarray(result)
    if array.dtype.isbuiltin == 2 or is_stand_in(array.dtype):  # 2 stands for ml_dtypes'
        return torch.from_numpy(array.view(f"i{array.itemsize}")).view(torch_dtype(array.dtype))
    return torch.from_numpy(array)


def as_tensor(x: Any) -> Tensor:
    """Return `x` itself, or a copy of an array."""
    if isinstance(x, torch.Tensor):
        return x
    return to_tensor(np.array(x, x.dtype.newbyteorder("="), order="C"))


def to_view_or_tensor(result: Array) -> Tensor:
    """For a result that may be a view of a tensor, from its first element on.

    PyTorch makes that view, so that the two share their storage and their version counter.
    """
    owner: Any = result
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if not isinstance(owner, torch.Tensor):
        return to_tensor(result)
    return owner.as_strided(result.shape, [step // result.itemsize for step in result.strides])


def element(value: Any, dtype: DType) -> Array:
    return to_array(as_tensor(np.asarray(value).reshape(())).to(torch_dtype(dtype)))


def check_writable(tensor: Tensor) -> None:
    if is_dynamo_compiling():
        return
    if tensor.is_inference() and not torch.is_inference_mode_enabled():
        raise RuntimeError(
            "Inplace update to inference tensor outside InferenceMode is not allowed"
        )


def mark_written(tensor: Tensor) -> None:
    """So that autograd notices, if it had saved the old values."""
    if not tensor.is_inference():
        torch.autograd.graph.increment_version(tensor)


@contextmanager
def written(tensor: Tensor) -> Iterator[Array]:
    check_writable(tensor)
    array = to_array(tensor)
    yield array
    if _is_lazy(tensor):
        tensor.copy_(array.base)
    else:
        mark_written(tensor)
