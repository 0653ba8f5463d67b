#!/usr/bin/env python3
"""Buffer descriptors: decoding them, and loads and stores at the edge of num_records.

Where the sources disagree about a generation, no lane is aimed at the disputed bytes.
"""

from __future__ import annotations

import random
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from harness import Run, Suite, expect, generation, main, number

Layout = dict[str, tuple[int, int]]  # field -> (lowest bit, width)

SHARED: Layout = {
    "base_address": (0, 48),
    "stride": (48, 14),
    "num_records": (64, 32),
    "dst_sel_x": (96, 3),
    "dst_sel_y": (99, 3),
    "dst_sel_z": (102, 3),
    "dst_sel_w": (105, 3),
    "index_stride": (117, 2),
    "add_tid_enable": (119, 1),
    "type": (126, 2),
}
GCN: Layout = SHARED | {
    "cache_swizzle": (62, 1),
    "swizzle_enable": (63, 1),
    "num_format": (108, 3),
    "data_format": (111, 4),
}
GFX7: Layout = GCN | {
    "element_size": (115, 2),
    "atc": (120, 1),
    "hash_enable": (121, 1),
    "heap": (122, 1),
    "mtype": (123, 3),
}
GFX9: Layout = GCN | {"user_vm_enable": (115, 1), "user_vm_mode": (116, 1), "nv": (123, 1)}
GFX10: Layout = SHARED | {
    "cache_swizzle": (62, 1),
    "swizzle_enable": (63, 1),
    "format": (108, 7),
    "resource_level": (120, 1),
    "oob_select": (124, 2),
}
GFX11: Layout = SHARED | {"swizzle_enable": (62, 2), "format": (108, 6), "oob_select": (124, 2)}
GFX12: Layout = GFX11 | {
    "write_compress_enable": (120, 1),
    "compression_en": (121, 1),
    "compression_access_mode": (122, 2),
}
GFX1250: Layout = {
    "base_address": (0, 57),
    "num_records": (57, 45),
    "stride": (108, 14),
    "stride_scale": (122, 2),
    "swizzle_enable": (124, 1),
    "oob_select": (125, 1),
    "type": (126, 2),
}

SOFFSET_COUNTS = ("gfx950", "gfx1100", "gfx1150", "gfx1200", "gfx1250")
SIZE = 16384  # Far more than any num_records here: an access that is wrongly let through finds real data.


def layout(target: str) -> Layout:
    if target == "gfx1250":
        return GFX1250
    return {7: GFX7, 8: GFX7, 9: GFX9, 10: GFX10, 11: GFX11, 12: GFX12}[generation(target)]


def lanes(target: str) -> int:
    return 64 if generation(target) < 10 else 32


def words(bits: int) -> list[str]:
    return [hex(bits >> shift & 0xFFFFFFFF) for shift in (0, 32, 64, 96)]


def pack(target: str, fields: dict[str, int]) -> int:
    """Fields that the target lacks are left out."""
    return sum(fields.get(name, 0) << low for name, (low, _) in layout(target).items())


def rocroller_default(target: str, base: int) -> int:
    """The descriptor that AMD's kernel generator rocRoller starts from."""
    if target == "gfx1250":
        return base | 2147483548 << 57
    return base | 2147483548 << 64 | (0x10005000 if generation(target) >= 10 else 0x00020000) << 96


def check_decoding(suite: Suite, target: str) -> None:
    rng = random.Random(f"{suite.seed} {target}")
    cases = {f"random {n}": rng.getrandbits(128) for n in range(suite.options.count)}
    cases["rocRoller default"] = rocroller_default(target, rng.getrandbits(47))
    for name, bits in cases.items():
        if suite.wants(name):
            with suite.case("descriptor", f"{target} {name} {' '.join(words(bits))}"):
                fields = suite.json("descriptor", "--target", target, *words(bits))["fields"]
                for key, (low, width) in layout(target).items():
                    expect(number(fields[key]), bits >> low & (1 << width) - 1, key)


@dataclass
class Access:
    """One vector access. The lists go by lane, from well inside the buffer to well outside it."""

    name: str
    fields: dict[str, int]
    offsets: list[int]  # the instruction's offset plus the VGPR's
    kept: list[int]  # how many of the lane's bytes pass the range check
    size: int = 4
    soffset: int = 0
    indices: list[int] = field(default_factory=list)

    def address(self, n: int, lane: int) -> int:
        if self.fields.get("swizzle_enable"):
            return self.soffset + self.offsets[n] * len(self.offsets) + 4 * lane
        stride = self.fields.get("stride", 0)
        return self.soffset + self.offsets[n] + (self.indices[n] * stride if self.indices else 0)


def accesses(target: str, rng: random.Random) -> Iterator[Access]:
    gen, count, wide = generation(target), lanes(target), target == "gfx1250"
    steps = range(-count // 2, count // 2)
    end, soffset = 16 * rng.randrange(64, 128), 4 * rng.randrange(4, 32)

    def raw(name: str, offsets: list[int], size: int = 4, limit: int = end, soffset: int = 0) -> Access:
        kept = [max(0, min(size, limit - soffset - offset)) for offset in offsets]
        return Access(name, {"num_records": limit, "oob_select": 0 if wide else 3}, offsets, kept, size, soffset)

    edge = [end + 4 * k for k in steps]
    yield raw("raw, inside", [offset - 2 * count for offset in edge])
    yield raw("raw, edge", edge)
    yield raw("raw, empty", edge, limit=0)
    yield raw("raw, 2 GiB out", [offset + (0x80000000 if offset >= end else 0) for offset in edge])
    yield raw("raw, bytes", [end + k for k in steps], size=1, limit=end + rng.randrange(1, 4))
    yield raw("raw, x4", [end + 16 * k for k in steps], size=16)
    if gen >= 9 and not wide:
        yield raw("raw, x4 across the edge", [end + 16 * k - 4 * (1 + end // 16 % 3) for k in steps], size=16)
    shifted = [offset - soffset if offset < end or target in SOFFSET_COUNTS else offset for offset in edge]
    yield raw("raw, soffset", shifted, soffset=soffset)

    records, stride = rng.randrange(40, 80), 4 * rng.randrange(8, 20)
    fields = {"stride": stride, "num_records": records * stride if gen == 8 or wide else records}
    indices = [records + k for k in steps]
    yield Access(
        "structured, last record",
        fields | {"oob_select": 0 if wide else 1},
        [4 * rng.randrange(3, stride // 4) for _ in steps],
        [4 * (k < 0) for k in steps],
        indices=indices,
    )
    if gen >= 10 and target != "gfx1010":
        offsets = [stride + 4 * max(-4, min(k, 0)) for k in steps]
        yield Access(
            "structured, end of a record",
            fields | {"oob_select": 1 if wide else 0},
            offsets,
            [4 * (k < 0) for k in steps],
            indices=list(range(count)),
        )
    if gen >= 10 and not wide:
        for mode in (1, 2):
            yield Access(
                f"oob_select {mode} ignores offsets", {"num_records": end, "oob_select": mode}, edge, [4] * count
            )
    if not wide:  # the descriptor that LLVM builds for private memory
        private = {
            "num_records": 0xFFFFFFFF,
            "swizzle_enable": 1,
            "add_tid_enable": 1,
            "element_size": 1,
            "index_stride": 3 if count == 64 else 2,
            "oob_select": 3,
            "data_format": 4 if gen == 7 else 0,
        }
        yield Access(
            "swizzled, add_tid", private, [4 * rng.randrange(3, 30) for _ in steps], [4] * count, soffset=soffset
        )


def run(
    suite: Suite,
    target: str,
    rng: random.Random,
    instruction: str,
    fields: dict[str, int],
    registers: dict[str, object],
    memory: bytes,
    dropped: bool,
) -> Run:
    """Runs one instruction, whose descriptor is s[8:11], and checks the finding."""
    padding = rng.randrange(8)
    wait = "s_waitcnt 0" if generation(target) < 12 else "s_wait_loadcnt 0\ns_wait_kmcnt 0"
    source = suite.write("kernel.s", "s_nop 0\n" * padding + f"{instruction}\n{wait}\ns_endpgm\n")
    top = 55 if target == "gfx1250" else 45 if generation(target) >= 9 else 38
    base = 1 << top | rng.getrandbits(top - 8) << 8
    bound = {"base_address": base, "data_format": 4, "format": 20, "resource_level": 1}
    descriptor = dict(zip(("s8", "s9", "s10", "s11"), words(pack(target, bound | fields))))
    launch = {
        "grid": [lanes(target), 1, 1],
        "workgroup": [lanes(target), 1, 1],
        "registers": registers | descriptor,
        "buffers": [{"name": "data", "type": "u8", "file": "data.bin", "address": hex(base)}],
    }
    result = suite.run(source, launch, "--target", target, "--registers", "--check", files={"data.bin": memory})
    result.expect_status("completed")
    entry = number(result.report["entry_address"])
    found = {number(item["pc"]) - entry for item in result.report["findings"] if item["kind"] == "out_of_range"}
    expect(found, {4 * padding} if dropped else set(), "offsets of the out_of_range findings")
    return result


def check_vector(suite: Suite, target: str, rng: random.Random, access: Access, verb: str) -> None:
    count, memory = lanes(target), bytearray(rng.randbytes(SIZE))
    order = rng.sample(range(count), count)  # lane -> place in the lists
    active = [lane for lane in range(count) if 0 < order[lane] < count - 1]
    data, immediate = 2 * rng.randrange(2, 40), 4 * rng.randrange(4)
    values = [bytearray(rng.randbytes(16)) for _ in range(count)]
    registers: dict[str, object] = {
        "exec": hex(sum(1 << lane for lane in active)),
        "s12": access.soffset,
        "v2": [access.indices[n] if access.indices else 0 for n in order],
        "v3": [access.offsets[n] - immediate for n in order],
        **{f"v{data + k}": [struct.unpack("<4I", value)[k] for value in values] for k in range(4)},
    }
    old, new = {1: ("ubyte", "u8") if verb == "load" else ("byte", "b8"), 4: ("dword", "b32"), 16: ("dwordx4", "b128")}[
        access.size
    ]
    operand = f"v[{data}:{data + 3}]" if access.size == 16 else f"v{data}"
    address = "v[2:3], s[8:11], s12 idxen" if access.indices else "v3, s[8:11], s12"
    suffix = old if generation(target) < 11 else new
    instruction = f"buffer_{verb}_{suffix} {operand}, {address} offen offset:{immediate}"
    dropped = any(access.kept[order[lane]] < access.size for lane in active)
    result = run(suite, target, rng, instruction, access.fields, registers, bytes(memory), dropped)

    for lane in active:
        start, kept, width = access.address(order[lane], lane), access.kept[order[lane]], max(access.size, 4)
        if verb == "load":
            values[lane][:width] = memory[start : start + kept].ljust(width, b"\0")
        else:
            memory[start : start + kept] = values[lane][:kept]
    for k in range(max(access.size // 4, 1)):
        for lane, value in enumerate(values):
            expect(result.register(f"v{data + k}")[lane], struct.unpack("<4I", value)[k], f"dword {k} of lane {lane}")
    expect([at for at in range(SIZE) if result.buffers["data"][at] != memory[at]], [], "offsets of the wrong bytes")


def check_scalar(suite: Suite, target: str, rng: random.Random, kept: int, stride: int) -> None:
    memory, records = rng.randbytes(SIZE), 4 * rng.randrange(8, 64)
    start, data = records * max(stride, 1) - 4 * kept, 4 * rng.randrange(4, 16)
    name = "dwordx4" if generation(target) < 11 else "b128"
    registers: dict[str, object] = {"s12": start, **{f"s{data + k}": rng.getrandbits(32) for k in range(4)}}
    result = run(
        suite,
        target,
        rng,
        f"s_buffer_load_{name} s[{data}:{data + 3}], s[8:11], s12",
        {"num_records": records, "stride": stride},
        registers,
        memory,
        kept < 4,
    )
    wanted = struct.unpack("<4I", memory[start : start + 4 * kept].ljust(16, b"\0"))
    expect(tuple(result.register(f"s{data + k}") for k in range(4)), wanted, "the loaded dwords")


def body(suite: Suite) -> None:
    for target in suite.targets():
        check_decoding(suite, target)
        for access in accesses(target, random.Random(f"{suite.seed} {target}")):
            for verb in ("load", "store"):
                if suite.wants(name := f"{target} {verb} {access.name}"):
                    with suite.case(verb, name):
                        check_vector(suite, target, random.Random(f"{suite.seed} {name}"), access, verb)
        for kept, stride in [(4, 0), (1, 0), (0, 0), (3, 16)] if generation(target) >= 9 else [(4, 0)]:
            if suite.wants(name := f"{target} scalar, {kept} dwords inside, stride {stride}"):
                with suite.case("scalar", name):
                    check_scalar(suite, target, random.Random(f"{suite.seed} {name}"), kept, stride)


if __name__ == "__main__":
    main(body, __doc__, count=8)
