"""A model of gfx1250's tensor descriptor, of the bytes that a copy moves, and of LDS barriers."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

Fields = dict[str, int]
Layout = dict[str, tuple[int, int]]  # field -> (lowest bit, width); groups 1, 2 and 3 start at 128, 384 and 512
Shape = tuple[int, int, int]

FIRST: Layout = {
    "count": (0, 2),
    "is_restore": (2, 1),
    "is_store": (3, 1),
    "nv": (4, 1),
    "scope": (5, 2),
    "th": (7, 3),
    "gather_index_size": (30, 1),
    "gather_mode": (31, 1),
    "lds_addr": (32, 32),
    "global_addr": (64, 57),
    "type": (126, 2),
    "workgroup_mask": (128, 16),
    "data_size": (144, 2),
    "atomic_barrier_enable": (146, 1),
    "iterate_enable": (147, 1),
    "pad_enable": (148, 1),
    "early_timeout": (149, 1),
    "pad_interval": (150, 3),
    "pad_amount": (153, 7),
    "atomic_barrier_address": (160, 16),
    "tensor_dim0": (176, 32),
    "tensor_dim1": (208, 32),
    "tile_dim0": (240, 16),
    "tile_dim1": (256, 16),
    "tile_dim2": (272, 16),
    "tensor_dim0_stride": (288, 48),
    "tensor_dim1_stride": (336, 48),
}
UPPER: Layout = {
    "tensor_dim2": (384, 32),
    "tensor_dim3_stride": (512, 48),
    "tensor_dim4": (560, 32),
    "tile_dim4": (592, 16),
}
PLAIN: Layout = {"tensor_dim3": (416, 32), "tensor_dim2_stride": (448, 48), "tile_dim3": (496, 16)}
ITERATE: Layout = {"lds_addr_increment": (416, 32), "global_addr_increment": (448, 48), "iterate_count": (496, 16)}

WINDOW = 4096  # the bytes of LDS that a kernel fills beforehand and writes out afterwards
BARRIER = WINDOW - 8
BASE = 1 << 55 | 0x12345600
LOAD, STORE = "tensor_load_to_lds s[8:11], s[12:19]", "tensor_store_from_lds s[8:11], s[12:19]"
WAIT = "s_wait_tensorcnt 0"


def layout(fields: Fields) -> Layout:
    if fields.get("gather_mode"):
        width = 32 if fields.get("gather_index_size") else 16
        return FIRST | {f"row_index_{n}": (384 + n * width, width) for n in range(256 // width)}
    return FIRST | UPPER | (ITERATE if fields.get("iterate_enable") else PLAIN)


def pack(fields: Fields) -> list[int]:
    bits = sum(fields.get(name, 0) << low for name, (low, _) in layout(fields).items())
    return [bits >> 32 * n & 0xFFFFFFFF for n in range(20)]


def unpack(words: list[int]) -> Fields:
    bits = sum(word << 32 * n for n, word in enumerate(words))

    def read(among: Layout) -> Fields:
        return {name: bits >> low & (1 << width) - 1 for name, (low, width) in among.items()}

    return read(layout(read(FIRST)) if len(words) == 20 else FIRST)


def moves(fields: Fields, store: bool) -> Iterator[tuple[int, int | None]]:
    """Each byte's address in LDS, and in memory unless it lies outside the tensor. Later turns must lie inside."""
    f = defaultdict(int, fields)
    size, strides = 1 << f["data_size"], [1, *(f[f"tensor_dim{n}_stride"] for n in range(4))]
    if not f["count"] or not f["tile_dim0"]:
        return
    axes = [list(range(f[f"tile_dim{n}"])) for n in range(5) if f[f"tile_dim{n}"]]
    if f["gather_mode"]:
        axes = [axes[0], [f[f"row_index_{n}"] for n in range(f["tile_dim1"])]]
    for turn in range(f["iterate_count"] + 1):
        for index, place in enumerate(outer_first[::-1] for outer_first in product(*axes[::-1])):
            at = index * size
            if f["pad_enable"] and not store:
                at += at // (8 << f["pad_interval"]) * 4 * (f["pad_amount"] + 1)
            at += f["lds_addr"] + turn * f["lds_addr_increment"] * size
            element = turn * f["global_addr_increment"] + sum(x * stride for x, stride in zip(place, strides))
            inside = all(x < f[f"tensor_dim{n}"] for n, x in enumerate(place))
            for byte in range(size):
                yield at + byte, f["global_addr"] + element * size + byte if inside else None


def barrier(pending: int, phase: int = 0, initial: int = 0) -> bytes:
    return struct.pack("<Q", initial << 32 | phase << 29 | pending)


def arrive(lds: bytearray, at: int, count: int = 1) -> None:
    low, initial = struct.unpack_from("<II", lds, at)
    pending, phase = (low & (1 << 29) - 1) - count, low >> 29
    lds[at : at + 8] = barrier(pending, phase, initial) if pending >= 0 else barrier(initial, (phase - 1) % 8, initial)
