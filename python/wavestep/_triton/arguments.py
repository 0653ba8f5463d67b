"""From a launch's Python values to what Triton's binder takes, and on to the compiled kernel's own arguments."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._tensor import NUMPY_NAMES, Tensor, is_array
from .descriptor import expand

__tracebackhide__ = True


def for_triton(value: Any) -> Any:
    """Triton knows torch's tensors and Python's numbers, so numpy's become like those."""
    if isinstance(value, tuple):
        members = [for_triton(member) for member in value]
        return type(value)(*members) if hasattr(value, "_fields") else tuple(members)
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "block_shape") and hasattr(value, "base"):
        # An autotuner's hook may set the block's shape.
        return copy.copy(value)
    return Tensor(value) if is_array(value) and not hasattr(value, "data_ptr") else value


def flatten(name: str, kind: Any, value: Any, layouts: Iterator[Any], warps: int) -> Iterator[tuple[str, object]]:
    """The named arguments that stand for one parameter, whose type in Triton's signature is `kind`.

    `layouts` has the compiler's plan for each tensor descriptor, on a target that has such descriptors.
    """
    if isinstance(kind, tuple):
        for field, inner, member in zip(getattr(value, "_fields", range(len(value))), kind, value, strict=True):
            yield from flatten(f"{name}.{field}", inner, member, layouts, warps)
    elif kind.startswith("tensordesc"):
        yield from ((name, part) for part in expand(value, next(layouts, None), warps))
    elif kind.startswith("*"):
        yield name, value
    elif kind != "constexpr":
        yield name, _scalar(name, kind, value)


def _scalar(name: str, kind: str, value: Any) -> object:
    if not isinstance(value, int | float) or (kind[0] in "iu" and isinstance(value, float)):
        raise TypeError(f"`{name}` is annotated as {kind}, and cannot take {value!r}")
    if kind in ("i1", "u1"):
        return bool(value)
    if kind[0] in "iu":
        limits = np.iinfo(NUMPY_NAMES[kind])
        if not limits.min <= value <= limits.max:
            raise ValueError(f"`{name}` is annotated as {kind}, in which {value} does not fit")
        return limits.dtype.type(value)
    with np.errstate(over="ignore"):
        if kind == "bf16":
            # Triton's launcher cuts the low bits off, and does not round.
            return np.uint16(np.float32(value).view(np.uint32) >> 16)
        return np.dtype(NUMPY_NAMES[kind.replace("fp", "f")]).type(value)
