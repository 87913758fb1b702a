# These trust the types of their arguments, unless those are `object`. An array is no subclass.
# A result of None means that nothing was written, and that NumPy or PyTorch should do the work.
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._scaling import Scaling

_Array = NDArray[Any]
_Integers = tuple[int, ...]

version: str

# `capsule` holds DLPack's exchange API, or the exported tensor. The array's base is the tensor.
def view_tensor(tensor: object, dtype: np.dtype[Any], capsule: object, /) -> _Array | None: ...
def is_convertible(dtype: np.dtype[Any], /) -> bool: ...

# Fresh results
def empty(shape: _Integers, dtype: np.dtype[Any], is_fortran: bool, /) -> _Array: ...
def empty_like(model: _Array, /) -> _Array: ...

# By NumPy's rules. A cast `for_tensor` has PyTorch's values.
def dense(src: _Array, dtype: object, is_fortran: bool, /) -> _Array | None: ...
def cast(
    src: _Array, dtype: object, order: object, casting: object, for_tensor: bool, /
) -> _Array | None: ...
def assign(dst: _Array, src: _Array, casting: object, for_tensor: bool, /) -> _Array | None: ...
def reshape_copies(a: _Array, shape: object, order: object, /) -> bool | None: ...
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
def take(a: _Array, indices: _Array, axis: object, /) -> _Array | None: ...

# By the library's rules. `dst` is writable, has the right shape, and is fresh if it has a 4-bit
# type. With a scaling both dtypes are convertible, and without one they are the same.
def convert(dst: _Array, src: _Array, scaling: Scaling, /) -> _Array: ...
def joined_shape(arrays: tuple[object, ...], axis: object, stacks: bool, /) -> _Integers | None: ...
def join_into(
    arrays: tuple[object, ...], axis: int, stacks: bool, dst: _Array, scaling: Scaling | None, /
) -> _Array | None: ...
def take_into(
    dst: _Array, src: _Array, indices: _Array, axis: int, scaling: Scaling | None, /
) -> _Array | None: ...
def pad(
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

# For tests
def set_eager(is_eager: bool, /) -> None: ...
def library_calls() -> int: ...
