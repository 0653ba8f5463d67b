"""One buffer of a launch: the bytes that some overlapping arrays span, copied in before a run and out after it."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._tensor import NUMPY_NAMES, Tensor

Bytes = NDArray[np.uint8]


class Buffer:
    def __init__(self, tensors: dict[str, Tensor]) -> None:
        self.tensors = tensors
        self.name = "+".join(tensors)
        extents = [tensor.extent() for tensor in tensors.values()]
        self.extent = range(min(it.start for it in extents), max(it.stop for it in extents))
        self._first = next(iter(tensors.values()))
        self._is_uniform = all(self._is_like_first(tensor) for tensor in tensors.values())
        if not self._is_uniform and any(tensor.swapped_dtype is not None for tensor in tensors.values()):
            raise TypeError(f"`{self.name}` is big-endian, and is viewed in several ways or in part: pass a copy")
        self.initial = b""

    def _is_like_first(self, tensor: Tensor) -> bool:
        offsets = (tensor.start - self.extent.start, *tensor.byte_strides)
        is_in_step = all(offset % max(tensor.dtype.itemsize, 1) == 0 for offset in offsets)
        first = self._first
        return is_in_step and tensor.dtype == first.dtype and str(tensor.swapped_dtype) == str(first.swapped_dtype)

    def _host(self) -> Bytes:
        """The arrays' own memory, which `self.tensors` keeps alive. It may belong to several of them."""
        memory = (ctypes.c_uint8 * len(self.extent)).from_address(self.extent.start)
        return np.frombuffer(memoryview(memory), np.uint8)

    def _swapped(self, data: Bytes, *, to_host: bool) -> Bytes:
        host = self._first.swapped_dtype
        if host is None:
            return data
        old, new = (host.newbyteorder("<"), host) if to_host else (host, host.newbyteorder("<"))
        # Into a copy, so that the padding of a structure stays as it is.
        swapped = data.copy()
        swapped.view(new)[...] = data.view(old)
        return swapped

    def copy_in(self) -> None:
        self.initial = self._swapped(self._host(), to_host=False).tobytes() if self.extent else b""

    def copy_out(self, final: bytes) -> None:
        """Writes only what has changed, since the bytes between elements may be another thread's."""
        if final != self.initial:
            old, new = (self._swapped(np.frombuffer(it, np.uint8), to_host=True) for it in (self.initial, final))
            np.copyto(self._host(), new, where=old != new)

    def first_stray_write(self, final: bytes) -> int | None:
        """The offset of the first changed byte that is no element of a writable array."""
        writable = [tensor for tensor in self.tensors.values() if tensor.is_writable]
        if any(self._is_filled_by(tensor) for tensor in writable) or final == self.initial:
            return None
        is_stray = np.frombuffer(self.initial, np.uint8) != np.frombuffer(final, np.uint8)
        for tensor in writable:
            sizes = [size if stride else 1 for size, stride in zip(tensor.shape, tensor.byte_strides, strict=True)]
            shape, strides = (*sizes, tensor.dtype.itemsize), (*tensor.byte_strides, 1)
            np.ndarray(shape, np.bool_, is_stray, tensor.start - self.extent.start, strides)[...] = False
        return int(is_stray.argmax()) if is_stray.any() else None

    def _is_filled_by(self, tensor: Tensor) -> bool:
        return tensor.extent() == self.extent and tensor.memory_order() is not None

    def layout(self) -> tuple[str, tuple[int, ...]]:
        """The type of its elements in a launch file, and its shape in the order of memory."""
        element = self._first.dtype.element if self._is_uniform else None
        size = element_size(element or "u8")
        whole = next((tensor for tensor in self.tensors.values() if self._is_filled_by(tensor)), None)
        if whole is None or not self.extent:
            return element or "u8", (len(self.extent) // size,)
        shape = [whole.shape[axis] for axis in whole.memory_order() or []]
        parts = whole.dtype.itemsize // size
        return element or "u8", tuple(shape + [parts] if parts > 1 or not shape else shape)

    def decode(self, data: bytes) -> NDArray[Any]:
        """As an array in its layout. A type that numpy lacks is given by its bits, unless ml_dtypes is imported."""
        element, shape = self.layout()
        try:
            dtype = np.dtype(NUMPY_NAMES[element])
        except TypeError:
            dtype = np.dtype(f"u{element_size(element)}")
        return np.frombuffer(data, dtype).reshape(shape)


def element_size(element: str) -> int:
    """In bytes."""
    return next((bits // 8 for bits in (16, 32, 64) if element.endswith(str(bits))), 1)
