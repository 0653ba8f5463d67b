#!/usr/bin/env python3
"""One program in every shape that people paste or drop gives the same words; bad input gets a quick, clear refusal."""

from __future__ import annotations

import json
import random
import re
import resource
import struct
import subprocess
from pathlib import Path

from harness import Failure, Suite, expect, llvm, main, number

TRIPLE = "amdgcn-amd-amdhsa"
HIP_KERNEL = 'extern "C" __attribute__((global)) void probe(int *p) { *p = %d; }\n'


def program(rng: random.Random) -> str:
    body = [
        rng.choice(
            (
                "v_mov_b32 v{a}, {k}",
                "s_mov_b32 s{a}, {k}",
                "v_xor_b32 v{a}, s{b}, v{b}",
                "v_fma_f32 v{a}, v{b}, 2.0, -v{a}",
                "s_and_b32 s{a}, s{b}, {k}",
            )
        ).format(a=rng.randrange(4, 20), b=rng.randrange(20), k=hex(rng.getrandbits(31)))
        for _ in range(12)
    ]
    return "\n".join(["k:", "\ts_cbranch_execz .Ldone", *(f"\t{line}" for line in body), ".Ldone:", "\ts_endpgm", ""])


def rows(data: bytes) -> list[tuple[int, bytes]]:
    return [(at, data[at : at + 16]) for at in range(0, len(data), 16)]


def as_words(data: bytes, spelling: str, separator: str = " ") -> str:
    return separator.join(spelling.format(word) for (word,) in struct.iter_unpack("<I", data))


def gutter(row: bytes) -> str:
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)


def shapes(source: str, code: bytes, listing: str) -> dict[str, str | bytes]:
    lines = [
        (text, int(at, 16), words.split())
        for text, at, words in re.findall(r"\t(.*?) *// (\w+): ([0-9A-F ]+)", listing)
    ]
    base = 0x7F0000001000
    return {
        "assembly": source,
        "assembly, CRLF and BOM": "\ufeff" + source.replace("\n", "\r\n"),
        "assembly, no-break spaces": source.replace("\t", "\u00a0" * 4).replace(" ", "\u00a0"),
        "assembly, upper-case mnemonics": re.sub(r"\t(\w+)", lambda match: match[0].upper(), source),
        "assembly, accented comments": source.replace("\n", " ; größe, 大小\n"),
        "assembly, Markdown fence": f"```asm\n{source}```\n",
        "inline asm": "asm volatile("
        + "\n".join(f'"{line.strip()}\\n\\t"' for line in source.splitlines())
        + ' ::: "memory");',
        "words": as_words(code, "0x{:08x}", ", "),
        "words, bare": as_words(code, "{:08X}"),
        "words, one a line": as_words(code, "{:08x}", "\r\n"),
        "bytes": code.hex(" "),
        "bytes, bracketed": "[" + ",".join(f"0x{byte:02x}" for byte in code) + "]",
        "C words": "/* 0xdeadbeef */\nstatic const unsigned int k[] = { // 2 parts\n"
        + as_words(code, "0x{:08X}u,")
        + "\n};\n",
        "C bytes": "unsigned char k[] = {" + ", ".join(map(hex, code)) + f"}};\nunsigned int k_len = {len(code)};\n",
        "Python bytes": f"code = {code!r}\n",
        "Rust words": f"const CODE: [u32; {len(code) // 4}] = [" + as_words(code, "0x{:09_x}", ", ") + "];\n",
        "xxd": "".join(f"{at:08x}: {row.hex(' ', 2):<39}  {gutter(row)}\n" for at, row in rows(code)),
        "hexdump -C": "".join(
            f"{at:08x}  {row[:8].hex(' '):<23}  {row[8:].hex(' '):<23}  |{gutter(row)}|\n" for at, row in rows(code)
        )
        + f"{len(code):08x}\n",
        "od": "".join(f"{at:06x} {as_words(row, '{:08x}')}\n" for at, row in rows(code)) + f"{len(code):06x}\n",
        "gdb x": "".join(
            f"{base + at:#x} <k+{at}>:\t" + as_words(row, "0x{:08x}", "\t") + "\n" for at, row in rows(code)
        ),
        "gdb disassemble": "Dump of assembler code for function k:\n"
        + "".join(f"{'=>' if at == 4 else '  '} {base + at:#018x} <+{at}>:\t{text}\n" for text, at, _ in lines)
        + "End of assembler dump.\n",
        "objdump": listing,
        "objdump, UTF-16": listing.replace("\n", "\r\n").encode("utf-16"),
        "ACO": "BB0:\n" + "".join(f"\t{text:<60}; {' '.join(words).lower()}\n" for text, _, words in lines),
        "umr": "PGM_MEM:\n"
        + "".join(
            f"   pgm[3@{base:#x} + {at + 4 * index:<#6x}] = 0x{word.lower()}\t{';;' if index else text}\n"
            for text, at, words in lines
            for index, word in enumerate(words)
        ),
    }


def words_of(suite: Suite, source: Path | str, *flags: str) -> bytes:
    listing = suite.json("disasm", source, *flags)["instructions"]
    return b"".join(struct.pack("<I", number(word)) for entry in listing for word in entry["words"])


def check_shapes(suite: Suite, target: str) -> None:
    source = program(random.Random(f"{suite.seed} {target}"))
    folder = suite.folder()
    llvm("llvm-mc", f"-triple={TRIPLE}", f"-mcpu={target}", "-filetype=obj", "-o", folder / "k.o", stdin=source)
    llvm("llvm-objcopy", "-O", "binary", "-j", ".text", folder / "k.o", folder / "k.bin")
    code = (folder / "k.bin").read_bytes()
    forms = shapes(source, code, llvm("llvm-objdump", "-d", folder / "k.o").stdout)
    forms["show-encoding"] = llvm(
        "llvm-mc", f"-triple={TRIPLE}", f"-mcpu={target}", "-show-encoding", stdin=source
    ).stdout
    for name, content in forms.items():
        with suite.case("shapes", f"{name} ({target})"):
            expect(words_of(suite, suite.write("paste.txt", content), "--target", target).hex(), code.hex(), "code")
    with suite.case("shapes", f"object file ({target})"):
        expect(words_of(suite, folder / "k.o").hex(), code.hex(), "code")
    with suite.case("links", target):
        link = suite.call("link", suite.write("k.s", source), "--target", target).stdout.strip()
        expect(words_of(suite, link).hex(), code.hex(), "code")
        expect(suite.json("run", link)["status"], "completed", "status")
        expect(suite.call("disasm", link[:-20]).returncode, 1, "exit status for a link that was cut short")


def check_containers(suite: Suite) -> None:
    value = 0x10000 + suite.seed
    source = suite.write("k.hip", HIP_KERNEL % value)
    common = ("-x", "hip", "-O2", "-nogpuinc", "-nogpulib", "--offload-arch=gfx942", "--offload-arch=gfx1100", source)
    for name, flags in {
        "bundle": ("--offload-device-only", "-c"),
        "compressed bundle": ("--offload-device-only", "--offload-compress", "-c"),
    }.items():
        path = suite.folder() / "k.co"
        llvm("clang", *common, *flags, "-o", path)
        for target in ("gfx942", "gfx1100"):
            with suite.case("containers", f"{name} ({target})"):
                answer = suite.json("disasm", path, "--target", target, "--entry", "probe")
                expect(answer["target"], target, "target")
                store = "global_store_dword " if target == "gfx942" else "global_store_b32 "
                text = "\n".join(entry["text"] for entry in answer["instructions"])
                expect(hex(value) in text and store in text, True, f"the kernel stores {value:#x}")


def check_refusals(suite: Suite) -> None:
    """Each within 5 seconds and 2 GiB, with exit status 1 and a message."""

    def launch(**keys: object) -> list[str]:
        return ["run", "--launch", str(suite.write("launch.json", json.dumps(keys)))]

    cases: dict[str, tuple[str | bytes, list[str]]] = {
        "empty": ("", ["disasm"]),
        "prose": ("Dear all, the kernel crashed again.", ["disasm"]),
        "half a word": ("7f c0 8c bf 04 00", ["run"]),
        "a picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), ["disasm"]),
        "ELF cut short": (b"\x7fELF\x02\x01\x01\x40" + bytes(20), ["disasm"]),
        "bundle that lies": (b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", 1 << 60), ["disasm"]),
        "undefined label": ("s_branch nowhere", ["asm"]),
        "macro that calls itself": (".macro m\nm\n.endm\nm", ["asm"]),
        "endless repeat": (".rept 1000000\n.rept 1000000\ns_nop 0\n.endr\n.endr", ["asm"]),
        "huge fill": (".fill 100000000000, 4, 0", ["asm"]),
        "deep parentheses": ("s_mov_b32 s0, " + "(" * 200000 + "1" + ")" * 200000, ["asm"]),
        "division by zero": ("s_mov_b32 s0, 1/0", ["asm"]),
        "endless loop": ("again: s_branch again", launch(max_instructions=1000000)),
        "terabyte buffer": ("s_endpgm", launch(buffers=[{"name": "x", "type": "u8", "count": 1 << 40}])),
        "unknown buffer": ("s_endpgm", launch(args=[{"buffer": "x"}])),
        "misspelt key": ("s_endpgm", launch(workgrop=[64, 1, 1])),
        "oversized workgroup": ("s_endpgm", launch(grid=[4096, 1, 1], workgroup=[4096, 1, 1])),
    }
    for name, (content, command) in cases.items():
        with suite.case("refusals", name):
            try:
                done = subprocess.run(
                    [suite.options.bin, *command, suite.write("in.txt", content), "--target", "gfx900"],
                    capture_output=True,
                    timeout=5,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30)),
                    check=False,
                )
            except subprocess.TimeoutExpired:
                raise Failure("no answer in 5 s") from None
            expect(done.returncode, 1, "exit status")
            expect(10 < len(done.stdout + done.stderr) < 20000, True, "a message of readable length")


def check(suite: Suite) -> None:
    if suite.wants("shapes"):
        for target in suite.targets(("gfx900", "gfx1100")):
            check_shapes(suite, target)
    if suite.wants("containers"):
        check_containers(suite)
    if suite.wants("refusals"):
        check_refusals(suite)


if __name__ == "__main__":
    main(check, __doc__)
