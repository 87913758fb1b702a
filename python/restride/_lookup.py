"""Tables for small unsigned elements."""

from typing import Any

import numpy as np

from . import _core, _late
from ._copying import ascontiguousarray
from ._dtypes import BYTE, Array, has_whole_elements, name_of
from ._foreign import as_array, is_tensor, written
from ._joining import take
from ._packed import Packed, data_of, outside_graphs, read
from ._results import check_target, delivered
from ._scaling import UNSCALED, Lookup

COUNTS = {f"uint{bits}": 1 << bits for bits in range(1, 9)}


def _check_table(type: str, shape: Any) -> None:
    if type not in COUNTS:
        raise TypeError(f"a table needs unsigned elements of up to 8 bits, not {type}")
    if len(shape) == 0 or shape[0] != COUNTS[type]:
        raise ValueError(f"table has shape {tuple(shape)}, but {type} needs {COUNTS[type]} entries")


def _looked_up(source: Array, entries: Array, out: Any) -> Any:
    if entries.ndim > 1 or not _core.is_convertible(entries.dtype):
        indices = _core.convert(np.empty(source.shape, BYTE), source, UNSCALED)
        return delivered(take(entries, indices[None], 0)[0, ...], None, out)
    scaling = Lookup(ascontiguousarray(entries))
    if out is not None:
        with written(out, "out") as target:
            check_target(target, source.shape, entries.dtype)
            if target.dtype.isnative == entries.dtype.isnative and has_whole_elements(target):
                _core.convert(target, source, scaling)
                return out
    fresh = _core.empty(source, source.shape, entries.dtype, False)
    return delivered(_core.convert(fresh, source, scaling), None, out)


def _lookup(x: Any, table: Any, out: Any) -> Any:
    source, entries = read(x, True) if isinstance(x, Packed) else as_array(x), as_array(table)
    _check_table(x.type if isinstance(x, Packed) else name_of(source.dtype), entries.shape)
    result = _looked_up(source, entries, out)
    if out is None and (is_tensor(data_of(x)) or is_tensor(table)):
        return _late.torch.to_tensor(result)
    return result


def lookup(x: Any, table: Any, *, out: Any = None) -> Any:
    """Return `table[x]`, dense and row-major, or write it to `out`.

    `x` is unsigned and has at most 8 bits, and may be a packed view. `table` has an entry for each
    value of that type.
    """
    if is_tensor(x) and _late.tensors.needs_pytorch(x, table):
        _check_table(
            str(x.dtype).removeprefix("torch."),
            table.shape if is_tensor(table) else np.shape(table),
        )
        return _late.tensors.lookup(x, table, out)
    return outside_graphs(_lookup, x)(x, table, out)
