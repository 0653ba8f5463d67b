#!/usr/bin/env python3
"""`run --check` names the faulty line of a wrong program, and is silent about the same program once it is mended."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass

from harness import TARGETS, Suite, expect, generation, llvm, main


@dataclass
class Case:
    name: str
    kind: str
    before: list[str]
    cure: list[str]  # goes between `before` and `after`
    after: list[str]  # its first line is the faulty one
    waves: int = 1


def wait(target: str, counter: str, count: int) -> str:
    if generation(target) >= 12:
        return f"s_wait_{counter}cnt {count}"
    return f"s_waitcnt {'vm' if counter == 'load' else 'lgkm'}cnt({count})"


def cases(target: str) -> Iterator[Case]:
    """s[8:9] points at a buffer, v1 is 0 and m0 is all ones."""
    load, read = "global_load_dword v{}, v1, s[8:9]", "ds_read_b32 v{}, v1"
    fill = ["ds_write_b32 v1, v1", wait(target, "ds", 0)]
    if generation(target) >= 9:
        yield Case("load", "missing_wait", [load.format(2)], [wait(target, "load", 0)], ["v_mov_b32 v4, v2"])
        yield Case(
            "second load",
            "missing_wait",
            [load.format(2), load.format(3), wait(target, "load", 1), "v_mov_b32 v4, v2"],
            [wait(target, "load", 0)],
            ["v_mov_b32 v5, v3"],
        )
    yield Case("LDS read", "missing_wait", [*fill, read.format(2)], [wait(target, "ds", 0)], ["v_mov_b32 v4, v2"])
    yield Case(
        "scalar loads return out of order",
        "missing_wait",
        ["s_load_dword s10, s[8:9], 0", "s_load_dword s11, s[8:9], 4", wait(target, "km", 1)],
        [wait(target, "km", 0)],
        ["s_mov_b32 s12, s10"],
    )
    yield Case(
        "register never written",
        "uninitialized_read",
        ["v_mov_b32 v8, s8", "v_mov_b32 v9, s9"],
        ["v_mov_b32 v7, 1"],
        ["v_xor_b32 v4, v7, v1", "flat_store_dword v[8:9], v4"],
    )
    barrier = ["s_barrier_signal -1", "s_barrier_wait -1"] if generation(target) >= 12 else ["s_barrier"]
    yield Case(
        "another wave's LDS word",
        "lds_race",
        ["v_lshlrev_b32 v2, 2, v0", "v_xor_b32 v3, 256, v2", "ds_write_b32 v2, v0", wait(target, "ds", 0)],
        barrier,
        ["ds_read_b32 v4, v3", wait(target, "ds", 0)],
        waves=2,
    )
    if generation(target) in (8, 9):
        yield Case(
            "DPP after a VALU write",
            "wait_states",
            ["v_mov_b32 v2, v0"],
            ["s_nop 1"],
            ["v_mov_b32_dpp v3, v2 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf"],
        )
    if generation(target) == 9:
        yield Case(
            "address from a VALU write",
            "wait_states",
            ["v_mov_b32 v2, s8", "s_mov_b32 s11, s9", "s_nop 4", "v_readfirstlane_b32 s10, v2"],
            ["s_nop 4"],
            ["global_load_dword v3, v1, s[10:11]", wait(target, "load", 0)],
        )


def findings(suite: Suite, target: str, lines: list[str], waves: int = 1) -> list[tuple[str, int]]:
    source = "\n".join([*lines, "s_endpgm", ""])
    llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", stdin=source)
    size = [64 * waves if waves > 1 else 32, 1, 1]
    run = suite.run(
        suite.write("k.s", source),
        {
            "grid": size,
            "workgroup": size,
            "buffers": [{"name": "x", "type": "u32", "count": 64, "init": "iota"}],
            "registers": {"s[8:9]": {"buffer": "x"}, "v1": 0, "m0": "0xffffffff"},
        },
        "--target",
        target,
        "--check",
    )
    run.expect_status("completed")
    return sorted({(finding["kind"], finding["line"]) for finding in run.report["findings"]})


def check(suite: Suite) -> None:
    rng = random.Random(suite.seed)
    for target in suite.targets(TARGETS):
        for case in filter(lambda case: suite.wants(case.name), cases(target)):
            before = ["s_nop 0"] * rng.randrange(5) + case.before
            with suite.case(case.kind, f"{case.name} ({target})"):
                found = findings(suite, target, before + case.after, case.waves)
                if case.kind == "lds_race":  # either access may be named
                    expect(case.kind in dict(found), True, f"a race among {found}")
                else:
                    expect(found, [(case.kind, len(before) + 1)], "findings")
                expect(findings(suite, target, before + case.cure + case.after, case.waves), [], "findings once mended")


if __name__ == "__main__":
    main(check, __doc__)
