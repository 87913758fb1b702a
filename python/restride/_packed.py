"""Views of elements that are packed below or across bytes."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from . import _core, _late
from ._dtypes import BYTE, NOTHING, PAIRS, Array, DType, Packing, name_of, stand_in
from ._foreign import as_array, is_tensor, written
from ._scaling import Lookup, Shape

E2M1 = "float4_e2m1fn"
BITS = {f"{sign}int{bits}": bits for sign in ("", "u") for bits in range(1, 33)} | {E2M1: 4}
SWAP_HALVES = Lookup(np.array([byte >> 4 | byte << 4 & 255 for byte in range(256)], BYTE))


def data_of(x: Any) -> Any:
    return x.data if isinstance(x, Packed) else x


def outside_graphs(function: Callable[..., Any], x: Any) -> Any:
    """For a call on `x` that no graph can hold."""
    return _late.torch.uncompiled(function) if is_tensor(data_of(x)) else function


def _as_bytes(array: Array) -> Array:
    is_bits = (array.dtype.kind in "iu" and array.dtype.isnative) or name_of(array.dtype) == PAIRS
    if not is_bits:
        raise TypeError(f"packed data must be bytes or native integers, not {name_of(array.dtype)}")
    if array.ndim == 0 or (
        array.size > 0 and array.shape[-1] > 1 and array.strides[-1] != array.itemsize
    ):
        raise ValueError(
            f"packed data needs a last axis without gaps, but has shape {array.shape} and strides "
            f"{array.strides}"
        )
    return array.view(BYTE)


class Packed:
    """What `packed` returns. Indexing, `transpose` and `reshape` give views of the same `data`."""

    def __init__(self, data: Any, type: str, bitorder: str) -> None:
        if not isinstance(type, str) or type not in BITS:
            raise ValueError(
                f'type is {type!r}; it must be "int1" to "int32", "uint1" to "uint32" or "{E2M1}"'
            )
        if bitorder not in ("little", "big"):
            raise ValueError(f'bitorder is {bitorder!r}; it must be "little" or "big"')
        self._data, self._type, self._bitorder, self._bits = data, type, bitorder, BITS[type]
        memory = _as_bytes(as_array(self._buffer()))
        self._layout = memory.shape, memory.strides
        self._shape: Shape = (*memory.shape[:-1], memory.shape[-1] * 8 // self._bits)
        # These two count bits.
        self._strides: Shape = (*(8 * stride for stride in memory.strides[:-1]), self._bits)
        self._offset = 0

    @property
    def data(self) -> Any:
        return self._data

    @property
    def type(self) -> str:
        return self._type

    @property
    def bitorder(self) -> str:
        return self._bitorder

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    def __repr__(self) -> str:
        return f"<packed {self.type}, shape {self.shape}, bitorder {self.bitorder!r}>"

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise TypeError("this call takes no packed view; unpack it with restride.astype")

    # ---- Views. NumPy works them out on an array that has bits for bytes.

    def _outline(self) -> Array:
        nowhere = Packing(np.empty(0, BYTE), BYTE, 0, 0, False)
        return _core.packed_array(nowhere, NOTHING, self._shape, self._strides)

    def _view(self, derive: Callable[[Array], Array]) -> "Packed":
        view: Packed = outside_graphs(Packed._derived, self)(self, derive)
        return view

    def _derived(self, derive: Callable[[Array], Array]) -> "Packed":
        before = self._outline()
        after, view = derive(before), copy(self)
        view._shape, view._strides = after.shape, after.strides
        view._offset = self._offset + after.ctypes.data - before.ctypes.data if after.size else 0
        if self._bits != 4 and not view._has_rows():
            raise ValueError(
                f"each row of a view of {self.type} must start a byte, and have no gaps"
            )
        return view

    def _has_rows(self) -> bool:
        """Whether the library can take it as bit fields."""
        if not self._shape or 0 in self._shape:
            return bool(self._shape)
        *outer, (length, step) = zip(self._shape, self._strides, strict=True)
        starts = self._offset, *(stride for size, stride in outer if size > 1)
        return (length == 1 or step == self._bits) and not any(start % 8 for start in starts)

    def __getitem__(self, key: Any) -> "Packed":
        keys = key if isinstance(key, tuple) else (key,)
        for each in keys:
            is_basic = each is None or each is ... or isinstance(each, slice | int | np.integer)
            if not is_basic or isinstance(each, bool):
                raise TypeError("a packed view takes only integers and slices; use restride.take")
        return self._view(lambda outline: outline[keys if ... in keys else (*keys, ...)])

    def transpose(self, *axes: Any) -> "Packed":
        return self._view(lambda outline: outline.transpose(*axes))

    def reshape(self, *shape: Any) -> "Packed":
        """It never copies, so it raises ValueError where no strides can express the shape."""

        def derive(outline: Array) -> Array:
            if _core.reshape_copies(outline, shape[0] if len(shape) == 1 else shape, "C"):
                raise ValueError(f"no view of this {self!r} has that shape; convert it first")
            return outline.reshape(*shape)

        return self._view(derive)

    # ---- As an operand of the extension

    def _buffer(self) -> Any:
        """NumPy would take bytes for one string."""
        return memoryview(self._data) if isinstance(self._data, bytes) else self._data

    def _checked(self, array: Array) -> Array:
        memory = _as_bytes(array)
        if (memory.shape, memory.strides) != self._layout:
            raise ValueError("the data of this packed view has changed its shape or its strides")
        return memory

    def _holder(self) -> DType:
        """The least of NumPy's types that has all its values."""
        size = 1 if self._bits <= 8 else 2 if self._bits <= 16 else 4
        return np.dtype("f4" if self.type == E2M1 else f"{self.type[0]}{size}")

    def _is_fields(self, allows_fields: bool) -> bool:
        is_big_integer = self.bitorder == "big" and self.type != E2M1
        return self._bits != 4 or (allows_fields and is_big_integer and self._has_rows())

    def _operand(self, memory: Array, offset: int, is_fields: bool) -> Array:
        unit, holder = (8, self._holder()) if is_fields else (4, stand_in(self.type, 1))
        bits, is_big = self._bits if is_fields else 0, self.bitorder == "big"
        packing = Packing(memory, holder, offset // unit, bits, is_big)
        strides = tuple(stride // unit for stride in self._strides)
        return _core.packed_array(packing, NOTHING, self._shape, strides)

    @contextmanager
    def _on(self, memory: Array, allows_fields: bool, writes: bool) -> Iterator[Array]:
        is_fields = self._is_fields(allows_fields)
        if is_fields or self.bitorder == "little" or 0 in self._shape:
            yield self._operand(memory, self._offset, is_fields)
            return
        # The library has the other order of halves, so it gets a copy of the bytes in reach.
        reaches = list(map(operator.mul, self._strides, (size - 1 for size in self._shape)))
        first = (self._offset + sum(reach for reach in reaches if reach < 0)) // 8
        count = (self._offset + sum(reach for reach in reaches if reach > 0)) // 8 + 1 - first
        start = as_strided(memory, (2,), (first,))[1:]
        span = as_strided(start, (count,), (1,))
        swapped = _core.convert(_core.empty(memory, (count,), BYTE, False), span, SWAP_HALVES)
        yield self._operand(swapped, self._offset - 8 * first, False)
        if writes:
            _core.convert(span, swapped, SWAP_HALVES)


def read(x: Packed, allows_fields: bool) -> Array:
    """Return an operand. Only a conversion allows bit fields; 4-bit types can do without."""
    with x._on(x._checked(as_array(x._buffer())), allows_fields, False) as operand:
        return operand


@contextmanager
def written_as(out: Packed, type: Any, shape: Shape, allows_fields: bool) -> Iterator[Array]:
    """The same, for a result of that type and shape. Its rows may end inside their last byte."""
    if type != out.type:
        raise TypeError(f"out has type {out.type}, but the result has {type}")
    if out.shape != shape:
        length = row_bytes(shape, out.type)
        is_whole = out.ndim == len(shape) > 0 and out._strides[-1] == out._bits
        if (
            not is_whole
            or out.shape[-1] < shape[-1]
            or out.shape[:-1] != shape[:-1]
            or (row_bytes(out.shape, out.type) != length)
        ):
            raise ValueError(
                f"out has shape {out.shape}, but the result has shape {shape}, which needs "
                f"{length} bytes for each row"
            )
        out = out[..., : shape[-1]]
    with written(out._buffer(), "the data of out") as array:
        if not array.flags.writeable:
            raise ValueError("output array is read-only")
        with out._on(out._checked(array), allows_fields, True) as operand:
            yield operand


def row_bytes(shape: Shape, type: str) -> int:
    return -(-(shape[-1] if shape else 1) * BITS[type] // 8)


def halves_of(pairs: Array) -> Array:
    """Return the operand for the memory of a tensor of float4_e2m1fn_x2."""
    return read(Packed(pairs, E2M1, "little"), False)


def shape_in_pairs(shape: Shape) -> Shape:
    if not shape or shape[-1] % 2:
        raise ValueError(
            f"{PAIRS} needs a last axis of even length, but the shape is {tuple(shape)}"
        )
    return (*shape[:-1], shape[-1] // 2)


def packed(data: Any, type: str, *, bitorder: str = "little") -> Packed:
    """Return a view of bytes, whose last axis holds elements of `type` with no gaps.

    `type` is "int1" to "int32", "uint1" to "uint32" or "float4_e2m1fn". With "little" the first
    element has the low bits of the first byte. With "big" it has the high bits, and each element
    starts with its top bit. `data` is a buffer, or an array or a tensor of integers.

    The view has `data`, `type`, `bitorder` and `shape`, whose last size is the number of whole
    elements in a row. It has slices, `transpose` and `reshape`. Unless the type has 4 bits, those
    must leave rows that start a byte and have no gaps.
    """
    view: Packed = outside_graphs(Packed, data)(data, type, bitorder)
    return view
