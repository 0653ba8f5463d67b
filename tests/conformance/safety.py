#!/usr/bin/env python3
"""Defaults that must not give a wrong result or destroy a file.

listing    an edit to the text of a listing takes effect, and its branches follow their labels
reading    valid assembly is read as assembly, whatever its comments hold
verify     two programs that differ are never `verified`
files      no command destroys its input, and a failed write leaves the old file
refusals   code that would be wrong is not written
"""

from __future__ import annotations

import json
import resource
import signal
import struct
import subprocess
from pathlib import Path

from harness import Suite, expect, llvm, main

HEAD = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n'
LOOP = (
    HEAD + "v_mov_b32 v1, 0\ns_mov_b32 s6, 3\nagain:\nv_add_u32 v1, 10, v1\nother:\nv_add_u32 v1, 1, v1\n"
    "s_sub_u32 s6, s6, 1\ns_cmp_lg_u32 s6, 0\ns_cbranch_scc1 again\ns_endpgm\n"
)
ID = "__builtin_amdgcn_workitem_id_x()"
STORE = "kernel void k(global int *o) { o[0] = 1; }"


def compiled(suite: Suite, source: str, *flags: str) -> Path:
    path = suite.folder() / "k.co"
    llvm(
        "clang",
        "-w",
        "-cl-std=CL2.0",
        "--target=amdgcn-amd-amdhsa",
        "-mcpu=gfx942",
        "-nogpulib",
        "-O2",
        *flags,
        suite.write("k.cl", source),
        "-o",
        path,
    )
    return path


def v1(suite: Suite, text: str) -> int:
    run = suite.run(suite.write("k.s", text), {"grid": [1]}, "--registers")
    run.expect_status("completed")
    return int(run.register("v1")[0])


def listing(suite: Suite) -> None:
    text = suite.call("disasm", suite.write("k.s", LOOP)).stdout
    for name, old, new, wanted in (
        ("an inserted line", "\ts_sub_u32", "\ts_nop 0\n\ts_sub_u32", 33),
        ("another label", "scc1 again", "scc1 other", 13),
        ("another constant", "s6, 3 ", "s6, 5 ", 55),
        ("a symbol", "\tv_add_u32_e32 v1, 10,", ".set STEP, 20\n\tv_add_u32_e32 v1, STEP,", 63),
    ):
        with suite.case("listing", name):
            expect(old in text, True, f"`{old}` in the listing")
            expect(v1(suite, text.replace(old, new)), wanted, "v1")


def reading(suite: Suite) -> None:
    with suite.case("reading", "a Markdown fence in a comment"):
        expect(v1(suite, HEAD + "/* The idiom is\n```\nv_mov_b32 v1, 9\n```\n*/\nv_mov_b32 v1, 1\ns_endpgm\n"), 1, "v1")
    with suite.case("reading", "a float's bits in a comment"):
        expect(v1(suite, HEAD + "v_mov_b32 v1, 1.0 ; 3f800000\ns_endpgm\n"), 0x3F800000, "v1")


def verify(suite: Suite) -> None:
    for name, source in (
        ("the second kernel differs", f"{STORE} kernel void second(global int *o) {{ o[{ID}] = V; }}"),
        (
            "a guessed launch runs no store",
            f"kernel void k(global int *o, int lo, int hi) {{ int i = lo + {ID}; if (i < hi) o[i] = V; }}",
        ),
        ("the result is a program variable", f"global int r[256]; kernel void k() {{ r[{ID}] = V; }}"),
        (
            "a constant table differs",
            f"constant int t[4] = {{7, 8, 9, V}}; kernel void k(global int *o) {{ o[{ID}] = t[{ID} & 3]; }}",
        ),
    ):
        with suite.case("verify", name):
            one, two = (compiled(suite, source, f"-DV={value}") for value in (2, 3))
            done = suite.call("rewrite", one, "--against", two, "--verify", "--json")
            report = json.loads(done.stdout)
            expect(
                (report["changed"], bool(report["verified"]), done.returncode),
                (True, False, 1),
                "changed, verified and exit status",
            )
            expect(suite.json("rewrite", one, "--against", one)["changed"], False, "changed, against itself")


def small_files_only() -> None:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))


def files(suite: Suite) -> None:
    with suite.case("files", "asm over its own source"):
        path = suite.write("k.s", LOOP)
        expect(
            (suite.call("asm", path, "-o", path).returncode, path.read_bytes() == LOOP.encode()),
            (1, True),
            "exit status, and the source is whole",
        )
    with suite.case("files", "a bundle rewritten in place"):
        path = suite.folder() / "k.hipfb"
        llvm(
            "clang",
            "-x",
            "hip",
            "-O2",
            "-nogpuinc",
            "-nogpulib",
            "--offload-arch=gfx942",
            "--offload-arch=gfx1100",
            "--offload-device-only",
            "-c",
            suite.write("k.hip", 'extern "C" __attribute__((global)) void k(int *p) { *p = 1; }'),
            "-o",
            path,
        )
        suite.call("rewrite", path, "--target", "gfx942", "--pass", "insert-waits", "-o", path)
        expect(suite.json("list", path)["targets"], ["gfx1100", "gfx942"], "targets left in it")
    with suite.case("files", "a write that fails"):
        path = compiled(suite, STORE)
        before = path.read_bytes()
        done = subprocess.run(
            [suite.options.bin, "rewrite", path, "--pass", "insert-waits", "-o", path],
            capture_output=True,
            preexec_fn=small_files_only,
            check=False,
        )
        expect(
            (done.returncode in (0, 1), path.read_bytes() == before),
            (True, True),
            "a clean exit, and the file is whole",
        )
    with suite.case("files", "--out over the launch's own input"):
        launch = suite.write(
            "launch.json", json.dumps({"buffers": [{"name": "y", "file": "y.bin"}], "args": [{"buffer": "y"}]})
        )
        (launch.parent / "y.bin").write_bytes(struct.pack("<I", 7))
        done = suite.call("run", compiled(suite, STORE), "--launch", launch, "--out", launch.parent)
        expect(
            (done.returncode, (launch.parent / "y.bin").read_bytes()),
            (1, struct.pack("<I", 7)),
            "exit status and y.bin",
        )


def refusals(suite: Suite) -> None:
    with suite.case("refusals", "barrier-isfirst whose SCC is read"):
        source = suite.write(
            "k.s", "s_barrier_signal_isfirst -1\ns_barrier_wait -1\ns_wait_kmcnt 0\ns_cselect_b32 s6, 1, 0\ns_endpgm\n"
        )
        done = suite.call("rewrite", source, "--target", "gfx1250", "-o", source.with_suffix(".co"))
        expect(
            (done.returncode, source.with_suffix(".co").exists()),
            (1, False),
            "exit status, and whether a file was written",
        )
    with suite.case("refusals", "an extern's relocation is kept, or nothing is written"):
        path = compiled(
            suite,
            "extern global int factor; kernel void k(global int *o) { o[0] = factor; }",
            "-c",
            "-fvisibility=default",
        )
        suite.call("rewrite", path, "--pass", "insert-waits", "-o", out := path.with_name("out.co"))
        expect(not out.exists() or "factor" in llvm("llvm-readelf", "-r", out).stdout, True, "the relocation")
    with suite.case("refusals", "arguments past their limit"):
        launch = suite.write("launch.json", json.dumps({"args": [{"bytes": "00" * (2 << 20)}]}))
        expect(suite.call("run", suite.write("k.s", LOOP), "--launch", launch).returncode, 1, "exit status")
    with suite.case("refusals", "a register given twice"):
        launch = suite.write("launch.json", '{"registers": {"s4": 1, "s4": 2}}')
        expect(suite.call("run", suite.write("k.s", LOOP), "--launch", launch).returncode, 1, "exit status")


def check(suite: Suite) -> None:
    for group in (listing, reading, verify, files, refusals):
        if suite.wants(group.__name__):
            group(suite)


if __name__ == "__main__":
    main(check, __doc__)
