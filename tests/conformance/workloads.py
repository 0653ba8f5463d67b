"""The benchmarks' kernels with their data, and the same computations in scalar, single-threaded C."""

from __future__ import annotations

import ctypes
import math
import time
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from elements import pack
from harness import Suite, llvm
from launches import SOURCES, Buffer, Build, Launch, compile_kernels, wave_sizes

HEAVY_SOURCES = SOURCES.with_name("heavy")
HOST_FLAGS = ("-O2", "-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off", "-fno-math-errno", "-fPIC")
HEADLINE = "gfx1100"

Argument = bytes | int | float


@dataclass(frozen=True)
class Workload:
    """The kernel takes `args`. The host function of the same name takes `args`, less `kernel_only`, and then `size`."""

    grid: list[int]
    workgroup: list[int]
    kind: str
    args: dict[str, Argument]
    size: int
    kernel_only: tuple[str, ...] = ()
    sources: Path = SOURCES
    ulps: int = 0


def eighths(rng: Random, count: int) -> bytes:
    """Floats whose products and sums are exact, fused or not. They repeat with a prime period."""
    block = pack("f32", [rng.randrange(-100, 100) / 8 for _ in range(10007)])
    return (block * (count // 10007 + 1))[: 4 * count]


def saxpy(rng: Random, n: int = 2**22) -> Workload:
    return Workload([n], [256], "f32", {"x": eighths(rng, n), "y": eighths(rng, n), "a": 2.5}, n)


def matmul(rng: Random, n: int = 384) -> Workload:
    args: dict[str, Argument] = {"a": eighths(rng, n * n), "b": eighths(rng, n * n), "c": bytes(4 * n * n)}
    return Workload([n, n], [16, 16], "f32", args | {"n": n, "k": n}, n, kernel_only=("n", "k"))


def reduce(rng: Random, n: int = 2**22) -> Workload:
    args: dict[str, Argument] = {"values": rng.randbytes(4 * n), "sums": bytes(4 * n // 2048), "n": n}
    return Workload([n // 8], [256], "u32", args, n, kernel_only=("n",))


def mandelbrot(rng: Random, n: int = 512) -> Workload:
    left = -2 - rng.randrange(16) / 2**12
    args: dict[str, Argument] = {"out": bytes(4 * n * n), "left": left, "top": -1.25, "step": 2.5 / n, "limit": 128}
    return Workload([n, n], [16, 16], "u32", args, n)


def murmur_hash(rng: Random, n: int = 2**18) -> Workload:
    return Workload([n], [256], "u32", {"keys": rng.randbytes(4 * n), "out": bytes(4 * n), "rounds": 64}, n)


def bodies(rng: Random, kind: str, ulps: int, n: int = 2048) -> Workload:
    x = pack(kind, [rng.uniform(-20, 20) for _ in range(n)])
    return Workload([n], [256], kind, {"x": x, "out": bytes(len(x)), "n": n}, n, ("n",), HEAVY_SOURCES, ulps)


def gravity(rng: Random) -> Workload:
    return bodies(rng, "f64", ulps=0)


def scores(rng: Random) -> Workload:
    return bodies(rng, "f32", ulps=64)


def gemm(rng: Random, k: int = 2**16) -> tuple[Workload, Workload]:
    """As many products as 512 x 512 x 512, for the kernel and for the host, which takes f32 and `b` by rows of k."""
    block = [rng.randrange(-3, 4) for _ in range(10007)]
    a, b = ((block * (rows * k // len(block) + 2))[rows : rows + rows * k] for rows in (64, 32))
    transposed = array("f", bytes(4 * len(b)))
    for column in range(32):
        transposed[column::32] = array("f", b[column * k : (column + 1) * k])
    halves = {value: pack("f16", [value]) for value in set(block)}
    c = bytes(4 * 64 * 32)
    narrow: dict[str, Argument] = {name: b"".join(map(halves.__getitem__, it)) for name, it in (("a", a), ("b", b))}
    wide: dict[str, Argument] = {"a": array("f", a).tobytes(), "b": transposed.tobytes(), "c": c}
    return Workload([512], [128], "f16", narrow | {"c": c, "k": k}, k), Workload([], [], "f32", wide, k)


Recipe = Callable[[Random], Workload]
PLAIN: tuple[Recipe, ...] = (saxpy, matmul, reduce, mandelbrot, murmur_hash)
HEAVY: tuple[Recipe, ...] = (gravity, scores)


def make(suite: Suite, recipe: Recipe) -> Workload:
    return recipe(Random(f"{suite.seed} {recipe.__name__}"))


def build_host(suite: Suite) -> ctypes.CDLL:
    path = suite.folder() / "host.so"
    sources = ("-DHOST", "-x", "c", SOURCES / "host.c", HEAVY_SOURCES / "heavy.cl")
    llvm("clang", *HOST_FLAGS, "-shared", "-fuse-ld=lld", *sources, "-lm", "-o", path)
    return ctypes.CDLL(str(path))


def run_host(host: ctypes.CDLL, name: str, work: Workload) -> tuple[float, dict[str, bytes]]:
    """The host's best time of five, and what its buffers then hold."""
    best = math.inf
    for _ in range(5):
        args = {
            key: ctypes.create_string_buffer(arg, len(arg))
            if isinstance(arg, bytes)
            else ctypes.c_float(arg)
            if isinstance(arg, float)
            else ctypes.c_uint32(arg)
            for key, arg in work.args.items()
            if key not in work.kernel_only
        }
        function = host[name]
        start = time.perf_counter()
        function(*args.values(), ctypes.c_uint32(work.size))
        best = min(best, time.perf_counter() - start)
    return best, {key: bytes(arg) for key, arg in args.items() if isinstance(arg, ctypes.Array)}


def launch_of(work: Workload, results: dict[str, Buffer]) -> Launch:
    """Buffers that are not among the `results` must stay as they are."""
    return Launch(
        work.grid,
        work.workgroup,
        0,
        **{
            key: results.get(key, Buffer(work.kind, arg, arg))
            if isinstance(arg, bytes)
            else {"f32" if isinstance(arg, float) else "u32": arg}
            for key, arg in work.args.items()
        },
    )


def code_for(target: str, sources: Path = SOURCES) -> Path:
    return compile_kernels(sources, Build(target, "O2", wave_sizes(target)[0]))
