#!/usr/bin/env python3
"""kernels.py again under `--check`: the results are the same, and nothing is found but buffer accesses meant to be dropped."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from harness import Run, Suite, expect, main
from kernels import KERNELS


def check(suite: Suite) -> None:
    plain = suite.run

    def checked(code: Path, launch: dict[str, Any], *flags: object, **options: Any) -> Run:
        run = plain(code, launch, "--check", *flags, **options)
        alarms = [finding for finding in run.report["findings"] if finding["kind"] != "out_of_range"]
        expect(alarms, [], "findings")
        return run

    suite.run = checked
    KERNELS.run(suite)


if __name__ == "__main__":
    main(check, __doc__)
