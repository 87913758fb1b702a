# These trust the types of their arguments, unless those are `object`. An array is no subclass.
# A result of None means that nothing was written, and that NumPy or PyTorch should do the work.
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dtypes import Packing
from ._scaling import Lookup, Scaling

_Array = NDArray[Any]
_Integers = tuple[int, ...]

version: str

def entry(
    function: Callable[..., Any],
    name: str,
    parameters: tuple[str, ...],
    defaults: dict[str, object],
    positional_only: int,
    positional: int,
    /,
) -> Callable[..., Any]: ...
def is_convertible(dtype: np.dtype[Any], /) -> bool: ...

# Arrays on the memory of tensors. The first function must be called before the others.
def use_pytorch(hooks: dict[str, object], /) -> None: ...
def is_recording() -> bool: ...
def view_tensor(tensor: object, dtype: np.dtype[Any], /) -> _Array | None: ...
def plain_array(tensor: object, /) -> _Array | None: ...
def plain_arrays(tensors: tuple[object, ...], /) -> tuple[_Array, ...] | None: ...
def tensor_of(whole_view: object, /) -> Any: ...  # None for anything else

# An operand for convert, join_into, take_into and pad_into. `dtype` has no bytes, and the strides
# count what the offset of `packing` does.
def packed_array(
    packing: Packing, dtype: np.dtype[Any], shape: _Integers, strides: _Integers, /
) -> _Array: ...

# Fresh results. Here and below, the result of an array on a tensor is on a fresh tensor.
def empty(src: _Array, shape: _Integers, dtype: np.dtype[Any], keeps_format: bool, /) -> _Array: ...
def empty_like(src: _Array, /) -> _Array: ...

# By NumPy's rules. A cast `for_tensor` has PyTorch's values.
def dense(src: _Array, dtype: object, is_fortran: bool, /) -> _Array | None: ...
def cast(
    src: _Array, dtype: object, order: object, casting: object, for_tensor: bool, /
) -> _Array | None: ...
def assign(dst: _Array, src: _Array, casting: object, for_tensor: bool, /) -> _Array | None: ...
def reshape_copies(a: _Array, shape: object, order: object, /) -> bool | None: ...
def reshaped(a: _Array, shape: object, must_copy: bool, /) -> _Array | None: ...  # if it copies
def join(
    arrays: object,
    axis: object,
    stacks: bool,
    out: object,
    dtype: object,
    casting: object,
    for_tensor: bool,
    /,
) -> _Array | None: ...
def is_small_take(a: _Array, indices: list[Any], /) -> bool: ...
def take(a: _Array, indices: _Array, axis: object, /) -> _Array | None: ...
def pad(
    src: _Array, pad_width: object, mode: int, value: _Array | None, keeps_format: bool, /
) -> _Array | None: ...
def roll(src: _Array, shift: object, axis: object, /) -> _Array | None: ...
def border(
    a: _Array, pad_width: object, /
) -> tuple[_Integers, _Integers] | None: ...  # shape, before

# By the library's rules. `dst` is writable, has the right shape, and is fresh if it has a 4-bit
# type of ml_dtypes. With a scaling both types are convertible, and without one they are the same.
def block_range(least: _Array, greatest: _Array, src: _Array, blocks: _Integers, /) -> None: ...
def convert(dst: _Array, src: _Array, scaling: Scaling | Lookup, /) -> _Array: ...
def joined_shape(arrays: tuple[object, ...], axis: object, stacks: bool, /) -> _Integers | None: ...
def join_into(
    arrays: tuple[object, ...], axis: int, stacks: bool, dst: _Array, scaling: Scaling | None, /
) -> _Array | None: ...
def take_into(
    dst: _Array, src: _Array, indices: _Array, axis: int, scaling: Scaling | None, /
) -> _Array | None: ...
def pad_into(
    dst: _Array,
    src: _Array,
    before: _Integers,
    mode: int,
    value: _Array | None,
    scaling: Scaling | None,
    /,
) -> _Array | None: ...
def pack(
    dst: _Array, src: _Array, dims: _Integers, value: _Array, scaling: Scaling | None, /
) -> _Array | None: ...
def unpack(
    dst: _Array, src: _Array, dims: _Integers, scaling: Scaling | None, /
) -> _Array | None: ...

# The restride_class, the kernels, and how many threads it has work for
def describe_copy(src: _Array, /) -> tuple[int, str, int] | None: ...
def set_threads(threads: int, /) -> None: ...
def get_threads() -> int: ...
def trim_cache(keep: int, /) -> int: ...

# For tests
def set_eager(is_eager: bool, /) -> None: ...
def library_calls() -> int: ...  # of this thread
