"""The elements of buffers: packing, rounding and random values."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from random import Random
from typing import Any

FORMATS = {
    "u8": "B",
    "i8": "b",
    "u16": "H",
    "i16": "h",
    "u32": "I",
    "i32": "i",
    "u64": "Q",
    "i64": "q",
    "f16": "e",
    "f32": "f",
    "f64": "d",
}
PRECISION = {"f16": 11, "f32": 24, "f64": 53}
M32, M64 = 2**32 - 1, 2**64 - 1
UNWRITTEN = b"\xcd"


def pack(kind: str, values: Sequence[float]) -> bytes:
    """Floats are rounded to nearest even and integers wrap."""
    if kind in PRECISION:
        return struct.pack(f"<{len(values)}{FORMATS[kind]}", *(rounded(kind, value) for value in values))
    mask = 2 ** int(kind[1:]) - 1
    return struct.pack(f"<{len(values)}{FORMATS[kind].upper()}", *(int(value) & mask for value in values))


def unpack(kind: str, data: bytes) -> list[Any]:
    return [value for (value,) in struct.iter_unpack("<" + FORMATS[kind], data)]


def rounded(kind: str, value: float) -> float:
    try:
        return float(struct.unpack("<" + FORMATS[kind], struct.pack("<" + FORMATS[kind], float(value)))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def f32(value: float) -> float:
    return rounded("f32", value)


def signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def rotate_left(value: int, count: int) -> int:
    value &= M32
    return (value << count % 32 | value >> 32 - count % 32) & M32


def integers(rng: Random, kind: str, count: int) -> list[int]:
    """Evenly spread over the whole type."""
    return unpack(kind, rng.randbytes(count * int(kind[1:]) // 8))


def floats(rng: Random, kind: str, count: int, low: float, high: float) -> list[float]:
    return [rounded(kind, rng.uniform(low, high)) for _ in range(count)]


def chunks(values: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [values[start : start + size] for start in range(0, len(values), size)]


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True))
