#!/usr/bin/env python3
"""Traps and exceptions, as docs/traps.md describes them.

builtin  the default handler on every target, for each cause
none     no handler on every target, for each cause
entry    the state that a handler of the user's own starts in
waves    several waves: their ttmp registers at launch
"""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from harness import Run, Suite, expect, generation, llvm, main, number

WILD = 0x40000000 << 32  # outside every address space; its high half is the inline constant 2.0


@dataclass(frozen=True)
class Cause:
    name: str
    event: str
    trap_id: int = 0
    debugger: bool = False
    address: int = 0
    code: int = 0x800  # the runtime's exception code, in place for m0
    flags: tuple[int, int] = (0, 0)  # TRAPSTS, and gfx12's EXCP_FLAG_PRIV


TRAP2 = Cause("trap2", "trap", 2, code=0x400)
TRAP3 = Cause("trap3", "trap", 3)
CAUSES = (
    Cause("trap1", "trap", 1),
    TRAP2,
    TRAP3,
    Cause("trap3_debugger", "trap", 3, debugger=True),
    Cause("trap7", "trap", 7),
    Cause("null_store", "memory_violation", code=0x4000, flags=(1 << 28 | 1 << 8, 1 << 12 | 1 << 4)),
    Cause("wild_store", "memory_violation", address=WILD, code=0x8000, flags=(1 << 8, 1 << 4)),
    Cause("illegal", "illegal_instruction", code=0x2000, flags=(1 << 11, 1 << 6)),
)


@dataclass
class Outcome:
    """What a run must show. `fields` holds (register, high bit, low bit, value)."""

    state: str
    pc: int | None = None
    events: list[tuple[str, int]] = field(default_factory=list)  # those after the cause
    fields: list[tuple[str, int, int, int]] = field(default_factory=list)
    clobbered: tuple[str, ...] = ()


class Kernels:
    """One code object with a kernel for each cause, built by LLVM. s[0:1] is the queue pointer; s9 = 1 if it goes on."""

    def __init__(self, suite: Suite, target: str) -> None:
        self.suite, self.target, self.gen = suite, target, generation(target)
        self.lanes = 32 if self.gen >= 10 else 64
        self.offset: dict[str, int] = {}
        rng = random.Random(f"{suite.seed} {target}")
        source = "".join(self.kernel(cause, rng.randint(0, 40)) for cause in CAUSES)
        self.path: Path = suite.folder() / "causes.co"
        part = self.path.with_suffix(".o")
        llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj", "-o", part, stdin=source)
        llvm("ld.lld", "-shared", part, "-o", self.path)

    def kernel(self, cause: Cause, padding: int) -> str:
        lines = [
            "s_mov_b64 exec, s[12:13]",
            "s_mov_b64 vcc, s[14:15]",
            "s_cmp_eq_u32 s16, 1",
            "v_mov_b32 v4, 0",
            f"v_mov_b32 v5, {2.0 if cause.address else 0}",
            "v_mov_b32 v6, 42",
            *["s_nop 0"] * padding,
        ]
        self.offset[cause.name] = 4 * len(lines)
        store = "flat_store_dword v[4:5], v6" if self.gen < 9 else "global_store_dword v[4:5], v6, off"
        wait = "s_waitcnt 0" if self.gen < 12 else "s_wait_storecnt 0"
        lines += {
            "trap": [f"s_trap {cause.trap_id}"],
            "memory_violation": [store, wait],
            "illegal_instruction": [".long 0xffffffff"],
        }[cause.event]
        return "\n".join(
            [
                ".text",
                f".globl {cause.name}",
                f".type {cause.name},@function",
                ".p2align 8",
                f"{cause.name}:",
                *lines,
                "s_mov_b32 s9, 1",
                "s_endpgm",
                f".size {cause.name}, . - {cause.name}",
                ".rodata",
                ".p2align 6",
                f".amdhsa_kernel {cause.name}",
                ".amdhsa_user_sgpr_queue_ptr 1",
                ".amdhsa_system_sgpr_workgroup_id_y 1",
                ".amdhsa_system_sgpr_workgroup_id_z 1",
                ".amdhsa_next_free_vgpr 8",
                ".amdhsa_next_free_sgpr 32",
                ".amdhsa_accum_offset 8" * (self.target in ("gfx90a", "gfx942", "gfx950")),
                ".end_amdhsa_kernel\n",
            ]
        )


class Trial:
    """One run of one cause, with a random doorbell and random user registers."""

    def __init__(
        self,
        kernels: Kernels,
        cause: Cause,
        handler: str | dict[str, str],
        rng: random.Random,
        files: dict[str, bytes] | None = None,
        waves: int = 1,
        groups: tuple[int, int, int] = (1, 1, 1),
    ) -> None:
        self.cause, self.target, self.gen = cause, kernels.target, kernels.gen
        self.doorbell = rng.randint(1, 1023)
        mask, vcc, scc = rng.getrandbits(kernels.lanes) | 1, rng.getrandbits(kernels.lanes), rng.getrandbits(1)
        given: dict[str, Any] = {name: rng.getrandbits(32) for name in ("m0", "s6", "s7", "s8", "s31")}
        given |= {name: [rng.getrandbits(32) for _ in range(kernels.lanes)] for name in ("v0", "v1", "v2", "v3", "v7")}
        given |= {"s12": mask & 0xFFFFFFFF, "s13": mask >> 32, "s14": vcc & 0xFFFFFFFF, "s15": vcc >> 32, "s16": scc}
        self.user = given | {"exec": mask, "vcc": vcc, "scc": scc}
        size = waves * kernels.lanes
        launch = {
            "entry": cause.name,
            "grid": [size * groups[0], *groups[1:]],
            "workgroup": [size, 1, 1],
            "registers": given | {"s9": 0},
            "max_instructions": 100_000,
            "trap": {"handler": handler, "debugger": cause.debugger, "doorbell": self.doorbell},
        }
        self.run: Run = kernels.suite.run(kernels.path, launch, "--registers", files=files)
        self.pc = number(self.run.report["entry_address"]) + kernels.offset[cause.name]

    def bits(self, name: str, high: int, low: int, wanted: int, wave: int = 0) -> None:
        actual = self.run.register(name, wave) % (2 << high) >> low
        expect(actual, wanted % (2 << high - low), f"{name}[{high}:{low}] of wave {wave}")

    def check(self, outcome: Outcome) -> None:
        run, cause = self.run, self.cause
        run.expect_status("completed" if outcome.state == "ended" else outcome.state)
        wave, (first, *rest) = run.report["waves"][0], run.report["events"]
        expect(wave["state"], outcome.state, "the wave's state")
        expect((first["kind"], first["wave"]), (cause.event, 0), "the first event and its wave")
        expect(number(first["pc"]), self.pc, "the first event's pc")
        expect(first.get("id", 0), cause.trap_id, "trap id")
        if cause.event == "memory_violation":
            expect(number(first["address"]), cause.address, "the faulting address")
        seen = [(event["kind"], hex(number(event.get("m0", event.get("value", 0))))) for event in rest]
        expect(seen, [(kind, hex(value)) for kind, value in outcome.events], "the handler's events")
        for name, high, low, value in outcome.fields:
            self.bits(name, high, low, value)
        if outcome.pc is not None:
            expect(number(wave["pc"]), outcome.pc, "pc")
        if outcome.state == "halted":
            self.bits(*(("status", 13, 13) if self.gen < 12 else ("state_priv", 14, 14)), 1)
            self.bits("status", 5, 5, 0)
        for name, value in (self.user | {"s9": int(outcome.state == "ended")}).items():
            if name not in outcome.clobbered:
                expect(run.register(name), value, f"the kernel's {name}")


def builtin(trial: Trial) -> Outcome:
    cause = trial.cause
    if cause == TRAP3:
        return Outcome("ended", fields=[("ttmp6", 30, 30, 0)])
    saved_id = ("ttmp11", 31, 28) if trial.target == "gfx1250" else ("ttmp6", 28, 25)
    return Outcome(
        "halted",
        trial.pc,
        [("interrupt", cause.code | trial.doorbell)],
        [("ttmp6", 30, 29, 0b10), (*saved_id, cause.trap_id)],
    )


def named(kernels: Kernels, cause: Cause, handler: str, rng: random.Random) -> None:
    trial = Trial(kernels, cause, handler, rng)
    trial.check(builtin(trial) if handler == "builtin" else Outcome("faulted", trial.pc))


def entry(kernels: Kernels, cause: Cause, rng: random.Random) -> None:
    """The handler reads STATUS and the exception flags (by their hwreg ids) and ends the wave."""
    new = kernels.gen >= 12
    probe = f"s_getreg_b32 s20, hwreg(2)\ns_getreg_b32 s21, hwreg({17 if new else 3})\ns_endpgm\n"
    trial = Trial(kernels, cause, {"file": "probe.s"}, rng, {"probe.s": probe.encode()})
    fields = [
        ("ttmp0", 31, 0, trial.pc),
        ("ttmp1", 31, 0, cause.trap_id << (28 if new else 16) | trial.pc >> 32),
        ("s20", 6, 5, 0b11),
        ("s21", 28, 0, cause.flags[new]),
        ("s9", 31, 0, 0),
        ("ttmp13" if trial.target in ("gfx942", "gfx950") else "ttmp11", 23, 23, int(cause.debugger)),
    ]
    if kernels.gen >= 9:
        scc, halt = (9, 14) if new else (0, 13)
        fields += [("ttmp12", scc, scc, trial.user["scc"]), ("ttmp12", halt, halt, 0)]
    trial.check(Outcome("ended", fields=fields, clobbered=("s9",)))


def launch_ids(kernels: Kernels, rng: random.Random) -> None:
    """The ids outlive a pass through the builtin handler."""
    waves, groups = rng.randint(2, 3), (rng.randint(2, 3), rng.randint(2, 3), 2)
    trial = Trial(kernels, TRAP3, "builtin", rng, waves=waves, groups=groups)
    trial.run.expect_status("completed")
    for index, (z, y, x, wave) in enumerate(product(*map(range, (*groups[::-1], waves)))):
        for name, high, low, value in (
            [("ttmp9", 31, 0, x), ("ttmp7", 15, 0, y), ("ttmp7", 31, 16, z), ("ttmp8", 29, 25, wave)]
            if kernels.gen >= 12
            else [("ttmp8", 31, 0, x), ("ttmp9", 31, 0, y), ("ttmp10", 31, 0, z), ("ttmp11", 5, 0, wave)]
        ):
            trial.bits(name, high, low, value, index)


def body(suite: Suite) -> None:
    def check(group: str, name: str, test: Callable[..., None], *arguments: object) -> None:
        if suite.wants(f"{group} {target} {name}"):
            with suite.case(group, f"{target} {name}"):
                test(kernels, *arguments, random.Random(f"{suite.seed} {group} {target} {name}"))

    for target in suite.targets():
        kernels = Kernels(suite, target)
        for cause in CAUSES:
            for handler in ("builtin", "none"):
                check(handler, cause.name, named, cause, handler)
            check("entry", cause.name, entry, cause)
        if kernels.gen >= 9:
            check("waves", "ids", launch_ids)


if __name__ == "__main__":
    main(body, __doc__)
