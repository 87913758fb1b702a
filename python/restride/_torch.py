"""PyTorch's tensors as NumPy arrays, and back, and when that is allowed.

An array on a tensor's memory lasts for one call. It would not follow the tensor to a new storage.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from . import _core
from ._dtypes import PAIRS, Array, DType, as_dtype, is_stand_in, name_of, stand_in
from ._packed import halves_of
from ._scaling import UNSCALED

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


def _to_dlpack(tensor: Tensor) -> Any:
    """For a PyTorch without the exchange API, whose DLPack may lack the type too."""
    if not tensor.is_cpu or _core.is_recording():
        return None
    dtype = DTYPES[tensor.dtype]
    data = tensor.detach().view(BITS[dtype.itemsize]) if dtype.names else tensor
    return torch.utils.dlpack.to_dlpack(data)


HOOKS = {
    "tensor_class": torch.Tensor,
    "parameter_class": torch.nn.Parameter,
    "dtype_class": torch.dtype,
    "exchange_api": getattr(torch.Tensor, "__dlpack_c_exchange_api__", None),
    "to_dlpack": _to_dlpack,
    "numpy_dtypes": DTYPES,
    "torch_dtypes": {numpys: pytorchs for pytorchs, numpys in DTYPES.items()},
    # What PyTorch's compiled code calls. torch.empty_strided takes twice as long.
    "empty_strided": torch._C._dynamo.guards._empty_strided_cpu,
    "get_num_threads": torch.get_num_threads,
    "is_tracing": torch._C._is_tracing,
    "count_dispatch_modes": torch._C._len_torch_dispatch_stack,
    "has_transforms": torch._C._are_functorch_transforms_active,
    "has_function_mode": torch._C._is_torch_function_mode_enabled,
    "is_before_dispatch": partial(
        torch._C._dispatch_tls_is_dispatch_key_included, torch._C.DispatchKey.PreDispatch
    ),
    "forward_ad": forward_ad,
    "is_grad_enabled": torch.is_grad_enabled,
    "is_conj": torch.Tensor.is_conj,
    "is_neg": torch.Tensor.is_neg,
    "data_ptr": torch.Tensor.data_ptr,
    "storage_offset": torch.Tensor.storage_offset,
    "is_wrapper_or_zeros": lambda x: torch._is_functional_tensor(x) or x._is_zerotensor(),
    "cat": torch.cat,
    "stack": torch.stack,
    "copy": torch.Tensor.copy_,
    "reshape": torch.Tensor.reshape,
    "index_select": torch.Tensor.index_select,
    "dtype_name": "dtype",
    "requires_grad_name": "requires_grad",
    "level_name": "_current_level",
}
_core.use_pytorch(HOOKS)


def torch_dtype(dtype: Any) -> Any:
    if isinstance(dtype, torch.dtype):
        return dtype
    dtype = as_dtype(dtype)
    name = name_of(dtype) if dtype.names else dtype.name  # torch.compile warns of a cache
    if not dtype.isnative or name not in BY_NAME:
        raise TypeError(f"a tensor cannot have the dtype {dtype}")
    return BY_NAME[name]


def usable_dtype(dtype: Any) -> Any:
    if (dtype := torch_dtype(dtype)) not in DTYPES:
        raise TypeError(f"PyTorch has no operations for {dtype}, so restride makes no such tensor")
    return dtype


def has_pairs(dtype: Any) -> bool:
    return PAIRS in BY_NAME and dtype == BY_NAME[PAIRS]


def numpy_dtype(dtype: Any) -> DType:
    return DTYPES[usable_dtype(dtype)]


def uncompiled(function: Callable[..., Any]) -> Any:
    """torch.compile ends its graph there, and runs the function as it is."""
    return torch.compiler.disable(function) if is_dynamo_compiling() else function


def is_recording() -> bool:
    """Whether something takes note of PyTorch's operations, and would miss the library's."""
    return is_dynamo_compiling() or _core.is_recording()


def refuse_derivatives(tensor: Tensor) -> None:
    if tensor.requires_grad and torch.is_grad_enabled():
        raise RuntimeError(
            "the tensor requires grad, and this call has no gradient; use tensor.detach()"
        )
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None:
        raise RuntimeError(
            "the tensor has a tangent, and this call has no derivative; use tensor.detach()"
        )


def refuse_other_kinds(tensor: Tensor, allows_meta: bool) -> None:
    if not tensor.is_cpu and not (allows_meta and tensor.is_meta):
        raise TypeError(f"this call needs a tensor on the CPU, not {tensor.device}")
    if tensor.layout is not torch.strided or tensor.is_quantized or tensor.is_nested:
        raise TypeError("this call cannot take a sparse, quantized or nested tensor")
    if tensor.dtype not in DTYPES:
        raise TypeError(f"this call cannot take a tensor of {tensor.dtype}")


def _is_lazy(tensor: Tensor) -> bool:
    """Whether its memory holds other values than it stands for."""
    return bool(tensor.is_conj() or tensor.is_neg())


def plain_array(tensor: Any) -> Array | None:
    """Return a view, or None where only PyTorch's own functions would follow all its rules."""
    return None if is_dynamo_compiling() else _core.plain_array(tensor)


def plain_arrays(tensors: Sequence[Any]) -> tuple[Array, ...] | None:
    return None if is_dynamo_compiling() else _core.plain_arrays(tuple(tensors))


def _to_array(tensor: Tensor) -> Array:
    if (array := _core.plain_array(tensor)) is not None:
        return array
    if _core.is_recording():
        raise RuntimeError(
            "PyTorch is tracing or transforming this call, and has no such function to record"
        )
    refuse_derivatives(tensor)
    refuse_other_kinds(tensor, False)
    if type(tensor).__torch_dispatch__ is torch.Tensor.__torch_dispatch__:
        stored = tensor.resolve_conj().resolve_neg() if _is_lazy(tensor) else tensor
        array = _core.view_tensor(stored, DTYPES[tensor.dtype])
    if array is None:
        raise TypeError(f"this call cannot reach the memory of this {type(tensor).__name__}")
    return array


def to_array(tensor: Tensor) -> Array:
    """Return a view, or a copy of a lazy tensor, for a call that PyTorch cannot do."""
    array: Array = uncompiled(_to_array)(tensor)
    return array


def to_numpys(tensor: Tensor) -> Array:
    """The same, but a dtype that NumPy lacks is widened to one that it has."""
    if tensor.dtype in DTYPES and DTYPES[tensor.dtype].names:
        tensor = tensor.to(torch.complex64 if tensor.is_complex() else torch.float32)
    return to_array(tensor)


def as_tensor(x: Any) -> Tensor:
    """Return `x` itself, or a copy of an array, to serve as an operand. A trace follows this."""
    if isinstance(x, torch.Tensor):
        return x
    if is_dynamo_compiling():
        return torch.as_tensor(x)
    array = np.array(x, x.dtype.newbyteorder("="), order="C")
    if array.dtype.isbuiltin == 2 or is_stand_in(array.dtype):  # 2 stands for ml_dtypes'
        return torch.from_numpy(array.view(f"i{array.itemsize}")).view(torch_dtype(array.dtype))
    return torch.from_numpy(array)


def to_tensor(result: Any) -> Tensor:
    """Return the fresh tensor under a result. NumPy's is copied, so that it can grow."""
    tensor = _core.tensor_of(result)
    return as_tensor(np.asarray(result)).clone() if tensor is None else tensor


def element(value: Any, dtype: DType) -> Array:
    if name_of(dtype) == PAIRS:  # PyTorch has no cast to it
        pair = np.zeros(1, dtype)
        _core.convert(halves_of(pair), np.full(2, value, np.float32), UNSCALED)
        return pair.reshape(())
    return to_array(as_tensor(np.asarray(value).reshape(())).to(torch_dtype(dtype)))


def check_writable(tensor: Tensor) -> None:
    if (
        not is_dynamo_compiling()
        and tensor.is_inference()
        and not torch.is_inference_mode_enabled()
    ):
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
        tensor.copy_(_core.tensor_of(array))
    else:
        mark_written(tensor)
