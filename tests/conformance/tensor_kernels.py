"""Builds and runs the kernels of tensors.py."""

from __future__ import annotations

import random
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import Any

from harness import Run, Suite, expect, llvm
from tensor_model import (
    BARRIER,
    BASE,
    WINDOW,
    Fields,
    Shape,
    arrive,
    moves,
    pack,
)


def program(lines: list[str], lds: int = 0, cluster: Shape | None = None) -> str:
    source = "\n".join(
        [
            '.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"',
            ".text",
            ".globl k",
            ".p2align 8",
            ".type k,@function",
            "k:",
            *lines,
            "s_endpgm",
            ".size k, .-k",
            ".rodata",
            ".p2align 6",
            ".amdhsa_kernel k",
            f".amdhsa_group_segment_fixed_size {lds}",
            ".amdhsa_next_free_vgpr 16",
            ".amdhsa_next_free_sgpr 32",
            ".end_amdhsa_kernel",
            ".amdgpu_metadata",
            "amdhsa.version: [1, 2]",
            "amdhsa.kernels:",
            "  - .name: k",
            "    .symbol: k.kd",
            "    .kernarg_segment_size: 0",
            "    .kernarg_segment_align: 8",
            f"    .group_segment_fixed_size: {lds}",
            "    .private_segment_fixed_size: 0",
            "    .wavefront_size: 32",
            "    .sgpr_count: 32",
            "    .vgpr_count: 16",
            "    .max_flat_workgroup_size: 64",
            *([f"    .cluster_dims: {list(cluster)}"] if cluster else []),
            ".end_amdgpu_metadata",
            "",
        ]
    )
    llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1250", stdin=source)
    return source


def meet(label: str, clustered: bool = True) -> list[str]:
    """All waves of the workgroup, and then of the cluster, for which wave 0 signals."""
    wider = [
        "s_bfe_u32 s0, ttmp8, 0x50019",
        f"s_cbranch_scc1 .L{label}",
        "s_barrier_signal -3",
        f".L{label}:",
        "s_barrier_wait -3",
    ]
    return ["s_barrier_signal -1", "s_barrier_wait -1", *wider * clustered]


@dataclass
class Kernel:
    """Runs a body between filling a window of LDS and writing it out. `lds` and `memory` are the model's copies.

    The body finds its workgroup's rank in s2, its slot in s3, BASE in s[4:5] and its row of `scalars` in s[8:31]. v1 is
    16 times the work-item id, and v3 that far into the window.
    """

    rng: random.Random
    cluster: Shape | None = None  # There are two clusters, or else one workgroup.
    waves: int = 1
    memory: dict[int, bytearray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.members = prod(self.cluster or [1])
        self.slots = range(2 * self.members if self.cluster else 1)
        self.origin = 16 * self.rng.randrange(19000)
        self.lds = [bytearray(self.rng.randbytes(WINDOW)) for _ in self.slots]
        self.scalars = [[self.rng.getrandbits(32) for _ in range(24)] for _ in self.slots]

    def describe(self, fields: Fields, slot: int = 0, words: int = 12) -> Fields:
        """Makes `fields`, whose LDS addresses count from the window, the slot's descriptor."""
        fields = (
            {"count": 1, "type": 2, "global_addr": BASE}
            | fields
            | {
                "lds_addr": self.origin + fields.get("lds_addr", 0),
                "atomic_barrier_address": self.origin + BARRIER >> 3,
            }
        )
        self.scalars[slot][:words] = pack(fields)[:words]
        return fields

    def map(self, addresses: list[int]) -> None:
        """Gives each run of nearby addresses a buffer that ends with it, so that an overrun faults."""
        ordered = sorted(addresses)
        gaps = [n for n in range(1, len(ordered)) if ordered[n] - ordered[n - 1] > 4096]
        for first, last in zip([0, *gaps], [*gaps, len(ordered)]):
            start = ordered[first] - 16
            self.memory[start] = bytearray(self.rng.randbytes(ordered[last - 1] + 1 - start))

    def copy(self, fields: Fields, store: bool = False, slot: int = 0) -> None:
        lds = self.lds[slot]
        for at, address in moves(fields, store):
            if address is not None:
                start = max(start for start in self.memory if start <= address)
                if store:
                    self.memory[start][address - start] = lds[at - self.origin]
                else:
                    lds[at - self.origin] = self.memory[start][address - start]
            elif not store:
                lds[at - self.origin] = 0
        if fields["count"] and fields.get("atomic_barrier_enable"):
            arrive(lds, BARRIER)

    def buffers(self) -> dict[str, bytes]:
        return {"lds": b"".join(self.lds), **{f"at{start:x}": bytes(data) for start, data in self.memory.items()}}

    def launch(self) -> dict[str, Any]:
        x, y, z = self.cluster or (1, 1, 1)
        buffers = [
            {"name": name, "type": "u8", "values": list(data)} | ({"address": f"0x{name[2:]}"} if name != "lds" else {})
            for name, data in self.buffers().items()
        ]
        return {
            "grid": [32 * self.waves * x * len(self.slots) // self.members, y, z],
            "workgroup": [32 * self.waves],
            "buffers": [*buffers, {"name": "scalars", "values": [word for row in self.scalars for word in row]}],
            "registers": {"s[4:5]": hex(BASE), "s[6:7]": {"buffer": "lds"}, "s[30:31]": {"buffer": "scalars"}},
            "max_instructions": 10_000_000,
        } | ({"cluster": self.cluster} if self.cluster else {})

    def source(self, suite: Suite, body: list[str]) -> Path:
        offsets = range(0, WINDOW, 512 * self.waves)
        lines = [
            "s_getreg_b32 s2, hwreg(HW_REG_IB_STS2, 21, 4)" if self.cluster else "s_mov_b32 s2, 0",
            f"s_mul_i32 s3, ttmp9, {self.members}",
            "s_add_co_u32 s3, s3, s2",
            "s_mul_i32 s0, s3, 96",
            "s_add_co_u32 s0, s30, s0",
            "s_mov_b32 s1, s31",
            "s_load_b512 s[8:23], s[0:1], 0",
            "s_load_b256 s[24:31], s[0:1], 64",
            "s_wait_kmcnt 0",
            f"s_mul_i32 s0, s3, {WINDOW}",
            "v_lshlrev_b32 v1, 4, v0",
            "v_add_nc_u32 v2, s0, v1",
            f"v_add_nc_u32 v3, {self.origin}, v1",
            *(
                line
                for at in offsets
                for line in (
                    f"global_load_b128 v[4:7], v2, s[6:7] offset:{at}",
                    "s_wait_loadcnt 0",
                    f"ds_store_b128 v3, v[4:7] offset:{at}",
                    "s_wait_dscnt 0",
                )
            ),
            *meet("filled", bool(self.cluster)),
            *body,
            "s_mov_b32 exec_lo, -1",
            *meet("done", bool(self.cluster)),
            *(
                line
                for at in offsets
                for line in (
                    f"ds_load_b128 v[4:7], v3 offset:{at}",
                    "s_wait_dscnt 0",
                    f"global_store_b128 v2, v[4:7], s[6:7] offset:{at}",
                )
            ),
        ]
        return suite.write("kernel.s", program(lines, self.origin + WINDOW))

    def judge(self, suite: Suite, code: Path, launch: dict[str, Any]) -> None:
        run = suite.run(code, launch, "--check")
        run.expect_status("completed")
        for name, wanted in self.buffers().items():
            wrong = [at for at, byte in enumerate(wanted) if run.buffers[name][at] != byte]
            expect(wrong, [], f"offsets of the wrong bytes in {name}")
        expect(findings(run), [], "findings")


def findings(run: Run) -> list[tuple[str, int]]:
    return sorted({(finding["kind"], finding["line"]) for finding in run.report["findings"]})
