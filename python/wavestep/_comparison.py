"""Compares a run's array with expected values, and puts those into a launch for the page's error map."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Json
from ._memory import Memory
from ._tensor import Tensor

__tracebackhide__ = True


def _values(array: Any) -> NDArray[Any]:
    """With narrow floats widened, since numpy compares in the arrays' own type and lacks some."""
    array = array.base if isinstance(array, Tensor) else array
    if hasattr(array, "detach"):
        array = array.detach().double() if array.is_floating_point() else array.detach()
    values = np.asarray(array)
    return values.astype(np.float64) if "float" in values.dtype.name else values


def compare(actual: object, expected: object, rtol: float, atol: float) -> str | None:
    """What differs, if anything does."""
    got, wanted = _values(actual), _values(expected)
    if wanted.ndim and wanted.shape != got.shape:
        raise AssertionError(f"the array has the shape {got.shape}, and the expected values have {wanted.shape}")
    try:
        if rtol or atol:
            np.testing.assert_allclose(got, wanted, rtol=rtol, atol=atol)
        else:
            # A tolerance is worked out in floats, which hold only 53 bits of an integer.
            np.testing.assert_array_equal(got, wanted)
    except AssertionError as error:
        return str(error).strip()
    return None


def expectation(
    memory: Memory, actual: object, expected: object, rtol: float, atol: float
) -> tuple[list[Json], dict[str, bytes], dict[str, str]]:
    """A launch's `buffers` with an `expect`, the file that it names, and the page's settings that show it.

    An array that is only a part of its buffer gets none, since nothing is known of the rest.
    """
    described, tensor = memory.describe()[0], Tensor(actual)
    order = tensor.memory_order()
    for buffer, keys in zip(memory.buffers, described, strict=True):
        element, shape = buffer.layout()
        values = np.broadcast_to(_values(expected), tensor.shape)
        is_whole = buffer.extent == tensor.extent() and element == tensor.dtype.element
        if is_whole and order is not None and values.size == np.prod(shape) and values.dtype.kind in "biuf":
            file, name = io.BytesIO(), f"{buffer.name}.expected.npy"
            np.save(file, np.ascontiguousarray(values.transpose(order)).reshape(shape))
            keys["expect"] = {"file": name, "rtol": float(rtol), "atol": float(atol)}
            return (
                described,
                {name: file.getvalue()},
                {"tab": "memory", "memory.region": buffer.name, "memory.error-map": "true"},
            )
    return described, {}, {}
