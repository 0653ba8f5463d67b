#!/usr/bin/env python3
"""Corners where a manual, LLVM or rocjitsu's hardware captures settle the answer."""

from __future__ import annotations

import struct
from typing import Any

from harness import Run, Suite, expect, llvm, main, number

NAN, MINUS_ZERO, LGKM = "0x7fc00000", "0x80000000", "s_waitcnt lgkmcnt(0)"
X = {"buffer": "x"}

# target, lines, registers, the register to read, its lane 0
VALUES: tuple[tuple[str, str, dict[str, Any], str, int], ...] = (
    ("gfx1250", "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 0x1001; v_mov_b32 v1, 7", {"v257": 0}, "v257", 7),
    (
        "gfx942",
        f"ds_write2_b32 v1, v2, v3 offset0:1 offset1:1; ds_read_b32 v4, v1 offset:4; {LGKM}",
        {"v1": 0, "v2": 11, "v3": 22},
        "v4",
        11,
    ),
    ("gfx942", f"s_load_dword s8, s[4:5], s6 offset:2; {LGKM}", {"s[4:5]": X, "s6": 2, "s8": 9}, "s8", 0),
    ("gfx1201", "v_cvt_sr_fp8_f32 v1, v2, v3", {"v1": 0, "v2": 0.75 * 2**-9, "v3": "0xffffffff"}, "v1", 1),
    ("gfx1201", "v_cvt_floor_i32_f32 v1, v2", {"v2": NAN}, "v1", 0x7FFFFFFF),
    ("gfx1201", "v_cvt_pk_fp8_f32 v1, v2, 0", {"v1": 0, "v2": NAN}, "v1", 0xFF),
    ("gfx1201", "v_cvt_f32_bf8 v1, v2", {"v2": 0x7D}, "v1", 0xFFC00000),
    ("gfx1201", "v_pack_b32_f16 v1, v2, 0", {"v2": 0x7C01}, "v1", 0x7E01),
    ("gfx1100", "v_med3_f32 v1, v2, 0, v2", {"v2": MINUS_ZERO}, "v1", 0x80000000),
    ("gfx1201", "v_maximum_f32 v1, v2, v3", {"v2": "0x7fc00001", "v3": "0x7f800002"}, "v1", 0x7FC00001),
    ("gfx1100", "v_fma_dx9_zero_f32 v1, v2, 1.0, 0", {"v1": 9, "v2": 5}, "v1", 0),
    ("gfx1201", "s_denorm_mode 0; v_mul_f32 v1, v2, v3", {"v2": "0x00800000", "v3": "0x3f7fffff"}, "v1", 0),
    (
        "gfx90a",
        "global_atomic_add_f32 v1, v2, s[4:5]; global_load_dword v3, v1, s[4:5]; s_waitcnt vmcnt(0)",
        {"s[4:5]": X, "v1": 0, "v2": 5},
        "v3",
        0,
    ),
)

SPELLINGS = (
    ("gfx942", "s_load_dword s0, s[2:3] glc"),
    ("gfx942", "s_atomic_add_x2 s[0:1], s[2:3], glc"),
    ("gfx1100", "s_load_b32 s0, s[2:3] glc"),
    *(
        ("gfx1200", f"s_getreg_b32 s0, hwreg(HW_REG_{name})")
        for name in ("STATE_PRIV", "EXCP_FLAG_PRIV", "TRAP_CTRL", "DVGPR_ALLOC_LO")
    ),
)

MANY_VALUES = """__attribute__((reqd_work_group_size(32, 1, 1))) kernel void k(volatile global int *in, volatile global int *out) {
  int t = __builtin_amdgcn_workitem_id_x(), kept[300];
  _Pragma("unroll") for (int i = 0; i < 300; i++) kept[i] = in[i * 32 + t];
  __builtin_amdgcn_s_setreg(1 | 23 << 6, 1);
  _Pragma("unroll") for (int i = 299; i >= 0; i--) out[i * 32 + t] = kept[i] + 1;
}"""
ONLY_Y = "kernel void k(global int *in, global int *out) { out[__builtin_amdgcn_workgroup_id_y()] = 1 + __builtin_amdgcn_workgroup_id_y(); }"


def snippet(suite: Suite, target: str, lines: str, registers: dict[str, Any], lanes: int = 1) -> Run:
    launch = {
        "grid": [lanes],
        "workgroup": [lanes],
        "registers": registers,
        "buffers": [{"name": "x", "count": 16, "init": "iota"}],
    }
    run = suite.run(
        suite.write("k.s", lines.replace("; ", "\n") + "\ns_endpgm\n"),
        launch,
        "--target",
        target,
        "--registers",
        "--check",
    )
    run.expect_status("completed")
    return run


def compiled(suite: Suite, target: str, source: str, count: int, grid: list[int]) -> list[int]:
    code = suite.folder() / "k.co"
    llvm(
        "clang",
        "--target=amdgcn-amd-amdhsa",
        f"-mcpu={target}",
        "-nogpulib",
        "-O2",
        suite.write("k.cl", source),
        "-o",
        code,
    )
    run = suite.run(
        code,
        {
            "grid": grid,
            "workgroup": [32],
            "args": [{"buffer": "in"}, {"buffer": "out"}],
            "buffers": [{"name": "in", "count": count, "init": "iota"}, {"name": "out", "count": count}],
        },
    )
    run.expect_status("completed")
    return list(struct.unpack(f"<{count}I", run.buffers["out"]))


def described(target: str, lines: str, *directives: str) -> str:
    block = "".join(f".amdhsa_{directive}\n" for directive in ("next_free_sgpr 8", *directives))
    return (
        f'.amdgcn_target "amdgcn-amd-amdhsa--{target}"\n.globl k\n.type k,@function\nk:\n{lines}\ns_endpgm\n'
        f".rodata\n.p2align 6\n.amdhsa_kernel k\n{block}.end_amdhsa_kernel\n"
    )


def check(suite: Suite) -> None:
    for target, lines, registers, name, wanted in VALUES:
        with suite.case("values", f"`{lines}` ({target})"):
            value = snippet(suite, target, lines, registers).register(name)
            expect(value[0] if isinstance(value, list) else value, wanted, name)
    with suite.case("values", "ds_read_b96_tr_b6 (gfx950)"):
        rows = [sum(lane << 6 * index for index in range(16)) for lane in range(64)]
        run = snippet(
            suite,
            "gfx950",
            f"v_lshlrev_b32 v1, 4, v0; ds_write_b128 v1, v[4:7]; {LGKM}; ds_read_b96_tr_b6 v[8:10], v1; {LGKM}",
            {f"v{4 + word}": [row >> 32 * word & 0xFFFFFFFF for row in rows] for word in range(4)},
            lanes=64,
        )
        for lane in range(64):
            row = sum(run.register(f"v{8 + word}")[lane] << 32 * word for word in range(3))
            expect(
                [row >> 6 * index & 63 for index in range(16)],
                [(lane & ~15) + index for index in range(16)],
                f"lane {lane}",
            )
    with suite.case("compiled", "a MODE write among 300 live values (gfx1250)"):
        expect(
            compiled(suite, "gfx1250", MANY_VALUES, 9600, [32]) == list(range(1, 9601)), True, "every output is right"
        )
    for target in ("gfx1200", "gfx1250"):
        with suite.case("compiled", f"the id in y on a grid with depth ({target})"):
            expect(compiled(suite, target, ONLY_Y, 2, [32, 2, 2]), [1, 2], "out")
    for target, line in SPELLINGS:
        with suite.case("spellings", f"`{line}` ({target})"):
            shown = llvm("llvm-mc", "-triple=amdgcn", f"-mcpu={target}", "-show-encoding", stdin=line).stdout
            answer = suite.json("asm", suite.write("k.s", line), "--target", target)
            ours = b"".join(
                struct.pack("<I", number(word)) for entry in answer["instructions"] for word in entry["words"]
            )
            expect(
                ours, bytes(int(byte, 16) for byte in shown.split("encoding: [")[1].split("]")[0].split(",")), "bytes"
            )
    for target, extra in (("gfx942", "accum_offset 8"), ("gfx1100", "wavefront_size32 1")):
        with suite.case("allocation", f"v40 in a kernel that declares 8 ({target})"):
            source = described(
                target, "v_mov_b32 v0, 3\nv_mov_b32 v40, 7\nv_mov_b32 v1, v40", "next_free_vgpr 8", extra
            )
            run = suite.run(suite.write("k.s", source), {"grid": [1], "workgroup": [1]}, "--registers", "--check")
            expect(run.register("v1")[0], 3, "v1, which hardware reads from v0")
            expect({finding["kind"] for finding in run.report["findings"]}, {"unallocated_register"}, "findings")
    for copies, kinds in ((1, ["matrix_operand"]), (2, [])):
        with suite.case("allocation", f"gfx11 WMMA with {copies} of 2 copies of A and B"):
            registers = {f"v{index}": [0x3C003C00] * 16 * copies if index < 24 else 0 for index in range(8, 32)}
            run = snippet(
                suite, "gfx1100", "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], v[24:31]", registers, lanes=32
            )
            expect([finding["kind"] for finding in run.report["findings"]], kinds, "findings")


if __name__ == "__main__":
    main(check, __doc__)
