#!/usr/bin/env python3
"""The assembler and the disassembler against LLVM 22, on instructions drawn from every mnemonic of every target.

Groups (pick one with --only):
  disasm  the same text as LLVM. LLVM cannot disassemble gfx700: there, text that LLVM assembles to the same bytes
  asm     the same bytes as LLVM
  alias   spellings that people type (no _e32, an older mnemonic, v0 for v0.l) give LLVM's bytes
  reject  lines that LLVM refuses for this target are refused

The first run of a seed spends about half a minute a target finding instructions, and caches them.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence

from harness import TARGETS, Failure, Suite, generation, main, number
from llvm_oracle import Decoded, assemble, decode, default_wave, plain, stable, vectors


def as_bytes(words: Sequence[str]) -> bytes:
    return struct.pack(f"<{len(words)}I", *map(number, words))


def as_words(code: bytes | None) -> str:
    return " ".join(f"{word:08x}" for (word,) in struct.iter_unpack("<I", code)) if code else "an error"


def check_disasm(suite: Suite, target: str, wave: int, cases: list[Decoded]) -> None:
    path = suite.write("code.bin", b"".join(code for _, code in cases))
    listing = suite.json("disasm", path, "--target", target, "--wave", wave)["instructions"]
    at = {entry["offset"]: plain(entry["text"]) for entry in listing}
    ours, offset = [], 0
    for _, code in cases:
        ours.append(at.get(offset, "nothing at this offset"))
        offset += len(code)
    if target == "gfx700":
        right = [again == code for again, (_, code) in zip(assemble(target, wave, ours), cases)]
    else:
        right = [got == text for got, (text, _) in zip(ours, cases)]
    for got, ok, (text, code) in zip(ours, right, cases):
        suite.record(f"{target} disasm", as_words(code), None if ok else f"got `{got}`, want `{text}` (wave{wave})")


def check_asm(suite: Suite, target: str, wave: int, group: str, cases: Sequence[tuple[str, bytes | None]]) -> None:
    path = suite.write("code.s", "".join(f"{text}\n" for text, _ in cases))
    answer = suite.json("asm", path, "--target", target, "--wave", wave)
    ours = {entry["line"]: as_bytes(entry["words"]) for entry in answer["instructions"]}
    errors = {error["line"]: error["message"] for error in answer["errors"]}
    for line, (text, code) in enumerate(cases, 1):
        ok = ours.get(line) == code and (line in errors) == (code is None)
        got = errors.get(line) or as_words(ours.get(line))
        suite.record(f"{target} {group}", f"`{text}`", None if ok else f"got {got}, want {as_words(code)} (wave{wave})")


def borrowed(suite: Suite, target: str) -> list[str]:
    """Lines of this target and of older ones, without their encoding suffixes."""
    sources = {"gfx700": ("gfx803", "gfx1010"), "gfx803": ("gfx803", "gfx900")}.get(
        target, (target, "gfx900" if generation(target) < 11 else "gfx1030")
    )
    lines = (text for source in sources for text, _ in vectors(source, suite.seed, suite.options.count))
    return list(dict.fromkeys(re.sub(r"^(\w+?)_e(32|64)\b", r"\1", text) for text in lines))


def either_spelling(target: str, wave: int, lines: list[str]) -> list[tuple[str, bytes | None]]:
    """LLVM's verdict on each line, where `v0` and `v0.l` are both good for a 16-bit operand."""
    new = assemble(target, wave, lines)
    old = assemble(target, wave, lines, halves=False) if generation(target) >= 11 else new
    return [(text, a or b) for text, a, b in zip(lines, new, old) if b"" not in (a, b) and (a == b or None in (a, b))]


def check_target(suite: Suite, target: str) -> None:
    wave = default_wave(target)
    typed = either_spelling(target, wave, borrowed(suite, target))
    if target == "gfx700":
        own = {wave: [(text, code) for text, code in typed if code and not text.startswith("image_")]}
    else:
        own = {wave: vectors(target, suite.seed, suite.options.count)}
    if wave == 32 and target != "gfx1250":
        wide = decode(target, 64, [code for text, code in own[32] if text.startswith("v_")][::3])
        own[64] = stable(target, 64, [text for text, _ in wide])
    for size, cases in own.items():
        if suite.wants("disasm") and suite.options.only != "asm":
            check_disasm(suite, target, size, cases)
        if suite.wants("asm"):
            check_asm(suite, target, size, "asm", cases)
    known = {text for text, _ in own[wave]}
    if suite.wants("alias"):
        check_asm(suite, target, wave, "alias", [(text, code) for text, code in typed if code and text not in known])
    if suite.wants("reject"):
        check_asm(suite, target, wave, "reject", [(text, code) for text, code in typed if code is None])


def check(suite: Suite) -> None:
    for target in suite.targets(TARGETS):
        try:
            check_target(suite, target)
        except (Failure, LookupError) as failure:
            suite.record(f"{target} answers", "the command", repr(failure))


if __name__ == "__main__":
    # The few differences from LLVM are listed in docs/instructions.md.
    main(check, __doc__, count=6, at_least=lambda group: 0.999)
