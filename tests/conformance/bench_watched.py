#!/usr/bin/env python3
"""Times bench.py's five plain kernels with --check and with --profile, against the same runs without.

A ratio is of the reports' `seconds`, each the best of --count turns that are taken in alternation.
"""

from __future__ import annotations

import math
import statistics

from harness import Suite, main
from workloads import HEADLINE, PLAIN, Workload, code_for, launch_of, make

GOALS = {"--check": 15, "--profile": 6}


def measure(suite: Suite, name: str, work: Workload) -> list[float]:
    """Prints one row, and returns a ratio for each of GOALS."""
    launch = launch_of(work, {})
    files = {f"{key}.bin": buffer.before for key, buffer in launch.buffers.items()}
    best = dict.fromkeys([(), *((flag,) for flag in GOALS)], math.inf)
    for flags in list(best) * max(suite.options.count, 1):
        run = suite.run(code_for(HEADLINE), {"entry": name, **launch.file}, *flags, files=files, timeout=600)
        run.expect_status("completed")
        best[flags] = min(best[flags], run.report["seconds"])
    plain, *watched = best.values()
    ratios = [seconds / plain for seconds in watched]
    print(f"{name:14} {plain:9.4f}", *(f"{ratio:9.1f}" for ratio in ratios), flush=True)
    return ratios


def bench(suite: Suite) -> None:
    print(f"{'kernel':14} {'seconds':>9}", *(f"{flag:>9}" for flag in GOALS))
    rows = []
    for recipe in PLAIN:
        if suite.wants(recipe.__name__):
            with suite.case(HEADLINE, recipe.__name__):
                rows.append(measure(suite, recipe.__name__, make(suite, recipe)))
    if len(rows) == len(PLAIN):
        print(f"{'geometric mean':24}", *(f"{statistics.geometric_mean(column):9.1f}" for column in zip(*rows)))
        print(f"{'goal':24}", *(f"{goal:9}" for goal in GOALS.values()))


if __name__ == "__main__":
    main(bench, __doc__, count=3)
