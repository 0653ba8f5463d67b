#!/usr/bin/env python3
"""The gfx1250 B0-to-A0 rewrite passes (docs/rewrites.md).

LLVM disassembles each output. The suite then walks it from the descriptor's entry point, through every jump, so a body
may lie anywhere as long as its branches land right. Generated kernels also run on both steppings.
"""

from __future__ import annotations

import json
import random
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from harness import Failure, Suite, expect, llvm, main

NEUTRAL = ("s_nop", "s_delay_alu", "s_wait_alu", "s_wait_xcnt")  # A pass may add or drop these.
M0_MASK = {"a0": 0xFFFF, "b0": 0xFFFFF}
LANES = range(32)


class CodeObject:
    """A code object as LLVM and a loader see it."""

    def __init__(self, path: Path) -> None:
        self.path, self.image = path, path.read_bytes()
        described = llvm("llvm-readelf", "--all", path, check=False)
        expect(described.stderr, "", "llvm-readelf's complaints")
        self.notes = described.stdout
        self.symbols = {
            name: int(value, 16)
            for value, name in re.findall(r"^ +\d+: (\w{16}) .* GLOBAL .* (\S+)$", described.stdout, re.MULTILINE)
        }
        self.segments = [
            (int(offset, 16), int(start, 16), int(size, 16), "E" in flags)
            for offset, start, size, flags in re.findall(
                r"^ +LOAD +(\w+) (\w+) \w+ (\w+) \w+ (...)", described.stdout, re.MULTILINE
            )
        ]
        self.listing = llvm("llvm-objdump", "-d", path, check=False).stdout
        self.code = {
            int(address, 16): (text, [int(word, 16) for word in words.split()])
            for text, address, words in re.findall(r"^\t(.+?) *// (\w+):((?: \w{8})+)", self.listing, re.MULTILINE)
        }

    def load(self, address: int, form: str, executable: bool = False) -> tuple[int, ...]:
        for offset, start, size, runs in self.segments:
            if start <= address <= start + size - struct.calcsize(form) and (runs or not executable):
                return struct.unpack_from(form, self.image, offset + address - start)
        raise Failure(f"no {'executable ' * executable}segment holds {address:#x}")

    def walk(self, kernel: str) -> list[str]:
        """What a wave executes if it takes no conditional branch, less the jumps. Checks the register counts too."""
        descriptor = self.symbols[f"{kernel}.kd"]
        pc = descriptor + self.load(descriptor + 16, "<q")[0]
        seen: dict[int, str] = {}
        path: list[str] = []
        while path[-1:] != ["s_endpgm"]:
            if pc in seen or pc not in self.code:
                raise Failure(f"the path {'returns to' if pc in seen else 'finds no instruction at'} {pc:#x}")
            text, words = self.code[pc]
            expect(list(self.load(pc, f"<{len(words)}I", executable=True)), words, f"the words loaded at {pc:#x}")
            seen[pc] = text
            pc += 4 * len(words)
            if text.startswith("s_branch"):
                pc += 4 * ((words[0] & 0xFFFF ^ 0x8000) - 0x8000)
            elif text.startswith("s_get_pc_i64"):
                pair, (add, add_words) = text.split()[1], self.code[pc]
                expect(add.rpartition(", ")[0], f"s_add_nc_u64 {pair}, {pair}", "the middle of a far jump")
                expect(self.code[pc + 4 * len(add_words)][0], f"s_set_pc_i64 {pair}", "the end of a far jump")
                pc = (pc + int(add.split()[-1].removeprefix("lit64(").rstrip(")"), 0)) % 2**64
            elif not text.startswith(NEUTRAL):
                path.append(text.split()[0] if text.startswith("s_cbranch") else text)

        entries = {name: item for item in self.notes.split("\n  - ") for name in re.findall(r"\.name: +(\S+)", item)}
        counts = {kind: int(count) for kind, count in re.findall(r"\.([sv])gpr_count: +(\d+)", entries[kernel])}
        allocated = 16 * ((self.load(descriptor + 48, "<I")[0] & 63) + 1)
        for kind, limit, source in (
            ("v", allocated, "descriptor"),
            ("v", counts["v"], "metadata"),
            ("s", counts["s"], "metadata"),
        ):
            used = max(map(int, re.findall(rf"\b{kind}(?:\[\d+:)?(\d+)", " ".join(seen.values()))), default=-1)
            if used >= limit:
                raise Failure(f"{kernel} uses {kind}{used}, but its {source} declares {limit}")
        return path


def compile_file(suite: Suite, source: str) -> Path:
    path = suite.write("kernel.s", source)
    llvm("clang", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1250", "-nostdlib", path, "-o", path.with_suffix(".co"))
    return path.with_suffix(".co")


def build(suite: Suite, lines: list[str], vgprs: int = 128, sgprs: int = 48, sled: int = 0) -> Path:
    """A code object with one kernel, `kernel`, whose argument is a pointer."""
    return compile_file(
        suite,
        "\n".join(
            [
                '.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"',
                ".text",
                ".globl kernel",
                ".p2align 8",
                ".type kernel,@function",
                "kernel:",
                *lines,
                "s_endpgm",
                *["s_nop 0"] * sled,
                ".size kernel, .-kernel",
                ".rodata",
                ".p2align 6",
                ".amdhsa_kernel kernel",
                f".amdhsa_next_free_vgpr {vgprs}",
                f".amdhsa_next_free_sgpr {sgprs}",
                ".amdhsa_wavefront_size32 1",
                ".amdhsa_user_sgpr_kernarg_segment_ptr 1",
                ".amdhsa_kernarg_size 8",
                ".amdhsa_group_segment_fixed_size 327680",
                ".end_amdhsa_kernel",
                ".amdgpu_metadata",
                json.dumps(
                    {
                        "amdhsa.version": [1, 2],
                        "amdhsa.kernels": [
                            {
                                ".name": "kernel",
                                ".symbol": "kernel.kd",
                                ".vgpr_count": vgprs,
                                ".sgpr_count": sgprs,
                                ".kernarg_segment_size": 8,
                                ".kernarg_segment_align": 8,
                                ".group_segment_fixed_size": 327680,
                                ".private_segment_fixed_size": 0,
                                ".wavefront_size": 32,
                                ".max_flat_workgroup_size": 32,
                                ".args": [
                                    {
                                        ".offset": 0,
                                        ".size": 8,
                                        ".value_kind": "global_buffer",
                                        ".address_space": "global",
                                    }
                                ],
                            }
                        ],
                    }
                ),
                ".end_amdgpu_metadata",
                "",
            ]
        ),
    )


def rewrite(suite: Suite, code: Path, sites: list[tuple[str, str]], *flags: object) -> CodeObject:
    """Rewrites `code`, expecting these (pass, kernel) sites, then checks that a second rewrite changes nothing."""
    once, twice = suite.folder() / "once.co", suite.folder() / "twice.co"
    report = suite.json("rewrite", code, "-o", once, *flags)
    expect(report["errors"], [], "errors")
    expect(sorted((site["pass"], site["kernel"]) for site in report["sites"]), sorted(sites), "sites")
    expect(report["changed"], bool(sites), "changed")
    output = CodeObject(once)
    expect(suite.json("rewrite", once, "-o", twice, *flags)["changed"], False, "changed, the second time")
    expect(twice.read_bytes() == output.image, True, "the second rewrite gives the same bytes")
    return output


def expect_path(path: list[str], wanted: list[str]) -> None:
    """In `wanted`, NEW is a scratch register of the pass's choice and TMP is that register again."""
    scratch = ""
    for n, (got, want) in enumerate(zip_longest(path, wanted, fillvalue="no instruction")):
        if "NEW" in want:
            scratch = got.split()[1].rstrip(",")
        expect(got, want.replace("NEW", scratch).replace("TMP", scratch), f"instruction {n} of the path")


def expand_addtid(path: list[str]) -> list[str]:
    wanted = []
    for text in path:
        if site := re.fullmatch(r"ds_(load|store)_addtid_b32 (v\d+)(.*)", text):
            verb, data, offset = site.groups()
            first, t = (data, data) if verb == "load" else ("NEW", "TMP")
            wanted += [
                f"v_mbcnt_lo_u32_b32 {first}, -1, 0",
                f"v_mbcnt_hi_u32_b32 {t}, -1, {t}",
                f"v_lshlrev_b32_e32 {t}, 2, {t}",
                f"v_add_nc_u32_e32 {t}, m0, {t}",
                f"v_and_b32_e32 {t}, 0xfffff, {t}",
                f"ds_{verb}_b32 {t}, {data}{offset}",
            ]
        else:
            wanted.append(text)
    return wanted


@dataclass
class Shape:
    """What a generated kernel looks like."""

    verbs: str  # one ADDTID site for each word
    sled: int = 64  # s_nops after the end
    trips: int = 1
    partial_exec: bool = False
    m0_junk: bool = False  # in bits 31:20, which both steppings ignore
    filler: str = ""  # executed after the sites


SHAPES = {
    "load": Shape("load"),
    "store, every VGPR live": Shape("store"),
    "no sled": Shape("load store", sled=0),
    "sled one word short": Shape("load", sled=10),
    "several sites, sled for two": Shape("store load load store store load", sled=24),
    "loop": Shape("load store", trips=3),
    "partial exec": Shape("store load", partial_exec=True),
    "junk in m0": Shape("load store", m0_junk=True),
    "executed nops are no sled": Shape("load", sled=0, filler=".fill 40, 4, 0xbf800000"),
    "sled out of range": Shape("load store", filler=".fill 34000, 4, 0x7e000000"),
}


def generate(suite: Suite, shape: Shape, rng: random.Random) -> tuple[Path, dict[str, list[int]]]:
    """A kernel that writes all its VGPRs and the LDS that either stepping touches, and what it writes on each."""
    vgprs, verbs = 16 * rng.randrange(1, 4), shape.verbs.split()
    m0 = rng.randrange(1, 5) << 16 | 4 * rng.randrange(0x1000) | shape.m0_junk * rng.randrange(1, 0x1000) << 20
    mask = rng.getrandbits(32) & ~1 | 4 if shape.partial_exec else 0xFFFFFFFF
    sites = list(zip(verbs, rng.sample(range(2, vgprs), len(verbs)), rng.sample(range(0, 0x8000, 512), len(verbs))))
    rows = {
        (m0 & bits) + offset + 128 * trip: rng.getrandbits(31)
        for bits in M0_MASK.values()
        for _, _, offset in sites
        for trip in range(shape.trips)
    }
    starts = {v: rng.getrandbits(31) for v in range(1, vgprs)}

    lines = ["s_load_b64 s[2:3], s[0:1], 0x0", "v_lshlrev_b32 v0, 2, v0"]
    for row, value in rows.items():
        lines += [f"v_add_nc_u32 v1, {row}, v0", f"v_add_nc_u32 v2, {value}, v0", "ds_store_b32 v1, v2"]
    lines += [
        "s_wait_dscnt 0",
        *(f"v_add_nc_u32 v{v}, {value}, v0" for v, value in starts.items()),
        *["v_nop"] * rng.randrange(8),
        f"s_mov_b32 m0, {m0}",
        f"s_mov_b32 s4, {shape.trips}",
        f"s_mov_b32 exec_lo, {mask}",
        ".Lloop:",
        *(f"ds_{verb}_addtid_b32 v{v} offset:{offset}" for verb, v, offset in sites),
        "s_wait_dscnt 0",
        *(f"v_xor_b32 v1, v1, v{v}" for _, v, _ in sites),
        "s_add_co_i32 m0, m0, 0x80",
        "s_sub_co_i32 s4, s4, 1",
        "s_cmp_lg_u32 s4, 0",
        "s_cbranch_scc1 .Lloop",
        "s_mov_b32 exec_lo, -1",
        shape.filler,
        "s_wait_kmcnt 0",
        *(f"global_store_b32 v0, v{v}, s[2:3] offset:{128 * v}" for v in range(vgprs)),
    ]
    for n, row in enumerate(rows, vgprs):
        lines += [
            f"v_add_nc_u32 v1, {row}, v0",
            "ds_load_b32 v1, v1",
            "s_wait_dscnt 0",
            f"global_store_b32 v0, v1, s[2:3] offset:{128 * n}",
        ]

    results = {}
    for stepping, bits in M0_MASK.items():
        vgpr = [[start + 4 * lane for lane in LANES] for start in (0, *starts.values())]
        lds = {row: [value + 4 * lane for lane in LANES] for row, value in rows.items()}
        for trip in range(shape.trips):
            for verb, v, offset in sites:
                cells = lds[(m0 & bits) + offset + 128 * trip]
                to, source = (vgpr[v], cells) if verb == "load" else (cells, vgpr[v])
                for lane in (lane for lane in LANES if mask >> lane & 1):
                    to[lane] = source[lane]
                    vgpr[1][lane] ^= vgpr[v][lane]
        results[stepping] = [value for row in (*vgpr, *lds.values()) for value in row]
    return build(suite, lines, vgprs, 5, shape.sled), results


def launch(count: int) -> dict[str, Any]:
    return {
        "entry": "kernel",
        "grid": [32, 1, 1],
        "workgroup": [32, 1, 1],
        "args": [{"buffer": "out"}],
        "buffers": [{"name": "out", "type": "u32", "count": count}],
    }


def expect_output(suite: Suite, code: Path, stepping: str, wanted: list[int]) -> None:
    result = suite.run(code, launch(len(wanted)) | {"stepping": stepping})
    result.expect_status("completed")
    expect(len(result.buffers["out"]), 4 * len(wanted), "size of the output")
    for n, (got,) in enumerate(struct.iter_unpack("<I", result.buffers["out"])):
        expect(got, wanted[n], f"on {stepping}, row {n // 32} lane {n % 32}")


def check_shape(suite: Suite, name: str, shape: Shape) -> None:
    code, results = generate(suite, shape, random.Random(f"{suite.seed} {name}"))
    assert results["a0"] != results["b0"]
    sites = [("addtid", "kernel")] * len(shape.verbs.split())
    with suite.case("stepping", name):
        for stepping, wanted in results.items():
            expect_output(suite, code, stepping, wanted)
    with suite.case("addtid code", name):
        expect_path(rewrite(suite, code, sites).walk("kernel"), expand_addtid(CodeObject(code).walk("kernel")))
    with suite.case("addtid behaviour", name):
        output, plan = suite.folder() / "out.co", suite.write("launch.json", json.dumps(launch(len(results["b0"]))))
        report = suite.json("rewrite", code, "-o", output, "--verify", "--launch", plan)
        for stepping in results:
            expect_output(suite, output, stepping, results["b0"])
        expect(report["verified"], True, "verified")


def patches(rng: random.Random) -> Iterator[tuple[str, str, list[str], list[str] | str]]:
    """Pass, variant, code, and the path it must become: exactly, or as a pattern where the body is free."""
    a, b, c, d = (16 * n for n in rng.sample(range(1, 8), 4))
    x, y = rng.sample(range(1, 128), 2)
    s, nops = 4 * rng.randrange(2, 9), rng.randrange(4, 8)
    drain, pair = "s_wait_dscnt 0x0", f"offset0:{x} offset1:{y}"

    def v(first: int, count: int) -> str:
        return f"v[{first}:{first + count - 1}]"

    loads = [f"global_load_b32 v{a}, v{b}, s[0:1]", f"global_load_b32 v{c}, v{d}, s[0:1]"]
    yield "clause", "", ["s_clause 0x1", *loads], loads
    yield "barrier-isfirst", "", ["s_barrier_signal_isfirst -1"], ["s_barrier_signal -1"]
    for form in (f"b32 v{a}", f"b128 {v(a, 4)}", f"async_to_lds_b64 v{a}"):
        rest = f"load_{form}, {v(b, 2)}, off offset:{8 * x}"
        yield "cluster-load", form.split()[0], [f"cluster_{rest}"], [f"global_{rest}"]
    load = f"cluster_load_b64 {v(a, 2)}, v{b}, s[{s}:{s + 1}]"
    yield (
        "cluster-load",
        "saddr",
        [load],
        ["s_mov_b32 NEW, m0", "s_pack_hh_b32_b16 m0, 0, m0", load, "s_mov_b32 m0, TMP"],
    )
    load, use = f"tensor_load_to_lds s[0:3], s[{s}:{s + 7}]", f"v_mov_b32_e32 v{a}, s{s}"
    yield (
        "tensor-mask",
        "",
        [load, use],
        [f"s_mov_b32 NEW, s{s}", f"s_pack_hh_b32_b16 s{s}, 0, s{s}", load, f"s_mov_b32 s{s}, TMP", use],
    )
    yield (
        "ds-2addr",
        "load",
        [f"ds_load_2addr_b32 {v(a, 2)}, v{b} {pair}"],
        [f"ds_load_b32 v{a}, v{b} offset:{4 * x}", f"ds_load_b32 v{a + 1}, v{b} offset:{4 * y}", drain],
    )
    yield (
        "ds-2addr",
        "load over its address",
        [f"ds_load_2addr_b64 {v(a, 4)}, v{a + 1} {pair}"],
        [
            f"ds_load_b64 {v(a + 2, 2)}, v{a + 1} offset:{8 * y}",
            f"ds_load_b64 {v(a, 2)}, v{a + 1} offset:{8 * x}",
            drain,
        ],
    )
    yield (
        "ds-2addr",
        "store",
        [f"ds_store_2addr_stride64_b64 v{a}, {v(b, 2)}, {v(c, 2)} {pair}"],
        [f"ds_store_b64 v{a}, {v(b, 2)} offset:{512 * x}", f"ds_store_b64 v{a}, {v(c, 2)} offset:{512 * y}", drain],
    )
    yield (
        "ds-2addr",
        "exchange",
        [f"ds_storexchg_2addr_stride64_rtn_b32 {v(a, 2)}, v{b}, v{c}, v{d} {pair}"],
        [
            f"ds_storexchg_rtn_b32 v{a}, v{b}, v{c} offset:{256 * x}",
            f"ds_storexchg_rtn_b32 v{a + 1}, v{b}, v{d} offset:{256 * y}",
            drain,
        ],
    )
    kinds = f"{rng.choice(['fp8', 'bf8'])}_{rng.choice(['fp8', 'bf8'])} {v(d, 8)}"
    yield (
        "wmma-split",
        "K",
        [f"v_wmma_f32_16x16x128_{kinds}, {v(a, 16)}, {v(b, 16)}, {v(c, 8)} neg_lo:[0,0,1]"],
        [
            f"v_wmma_f32_16x16x64_{kinds}, {v(a, 8)}, {v(b, 8)}, {v(c, 8)} neg_lo:[0,0,1]",
            f"v_wmma_f32_16x16x64_{kinds}, {v(a + 8, 8)}, {v(b + 8, 8)}, {v(d, 8)}",
        ],
    )
    yield (
        "wmma-split",
        "M",
        [f"v_wmma_f32_32x16x128_f4 {v(d, 16)}, {v(a, 16)}, {v(b, 8)}, {v(c, 16)}"],
        [
            f"v_wmma_f32_16x16x128_f8f6f4 {v(d + k, 8)}, {v(a + k, 8)}, {v(b, 8)}, {v(c + k, 8)}"
            " matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4"
            for k in (0, 8)
        ],
    )
    wmma, use = f"v_wmma_i32_16x16x64_iu8 {v(d, 8)}, {v(a, 8)}, {v(b, 8)}, {v(d, 8)}", f"v_mov_b32_e32 v{c}, v{d + 1}"
    yield "wmma-hazard", "", [wmma, *["v_nop"] * nops, use], [wmma, *["v_nop"] * 8, use]
    half = re.escape(f"v_wmma_scale_f32_16x16x128_f8f6f4 {v(d, 8)}, ") + r"v\S+ v\S+ "
    yield (
        "wmma-scale16",
        "",
        [f"v_wmma_scale16_f32_16x16x128_f8f6f4 {v(d, 8)}, {v(a, 16)}, {v(b, 16)}, {v(c, 8)}, v[2:3], v[4:5]"],
        rf"(?!.*scale16).*{half}{re.escape(v(c, 8))}.*{half}{re.escape(v(d, 8))}",
    )
    for name, second in (("pk_fp8_f32", f", v{c}"), ("sr_fp8_f32", f", v{c}"), ("f32_fp8", "")):
        yield (
            "fp8-e5m3",
            name,
            [f"v_cvt_{name} v{a}, v{b}{second} clamp"],
            rf"(?!.*fp8[^;]* clamp).*\bv{b}\b.*v_\w+ v{a}\b",
        )
    yield "entry-vmem", "", loads, ["global_prefetch_b8 v0, s[0:1] scope:SCOPE_SE", "v_nop", *loads]


def check_patch(suite: Suite, name: str, lines: list[str], wanted: list[str] | str, sled: int) -> None:
    path = rewrite(suite, build(suite, lines, sled=sled), [(name, "kernel")], "--pass", name).walk("kernel")
    if isinstance(wanted, list):
        expect_path(path, [*wanted, "s_endpgm"])
    elif not re.match(wanted, "; ".join(path)):
        raise Failure(f"the path does not match {wanted}")


def check_scale_src2(suite: Suite, rng: random.Random) -> None:
    """LLVM 22 sets the field itself, so the input is spelled in words."""
    scales = 256 + rng.randrange(48, 128) | 256 + rng.randrange(48, 128) << 9
    words = [0xCC350000, scales | rng.randrange(106) << 18, 0xCC330000, 0x04A23108]
    output = rewrite(suite, build(suite, [f".long {word}" for word in words]), [("wmma-scale-src2", "kernel")])
    expect(output.load(output.symbols["kernel"], "<4I"), (words[0], scales | 256 << 18, *words[2:]), "the words")


def check_selection(suite: Suite, rng: random.Random) -> None:
    lines = ["s_barrier_signal_isfirst -1", f"ds_load_addtid_b32 v{rng.randrange(128)}"]
    code = build(suite, lines, sled=rng.randrange(32))
    output = rewrite(suite, code, [("addtid", "kernel")], "--pass", "addtid")
    expect_path(output.walk("kernel"), expand_addtid([*lines, "s_endpgm"]))
    rewrite(suite, code, [("addtid", "kernel"), ("barrier-isfirst", "kernel")])


def check_nothing_to_do(suite: Suite, rng: random.Random) -> None:
    code = build(
        suite,
        [
            "v_cvt_pk_fp8_f32 v1, v2, v3",
            "v_wmma_i32_16x16x64_iu8 v[16:23], v[0:7], v[8:15], v[16:23]",
            *["v_nop"] * 8,
            "v_mov_b32 v30, v16",
            "ds_load_b32 v1, v2",
        ],
        sled=rng.randrange(32),
    )
    expect(rewrite(suite, code, []).image == code.read_bytes(), True, "the output is the input")


def check_refusal(suite: Suite, rng: random.Random) -> None:
    too_far = rng.randrange(128, 256)
    code = build(suite, ["ds_load_addtid_b32 v9", f"ds_load_2addr_stride64_b64 v[4:7], v1 offset1:{too_far}"])
    output = suite.folder() / "out.co"
    done = suite.call("rewrite", code, "-o", output, "--json")
    expect(
        (done.returncode, bool(json.loads(done.stdout)["errors"]), output.exists()),
        (1, True, False),
        "exit status, an error, an output file",
    )


def body(suite: Suite) -> None:
    if not suite.targets(["gfx1250"]):
        return
    for label, shape in SHAPES.items():
        if suite.wants(name := f"addtid {label}"):
            check_shape(suite, name, shape)
    rng = random.Random(suite.seed)
    for pass_name, variant, lines, wanted in list(patches(rng)):
        sled = rng.choice([0, 16, 200])
        if suite.wants(name := f"{pass_name} {variant}".strip()):
            with suite.case("other passes", name):
                check_patch(suite, pass_name, lines, wanted, sled)
    for group, name, check in (
        ("other passes", "wmma-scale-src2", check_scale_src2),
        ("command", "choice of passes", check_selection),
        ("command", "nothing to do", check_nothing_to_do),
        ("command", "refusal", check_refusal),
    ):
        if suite.wants(name):
            with suite.case(group, name):
                check(suite, random.Random(f"{suite.seed} {name}"))


if __name__ == "__main__":
    main(body, __doc__)
