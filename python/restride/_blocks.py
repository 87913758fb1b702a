"""The range of each block."""

from collections.abc import Sequence
from typing import Any

from . import _core, _late
from ._converting import Convert, block_lengths
from ._dtypes import FLOAT32, HALF_BYTE_TYPES, PAIRS, name_of, native
from ._foreign import as_array, is_tensor
from ._packed import Packed, data_of, outside_graphs
from ._results import converted


def _block_range(x: Any, block: Sequence[int]) -> tuple[Any, Any]:
    array = _late.unpacking.values(x) if isinstance(x, Packed) else as_array(x)
    if name_of(array.dtype) in (*HALF_BYTE_TYPES, PAIRS):
        array = converted(array, Convert(FLOAT32), None)
    if not _core.is_convertible(array.dtype):
        raise TypeError(f"restride cannot find the range of {name_of(array.dtype)}")
    lengths = block_lengths(block, array.shape)
    if min(lengths, default=1) < 1:
        raise ValueError(f"block is {lengths}, but its lengths must be positive")
    counts = tuple(-(-size // length) for size, length in zip(array.shape, lengths, strict=True))
    least, greatest = (_core.empty(array, counts, FLOAT32, False) for _ in range(2))
    _core.block_range(least, greatest, native(array), lengths)
    if is_tensor(data_of(x)):
        return _late.torch.to_tensor(least), _late.torch.to_tensor(greatest)
    return least, greatest


def block_range(x: Any, block: Sequence[int]) -> tuple[Any, Any]:
    """Return the least and the greatest value of each block, as two arrays of f32, in one pass.

    `block` is as for quantize, so they have the shape of its scales. -0 is less than +0, and a NaN
    makes both NaN.
    """
    ranges: tuple[Any, Any] = outside_graphs(_block_range, x)(x, block)
    return ranges
