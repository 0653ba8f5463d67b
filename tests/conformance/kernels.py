#!/usr/bin/env python3
"""Runs compiled OpenCL kernels (kernels/*.cl) and compares every buffer with a result computed here.

A case is KERNEL/FORM, grouped by target. The forms: O2 and O0, linked code objects; asm, the compiler's assembly text
at -O2; and on gfx1010 to gfx1200 the same three in wave64, as O2-w64, O0-w64 and asm-w64.

Results are exact, bit for bit, unless a kernel states a tolerance; any NaN matches any other. None depends on the
order in which waves or lanes run. Kernels marked .amdhsa_uses_dynamic_stack need under 1 KiB of stack per work-item
beyond their fixed size.

To look at one failure:  kernels.py --target gfx900 --only saxpy/O0 --keep DIR
"""

from __future__ import annotations

import functools
import itertools
import math
import struct
import zlib
from collections.abc import Sequence
from random import Random

from elements import M32, M64, chunks, dot, f32, floats, integers, pack, rotate_left, rounded, signed, unpack
from harness import TARGETS, generation, main
from launches import SOURCES, Buffer, Collection, Launch, reads, updates, writes

KERNELS = Collection(SOURCES)
FROM_GFX8 = [target for target in TARGETS if generation(target) >= 8]
FROM_GFX9 = [target for target in TARGETS if generation(target) >= 9]
DOT4 = [target for target in FROM_GFX9 if target not in ("gfx900", "gfx1010")]
MFMA = ["gfx908", "gfx90a", "gfx942", "gfx950"]
WMMA = [target for target in TARGETS if generation(target) >= 11]

# ---- basics.cl


@KERNELS.case()
def saxpy(rng: Random) -> Launch:
    """1 ulp: some targets fuse the multiply and the add. The last 24 values of y must not change."""
    a, x, y = f32(rng.uniform(1, 4)), floats(rng, "f32", 1024, 1, 100), floats(rng, "f32", 1024, 1, 100)
    after = [a * x[i] + y[i] for i in range(1000)] + y[1000:]
    return Launch([1000], [256], x=reads("f32", x), y=updates("f32", y, after, ulps=1), a={"f32": a})


@KERNELS.case()
def grid3d(rng: Random) -> Launch:
    """The last workgroup is partial along every axis."""
    sizes = rng.choice([(8, 4, 3), (5, 3, 7), (4, 6, 4)])
    grid = [size * count + rng.randrange(1, size) for size, count in zip(sizes, (2, 2, 1))]
    out: list[int] = []
    for z, y, x in itertools.product(*map(range, reversed(grid))):
        groups, locals_ = zip(*map(divmod, (x, y, z), sizes))
        out += [int.from_bytes(bytes(ids), "little") for ids in (locals_, groups)]
    return Launch(grid, sizes, out=writes("u32", out))


@KERNELS.case()
def blur2d(rng: Random) -> Launch:
    width, height = 28, rng.randrange(9, 16)
    image = integers(rng, "u8", width * height)

    def at(x: int, y: int) -> int:
        return image[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)]

    out = [
        sum(at(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)) // 9
        for y in range(height)
        for x in range(width)
    ]
    return Launch(
        [32, 16], [16, 8], image=reads("u8", image), out=writes("u8", out), width={"i32": width}, height={"i32": height}
    )


@KERNELS.case()
def arguments(rng: Random) -> Launch:
    a, b, c, e = -rng.randrange(1, 128), rng.randrange(2**15, 2**16), -rng.getrandbits(52), rng.uniform(-1e6, 1e6)
    affine = rng.randbytes(16)
    scale, bias0, bias1, base = struct.unpack("<ihhq", affine)
    out = [a * i + b + (c >> i) + scale * i + bias0 - bias1 + base + int(e) for i in range(64)]
    return Launch(
        [64],
        [64],
        a={"i8": a},
        out=writes("i64", out),
        b={"u16": b},
        c={"i64": c},
        d={"bytes": affine.hex()},
        e={"f64": e},
    )


@KERNELS.case()
def narrow(rng: Random) -> Launch:
    a, b, c, d = (integers(rng, kind, 201) for kind in ("i8", "u8", "i16", "u16"))
    return Launch(
        [201],
        [64],
        a=reads("i8", a, offset=3),
        b=reads("u8", b, offset=1),
        c=reads("i16", c, offset=2),
        d=reads("u16", d),
        bytes=writes("i8", [min(x + y, 127) for x, y in zip(a, b)]),
        shorts=writes("i16", [signed(z * x, 16) >> (w & 7) for x, z, w in zip(a, c, d)]),
        words=writes("i32", [x * w + y * z for x, y, z, w in zip(a, b, c, d)]),
    )


@KERNELS.case()
def crc32(rng: Random) -> Launch:
    text = integers(rng, "u8", 128 * 11)
    out = [zlib.crc32(bytes(line)) for line in chunks(text, 11)]
    return Launch([128], [64], text=reads("u8", text), out=writes("u32", out), length={"u32": 11})


@KERNELS.case()
def murmur_hash(rng: Random) -> Launch:
    keys, out = integers(rng, "u32", 192), []
    for h, key in enumerate(keys):
        for step in range(9):
            h ^= rotate_left((key + step) * 0xCC9E2D51, 15) * 0x1B873593
            h = (rotate_left(h, 13) * 5 + 0xE6546B64) & M32
        h = (h ^ h >> 16) * 0x85EBCA6B & M32
        h = (h ^ h >> 13) * 0xC2B2AE35 & M32
        out.append(h ^ h >> 16)
    return Launch([192], [96], keys=reads("u32", keys), out=writes("u32", out), rounds={"u32": 9})


@KERNELS.case()
def raw_buffer(rng: Random) -> Launch:
    """Both descriptors end before their buffers do. No access straddles an end."""
    words, before = integers(rng, "u32", 512), integers(rng, "u32", 128)
    readable, writable = 4 * rng.randrange(17, 24), rng.randrange(100, 128)
    seen = words[:readable] + [0] * 512
    after = [dot(seen[4 * i : 4 * i + 4], (1, 2, 3, 4)) + seen[i + 2] for i in range(writable)]
    return Launch(
        [128],
        [64],
        words=reads("u32", words),
        out=updates("u32", before, [*after, *before[writable:]]),
        in_bytes={"u32": 4 * readable},
        out_bytes={"u32": 4 * writable},
    )


# ---- workgroup.cl


@KERNELS.case()
def matmul(rng: Random) -> Launch:
    """Eighths, so that every product and sum is exact, fused or not."""
    rows, n, k = 16, 32, 48
    a, b = ([rng.randrange(-400, 400) / 8 for _ in range(count)] for count in (rows * k, k * n))
    c = [dot(row, b[column::n]) for row in chunks(a, k) for column in range(n)]
    return Launch(
        [n, rows], [16, 16], a=reads("f32", a), b=reads("f32", b), c=writes("f32", c), n={"u32": n}, k={"u32": k}
    )


@KERNELS.case()
def transpose(rng: Random) -> Launch:
    width, height = rng.randrange(33, 64), rng.randrange(33, 64)
    matrix = integers(rng, "u16", width * height)
    out = [value for column in range(width) for value in matrix[column::width]]
    return Launch(
        [64, 16],
        [32, 8],
        matrix=reads("u16", matrix),
        out=writes("u16", out),
        width={"u32": width},
        height={"u32": height},
    )


@KERNELS.case()
def reduce(rng: Random) -> Launch:
    values = integers(rng, "u32", 2048 + rng.randrange(300, 2048))
    return Launch(
        [512],
        [256],
        values=reads("u32", values),
        sums=writes("u32", [sum(part) for part in chunks(values, 2048)]),
        n={"u32": len(values)},
    )


@KERNELS.case()
def bitonic_sort(rng: Random) -> Launch:
    """`work` is an LDS address. The kernel has no LDS of its own, so the launch's starts at 0."""
    keys = integers(rng, "i64", 512)
    after = [key for part in chunks(keys, 256) for key in sorted(part)]
    return Launch([256], [128], 2048, keys=updates("i64", keys, after), work={"u32": 0})


@KERNELS.case()
def histogram(rng: Random) -> Launch:
    values = [int(256 * rng.random() ** 3) for _ in range(1500)]
    before = [rng.randrange(1000) for _ in range(64)]
    after = [count + sum(value >> 2 == i for value in values) for i, count in enumerate(before)]
    return Launch([384], [128], values=reads("u8", values), bins=updates("u32", before, after), n={"u32": len(values)})


@KERNELS.case()
def statistics(rng: Random) -> Launch:
    """The float sums are of small integers, so they are exact in any order."""
    values = integers(rng, "i32", 150)
    bits = [functools.reduce(int.__xor__, values)] + [sum({1 << (x & 31) for x in values[i::8]}) for i in range(8)]
    return Launch(
        [150],
        [128],
        values=reads("i32", values),
        range=updates("i32", [0, 0], [min(values), max(values)]),
        bits=updates("u32", [0] * 9, bits),
        total=updates("i64", [-5], [1000 * sum(values) - 5]),
        sums=updates("f32", [0.5] * 4, [0.5 + sum(x >> 20 for x in values[i::4]) for i in range(4)]),
    )


@KERNELS.case()
def cmpxchg(rng: Random) -> Launch:
    factors = [factor | 1 for factor in integers(rng, "u32", 160)]
    return Launch(
        [160],
        [80],
        factors=reads("u32", factors),
        products=updates("u32", [1] * 5, [math.prod(factors[i::5]) for i in range(5)]),
        wide_products=updates("u64", [1] * 7, [math.prod(factors[i::7]) for i in range(7)]),
    )


# ---- wave.cl


@KERNELS.case()
def compact_ballot(rng: Random) -> Launch:
    values = integers(rng, "i32", 256)
    after = [x for part in chunks(values, 128) for x in ([x for x in part if x > 0] + [-1] * 128)[:128]]
    return Launch([256], [128], values=reads("i32", values), out=updates("i32", [-1] * 256, after))


@KERNELS.case()
def max_swizzle(rng: Random) -> Launch:
    values = integers(rng, "i32", 256)
    out = [max(part) for part in chunks(values, 32) for _ in part]
    return Launch([256], [128], values=reads("i32", values), out=writes("i32", out))


def scan(rng: Random, span: int) -> Launch:
    values = integers(rng, "u32", 256)
    out = [total for part in chunks(values, span) for total in itertools.accumulate(part)]
    return Launch([256], [128], values=reads("u32", values), out=writes("u32", out))


@KERNELS.case(FROM_GFX8)
def scan_bpermute(rng: Random) -> Launch:
    return scan(rng, 32)


@KERNELS.case(FROM_GFX8)
def scan_dpp(rng: Random) -> Launch:
    return scan(rng, 128)


# ---- control.cl


@KERNELS.case()
def mandelbrot(rng: Random) -> Launch:
    left, top, step, out = f32(rng.uniform(-2.1, -1.9)), f32(rng.uniform(-1.1, -0.9)), f32(0.11), []
    for row, column in itertools.product(range(16), range(24)):
        cx, cy, x, y, n = f32(left + f32(step * column)), f32(top + f32(step * row)), 0.0, 0.0, 0
        while n < 40 and f32(f32(x * x) + f32(y * y)) <= 4:
            x, y, n = f32(f32(f32(x * x) - f32(y * y)) + cx), f32(f32(2 * x * y) + cy), n + 1
        out.append(n)
    return Launch(
        [24, 16],
        [8, 8],
        out=writes("u32", out),
        left={"f32": left},
        top={"f32": top},
        step={"f32": step},
        limit={"u32": 40},
    )


@KERNELS.case()
def collatz(rng: Random) -> Launch:
    starts, paths = [rng.getrandbits(rng.randrange(1, 40)) + 1 for _ in range(64)], []
    for n in starts:
        paths.append([n])
        while n != 1:
            n = 3 * n + 1 if n & 1 else n >> 1
            paths[-1].append(n)
    return Launch(
        [64],
        [64],
        starts=reads("u64", starts),
        steps=writes("u32", [len(path) - 1 for path in paths]),
        peaks=writes("u64", [max(path) for path in paths]),
    )


@KERNELS.case()
def private_array(rng: Random) -> Launch:
    keys, n, out = integers(rng, "u32", 192), rng.randrange(40, 60), []
    for state in keys:
        cells: list[tuple[int, int]] = []
        for j in range(n):
            state = (state * 1664525 + 1013904223) & M32
            other = (state >> 16) * (j + 1) >> 16
            cells.append((state, j))
            cells[j], cells[other] = cells[other], cells[j]
        out.append(functools.reduce(lambda total, cell: total * 31 + cells[cell[1]][0], cells, 0))
    return Launch([192], [96], keys=reads("u32", keys), out=writes("u32", out), n={"u32": n})


@KERNELS.case()
def register_array(rng: Random) -> Launch:
    values, slots = integers(rng, "u32", 64), [rng.randrange(32) for _ in range(30)]
    out = [sum(x >> j for j, slot in enumerate(slots) if slot == x % 32) for x in values]
    return Launch(
        [64],
        [64],
        values=reads("u32", values),
        slots=reads("u32", slots),
        out=writes("u32", out),
        n={"u32": len(slots)},
    )


@KERNELS.case()
def calls(rng: Random) -> Launch:
    def fold(i: int, start: int, step: int, count: int) -> int:
        return functools.reduce(lambda total, j: total * 33 + (start + j * step & M32), range(count), i % 96)

    values = integers(rng, "u32", 192)
    out = [fold(i, x, i, x % 21) ^ (fold(i, i, x, 20) if x & 32 else 0) for i, x in enumerate(values)]
    return Launch([192], [96], values=reads("u32", values), out=writes("u64", out))


@KERNELS.case()
def recursion(rng: Random) -> Launch:
    def tree_sum(depth: int, x: int) -> int:
        return (x + depth if depth < 2 else tree_sum(depth - 1, x * 3) * 5 ^ tree_sum(depth - 2, x + 7) >> 1) & M32

    values = integers(rng, "u32", 128)
    return Launch([128], [128], values=reads("u32", values), out=writes("u32", [tree_sum(x % 7, x) for x in values]))


@KERNELS.case()
def indirect_calls(rng: Random) -> Launch:
    def operate(choice: int, a: int, b: int) -> int:
        return (a + b, a * b, rotate_left(a, -b), a.bit_count() + 32 - (b | 1).bit_length())[choice] & M32

    values, choice = integers(rng, "u32", 128), rng.randrange(3)
    out = [operate(choice, operate(x % 4, x, i), x) for i, x in enumerate(values)]
    return Launch([128], [64], values=reads("u32", values), out=writes("u32", out), uniform_choice={"u32": choice})


@KERNELS.case()
def generic_pointers(rng: Random) -> Launch:
    values, before = integers(rng, "u32", 256), integers(rng, "u32", 256)
    cells, old = [[before[i], i + 3000, i + 1000, i + 2000] for i in range(256)], []  # global, LDS, two in scratch
    for mine, x in zip(cells, values):
        chosen = x % 3 if x % 3 < 2 else 2 + (x >> 31)
        old.append(mine[chosen])
        mine[chosen] = x
    out = [value for i in range(256) for value in (old[i], cells[i ^ 127][1], *cells[i][2:])]
    return Launch(
        [256],
        [128],
        values=reads("u32", values),
        cells=updates("u32", before, [mine[0] for mine in cells]),
        out=writes("u32", out),
    )


# ---- numeric.cl


def operands(rng: Random, bits: int) -> tuple[list[int], list[int]]:
    """Dividends and divisors of every length and sign. No quotient is undefined."""

    def any_length() -> int:
        return rng.choice((1, -1)) * (rng.getrandbits(rng.randrange(1, bits - 1)) + 1)

    top = 2 ** (bits - 1)
    edges = [(0, 1), (-1, 1), (-1, -1), (-2, -1), (top - 1, -1), (-top, 2), (-top, -top), (-1, -top), (7, top - 1)]
    pairs = edges + [(any_length(), any_length()) for _ in range(55)]
    pairs += [(x, any_length()) for x in integers(rng, f"i{bits}", 64)]
    return [a for a, _ in pairs], [b for _, b in pairs]


def truncating_divmod(a: int, b: int) -> tuple[int, int]:
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return quotient, a - quotient * b


@KERNELS.case()
def divmod64(rng: Random) -> Launch:
    a, b = operands(rng, 64)
    out = [value for x, y in zip(a, b) for value in (*divmod(x & M64, y & M64), *truncating_divmod(x, y))]
    return Launch([128], [64], a=reads("i64", a), b=reads("i64", b), out=writes("u64", out))


@KERNELS.case()
def divmod32(rng: Random) -> Launch:
    (a, b), divisor = operands(rng, 32), rng.randrange(3, 100000)
    out = [
        value
        for x, y in zip(a, b)
        for value in (
            truncating_divmod(x, y)[0],
            (x & M32) % (y & M32),
            (x & M32) // divisor,
            truncating_divmod(x, 7)[1],
        )
    ]
    return Launch([128], [64], a=reads("i32", a), b=reads("i32", b), out=writes("i32", out), divisor={"u32": divisor})


def divide(rng: Random, kind: str, exponents: range, specials: Sequence[float]) -> Launch:
    """Correctly rounded, except that the compiler's f64 square root gets 1 ulp."""

    def any_float() -> float:
        return rounded(kind, rng.choice((1, 1, 1, -1)) * math.ldexp(rng.uniform(0.5, 1), rng.choice(exponents)))

    pairs = list(itertools.product(specials, repeat=2))
    pairs += [(any_float(), any_float()) for _ in range(256 - len(pairs))]
    quotients = [x / y if y else x * math.copysign(math.inf, y) for x, y in pairs]
    roots = [math.sqrt(x) if x >= 0 else math.nan for x, _ in pairs]
    return Launch(
        [256],
        [64],
        a=reads(kind, [x for x, _ in pairs]),
        b=reads(kind, [y for _, y in pairs]),
        quotients=writes(kind, quotients),
        roots=writes(kind, roots, ulps=kind == "f64"),
    )


SPECIALS = (0.0, -0.0, 1.0, -3.0, math.inf, -math.inf, math.nan)


@KERNELS.case()
def divide_f32(rng: Random) -> Launch:
    return divide(rng, "f32", range(-40, 40), ())


@KERNELS.case()
def divide_f64(rng: Random) -> Launch:
    return divide(rng, "f64", range(-300, 300), ())


@KERNELS.case(FROM_GFX9, entry="divide_f32")
def extreme_f32(rng: Random) -> Launch:
    """Subnormals, overflow and the scaling in v_div_scale and v_div_fmas. Older targets flush f32 subnormals."""
    return divide(rng, "f32", range(-148, 128), SPECIALS)


@KERNELS.case(entry="divide_f64")
def extreme_f64(rng: Random) -> Launch:
    return divide(rng, "f64", range(-1073, 1024), (*SPECIALS, 1.5e-320, 3e-308, 1.7e308))


def integer_to_f32(n: int) -> float:
    """Rounds once: the dropped bits leave a sticky bit, so that the conversion to a double is exact."""
    dropped = max(n.bit_length() - 52, 0)
    return f32((n >> dropped | bool(n % 2**dropped)) << dropped)


@KERNELS.case()
def convert(rng: Random) -> Launch:
    x = [0.5, 1.5, 2.5, -2.5, -0.25, 2049, 2051, 65519, 65520, -1e6] + floats(rng, "f32", 118, -3000, 3000)
    n = [value >> rng.randrange(60) for value in integers(rng, "i64", 128)]
    whole = [value for y in x for value in (int(y), math.floor(y), round(y), math.ceil(y * 3))]
    return Launch(
        [128],
        [64],
        x=reads("f32", x),
        n=reads("i64", n),
        integers=writes("i32", whole),
        floats=writes("f32", [value for m in n for value in (integer_to_f32(m), m & M32)]),
        doubles=writes("f64", [float(m) for m in n]),
        halves=writes("f16", x),
    )


@KERNELS.case()
def softmax(rng: Random) -> Launch:
    """The inputs subtract exactly. 1 ulp each for two v_exp and a v_rcp, and a sum that is 8 additions deep."""
    rows = [[rng.randrange(-(2**13), 2**13) / 2**10 for _ in range(150)] for _ in range(3)]
    sums = [math.fsum(2**x for x in row) for row in rows]
    return Launch(
        [3 * 64],
        [64],
        rows=reads("f32", [x for row in rows for x in row]),
        out=writes("f32", [2**x / total for row, total in zip(rows, sums) for x in row], ulps=8),
        log_sums=writes("f32", [math.log2(total) for total in sums], ulps=3),
        width={"u32": 150},
    )


@KERNELS.case()
def layernorm(rng: Random) -> Launch:
    """The mean is exact. 1 ulp for v_rsq, and the roundings of the variance and of two products."""
    values, gain = [rng.randrange(-(2**10), 2**11) / 2**8 for _ in range(3 * 256)], floats(rng, "f32", 256, 0.5, 2)
    epsilon, out = 2**-6, []
    for row in chunks(values, 256):
        centred = [x - sum(row) / 256 for x in row]
        scale = (dot(centred, centred) / 256 + epsilon) ** -0.5
        out += [x * scale * g for x, g in zip(centred, gain)]
    return Launch(
        [3 * 64],
        [64],
        values=reads("f32", values),
        gain=reads("f32", gain),
        out=writes("f32", out, ulps=6),
        epsilon={"f32": epsilon},
    )


def bf16_bits(value: float) -> int:
    bits: int = unpack("u32", pack("f32", [value]))[0]
    return bits + 0x7FFF + (bits >> 16 & 1) >> 16


@KERNELS.case(FROM_GFX8)  # for gfx7, LLVM 22 truncates where it should round
def bfloat16(rng: Random) -> Launch:
    ties = [1 + 2**-8, 1 + 3 * 2**-8, -1 - 2**-8, 2 - 2**-9, math.inf, -1.0]
    values = ties + floats(rng, "f32", 250, -100, 100)
    halves = [bf16_bits(x) for x in values]
    products = [x * y for x, y in chunks(unpack("f32", pack("u32", [bits << 16 for bits in halves])), 2)]
    return Launch(
        [128], [64], values=reads("f32", values), packed=writes("u16", halves), products=writes("f32", products)
    )


@KERNELS.case(FROM_GFX8)
def packed_f16(rng: Random) -> Launch:
    a, b, c = (floats(rng, "f16", 256, -8, 8) for _ in range(3))
    out: list[float] = []
    for (a0, a1), (b0, b1), (c0, c1) in zip(chunks(a, 2), chunks(b, 2), chunks(c, 2)):
        out += [a0 - b1, a1 - b0, a0 * b0, a1 * b0, a0 * b0 - c0, a1 * b1 - c1, max(a0, c0), max(a1, c1)]
    return Launch([128], [64], a=reads("f16", a), b=reads("f16", b), c=reads("f16", c), out=writes("f16", out))


@KERNELS.case(DOT4)
def dot4(rng: Random) -> Launch:
    a, b = rng.randbytes(128 * 16), rng.randbytes(128 * 16)

    def sums(kind: str, sign: int) -> list[float]:
        pairs = zip(chunks(unpack(kind, a), 16), chunks(unpack(kind, b), 16))
        return [sign * i + dot(x, y) for i, (x, y) in enumerate(pairs)]

    return Launch(
        [128],
        [64],
        a=reads("u8", a),
        b=reads("u8", b),
        signed_sums=writes("i32", sums("i8", -1)),
        unsigned_sums=writes("u32", sums("u8", 1)),
    )


# ---- matrix.cl


def gemm(rng: Random, kind: str, sum_kind: str, k: int, absolute: float = 0) -> Launch:
    """Bytes, or eighths of them, so that the sums are exact in any order. The grid has enough waves for any tiling."""
    unit = 1 if kind == "i8" else 1 / 8
    a, b, c = ([x * unit for x in integers(rng, "i8", count)] for count in (64 * k, 32 * k, 64 * 32))
    products = [dot(row, column) for row in chunks(a, k) for column in chunks(b, k)]
    after = [x + y for x, y in zip(c, products)]
    if kind == "bf16":
        kind, a, b = "u16", [bf16_bits(x) for x in a], [bf16_bits(x) for x in b]
    sums = Buffer(sum_kind, pack(sum_kind, c), pack(sum_kind, after), absolute=absolute)
    return Launch([512], [128], a=reads(kind, a), b=reads(kind, b), c=sums, k={"u32": k})


@KERNELS.case(MFMA)
def mfma_f32(rng: Random) -> Launch:
    return gemm(rng, "f32", "f32", 12)


@KERNELS.case(MFMA)
def mfma_f16(rng: Random) -> Launch:
    return gemm(rng, "f16", "f32", 24)


@KERNELS.case(MFMA)
def mfma_bf16(rng: Random) -> Launch:
    return gemm(rng, "bf16", "f32", 64)


@KERNELS.case(MFMA)
def mfma_i8(rng: Random) -> Launch:
    return gemm(rng, "i8", "i32", 128)


@KERNELS.case(MFMA[1:])
def mfma_f64(rng: Random) -> Launch:
    return gemm(rng, "f64", "f64", 12)


@KERNELS.case(WMMA)
def wmma_f16(rng: Random) -> Launch:
    return gemm(rng, "f16", "f32", 64, absolute=0.02)  # gfx11 is off in the last bits even where a sum could be exact


@KERNELS.case(WMMA)
def wmma_i8(rng: Random) -> Launch:
    return gemm(rng, "i8", "i32", 128)


if __name__ == "__main__":
    main(KERNELS.run, __doc__)
