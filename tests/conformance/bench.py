#!/usr/bin/env python3
"""Times five of the kernels, at -O2, against the same computation in scalar, single-threaded C (kernels/host.c).

A ratio is the report's `seconds` over the host's time, so lower is better. Each side's best of --count turns is taken,
in alternation, because both suffer from whatever else the machine is doing. `process` is a whole turn, with its files
written, loaded and compared. Every turn's buffers must equal the host's. The last line is the geometric mean of the
ratios on gfx1100, and is printed only if all five ran and nothing failed.

Two matrix multiplies of f16, which are no part of that mean, are held against an f32 loop. `memory` is the peak
resident size of saxpy on 16 million work-items, less its buffers.
"""

from __future__ import annotations

import ctypes
import json
import math
import os
import statistics
import subprocess
import sys
import time
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from elements import pack
from harness import Failure, Suite, expect, llvm, main
from launches import SOURCES, Buffer, Build, Launch, compile_kernels, wave_sizes

HOST_FLAGS = ("-O2", "-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off", "-ffreestanding", "-fPIC")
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


MATRIX = (("gfx942", "mfma_f16"), ("gfx1200", "wmma_f16"))
WORKLOADS: tuple[Callable[[Random], Workload], ...] = (saxpy, matmul, reduce, mandelbrot, murmur_hash)


def build_host(suite: Suite) -> ctypes.CDLL:
    path = suite.folder() / "host.so"
    llvm("clang", *HOST_FLAGS, "-shared", "-nostdlib", "-fuse-ld=lld", SOURCES / "host.c", "-o", path)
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


def code_for(target: str) -> Path:
    return compile_kernels(SOURCES, Build(target, "O2", wave_sizes(target)[0]))


def write_link(suite: Suite, target: str, name: str, launch: Launch) -> None:
    """The buffers' bytes would not fit a link, so it has random ones of the same size."""
    buffers = [
        {"name": key, "type": it.kind, "count": 8 * len(it.before) // int(it.kind[1:]), "init": "random"}
        for key, it in launch.buffers.items()
    ]
    path = suite.write("launch.json", json.dumps(launch.file | {"entry": name, "buffers": buffers}))
    done = suite.call("link", code_for(target), "--launch", path)
    expect(done.returncode, 0, "the exit status of `link`")
    Path(suite.options.links, f"{name}.txt").write_text(done.stdout)


def measure(
    suite: Suite, host: ctypes.CDLL, target: str, name: str, work: Workload, on_host: Workload | None = None
) -> float:
    """Prints one row and returns its ratio. `on_host` is given for a matrix multiply."""
    host_seconds = seconds = process = math.inf
    for _ in range(max(suite.options.count, 1)):
        host_turn, after = run_host(host, "gemm" if on_host else name, on_host or work)
        kind, outputs = ("f32", ["c"]) if on_host else (work.kind, after)
        launch = launch_of(work, {key: Buffer(kind, work.args[key], after[key]) for key in outputs})
        code, start = code_for(target), time.perf_counter()
        report = launch.check(suite, code, name, timeout=600).report
        elapsed = time.perf_counter() - start
        if not 0 < report["seconds"] <= elapsed:
            raise Failure(f"the report says {report['seconds']} s, but the command took {elapsed:.3f} s")
        host_seconds, seconds = min(host_seconds, host_turn), min(seconds, report["seconds"])
        process = min(process, elapsed)
    print(
        f"{target:8} {name:12} {report['instructions']:12} {report['instructions'] / seconds / 1e6:10.2f} "
        f"{seconds:9.4f} {process:9.4f} {host_seconds:9.5f} {seconds / host_seconds:9.2f}",
        flush=True,
    )
    if suite.options.links and (on_host or target == HEADLINE):
        write_link(suite, target, name, launch)
    return seconds / host_seconds


def memory(suite: Suite, n: int = 2**24) -> None:
    launch = {
        "entry": "saxpy",
        "grid": [n],
        "workgroup": [256],
        "args": [{"buffer": "x"}, {"buffer": "y"}, {"f32": 2.5}],
        "buffers": [{"name": name, "type": "f32", "count": n, "init": "random"} for name in "xy"],
    }
    command = [suite.options.bin, "run", code_for(HEADLINE), "--launch", suite.write("launch.json", json.dumps(launch))]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    expect(process.returncode, 0, "exit status")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"memory beyond the buffers, for {n:,} work-items: {(peak - 8 * n) / 1e6:.0f} MB")


def bench(suite: Suite, ratios: list[float]) -> None:
    # First, because a child's peak starts from the size of this process.
    if suite.wants("memory") and suite.targets([HEADLINE]):
        with suite.case(HEADLINE, "memory"):
            memory(suite)
    host = build_host(suite)
    print(
        f"{'target':8} {'kernel':12} {'instructions':>12} {'million/s':>10} {'seconds':>9} {'process':>9} "
        f"{'host':>9} {'ratio':>9}"
    )
    for target in suite.targets((HEADLINE, "gfx942")):
        for workload in WORKLOADS:
            name = workload.__name__
            if suite.wants(name):
                with suite.case(target, name):
                    ratio = measure(suite, host, target, name, workload(Random(f"{suite.seed} {name}")))
                    ratios += [ratio] * (target == HEADLINE)
    for target, name in MATRIX:
        if suite.wants(name) and suite.targets([target]):
            with suite.case(target, name):
                measure(suite, host, target, name, *gemm(Random(f"{suite.seed} {name}")))


if __name__ == "__main__":
    headline: list[float] = []
    try:
        main(
            lambda suite: bench(suite, headline),
            __doc__,
            count=3,
            flags={"--links": "write a link to each kernel into this folder"},
        )
    except SystemExit as done:
        if not done.code and len(headline) == len(WORKLOADS):
            print(f"geometric mean of the ratios on {HEADLINE}: {statistics.geometric_mean(headline):.2f}")
        raise
