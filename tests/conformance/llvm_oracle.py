"""LLVM 22 as the reference for single instructions: finds valid encodings, decodes and assembles them."""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import random
import re
import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import generation, llvm

CACHE = Path(tempfile.gettempdir()) / f"wavestep-instructions-{os.getuid()}"
WIDTH = 20  # bytes in the longest instruction
Decoded = tuple[str, bytes]

# Forms with so many fixed bits that random words seldom hit them.
RARE_FORMS = [
    *(
        f"{line} {tail}"
        for line in (
            "image_atomic_swap v4, v8, s[8:15] dmask:0x1",
            "image_atomic_cmpswap v[4:5], v8, s[8:15] dmask:0x3",
            "image_gather4 v[4:7], v8, s[8:15], s[4:7] dmask:0x1",
            "image_gather4_l v[4:7], v[8:9], s[8:15], s[4:7] dmask:0x1",
            "image_sample_l v[4:7], [v8, v2], s[8:15], s[4:7] dmask:0xf",
            "image_sample_c_l v4, [v8, v2, v1], s[8:15], s[4:7] dmask:0x1",
        )
        for tail in ("unorm", "dim:SQ_RSRC_IMG_1D")
    ),
    "global_atomic_swap_x2 v[2:3], v[4:5], off",
    "global_atomic_swap_x2 v[6:7], v2, v[4:5], s[2:3] glc",
    "global_atomic_swap_x2 v[6:7], v2, v[4:5], s[2:3] sc0",
    "global_load_lds_dword v[2:3], off",
    "scratch_load_dword v1, off, s2",
    "scratch_store_dword v1, v2, off",
    "tensor_load_to_lds s[0:3], s[4:11]",
    "tensor_load_to_lds s[0:3], s[4:11], s[12:15], s[16:19]",
    "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[20:23], v24, v25",
    "v_mfma_scale_f32_32x32x64_f8f6f4 v[0:15], v[16:23], v[24:31], v[32:47], v48, v49",
    "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2",
    "v_wmma_scale16_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v[2:3], v[4:5]",
    "v_dual_mov_b32 v0, v1 :: v_dual_add_f32 v1, v2, v3",
]


def default_wave(target: str) -> int:
    return 32 if generation(target) >= 10 else 64


def features(target: str, wave: int, halves: bool = True) -> str:
    """With `halves`, 16-bit operands are spelt v0.l and v0.h; without, LLVM 22 drops that bit from gfx12 text."""
    size = [f"+wavefrontsize{wave}"] if generation(target) >= 10 else []
    return ",".join(size + [f"{'+' if halves else '-'}real-true16"] * (generation(target) >= 11))


def plain(text: str) -> str:
    """An instruction without the remarks that LLVM adds to it."""
    return " ".join(re.sub(r"/\*v\[?[\d:]+\]?(\.[lh])?\*/", "", text.split(";")[0]).split()).replace(" ,", ",")


def decode(target: str, wave: int, candidates: Sequence[bytes]) -> list[Decoded]:
    """The candidates that start with an instruction. LLVM crashes on some words, so a child process does the work."""
    library = ctypes.CDLL("libLLVM-22.so")
    for part in ("TargetInfo", "TargetMC", "Disassembler"):
        getattr(library, f"LLVMInitializeAMDGPU{part}")()
    library.LLVMCreateDisasmCPUFeatures.restype = ctypes.c_void_p
    context = ctypes.c_void_p(
        library.LLVMCreateDisasmCPUFeatures(
            b"amdgcn-amd-amdhsa", target.encode(), features(target, wave).encode(), None, 0, None, None
        )
    )
    one = library.LLVMDisasmInstruction
    one.argtypes = [
        ctypes.c_void_p,
        ctypes.c_char_p,
        ctypes.c_uint64,
        ctypes.c_uint64,
        ctypes.c_char_p,
        ctypes.c_size_t,
    ]
    answers: list[bytes] = []
    while len(answers) < len(candidates):
        with tempfile.TemporaryFile() as log:
            if (child := os.fork()) == 0:
                os.close(2)
                text = ctypes.create_string_buffer(512)
                for index in range(len(answers), len(candidates)):
                    size = one(context, candidates[index], len(candidates[index]), 0, text, len(text))
                    os.write(log.fileno(), b"%d %s\0" % (size, text.value if size else b""))
                os._exit(0)
            crashed = os.waitpid(child, 0)[1] != 0
            log.seek(0)
            answers += log.read().split(b"\0")[:-1] + [b"0 "] * crashed
    found = []
    for code, answer in zip(candidates, answers):
        size, _, line = answer.partition(b" ")
        if line:
            found.append((plain(line.decode(errors="replace")), code[: int(size)]))
    return [
        (text, code) for text, code in found if "/*" not in text and "lit(" not in text
    ]  # lit() is faulty in LLVM 22


def assemble(target: str, wave: int, lines: Sequence[str], halves: bool = True) -> list[bytes | None]:
    """Each line's encoding; None where LLVM rejects it, and empty where LLVM has no usable answer."""
    source = "".join(f"L{index}: {line}\n" for index, line in enumerate(lines))
    done = llvm(
        "llvm-mc",
        "-triple=amdgcn-amd-amdhsa",
        f"-mcpu={target}",
        f"-mattr={features(target, wave, halves)}",
        "-show-encoding",
        stdin=source,
        check=False,
    )
    if done.returncode not in (0, 1) or "LLVM ERROR" in done.stderr:
        if (middle := len(lines) // 2) == 0:
            return [b""]
        return assemble(target, wave, lines[:middle], halves) + assemble(target, wave, lines[middle:], halves)
    result: list[bytes | None] = [b""] * len(lines)
    for index, encoding in re.findall(r"^L(\d+):\n\t.*; encoding: \[((?:0x..,?)+)\]", done.stdout, re.MULTILINE):
        result[int(index)] = bytes(int(byte, 16) for byte in encoding.split(","))
    for line in re.findall(r"^<stdin>:(\d+):\d+: error", done.stderr, re.MULTILINE):
        result[int(line) - 1] = None
    return result


def form(text: str) -> str:
    """The mnemonic, or both mnemonics of a dual-issue pair."""
    return " ".join(half.split()[0] for half in text.split("::"))


def sweep() -> Iterator[bytes]:
    """Words that reach the opcode field of every encoding."""
    tails = (0, 0x7C, 0x7D0000, 0x7F0000, 0x7C0000, 0x00FC0000, 0x04020100, 0x0100, 0x020100, 0x1C020100)
    for high in range(1 << 16):
        for low, tail in ((0, 0), (0x0100, 0x0100)) if high < 0xC000 else [(0, tail) for tail in tails]:
            if high >= 0x7C00 or high % 0x100 == 0:
                yield struct.pack("<2I", high << 16 | low, tail).ljust(WIDTH, b"\0")
    for top in (0x7E, 0xBE, 0xC4, 0xD0, 0xD4, 0xD8, 0xDC, 0xE4, 0xEC, 0xED, 0xEE, 0xF0, 0xF4):
        for middle in range(1 << 16) if top == 0xBE else range(0, 1 << 16, 1 if top == 0x7E else 32):
            if top not in (0x7E, 0xBE) or middle & 0x7E00 == 0:
                for low in (0, 0x7C, 0x1F):
                    yield struct.pack("<I", top << 24 | middle << 8 | low).ljust(WIDTH, b"\0")


def mutate(code: bytes, rng: random.Random) -> bytes:
    value = int.from_bytes(code + rng.choice((bytes(WIDTH), rng.randbytes(WIDTH))), "little")
    for _ in range(rng.choice((1, 1, 2, 3))):
        if rng.random() < 0.25:  # a source field takes a value with a meaning of its own: literal, DPP, SDWA, ...
            shift = rng.choice((0, 0, 32, 32, 41, 50))
            special = rng.choice((0xFF, 0xFE, 0xFA, 0xF9, 0xE9, 0xEA, 0xF2, 0x80, 0xC1, 0x6A, 0x7E, 0x7C))
            value = value & ~(0x1FF << shift) | special << shift
        else:
            width = rng.choice((1, 1, 2, 4, 7))
            value ^= rng.getrandbits(width) << rng.randrange(8 * len(code) - width + 1)
    return value.to_bytes(2 * WIDTH + len(code), "little")[:WIDTH]


def neighbours(target: str, wave: int) -> Iterator[bytes]:
    """Each of the rare forms with every opcode in its place."""
    for code in filter(None, assemble(target, wave, RARE_FORMS)):
        value = int.from_bytes(code, "little")
        for shift in (14, 18) if len(code) < 16 else (80,):
            for opcode in range(256):
                yield (value ^ opcode << shift).to_bytes(WIDTH, "little")


def stable(target: str, wave: int, texts: Sequence[str]) -> list[Decoded]:
    """The instructions that LLVM turns from text to bytes and back unchanged."""
    pairs = dict.fromkeys((text, code) for text, code in zip(texts, assemble(target, wave, texts)) if code)
    return [pair for pair in decode(target, wave, [code for _, code in pairs]) if pair in pairs]


def vectors(target: str, seed: int, count: int) -> list[Decoded]:
    """Up to `count` stable instructions for each mnemonic, at the target's default wave size."""
    version = hashlib.sha256(Path(__file__).read_bytes() + llvm("llvm-mc", "--version").stdout.encode()).hexdigest()[:8]
    path = CACHE / f"isa-{target}-{seed}-{count}-{version}.json"
    if not path.exists():
        wave, rng = default_wave(target), random.Random(f"{target} {seed}")
        rare = stable(target, wave, [text for text, _ in decode(target, wave, list(neighbours(target, wave)))])
        pool: dict[str, dict[str, bytes]] = defaultdict(dict)
        candidates = [*sweep(), *(code for _, code in rare)]
        for _ in range(9):
            for text, code in decode(target, wave, candidates):
                pool[form(text)][text] = code
            candidates = [
                mutate(code, rng) for known in pool.values() for code in rng.choices(list(known.values())[-12:], k=10)
            ]
        texts = [text for known in pool.values() for text in rng.sample(list(known), min(len(known), 3 * count))]
        chosen: dict[str, dict[str, str]] = defaultdict(dict)
        for text, code in stable(target, wave, texts) + rare:
            if len(chosen[form(text)]) < count:
                chosen[form(text)][text] = code.hex()
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps([pair for name in sorted(chosen) for pair in chosen[name].items()]))
    return [(text, bytes.fromhex(code)) for text, code in json.loads(path.read_text())]
