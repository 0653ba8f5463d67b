"""Lays a launch's arrays out in the device's memory, so that they alias as they do on the host."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from ._buffer import Buffer
from ._tensor import Tensor

T = TypeVar("T")

# A launch file's own defaults and limit.
_FIRST_ADDRESS = 0x7000_0000_0000
_SPACING = 1 << 32
_MAX_BYTES = 2 << 30
_PAGE = 4096
_ALIGNMENT = 16


def _overlapping(items: Iterable[T], extent: Callable[[T], range]) -> list[list[T]]:
    """Groups of the items whose extents overlap, in the order of their first members. An empty one stays alone."""
    groups: list[list[tuple[int, T]]] = []
    latest: list[tuple[int, T]] = []
    end = 0
    for index, item in sorted(enumerate(items), key=lambda pair: extent(pair[1]).start):
        own = extent(item)
        if not own:
            groups.append([(index, item)])
            continue
        if own.start >= end:
            groups.append(latest := [])
        latest.append((index, item))
        end = max(end, own.stop)
    return [[item for _, item in group] for group in sorted(sorted(group) for group in groups)]


def _within_allocation(buffer: Buffer) -> range:
    """From the start of the buffer's allocation to its own end."""
    origin = min(tensor.origin for tensor in buffer.tensors.values())
    return range(origin, buffer.extent.stop) if buffer.extent else buffer.extent


class Memory:
    """Arrays that overlap share a buffer. Buffers in one allocation keep their distances, with nothing between them.

    An allocation starts on a page, as on a GPU, so addresses and cache lines do not depend on the host's allocator.
    Only the low four bits are the host's, since Triton specialises on those.
    """

    def __init__(self, tensors: dict[str, Tensor]) -> None:
        self.buffers = [Buffer(dict(group)) for group in _overlapping(tensors.items(), lambda it: it[1].extent())]
        if (total := sum(len(buffer.extent) for buffer in self.buffers)) > _MAX_BYTES:
            largest = max(self.buffers, key=lambda buffer: len(buffer.extent))
            raise ValueError(
                f"the arrays span {total:,} bytes, {len(largest.extent):,} of them in `{largest.name}`, and the limit "
                "is 2 GiB. A view counts from its lowest element to its highest"
            )
        self._addresses: dict[Buffer, int] = {}
        free = _FIRST_ADDRESS
        for group in _overlapping(self.buffers, _within_allocation):
            origin = min(_within_allocation(buffer).start for buffer in group) // _ALIGNMENT * _ALIGNMENT
            origin += (min(buffer.extent.start for buffer in group) - origin) // _PAGE * _PAGE
            self._addresses |= {buffer: free + buffer.extent.start - origin for buffer in group}
            span = max(buffer.extent.stop for buffer in group) - origin
            free += ((span + _MAX_BYTES) // _SPACING + 1) * _SPACING
        for buffer in self.buffers:
            buffer.copy_in()

    def _find(self, name: str) -> tuple[Buffer, int]:
        buffer = next(buffer for buffer in self.buffers if name in buffer.tensors)
        return buffer, buffer.tensors[name].data_ptr() - buffer.extent.start

    def address(self, name: str) -> int:
        buffer, offset = self._find(name)
        return self._addresses[buffer] + offset

    def pointer(self, name: str) -> dict[str, Any]:
        """As in a launch file."""
        buffer, offset = self._find(name)
        return {"buffer": buffer.name, "offset": offset} if offset else {"buffer": buffer.name}

    def describe(self) -> tuple[list[dict[str, Any]], dict[str, bytes]]:
        """A launch file's `buffers`, and the files that they name."""
        described, files = [], {}
        for buffer in self.buffers:
            element, shape = buffer.layout()
            keys: dict[str, Any] = {"name": buffer.name, "type": element, "address": hex(self._addresses[buffer])}
            described.append(keys | ({"shape": shape} if len(shape) > 1 else {"count": shape[0]}))
            if np.frombuffer(buffer.initial, np.uint8).any():
                described[-1] |= {"file": f"{buffer.name}.bin", "raw": True}
                files[f"{buffer.name}.bin"] = buffer.initial
        return described, files
