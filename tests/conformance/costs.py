#!/usr/bin/env python3
"""Counted costs: occupancy, LDS bank conflicts, cache lines, divergence, issue cycles and FLOPs (docs/profile.md).

`run --profile --json` adds `profile`:
  occupancy         {waves_per_simd, max_waves_per_simd, limited_by}, for the launch's workgroup size and LDS; null without
                    a kernel descriptor. `limited_by` holds those of vgprs, sgprs, lds and workgroups that alone allow no
                    more, and is empty at the maximum. The compiler's padding of registers is blamed only if nothing else is.
  cache_line_bytes  the line of the cache that is nearest to the vector lanes
  instructions      those that ran, in the order of `pc`. Each has `pc`, `line`, and these sums over all waves:
    runs                  every instruction
    active_lanes          vector instructions
    lds_cycles            LDS accesses: cycles of the banks, as SQ_LDS_IDX_ACTIVE counts them
    lds_conflict_cycles   those beyond the conflict-free count, as SQ_LDS_BANK_CONFLICT does
    cache_lines, bytes    vector accesses to global memory: each run's distinct lines, and each lane's bytes. Lanes that
                          are inactive or fail a buffer's range check add nothing. LDS and scalar accesses have neither.
    issue_cycles          vector ALU and matrix instructions: cycles for which they hold their unit
    flops                 floating-point arithmetic: of active lanes, or of the whole matrix
  totals            the same eight sums, over the instructions that have them; null where none has
  unknown           the keys that apply to some instruction that ran, but that no source gives: their totals fall short
  inferred          the keys for which some figure rests on a rule that is inferred or disputed
A figure that does not apply, or that no source gives, is null. Under such a rule it may be inferred or unknown.

`list --json` gives each kernel `vgprs`, `agprs`, `sgprs`, `lds_bytes` and `scratch_bytes` as its metadata has them (`agprs`
is null on a target without any), and `occupancy` for its required or else its largest workgroup.
"""

from __future__ import annotations

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from buffers import lanes, pack, words
from harness import Suite, expect, generation, llvm, main, number

SUMS = ("runs", "active_lanes", "lds_cycles", "lds_conflict_cycles", "cache_lines", "bytes", "issue_cycles", "flops")
BASE = 0x10000000  # of the one buffer, which has 64 KiB
Json = dict[str, Any]
Addresses = dict[int, int]  # active lane -> byte address


def expect_all(actual: Json, **wanted: object) -> None:
    for key, value in wanted.items():
        expect(actual[key], value, key)


def profile(suite: Suite, code: Path, launch: Json, *flags: object) -> Json:
    """Runs with --profile, and checks what holds of every profile."""
    run = suite.run(code, launch, "--profile", *flags)
    run.expect_status("completed")
    result: Json = run.report["profile"]
    pcs = [number(row["pc"]) for row in result["instructions"]]
    expect(pcs, sorted(set(pcs)), "pcs")
    for key in SUMS:
        known = [row[key] for row in result["instructions"] if row[key] is not None]
        expect(result["totals"][key], sum(known) if known else None, f"total {key}")
    expect(result["totals"]["runs"], run.report["instructions"], "total runs against the report's instructions")
    return result


def program(suite: Suite, target: str, lines: list[str], registers: Json, wave: int = 0, items: int = 0) -> Json:
    wave = wave or lanes(target)
    launch = {
        "grid": [items or wave],
        "workgroup": [wave],
        "registers": registers,
        "buffers": [{"name": "x", "type": "u8", "count": 65536, "address": hex(BASE)}],
    }
    return profile(
        suite, suite.write("k.s", "\n".join([*lines, "s_endpgm", ""])), launch, "--target", target, "--wave", wave
    )


def access(suite: Suite, target: str, instruction: str, addresses: Addresses, **registers: object) -> Json:
    """One instruction, whose address is v2 or v[2:3]. Inactive lanes point at lines of their own, all in one bank."""
    base = BASE if instruction.startswith(("flat", "global")) else 0
    return program(
        suite,
        target,
        [instruction],
        registers
        | {
            "exec": hex(sum(1 << lane for lane in addresses)),
            "v3": 0,
            "v2": [base + addresses.get(lane, 49152 + 256 * lane) for lane in range(lanes(target))],
        },
    )


# Occupancy. gfx803 is left out: its chips differ in their wave slots.


@dataclass(frozen=True)
class Unit:
    """A CU, or in WGP mode a WGP."""

    slots: int
    vgprs: int
    granule: int
    lds: int = 65536
    lds_granule: int = 512
    simds: int = 4
    barriers: int = 16
    wave: int = 64

    def allows(self, vgprs: int, lds: int, items: int) -> dict[str, int]:
        """Waves on the fullest SIMD, by each limit alone."""
        waves = math.ceil(items / self.wave)
        groups = {
            "vgprs": self.vgprs // up(vgprs, self.granule) * self.simds // waves,
            "lds": self.lds // max(up(lds, self.lds_granule), 1),
            "workgroups": min(self.slots * self.simds // waves, self.barriers if waves > 1 else 999),
        }
        return {name: min(math.ceil(count * waves / self.simds), self.slots) for name, count in groups.items()}


def up(value: int, granule: int) -> int:
    return math.ceil(value / granule) * granule


def wgp(vgprs: int, granule: int, wave: int = 32) -> Unit:
    return Unit(16, vgprs, granule, 131072, 1024, barriers=32, wave=wave)


UNITS = {
    **dict.fromkeys(("gfx700", "gfx900", "gfx906", "gfx908"), Unit(10, 256, 4)),
    "gfx90a": Unit(8, 512, 8),
    "gfx942": Unit(8, 512, 8),
    "gfx950": Unit(8, 512, 8, 163840, 1280),
    "gfx1010": Unit(20, 1024, 8, 131072, barriers=32, wave=32),
    **dict.fromkeys(("gfx1030", "gfx1102", "gfx1150"), wgp(1024, 16)),
    **dict.fromkeys(("gfx1100", "gfx1151", "gfx1200"), wgp(1536, 24)),
    "gfx1030 -mwavefrontsize64": wgp(512, 8, 64),
    "gfx1100 -mwavefrontsize64": wgp(768, 12, 64),
    "gfx1100 -mcumode": Unit(16, 1536, 24, 65536, 1024, simds=2, wave=32),
    "gfx1250": Unit(16, 1024, 16, 327680, 2048, wave=32),
}
METADATA = {
    "vgprs": "vgpr_count",
    "agprs": "agpr_count",
    "sgprs": "sgpr_count",
    "lds_bytes": "group_segment_fixed_size",
    "scratch_bytes": "private_segment_fixed_size",
}


def kernel(name: str, items: int, registers: str, lds: int = 0, attribute: str = "") -> str:
    size = f"reqd_work_group_size({items}, 1, 1)" if items else "amdgpu_flat_work_group_size(1, 256)"
    memory = f"local volatile char shared[{lds}]; shared[{lds - 1}] = 1;" if lds else ""
    memory += "volatile int own[8]; own[__builtin_amdgcn_workitem_id_x() % 8] = 1;" * (name == "scratch")
    clobbers = ", ".join(f'"{register}"' for register in registers.split())
    return (
        f'__attribute__(({size}{attribute})) kernel void {name}() {{ {memory} __asm volatile("" ::: {clobbers}); }}\n'
    )


def kernels(target: str, unit: Unit, rng: random.Random, count: int) -> Iterator[str]:
    yield from (
        kernel("open", 0, "v7"),
        kernel("scratch", 256, "v7"),
        kernel("pairs", 2 * unit.wave, "v7"),
        kernel("alone", unit.wave, "v7"),
        kernel("v122", 256, "v121"),
        kernel("all_lds", 256, "v7", 65536),
        kernel("capped", 256, "v7", attribute=", amdgpu_waves_per_eu(1, 6)"),
        kernel("scalars", 256, "v7 s99"),
    )
    for n in range(count):
        registers = f"v{rng.randrange(8, rng.choice((32, 128, 256)))}"
        registers += f" a{rng.randrange(160)}" * (target in ("gfx908", "gfx90a", "gfx942", "gfx950") and n % 2)
        lds = rng.randrange(1, 65536 if unit.lds < 163840 else unit.lds // 2) // rng.choice((1, 4)) * (n % 3 > 0)
        yield kernel(f"random{n}", rng.choice((64, 128, 192, 256, 256, 512)), registers, lds)


def check_occupancy(suite: Suite, build: str, unit: Unit) -> None:
    target, *flags = build.split()
    flags += ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-w"]
    source = "".join(kernels(target, unit, random.Random(f"{suite.seed} {build}"), suite.options.count))
    text = llvm("clang", *flags, "-cl-no-stdinc", "-O1", "-S", "-o", "-", "-x", "cl", "-", stdin=source).stdout
    code = suite.folder() / "kernels.co"
    llvm("clang", *flags, suite.write("kernels.s", text), "-o", code)

    for notes, facts in zip(
        text.split("; Kernel info:")[1:], re.split(r"\n  - ", text.split("amdhsa.kernels:")[1])[1:]
    ):
        said = {key: int(value) for key, value in re.findall(r"; (\w+): (\d+)", notes.split("; WaveLimiter")[0])}
        meta = dict(re.findall(r"\.(\w+): +(\w+)", facts))
        name, items, waves = meta["name"], int(meta["max_flat_workgroup_size"]), said["Occupancy"]
        used = {key: int(meta[field]) if field in meta else None for key, field in METADATA.items()}
        lds = int(meta["group_segment_fixed_size"])
        file, granule = (512, 8) if generation(target) == 7 else (800, 16)
        by_sgprs = file // (up(said["NumSGPRsForWavesPerEU"], granule) + 16) if generation(target) < 10 else unit.slots
        agreed = min(unit.allows(said["NumVGPRsForWavesPerEU"], lds, items).values()) == waves <= by_sgprs
        causes = {
            key for key, most in unit.allows(int(meta["vgpr_count"]), lds, items).items() if most == waves < unit.slots
        }
        if not suite.wants(label := f"{build} occupancy of {name}"):
            continue
        with suite.case("occupancy" if agreed or name == "scalars" else "resources", label):
            entry = {entry["name"]: entry for entry in suite.json("list", code)["entries"]}[name]
            expect_all(entry, **used)
            found = entry["occupancy"]
            expect(found["max_waves_per_simd"], unit.slots, "max_waves_per_simd")
            if name == "scalars" and generation(target) < 10:  # the sources differ by one wave
                expect(found["waves_per_simd"] in (waves - 1, waves), True, f"about {waves} waves in {found}")
                expect(found["limited_by"], ["sgprs"], "limited_by")
            elif agreed:
                expect(found["waves_per_simd"], waves, "waves_per_simd")
                if causes or waves == unit.slots:
                    expect(set(found["limited_by"]), causes, "limited_by")
                else:
                    expect("vgprs" in found["limited_by"], True, f"the padding among {found['limited_by']}")
            if not name.startswith("random"):
                launch = {"entry": name, "grid": [items], "workgroup": [items]}
                expect(profile(suite, code, launch)["occupancy"], found, "the run's occupancy")

    if suite.wants(label := f"{build} occupancy with the launch's size and LDS"):
        with suite.case("occupancy", label):  # three such workgroups would fit, but for the granule
            launch = {"entry": "open", "grid": [128], "workgroup": [128], "lds_bytes": unit.lds // 3}
            expect_all(
                profile(suite, code, launch)["occupancy"],
                limited_by=["lds"],
                waves_per_simd=2 * 128 // unit.wave // unit.simds,
            )


# LDS. A rule is the number of banks, and the group in which each lane is served.

Rule = tuple[int, Callable[[int], int]]


def in_order(size: int, banks: int = 32) -> Rule:
    return banks, lambda lane: lane // size


CROSSED: Rule = 32, lambda lane: lane // 32 * 4 + (0, 1, 2, 3, 1, 0, 3, 2)[lane // 4 % 8]
CROSSED_WIDE: Rule = 64, lambda lane: lane // 32 * 2 + (0, 1, 1, 0, 1, 0, 0, 1)[lane // 4 % 8]
NARROW = {"read_b32": in_order(32), "write_b32": in_order(32), "read_b64": in_order(16)}
RULES = {
    "gfx90a": {"read_b32": in_order(32)},
    "gfx942": NARROW | {"read_b128": CROSSED, "write_b128": in_order(8), "read2_b64": in_order(16)},
    "gfx950": {"read_b64": in_order(32, 64), "read_b96": CROSSED, "read_b128": CROSSED_WIDE, "write_b64": in_order(16)},
    "gfx1100": NARROW | {"read_b128": CROSSED},
    "gfx1200": NARROW | {"read_b128": in_order(8)},
}


def dwords(form: str) -> int:
    return int(form.split("_b")[1]) // 32


def ds(form: str) -> str:
    if form.startswith("read2"):
        return f"ds_{form} v[4:7], v2 offset0:1 offset1:17"
    data = f"v[4:{3 + dwords(form)}]" if dwords(form) > 1 else "v4"
    return f"ds_{form} {data}, v2 offset:48" if form.startswith("read") else f"ds_{form} v2, {data} offset:48"


def bank_cycles(target: str, form: str, addresses: Addresses) -> tuple[int, int]:
    """All cycles, and those of conflicts. An offset only turns the banks around, so both halves of a read2 cost the same."""
    banks, group = RULES[target][form]
    cycles = dict.fromkeys(map(group, range(lanes(target))), 1)
    wanted = {(group(lane), address // 4 + k) for lane, address in addresses.items() for k in range(dwords(form))}
    for (which, _), depth in Counter((which, dword % banks) for which, dword in wanted).items():
        cycles[which] = max(cycles[which], depth)
    passes = 2 if form.startswith("read2") else 1
    return passes * sum(cycles.values()), passes * (sum(cycles.values()) - len(cycles))


def strided(count: int, stride: int, start: int = 0) -> Addresses:
    return {lane: start + lane * stride for lane in range(count)}


def tile(count: int, size: int, pitch: int, swizzle: int = 1) -> Addresses:
    """Sixteen rows read down their columns, as a matrix instruction's operand is."""
    return {lane: lane % 16 * pitch + (lane // 16 ^ lane % 16 % swizzle) * size for lane in range(count)}


def some(addresses: Addresses, rng: random.Random) -> Addresses:
    return dict(rng.sample(sorted(addresses.items()), rng.randrange(2, len(addresses) // 2)))


def lds_patterns(count: int, form: str, rng: random.Random) -> Iterator[tuple[str, Addresses]]:
    size = 16 if dwords(form) == 3 else 4 * dwords(form)
    for stride in (1, 2, 3, 8, 32):
        yield f"stride {stride}", strided(count, stride * size)
    yield "tile", tile(count, size, 256)
    yield "padded tile", tile(count, size, 256 + size)
    yield "swizzled tile", tile(count, size, 256, 16)
    yield "one lane", {rng.randrange(count): 0}
    yield "partial EXEC", some(strided(count, 256), rng)
    for n in range(3):  # no source says what two writes to one address cost
        yield f"random {n}", dict(enumerate(rng.sample(range(0, 8192, size), count)))
    if form.startswith("read"):
        yield "broadcast", strided(count, 0)
        yield "broadcasts from one bank", {lane: 256 * rng.randrange(3) for lane in range(count)}


def published() -> Iterator[tuple[str, str, str, Addresses, int, int]]:
    """Counts that others have published, which no model of ours comes into. docs/profile.md names the sources."""
    for form, groups, conflicts in (
        ("read_b32", 2, (0, 2, 6, 14, 30, 62, 62, 62)),
        ("read_b64", 4, (0, 4, 12, 28, 60, 60, 60)),
        ("read_b128", 8, (0, 8, 24, 56, 56, 56)),
    ):
        for n, extra in enumerate(conflicts):
            stride = 4 * dwords(form) << n
            yield "gfx942", form, f"{stride} bytes apart", strided(64, stride), groups + extra, extra
    for count, extra in ((1, 0), (2, 1), (20, 19), (32, 31), (33, 31), (64, 62)):
        yield "gfx90a", "read_b32", f"{count} lanes on one bank", strided(count, 128), 2 + extra, extra
    for pitch, swizzle, ways in ((64, 1, 2), (128, 1, 4), (128, 8, 1)):
        yield "gfx942", "read_b128", f"{ways}-way tile", tile(64, 16, pitch, swizzle), 8 * ways, 8 * ways - 8
    for target in ("gfx950", "gfx1100", "gfx1200"):
        yield target, "read_b128", "lane 0 alone", {0: 0}, 4, 0


def check_lds(suite: Suite, target: str) -> None:
    cases = [("published", *case[1:]) for case in published() if case[0] == target]
    for form in RULES.get(target, {}):
        for name, addresses in lds_patterns(lanes(target), form, random.Random(f"{suite.seed} {target} {form}")):
            cases.append(("banks", form, name, addresses, *bank_cycles(target, form, addresses)))
    for group, form, name, addresses, cycles, conflicts in cases:
        if suite.wants(label := f"{target} {group} {form} {name}"):
            with suite.case(group, label):
                result = access(suite, target, ds(form), addresses)
                expect_all(
                    result["instructions"][0],
                    lds_cycles=cycles,
                    lds_conflict_cycles=conflicts,
                    active_lanes=len(addresses),
                    cache_lines=None,
                    bytes=None,
                    issue_cycles=None,
                    flops=None,
                )
                expect_all(result, unknown=[], inferred=[])
    unknown = {"gfx942": "ds_add_u32 v2, v4", "gfx1250": "ds_load_b128 v[4:7], v2"}.get(target)
    if unknown and suite.wants(label := f"{target} unknown {unknown}"):
        with suite.case("unknown", label):
            result = access(suite, target, unknown, strided(lanes(target), 0))
            expect_all(result["instructions"][0], lds_cycles=None, lds_conflict_cycles=None, active_lanes=lanes(target))
            expect(sorted(result["unknown"]), ["lds_conflict_cycles", "lds_cycles"], "unknown")
    if target == "gfx950" and suite.wants(label := f"{target} unknown or inferred ds_read_b32"):
        with suite.case("unknown", label):
            result = access(suite, target, ds("read_b32"), strided(64, 128))
            kind = "unknown" if result["totals"]["lds_cycles"] is None else "inferred"
            expect(sorted(result[kind]), ["lds_conflict_cycles", "lds_cycles"], kind)


def check_lines(suite: Suite, target: str) -> None:
    rng, count = random.Random(f"{suite.seed} {target} lines"), lanes(target)
    line = 64 if generation(target) < 10 and target not in ("gfx942", "gfx950") else 128
    space, off = ("flat", "") if generation(target) < 9 else ("global", ", off")
    load, wide = f"{space}_load_dword v4, v[2:3]{off}", f"{space}_load_dwordx4 v[4:7], v[2:3]{off}"
    store = f"{space}_store_dword v[2:3], v4{off}"
    records = 16 * rng.randrange(4, count - 4)
    fields = {
        "base_address": BASE,
        "num_records": records,
        "data_format": 4,
        "format": 20,
        "resource_level": 1,
        "oob_select": 0 if target == "gfx1250" else 3,
    }
    descriptor = dict(zip(("s8", "s9", "s10", "s11"), words(pack(target, fields)))) | {"s12": 0}
    cases = [
        *((f"stride {stride}", load, 4, strided(count, stride)) for stride in (0, 4, 8, 64, 132)),
        ("misaligned", load, 4, strided(count, 4, 4)),
        ("x4", wide, 16, strided(count, 16)),
        ("x4 across lines", wide, 16, strided(count, 256, 120)),
        ("store", store, 4, strided(count, 36)),
        ("bytes", f"{space}_load_ubyte v4, v[2:3]{off}", 1, strided(count, 1, 100)),
        ("partial EXEC", store, 4, some(strided(count, 48), rng)),
        ("random", load, 4, {lane: 4 * rng.randrange(2048) for lane in range(count)}),
        ("range check", "buffer_load_dword v4, v2, s[8:11], s12 offen", 4, strided(count, 16)),
    ]
    for name, instruction, size, addresses in cases:
        if suite.wants(label := f"{target} lines {name}"):
            with suite.case("lines", label):
                kept = [address for address in addresses.values() if name != "range check" or address < records]
                result = access(suite, target, instruction, addresses, **descriptor)
                expect_all(result, cache_line_bytes=line, unknown=[], inferred=[])
                expect_all(
                    result["instructions"][0],
                    bytes=size * len(kept),
                    active_lanes=len(addresses),
                    lds_cycles=None,
                    cache_lines=len({(address + k) // line for address in kept for k in range(size)}),
                )


def check_divergence(suite: Suite, target: str) -> None:
    """Each lane loops its own number of times, in two whole waves and part of a third. Line 8 never runs."""
    rng, count = random.Random(f"{suite.seed} {target} divergence"), lanes(target)
    trips, rest = [rng.choice((1, 1, 2, 3)) for _ in range(count - 1)] + [5], rng.randrange(1, count)
    mask = "s_and_b64 exec, exec, vcc" if count == 64 else "s_and_b32 exec_lo, exec_lo, vcc_lo"
    lines = [
        "s_load_dword s10, s[8:9], 0",
        "again:",
        "v_add_f32 v1, -1.0, v1",
        f"v_cmp_lt_f32 {'vcc' if count == 64 else 'vcc_lo'}, 0, v1",
        mask,
        "s_cbranch_execnz again",
        "s_cbranch_execz done",
        "v_mov_b32 v2, 0",
        "done:",
    ]
    if suite.wants(label := f"{target} divergence"):
        with suite.case("divergence", label):
            result = program(
                suite,
                target,
                lines,
                {"v1": [float(n) for n in trips], "s[8:9]": {"buffer": "x"}},
                items=2 * count + rest,
            )
            rows = {row["line"]: row for row in result["instructions"]}
            runs, active = 2 * max(trips) + max(trips[:rest]), 2 * sum(trips) + sum(trips[:rest])
            expect(list(rows), [1, 3, 4, 5, 6, 7, 10], "lines")
            expect_all(rows[1], runs=3, **dict.fromkeys(SUMS[1:]))
            expect_all(rows[3], runs=runs, active_lanes=active, flops=active)
            expect_all(rows[4], runs=runs, active_lanes=active, flops=None)
            expect_all(rows[5], runs=runs, **dict.fromkeys(SUMS[1:]))
            expect(result["occupancy"], None, "occupancy without a descriptor")
            if target != "gfx1250":
                expect(rows[3]["issue_cycles"], runs * count // (16 if count == 64 else 32), "issue_cycles")


# Issue cycles and FLOPs: instruction, FLOPs of a whole wave or a lane, and cycles by target. 0 cycles are not settled.

GCN, CDNA2 = ("gfx700", "gfx803", "gfx900", "gfx906", "gfx908"), ("gfx90a", "gfx942", "gfx950")  # CDNA2 and later
RDNA3, RDNA4 = ("gfx1100", "gfx1150"), ("gfx1200",)
RDNA = ("gfx1010", "gfx1030", *RDNA3, *RDNA4)
Costs = list[tuple[str, int | None, dict[tuple[str, ...], int]]]
VECTOR: Costs = [
    ("v_mul_f32 v4, v2, v3", 1, {GCN + CDNA2: 4, RDNA: 1, ("gfx1250",): 0}),
    ("v_xor_b32 v4, v2, v3", None, {GCN + CDNA2: 4, RDNA: 1}),
    ("v_fma_f32 v4, v2, v3, v4", 2, {GCN[2:] + CDNA2: 4, RDNA: 1, (*GCN[:2], "gfx1250"): 0}),
    ("v_pk_fma_f16 v4, v2, v3, v4", 4, {GCN[2:] + CDNA2: 4, RDNA: 1}),
    ("v_pk_fma_f32 v[4:5], v[2:3], v[6:7], v[4:5]", 4, {CDNA2: 4}),
    ("v_exp_f32 v4, v2", 1, {GCN + CDNA2[:2]: 16, RDNA: 4, ("gfx950",): 0}),
    ("v_mul_lo_u32 v4, v2, v3", None, {GCN: 16, RDNA: 4}),
    ("v_fma_f64 v[4:5], v[2:3], v[6:7], v[4:5]", 2, {("gfx908",): 8, CDNA2: 4, ("gfx1030",): 16, RDNA3: 0}),
    ("v_dual_fmac_f32 v4, v0, v1 :: v_dual_mul_f32 v5, v2, v3", 3, {RDNA3 + RDNA4: 1}),
]
MATRIX: Costs = [
    ("v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]", 512, {("gfx908", "gfx90a"): 8}),
    ("v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]", 16384, {("gfx908", "gfx90a"): 64}),
    ("v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]", 16384, {CDNA2[1:]: 32}),
    ("v_mfma_f32_16x16x4_4b_f16 a[0:15], v[0:1], v[2:3], a[0:15]", 8192, {CDNA2[1:]: 32}),
    ("v_mfma_f32_16x16x32_fp8_fp8 a[0:3], v[0:1], v[2:3], a[0:3]", 16384, {CDNA2[1:]: 16}),
    ("v_mfma_i32_16x16x32_i8 a[0:3], v[0:1], v[2:3], a[0:3]", None, {CDNA2[1:]: 16}),
    ("v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[4:7], v8", 16384, {CDNA2[1:]: 16}),
    ("v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[0:7]", 2048, {CDNA2[:2]: 32, ("gfx950",): 64}),
    ("v_mfma_f32_32x32x16_bf16 a[0:15], v[0:3], v[4:7], a[0:15]", 32768, {("gfx950",): 32}),
    ("v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[8:11], a[0:3] blgp:4", 65536, {("gfx950",): 32}),
    ("v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[8:11], a[0:3] cbsz:4 blgp:4", 65536, {("gfx950",): 16}),
    ("v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]", 8192, {("gfx1100",): 32}),
    ("v_wmma_i32_16x16x16_iu4 v[16:23], v[0:1], v[8:9], v[16:23]", None, {("gfx1100",): 16}),
    ("v_wmma_f32_16x16x16_f16 v[16:23], v[0:3], v[8:11], v[16:23]", 8192, {RDNA4: 16}),
    ("v_wmma_f32_16x16x16_fp8_fp8 v[16:23], v[0:1], v[8:9], v[16:23]", 8192, {RDNA4: 8}),
    ("v_swmmac_f32_16x16x32_f16 v[16:23], v[0:3], v[8:15], v4", 16384, {RDNA4: 16}),
    ("v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]", 16384, {("gfx1250",): 0}),
]


def check_issue(suite: Suite, target: str) -> None:
    """Two waves. A vector instruction has some lanes of each half turned off, which saves FLOPs and no cycles."""
    rng = random.Random(f"{suite.seed} {target} issue")
    cases = [
        (group, text, flops, cycles, lanes(target))
        for group, table in (("issue", VECTOR), ("matrix", MATRIX))
        for text, flops, costs in table
        for targets, cycles in costs.items()
        if target in targets
    ]
    cases += [("issue", VECTOR[0][0], 1, 2, 64)] * (generation(target) == 10)
    for group, text, flops, cycles, wave in cases:
        mask = (rng.getrandbits(64) | 1 << 32 | 1 if group == "issue" else -1) & (1 << wave) - 1
        if suite.wants(label := f"{target} {group} wave{wave} {text}"):
            with suite.case(group, label):
                row = program(suite, target, [text], {"exec": hex(mask)}, wave, 2 * wave)["instructions"][0]
                expect_all(row, runs=2, flops=flops and 2 * flops * (mask.bit_count() if group == "issue" else 1))
                if cycles:
                    expect(row["issue_cycles"], 2 * cycles, "issue_cycles")


def body(suite: Suite) -> None:
    for build, unit in UNITS.items():
        if suite.targets([build.split()[0]]):
            check_occupancy(suite, build, unit)
    for target in suite.targets():
        for check in (check_lds, check_lines, check_divergence, check_issue):
            check(suite, target)


if __name__ == "__main__":
    main(body, __doc__, count=12)
