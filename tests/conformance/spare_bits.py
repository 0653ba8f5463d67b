#!/usr/bin/env python3
"""Words that LLVM's assembler would not write, but that its disassembler reads and other encoders emit.

Each case is an instruction of isa.py with one bit flipped, where LLVM still reads the same text and length. `disasm --json`
must keep those words together as one entry, whose `reading` (or `text`, where it has none) is that instruction.
The group `runs` has hand-picked words of this kind, which must execute.
"""

from __future__ import annotations

import random
import struct

from harness import TARGETS, Suite, expect, main
from llvm_oracle import WIDTH, decode, default_wave, plain, vectors

# target, words, what they are, the value that v3 must hold afterwards
RUNS = (
    ("gfx1100", (0xF4840000, 0xF8000000, 0x7E060287), "s_dcache_inv with a null soffset", 7),
    ("gfx1100", (0xF4800000, 0xF8000000, 0x7E060287), "s_gl1_inv with a null soffset", 7),
    ("gfx1030", (0xF4800000, 0xFA000000, 0x7E060287), "s_dcache_inv with a null soffset", 7),
)


def check_target(suite: Suite, target: str) -> None:
    wave, rng = default_wave(target), random.Random(f"{target} {suite.seed}")
    flipped: dict[bytes, str] = {}
    for text, code in vectors(target, suite.seed, 6)[::3]:
        for bit in rng.sample(range(8 * len(code)), 16):
            flipped[(int.from_bytes(code, "little") ^ 1 << bit).to_bytes(len(code), "little")] = text
    cases = [
        (text, code)
        for text, code in decode(target, wave, [code.ljust(WIDTH, b"\0") for code in flipped])
        if flipped.get(code) == text
    ]
    gap = bytes.fromhex("000080bf") * 4  # four s_nop, so that one misread does not spoil the next
    path = suite.write("code.bin", b"".join(code + gap for _, code in cases))
    at = {
        entry["offset"]: entry
        for entry in suite.json("disasm", path, "--target", target, "--wave", wave)["instructions"]
    }
    offset = 0
    for text, code in cases:
        words = " ".join(f"{word:08x}" for (word,) in struct.iter_unpack("<I", code))
        with suite.case(f"{target} length", f"{words} `{text}`"):
            expect(4 * len(at[offset]["words"]), len(code), "bytes")
        with suite.case(f"{target} reading", words):
            expect(plain(at[offset].get("reading") or at[offset]["text"]), text, "reading")
        offset += len(code) + len(gap)


def check(suite: Suite) -> None:
    for target, words, name, wanted in RUNS:
        if suite.wants("runs") and suite.targets([target]):
            with suite.case("runs", f"{target} {name}"):
                code = suite.write("code.bin", struct.pack(f"<{len(words)}I", *words))
                run = suite.run(code, {"grid": [1]}, "--target", target, "--registers")
                run.expect_status("completed")
                expect(run.register("v3")[0], wanted, "v3")
    if suite.options.only != "runs":
        for target in suite.targets(TARGETS[1:]):
            check_target(suite, target)


if __name__ == "__main__":
    # A reading may differ where the bit has a meaning: docs/instructions.md lists those.
    main(check, __doc__, at_least=lambda group: 0.99 if group.endswith("reading") else 1)
