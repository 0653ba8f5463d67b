#!/usr/bin/env python3
"""Shows how the time and the memory of whole commands grow, with ten times the launch and with ten times the code.

`growth` is the larger job's CPU time over the smaller's, each the best of --count turns. `peak` is the larger job's
resident size. This process holds no data, because a child's peak starts from its parent's size.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

from harness import Suite, expect, main
from workloads import HEADLINE, code_for

ELEMENTS = 1_638_400
INSTRUCTIONS = 20_000
# Ten instructions, of which the first add lacks its wait, and which rewriting for gfx1250's A0 stepping changes.
BLOCK = """
block{at}:
  v_lshlrev_b32 v1, 3, v0
  ds_store_2addr_b32 v1, v0, v0 offset1:1
  ds_load_b32 v2, v1
  v_add_nc_u32 v3, {at}, v2
  s_cmp_eq_u32 s2, -1
  s_cbranch_scc1 block{next}
  v_mul_lo_u32 v4, v3, v2
  v_xor_b32 v5, v4, v3
  v_add3_u32 v6, v5, v4, v3
  s_wait_dscnt 0
"""


@dataclass(frozen=True)
class Job:
    """An input with its launch, as arguments, and the bytes of its buffers."""

    arguments: list[object]
    buffer_bytes: int = 0


def launched(suite: Suite, entry: str, items: int, counts: list[int], scalar: dict[str, float]) -> Job:
    names = [f"buffer{at}" for at in range(len(counts))]
    launch = {
        "entry": entry,
        "grid": [items],
        "workgroup": [256],
        "args": [*({"buffer": name} for name in names), scalar],
        "buffers": [{"name": name, "type": "f32", "count": n, "init": "random"} for name, n in zip(names, counts)],
    }
    return Job([code_for(HEADLINE), "--launch", suite.write("launch.json", json.dumps(launch))], 4 * sum(counts))


def saxpy(suite: Suite, scale: int) -> Job:
    n = scale * ELEMENTS
    return launched(suite, "saxpy", n, [n, n], {"f32": 2.5})


def reduce(suite: Suite, scale: int) -> Job:
    n = scale * ELEMENTS
    return launched(suite, "reduce", n // 8, [n, n // 2048], {"u32": n})


def long_code(suite: Suite, scale: int) -> Job:
    blocks, path = scale * INSTRUCTIONS // 10, suite.write("long.s", "")
    with path.open("w") as source:
        source.writelines(BLOCK.format(at=at, next=at + 1) for at in range(blocks))
        source.write(f"block{blocks}:\n  s_endpgm\n")
    launch = suite.write("launch.json", json.dumps({"grid": [32], "workgroup": [32], "lds_bytes": 256}))
    return Job([path, "--target", "gfx1250", "--launch", launch])


def cost(suite: Suite, command: str, job: Job) -> tuple[float, int]:
    """The CPU seconds, and the peak in bytes. ITSELF in the command stands for the input."""
    words = [job.arguments[0] if word == "ITSELF" else word for word in command.split()]
    process = subprocess.Popen([suite.options.bin, *map(str, words + job.arguments)], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    expect(process.returncode, 0, "the exit status")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(suite: Suite, recipe: Callable[[Suite, int], Job], commands: tuple[str, ...]) -> None:
    small, large = recipe(suite, 1), recipe(suite, 10)
    for command in commands:
        with suite.case("growth", f"{recipe.__name__}: {command}"):
            turns = [(cost(suite, command, small), cost(suite, command, large)) for _ in range(suite.options.count)]
            (before, _), (after, peak) = map(min, zip(*turns))
            share = f"{peak / large.buffer_bytes:12.2f}" if large.buffer_bytes else ""
            print(f"{recipe.__name__:10} {command:37} {after:8.2f} {after / before:7.1f} {peak / 1e6:8.0f}{share}")


def bench(suite: Suite) -> None:
    print(f"{'job':10} {'command':37} {'seconds':>8} {'growth':>7} {'peak MB':>8} {'in buffers':>11}")
    runs = ("run", "run --check", "run --profile")
    for recipe, commands in (
        (saxpy, (*runs, "rewrite --verify --against ITSELF")),
        (reduce, (*runs, "rewrite --verify --against ITSELF")),
        (long_code, (*runs, "rewrite --verify", f"rewrite -p insert-waits -o {os.devnull}")),
    ):
        if suite.wants(recipe.__name__):
            measure(suite, recipe, commands)


if __name__ == "__main__":
    main(bench, __doc__, count=3)
