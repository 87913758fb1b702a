"""The public functions, for tensors.

The library works on a plain tensor as on an array. PyTorch gets any other, and every call that it
is recording. It also gets the casts in which the library might differ from it.
"""

import math
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch.compiler import is_dynamo_compiling

from . import _copying, _core, _fallbacks, _joining, _padding, _patterns, _results
from ._casting import NUMBER_TYPES, check_casting, number_for
from ._converting import Convert
from ._dtypes import Array
from ._foreign import as_array, borrow, is_tensor
from ._packed import Packed
from ._results import Conversion, Operation
from ._scaling import Shape
from ._torch import (
    DTYPES,
    Tensor,
    as_tensor,
    check_writable,
    has_pairs,
    is_recording,
    mark_written,
    plain_array,
    plain_arrays,
    to_array,
    to_numpys,
    to_tensor,
    torch_dtype,
    uncompiled,
    written,
)


def _operand(x: Any) -> Any:
    """Return a tensor or an array."""
    return x if is_tensor(x) else as_array(x)


def _dtype_of(x: Any) -> Any:
    return x.dtype if is_tensor(x) else torch_dtype(x.dtype.newbyteorder("="))


def _listed(numbers: Any) -> Any:
    """Widths, shifts or sizes as Python's numbers, which NumPy and PyTorch both take."""
    if type(numbers) is int or type(numbers) is tuple:
        return numbers
    if isinstance(numbers, torch.Tensor):
        return to_numpys(numbers).tolist()
    return numbers.tolist() if isinstance(numbers, (np.ndarray, np.generic)) else numbers


# ---- Copies


def _copy_as(tensor: Tensor, dtype: Any, order: str) -> Tensor:
    if not is_dynamo_compiling() and dtype in DTYPES:
        array = _core.plain_array(tensor)
        result = None if array is None else _core.cast(array, DTYPES[dtype], order, "unsafe", True)
        if result is not None:
            return _core.tensor_of(result)
    return _fallbacks.copy_as(tensor, dtype, order)


def dense(tensor: Tensor, dtype: Any, order: str) -> Tensor:
    if dtype is not None and (dtype := torch_dtype(dtype)) != tensor.dtype:
        return _copy_as(tensor if tensor.ndim else tensor.reshape(1), dtype, order)
    # A traced tensor may not know whether it is contiguous.
    is_real = type(tensor) is torch.Tensor and not is_dynamo_compiling()
    if is_real and order == "C" and tensor.is_contiguous() and tensor.ndim:
        return tensor
    array = _core.plain_array(tensor) if is_real else plain_array(tensor)
    if array is None or (result := _core.dense(array, None, order == "F")) is None:
        return _fallbacks.contiguous(tensor if tensor.ndim else tensor.reshape(1), order)
    return _core.tensor_of(result)


def _cast_pairs(tensor: Tensor, dtype: Any, order: str) -> Tensor:
    """PyTorch has no such cast. Its wider floats hold every value of e2m1."""
    is_direct = has_pairs(dtype) or dtype in (torch.float16, torch.bfloat16, torch.float64)
    result = converted(tensor, Convert(dtype if is_direct else torch.float32), None)
    return astype(result, dtype, False, order, "unsafe")


def astype(tensor: Tensor, dtype: Any, copy: bool, order: Any, casting: Any) -> Tensor:
    if type(dtype) is not torch.dtype:
        dtype = torch_dtype(dtype)
    if order != "K":
        order = _fallbacks.resolve_order(tensor, order or "K", "CFAK")
    if casting != "unsafe":
        check_casting(tensor.dtype, dtype, casting)
    if has_pairs(dtype) != has_pairs(tensor.dtype):
        return _cast_pairs(tensor, dtype, order)
    if copy or dtype != tensor.dtype:
        return _copy_as(tensor, dtype, order)
    return tensor if order == "K" or tensor.ndim == 0 else dense(tensor, None, order)


def reshape(tensor: Tensor, shape: Any, order: Any, copy: bool | None) -> Tensor:
    if order != "C" and _fallbacks.resolve_order(tensor, order or "C", "CFA") == "F":
        turned, sizes = _fallbacks.reversed_axes(tensor), _fallbacks.sizes_of(shape)
        return _fallbacks.reversed_axes(reshape(turned, sizes[::-1], "C", copy))
    if is_dynamo_compiling():
        return _fallbacks.reshape(tensor, shape, copy)
    if copy or (copy is None and not (type(tensor) is torch.Tensor and tensor.is_contiguous())):
        array = _core.plain_array(tensor)
        if array is not None and (made := _core.reshaped(array, shape, bool(copy))) is not None:
            return _core.tensor_of(made)
    try:
        return _fallbacks.reshape(tensor, shape, copy)
    except RuntimeError:  # NumPy says what is wrong, or takes the shape
        if (array := _core.plain_array(tensor)) is None:
            raise
        shape = _copying.reshape(array, _listed(shape), copy=copy).shape
    return _fallbacks.reshape(tensor, shape, copy)


def _copy_to_array(dst: Any, src: Tensor, casting: Any, where: Any) -> None:
    """The array's rules hold, but NumPy does not know what a type that it lacks may be cast to."""
    if (array := to_array(src)).dtype.names and isinstance(dst, np.ndarray):
        check_casting(src.dtype, _dtype_of(dst), casting)
        casting = "unsafe"
        is_plain = where is True and type(dst) is np.ndarray
        if is_plain and _core.assign(dst, array, casting, False) is not None:
            return
    _copying.copyto(dst, borrow(src), casting, where)


def copyto(dst: Any, src: Any, casting: Any, where: Any) -> None:
    if not isinstance(dst, torch.Tensor):
        _copy_to_array(dst, src, casting, where)
        return
    check_writable(dst)
    if not isinstance(src, torch.Tensor):
        src = number_for(dst, src, casting) if type(src) in NUMBER_TYPES else as_array(src)
    if casting != "same_kind" or src.dtype is not dst.dtype:
        check_casting(_dtype_of(src), dst.dtype, casting)
    if where is not True:
        operands = dst, as_tensor(src), as_tensor(_operand(where))
        plain_arrays(operands)  # refuses a freed storage
        _fallbacks.copyto(*operands)
        return
    target, source = plain_array(dst), src if type(src) is np.ndarray else plain_array(src)
    if target is None or source is None or _core.assign(target, source, "unsafe", True) is None:
        _fallbacks.copyto(dst, as_tensor(src), None)
    else:
        mark_written(dst)


def _transpose_inplace(tensor: Tensor, axes: Any) -> Tensor:
    stored = tensor.conj() if tensor.is_conj() else tensor
    with written(stored._neg_view() if stored.is_neg() else stored) as array:
        result = _copying.transpose_inplace(array, axes)
    return tensor.as_strided(result.shape, [step // result.itemsize for step in result.strides])


def transpose_inplace(tensor: Tensor, axes: Any) -> Tensor:
    return uncompiled(_transpose_inplace)(tensor, axes)


# ---- `then` and `out`


def _cast_to_out(result: Tensor, out: Any, casting: Any) -> Any:
    """For the functions whose `out` follows NumPy's rules."""
    if out is None:
        return result
    if tuple(np.shape(out)) != tuple(result.shape):
        raise ValueError(f"out has shape {tuple(np.shape(out))}, but needs {tuple(result.shape)}")
    copyto(out, result, casting, True)
    return out


def _delivered(result: Tensor, then: Conversion | None, out: Any) -> Any:
    if then is not None:
        return converted(result, _results.check_conversion(then), out)
    if out is None:
        return result
    if not isinstance(out, torch.Tensor | np.ndarray):
        return _results.delivered(to_array(result), None, out)
    _results.check_out(tuple(out.shape), _dtype_of(out), tuple(result.shape), result.dtype)
    copyto(out, result, "no", True)
    return out


def _has_no_memory(tensor: Tensor) -> bool:
    return tensor.is_meta or type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


def _pack_into(tensor: Tensor, then: Conversion, out: Packed) -> Any:
    return _results.converted(to_array(tensor), then, out, True)


def converted(tensor: Tensor, then: Conversion, out: Any) -> Any:
    if isinstance(out, Packed):  # which no graph can hold
        return uncompiled(_pack_into)(tensor, then, out)
    array = plain_array(tensor)
    if array is None and (is_recording() or _has_no_memory(tensor)):
        import restride.torch_ops

        return _delivered(restride.torch_ops.record_conversion(tensor, then), None, out)
    result = _results.converted(to_array(tensor) if array is None else array, then, out, True)
    return to_tensor(result) if out is None else out


def _in_one_pass(operation: Operation | None, then: Conversion | None, out: Any) -> Any:
    """Return None if the operation must come first, and then the conversion or the copy."""
    if out is not None and is_tensor(out) and plain_array(out) is None:
        return None
    result = _results.in_one_pass(operation, then, out, True)
    return result if result is None or out is not None else to_tensor(result)


def _is_one_op(then: Conversion | None, out: Any) -> bool:
    """Whether a graph gets the operation and its conversion as one node. vmap takes no such op."""
    if isinstance(out, Packed):
        return False
    return then is not None and is_recording() and not torch._C._are_functorch_transforms_active()


def _as_one_op(
    name: str,
    operands: list[Tensor],
    numbers: list[int],
    then: Any,
    out: Any,
    text: str = "",
    value: Any = 0,
) -> Any:
    import restride.torch_ops

    conversion = _results.check_conversion(then)
    result = restride.torch_ops.record_composed(name, operands, numbers, text, value, conversion)
    return _delivered(result, None, out)


# ---- Joins


def _pieces(given: Any) -> list[Tensor]:
    pieces = [x if isinstance(x, torch.Tensor) else as_tensor(as_array(x)) for x in given]
    if not pieces:
        raise ValueError("need at least one tensor to join")
    return pieces


def _join_in_pytorch(stacks: bool, pieces: list[Tensor], axis: Any) -> Tensor:
    if axis is None and not stacks:
        pieces, axis = [reshape(piece, -1, "C", None) for piece in pieces], 0
    try:
        return torch.stack(pieces, axis) if stacks else torch.cat(pieces, axis)
    except (RuntimeError, IndexError):
        if arrays := plain_arrays(pieces):  # NumPy says what is wrong
            np.stack(arrays, axis) if stacks else np.concatenate(arrays, axis)
        raise


def join(stacks: bool, given: Any, axis: Any, out: Any, dtype: Any, casting: Any) -> Any:
    if dtype is not None and out is not None:
        raise TypeError("only one of `out` and `dtype` may be given")
    pieces = _pieces(given)
    dtypes = {piece.dtype for piece in pieces}
    if out is not None:
        dtype = _dtype_of(_operand(out))
    dtype = reduce(torch.promote_types, dtypes) if dtype is None else torch_dtype(dtype)
    for each in dtypes:
        check_casting(each, dtype, casting)
    if is_tensor(out):
        check_writable(out)
    if dtype in DTYPES and (arrays := plain_arrays(pieces)) is not None:
        target = None if out is None else plain_array(out)
        wanted = DTYPES[dtype] if target is None else None
        joined = _core.join(arrays, axis, stacks, target, wanted, "unsafe", True)
        if joined is not None and target is not None:
            mark_written(out)
            return out
        if joined is not None:
            return _cast_to_out(to_tensor(joined), out, "no")
    pieces = [each if each.dtype == dtype else _copy_as(each, dtype, "K") for each in pieces]
    return _cast_to_out(_join_in_pytorch(stacks, pieces, axis), out, "no")


def join_then(
    stacks: bool, given: Any, axis: Any, out: Any, dtype: Any, casting: Any, then: Conversion
) -> Any:
    pieces = _pieces(given) if is_tensor(given) else given
    if dtype is None and casting == "same_kind" and axis is not None:
        if arrays := plain_arrays(pieces):
            joined = _in_one_pass(_joining.joining(stacks, arrays, axis), then, out)
            if joined is not None:
                return joined
        elif _is_one_op(then, out):
            name = "stack" if stacks else "concatenate"
            return _as_one_op(name, _pieces(pieces), [axis], then, out)
    return converted(join(stacks, pieces, axis, None, dtype, casting), then, out)


# ---- The other operations


def _indices_as_tensor(indices: Any) -> Tensor:
    if isinstance(indices, int | list | tuple | range):
        return torch.tensor(indices, device="cpu")
    return as_tensor(_operand(indices))


def take(source: Any, indices: Any, axis: Any, out: Any, mode: Any, then: Conversion | None) -> Any:
    array = plain_array(source) if isinstance(source, torch.Tensor) else as_array(source)
    places = plain_array(indices) if isinstance(indices, torch.Tensor) else indices
    if array is None or places is None:
        operands = [as_tensor(_operand(source)), _indices_as_tensor(indices)]
        if _is_one_op(then, out):
            return _as_one_op("take", operands, [] if axis is None else [axis], then, out, mode)
        taken = _fallbacks.take(operands[0], operands[1], axis, mode)
    elif then is not None:
        taken = _in_one_pass(_joining.taking(array, places, axis, mode), then, out)
        if taken is not None:
            return taken
        taken = take(source, indices, axis, None, mode, None)
    elif axis is None:
        taken = to_tensor(_joining.take(_copying.reshape(array, -1), places, 0, None, mode))
    else:
        taken = to_tensor(_joining.take(array, places, axis, None, mode))
    if then is None:
        return taken if out is None else _cast_to_out(taken, out, "same_kind")
    return _delivered(taken, then, out)


def needs_pytorch(*operands: Any) -> bool:
    return any(is_tensor(x) and plain_array(x) is None for x in operands)


def lookup(tensor: Tensor, table: Any, out: Any) -> Any:
    entries = as_tensor(table if is_tensor(table) else np.asarray(table)).to(tensor.device)
    return _delivered(_fallbacks.take(entries, tensor, 0, "clip"), None, out)


def _pad_in_numpy(tensor: Tensor, pad_width: Any, mode: Any, keywords: dict[str, Any]) -> Tensor:
    padded = _padding.pad(to_numpys(tensor), pad_width, mode, **keywords)
    return _fallbacks.in_format_of(tensor, as_tensor(padded).to(tensor.dtype))


def pad(
    tensor: Tensor,
    pad_width: Any,
    mode: Any,
    keywords: dict[str, Any],
    then: Conversion | None,
    out: Any,
) -> Any:
    pad_width = _listed(pad_width)
    keywords = keywords and {name: _listed(each) for name, each in keywords.items()}
    if (array := plain_array(tensor)) is None:
        if _is_one_op(then, out) and (how := _fallbacks.padding(tensor, pad_width, mode, keywords)):
            widths = [width for pair in how[0] for width in pair]
            return _as_one_op("pad", [tensor], widths, then, out, mode, how[1])
    elif then is None and out is None:
        padded = _padding.pad_array(array, pad_width, mode, keywords, mode != "wrap")
        if padded is not None:
            return _core.tensor_of(padded)
    else:
        padded = _in_one_pass(_padding.padding(array, pad_width, mode, keywords), then, out)
        if padded is not None:
            return padded
        return _delivered(pad(tensor, pad_width, mode, keywords, None, None), then, out)
    if array is not None or (padded := _fallbacks.pad(tensor, pad_width, mode, keywords)) is None:
        padded = uncompiled(_pad_in_numpy)(tensor, pad_width, mode, keywords)
    return _delivered(padded, then, out)


def _roll_array(array: Array, shift: Any, axis: Any) -> Tensor:
    if (operation := _padding.rolling(array, shift, axis)) is None:
        return to_tensor(np.roll(array, shift, axis))
    keeps_format = array.ndim > 3 and axis is not None and _moves_each_axis(array, shift, axis)
    return to_tensor(operation[2](_core.empty(array, array.shape, array.dtype, keeps_format), None))


def _moves_each_axis(array: Array, shift: Any, axis: Any) -> bool:
    """Otherwise PyTorch's result is row-major."""
    return all(distance % array.shape[k] for distance, k in np.broadcast(shift, axis))


def roll(tensor: Tensor, shift: Any, axis: Any, then: Conversion | None, out: Any) -> Any:
    if (array := plain_array(tensor)) is None:
        is_traced = is_tensor(shift)
        shifts, axes = _fallbacks.rolling(shift if is_traced else _listed(shift), _listed(axis))
        if _is_one_op(then, out) and not is_traced:
            return _as_one_op("roll", [tensor], shifts + axes, then, out)
        return _delivered(tensor.roll(shifts, axes), then, out)
    shift, axis = _listed(shift), _listed(axis)
    if then is None and out is None:
        return _roll_array(array, shift, axis)
    rolled = _in_one_pass(_padding.rolling(array, shift, axis), then, out)
    return _delivered(_roll_array(array, shift, axis), then, out) if rolled is None else rolled


def rearrange(
    tensor: Tensor, pattern: str, sizes: dict[str, Any], then: Conversion | None, out: Any
) -> Any:
    if (array := plain_array(tensor)) is None:
        if _is_one_op(then, out):
            text = ",".join([pattern, *sizes])
            return _as_one_op("rearrange", [tensor], list(sizes.values()), then, out, text)
        result = _patterns.import_einops().rearrange(tensor, pattern, **sizes).contiguous()
        return _delivered(result, then, out)
    if then is not None or out is not None:
        result = _in_one_pass(_patterns.rearranging(array, pattern, sizes), then, out)
        if result is not None:
            return result
    view, shape = _patterns.permuted(array, pattern, sizes)
    if view.flags.c_contiguous:
        strides = [math.prod(shape[k + 1 :]) for k in range(len(shape))]
        return _delivered(tensor.as_strided(shape, strides), then, out)
    return _delivered(to_tensor(_core.reshaped(view, shape, True)), then, out)


def pack(
    tensor: Tensor, dims: Any, tiles: Any, value: Any, then: Conversion | None, out: Any
) -> Any:
    if (array := plain_array(tensor)) is not None:
        packed = _in_one_pass(_padding.packing(array, dims, tiles, value), then, out)
        if packed is not None:
            return packed
    elif _is_one_op(then, out):
        numbers = [len(dims), *dims, *tiles]
        return _as_one_op("pack", [tensor], numbers, then, out, value=_listed(value))
    return _delivered(_fallbacks.pack(tensor, dims, tiles, _listed(value)), then, out)


def unpack(tensor: Tensor, dims: Any, shape: Shape, then: Conversion | None, out: Any) -> Any:
    if (array := plain_array(tensor)) is not None:
        unpacked = _in_one_pass(_padding.unpacking(array, dims, shape), then, out)
        if unpacked is not None:
            return unpacked
    elif _is_one_op(then, out):
        return _as_one_op("unpack", [tensor], [len(dims), *dims, *shape], then, out)
    return _delivered(_fallbacks.unpack(tensor, dims, shape), then, out)
