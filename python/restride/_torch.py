"""PyTorch's tensors as NumPy arrays, and back. It is imported once a tensor has been seen."""

from functools import lru_cache
from typing import Any

import torch

from ._dtypes import Array, DType, is_stand_in, name_of, stand_in

BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


@lru_cache
def _numpy_dtype(dtype: Any) -> DType:
    try:
        empty: Array = torch.empty(0, dtype=dtype, device="cpu").numpy()
    except TypeError:
        return stand_in(str(dtype).removeprefix("torch."), dtype.itemsize)
    return empty.dtype


def numpy_dtype(dtype: Any) -> Any:
    return _numpy_dtype(dtype) if isinstance(dtype, torch.dtype) else dtype


def is_lazy(tensor: Any) -> bool:
    """Whether its memory holds other values than it stands for."""
    return bool(tensor.is_conj() or tensor.is_neg())


def to_array(tensor: Any) -> Array:
    """Return a view, or a copy of a lazy tensor."""
    if tensor.requires_grad:
        raise RuntimeError("restride cannot take a tensor that requires grad; use tensor.detach()")
    if not tensor.is_cpu:
        raise TypeError(
            f"restride needs a tensor on the CPU, not {tensor.device}; use tensor.cpu()"
        )
    if tensor.layout != torch.strided or tensor.is_quantized or tensor.is_nested:
        raise TypeError("restride cannot take a sparse, quantized or nested tensor")
    if is_lazy(tensor):
        tensor = tensor.resolve_conj().resolve_neg()
    dtype = _numpy_dtype(tensor.dtype)
    array: Array = (tensor.view(BITS[dtype.itemsize]) if dtype.names else tensor).numpy()
    return array.view(dtype) if dtype.names else array


def to_tensor(array: Array) -> Any:
    name = name_of(array.dtype)
    if array.dtype.isbuiltin == 2 or is_stand_in(array.dtype):  # 2 stands for ml_dtypes'
        if not hasattr(torch, name):
            raise TypeError(f"PyTorch has no {name}")
        return torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, name))
    return torch.from_numpy(array)


def finish_writing(tensor: Any, array: Array) -> None:
    if is_lazy(tensor):
        tensor.copy_(to_tensor(array))
    else:  # so that autograd notices, if it had saved the old values
        torch.autograd.graph.increment_version(tensor)
