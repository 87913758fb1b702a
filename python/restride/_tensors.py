"""The public functions, for tensors.

The library works on a plain tensor as on an array. PyTorch gets any other, and every call that it
is recording. It also gets the casts in which the library might differ from it.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch

from . import _copying, _core, _fallbacks, _joining, _padding, _patterns, _results
from ._dtypes import Array
from ._foreign import as_array, borrow, is_tensor
from ._results import Conversion, Operation
from ._scaling import Shape
from ._torch import (
    BY_NAME,
    DTYPES,
    IN_NUMPY,
    Tensor,
    as_tensor,
    check_writable,
    mark_written,
    plain_array,
    plain_arrays,
    to_array,
    to_numpys,
    to_tensor,
    to_view_or_tensor,
    torch_dtype,
    uncompiled,
    written,
)

NUMBER_TYPES = {bool: torch.bool, int: torch.long, float: torch.double, complex: torch.cdouble}
BOOLEAN, UNSIGNED, SIGNED, REAL, COMPLEX = range(5)  # "same_kind" never casts to an earlier one
CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


def _casts_safely(source: str, target: str) -> bool:
    """By NumPy's rule, which is told here of the types that it lacks."""
    if source.startswith("float8") and target in ("float16", "bfloat16", "complex32"):
        return target == "bfloat16" or source != "float8_e8m0fnu"
    if target == "bfloat16":
        return source in ("bool", "uint8", "int8")
    like = source if source in IN_NUMPY else "complex64" if source == "complex32" else "float32"
    return source == "bool" or (target in IN_NUMPY and np.can_cast(np.dtype(like), target))


SAFE_CASTS = {(BY_NAME[a], BY_NAME[b]) for a in BY_NAME for b in BY_NAME if _casts_safely(a, b)}


def _kind(dtype: Any) -> int:
    if dtype.is_complex or dtype.is_floating_point:
        return COMPLEX if dtype.is_complex else REAL
    return BOOLEAN if dtype == torch.bool else SIGNED if dtype.is_signed else UNSIGNED


def _check_casting(source: Any, target: Any, casting: Any) -> None:
    if casting not in CASTINGS:
        raise ValueError(f"casting must be one of {CASTINGS}, not {casting!r}")
    if not (
        source == target
        or casting == "unsafe"
        or (casting == "same_kind" and _kind(source) <= _kind(target))
        or (casting == "safe" and (source, target) in SAFE_CASTS)
    ):
        raise TypeError(f"Cannot cast from {source} to {target} according to the rule {casting!r}")


def _operand(x: Any) -> Any:
    """Return a tensor or an array."""
    return x if is_tensor(x) else as_array(x)


def _plain(x: Any) -> Array | None:
    return x if type(x) is np.ndarray else plain_array(x)


def _dtype_of(x: Any) -> Any:
    return x.dtype if is_tensor(x) else torch_dtype(x.dtype.newbyteorder("="))


def _listed(numbers: Any) -> Any:
    """Widths, shifts or sizes as Python's numbers, which NumPy and PyTorch both take."""
    if is_tensor(numbers):
        return to_numpys(numbers).tolist()
    return numbers.tolist() if isinstance(numbers, (np.ndarray, np.generic)) else numbers


def _copy_as(tensor: Tensor, dtype: Any, order: str) -> Tensor:
    if dtype in DTYPES and (array := plain_array(tensor)) is not None:
        result = _core.cast(array, DTYPES[dtype], order, "unsafe", True)
        if result is not None:
            return to_tensor(result)
    return _fallbacks.copy_as(tensor, dtype, order)


def dense(tensor: Tensor, dtype: Any, order: str) -> Tensor:
    if tensor.ndim == 0:
        tensor = tensor.reshape(1)
    if dtype is not None and (dtype := torch_dtype(dtype)) != tensor.dtype:
        return _copy_as(tensor, dtype, order)
    if (array := plain_array(tensor)) is None:
        return _fallbacks.contiguous(tensor, order)
    result = _copying.dense(array, None, order)
    return tensor if result is array else to_tensor(result)


def astype(tensor: Tensor, dtype: Any, copy: bool, order: Any, casting: Any) -> Tensor:
    dtype, order = torch_dtype(dtype), _fallbacks.resolve_order(tensor, order or "K", "CFAK")
    _check_casting(tensor.dtype, dtype, casting)
    if copy or dtype != tensor.dtype:
        return _copy_as(tensor, dtype, order)
    return tensor if order == "K" or tensor.ndim == 0 else dense(tensor, None, order)


def reshape(tensor: Tensor, shape: Any, order: Any, copy: bool | None) -> Tensor:
    if (array := plain_array(tensor)) is None:
        return _fallbacks.reshape(tensor, shape, order, copy)
    return to_view_or_tensor(_copying.reshape(array, _listed(shape), order, copy=copy))


def _copy_to_array(dst: Any, src: Tensor, casting: Any, where: Any) -> None:
    """The array's rules hold, but NumPy does not know what a type that it lacks may be cast to."""
    if (array := to_array(src)).dtype.names and isinstance(dst, np.ndarray):
        _check_casting(src.dtype, _dtype_of(dst), casting)
        casting = "unsafe"
        is_plain = where is True and type(dst) is np.ndarray
        if is_plain and _core.assign(dst, array, casting, False) is not None:
            return
    _copying.copyto(dst, borrow(src), casting, where)


def _number_for(dst: Tensor, number: complex, casting: Any) -> Tensor:
    """A Python number has a kind, but no size of its own."""
    wide = torch.tensor(number, dtype=NUMBER_TYPES[type(number)], device="cpu")
    if _kind(wide.dtype) > (SIGNED if _kind(dst.dtype) == UNSIGNED else _kind(dst.dtype)):
        _check_casting(wide.dtype, dst.dtype, casting)
    elif type(number) is int and _kind(dst.dtype) < REAL:
        limits = torch.iinfo(dst.dtype)
        if not limits.min <= number <= limits.max:
            raise OverflowError(f"Python integer {number} out of bounds for {dst.dtype}")
    return wide.to(dst.dtype)


def copyto(dst: Any, src: Any, casting: Any, where: Any) -> None:
    if not is_tensor(dst):
        _copy_to_array(dst, src, casting, where)
        return
    check_writable(dst)
    src = _number_for(dst, src, casting) if type(src) in NUMBER_TYPES else _operand(src)
    _check_casting(_dtype_of(src), dst.dtype, casting)
    if where is not True:
        _fallbacks.copyto(dst, as_tensor(src), as_tensor(_operand(where)))
        return
    target, source = plain_array(dst), _plain(src)
    if target is None or source is None or _core.assign(target, source, "unsafe", True) is None:
        _fallbacks.copyto(dst, as_tensor(src), None)
    else:
        mark_written(dst)


def _deliver(result: Tensor, out: Any, casting: Any) -> Any:
    if out is None:
        return result
    if tuple(np.shape(out)) != tuple(result.shape):
        raise ValueError(f"out has shape {tuple(np.shape(out))}, but needs {tuple(result.shape)}")
    copyto(out, result, casting, True)
    return out


def join(stacks: bool, given: Any, axis: Any, out: Any, dtype: Any, casting: Any) -> Any:
    if dtype is not None and out is not None:
        raise TypeError("only one of `out` and `dtype` may be given")
    pieces = [
        each if isinstance(each, torch.Tensor) else as_tensor(as_array(each)) for each in given
    ]
    if not pieces:
        raise ValueError("need at least one tensor to join")
    dtypes = {piece.dtype for piece in pieces}
    if out is not None:
        dtype = _dtype_of(_operand(out))
    dtype = reduce(torch.promote_types, dtypes) if dtype is None else torch_dtype(dtype)
    for each in dtypes:
        _check_casting(each, dtype, casting)
    if is_tensor(out):
        check_writable(out)
    if (arrays := plain_arrays(pieces)) is not None and dtype in DTYPES:
        target = plain_array(out) if is_tensor(out) else None
        if target is not None:
            if _core.join(arrays, axis, stacks, target, None, "unsafe", True) is not None:
                mark_written(out)
                return out
        elif (
            joined := _core.join(arrays, axis, stacks, None, DTYPES[dtype], "unsafe", True)
        ) is not None:
            return _deliver(to_tensor(joined), out, "no")
    pieces = [each if each.dtype == dtype else _copy_as(each, dtype, "K") for each in pieces]
    if (arrays := plain_arrays(pieces)) is None:
        if axis is None and not stacks:
            pieces, axis = [piece.reshape(-1) for piece in pieces], 0
        return _deliver((torch.stack if stacks else torch.cat)(pieces, axis), out, "no")
    joined = (_joining.stack if stacks else _joining.concatenate)(arrays, axis)
    return _deliver(to_tensor(joined), out, "no")


def _converted(tensor: Tensor, then: Conversion, out: Any) -> Any:
    result = _results.converted(to_array(tensor), then, out, True)
    return to_tensor(result) if out is None else out


def converted(tensor: Tensor, then: Conversion, out: Any) -> Any:
    return uncompiled(_converted)(tensor, then, out)


def _delivered(result: Tensor, then: Conversion | None, out: Any) -> Any:
    if then is not None:
        return converted(result, _results.check_conversion(then), out)
    if out is not None:
        given = _operand(out)
        _results.check_out(tuple(given.shape), _dtype_of(given), tuple(result.shape), result.dtype)
        copyto(out, result, "no", True)
    return result if out is None else out


def _in_one_pass(
    tensor: Tensor,
    operation: Callable[[Array], Operation | None],
    then: Conversion | None,
    out: Any,
) -> Any:
    """Return None if the operation must come first, and then the conversion or the copy."""
    if (array := plain_array(tensor)) is None or (is_tensor(out) and plain_array(out) is None):
        return None
    result = _results.in_one_pass(operation(array), then, out, True)
    return result if result is None or out is not None else to_tensor(result)


def join_then(
    stacks: bool, given: Any, axis: Any, out: Any, dtype: Any, casting: Any, then: Conversion
) -> Any:
    pieces = list(given)
    if dtype is None and casting == "same_kind" and pieces and all(map(is_tensor, pieces)):
        arrays = plain_arrays(pieces) or ()
        joined = _in_one_pass(
            pieces[0], lambda _: _joining.joining(stacks, arrays, axis), then, out
        )
        if joined is not None:
            return joined
    return converted(join(stacks, pieces, axis, None, dtype, casting), then, out)


def take(source: Any, indices: Any, axis: Any, out: Any, mode: Any, then: Conversion | None) -> Any:
    array = plain_array(source) if is_tensor(source) else as_array(source)
    places = plain_array(indices) if is_tensor(indices) else indices
    if then is not None and places is not None:
        taken = _in_one_pass(source, lambda x: _joining.taking(x, places, axis, mode), then, out)
        if taken is not None:
            return taken
    if array is not None and places is not None:
        taken = to_tensor(_joining.take(array, places, axis, None, mode))
    else:
        is_listed = isinstance(indices, int | list | tuple | range)
        places = torch.tensor(indices, device="cpu") if is_listed else as_tensor(_operand(indices))
        taken = _fallbacks.take(as_tensor(_operand(source)), places, axis, mode)
    return _deliver(taken, out, "same_kind") if then is None else _delivered(taken, then, out)


def _pad(tensor: Tensor, pad_width: Any, mode: Any, keywords: dict[str, Any]) -> Tensor:
    if (array := plain_array(tensor)) is None:
        if (padded := _fallbacks.pad(tensor, pad_width, mode, keywords)) is not None:
            return padded
        array = to_array(tensor)
    if not array.dtype.names:
        return to_tensor(_padding.pad(array, pad_width, mode, **keywords))
    if (padded := _padding.pad_array(array, pad_width, mode, keywords)) is not None:
        return to_tensor(padded)
    return to_tensor(_padding.pad(borrow(tensor), pad_width, mode, **keywords)).to(tensor.dtype)


def pad(
    tensor: Tensor,
    pad_width: Any,
    mode: Any,
    keywords: dict[str, Any],
    then: Conversion | None,
    out: Any,
) -> Any:
    arguments = _listed(pad_width), mode, {name: _listed(each) for name, each in keywords.items()}
    if then is not None or out is not None:
        padded = _in_one_pass(tensor, lambda x: _padding.padding(x, *arguments), then, out)
        if padded is not None:
            return padded
    return _delivered(_pad(tensor, *arguments), then, out)


def roll(tensor: Tensor, shift: Any, axis: Any, then: Conversion | None, out: Any) -> Any:
    if (array := plain_array(tensor)) is None:
        rolled = _fallbacks.roll(
            tensor, shift if is_tensor(shift) else _listed(shift), _listed(axis)
        )
        return _delivered(rolled, then, out)
    shift, axis = _listed(shift), _listed(axis)
    if then is not None or out is not None:
        rolled = _in_one_pass(tensor, lambda x: _padding.rolling(x, shift, axis), then, out)
        if rolled is not None:
            return rolled
    return _delivered(to_tensor(_padding.roll(array, shift, axis)), then, out)


def rearrange(
    tensor: Tensor, pattern: str, sizes: dict[str, Any], then: Conversion | None, out: Any
) -> Any:
    if then is not None or out is not None:
        result = _in_one_pass(tensor, lambda x: _patterns.rearranging(x, pattern, sizes), then, out)
        if result is not None:
            return result
    if (array := plain_array(tensor)) is None:
        result = _patterns.import_einops().rearrange(tensor, pattern, **sizes).contiguous()
    else:
        result = to_view_or_tensor(_patterns.rearrange(array, pattern, **sizes))
    return _delivered(result, then, out)


def pack(
    tensor: Tensor, dims: Any, tiles: Any, value: Any, then: Conversion | None, out: Any
) -> Any:
    packed = _in_one_pass(tensor, lambda x: _padding.packing(x, dims, tiles, value), then, out)
    if packed is not None:
        return packed
    return _delivered(_fallbacks.pack(tensor, dims, tiles, _listed(value)), then, out)


def unpack(tensor: Tensor, dims: Any, shape: Shape, then: Conversion | None, out: Any) -> Any:
    unpacked = _in_one_pass(tensor, lambda x: _padding.unpacking(x, dims, shape), then, out)
    if unpacked is not None:
        return unpacked
    return _delivered(_fallbacks.unpack(tensor, dims, shape), then, out)


def _transpose_inplace(tensor: Tensor, axes: Any) -> Tensor:
    stored = tensor.conj() if tensor.is_conj() else tensor
    with written(stored._neg_view() if stored.is_neg() else stored) as array:
        result = _copying.transpose_inplace(array, axes)
    return tensor.as_strided(result.shape, [step // result.itemsize for step in result.strides])


def transpose_inplace(tensor: Tensor, axes: Any) -> Tensor:
    return uncompiled(_transpose_inplace)(tensor, axes)
