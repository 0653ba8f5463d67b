#!/usr/bin/env python3
"""The bugs of everyday compiled kernels.

`--check` finds `global_race` (two waves touch a byte of global memory, one changes it, and nothing orders them) and
`uninitialized_read` of LDS and scratch, and leaves correct code alone. With `--fail-on-findings` a finding exits 1.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from harness import Suite, expect, main
from launches import Build, compile_kernels, wave_sizes

SOURCES = Path(__file__).resolve().parent / "everyday"
TARGETS = ("gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200", "gfx1250")
BUGS = {
    "histogram": "global_race",
    "pitch": "global_race",
    "handover": "global_race",
    "bins": "uninitialized_read",
    "table": "uninitialized_read",
}
CORRECT = ("same_flag", "last_sums", "bytes")
HANDOVERS = ("spin_lock", "early_flag", "stream_k", "look_back", "last_done", "grid_barrier", "product", "slots")
IN_AND_OUT = [{"buffer": "in"}, {"buffer": "out"}]


def launch(entry: str, args: list[Any]) -> dict[str, Any]:
    buffers = [{"name": "in", "count": 512, "init": "iota"}, {"name": "out", "count": 1024}]
    return {"entry": entry, "grid": [512], "workgroup": [128], "buffers": buffers, "args": args}


def check_target(suite: Suite, target: str, code: Path) -> None:
    def kinds(entry: str, args: list[Any] = IN_AND_OUT) -> list[str]:
        run = suite.run(code, launch(entry, args), "--check")
        run.expect_status("completed")
        return sorted({finding["kind"] for finding in run.report["findings"]})

    for name in filter(suite.wants, BUGS):
        with suite.case("bugs", f"{name} ({target})"):
            expect(kinds(f"{name}_mended"), [], "findings once mended")
            expect(kinds(f"{name}_wrong"), [BUGS[name]], "findings")
    for name in filter(suite.wants, CORRECT):
        with suite.case("correct", f"{name} ({target})"):
            expect(kinds(name), [], "findings")
    for name in filter(suite.wants, HANDOVERS):
        for order, flip in (("forward", 0), ("backward", 3)):
            with suite.case("handovers", f"{name}, {order} ({target})"):
                args = [{"buffer": "out"}, {"u32": flip}]
                expect(kinds(f"{name}_mended", args), [], "findings once mended")
                expect(kinds(f"{name}_wrong", args), ["global_race"], "findings")
    for entry, status in (("pitch_wrong", 1), ("pitch_mended", 0)) if suite.wants("pitch") else ():
        with suite.case("exit status", f"--fail-on-findings on {entry} ({target})"):
            path = suite.write("launch.json", json.dumps(launch(entry, IN_AND_OUT)))
            done = suite.call("run", code, "--launch", path, "--check", "--fail-on-findings")
            expect(done.returncode, status, "exit status")


def check(suite: Suite) -> None:
    for target in suite.targets(TARGETS):
        check_target(suite, target, compile_kernels(SOURCES, Build(target, "O2", wave_sizes(target)[0])))


if __name__ == "__main__":
    main(check, __doc__)
