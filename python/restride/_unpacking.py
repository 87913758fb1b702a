"""The public functions, for packed sources.

What the library cannot do on the packed elements is done on their values, which also says what is
wrong with bad input.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _copying, _core, _joining, _late, _padding, _results
from ._converting import Convert, Dequantize
from ._dtypes import BYTE, FLOAT32, Array, name_of
from ._foreign import dtype_for, is_tensor
from ._packed import BITS, E2M1, Packed, outside_graphs, read, row_bytes, written_as
from ._results import Conversion, Operation
from ._scaling import Shape


def values(x: Packed, dtype: Any = None) -> Array:
    """Return an array, which is on a fresh tensor if the data is a tensor."""
    array: Array = _results.converted(read(x, True), Convert(dtype or x._holder()), None)
    return array


def _like_data(result: Any, x: Packed, out: Any) -> Any:
    return _late.torch.to_tensor(result) if out is None and is_tensor(x.data) else result


def _converted(x: Packed, then: Conversion, out: Any) -> Any:
    if isinstance(then, Dequantize) and x._holder() == np.uint32 and BITS[x.type] < 32:
        source = values(x, np.int32)  # the only wide type that can be dequantised
    else:
        source = read(x, True)
    return _like_data(_results.converted(source, then, out, is_tensor(x.data)), x, out)


def converted(x: Packed, then: Conversion, out: Any) -> Any:
    return outside_graphs(_converted, x)(x, then, out)


def _astype(x: Packed, dtype: Any, order: Any, casting: Any) -> Any:
    target = dtype_for(dtype, is_tensor(x.data))
    name = name_of(target)
    converts_alike = (
        name in ("bool", "float32", "float64")
        or (name in ("float16", "bfloat16") and BITS[x.type] <= 8)
        or (target.kind in "iu" and np.can_cast(x._holder(), target))
    )
    if converts_alike and order in ("K", "C") and casting == "unsafe":
        return _converted(x, Convert(dtype), None)
    unpacked = _like_data(values(x), x, None)
    return _copying.astype(unpacked, dtype, copy=False, order=order, casting=casting)


def astype(x: Packed, dtype: Any, order: Any, casting: Any) -> Any:
    return outside_graphs(_astype, x)(x, dtype, order, casting)


# ---- Operations that move 4-bit elements


def _fresh(model: Packed, source: Array, shape: Shape) -> Packed:
    memory = _core.empty(source, (*shape[:-1], row_bytes(shape, model.type)), BYTE, False)
    memory[..., -1:] = 0  # a row of odd length leaves half of it
    whole = Packed(_like_data(memory, model, None), model.type, model.bitorder)
    return whole[..., : shape[-1]] if shape else whole[0]


def _moved(operation: Operation, model: Packed, out: Any) -> Packed | None:
    source, shape, write = operation
    result = _fresh(model, source, shape) if out is None else out
    with written_as(result, model.type, shape, False) as target:
        return None if write(target, None) is None else result


def _assemble(
    pieces: Sequence[Packed],
    operate: Callable[[list[Array]], Operation | None],
    on_values: Callable[[list[Array]], Any],
    then: Conversion | None,
    out: Any,
) -> Any:
    model = pieces[0]
    if BITS[model.type] != 4:
        raise TypeError(
            f"this call needs a 4-bit type, not {model.type}; use restride.astype first"
        )
    if then is None and out is not None and not isinstance(out, Packed):
        raise TypeError(f"out must be a packed view of {model.type}, not {type(out).__name__}")
    sources = [read(piece, False) for piece in pieces]
    if (operation := operate(sources)) is not None:
        if then is None and (result := _moved(operation, model, out)) is not None:
            return result
        for_tensor = is_tensor(model.data)
        if then and (result := _results.in_one_pass(operation, then, out, for_tensor)) is not None:
            return _like_data(result, model, out)
    whole = np.asarray(on_values([values(piece, FLOAT32) for piece in pieces]))
    target = _fresh(model, sources[0], whole.shape) if then or out is None else out
    _results.converted(whole, Convert(model.type), target)
    return target if then is None else _converted(target, _results.check_conversion(then), out)


def _assembled(pieces: Sequence[Packed], *arguments: Any) -> Any:
    return outside_graphs(_assemble, pieces[0])(pieces, *arguments)


def _piece(given: Any, model: Packed) -> Packed:
    if is_tensor(given) and _late.torch.has_pairs(given.dtype):
        given = outside_graphs(Packed, given)(given, E2M1, "little")
    if not isinstance(given, Packed) or given.type != model.type:
        found = given.type if isinstance(given, Packed) else type(given).__name__
        raise TypeError(f"cannot join packed {model.type} with {found}")
    return given


def join(
    stacks: bool, given: Any, axis: Any, out: Any, dtype: Any, casting: Any, then: Conversion | None
) -> Any:
    if dtype is not None:
        cast = [_copying.astype(piece, dtype, casting=casting) for piece in given]
        return (_joining.stack if stacks else _joining.concatenate)(cast, axis, out, then=then)
    numpys: Callable[..., Any] = np.stack if stacks else np.concatenate
    return _assembled(
        [_piece(piece, given[0]) for piece in given],
        lambda sources: _joining.joining(stacks, sources, axis),
        lambda arrays: numpys(arrays, axis, casting=casting),
        then,
        out,
    )


def take(x: Packed, indices: Any, axis: Any, out: Any, mode: Any, then: Conversion | None) -> Any:
    if axis is None and x.ndim == 1:
        axis = 0
    return _assembled(
        [x],
        lambda sources: None if axis is None else _joining.taking(sources[0], indices, axis, mode),
        lambda arrays: _joining.take(arrays[0], indices, axis, None, mode),
        then,
        out,
    )


def pad(
    x: Packed, widths: Any, mode: Any, keywords: dict[str, Any], then: Conversion | None, out: Any
) -> Any:
    return _assembled(
        [x],
        lambda sources: _padding.padding(sources[0], widths, mode, keywords),
        lambda arrays: _padding.pad(arrays[0], widths, mode, **keywords),
        then,
        out,
    )
