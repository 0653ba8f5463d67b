"""The kernel arguments that stand for a `TensorDescriptor` that was made on the host."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arguments import Structure
from .._native import tensor_descriptor
from .driver import release

__tracebackhide__ = True

_ADDRESS_OFFSET = 8  # of `global_addr`
_SHORT_BYTES = 48  # groups 0 and 1, which hold two dimensions


def expand(descriptor: Any, layout: Any, warps: int) -> list[object]:
    """Without a `layout`, the compiler has turned the descriptor's copies into plain loads and stores."""
    shape, strides = [np.int32(it) for it in descriptor.shape], [np.int64(it) for it in descriptor.strides]
    if layout is not None:
        if release() < (3, 9):
            raise NotImplementedError("on this target, a `TensorDescriptor` from the host needs Triton 3.9 or later")
        words = tensor_descriptor(_fields(descriptor, layout, warps))[: _SHORT_BYTES if len(shape) <= 2 else None]
        return [Structure(words, {_ADDRESS_OFFSET: descriptor.base}), *shape, *strides]
    flags = [descriptor.padding == "nan"]
    if hasattr(descriptor, "round_f32_to_tf32"):
        flags.append(bool(descriptor.round_f32_to_tf32))
    return [descriptor.base, *map(np.int64, shape), *strides, *flags, *shape, *strides]


def _fields(descriptor: Any, layout: Any, warps: int) -> dict[str, int]:
    """Of the hardware's descriptor, for one wave's share of a block at the tensor's corner. The kernel moves it."""
    bits = layout["elem_bits"]
    fields = {"count": 1, "type": 2, "data_size": _log2(bits // 8)}
    for interval, amount in layout.get("interval_padding_pairs", []):
        interval_dwords, amount_dwords = interval * bits // 32, amount * bits // 32
        if interval_dwords and amount_dwords:
            fields |= {"pad_enable": 1, "pad_interval": _log2(interval_dwords) - 1, "pad_amount": amount_dwords - 1}
    axes = zip(descriptor.shape, _share(layout["block_size"], warps), descriptor.strides, strict=True)
    for axis, (size, side, stride) in enumerate(reversed(list(axes))):
        fields |= {f"tensor_dim{axis}": int(size), f"tile_dim{axis}": side}
        if axis:
            fields[f"tensor_dim{axis - 1}_stride"] = int(stride)
    return fields


def _share(block: list[int], warps: int) -> list[int]:
    """Waves split the outermost axis as far as it goes, and then the next. All of these are powers of two."""
    sides = []
    for side in block:
        parts = min(side, warps)
        sides.append(side // parts)
        warps //= parts
    return sides


def _log2(value: int) -> int:
    return value.bit_length() - 1
