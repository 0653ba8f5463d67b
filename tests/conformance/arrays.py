#!/usr/bin/env python3
"""Arrays in and out of a launch, and expected values.

`workgroups` gives the grid in workgroups. A buffer's `file` may be a `.npy`, which brings its type, count and shape;
`--out` then writes NAME.npy beside NAME.bin. A buffer's `expect` is {"file" or "values", "rtol", "atol"}, compared as
numpy's `allclose` does, with NaN equal to NaN and both tolerances 0 by default. The report's `comparisons` has
{"buffer", "mismatches", "first", "max_abs_error"} for each, `first` being a flat index or null. A mismatch exits 1.
"""

from __future__ import annotations

import ast
import json
import random
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Suite, expect, llvm, main

SOURCE = """
kernel void halve(global const float *in, global float *out) {
  unsigned i = __builtin_amdgcn_workgroup_id_x() * 128 + __builtin_amdgcn_workitem_id_x();
  out[i] = in[i] / 2;
}
"""
FLOATS = {"type": "f32", "count": 256}


def npy(values: list[float], shape: tuple[int, ...], kind: str = "<f4", fortran: bool = False) -> bytes:
    header = repr({"descr": kind, "fortran_order": fortran, "shape": shape}).ljust(117) + "\n"
    body = struct.pack(f"{kind[0]}{len(values)}{'f' if kind[2] == '4' else 'd'}", *values)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + body


def read_npy(path: Path) -> tuple[dict[str, Any], bytes]:
    """The header, read as numpy reads it, and the data."""
    content = path.read_bytes()
    expect(content[:8], b"\x93NUMPY\x01\x00", "the magic and the version")
    end = 10 + int.from_bytes(content[8:10], "little")
    return ast.literal_eval(content[10:end].decode().strip()), content[end:]


@dataclass
class Halving:
    """Runs the kernel from `x.npy` into `out`."""

    suite: Suite
    code: Path

    def run(
        self, source: bytes, out: dict[str, Any], wanted: bytes = b"", **first: str
    ) -> tuple[int, dict[str, Any], Path]:
        keys = {
            "workgroups": [2],
            "workgroup": [128],
            "buffers": [{"name": "in", "file": "x.npy", **first}, {"name": "out", **out}],
            "args": [{"buffer": "in"}, {"buffer": "out"}],
        }
        launch = self.suite.write("launch.json", json.dumps(keys))
        launch.with_name("x.npy").write_bytes(source)
        launch.with_name("want.npy").write_bytes(wanted)
        done = self.suite.call("run", self.code, "--launch", launch, "--out", launch.with_name("out"), "--json")
        return done.returncode, json.loads(done.stdout), launch.with_name("out")


def check_files(suite: Suite, kernel: Halving, x: list[float]) -> None:
    columns = [x[row * 32 + column] for column in range(32) for row in range(8)]
    plain = npy(x, (8, 32))
    for name, source in (
        ("plain", plain),
        ("big-endian", npy(x, (8, 32), ">f4")),
        ("Fortran order", npy(columns, (8, 32), fortran=True)),
    ):
        with suite.case("files", name):
            status, report, out = kernel.run(source, FLOATS)
            expect((status, report.get("message")), (0, None), "exit status and message")
            expect((out / "out.bin").read_bytes(), struct.pack("<256f", *(it / 2 for it in x)), "the output")
            header = {"descr": "<f4", "fortran_order": False, "shape": (8, 32)}
            expect(read_npy(out / "in.npy"), (header, plain[-1024:]), "in.npy")
    for name, source, first, word in (
        ("of another type", npy(x, (256,), "<f8"), {"type": "f32"}, "f64"),
        ("cut short", plain[:-4], {}, "x.npy"),
    ):
        with suite.case("files", name):
            status, report, _ = kernel.run(source, FLOATS, **first)
            expect((status, word in report["message"]), (1, True), f"exit status, and `{word}` in the message")


def check_expectations(suite: Suite, kernel: Halving, x: list[float], at: int) -> None:
    halves = [value / 2 for value in x]
    off = [value + 0.25 * (index in (at, at + 9)) for index, value in enumerate(halves)]
    for name, wanted, tolerance, result in (
        ("equal", npy(halves, (8, 32)), {}, (0, 0, None, 0)),
        ("different", npy(off, (8, 32)), {}, (1, 2, at, 0.25)),
        ("different, in f64", npy(off, (8, 32), "<f8"), {}, (1, 2, at, 0.25)),
        ("within atol", npy(off, (8, 32)), {"atol": 0.5}, (0, 0, None, 0.25)),
        ("within rtol", npy(x, (8, 32)), {"rtol": 0.5}, (0, 0, None, max(halves))),
    ):
        with suite.case("expect", name):
            out = {**FLOATS, "expect": {"file": "want.npy", **tolerance}}
            status, report, _ = kernel.run(npy(x, (8, 32)), out, wanted)
            (found,) = report["comparisons"]
            expect((status, found["mismatches"], found["first"], found["max_abs_error"]), result, "the comparison")
            expect(found["first_element"], f"out[{at // 32}, {at % 32}]" if status else None, "the element's name")


def check(suite: Suite) -> None:
    rng = random.Random(suite.seed)
    x = [rng.randrange(1, 999) / 4 for _ in range(256)]
    for target in suite.targets(("gfx942", "gfx1250")):
        source = suite.write("k.cl", SOURCE)
        kernel = Halving(suite, source.with_suffix(".co"))
        llvm("clang", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-O2", source, "-o", kernel.code)
        if suite.wants("files"):
            check_files(suite, kernel, x)
        if suite.wants("expect"):
            check_expectations(suite, kernel, x, rng.randrange(200))


if __name__ == "__main__":
    main(check, __doc__)
