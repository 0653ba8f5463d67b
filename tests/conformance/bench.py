#!/usr/bin/env python3
"""Times compiled kernels, at -O2, against the same computation in scalar, single-threaded C.

A ratio is the report's `seconds` over the host's time, so lower is better. Each side's best of --count turns is taken,
in alternation, because both suffer from whatever else the machine is doing. Every turn's buffers must equal the host's.
Two matrix multiplies of f16 are held against an f32 loop, and are no part of a mean.
"""

from __future__ import annotations

import ctypes
import json
import math
import statistics
import time
from pathlib import Path
from random import Random

from harness import Failure, Suite, expect, main
from launches import Buffer, Launch
from workloads import HEADLINE, HEAVY, PLAIN, Recipe, Workload, build_host, code_for, gemm, launch_of, make, run_host

MATRIX = (("gfx942", "mfma_f16"), ("gfx1200", "wmma_f16"))


def write_link(suite: Suite, code: Path, name: str, launch: Launch) -> None:
    """The buffers' bytes would not fit a link, so it has random ones of the same size."""
    buffers = [
        {"name": key, "type": it.kind, "count": 8 * len(it.before) // int(it.kind[1:]), "init": "random"}
        for key, it in launch.buffers.items()
    ]
    path = suite.write("launch.json", json.dumps(launch.file | {"entry": name, "buffers": buffers}))
    done = suite.call("link", code, "--launch", path)
    expect(done.returncode, 0, "the exit status of `link`")
    Path(suite.options.links, f"{name}.txt").write_text(done.stdout)


def measure(
    suite: Suite, host: ctypes.CDLL, target: str, name: str, work: Workload, on_host: Workload | None = None
) -> float:
    """Prints one row and returns its ratio. `on_host` is given for a matrix multiply."""
    code, host_seconds, seconds = code_for(target, work.sources), math.inf, math.inf
    for _ in range(max(suite.options.count, 1)):
        host_turn, after = run_host(host, "gemm" if on_host else name, on_host or work)
        kind, outputs = ("f32", ["c"]) if on_host else (work.kind, after)
        launch = launch_of(work, {key: Buffer(kind, work.args[key], after[key], work.ulps) for key in outputs})
        start = time.perf_counter()
        report = launch.check(suite, code, name, timeout=600).report
        elapsed = time.perf_counter() - start
        if not 0 < report["seconds"] <= elapsed:
            raise Failure(f"the report says {report['seconds']} s, but the command took {elapsed:.3f} s")
        host_seconds, seconds = min(host_seconds, host_turn), min(seconds, report["seconds"])
    print(
        f"{target:8} {name:12} {report['instructions']:12} {report['instructions'] / seconds / 1e6:10.2f} "
        f"{seconds:9.4f} {host_seconds:9.5f} {seconds / host_seconds:9.2f}",
        flush=True,
    )
    if suite.options.links and (on_host or target == HEADLINE):
        write_link(suite, code, name, launch)
    return seconds / host_seconds


def measure_all(suite: Suite, host: ctypes.CDLL, target: str, recipes: tuple[Recipe, ...], goal: float) -> None:
    """The mean is printed only if all of them ran and none failed."""
    ratios = []
    for recipe in recipes:
        if suite.wants(recipe.__name__):
            with suite.case(target, recipe.__name__):
                ratios.append(measure(suite, host, target, recipe.__name__, make(suite, recipe)))
    if len(ratios) == len(recipes):
        beside = f" (goal {goal})" if target == HEADLINE else ""
        print(f"{target:8} geometric mean of those {len(ratios)}: {statistics.geometric_mean(ratios):.2f}{beside}")


def bench(suite: Suite) -> None:
    host = build_host(suite)
    print(f"{'target':8} {'kernel':12} {'instructions':>12} {'million/s':>10} {'seconds':>9} {'host':>9} {'ratio':>9}")
    for target in suite.targets((HEADLINE, "gfx942")):
        measure_all(suite, host, target, PLAIN, goal=3)
        measure_all(suite, host, target, HEAVY, goal=2.5)
    for target, name in MATRIX:
        if suite.wants(name) and suite.targets([target]):
            with suite.case(target, name):
                measure(suite, host, target, name, *gemm(Random(f"{suite.seed} {name}")))


if __name__ == "__main__":
    main(bench, __doc__, count=3, flags={"--links": "write a link to each kernel into this folder"})
