"""From Python's values to a launch file's arguments, held against what the kernel is known to take."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._buffer import element_size
from ._memory import Memory
from ._report import Record
from ._tensor import NUMPY_NAMES, DType, Tensor, is_array

__tracebackhide__ = True

Json = dict[str, Any]
_POINTER_BYTES = 8
_LOCAL_ALIGNMENT = 128  # of OpenCL's widest vector
_CTYPES = (ctypes.Structure, ctypes.Union, ctypes.Array, ctypes._SimpleCData)


@dataclass(frozen=True)
class Local:
    """The argument for OpenCL's `local` pointer: so many bytes of LDS."""

    nbytes: int


@dataclass
class Structure:
    """Bytes that are passed by value. Each array's address is added to the 64 bits at its offset."""

    data: bytes = b""
    arrays: dict[int, object] = field(default_factory=dict)
    alignment: int = 1

    @staticmethod
    def of(value: object) -> Structure:
        """A tuple's members are laid out as C does."""
        if isinstance(value, Structure):
            return value
        if isinstance(value, tuple):
            whole = Structure()
            for member in map(Structure.of, value):
                whole.data += bytes(-len(whole.data) % member.alignment)
                whole.arrays |= {len(whole.data) + offset: array for offset, array in member.arrays.items()}
                whole.data += member.data
                whole.alignment = max(whole.alignment, member.alignment)
            whole.data += bytes(-len(whole.data) % whole.alignment)
            return whole
        if isinstance(value, np.generic) and not isinstance(value, str) and not value.dtype.hasobject:
            little = np.zeros((), value.dtype.newbyteorder("<"))
            little[...] = value
            return Structure(little.tobytes(), alignment=value.dtype.alignment)
        if isinstance(value, bytes):
            return Structure(value)
        if isinstance(value, _CTYPES):
            return Structure(bytes(value), alignment=ctypes.alignment(value))
        if value is None or is_array(value):
            return Structure(bytes(_POINTER_BYTES), {} if value is None else {0: value}, _POINTER_BYTES)
        if isinstance(value, int | float):
            raise TypeError(f"the size of the member {value!r} is not known: make it a numpy scalar, such as np.int32")
        raise TypeError(f"a kernel cannot take a {type(value).__name__}: pass a numpy array, a number or a tuple")


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise TypeError(f"{what}: {error}") from None
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from None
    except OverflowError:
        raise ValueError(f"{what}: the integer does not fit in a float") from None


def _is_float(element: str) -> bool:
    return element[0] not in "iu"


def _conflicts(given: DType, wanted: str | None) -> bool:
    """Signs may differ, and floats that C has no type for are often passed as integers of their size."""
    if given.element is None or wanted is None or given.element == wanted:
        return False
    if _is_float(wanted):
        return True
    return element_size(given.element) != element_size(wanted) or given.element in ("f32", "f64")


def _plain_number(value: float, parameter: Record | None) -> Json:
    size, known = (parameter.size, parameter.element) if parameter else (None, None)
    if size not in (None, 1, 2, 4, 8):
        raise TypeError(f"the kernel takes {size} bytes here: pass a tuple of numpy scalars, or bytes")
    if known and _is_float(known):
        return {known: repr(float(value))}
    if isinstance(value, float):
        if known:
            raise TypeError(f"the kernel takes {NUMPY_NAMES[known]} here, and {value!r} is a float")
        if size in (1, 2):
            raise TypeError(f"the kernel takes {size} bytes here, and does not say of which type: pass a numpy scalar")
        return {f"f{8 * (size or 4)}": repr(value)}
    bits = 8 * size if size else 32 if -(2**31) <= value < 2**32 else 64
    element = known or f"{'i' if value < 2 ** (bits - 1) else 'u'}{bits}"
    limits = np.iinfo(NUMPY_NAMES[element])
    if not limits.min <= value <= limits.max:
        raise ValueError(f"{value} does not fit in {NUMPY_NAMES[known] if known else f'{bits} bits'}")
    return {element: int(value)}


def _numpy_number(value: Any, element: str, parameter: Record | None) -> Json:
    dtype = DType(value.dtype.name, value.dtype.itemsize)
    if parameter and (parameter.size != dtype.itemsize or _conflicts(dtype, parameter.element)):
        wanted = NUMPY_NAMES[parameter.element] if parameter.element else f"{parameter.size} bytes"
        raise TypeError(f"the kernel takes {wanted} here, and a numpy {dtype} keeps its type: pass its `.item()`")
    if not _is_float(element):
        return {element: int(value)}
    return {element: repr(float(value)) if math.isfinite(value) else hex(value.view(f"u{dtype.itemsize}"))}


class Arguments:
    """Takes a launch's values one by one. They are written out once `Memory` has placed the `tensors`."""

    def __init__(self, fixed_lds_bytes: int) -> None:
        self.tensors: dict[str, Tensor] = {}
        self._encoded: list[Json | str | tuple[bytes, dict[int, str]]] = []
        """Each is ready, or is a tensor's name, or is a structure with its tensors' names."""
        self._registers: dict[str, object] = {}
        self._fixed_lds_bytes = fixed_lds_bytes
        self._packed_bytes = 0
        self.lds_bytes: int | None = None
        """What the launch must add to the kernel's own LDS."""

    def _tensor(self, name: str, array: object) -> str:
        while name in self.tensors:
            name += "_"
        self.tensors[name] = Tensor(array)
        return name

    def add(self, value: object, name: str | None, parameter: Record | None) -> None:
        index = len(self._encoded)
        with _blaming(f"argument {index}" + (f" (`{name}`)" if name else "")):
            self._encoded.append(self._encode(value, name or f"arg{index}", parameter))

    def _encode(self, value: Any, name: str, parameter: Record | None) -> Json | str | tuple[bytes, dict[int, str]]:
        kind = parameter.kind if parameter else None
        if kind == "local" or isinstance(value, Local):
            return self._local(value, kind)
        if kind == "value" and isinstance(value, np.ndarray) and value.ndim == 0 and not value.dtype.hasobject:
            value = value[()]
        if kind == "value" and (value is None or is_array(value)):
            raise TypeError(
                f"the kernel takes a value here, and {'None' if value is None else 'an array'} is a pointer"
            )
        if parameter and kind == "pointer" and value is not None and not isinstance(value, np.uint64):
            return self._pointer(value, name, parameter.element)
        if is_array(value):
            self._pack(_POINTER_BYTES, _POINTER_BYTES)
            return self._tensor(name, value)
        if (number := self._number(value, parameter if kind == "value" else None)) is not None:
            size = element_size(*number)
            self._pack(size, size)
            return number
        structure = Structure.of(value)
        if parameter and len(structure.data) != parameter.size:
            raise TypeError(
                f"the kernel takes {parameter.size} bytes here, padding included, not {len(structure.data)}"
            )
        # Without metadata, a launch aligns numbers and pointers but not bytes.
        padding = 0 if parameter else self._pack(len(structure.data), structure.alignment)
        arrays = {padding + at: self._tensor(f"{name}.{at}", array) for at, array in structure.arrays.items()}
        return bytes(padding) + structure.data, arrays

    def _pack(self, size: int, alignment: int) -> int:
        """Gives the padding before it."""
        padding = -self._packed_bytes % alignment
        self._packed_bytes += padding + size
        return padding

    @staticmethod
    def _number(value: object, parameter: Record | None) -> Json | None:
        if value is None:
            return {"u64": 0}
        if isinstance(value, np.generic):
            element = DType(value.dtype.name, value.dtype.itemsize).element
            return _numpy_number(value, element, parameter) if element and value.dtype.kind != "c" else None
        return _plain_number(value, parameter) if isinstance(value, int | float) else None

    def _pointer(self, value: object, name: str, element: str | None) -> str:
        if not is_array(value) and not isinstance(value, (bytes, *_CTYPES)):
            raise TypeError(f"the kernel takes a pointer here, not {type(value).__name__}: pass a numpy array or None")
        name = self._tensor(name, value)
        dtype, is_raw = self.tensors[name].dtype, isinstance(value, bytes | bytearray)
        # A pointer to bytes can point to anything.
        if element and element_size(element) > 1 and not is_raw and _conflicts(dtype, element):
            raise TypeError(
                f"the kernel takes a pointer to {NUMPY_NAMES[element]}, and this array holds {dtype}: convert it with "
                "`.astype`, or pass its bits with `.view`"
            )
        return name

    def _local(self, value: object, kind: str | None) -> Json:
        if kind != "local" or not isinstance(value, Local):
            raise TypeError("OpenCL's `local` pointers, and only those, take `wavestep.Local(nbytes)`")
        if value.nbytes < 0:
            raise ValueError(f"{value} has a negative size")
        offset = self._fixed_lds_bytes + (self.lds_bytes or 0)
        offset += -offset % _LOCAL_ALIGNMENT
        self.lds_bytes = offset + int(value.nbytes) - self._fixed_lds_bytes
        return {"u32": offset}

    def add_register(self, name: str, value: object) -> None:
        def number(lane: Any) -> str:
            if not isinstance(lane, int | float | np.number):
                raise TypeError(f"pass a number, a list with one for each lane, or an array, not {type(lane).__name__}")
            return repr(float(lane)) if isinstance(lane, float | np.floating) else str(int(lane))

        with _blaming(f"register `{name}`"):
            if is_array(value):
                self._registers[name] = (self._tensor(name, value),)
            else:
                self._registers[name] = list(map(number, value)) if isinstance(value, Sequence) else number(value)

    def describe(self, memory: Memory) -> Json:
        """A launch file's `args` and `registers`."""

        def argument(encoded: Json | str | tuple[bytes, dict[int, str]]) -> Json:
            if not isinstance(encoded, tuple):
                return memory.pointer(encoded) if isinstance(encoded, str) else encoded
            data, arrays = encoded
            bits = int.from_bytes(data, "little") + sum(memory.address(name) << 8 * at for at, name in arrays.items())
            return {"bytes": bits.to_bytes(len(data), "little").hex()}

        registers = {key: memory.pointer(*it) if isinstance(it, tuple) else it for key, it in self._registers.items()}
        return {"args": [argument(encoded) for encoded in self._encoded], "registers": registers}
