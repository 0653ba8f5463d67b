"""One description of an array in the host's memory, whichever library it belongs to."""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

_ELEMENTS = {
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    "bool": "u8",
    "float8_e4m3fn": "e4m3",
    "float8_e5m2": "e5m2",
    "float8_e4m3fnuz": "e4m3fnuz",
    "float8_e5m2fnuz": "e5m2fnuz",
    "bfloat16": "bf16",
    "complex64": "f32",
    "complex128": "f64",
}
NUMPY_NAMES = {element: name for name, element in reversed(_ELEMENTS.items())}
"""Of a launch file's types."""


@dataclass(frozen=True, eq=False)
class DType:
    """A type by the name that numpy, ml_dtypes and torch share. It equals the type of that name in each."""

    name: str
    itemsize: int

    @staticmethod
    def name_of(dtype: object) -> str:
        return str(getattr(dtype, "__name__", None) or getattr(dtype, "name", dtype)).rpartition(".")[2]

    @property
    def element(self) -> str | None:
        """As in a launch file. A complex number is two elements."""
        return _ELEMENTS.get(self.name)

    @property
    def is_floating_point(self) -> bool:
        return "float" in self.name

    def __eq__(self, other: object) -> bool:
        return self.name == self.name_of(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name


def is_array(value: object) -> bool:
    """Whether it is meant as memory. Bytes may also be a structure, so they are not."""
    kinds = np.ndarray | Tensor | bytearray | memoryview
    has_protocol = any(hasattr(value, name) for name in ("data_ptr", "__dlpack__", "buffer_info"))
    return isinstance(value, kinds) or has_protocol


class Tensor:
    """An array with the methods that Triton expects of a torch tensor, as for `TensorDescriptor.from_tensor`.

    It shares the array's memory. A kernel gets the address of the first element, moved on by `offset` elements, and
    can reach the whole array from there.
    """

    base: Any
    dtype: DType
    shape: tuple[int, ...]
    byte_strides: tuple[int, ...]
    start: int
    """The address of the first element."""
    origin: int
    """The address of the allocation that it is a view of."""
    is_writable: bool
    swapped_dtype: np.dtype[Any] | None
    """Its numpy type, if that is big-endian."""

    def __init__(self, array: object, offset: int = 0) -> None:
        self.offset = 0
        if isinstance(array, Tensor):
            vars(self).update(vars(array))
        elif isinstance(array, np.ndarray):
            self._take_numpy(array)
        elif hasattr(array, "data_ptr"):
            self._take_torch(array)
        elif hasattr(array, "__dlpack__"):
            self._take_numpy(np.from_dlpack(array))
        else:
            self._take_numpy(np.asarray(memoryview(array)))  # type: ignore[arg-type]
        self.offset += operator.index(offset)

    def _take_numpy(self, array: np.ndarray[Any, Any]) -> None:
        if array.dtype.hasobject or array.dtype.kind == "T":
            raise TypeError(f"an array of {array.dtype} holds Python objects, which a kernel cannot read")
        self.base, self.dtype = array, DType(array.dtype.name, array.itemsize)
        self.shape, self.byte_strides = array.shape, array.strides
        self.start, self.is_writable = array.ctypes.data, array.flags.writeable
        self.swapped_dtype = None if array.dtype.isnative else array.dtype
        self.origin, owner = self.extent().start, array.base
        while owner is not None:
            if isinstance(owner, np.ndarray):
                self.origin = min(self.origin, owner.ctypes.data)
            owner = getattr(owner, "base", None)

    def _take_torch(self, tensor: Any) -> None:
        device = getattr(tensor, "device", "cpu")
        if getattr(device, "type", device) != "cpu":
            raise TypeError(f"the tensor is on {device}, and the emulator runs on the host: use `.cpu()`")
        if getattr(tensor, "is_nested", False) or not str(getattr(tensor, "layout", "strided")).endswith("strided"):
            raise TypeError("the tensor is sparse or nested: pass the dense tensors that it is made of")
        if any(getattr(tensor, name, bool)() for name in ("is_conj", "is_neg")):
            raise TypeError("the tensor's memory does not hold its values yet: use `.resolve_conj().resolve_neg()`")
        self.base, self.dtype = tensor, DType(DType.name_of(tensor.dtype), tensor.element_size())
        self.shape = tuple(tensor.shape)
        self.byte_strides = tuple(stride * self.dtype.itemsize for stride in tensor.stride())
        self.start, self.is_writable, self.swapped_dtype = tensor.data_ptr(), True, None
        if self.numel() and not self.start:
            raise TypeError("the tensor has no memory")
        self.origin = self.start - getattr(tensor, "storage_offset", int)() * self.dtype.itemsize

    def extent(self) -> range:
        """The addresses from its lowest byte to its highest."""
        if not self.numel():
            return range(self.start, self.start)
        reaches = [(size - 1) * stride for size, stride in zip(self.shape, self.byte_strides, strict=True)]
        below, above = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return range(self.start + below, self.start + above + self.dtype.itemsize)

    def memory_order(self) -> list[int] | None:
        """Its axes from the outermost in memory to the innermost. `None` if it has gaps, repeats or runs backwards."""
        axes = sorted(range(len(self.shape)), key=lambda axis: -self.byte_strides[axis])
        expected = self.dtype.itemsize
        for axis in reversed(axes):
            if self.shape[axis] > 1 and self.byte_strides[axis] != expected:
                return None
            expected *= self.shape[axis]
        # An axis of one element can have any stride, so it stays where it is.
        long_axes = (axis for axis in axes if self.shape[axis] > 1)
        return [next(long_axes) if size > 1 else axis for axis, size in enumerate(self.shape)]

    def data_ptr(self) -> int:
        return self.start + self.offset * self.dtype.itemsize

    def ptr_range(self) -> int:
        """Triton's AMD backend uses buffer instructions below 2 GiB, and those cannot go backwards from a pointer."""
        return len(self.extent()) if self.extent().start == self.data_ptr() else 1 << 32

    def stride(self, dim: int | None = None) -> Any:
        """In elements, as torch's."""
        if any(stride % self.dtype.itemsize for stride in self.byte_strides):
            raise ValueError(f"strides of {self.byte_strides} bytes are no whole numbers of {self.dtype} elements")
        strides = tuple(stride // self.dtype.itemsize for stride in self.byte_strides)
        return strides if dim is None else strides[dim]

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def dim(self) -> int:
        return self.ndim

    def numel(self) -> int:
        return math.prod(self.shape)

    def element_size(self) -> int:
        return self.dtype.itemsize

    def is_contiguous(self) -> bool:
        return self.memory_order() == list(range(self.ndim))

    def zero_(self) -> Tensor:
        self.base[...] = 0
        return self

    def __repr__(self) -> str:
        return f"<Tensor of {self.dtype}, shape {self.shape}>"
