#!/usr/bin/env python3
"""Times `asm` against llvm-mc and `disasm` against llvm-objdump, as whole processes, on --count gfx1100 instructions.

The last line gives how many times faster than LLVM each is, from the best of three turns taken in alternation.
"""

from __future__ import annotations

import random
import subprocess
import time
from pathlib import Path

from harness import Suite, expect, llvm, main
from llvm_oracle import features, vectors

TARGET = "gfx1100"
speedups: dict[str, float] = {}


def race(name: str, ours: list[object], theirs: list[object], output: Path) -> None:
    """Leaves our standard output in `output`."""

    def seconds(command: list[object]) -> float:
        with output.open("wb") as sink:
            start = time.perf_counter()
            expect(subprocess.run(list(map(str, command)), stdout=sink, check=False).returncode, 0, "exit status")
        return time.perf_counter() - start

    turns = [(seconds(theirs), seconds(ours)) for _ in range(3)]
    reference, mine = map(min, zip(*turns))
    print(f"{name}: {mine:.3f} s, LLVM {reference:.3f} s")
    speedups[name] = reference / mine


def bench(suite: Suite) -> None:
    known = [text for text, _ in vectors(TARGET, 1, 6) if "branch" not in text and "s_call" not in text]
    lines = random.Random(suite.seed).choices(known, k=suite.options.count)
    source = suite.write("big.s", "\n".join(lines) + "\n")
    theirs, ours, printed = (source.with_name(name) for name in ("llvm.o", "ours.bin", "printed.txt"))
    flags = [f"--mcpu={TARGET}", f"--mattr={features(TARGET, 32)}"]
    with suite.case("speed", "asm"):
        race(
            "asm",
            [suite.options.bin, "asm", source, "--target", TARGET, "--format", "raw", "-o", ours],
            ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", *flags, "-filetype=obj", source, "-o", theirs],
            printed,
        )
        llvm("llvm-objcopy", "-O", "binary", "-j", ".text", theirs, printed)
        expect(ours.read_bytes() == printed.read_bytes(), True, "the same bytes as LLVM")
    with suite.case("speed", "disasm"):
        race("disasm", [suite.options.bin, "disasm", theirs], ["llvm-objdump-22", "-d", *flags, theirs], printed)
        expect(printed.read_bytes().count(b"\n") >= len(lines), True, "a line for each instruction")


if __name__ == "__main__":
    try:
        main(bench, __doc__, count=300_000)
    except SystemExit as done:
        if not done.code and speedups:
            print("times faster than LLVM: " + ", ".join(f"{name} {ratio:.1f}" for name, ratio in speedups.items()))
        raise
